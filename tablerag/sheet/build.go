package sheet

import (
	"cmp"
	"fmt"
	"slices"
)

// maxTableColumns is the most columns in one table. SQLite has room for twice
// as many, which leaves one beside each for its strays.
const maxTableColumns = 1000

// build makes the table of a block, or several side by side if it is too wide.
func (g *grid) build(b block, limits *budget) ([]*Table, error) {
	area := extent(b.header, b.body)
	var tables []*Table
	for left := area.Left; left <= area.Right; left += maxTableColumns {
		part := b
		if area.Right-area.Left >= maxTableColumns {
			right := left + maxTableColumns - 1
			part.header, part.body = within(b.header, left, right), within(b.body, left, right)
		}
		if len(part.header)+len(part.body) == 0 {
			continue
		}
		t := g.newTable(part)
		limits.tables++
		limits.places += int64(len(t.rows)) * int64(len(t.Columns))
		if err := limits.check(); err != nil {
			return nil, err
		}
		if err := t.fillMerges(limits); err != nil {
			return nil, err
		}
		t.typeColumns()
		if t.markTotals(b.declared) {
			t.retypeColumns()
		}
		t.countStrays()
		tables = append(tables, t)
	}
	if len(tables) > 1 {
		for _, t := range tables {
			t.warn("The table at %s has more than %d columns, so it is in %d parts that share their row numbers.", area, maxTableColumns, len(tables))
		}
	}
	return tables, nil
}

func (g *grid) newTable(b block) *Table {
	t := &Table{Sheet: g.name, Range: extent(b.header, b.body), grid: g, sideOf: b.sideOf, rows: make([]line, 0, len(b.body))}
	for _, l := range b.header {
		t.keep(l, HeaderLine)
	}
	marked := len(b.header) > 0 && g.isMarked(b.header[0])
	for _, l := range b.body {
		switch {
		case slices.ContainsFunc(b.header, func(h line) bool { return len(l.cells) > 1 && g.repeats(h, l) }):
			t.keep(l, HeaderLine)
		case marked && g.isMarked(l), len(b.header) > 0 && len(l.cells) == 1 && t.Range.Right-t.Range.Left > 1 && notePattern().MatchString(g.value(l.cells[0]).Text):
			t.keep(l, NoteLine)
		default:
			t.rows = append(t.rows, l)
		}
	}

	used := make([]bool, t.Range.Right-t.Range.Left+1)
	for _, lines := range [...][]line{b.header, t.rows} {
		for _, l := range lines {
			for _, c := range l.cells {
				used[int(c.column)-t.Range.Left] = true
			}
		}
	}
	t.slots = make([]int, len(used))
	for i, isUsed := range used {
		if t.slots[i] = len(t.Columns); isUsed {
			t.Columns = append(t.Columns, Column{Index: t.Range.Left + i})
		}
	}
	t.nameColumns(b.header)
	if b.sideOf != (Range{}) {
		t.warn("It is one side of %s on its sheet. The rest is in a table of its own.", b.sideOf)
	}
	if len(b.header) == 0 {
		t.warn("No header was found, so the columns are named by their letters.")
	}
	return t
}

// keep adds a line to the margin.
func (t *Table) keep(l line, role Role) {
	cells := make([]Cell, len(l.cells))
	for i, c := range l.cells {
		cells[i] = Cell{int(c.column), t.grid.value(c)}
	}
	t.Margin = append(t.Margin, Line{int(l.row), role, cells})
}

func (t *Table) warn(format string, args ...any) {
	t.Warnings = append(t.Warnings, fmt.Sprintf(format, args...))
}

// fillMerges repeats a label that is merged down over several rows in each of
// them. An amount is not repeated, or a sum would count it again.
func (t *Table) fillMerges(limits *budget) error {
	g := t.grid
	if len(g.merges) == 0 {
		return nil
	}
	type label struct {
		cell
		bottom int
	}
	var open []label
	for i, l := range t.rows {
		open = slices.DeleteFunc(open, func(o label) bool { return o.bottom < int(l.row) })
		cells := slices.Clip(l.cells)
		for _, o := range open {
			if l.at(int(o.column)) == nil {
				cells = append(cells, o.cell)
				limits.cells++
				limits.text += int64(o.size)
			}
		}
		if len(cells) > len(l.cells) {
			slices.SortFunc(cells, func(a, b cell) int { return cmp.Compare(a.column, b.column) })
			t.rows[i].cells = cells
		}
		for _, c := range l.cells {
			slot, bottom := t.slot(c), g.merge(l, c).Bottom
			if bottom > int(l.row) && (g.look(c) != numberLook || slot == 0 || codeName().MatchString(t.Columns[slot].Name) || isYear(g.amount(c)) && yearName().MatchString(t.Columns[slot].Name)) {
				open = append(open, label{c, bottom})
			}
		}
		if err := cmp.Or(checkRow(t.rows[i]), limits.check()); err != nil {
			return err
		}
	}
	return nil
}
