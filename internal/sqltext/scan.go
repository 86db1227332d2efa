package sqltext

import (
	"slices"
	"strings"
)

const (
	maxDepth  = 1000
	maxLength = 1 << 30
	blanks    = " \t\n\v\f\r"
	bom       = "\uFEFF"
)

// nameBytes marks the bytes that may continue a bare name.
var nameBytes = func() (set [256]bool) {
	for c := range set {
		set[c] = c >= 0x80 || c == '_' || c == '$' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
	}
	return set
}()

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isBlank(c byte) bool { return c == ' ' || '\t' <= c && c <= '\r' }

// checkBytes refuses text that no reading could accept.
func checkBytes(sql string) *fault {
	if len(sql) > maxLength {
		return ruleTooLong.at(0, "the text")
	}
	if i := strings.IndexByte(sql, 0); i >= 0 {
		return ruleNUL.at(i, "a NUL byte")
	}
	return nil
}

// scanner fills a text with the tokens of one reading.
type scanner struct {
	*text
	reading
	pos   int
	open  int32 // the innermost open parenthesis, or -1
	depth int
	// comment is the offset of the open executable comment, or -1.
	comment int
	// foreign is set in a MySQL routine that is not written in SQL.
	foreign bool
	fault   *fault
}

// scan divides the text under a reading. After a fault, the tokens are those
// of the statements that were complete before it.
func (t *text) scan(r reading) *fault {
	t.tokens, t.hints = t.tokens[:0], t.hints[:0]
	s := scanner{text: t, reading: r, open: -1, comment: -1}
	if t.relayed && strings.Contains(t.sql, "]]>") {
		s.fail(ruleCDATA, strings.Index(t.sql, "]]>"), "]]>")
	}
	for s.pos < len(t.sql) && s.fault == nil {
		if c := t.sql[s.pos]; isBlank(c) {
			s.pos++
		} else if !t.relayed || !s.maxComputeToken(c) {
			s.token(c)
		}
	}
	switch {
	case s.fault != nil:
	case s.comment >= 0:
		s.fail(ruleUnclosed, s.comment, "the comment")
	case s.open >= 0:
		s.fail(ruleUnmatched, t.offset(int(s.open)), t.raw(int(s.open)))
	default:
		return nil
	}
	t.dropUnfinished()
	return s.fault
}

func (t *text) dropUnfinished() {
	n := len(t.tokens)
	for n > 0 && (t.tokens[n-1].kind != tokSemicolon || t.tokens[n-1].link >= 0) {
		n--
	}
	t.tokens = t.tokens[:n]
}

func (s *scanner) fail(r *rule, offset int, construct string) {
	s.fault = r.at(offset, construct)
}

// byteAt returns 0 past the end of the text.
func (t *text) byteAt(i int) byte {
	if i < len(t.sql) {
		return t.sql[i]
	}
	return 0
}

// narrow converts an offset or index, which maxLength keeps in range.
func narrow(n int) int32 { return int32(n & (1<<31 - 1)) }

// emit adds the token that runs from the current position to end.
func (s *scanner) emit(kind tokenKind, end int) {
	if n := len(s.tokens); n == cap(s.tokens) {
		s.tokens = slices.Grow(s.tokens, n+64) // append would grow a long slice by only a quarter
	}
	s.tokens = append(s.tokens, token{start: narrow(s.pos), end: narrow(end), link: s.open, kind: kind, active: s.comment >= 0})
	s.pos = end
}

func (s *scanner) token(c byte) {
	switch {
	case isDigit(c):
		s.number()
	case c != '$' && nameBytes[c]:
		s.word()
	default:
		if !s.punctuation(c) {
			s.emit(tokSymbol, s.pos+1)
		}
	}
}

// punctuation scans what starts with c, unless that is only a symbol.
func (s *scanner) punctuation(c byte) bool {
	switch c {
	case '\'':
		s.stringAt(s.pos, s.escapes.single)
	case '"', '`', '[':
		return s.quotedName(c)
	case '(':
		s.opener()
	case ')', ']':
		s.closer()
	case ';':
		s.foreign = false
		s.emit(tokSemicolon, s.pos+1)
	case '.':
		if !isDigit(s.byteAt(s.pos+1)) || s.looseNames && s.touches(tokWord, tokField) {
			return false
		}
		s.number()
	case '-', '/', '*':
		return s.commentMark(c)
	case '#':
		if !s.hashComments {
			return s.param()
		}
		s.pos = s.lineEnd(s.pos)
	case '$', '@', ':', '?':
		return s.sigil(c)
	case '\\':
		if s.backslashNull && s.byteAt(s.pos+1) == 'N' {
			s.emit(tokNumber, s.pos+2)
		} else {
			s.fail(ruleBackslash, s.pos, "a backslash")
		}
	default:
		return false
	}
	return true
}

// touches reports whether a token of either kind ends at the current position.
func (s *scanner) touches(a, b tokenKind) bool {
	last := len(s.tokens) - 1
	k := s.kind(last)
	return (k == a || k == b) && int(s.tokens[last].end) == s.pos
}

