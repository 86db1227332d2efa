package textindex

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"

	"github.com/sluice/sluice/internal/lazy"
)

const (
	// specificWeight is for the names and numbers in a question. They say what it
	// is about, while a verb such as "perform" is merely rare in tables.
	specificWeight = 1.5
	// typoMatch is for a word that is one letter off, such as "Aerflot".
	typoMatch, shortestTypo = 0.7, 5
	// variantMatch is for one that is a word itself, as "meter" is beside "metre".
	variantMatch = 0.5
)

var groupedNumber = lazy.Regexp(`\b\d{1,3}(?:,\d{3})+\b|\b\d{1,3}(?:[.' \x{A0}\x{202F}]\d{3})+\b`)

// ungrouped returns the numbers of a question that have marks between their
// thousands, without those marks, which is how a cell holds them.
func ungrouped(question string) []string {
	numbers := groupedNumber().FindAllString(question, maxQueryTokens)
	for i, number := range numbers {
		numbers[i] = strings.Join(strings.FieldsFunc(number, func(r rune) bool { return !unicode.IsDigit(r) }), "")
	}
	return numbers
}

// specifics returns the keys of a question's numbers, and of the words that it
// capitalizes although they do not start it.
func specifics(question string) map[Key]bool {
	keys, words := map[Key]bool{}, 0
	for word := range strings.FieldsSeq(question) {
		first, _ := utf8.DecodeRuneInString(strings.TrimLeftFunc(word, unicode.IsPunct))
		for token := range Tokens(word) {
			if token.Kind == Number || token.Kind == Word && words > 0 && unicode.IsUpper(first) {
				keys[token.Key()] = true
			}
		}
		if words++; words == maxQueryTokens {
			break
		}
	}
	return keys
}

// misspelled returns the terms that are one edit from word, and start as it does.
func (v *vocabulary) misspelled(word string, strength float64) []match {
	if len(word) < shortestTypo {
		return nil
	}
	var matches []match
	for _, known := range v.words {
		if longer := len(known.text) - len(word); -1 <= longer && longer <= 1 && known.text[0] == word[0] &&
			(isSwap(trimS(known.text), trimS(word)) || levenshtein.ComputeDistance(known.text, word) == 1) {
			matches = append(matches, match{known.term, strength})
		}
	}
	return matches
}

// isSwap reports whether two words differ only in the order of two neighbouring letters.
func isSwap(a, b string) bool {
	for i := 0; len(a) == len(b) && i+1 < len(a); i++ {
		if a[i] != b[i] {
			return a[i] == b[i+1] && a[i+1] == b[i] && a[i+2:] == b[i+2:]
		}
	}
	return false
}

// asQuestion adjusts clauses for a query in prose, over fields of which one is stored.
func (v *vocabulary) asQuestion(clauses []clause, question string, stored Stored) {
	specific := specifics(question)
	for i := range clauses {
		c := &clauses[i]
		if specific[c.key] && !c.minor {
			c.weight *= specificWeight
		}
		strength := typoMatch
		if v.hasWord(c.word) || stored.has(c.key) {
			strength = variantMatch
		}
		c.matches = append(c.matches, v.misspelled(c.word, strength)...)
	}
}
