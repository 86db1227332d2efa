package parse

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sluice/sluice/xiwen/semantic/internal/layer"
	"github.com/sluice/sluice/xiwen/semantic/internal/lexicon"
	"github.com/sluice/sluice/xiwen/semantic/internal/phrase"
)

// edge is a stretch of the question with all its senses. One that has none is not understood.
type edge struct {
	end    int
	senses []token
}

// lattice lists, for each atom, the edges that start there.
type lattice [][]edge

// newLattice keeps only the edges of the divisions that leave the least
// unknown and, among those, have the fewest words.
func (p Parser) newLattice(text phrase.Text) lattice {
	const unknownCost = 1000
	n := len(text.Atoms)
	l, cost := make(lattice, n), make([]int, n+1)
	for i := n - 1; i >= 0; i-- {
		l[i], cost[i] = []edge{{end: i + 1}}, unknownCost+cost[i+1]
		for _, e := range p.edgesAt(text, i) {
			if c := 1 + cost[e.end]; c < cost[i] {
				l[i], cost[i] = []edge{e}, c
			} else if c == cost[i] {
				l[i] = append(l[i], e)
			}
		}
	}
	return l
}

func (p Parser) edgesAt(text phrase.Text, i int) []edge {
	var edges []edge
	rest := text.Key[text.Atoms[i].Start:]
	phrases := dateReader{p.Today}.phrases(rest)
	digits, length := numberAt(rest)
	spaced := i > 0 && strings.ContainsFunc(text.Source(i-1, i+1), unicode.IsSpace)
	for j := i + 1; j <= min(len(text.Atoms), i+lexicon.MaxAtoms); j++ {
		key, written := text.Span(i, j), text.Source(i, j)
		senses := slices.Clone(grammar()[key])
		if d, ok := phrases[len(key)]; ok {
			senses = append(senses, token{kind: date, dates: d})
		}
		if len(key) == length {
			senses = append(senses, token{kind: number, value: digits})
		}
		senses = append(valueSenses(p.Values.Lookup(key), written, senses), nameSenses(p.Names[key])...)
		for k := range senses {
			senses[k].text, senses[k].spaced = written, spaced
		}
		if len(senses) > 0 {
			edges = append(edges, edge{j, senses})
		}
	}
	return edges
}

// valueSenses adds values to the senses that a stretch has as an ordinary word.
func valueSenses(values []lexicon.Value, written string, senses []token) []token {
	common := len(senses) > 0
	symbolic := !strings.ContainsFunc(written, unicode.IsLetter)
	// A value seldom hides behind a word that most questions have.
	rivals := common && !symbolic && utf8.RuneCountInString(written) > 1 && !slices.ContainsFunc(senses, func(t token) bool {
		return t.kind == date || t.kind == number || t.kind == link && t.gap != padding
	})
	for _, v := range values {
		exact := v.Text == written
		if !exact && slices.Contains(values, lexicon.Value{Column: v.Column, Text: written}) {
			continue
		}
		// A code such as IN or OR is meant only in its own capitals.
		code := !symbolic && len(written) > 1 && v.Text == strings.ToUpper(v.Text) && v.Text != strings.ToLower(v.Text)
		if common && code && !exact {
			continue
		}
		senses = append(senses, token{kind: value, column: v.Column, value: v.Text, weak: (common || symbolic || len(written) == 1) && !code, rivals: rivals})
	}
	return senses
}

func nameSenses(name *lexicon.Name) []token {
	if name == nil {
		return nil
	}
	var senses []token
	for _, m := range name.Metrics {
		senses = append(senses, token{kind: metric, metric: m})
	}
	for _, m := range name.Counted {
		if name.Metrics == nil {
			senses = append(senses, token{kind: metric, metric: m, weak: true})
		}
	}
	for _, c := range name.Columns {
		senses = append(senses, token{kind: column, column: c, plural: name.Plural})
	}
	if name.Tables != nil || name.PartOf != nil {
		senses = append(senses, token{kind: noun, tables: name.Tables, partOf: name.PartOf})
	}
	return senses
}

// unknown returns the stretches that no word covers.
func (l lattice) unknown(text phrase.Text) []string {
	var stretches []string
	for i := 0; i < len(l); {
		start := i
		for i < len(l) && l[i][0].senses == nil {
			i++
		}
		if i == start {
			i = l[i][0].end
			continue
		}
		// A single known character beside an unknown one is most often part of the same word.
		for i < len(l) && l[i][0].end == i+1 && phrase.IsHan(text.Span(i, i+1)) && text.Span(i, i+1) != "的" {
			i++
		}
		stretches = append(stretches, text.Source(start, i))
	}
	return stretches
}

// narrow drops the columns and values that none of the question's metrics can
// reach, from each edge that has others.
func (l lattice) narrow() {
	var metrics []*layer.Metric
	for _, edges := range l {
		for _, e := range edges {
			for _, t := range e.senses {
				if t.kind == metric {
					metrics = append(metrics, t.metric)
				}
			}
		}
	}
	reach := layer.ReachOf(metrics)
	for _, edges := range l {
		for i := range edges {
			e := &edges[i]
			isUnit := slices.ContainsFunc(e.senses, func(t token) bool { return t.kind == unit })
			near := slices.DeleteFunc(slices.Clone(e.senses), func(t token) bool {
				return t.column != nil && (!reach[t.column.Table] || t.column.Role == layer.Measured || isUnit && inCalendar(t.column, metrics))
			})
			if len(near) < len(e.senses) && !slices.ContainsFunc(near, func(t token) bool { return t.kind != noun }) {
				near = append(e.senses[:1:1], near...) // its refusal gives the reason
			}
			e.senses = near
		}
	}
}

// inCalendar reports whether a column only restates the time of the metrics, as those of a date table do.
func inCalendar(c *layer.Column, metrics []*layer.Metric) bool {
	for _, m := range metrics {
		for _, measure := range m.Measures {
			t := measure.Time
			if t == nil {
				continue
			}
			leads := func(j *layer.Join) bool { return j.From[0] == t && j.Target() == c.Table }
			if t == c || t.Table == c.Table && t.Table.Role == layer.Dim || slices.ContainsFunc(t.Table.Out, leads) {
				return true
			}
		}
	}
	return false
}

// walk calls visit with each sequence of senses from atom i on, until it returns false.
func (l lattice) walk(i int, tokens []token, visit func([]token) bool) bool {
	if i == len(l) {
		return visit(tokens)
	}
	for _, e := range l[i] {
		for _, t := range e.senses {
			if !l.walk(e.end, append(tokens, t), visit) {
				return false
			}
		}
	}
	return true
}
