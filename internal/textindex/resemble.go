package textindex

import "strings"

// How far an inexact match counts, where an exact one counts 1.
const (
	joinedMatch   = 0.8  // "order items" for orderitems, and the reverse
	compoundMatch = 0.75 // "items" for orderitems, where "order" is a known word
	prefixMatch   = 0.6  // "cust" for customer
	shortMatch    = 0.5  // "customer" for cust, "amount" for amt, and the reverse
	innerMatch    = 0.4  // "line" for orderlinetotal
)

// minPartial is the length in bytes under which a word only matches exactly.
const minPartial = 3

// resembling returns the terms that a query word matches in part.
func (v *vocabulary) resembling(word string) []match {
	if len(word) < minPartial {
		return nil
	}
	term := stem(word)
	// The root is the stem as a longer name would spell it: "city", not "citi".
	root := term
	if base, ok := strings.CutSuffix(term, "i"); ok && term != word {
		root = base + "y"
	}

	var matches []match
	for _, known := range v.words {
		if known.stem == term {
			continue
		}
		strength := v.containment(known.text, word)
		if root != word && len(root) >= minPartial {
			strength = max(strength, v.containment(known.text, root))
		}
		if strength < shortMatch && known.text[0] == word[0] &&
			(abbreviates(known.text, word) || abbreviates(known.stem, word) || abbreviates(word, known.text)) {
			strength = shortMatch
		}
		if strength > 0 {
			matches = append(matches, match{known.term, strength})
		}
	}
	return matches
}

// containment rates how surely part is a word of whole, or the start of one.
func (v *vocabulary) containment(whole, part string) float64 {
	if len(whole) <= len(part) {
		return 0
	}
	before, after, found := strings.Cut(whole, part)
	switch {
	case !found:
		return 0
	case before == "" && len(after) > 1 && v.hasWord(after):
		return compoundMatch
	case before == "":
		return prefixMatch
	case len(before) < minPartial:
		// "border" has nothing to do with "order".
		return 0
	case v.hasWord(before):
		return compoundMatch
	case len(part) > minPartial:
		return innerMatch
	default:
		return 0
	}
}

// abbreviates reports whether short is the start of long, its start and last
// letter as in "dept", or its first letter and some consonants as in "amt".
func abbreviates(short, long string) bool {
	if len(short) < minPartial || len(short) >= len(long) || short[0] != long[0] {
		return false
	}
	if strings.HasPrefix(long, short) {
		return !stopWords[short]
	}
	if last := len(short) - 1; last >= minPartial && len(long) >= 2*len(short) &&
		strings.HasPrefix(long, short[:last]) && strings.HasSuffix(trimS(long), short[last:]) {
		return true
	}
	rest := long[1:]
	for _, letter := range short[1:] {
		at := strings.IndexRune(rest, letter)
		if at < 0 || letter > 'z' || strings.ContainsRune("aeiou", letter) {
			return false
		}
		rest = rest[at+1:]
	}
	return true
}
