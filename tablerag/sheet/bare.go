package sheet

import (
	"math"
	"slices"
)

// markBareTotals marks the subtotals that have no label and lack what names a
// record, as ERP lists print them. Most such rows have to add up, since a record
// may leave a name out too.
func (t *Table) markBareTotals(labels []label) {
	if !t.hasBareRow() {
		return
	}
	all, run, group := newSums(t), newSums(t), newSums(t)
	var found []int
	missed, telling, last := 0, 0, -1 // last is the latest record
	for i, l := range t.rows {
		if l.total || labels[i].mayBeTotal() {
			run.reset()
			continue
		}
		if last >= 0 && t.isBare(l, t.rows[last]) {
			figures := t.withoutKeys(l, t.rows[last], run)
			proves := func(s *sums) bool { return s.addsUpTo(t, figures, 1) }
			// Under a subtotal stand wider totals, and under the sum of all, its averages.
			isUnder := len(found) > 0 && found[len(found)-1] == i-1 && (proves(all) || i == len(t.rows)-1 && t.averages(figures, all))
			if proves(run) || proves(group) || isUnder {
				large, _ := run.matches(t, run.telling(t, figures))
				found, telling = append(found, i), telling+large
				run.reset()
				group.reset()
				continue
			}
			missed++
		}
		if i > 0 && (!adjacent(t.rows[i-1], l) || len(l.cells) == 1) {
			group.reset()
		}
		all.add(t, l)
		run.add(t, l)
		group.add(t, l)
		if len(l.cells) > 1 && (last < 0 || !t.isBare(l, t.rows[last])) {
			last = i
		}
	}
	if len(found) > 1 && telling > 0 && len(found) > 3*missed {
		for _, i := range found {
			t.rows[i].total = true
		}
	}
}

// averages reports whether the figures of l are the means of some records, to a whole number.
func (t *Table) averages(l line, records *sums) bool {
	return every(l.cells, func(c cell) bool {
		return c.kind != Number || math.Abs(c.number()-records.total[t.slot(c)]/float64(records.rows)) <= 0.5
	})
}

func (t *Table) hasBareRow() bool {
	for i := 1; i < len(t.rows); i++ {
		if t.isBare(t.rows[i], t.rows[i-1]) {
			return true
		}
	}
	return false
}

// isBare reports whether l has figures, says nothing that record does not, and
// lacks its first cell or one that is no figure.
func (t *Table) isBare(l, record line) bool {
	g, hasFigure := t.grid, false
	for _, c := range l.cells {
		if c.kind == Number && t.slot(c) > 0 {
			hasFigure = true
		} else if over := record.at(int(c.column)); (over == nil || g.value(*over) != g.value(c)) && (c.kind != Text || !isVoid(g.text(c))) {
			return false
		}
	}
	return hasFigure && slices.ContainsFunc(record.cells, func(c cell) bool {
		return l.at(int(c.column)) == nil && (t.slot(c) == 0 || c.kind != Number && g.look(c) != voidLook)
	})
}

// withoutKeys leaves out of l the numbers that it repeats from a record, such as
// the account that a subtotal is of, unless they are sums as well.
func (t *Table) withoutKeys(l, record line, run *sums) line {
	l.cells = slices.DeleteFunc(slices.Clone(l.cells), func(c cell) bool {
		over := record.at(int(c.column))
		return c.kind == Number && over != nil && over.kind == Number && over.bits == c.bits && !isSum(c.number(), run.total[t.slot(c)], run.rows)
	})
	return l
}
