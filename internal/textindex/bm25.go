package textindex

import "math"

const (
	saturation  = 1.2  // BM25's k1
	lengthShare = 0.75 // BM25's b

	// echoShare is what a term's other fields add to its best one. It is small so
	// that the table "orders" beats "order_items", whose columns repeat the word.
	echoShare = 0.25
)

// IDF is the positive weight of a term that occurs in matching of total documents.
func IDF(matching, total float64) float64 {
	return math.Log1p((total - matching + 0.5) / (matching + 0.5))
}

// Frequency accumulates the occurrences of one term in the fields of one
// document, in the manner of BM25F.
type Frequency struct {
	best, sum float64
}

// Add records count occurrences in a field of the given weight and length in
// tokens, where such fields hold meanLength tokens on average.
func (f *Frequency) Add(count, weight, length, meanLength float64) {
	normalized := weight * count / (1 - lengthShare + lengthShare*length/meanLength)
	f.best = max(f.best, normalized)
	f.sum += normalized
}

// Score is the document's score for the term, to be multiplied by the term's IDF.
func (f *Frequency) Score() float64 {
	tf := f.best + echoShare*(f.sum-f.best)
	return tf * (saturation + 1) / (tf + saturation)
}
