// Package recall finds the part of a layer that bears on a question.
//
// Tables, columns, metrics and values are each searched as text. What matches
// then spreads along the joins, since a question is nearly always about tables
// that can be joined, and needs the bridge tables and keys that it never names.
package recall

import (
	"slices"
	"strings"
	"sync"

	"github.com/sluice/sluice/internal/textindex"
	"github.com/sluice/sluice/xiwen/semantic/internal/layer"
	"github.com/sluice/sluice/xiwen/semantic/internal/lexicon"
	"github.com/sluice/sluice/xiwen/semantic/internal/phrase"
)

// Index is a layer and its values, made searchable. It is safe for concurrent use.
type Index struct {
	layer  *layer.Layer
	values *lexicon.Values
	// columns and stored give what the documents of byColumn and byValue are.
	columns []*layer.Column
	stored  []lexicon.Value
	// neighbours lists, for each table, those that it joins either way.
	neighbours [][]int
	// subject numbers each table's set of connected tables.
	subject []int
	// byName holds the tables by the singular of each name.
	byName map[string][]*layer.Table
	// metricNames holds the key of each name of a metric.
	metricNames map[string]bool

	bySubject, byTable, byColumn, byMetric, byValue *textindex.Index
}

// New builds an index.
func New(l *layer.Layer, values *lexicon.Values) *Index {
	x := &Index{
		layer: l, values: values, byName: map[string][]*layer.Table{}, metricNames: map[string]bool{},
		bySubject: textindex.New(2, 1, 0.5), byTable: textindex.New(3, 1, 0.5), byColumn: textindex.New(2, 1),
		byMetric: textindex.New(3, 1), byValue: textindex.New(),
	}
	var valuesDone sync.WaitGroup
	valuesDone.Go(x.addValues)
	defer valuesDone.Wait()

	texts := make([][3]string, len(l.Tables))
	for i, t := range l.Tables {
		for _, name := range t.Names() {
			key := phrase.Singular(phrase.Key(name))
			x.byName[key] = append(x.byName[key], t)
		}
		var names, descriptions []string
		for _, c := range t.Columns {
			x.columns = append(x.columns, c)
			x.byColumn.Add(lines(c.Names()), c.Description)
			names, descriptions = append(names, c.Names()...), append(descriptions, c.Description)
		}
		texts[i] = [3]string{lines(t.Names()), lines(append(names, t.Description)), lines(descriptions)}
		x.byTable.Add(texts[i][:]...)
	}
	for _, members := range x.connect() {
		var fields [3][]string
		for _, i := range members {
			for k, text := range texts[i] {
				fields[k] = append(fields[k], text)
			}
		}
		x.bySubject.Add(lines(fields[0]), lines(fields[1]), lines(fields[2]))
	}
	for _, m := range l.Metrics {
		x.byMetric.Add(lines(m.Names()), m.Description)
		for _, name := range m.Names() {
			x.metricNames[phrase.Key(name)] = true
		}
	}
	return x
}

func lines(texts []string) string { return strings.Join(texts, "\n") }

func (x *Index) addValues() {
	for _, t := range x.layer.Tables {
		for _, c := range t.Columns {
			for _, text := range x.values.Of[c] {
				x.stored = append(x.stored, lexicon.Value{Column: c, Text: text})
				x.byValue.Add(text)
			}
		}
	}
}

// connect fills in neighbours and subject, and returns the tables of each subject.
func (x *Index) connect() (subjects [][]int) {
	n := len(x.layer.Tables)
	x.neighbours, x.subject = make([][]int, n), slices.Repeat([]int{-1}, n)
	for _, j := range x.layer.Joins {
		if a, b := j.Source().Index, j.Target().Index; a != b && !slices.Contains(x.neighbours[a], b) {
			x.neighbours[a], x.neighbours[b] = append(x.neighbours[a], b), append(x.neighbours[b], a)
		}
	}
	for start := range n {
		if x.subject[start] >= 0 {
			continue
		}
		members := []int{start}
		x.subject[start] = len(subjects)
		for i := 0; i < len(members); i++ {
			for _, next := range x.neighbours[members[i]] {
				if x.subject[next] < 0 {
					x.subject[next], members = len(subjects), append(members, next)
				}
			}
		}
		subjects = append(subjects, members)
	}
	return subjects
}
