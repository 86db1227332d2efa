package textindex

import "strings"

// irregular gives the base form of words that the suffix rules get wrong.
var irregular = map[string]string{
	"people": "person", "children": "child", "men": "man", "women": "woman",
	"indices": "index", "analyses": "analysis", "criteria": "criterion", "buses": "bus",
	"paid": "pay", "sold": "sell", "bought": "buy", "sent": "send", "spent": "spend",
}

// stem removes English plurals, -ed and -ing, after the first and last steps of
// Porter's algorithm. It leaves derived words apart, because a schema tells
// "customer" from "custom" and "employer" from "employee".
func stem(word string) string {
	if base, ok := irregular[word]; ok {
		word = base
	}
	if len(word) < 3 || word == "news" {
		return word
	}
	word = trimTense(trimS(word))
	if len(word) <= 3 {
		return word
	}
	switch rest := word[:len(word)-1]; word[len(rest)] {
	case 'e':
		if syllables(rest) > 0 && !isShort(rest) {
			// "statuses" has to meet "status", which lost its s.
			return trimS(rest)
		}
	case 'y':
		if !isVowel(word, len(rest)-1) {
			return rest + "i"
		}
	case 'l':
		if strings.HasSuffix(rest, "l") && syllables(rest) > 1 {
			return rest
		}
	}
	return word
}

func trimS(word string) string {
	if strings.HasSuffix(word, "ss") {
		return word
	}
	return strings.TrimSuffix(word, "s")
}

func trimTense(word string) string {
	base, ok := strings.CutSuffix(word, "ing")
	if !ok && !strings.HasSuffix(word, "eed") {
		base, ok = strings.CutSuffix(word, "ed")
	}
	if !ok || !strings.ContainsAny(base, "aeiouy") {
		return word
	}
	last := len(base) - 1
	switch {
	case last > 2 && base[last] == base[last-1] && strings.IndexByte("bdgmnprt", base[last]) >= 0:
		return base[:last]
	case isShort(base) || base[last] == 'u':
		return base + "e"
	case base[last] == 's':
		return trimS(base)
	default:
		return base
	}
}

// isShort reports whether word is one syllable closed by one consonant, so that
// a final e makes another word of it, as with "plan" and "plane".
func isShort(word string) bool {
	n := len(word)
	return syllables(word) == 1 && strings.IndexByte("aeiouwxy", word[n-1]) < 0 &&
		isVowel(word, n-2) && (n == 2 || !isVowel(word, n-3))
}

// syllables counts the places where a consonant follows a vowel.
func syllables(word string) int {
	count := 0
	for i := 1; i < len(word); i++ {
		if isVowel(word, i-1) && !isVowel(word, i) {
			count++
		}
	}
	return count
}

func isVowel(word string, i int) bool {
	const vowels = "aeiou"
	if word[i] == 'y' {
		return i > 0 && strings.IndexByte(vowels, word[i-1]) < 0
	}
	return strings.IndexByte(vowels, word[i]) >= 0
}
