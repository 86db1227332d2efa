package textindex

import (
	"strings"
	"unicode/utf8"
)

// Key stands for a term in a [Segment]. It is a 48-bit hash, the same in every
// process. Changing how text becomes keys changes the format of whatever stores them.
type Key uint64

const (
	keyBits = 48

	hashStart, hashPrime = 0xcbf29ce484222325, 0x100000001b3 // FNV-1a
	// codeStart and valueStart keep the other kinds of key apart from tokens.
	codeStart, valueStart = hashStart + 1, hashStart + 2

	// longestValue is the most tokens in a text that is also indexed whole.
	longestValue = 24
)

func finish(hash uint64) Key {
	hash = (hash ^ hash>>32) * 0x9e3779b97f4a7c15
	return Key(hash >> (64 - keyBits))
}

// Key returns the key of the token's term.
func (t Token) Key() Key {
	hash, term := uint64(hashStart), t.Term()
	for i := range len(term) {
		hash = (hash ^ uint64(term[i])) * hashPrime
	}
	return finish(hash)
}

// AppendKeys appends what text is indexed under, and counts its tokens. Beside
// a key for each token there is one for each code, such as AB-0012, and one for
// the whole of a short text, so that an exact match can outrank a loose one.
func AppendKeys(dst []Key, text string) (keys []Key, tokens int) {
	text = fold(text)
	start, whole := len(dst), uint64(valueStart)
	hasDigits, hasWords := false, false
	scan(text, func(t Token) bool {
		key := t.Key()
		dst, whole = append(dst, key), (whole^uint64(key))*hashPrime
		hasDigits, hasWords = hasDigits || t.Kind == Number, hasWords || t.Kind != Number
		return true
	})
	if tokens = len(dst) - start; hasDigits {
		dst = appendCodes(dst, text)
	}
	if hasWords && tokens <= longestValue {
		dst = append(dst, finish(whole))
	}
	return dst, tokens
}

// appendCodes appends a key for each run of letters, digits and joining marks
// that has a digit and is more than a plain number.
func appendCodes(dst []Key, text string) []Key {
	isPart := func(i int) bool {
		return i < len(text) && text[i] < utf8.RuneSelf && asciiClasses[text[i]] != separator
	}
	for i := 0; i < len(text); i++ {
		start, digits, hash := i, 0, uint64(codeStart)
		for ; isPart(i) || i > start && isPart(i+1) && strings.IndexByte("-_./", text[i]) >= 0; i++ {
			if hash = (hash ^ uint64(text[i]|0x20)) * hashPrime; asciiClasses[text[i]] == digit {
				digits++
			}
		}
		if size := i - start; digits > 0 && (digits < size || size > 1 && text[start] == '0') {
			dst = append(dst, finish(hash))
		}
	}
	return dst
}

// Term is one thing that a query asks of a [Segment].
type Term struct {
	Key    Key
	Weight float64
	// Minor terms reorder the documents that others found, and find none.
	Minor bool
}

// Terms returns the distinct terms of a query, the minor ones last. They are
// weighted as in [Index.SearchWith], and match exactly.
func Terms(query string) []Term {
	var major, minor []Term
	seen, specific := map[Key]bool{}, specifics(query)
	tokens, onlyStopWords := queryTokens(query)
	for _, token := range tokens {
		term := Term{Key: token.Key()}
		if seen[term.Key] {
			continue
		}
		seen[term.Key] = true
		if term.Weight, term.Minor = token.weight(onlyStopWords); term.Minor {
			minor = append(minor, term)
			continue
		}
		if specific[term.Key] {
			term.Weight *= specificWeight
		}
		major = append(major, term)
	}
	for _, number := range ungrouped(query) {
		// It has to outweigh its groups, which are terms too.
		if key := (Token{number, Number}).Key(); !seen[key] {
			seen[key], major = true, append(major, Term{Key: key, Weight: specificWeight * float64(2+len(number)/3)})
		}
	}
	keys, count := AppendKeys(nil, query)
	for _, key := range keys[count:min(len(keys), count+maxQueryTokens)] {
		if !seen[key] {
			seen[key], major = true, append(major, Term{Key: key, Weight: specificWeight})
		}
	}
	for _, key := range phrases(tokens) {
		if !seen[key] {
			seen[key], major = true, append(major, Term{Key: key, Weight: 1})
		}
	}
	return append(major, minor...)
}
