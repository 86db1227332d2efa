// Package textindex ranks documents with BM25, for Chinese, English and
// identifiers.
//
// Index keeps its postings in memory. For more than fit there, Builder packs
// them into segments that a store keeps, with the same tokens, and Frequency and
// IDF give the same scoring.
package textindex

import (
	"cmp"
	"slices"
	"strings"
)

// Hit is a document that matches a query.
type Hit struct {
	// Doc is the number that Add returned.
	Doc int
	// Score is positive, and comparable only within one search.
	Score float64
}

// Index is a set of documents that have the same fields. Searches may run
// concurrently with each other, but not with Add.
type Index struct {
	vocabulary vocabulary
	postings   [][]posting // by term, then in order of document and field
	fields     []field
	docs       int
}

type posting struct {
	doc, field, count int32
}

type field struct {
	weight  float64
	lengths []int32 // in tokens, by document
	tokens  int
	filled  int // documents in which the field has a token
}

// New returns an empty index whose fields count in proportion to the weights,
// 1 being ordinary text. A field with no weight given has weight 1, and a
// field whose weight is not positive is ignored.
func New(fieldWeights ...float64) *Index {
	x := &Index{fields: make([]field, len(fieldWeights))}
	for i, weight := range fieldWeights {
		x.fields[i].weight = weight
	}
	return x
}

// Add indexes a document and returns its number, counting from zero.
func (x *Index) Add(fields ...string) int {
	for len(x.fields) < len(fields) {
		x.fields = append(x.fields, field{weight: 1, lengths: make([]int32, x.docs)})
	}
	for i := range x.fields {
		f, length := &x.fields[i], 0
		if i < len(fields) && f.weight > 0 {
			length = x.post(posting{int32(x.docs), int32(i), 1}, fields[i])
		}
		f.lengths = append(f.lengths, int32(length))
		f.tokens += length
		f.filled += min(length, 1)
	}
	x.docs++
	return x.docs - 1
}

// post records the tokens of text at one place, and returns their number.
func (x *Index) post(at posting, text string) int {
	length := 0
	for token := range Tokens(text) {
		length++
		id := x.vocabulary.add(token)
		if int(id) == len(x.postings) {
			x.postings = append(x.postings, []posting{at})
			continue
		}
		list := x.postings[id]
		if last := &list[len(list)-1]; last.doc == at.doc && last.field == at.field {
			last.count++
		} else {
			x.postings[id] = append(list, at)
		}
	}
	return length
}

// Search returns the documents that match any word of the query, best first and
// then by Doc. A word also matches, for less, its abbreviations, the words it
// begins and the run-together names that hold it. Stop words only reorder the
// hits, unless the query has nothing else. Tokens past the 256th are ignored.
func (x *Index) Search(query string) []Hit { return x.rank(x.vocabulary.parse(query), Stored{}) }

// Stored is one more field of an index's documents, too large for memory, whose
// postings are kept in segments.
type Stored struct {
	Weight float64
	// Lengths has the field's number of tokens in each document.
	Lengths []int
	// Counts has, for the key of each of the query's [Terms], its count in each document.
	Counts map[Key][]int
}

func (s Stored) has(key Key) bool {
	return slices.ContainsFunc(s.Counts[key], func(count int) bool { return count > 0 })
}

// SearchWith is [Index.Search] with a stored field, in which words match exactly.
// It takes the query for a question: names and numbers count for more, and a
// word may be misspelled.
func (x *Index) SearchWith(query string, stored Stored) []Hit {
	query += " " + strings.Join(ungrouped(query), " ")
	clauses := x.vocabulary.parse(query)
	x.vocabulary.asQuestion(clauses, query, stored)
	return x.rank(clauses, stored)
}

func (x *Index) rank(clauses []clause, stored Stored) []Hit {
	tokens, filled := 0, 0
	for _, length := range stored.Lengths {
		tokens, filled = tokens+length, filled+min(length, 1)
	}
	scores := make([]float64, x.docs)
	t := tally{best: make([]evidence, x.docs)}
	for _, c := range clauses {
		counts := stored.Counts[c.key]
		inStore := func(doc int32) (f Frequency) {
			if counts != nil && counts[doc] > 0 {
				f.Add(float64(counts[doc]), stored.Weight, float64(stored.Lengths[doc]), float64(tokens)/float64(filled))
			}
			return f
		}
		for _, m := range c.matches {
			x.collect(&t, m, inStore)
		}
		for doc, count := range counts {
			if count > 0 {
				f := inStore(int32(doc))
				t.note(int32(doc), 1, f.Score())
			}
		}
		t.settle(c, scores)
	}

	var hits []Hit
	for doc, score := range scores {
		if score > 0 {
			hits = append(hits, Hit{doc, score})
		}
	}
	slices.SortFunc(hits, func(a, b Hit) int { return cmp.Or(cmp.Compare(b.Score, a.Score), a.Doc-b.Doc) })
	return hits
}

// collect gives t the score of each document that holds the matched term.
func (x *Index) collect(t *tally, m match, inStore func(doc int32) Frequency) {
	var frequency Frequency
	list := x.postings[m.term]
	for i, p := range list {
		if i == 0 || list[i-1].doc != p.doc {
			frequency = inStore(p.doc)
		}
		f := &x.fields[p.field]
		frequency.Add(float64(p.count), f.weight, float64(f.lengths[p.doc]), float64(f.tokens)/float64(f.filled))
		if i+1 == len(list) || list[i+1].doc != p.doc {
			t.note(p.doc, m.strength, frequency.Score())
		}
	}
}
