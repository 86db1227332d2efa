package textindex

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Kind says what a Token was cut from.
type Kind uint8

// The kinds of Token.
const (
	Word    Kind = iota // letters of a script that separates its words
	Number              // digits
	Unigram             // one Chinese, Japanese or Korean character
	Bigram              // two such characters in a row
)

// Token is a unit of text in lower case, without accents or differences of width.
type Token struct {
	Text string
	Kind Kind
}

// Term is the key under which the token is indexed. The inflections of an
// English word share one, as do numbers that differ in leading zeros.
func (t Token) Term() string {
	switch t.Kind {
	case Word:
		return stem(t.Text)
	case Number:
		if digits := strings.TrimLeft(t.Text, "0"); digits != "" {
			return digits
		}
		return "0"
	default:
		return t.Text
	}
}

// Tokens splits prose and identifiers alike: at punctuation, at changes of case
// and between letters and digits. Chinese gives every character and every pair
// of neighbours, which needs no dictionary. A token may share memory with text.
func Tokens(text string) iter.Seq[Token] {
	return func(yield func(Token) bool) { scan(fold(text), yield) }
}

type class uint8

const (
	separator class = iota
	lower
	upper
	digit
	ideograph
)

func scan(text string, yield func(Token) bool) {
	previous := -1 // where the ideograph just before this position starts
	for start := 0; start < len(text); {
		c, end := classAt(text, start)
		more := true
		switch c {
		case ideograph:
			more = (previous < 0 || yield(Token{text[previous:end], Bigram})) && yield(Token{text[start:end], Unigram})
		case digit:
			end = skip(text, end, digit)
			more = yield(Token{text[start:end], Number})
		case lower:
			end = skip(text, end, lower)
			more = yield(Token{text[start:end], Word})
		case upper:
			end = capitalizedEnd(text, end)
			more = yield(Token{strings.ToLower(text[start:end]), Word})
		}
		if !more {
			return
		}
		previous = -1
		if c == ideograph {
			previous = start
		}
		start = end
	}
}

// capitalizedEnd finds the end of the word whose first letter, a capital, ends at i.
func capitalizedEnd(text string, i int) int {
	capitals := skip(text, i, upper)
	end := skip(text, capitals, lower)
	// "Order", "ORDER" and "URLs" are whole words.
	if capitals == i || end == capitals || text[capitals:end] == "s" {
		return end
	}
	// The last capital of "HTTPServer" starts the next word.
	_, size := utf8.DecodeLastRuneInString(text[:capitals])
	return capitals - size
}

// skip returns the end of the run of class want that starts at i.
func skip(text string, i int, want class) int {
	for i < len(text) {
		if b := text[i]; b < utf8.RuneSelf {
			if asciiClasses[b] != want {
				break
			}
			i++
			continue
		}
		c, next := classAt(text, i)
		if c != want {
			break
		}
		i = next
	}
	return i
}

// classAt returns the class of the character at i, and where the next one starts.
func classAt(text string, i int) (class, int) {
	if b := text[i]; b < utf8.RuneSelf {
		return asciiClasses[b], i + 1
	}
	r, size := utf8.DecodeRuneInString(text[i:])
	return classOf(r), i + size
}

var asciiClasses = func() (classes [utf8.RuneSelf]class) {
	for r := range classes {
		classes[r] = classOf(rune(r))
	}
	return classes
}()

func classOf(r rune) class {
	switch {
	case isCommonHan(r):
		return ideograph
	case unicode.IsDigit(r):
		return digit
	case r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul):
		return ideograph
	case unicode.IsUpper(r):
		return upper
	case unicode.IsLetter(r) || unicode.IsMark(r):
		return lower
	default:
		return separator
	}
}
