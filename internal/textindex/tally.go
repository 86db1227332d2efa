package textindex

// evidence is the best that one document offers for a clause.
type evidence struct {
	strength, score float64
}

// tally scores one clause at a time.
type tally struct {
	best []evidence // by document
	docs []int32    // the documents that have evidence
}

func (t *tally) note(doc int32, strength, score float64) {
	e := &t.best[doc]
	if e.strength == 0 {
		t.docs = append(t.docs, doc)
	}
	e.strength = max(e.strength, strength)
	e.score = max(e.score, strength*score)
}

// settle adds the clause to scores and empties the tally. All the clause's
// matches share one IDF, or a rare partial match would beat a common exact one.
func (t *tally) settle(c clause, scores []float64) {
	matching := 0.0
	for _, doc := range t.docs {
		matching += t.best[doc].strength
	}
	weight := c.weight * IDF(matching, float64(len(scores)))
	for _, doc := range t.docs {
		if !c.minor || scores[doc] > 0 {
			scores[doc] += weight * t.best[doc].score
		}
		t.best[doc] = evidence{}
	}
	t.docs = t.docs[:0]
}
