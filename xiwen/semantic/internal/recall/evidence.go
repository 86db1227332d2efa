package recall

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/sluice/sluice/internal/lazy"
	"github.com/sluice/sluice/xiwen/semantic/internal/layer"
	"github.com/sluice/sluice/xiwen/semantic/internal/lexicon"
	"github.com/sluice/sluice/xiwen/semantic/internal/phrase"
)

// Similar is a table, column or metric that is close to the question in meaning.
type Similar struct {
	Table  *layer.Table
	Column *layer.Column
	Metric *layer.Metric
	// Score is from 0 to 1.
	Score float64
}

// evidence is what the question says of each thing directly, on the scale of BM25.
type evidence struct {
	subjects, tables []float64
	columns          map[*layer.Column]float64
	metrics          []scored[*layer.Metric]
	values           []scored[lexicon.Value]
	// dated says that the question speaks of time.
	dated bool
}

type scored[T any] struct {
	item  T
	score float64
}

func bestFirst[T any](list []scored[T]) {
	slices.SortStableFunc(list, func(a, b scored[T]) int { return cmp.Compare(b.score, a.score) })
}

const (
	maxMetrics = 10
	maxValues  = 20
	maxAtoms   = 1000
)

var timeWords = lazy.Regexp(`(?i)\b(day|week|month|quarter|year|annual|daily|today|recent|latest|earliest|since|when|(19|20)\d\d)|[年月]|季度|时候|最[早晚近]`)

func (x *Index) gather(query string, similar []Similar) evidence {
	n := len(x.layer.Tables)
	e := evidence{subjects: make([]float64, n), tables: make([]float64, n), columns: map[*layer.Column]float64{}, dated: timeWords().MatchString(query)}
	for _, hit := range x.bySubject.Search(query) {
		e.subjects[hit.Doc] = hit.Score
	}
	for _, hit := range x.byTable.Search(query) {
		e.tables[hit.Doc] = hit.Score
	}
	text := phrase.Split(query)
	named := map[*layer.Table]bool{}
	for i, j := range stretches(text) {
		for _, t := range x.byName[phrase.Singular(text.Span(i, j))] {
			named[t] = true
		}
	}
	for t := range named {
		e.tables[t.Index] *= 1 + namedBonus
	}
	best := make([]float64, n)
	for _, hit := range x.byColumn.Search(query) {
		c := x.columns[hit.Doc]
		e.columns[c], best[c.Table.Index] = hit.Score, max(best[c.Table.Index], hit.Score)
	}
	for i := range best {
		e.tables[i] += bestColumnShare * best[i]
	}
	e.metrics = x.findMetrics(query, text)
	for _, s := range similar {
		e.addSimilar(s)
	}
	bestFirst(e.metrics)
	e.metrics = e.metrics[:min(len(e.metrics), maxMetrics)]
	e.values = x.findValues(query, text)

	// Several values of one column, or metrics on one column, say no more than the best.
	implied := map[*layer.Column]float64{}
	for _, v := range e.values {
		implied[v.item.Column] = max(implied[v.item.Column], v.score)
	}
	for _, m := range e.metrics {
		if m.score < e.metrics[0].score/2 {
			break // it only shares a word with the one that is meant
		}
		for _, c := range metricColumns(m.item) {
			implied[c] = max(implied[c], m.score)
		}
	}
	clear(best)
	for c, score := range implied {
		e.columns[c] += score
		best[c.Table.Index] = max(best[c.Table.Index], score)
	}
	bestOfSubject := make([]float64, n)
	for i, score := range best {
		e.tables[i] += score
		bestOfSubject[x.subject[i]] = max(bestOfSubject[x.subject[i]], score)
	}
	for i, score := range bestOfSubject {
		e.subjects[i] += valueShare * score
	}
	e.values = e.values[:min(len(e.values), maxValues)]
	return e
}

func metricColumns(m *layer.Metric) []*layer.Column {
	columns := slices.Clip(m.Columns)
	for _, measure := range m.Measures {
		if measure.Time != nil {
			columns = append(columns, measure.Time)
		}
	}
	return columns
}

func (e *evidence) addSimilar(s Similar) {
	switch score := perfectLikeness * s.Score; {
	case s.Table != nil:
		e.tables[s.Table.Index] += score
	case s.Column != nil:
		e.columns[s.Column] += score
		e.tables[s.Column.Table.Index] += score / 2
	default:
		if i := slices.IndexFunc(e.metrics, func(m scored[*layer.Metric]) bool { return m.item == s.Metric }); i >= 0 {
			e.metrics[i].score += score
		} else {
			e.metrics = append(e.metrics, scored[*layer.Metric]{s.Metric, score})
		}
	}
}

// findMetrics puts first those that the question names whole, and not inside a longer name.
func (x *Index) findMetrics(query string, text phrase.Text) (found []scored[*layer.Metric]) {
	bonus, covered := map[*layer.Metric]float64{}, 0
	for i, j := range stretches(text) {
		if key := text.Span(i, j); j > covered && x.metricNames[key] {
			for _, m := range x.layer.MetricsCalled(key) {
				bonus[m], covered = wholeValue, j
			}
		}
	}
	for _, hit := range x.byMetric.Search(query) {
		m := x.layer.Metrics[hit.Doc]
		found = append(found, scored[*layer.Metric]{m, hit.Score + bonus[m]})
	}
	return found
}

// findValues returns the values that the question holds whole, and then those that it holds in part.
func (x *Index) findValues(query string, text phrase.Text) []scored[lexicon.Value] {
	var found []scored[lexicon.Value]
	seen := map[lexicon.Value]bool{}
	add := func(v lexicon.Value, score float64) {
		if !seen[v] {
			seen[v], found = true, append(found, scored[lexicon.Value]{v, score})
		}
	}
	for i, j := range stretches(text) {
		values := x.values.Lookup(text.Span(i, j))
		for _, v := range values {
			add(v, wholeValue*distinctiveness(v.Text, text.Source(i, j))/math.Pow(float64(len(values)), valueSpread))
		}
	}
	hits := x.byValue.Search(query)
	for _, hit := range hits[:min(len(hits), maxValues)] {
		if hit.Score >= hits[0].Score/2 {
			add(x.stored[hit.Doc], partValue*hit.Score)
		}
	}
	bestFirst(found)
	return found
}

// stretches yields the start and end of each run of atoms that could be a name.
func stretches(text phrase.Text) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for i, n := 0, min(len(text.Atoms), maxAtoms); i < n; i++ {
			for j := min(n, i+lexicon.MaxAtoms); j > i; j-- {
				if !yield(i, j) {
					return
				}
			}
		}
	}
}

// distinctiveness rates how unlikely a question is to hold a value by chance.
func distinctiveness(value, written string) float64 {
	length := float64(utf8.RuneCountInString(written))
	switch {
	case phrase.IsHan(written):
		return min(length-0.8, 3) / 1.5
	case written[0] >= '0' && written[0] <= '9':
		return min(length, 10) / 12
	case value != written:
		return min(max(length-2, 0.1), 10) / 14
	default:
		return min(length-0.9, 10) / 8
	}
}
