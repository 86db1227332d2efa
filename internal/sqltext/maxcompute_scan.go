package sqltext

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// MaxCompute's SQL passes through the scanners of maxc and PyODPS before the
// server's. What any two of them read differently is refused.
var (
	ruleHash         = &rule{reason: "is not a comment here, and can start embedded code", hint: "Start a comment with --."}
	ruleScript       = &rule{reason: "belongs to a script, which cannot be checked or estimated", hint: "Write one query, with WITH for its parts."}
	ruleSubstitution = &rule{reason: "may be replaced by other text", hint: "Write the value itself. For these very characters, write CONCAT('$', '{')."}
	ruleRawString    = &rule{reason: "is read differently by maxc and by the server", hint: "Write an ordinary string, with each backslash doubled."}
	ruleNameEscape   = &rule{reason: "is read differently by maxc and by the server", hint: "Leave backslashes out of names."}
	ruleLoneReturn   = &rule{reason: "ends at a carriage return for the server but not for maxc", hint: "End each line with a line feed."}
	ruleOddHint      = &rule{reason: "holds more than names and plain values", hint: "Write it like /*+ MAPJOIN(a, b) */."}
	ruleStray        = &rule{reason: "is not allowed outside quotes", hint: "Remove it, or put the name in backticks and the text in plain quotes."}
	ruleOpenString   = &rule{"is never closed", `Close it. Inside a string, write a quote as \' and a backslash as \\.`, true}
)

// maxComputeToken scans what starts with c, unless every dialect reads that alike.
func (s *scanner) maxComputeToken(c byte) bool {
	switch next := s.byteAt(s.pos + 1); {
	case c == '\'' || c == '"' || c == '`':
		s.maxComputeQuote(c)
	case c == '-' && next == '-':
		end := s.lineEnd(s.pos)
		if rest := strings.TrimLeft(s.sql[end:], "\r \t"); rest != "" && rest[0] != '\n' {
			s.fail(ruleLoneReturn, s.pos, "the comment")
		}
		s.pos = end
	case c == '/' && next == '*':
		start := s.pos
		s.skipComment(1)
		if s.fault == nil && s.sql[start+2] == '+' && !isPlainHint(s.sql[start+len("/*+"):s.pos-len("*/")]) {
			s.fail(ruleOddHint, start, "the hint")
		}
	case c == '#':
		s.fail(ruleHash, s.pos, "#")
	case c == '@' || c == ':' && next == '=':
		s.fail(ruleScript, s.pos, "a variable")
	case c == '$' && next == '{':
		s.fail(ruleSubstitution, s.pos, "${")
	case c == '$' || c == '?' || c == ':':
		s.emit(tokSymbol, s.pos+1)
	case c < ' ' || c == 0x7f:
		s.fail(ruleStray, s.pos, "a control character")
	case nameBytes[c] && !isDigit(c):
		s.maxComputeWord()
	default:
		return false
	}
	return true
}

func (s *scanner) maxComputeQuote(quote byte) {
	end := s.quoteEnd(s.pos, quote, quote != '`')
	if end < 0 {
		construct := "the quoted text"
		if quote == '\'' {
			construct = "the string"
		}
		s.fail(ruleOpenString, s.pos, construct)
		return
	}
	quoted := s.sql[s.pos:end]
	afterR := s.touches(tokWord, tokField) && s.sql[s.pos-1]|0x20 == 'r'
	switch {
	case strings.Contains(quoted, "${"):
		s.fail(ruleSubstitution, s.pos+strings.Index(quoted, "${"), "${")
	case quote == '`' && strings.Contains(quoted, `\`):
		s.fail(ruleNameEscape, s.pos, "a backslash in a name")
	case quote == '`':
		s.emit(tokQuoted, end)
	case afterR && (quoted[1] == '(' || len(s.raw(len(s.tokens)-1)) == 1):
		s.fail(ruleRawString, s.pos-1, "a raw string")
	default:
		s.emit(tokString, end)
	}
}

func (s *scanner) maxComputeWord() {
	end := s.pos
	for end < len(s.sql) {
		r, size := utf8.DecodeRuneInString(s.sql[end:])
		if !inMaxComputeName(r) || r == '$' && s.byteAt(end+1) == '{' {
			break
		}
		end += size
	}
	if end > s.pos {
		s.wordTo(end)
		return
	}
	r, size := utf8.DecodeRuneInString(s.sql[s.pos:])
	switch r {
	case '；', '（', '）', '，':
		s.fullWidth(byte(r-'！'+'!'), size)
	case '\u00a0', '\u3000', '\ufeff':
		s.pos += size
	default:
		s.fail(ruleStray, s.pos, fmt.Sprintf("the character %#U", r))
	}
}

// inMaxComputeName leaves out letters such as ſ, which become those of a keyword
// when a lexer changes their case.
func inMaxComputeName(r rune) bool {
	if r < utf8.RuneSelf {
		return nameBytes[r]
	}
	return unicode.IsLetter(r) && unicode.ToUpper(r) >= utf8.RuneSelf && unicode.ToLower(r) >= utf8.RuneSelf
}

// fullWidth scans the wide form of the punctuation c.
func (s *scanner) fullWidth(c byte, size int) {
	end := s.pos + size
	switch c {
	case '(':
		s.opener()
	case ')':
		s.closer()
	case ';':
		s.emit(tokSemicolon, end)
	default:
		s.emit(tokSymbol, end)
	}
	if s.fault != nil {
		s.fault.construct = s.sql[end-size : end]
		return
	}
	last := &s.tokens[len(s.tokens)-1]
	last.end, last.wide, s.pos = narrow(end), c, end
}

// isPlainHint reports whether the server, which parses a hint, must end it where
// a scanner that skips it as a comment does.
func isPlainHint(hint string) bool {
	var quote rune
	for _, r := range hint {
		switch {
		case r == '\\' || r == '$':
			return false
		case quote != 0:
			if r == quote {
				quote = 0
			}
		case r == '\'' || r == '"' || r == '`':
			quote = r
		case !inMaxComputeName(r) && !strings.ContainsRune(blanks+"(),.=-+（），", r):
			return false
		}
	}
	return quote == 0 && !strings.Contains(hint, "--")
}
