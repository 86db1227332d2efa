package sheet

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// sums adds up the numbers of some rows, by column.
type sums struct {
	total, largest []float64
	rows           int
}

func newSums(t *Table) *sums {
	return &sums{total: make([]float64, len(t.Columns)), largest: make([]float64, len(t.Columns))}
}

func (s *sums) add(t *Table, l line) {
	counted := false
	for _, c := range l.cells {
		if i := t.slot(c); c.kind == Number {
			s.total[i] += c.number()
			s.largest[i], counted = max(s.largest[i], math.Abs(c.number())), true
		}
	}
	if counted {
		s.rows++
	}
}

func (s *sums) reset() {
	clear(s.total)
	clear(s.largest)
	s.rows = 0
}

// matches counts the numbers of l, other than zero, that are these sums and that are not.
func (s *sums) matches(t *Table, l line) (same, other int) {
	for _, c := range l.cells {
		if c.kind != Number || c.number() == 0 {
			continue
		}
		if isSum(c.number(), s.total[t.slot(c)], s.rows) {
			same++
		} else {
			other++
		}
	}
	return same, other
}

// isSum allows for published figures being rounded one by one.
func isSum(n, sum float64, rows int) bool {
	off := math.Abs(n - sum)
	return off <= 1e-4*math.Abs(n) || n != math.Trunc(n) && off < 0.0051*float64(rows) && math.Abs(n) > 1
}

// nearly reports whether each number of l is within a hundredth of its sum, as
// it is where whole numbers were rounded, or where a balance comes to zero.
func (s *sums) nearly(t *Table, l line) bool {
	isOff := func(c cell) bool {
		return c.kind == Number && math.Abs(c.number()-s.total[t.slot(c)]) > math.Abs(c.number())/100+s.largest[t.slot(c)]*1e-9
	}
	isSummed := func(c cell) bool { return c.kind == Number && s.largest[t.slot(c)] > 0 }
	return s.rows > 1 && slices.ContainsFunc(l.cells, isSummed) && !slices.ContainsFunc(l.cells, isOff)
}

// provedBy reports whether l holds the sums of at least fewest rows. Rates and
// averages in a total row are not sums, so some of its numbers are enough.
func (s *sums) provedBy(t *Table, l line, fewest int) bool {
	if l.cells[0].kind == Number { // before the label, it is a year or an id
		l.cells = l.cells[1:]
	}
	return s.addsUpTo(t, l, fewest)
}

func (s *sums) addsUpTo(t *Table, l line, fewest int) bool {
	same, other := s.matches(t, l)
	return s.rows >= fewest && same > 0 && 3*same >= other && (s.rows > 1 || same > other)
}

// provedAlone reports whether figures with no label are surely these sums, as
// in a row for a whole country: several are, each of several values.
func (s *sums) provedAlone(t *Table, l line) bool {
	const fewestRows = 3
	same, other := s.matches(t, s.telling(t, l))
	return s.rows >= fewestRows && same > 1 && same >= other
}

// telling leaves out of l the figures that might match by accident.
func (s *sums) telling(t *Table, l line) line {
	const smallest = 20
	l.cells = slices.DeleteFunc(slices.Clone(l.cells), func(c cell) bool {
		return c.kind == Number && (c.number() < smallest || s.total[t.slot(c)] <= s.largest[t.slot(c)])
	})
	return l
}

