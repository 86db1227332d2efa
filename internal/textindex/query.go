package textindex

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// maxQueryTokens bounds the work of one search.
const maxQueryTokens = 256

// How far a token of the query counts, where a word counts 1.
const (
	unigramWeight = 0.3
	stopWeight    = 0.1
	// pieceWeight is for the pieces of a word that documents also hold whole,
	// which is often no compound at all.
	pieceWeight = 0.3
)

var stopWords = func() map[string]bool {
	const list = `a about all an and any are as at be been by can did do does each for from had has have
		how i if in into is it its many me much my of on or our per s that the their them there these they
		this those to was we were what when where which who whom whose why with you your
		的 了 是 在 和 与 及 或 吗 呢 吧 啊 把 被 从 这 那 哪 些 么 什 我 们 请 所 有 个
		哪里 多少 怎么 如何 请问 一下`
	words := map[string]bool{}
	for word := range strings.FieldsSeq(list) {
		words[word] = true
	}
	return words
}()

// particles end or link Chinese words, so a pair that holds one is rarely a word.
const particles = "的了吗呢吧啊"

// isStop reports whether the token is a stop word, or a pair of them.
func (t Token) isStop() bool {
	_, size := utf8.DecodeRuneInString(t.Text)
	return stopWords[t.Text] || t.Kind == Bigram && stopWords[t.Text[:size]] && stopWords[t.Text[size:]]
}

// match is a term that can satisfy a clause, with a strength of at most 1.
type match struct {
	term     termID
	strength float64
}

// clause is one token of a query. A document scores by its best match.
type clause struct {
	// key finds the token in a stored field. A piece of a token has none.
	key Key
	// word is the token's text, if it is a word that may match in part.
	word    string
	matches []match
	weight  float64
	// minor clauses reorder the documents that others found, and find none.
	minor bool
}

func queryTokens(query string) (tokens []Token, onlyStopWords bool) {
	onlyStopWords = true
	for token := range Tokens(query) {
		onlyStopWords = onlyStopWords && token.isStop()
		if tokens = append(tokens, token); len(tokens) == maxQueryTokens {
			break
		}
	}
	return tokens, onlyStopWords
}

// weight is how far the token counts in a query.
func (t Token) weight(onlyStopWords bool) (weight float64, minor bool) {
	switch {
	case t.isStop() && !onlyStopWords:
		return stopWeight, true
	case t.Kind == Unigram, strings.ContainsAny(t.Text, particles):
		return unigramWeight, false
	default:
		return 1, false
	}
}

// parse turns a query into clauses over the vocabulary, the minor ones last.
func (v *vocabulary) parse(query string) []clause {
	tokens, onlyStopWords := queryTokens(query)
	var major, minor []clause
	seen := map[Token]bool{}
	for i, token := range tokens {
		if seen[token] {
			continue
		}
		seen[token] = true
		c := clause{key: token.Key(), matches: v.exact(token, 1)}
		if c.weight, c.minor = token.weight(onlyStopWords); c.minor {
			minor = append(minor, c)
			continue
		}
		if token.Kind == Word {
			c.word, major = token.Text, append(major, v.pieces(token.Text)...)
			c.matches = slices.Concat(c.matches, v.joined(tokens, i-1), v.joined(tokens, i), v.resembling(token.Text))
		}
		major = append(major, c)
	}
	return append(major, minor...)
}

func (v *vocabulary) exact(token Token, strength float64) []match {
	if id, ok := v.find(token); ok {
		return []match{{id, strength}}
	}
	return nil
}

// joined matches the words at i and i+1 written as one.
func (v *vocabulary) joined(tokens []Token, i int) []match {
	if i < 0 || i+1 >= len(tokens) || tokens[i].Kind != Word || tokens[i+1].Kind != Word {
		return nil
	}
	return v.exact(Token{tokens[i].Text + tokens[i+1].Text, Word}, joinedMatch)
}

// pieces gives a clause for each word of a run-together name. The name itself
// satisfies them all, so it ranks above its pieces.
func (v *vocabulary) pieces(name string) []clause {
	whole := v.exact(Token{name, Word}, 1)
	weight := joinedMatch
	if whole != nil {
		weight = pieceWeight
	}
	var clauses []clause
	for _, piece := range v.split(name) {
		clauses = append(clauses, clause{weight: weight, matches: append(v.exact(Token{piece, Word}, 1), whole...)})
	}
	return clauses
}
