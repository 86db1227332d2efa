package sheet

import (
	"slices"
	"sort"
)

// strips cuts lines at the empty columns that stand between tables, but not at
// those that only space out one table.
func (f *finder) strips(lines []line) [][]line {
	starts := f.afterGaps(lines)
	if len(starts) == 1 {
		return [][]line{lines}
	}
	parts := partition(lines, starts)
	cuts, left := []int{starts[0]}, f.outline(parts[0])
	for i := 1; i < len(parts); i++ {
		if right := f.outline(parts[i]); !f.continues(left, right) {
			cuts, left = append(cuts, starts[i]), right
		}
	}
	return partition(lines, cuts)
}

// afterGaps returns the first column of each run of columns that are in use.
func (f *finder) afterGaps(lines []line) []int {
	area := extent(lines)
	// reach is how far right the cells that start in a column go.
	reach := make([]int, area.Right-area.Left+1)
	for _, l := range lines {
		for _, c := range l.cells {
			right := int(c.column)
			if len(f.merges) > 0 && len(l.cells) > 1 {
				right = f.merge(l, c).Right
			}
			i := int(c.column) - area.Left
			reach[i] = max(reach[i], right)
		}
	}
	var starts []int
	covered := -1
	for i, right := range reach {
		if column := area.Left + i; right > 0 && column > covered+1 {
			starts = append(starts, column)
		}
		if right > 0 {
			covered = max(covered, right)
		}
	}
	return starts
}

// partition deals the cells of lines to the strips that begin at starts.
func partition(lines []line, starts []int) [][]line {
	parts := make([][]line, len(starts))
	for _, l := range lines {
		for len(l.cells) > 0 {
			i, end := sort.SearchInts(starts, l.left()+1)-1, len(l.cells)
			if i+1 < len(starts) {
				end = l.from(starts[i+1])
			}
			parts[i] = append(parts[i], line{cells: l.cells[:end:end], row: l.row})
			l.cells = l.cells[end:]
		}
	}
	return parts
}

// outline is a strip without its titles and notes.
type outline struct {
	all, core []line
	narrow    bool // it is one column
}

func (f *finder) outline(lines []line) outline {
	core := slices.DeleteFunc(slices.Clone(lines), func(l line) bool { return len(l.cells) == 1 })
	if len(core) == 0 {
		return outline{lines, lines, true}
	}
	return outline{lines, core, false}
}

// continues reports whether right is more columns of the table in left.
func (f *finder) continues(left, right outline) bool {
	shared := 0
	for _, l := range right.core {
		if _, found := slices.BinarySearchFunc(left.all, l.row, func(l line, row int32) int { return int(l.row - row) }); found {
			shared++
		}
	}
	const headerSlack, longTable = 2, 20
	last := right.core[len(right.core)-1]
	sameEnd := last.row == left.core[len(left.core)-1].row
	switch outside := len(right.core) - shared; {
	case shared < 2 || outside > min(headerSlack, shared/2)+shared/10 || slices.ContainsFunc(band(right.core, 3), func(l line) bool { return f.declaredAt(l) != nil }):
		return false
	case f.followsOn(left.core[0], right.core[0]) && right.core[0].row == left.core[0].row:
		return true
	case right.narrow:
		// A short list beside a table is a table. Remarks on some rows are a column.
		isList := len(band(right.core, len(right.core))) == len(right.core) && right.core[0].row <= left.core[0].row
		return sameEnd || !isList
	case left.narrow:
		return true
	case !sameEnd || right.core[0].row == left.core[0].row && f.text(right.core[0].cells[0]) == f.text(left.core[0].cells[0]):
		return false
	default:
		// Two tables are seldom just as long, and one record is seldom a table.
		return (len(right.core) >= longTable || len(right.core) == 2) && len(right.core) == len(left.core) ||
			!slices.ContainsFunc(last.cells, func(c cell) bool { return f.look(c) == wordLook })
	}
}

// followsOn reports whether one header ends in a year and the next starts with a
// later one, as they do around a column for flags that has none.
func (g *grid) followsOn(left, right line) bool {
	year, next := g.amount(left.cells[len(left.cells)-1]), g.amount(right.cells[0])
	return isYear(year) && isYear(next) && next > year
}
