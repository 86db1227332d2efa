package textindex

import "iter"

// A phrase has up to so many tokens, and a query up to so many phrases.
const longestPhrase, maxPhrases = 6, 64

func (t Token) isSpaced() bool { return t.Kind == Word || t.Kind == Number }

// phrases returns the key that each run of several words would have as the whole
// of a text. A cell that is such a run, as a name is, says more than its words do.
func phrases(tokens []Token) (keys []Key) {
	for i, first := range tokens {
		whole, hasWords := uint64(valueStart), false
		for n, t := range tokens[i:min(i+longestPhrase, len(tokens))] {
			if first.isStop() || !t.isSpaced() || len(keys) == maxPhrases {
				break
			}
			whole, hasWords = (whole^uint64(t.Key()))*hashPrime, hasWords || t.Kind == Word
			if n > 0 && hasWords && !t.isStop() {
				keys = append(keys, finish(whole))
			}
		}
	}
	return keys
}

// Pairs finds the documents in which two words of a query are neighbours too. It
// is for short texts such as titles. The zero value is empty.
type Pairs struct {
	docs  map[[2]Key][]int
	count int
}

// pairs yields the neighbouring words of text, passing over stop words. Chinese
// has its pairs among its tokens already.
func pairs(text string) iter.Seq[[2]Key] {
	return func(yield func([2]Key) bool) {
		var pair [2]Key
		tokens, _ := queryTokens(text)
		for _, t := range tokens {
			if !t.isSpaced() {
				pair = [2]Key{}
			} else if !t.isStop() {
				if pair = [2]Key{pair[1], t.Key()}; pair[0] != 0 && !yield(pair) {
					return
				}
			}
		}
	}
}

// Add indexes the next document, which is numbered as by [Index.Add].
func (p *Pairs) Add(fields ...string) {
	if p.docs == nil {
		p.docs = map[[2]Key][]int{}
	}
	for _, text := range fields {
		for pair := range pairs(text) {
			if docs := p.docs[pair]; len(docs) == 0 || docs[len(docs)-1] != p.count {
				p.docs[pair] = append(docs, p.count)
			}
		}
	}
	p.count++
}

// Search returns a hit for each pair that a document shares with the query, to
// be added to its score in an [Index].
func (p *Pairs) Search(query string) (hits []Hit) {
	seen := map[[2]Key]bool{}
	for pair := range pairs(query) {
		if docs := p.docs[pair]; !seen[pair] {
			seen[pair] = true
			score := IDF(float64(len(docs)), float64(p.count))
			for _, doc := range docs {
				hits = append(hits, Hit{doc, score})
			}
		}
	}
	return hits
}
