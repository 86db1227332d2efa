package sqltext

import (
	"strings"
	"sync"
)

type tokenKind uint8

const (
	tokNone      tokenKind = iota // outside the text
	tokWord                       // a keyword or a bare name
	tokField                      // a bare name after a dot, which is never a keyword
	tokQuoted                     // a quoted name
	tokUnicode                    // a U&"" name
	tokString                     // a string of any form
	tokNumber                     // a number
	tokParam                      // a bind parameter
	tokVariable                   // @name or @@name
	tokOpen                       // ( or [
	tokClose                      // ) or ]
	tokSemicolon                  // ;
	tokSymbol                     // any other byte, or :=
)

type token struct {
	start, end int32
	// link is an opener's closer, a closer's opener, and for any other token
	// the opener around it, or -1.
	link int32
	kind tokenKind
	// label marks a word after AS, where a reserved word may serve as a name.
	label bool
	// active marks a token inside an executable comment.
	active bool
	// wide is the punctuation that a full-width character stands for.
	wide byte
}

// text is SQL divided into tokens under one reading. Its accessors accept any
// index, so that looking ahead or behind needs no bounds check.
type text struct {
	*Dialect
	sql    string
	tokens []token
	// hints holds the offsets of the /*+ */ comments.
	hints []int
}

var texts = sync.Pool{New: func() any { return new(text) }}

func (d *Dialect) newText(sql string) *text {
	t, _ := texts.Get().(*text)
	t.Dialect, t.sql = d, sql
	return t
}

func (t *text) release() {
	const mostKept = 1 << 14
	if cap(t.tokens) <= mostKept && cap(t.hints) <= mostKept {
		t.sql = ""
		texts.Put(t)
	}
}

func (t *text) kind(i int) tokenKind {
	if i < 0 || i >= len(t.tokens) {
		return tokNone
	}
	return t.tokens[i].kind
}

// raw returns token i as it is written.
func (t *text) raw(i int) string {
	if i < 0 || i >= len(t.tokens) {
		return ""
	}
	return t.sql[t.tokens[i].start:t.tokens[i].end]
}

func (t *text) offset(i int) int {
	if i >= len(t.tokens) {
		return len(t.sql)
	}
	return int(t.tokens[i].start)
}

// is reports whether token i is the keyword, which is given in upper case.
func (t *text) is(i int, keyword string) bool {
	return t.kind(i) == tokWord && equalUpper(t.raw(i), keyword)
}

func (t *text) isAny(i int, keywords ...string) bool {
	if t.kind(i) != tokWord {
		return false
	}
	word := t.raw(i)
	for _, keyword := range keywords {
		if equalUpper(word, keyword) {
			return true
		}
	}
	return false
}

// isClause is isAny for reserved words, which are only names after AS.
func (t *text) isClause(i int, keywords ...string) bool {
	return t.isAny(i, keywords...) && !t.tokens[i].label
}

// isSymbol reports whether token i is the punctuation c.
func (t *text) isSymbol(i int, c byte) bool {
	return t.kind(i) >= tokOpen && (t.tokens[i].end-t.tokens[i].start == 1 && t.sql[t.tokens[i].start] == c || t.tokens[i].wide == c)
}

func (t *text) isName(i int) bool {
	k := t.kind(i)
	return k >= tokWord && k <= tokUnicode
}

// ends reports whether a statement cannot go on at token i.
func (t *text) ends(i int) bool {
	k := t.kind(i)
	return k == tokNone || k == tokSemicolon || k == tokClose
}

// next returns the token after i, stepping over a whole parenthesis.
func (t *text) next(i int) int {
	if t.kind(i) == tokOpen {
		return int(t.tokens[i].link) + 1
	}
	return i + 1
}

// end returns the token that ends the statement or parenthesis holding i.
func (t *text) end(i int) int {
	for !t.ends(i) {
		i = t.next(i)
	}
	return i
}

// find returns the first of the reserved words from i on, outside parentheses
// and within the statement.
func (t *text) find(i int, keywords ...string) (int, bool) {
	for ; !t.ends(i); i = t.next(i) {
		if t.isClause(i, keywords...) {
			return i, true
		}
	}
	return i, false
}

// name returns what token i names, without quotes. A string counts, because
// SQLite takes one for a name.
func (t *text) name(i int) string {
	raw := t.raw(i)
	switch t.kind(i) {
	case tokQuoted:
		return unquote(raw)
	case tokString:
		if raw[0] == '\'' {
			return unquote(raw)
		}
	case tokUnicode:
		escape, _ := t.unicodeEscape(i)
		return decodeUnicode(unquote(raw[len("U&"):]), escape)
	default:
	}
	return raw
}

// spell returns tokens from to to-1 in upper case, for a message or a verb.
func (t *text) spell(from, to int) string {
	words := make([]string, 0, to-from)
	for i := from; i < to; i++ {
		words = append(words, strings.ToUpper(t.raw(i)))
	}
	return strings.Join(words, " ")
}

func unquote(quoted string) string {
	inner, closer := quoted[1:len(quoted)-1], quoted[len(quoted)-1:]
	if !strings.Contains(inner, closer) {
		return inner
	}
	return strings.ReplaceAll(inner, closer+closer, closer)
}

// equalUpper compares s with upper-case text, folding only ASCII as engines do.
func equalUpper(s, upper string) bool {
	if len(s) != len(upper) {
		return false
	}
	for i := range len(s) {
		c := s[i]
		if 'a' <= c && c <= 'z' {
			c -= 'a' - 'A'
		}
		if c != upper[i] {
			return false
		}
	}
	return true
}
