package sheet

import (
	"slices"
	"strconv"
)

// markKeyedTotals marks the totals that each add up one kind of record, such as
// a row for each currency, or one for the plan and one for the outcome. The label
// may stand in the first of those rows alone.
func (t *Table) markKeyedTotals(labels []label) {
	if len(t.rows) > maxOutlineRows || !slices.ContainsFunc(labels, label.mayBeTotal) {
		return
	}
	// Rows that may be totals and records take turns, and runs starts with records.
	runs := [][]int{nil}
	var both [2][]int
	for i, head := 0, -1; i < len(t.rows); i++ {
		if labels[i].mayBeTotal() {
			head = i
		} else if head >= 0 && !t.sharesLabel(t.rows[head:i], t.rows[i]) {
			head = -1
		}
		if head < 0 && t.rows[i].total {
			continue
		}
		if isTotals := len(runs)%2 == 0; isTotals != (head >= 0) {
			runs = append(runs, nil)
		}
		last := len(runs) - 1
		runs[last], both[last%2] = append(runs[last], i), append(both[last%2], i)
	}
	records, candidates, proved := both[0], both[1], map[int]bool{}
	t.proveByKey(candidates, records, 2, proved)
	for i := 1; i < len(runs); i += 2 {
		if len(runs[i]) > 1 {
			t.proveByKey(runs[i], runs[i-1], 1, proved)
		}
		if len(runs[i]) > 1 && i+1 < len(runs) {
			t.proveByKey(runs[i], runs[i+1], 2, proved)
		}
	}
	for _, i := range candidates {
		if labels[i].mayBeTotal() {
			t.rows[i].total = t.rows[i].total || proved[i]
		} else if t.rows[i-1].total && (proved[i] || !labels[i-1].mayBeTotal()) {
			t.rows[i].total = true // a third row may be the difference of the two
		}
	}
}

// sharesLabel reports whether l goes on from the rows of a total, the first of
// which has the label: it has another key in the same columns.
func (t *Table) sharesLabel(total []line, l line) bool {
	const mostRows = 32
	if column := t.labelColumn(total[0]); len(total) > mostRows || !adjacent(total[len(total)-1], l) || l.left() <= column && column <= l.right() {
		return false
	}
	shape := t.keyColumns(l)
	key := string(t.appendKey(nil, l, shape))
	return len(shape) > 0 && slices.Equal(shape, t.keyColumns(total[0])) &&
		every(total, func(other line) bool { return string(t.appendKey(nil, other, shape)) != key })
}

func (t *Table) keyColumns(l line) []int {
	var columns []int
	for _, c := range l.cells {
		if t.isKey(c) {
			columns = append(columns, int(c.column))
		}
	}
	return columns
}

// labelColumn returns the column of the first label of a total in l, or of its first cell.
func (t *Table) labelColumn(l line) int {
	i := slices.IndexFunc(l.cells, func(c cell) bool { return c.kind == Text && labelOf(t.grid.text(c)) != noLabel })
	return int(l.cells[max(i, 0)].column)
}

// proveByKey notes the candidates whose figures are the sums of the records that
// have their words, dates and years.
func (t *Table) proveByKey(candidates, records []int, fewest int, proved map[int]bool) {
	const mostShapes = 8
	var shapes [][]int // the columns of a key
	var key []byte
	byKey, byRow := map[string]*sums{}, map[int]*sums{}
	for _, i := range candidates {
		shape := t.keyColumns(t.rows[i])
		if !slices.ContainsFunc(shapes, func(s []int) bool { return slices.Equal(s, shape) }) {
			if len(shape) == 0 || len(shapes) == mostShapes {
				continue
			}
			shapes = append(shapes, shape)
		}
		if key = t.appendKey(key[:0], t.rows[i], shape); byKey[string(key)] == nil {
			byKey[string(key)] = newSums(t)
		}
		byRow[i] = byKey[string(key)]
	}
	for _, shape := range shapes {
		for _, i := range records {
			if key = t.appendKey(key[:0], t.rows[i], shape); byKey[string(key)] != nil {
				byKey[string(key)].add(t, t.rows[i])
			}
		}
	}
	for i, s := range byRow {
		figures := t.rows[i]
		figures.cells = slices.DeleteFunc(slices.Clone(figures.cells), t.isKey)
		if same, other := s.matches(t, figures); s.rows >= fewest && same > 0 && same >= other {
			proved[i] = true
		}
	}
}

// isKey reports whether c says what kind of record its row is about.
func (t *Table) isKey(c cell) bool {
	if c.kind == Number {
		return isYear(c.number()) && (t.slot(c) == 0 || yearName().MatchString(t.Columns[t.slot(c)].Name))
	}
	return t.grid.look(c) != voidLook && labelOf(t.grid.text(c)) == noLabel
}

func (t *Table) appendKey(key []byte, l line, columns []int) []byte {
	for _, column := range columns {
		key = append(strconv.AppendInt(key, int64(column), 10), 0)
		if c := l.at(column); c != nil {
			key = append(key, t.grid.text(*c)...)
		}
		key = append(key, 0)
	}
	return key
}
