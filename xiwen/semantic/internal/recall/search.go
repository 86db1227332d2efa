package recall

import (
	"math"
	"slices"

	"github.com/sluice/sluice/internal/lazy"
	"github.com/sluice/sluice/xiwen"
	"github.com/sluice/sluice/xiwen/semantic/internal/layer"
	"github.com/sluice/sluice/xiwen/semantic/internal/lexicon"
)

// Search returns at most so many tables and, in all, columns. A question that
// matches nothing gets the start of the layer, to show what there is.
func (x *Index) Search(query string, similar []Similar, maxTables, maxColumns int) xiwen.Context {
	e := x.gather(query, similar)
	tables := x.rankTables(e, maxTables)
	if len(tables) == 0 {
		for _, t := range x.layer.Tables[:min(len(x.layer.Tables), maxTables)] {
			tables = append(tables, scored[*layer.Table]{t, 1})
		}
		for _, m := range x.layer.Metrics[:min(len(x.layer.Metrics), maxMetrics)] {
			e.metrics = append(e.metrics, scored[*layer.Metric]{item: m})
		}
	}
	return x.describe(e, tables, rankColumns(e, tables, maxColumns))
}

// rankTables takes the best table again and again. Each that is taken lifts
// its neighbours, the more so those that lead on to another good table.
func (x *Index) rankTables(e evidence, limit int) []scored[*layer.Table] {
	n := len(e.tables)
	base := make([]float64, n)
	for i := range base {
		near := 0.0
		for _, k := range x.neighbours[i] {
			near = max(near, e.tables[k])
		}
		base[i] = e.tables[i] + neighbourShare*near + e.subjects[x.subject[i]]
	}
	var ranked []scored[*layer.Table]
	taken := make([]bool, n)
	// lift is what each table gains from the tables taken so far.
	lift := make([]float64, n)
	for len(ranked) < limit {
		best := -1
		for i := range base {
			if !taken[i] && base[i]+lift[i] > 0 && (best < 0 || base[i]+lift[i] > base[best]+lift[best]) {
				best = i
			}
		}
		if best < 0 {
			break
		}
		ranked, taken[best] = append(ranked, scored[*layer.Table]{x.layer.Tables[best], base[best] + lift[best]}), true
		for _, k := range x.neighbours[best] {
			lift[k] = max(lift[k], takenShare*e.tables[best])
		}
		for _, earlier := range ranked[:len(ranked)-1] {
			bridge := x.bridge(earlier.item.Index, best, taken)
			worth := bridgeShare*min(e.tables[best], e.tables[earlier.item.Index]) + takenShare*e.tables[ranked[0].item.Index]
			for _, k := range bridge {
				lift[k] = max(lift[k], worth/float64(len(bridge)))
			}
		}
	}
	return ranked
}

// bridge returns the tables that are not yet taken on a shortest path between two that are.
func (x *Index) bridge(from, to int, taken []bool) []int {
	const longest = 4
	if x.subject[from] != x.subject[to] {
		return nil
	}
	previous, ring := map[int]int{from: from}, []int{from}
	for range longest {
		var next []int
		for _, i := range ring {
			for _, k := range x.neighbours[i] {
				if _, seen := previous[k]; !seen {
					previous[k], next = i, append(next, k)
				}
			}
		}
		if _, reached := previous[to]; reached {
			var missing []int
			for i := previous[to]; i != from; i = previous[i] {
				if !taken[i] {
					missing = append(missing, i)
				}
			}
			return missing
		}
		ring = next
	}
	return nil
}

var dateColumn = lazy.Regexp(`(?i)date|time|year|_(at|on|dt|ts)$|日期|时间|年份`)

// rankColumns values a column by its table's standing and its own match, on
// which that standing weighs less. A key is worth as much as
// the weaker of the two tables that it joins.
func rankColumns(e evidence, tables []scored[*layer.Table], limit int) []*layer.Column {
	standing := map[*layer.Table]float64{}
	for i, t := range tables {
		standing[t.item] = min(t.score/tables[0].score, 1) / (1 + placeDecay*float64(i))
	}
	bestMatch := 1.0
	for _, score := range e.columns {
		bestMatch = max(bestMatch, score)
	}
	keys := map[*layer.Column]float64{}
	for _, t := range tables {
		for _, j := range t.item.Out {
			for _, c := range slices.Concat(j.From, j.To) {
				keys[c] = max(keys[c], min(standing[t.item], standing[j.Target()]))
			}
		}
	}
	var columns []scored[*layer.Column]
	for _, t := range tables {
		for i, c := range t.item.Columns {
			own, match := anyColumn, e.columns[c]/bestMatch
			if lexicon.IsLabel(c) || i < 2 && c.Role == layer.Dimension {
				own += labelBonus
			}
			if c.Role == layer.PrimaryKey {
				own += primaryBonus
			}
			if e.dated && (c == t.item.Time || dateColumn().MatchString(c.Name)) {
				own += dateBonus
			}
			columns = append(columns, scored[*layer.Column]{c, standing[t.item]*own + math.Sqrt(standing[t.item])*match + joinBonus*keys[c]})
		}
	}
	bestFirst(columns)
	chosen := make([]*layer.Column, min(len(columns), limit))
	for i := range chosen {
		chosen[i] = columns[i].item
	}
	return chosen
}
