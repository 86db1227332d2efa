// Package phrase reduces text to a form in which names can be looked up:
// without differences of case, width, spacing or separators between words.
package phrase

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Text is a sequence of atoms: words, runs of digits, and single Chinese
// characters and marks.
type Text struct {
	// Key is the atoms in lower case, with a space only between two words or two numbers.
	Key    string
	Atoms  []Atom
	source string
}

// Atom is where one atom lies in a [Text]'s Key.
type Atom struct {
	Start, End int
	from, to   int
}

type class uint8

const (
	mark class = iota
	space
	letter
	digit
)

func classOf(r rune) class {
	switch {
	case unicode.IsSpace(r) || r == '_' || unicode.Is(unicode.Cf, r):
		return space
	case '0' <= r && r <= '9':
		return digit
	case (unicode.IsLetter(r) || unicode.IsMark(r)) && !unicode.Is(unicode.Han, r):
		return letter
	default:
		return mark
	}
}

var likeMarks = strings.NewReplacer("’", "'", "‘", "'", "“", `"`, "”", `"`, "–", "-", "—", "-", "〜", "~")

// Split divides s into atoms.
func Split(s string) Text {
	t := Text{source: likeMarks.Replace(norm.NFKC.String(strings.ToValidUTF8(s, "\uFFFD")))}
	key := make([]byte, 0, len(t.source))
	last, before := mark, mark // the classes of the last atom and the last character
	for i, r := range t.source {
		c, size := classOf(r), utf8.RuneLen(r)
		if next, _ := utf8.DecodeRuneInString(t.source[i+size:]); r == '-' && before == letter && classOf(next) == letter && !isPeriod(key) {
			c = space
		}
		continues := c == before && c != mark
		if before = c; c == space {
			continue
		}
		if !continues {
			if c == last && c != mark {
				key = append(key, ' ')
			}
			t.Atoms = append(t.Atoms, Atom{Start: len(key), from: i})
		}
		key, last = utf8.AppendRune(key, unicode.ToLower(r)), c
		atom := &t.Atoms[len(t.Atoms)-1]
		atom.End, atom.to = len(key), i+size
	}
	t.Key = string(key)
	return t
}

// isPeriod reports whether key ends in a month, after which a hyphen means "to".
func isPeriod(key []byte) bool {
	start := len(key)
	for start > 0 && 'a' <= key[start-1] && key[start-1] <= 'z' {
		start--
	}
	return Months[string(key[start:])] > 0
}

// Months numbers the English names of the months, and their abbreviations.
var Months = func() map[string]int {
	months := map[string]int{"sept": 9}
	for i, name := range strings.Fields("january february march april may june july august september october november december") {
		months[name], months[name[:3]] = i+1, i+1
	}
	return months
}()

// Key returns the form in which s is looked up.
func Key(s string) string { return Split(s).Key }

// Span returns the key of the atoms from i up to j.
func (t Text) Span(i, j int) string { return t.Key[t.Atoms[i].Start:t.Atoms[j-1].End] }

// Source returns the atoms from i up to j in their own case and spacing.
func (t Text) Source(i, j int) string { return t.source[t.Atoms[i].from:t.Atoms[j-1].to] }

// IsHan reports whether s starts with a Chinese character.
func IsHan(s string) bool {
	r, _ := utf8.DecodeRuneInString(s)
	return unicode.Is(unicode.Han, r)
}

// Plural returns the plural of a key that ends in an English word, or else "".
func Plural(key string) string {
	n := len(key)
	switch {
	case n < 3 || key[n-1] < 'a' || key[n-1] > 'z':
		return ""
	case key[n-1] == 'y' && !strings.ContainsRune("aeiou", rune(key[n-2])):
		return key[:n-1] + "ies"
	case strings.HasSuffix(key, "us"), strings.HasSuffix(key, "ss"), strings.HasSuffix(key, "ch"), strings.HasSuffix(key, "sh"), key[n-1] == 'x':
		return key + "es"
	case key[n-1] == 's':
		return ""
	default:
		return key + "s"
	}
}

// Singular returns the singular of a key that ends in an English plural, or else the key.
func Singular(key string) string {
	guesses := []string{strings.TrimSuffix(key, "ies") + "y", strings.TrimSuffix(key, "es"), strings.TrimSuffix(key, "s")}
	if strings.HasSuffix(key, "ouses") {
		guesses = guesses[2:]
	}
	for _, single := range guesses {
		if Plural(single) == key {
			return single
		}
	}
	return key
}