// markTotals marks the rows that sum up others. To be wrong either way spoils a
// sum, so a label needs figures that agree with it, and a doubt is told. It
// reports whether it marked any.
func (t *Table) markTotals(d *declaredTable) bool {
	labels := make([]label, len(t.rows))
	foot, lastPlain := 0, -1 // every row from the foot on has a label
	records := 0
	for i, l := range t.rows {
		if labels[i] = t.grid.totalLabel(l); labels[i] == noLabel {
			foot, records = i+1, records+1
		} else if labels[i] == plainLabel {
			lastPlain = i
		}
		t.rows[i].total = d != nil && d.totals && int(l.row) == d.Bottom || t.hasFormula(i, sumsColumn) && (labels[i] != noLabel || !l.hasEntries())
	}
	// Statistics often have a column that says "Total" in every row, for all ages or sexes.
	if foot == 0 {
		clear(labels)
	}
	t.markBareTotals(labels)
	t.markKeyedTotals(labels)
	unsure := t.markGroups(labels)
	t.markLeadingTotals(labels)

	all, run, group, subtotals := newSums(t), newSums(t), newSums(t), newSums(t)
	var doubtful, derived []int
	for i := range t.rows {
		l := &t.rows[i]
		proved := func(fewest int) bool {
			return run.provedBy(t, *l, fewest) || group.provedBy(t, *l, fewest) || all.provedBy(t, *l, 2) || subtotals.provedBy(t, *l, 2)
		}
		switch kind := labels[i]; {
		case l.total:
		case i > 1 && t.rows[i-1].total && (t.isUnder(i) || all.rows > 1 && (i >= foot || t.goesOn(i, labels[i]))):
			l.total = true
		case kind.mayBeTotal() && t.sideOf != (Range{}) && t.words(*l) == 1:
			l.total = true // accounts have rows to deduct and rows that are parts, so it may not add up
		case kind == plainLabel:
			l.total = proved(1) || all.nearly(t, *l) || records > 1 && t.isSurelyTotal(*l) || t.standsAsTotal(*l, run) || i >= foot && t.exceeds(*l, all)
		case kind == looseLabel:
			l.total = proved(2) || (subtotals.rows > 0 || t.echoesAbove(i)) && proved(1) || i >= max(foot, 1) && t.rows[i-1].total && t.exceeds(*l, all)
		case kind == statLabel:
			l.total = i >= foot && t.words(*l) == 1 && all.rows > 1 && (i < lastPlain || t.isSetOff(i) || t.hasFormula(i, netsColumn)) || i >= foot && t.words(*l) == t.totalWords(*l) && proved(2)
		case i == len(t.rows)-1:
			same, other := all.matches(t, *l)
			isUnnamed := l.left() > t.rows[0].left() && t.words(*l) == 0
			large, _ := all.matches(t, all.telling(t, *l))
			l.total = isUnnamed && same > 0 && other <= 3*large && all.rows >= 2 || all.provedAlone(t, *l)
		}
		if l.total {
			// A label may have a row to itself, over its figures.
			if i > 0 && labels[i-1] == plainLabel && len(t.rows[i-1].cells) == 1 && t.words(*l) == 0 {
				t.rows[i-1].total = true
			}
			subtotals.add(t, *l)
			run.reset()
			group.reset()
			continue
		}
		if labels[i] == plainLabel || labels[i] == looseLabel && t.words(*l) == 1 {
			doubtful = append(doubtful, i)
		} else if t.hasFormula(i, sumsColumn|netsColumn) || len(t.rows) <= maxStatementRows && t.isResult(*l) {
			derived = append(derived, i)
		}
		if i > 0 && (!adjacent(t.rows[i-1], *l) || len(l.cells) == 1) {
			group.reset()
		}
		all.add(t, *l)
		run.add(t, *l)
		group.add(t, *l)
	}
	t.warnOfRecords("Rows whose figures are the sums of the rows next to them", unsure)
	if all.rows > 0 {
		t.warnOfRecords("Rows labelled like totals whose figures do not show them to be", doubtful)
	}
	t.warnOfParts()
	t.warnOfSides()
	t.warnOfRecords("Rows with a figure that is computed from other rows", derived)
	return slices.ContainsFunc(t.rows, func(l line) bool { return l.total })
}

// warnOfRecords tells of those among some rows that have not proved to be totals.
func (t *Table) warnOfRecords(which string, indexes []int) {
	var rows []int
	for _, i := range indexes {
		if !t.rows[i].total {
			rows = append(rows, t.RowNumber(i))
		}
	}
	if slices.Sort(rows); len(rows) > 0 {
		t.warn("%s are kept as records, so check before adding up: %s.", which, listRows(rows))
	}
}

// isResult reports whether l is named like a line that a statement works out from
// others, such as "Net income".
func (t *Table) isResult(l line) bool {
	return slices.ContainsFunc(l.cells[:min(len(l.cells), 2)], func(c cell) bool { return c.kind == Text && isResultName(t.grid.text(c)) }) && t.grid.hasTyped(l)
}

// goesOn reports whether the row at i is a second row of the total above it, with
// its shares, averages or counts. It has nothing where the total has its label
// and the records their names.
func (t *Table) goesOn(i int, kind label) bool {
	l, total := t.rows[i], t.rows[i-1]
	column := t.labelColumn(total)
	return adjacent(total, l) && l.left() > column && (kind != noLabel || t.words(l) == 0 && !slices.ContainsFunc(l.cells, t.isKey)) &&
		t.rows[i-2].at(column) != nil
}

