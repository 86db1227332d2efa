package sqltext

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// quoteEnd returns the offset after the quote that closes the one at open, or
// -1. A doubled quote does not close.
func (t *text) quoteEnd(open int, quote byte, backslashes bool) int {
	sql := t.sql
	for i := open + 1; i < len(sql); i++ {
		switch c := sql[i]; {
		case c == '\\' && backslashes:
			i++
		case c != quote:
		case t.byteAt(i+1) == quote:
			i++
		default:
			return i + 1
		}
	}
	return -1
}

// stringAt scans a string whose first quote is at open.
func (s *scanner) stringAt(open int, backslashes bool) {
	for {
		end := s.quoteEnd(open, '\'', backslashes)
		if end < 0 {
			s.fail(ruleUnclosed, s.pos, "the string")
			return
		}
		if open = s.continuation(end); open < 0 {
			s.emit(tokString, end)
			return
		}
	}
}

// continuation returns the quote that continues the string ending at i, or -1.
// PostgreSQL joins strings across a line break, under the first one's rules.
func (t *text) continuation(i int) int {
	if !t.stringPrefixes {
		return -1
	}
	for broken := false; ; {
		switch c := t.byteAt(i); {
		case isBlank(c):
			broken = broken || c == '\n' || c == '\r'
			i++
		case c == '-' && t.byteAt(i+1) == '-':
			i = t.lineEnd(i)
		case c == '\'' && broken:
			return i
		default:
			return -1
		}
	}
}

// prefixed scans a string or name that has a one-letter prefix.
func (s *scanner) prefixed() bool {
	letter, rest := s.sql[s.pos]|0x20, s.sql[s.pos+1:]
	switch {
	case (letter == 'e' || letter == 'b' || letter == 'x') && strings.HasPrefix(rest, "'"):
		s.stringAt(s.pos+1, letter == 'e')
	case letter == 'u' && strings.HasPrefix(rest, "&'"):
		s.stringAt(s.pos+2, false)
	case letter == 'u' && strings.HasPrefix(rest, `&"`):
		s.emitName(tokUnicode, s.quoteEnd(s.pos+2, '"', false))
	default:
		return false
	}
	return true
}

// quotedName also takes MySQL's double-quoted strings, which are names under
// ANSI_QUOTES.
func (s *scanner) quotedName(c byte) bool {
	switch quotes := strings.IndexByte(s.nameQuotes, c) >= 0; {
	case !quotes && c == '[':
		s.opener()
	case !quotes:
		return false
	case c != '[':
		s.emitName(tokQuoted, s.quoteEnd(s.pos, c, c == '"' && s.escapes.double))
	case s.doubledBrackets:
		s.emitName(tokQuoted, s.quoteEnd(s.pos, ']', false))
	default:
		s.emitName(tokQuoted, s.after(s.pos, "]"))
	}
	return true
}

func (s *scanner) emitName(kind tokenKind, end int) {
	if end < 0 {
		s.fail(ruleUnclosed, s.pos, "the quoted text")
		return
	}
	s.emit(kind, end)
}

// after returns the offset after the first mark from i on, or -1.
func (t *text) after(i int, mark string) int {
	n := strings.Index(t.sql[i:], mark)
	if n < 0 {
		return -1
	}
	return i + n + len(mark)
}

func (s *scanner) dollarString() bool {
	end := s.pos + 1
	for c := s.byteAt(end); c != '$'; c = s.byteAt(end) {
		if !nameBytes[c] {
			return false
		}
		end++
	}
	// Comparing only at each $ stays linear, because a tag holds none.
	tag := s.sql[s.pos+1 : end+1]
	for i := s.after(end+1, "$"); i >= 0; i = s.after(i, "$") {
		if strings.HasPrefix(s.sql[i:], tag) {
			s.emit(tokString, i+len(tag))
			return true
		}
	}
	s.fail(ruleUnclosed, s.pos, "the dollar-quoted string")
	return true
}

// unicodeEscape returns the escape character of the U&"" name at i. It is not
// known if UESCAPE spells it with escapes of its own, or in pieces.
func (t *text) unicodeEscape(i int) (escape byte, known bool) {
	if !t.is(i+1, "UESCAPE") || t.kind(i+2) != tokString {
		return '\\', true
	}
	literal := strings.TrimLeft(t.raw(i+2), "eE")
	quote := 1
	if literal[0] == '$' {
		quote = strings.IndexByte(literal[1:], '$') + 2
	}
	if len(literal) != 2*quote+1 {
		return '\\', false
	}
	return literal[quote], true
}

// decodeUnicode resolves the escapes of a U&"" name, leaving invalid ones.
func decodeUnicode(name string, escape byte) string {
	out := make([]byte, 0, len(name))
	for i := 0; i < len(name); i++ {
		if name[i] != escape || i+1 == len(name) {
			out = append(out, name[i])
			continue
		}
		from, to := i+1, i+5
		switch name[from] {
		case escape:
			out = append(out, escape)
			i++
			continue
		case '+':
			from, to = i+2, i+8
		}
		code, err := strconv.ParseInt(name[from:min(to, len(name))], 16, 32)
		if err != nil {
			out = append(out, escape)
			continue
		}
		out = utf8.AppendRune(out, rune(code))
		i = to - 1
	}
	return string(out)
}