func (s *scanner) opener() {
	if s.depth++; s.depth > maxDepth {
		s.fail(ruleTooDeep, s.pos, "nesting")
		return
	}
	s.emit(tokOpen, s.pos+1)
	s.open = narrow(len(s.tokens) - 1)
}

func (s *scanner) closer() {
	if s.open < 0 {
		s.fail(ruleUnmatched, s.pos, s.sql[s.pos:s.pos+1])
		return
	}
	s.depth--
	s.emit(tokClose, s.pos+1)
	opener := &s.tokens[s.open]
	s.open, opener.link = opener.link, narrow(len(s.tokens)-1)
}

func (t *text) nameEnd(i int) int {
	sql := t.sql
	for i < len(sql) && nameBytes[sql[i]] {
		i++
	}
	return i
}

func (t *text) digitsEnd(i int) int {
	for isDigit(t.byteAt(i)) {
		i++
	}
	return i
}

// groupsEnd is digitsEnd for a number, which may be written 1_000.
func (t *text) groupsEnd(i int) int {
	end := t.digitsEnd(i)
	for !t.looseNames && end > i && t.byteAt(end) == '_' && isDigit(t.byteAt(end+1)) {
		end = t.digitsEnd(end + 1)
	}
	return end
}

// qualified reports whether a dot makes the word that starts here a plain name.
func (s *scanner) qualified() bool {
	return s.isSymbol(len(s.tokens)-1, '.') && (!s.looseNames || s.touches(tokSymbol, tokSymbol))
}

func (s *scanner) word() {
	if s.blankBOM && strings.HasPrefix(s.sql[s.pos:], bom) {
		s.pos += len(bom)
		return
	}
	end := s.nameEnd(s.pos)
	if s.stringPrefixes && end == s.pos+1 && s.prefixed() {
		return
	}
	s.wordTo(end)
}

func (s *scanner) wordTo(end int) {
	if s.qualified() {
		s.emit(tokField, end)
		return
	}
	last := len(s.tokens) - 1
	label := s.is(last, "AS") && !s.tokens[last].label
	s.emit(tokWord, end)
	s.tokens[last+1].label = label
	if s.script && s.is(last, "LANGUAGE") && s.isAny(last+1, "JAVASCRIPT", "WASM") {
		s.foreign = true
	}
}

// number ends where the digits do, so that 1e0INTO is a number and a keyword.
func (s *scanner) number() {
	if s.looseNames && isDigit(s.sql[s.pos]) && s.qualified() {
		s.word()
		return
	}
	digits := s.groupsEnd(s.pos)
	end := digits
	if s.byteAt(end) == '.' {
		end = s.groupsEnd(end + 1)
	}
	if s.byteAt(end)|0x20 == 'e' {
		exponent := end + 1
		if c := s.byteAt(exponent); c == '+' || c == '-' {
			exponent++
		}
		if isDigit(s.byteAt(exponent)) {
			end = s.groupsEnd(exponent)
		}
	}
	if s.looseNames && end == digits && nameBytes[s.byteAt(end)] {
		s.word()
		return
	}
	s.emit(tokNumber, end)
}

// sigil scans the parameters, variables and strings that start with c.
func (s *scanner) sigil(c byte) bool {
	switch {
	case s.param():
	case c == '$' && (s.dollarQuotes || s.foreign) && s.dollarString():
	case c == '$' && s.looseNames:
		s.word()
	case c == '@' && s.variables:
		end := s.pos + 1
		if s.byteAt(end) == '@' {
			end++
		}
		for nameBytes[s.byteAt(end)] || s.byteAt(end) == '.' {
			end++
		}
		s.emit(tokVariable, end)
	case c == ':' && s.byteAt(s.pos+1) == '=':
		s.emit(tokSymbol, s.pos+2)
	default:
		return false
	}
	return true
}

func (s *scanner) param() bool {
	switch c := s.sql[s.pos]; {
	case s.params == dollarParams && c == '$' && isDigit(s.byteAt(s.pos+1)), s.params == sqliteParams && c == '?':
		s.emit(tokParam, s.digitsEnd(s.pos+1))
	case s.params == questionParams && c == '?':
		s.emit(tokParam, s.pos+1)
	case s.params == sqliteParams:
		return s.namedParam()
	default:
		return false
	}
	return true
}

// namedParam follows SQLite, where a parameter may hold :: and end in a
// parenthesis that swallows anything but blank space, quotes included.
func (s *scanner) namedParam() bool {
	end, named := s.pos+1, false
	for {
		if after := s.nameEnd(end); after > end {
			end, named = after, true
		}
		if !strings.HasPrefix(s.sql[end:], "::") {
			break
		}
		end += 2
	}
	if !named {
		s.emit(tokSymbol, end)
		return true
	}
	if s.byteAt(end) == '(' {
		n := strings.IndexAny(s.sql[end:], ")"+blanks)
		if n < 0 || s.sql[end+n] != ')' {
			s.fail(ruleUnmatched, end, "(")
			return true
		}
		end += n + 1
	}
	s.emit(tokParam, end)
	return true
}