// markLeadingTotals marks the totals that stand above what they add up.
func (t *Table) markLeadingTotals(labels []label) {
	all, run := newSums(t), newSums(t)
	for i := len(t.rows) - 1; i >= 0; i-- {
		l := &t.rows[i]
		switch {
		case labels[i].mayBeTotal():
			l.total = l.total || run.provedBy(t, *l, 2) || all.provedBy(t, *l, 2) || labels[i] == plainLabel && all.nearly(t, *l)
			run.reset()
		case i == 0:
			large, _ := all.matches(t, all.telling(t, *l))
			l.total = l.total || all.provedAlone(t, *l) || large > 0 && t.words(*l) == 0 && t.isBare(*l, t.rows[1]) && all.addsUpTo(t, *l, 2)
		case !l.total:
			all.add(t, *l)
			run.add(t, *l)
		}
	}
}

// isSurelyTotal reports whether l has figures, and no words but a label that
// nothing else is called, such as "Grand total".
func (t *Table) isSurelyTotal(l line) bool {
	return t.words(l) <= t.totalWords(l) && slices.ContainsFunc(l.cells, func(c cell) bool { return c.kind == Number }) &&
		slices.ContainsFunc(l.cells, func(c cell) bool {
			word := appendBare(nil, t.grid.value(c).Text)
			return totalWords[string(word)] && !nameWords[string(word)]
		})
}

// standsAsTotal reports whether a row labelled "Total" is one although it does
// not add up, as when rows have been added since. A firm called Total has other
// words in its row, or figures no larger than its rivals'.
func (t *Table) standsAsTotal(l line, above *sums) bool {
	if t.words(l) > t.totalWords(l) && !slices.ContainsFunc(t.rows[:min(len(t.rows), 3)], func(other line) bool { return t.words(other) > t.words(l) }) {
		return false
	}
	if above.rows == 0 || !slices.ContainsFunc(l.cells, func(c cell) bool { return c.kind == Number }) {
		return t.words(l) == t.totalWords(l) && (l.row == t.rows[len(t.rows)-1].row && len(t.Columns) > 1 || above.rows == 0 && t.rows[0].row != l.row && t.grid.hasTyped(l))
	}
	return slices.ContainsFunc(l.cells, func(c cell) bool {
		i := t.slot(c)
		return c.kind == Number && math.Abs(c.number()) > above.largest[i] && math.Abs(c.number()-above.total[i]) <= math.Abs(above.total[i])/4
	})
}

// echoesAbove reports whether the row at i starts as the one above it does, as
// "East Total" starts with "East".
func (t *Table) echoesAbove(i int) bool {
	return i > 0 && strings.HasPrefix(t.grid.text(t.rows[i].cells[0]), t.grid.text(t.rows[i-1].cells[0]))
}

// exceeds reports whether l has only labels for words, and is larger than any
// record in most columns, as a total is that also covers rows not shown.
func (t *Table) exceeds(l line, records *sums) bool {
	larger, smaller := 0, 0
	for _, c := range l.cells {
		if c.kind == Number && math.Abs(c.number()) >= records.largest[t.slot(c)] {
			larger++
		} else if c.kind == Number {
			smaller++
		}
	}
	return larger > max(1, smaller) && records.rows > 0 && t.words(l) <= t.totalWords(l)
}

// totalWords counts the cells that are labels of a total, which an export
// repeats where they were merged.
func (t *Table) totalWords(l line) int {
	n := 0
	for _, c := range l.cells {
		if c.kind == Text && labelOf(t.grid.text(c)) != noLabel {
			n++
		}
	}
	return n
}

// isUnder reports whether the row at i has the shape of the total above it and
// not of the records, as the tax between an invoice's subtotal and total has.
func (t *Table) isUnder(i int) bool {
	l, above := t.rows[i], t.rows[i-1]
	return l.left() == above.left() && l.left() > t.rows[0].left()+1 && len(l.cells) <= len(above.cells) && 2*len(l.cells) <= len(t.Columns)
}

// isSetOff reports whether a total, a blank row or a change of style sets a row
// apart. Without that, "Average" may be a rating and "Max" a name.
func (t *Table) isSetOff(i int) bool {
	l, above := t.rows[i], t.rows[i-1]
	return !adjacent(above, l) || above.total || l.left() > above.left() || t.grid.isBold(l) && !t.grid.isBold(above) || t.words(above) > 1
}

func (t *Table) words(l line) int {
	n := 0
	for _, c := range l.cells {
		if c.kind == Text && t.grid.look(c) == wordLook {
			n++
		}
	}
	return n
}

// listRows names the first few rows.
func listRows(rows []int) string {
	const most = 10
	var parts []string
	for _, row := range rows[:min(len(rows), most)] {
		parts = append(parts, strconv.Itoa(row))
	}
	if len(rows) > most {
		parts = append(parts, "and "+strconv.Itoa(len(rows)-most)+" more")
	}
	return strings.Join(parts, ", ")
}
