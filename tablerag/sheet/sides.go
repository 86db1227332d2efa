package sheet

import "slices"

// maxStatementRows is more than a financial statement has.
const maxStatementRows = 1000

// sides cuts a block that is two accounts under one header, as a balance sheet
// is. Their rows have nothing to do with each other, so a total on one side must
// not take the record beside it along.
func (g *grid) sides(b block) []block {
	cut := g.secondSide(b)
	if cut == 0 {
		return []block{b}
	}
	whole := extent(b.header, b.body)
	side := func(left, right int) block {
		return block{header: within(b.header, left, right), body: within(b.body, left, right)}
	}
	parts := append([]block{side(whole.Left, cut-1)}, g.sides(side(cut, whole.Right))...)
	for i := range parts {
		parts[i].sideOf = whole
	}
	return parts
}

// sideTotal is a label of a total, with the last figure that follows it.
type sideTotal struct {
	row, column int
	figure      Value
}

// secondSide returns the column at which another account starts, or 0. Each has
// its own total, and they have a name in common or come to the same figure. A
// name alone is not enough: "Home, Goals, Away, Goals" is one record.
func (g *grid) secondSide(b block) int {
	const widest = 64
	if len(b.header) == 0 || len(b.body) < 2 || len(b.body) > maxStatementRows || b.declared != nil {
		return 0
	}
	area := extent(b.header, b.body)
	// Most tables are spared the search for labels.
	if area.Right-area.Left >= widest || !slices.ContainsFunc(b.header, g.repeatsName) && len(g.sideTotals(b.body[len(b.body)-1:])) < 2 {
		return 0
	}
	totals := g.sideTotals(b.body)
	if len(totals) < 2 {
		return 0
	}
	slices.SortStableFunc(totals, func(a, b sideTotal) int { return a.column - b.column })
	first, left, p := totals[0].column, area.Left, g.profile(b.body)
	hasFigures := func(from, to int) bool {
		return slices.ContainsFunc(b.body, func(l line) bool {
			return g.totalLabel(l) == noLabel && slices.ContainsFunc(l.cells[l.from(from):l.from(to)], func(c cell) bool { return g.look(c) == numberLook })
		})
	}
	for i, second := range totals {
		if second.column < first+2 || !hasFigures(first+1, second.column) {
			continue
		}
		cut := second.column
		if start := cut - (first - left); g.sameName(b.header, left, start) {
			cut = start // both sides have a date or a code before their labels
		} else if p.votes[uint16(cut)] > 0 && !g.sameName(b.header, first, cut) {
			continue
		}
		beside := slices.IndexFunc(totals[:i], func(t sideTotal) bool { return t.column == first && t.row == second.row })
		if beside < 0 && totals[i-1].column != second.column {
			continue // one label by itself may be a name, such as "All Stars"
		}
		if beside >= 0 && totals[beside].figure == second.figure || g.sameName(b.header, first+1, second.column+1) || g.sameName(b.header, cut-1, area.Right) {
			return cut
		}
	}
	return 0
}

func (g *grid) sideTotals(lines []line) []sideTotal {
	var totals []sideTotal
	for _, l := range lines {
		for i, c := range l.cells {
			if c.kind != Text || !labelOf(g.text(c)).mayBeTotal() {
				continue
			}
			end := i + 1
			for end < len(l.cells) && g.look(l.cells[end]) != wordLook {
				end++
			}
			if end > i+1 {
				totals = append(totals, sideTotal{int(l.row), int(c.column), g.value(l.cells[end-1])})
			}
		}
	}
	return totals
}

func (g *grid) repeatsName(l line) bool {
	for i, c := range l.cells {
		if slices.ContainsFunc(l.cells[:i], func(other cell) bool { return g.value(other) == g.value(c) }) {
			return true
		}
	}
	return false
}

// sameName reports whether a row of the header has one text over two columns.
func (g *grid) sameName(header []line, a, b int) bool {
	return a != b && slices.ContainsFunc(header, func(l line) bool {
		x, y := l.at(a), l.at(b)
		return x != nil && y != nil && g.value(*x) == g.value(*y)
	})
}

// shareTitles gives each side the title that stands over all of them.
func shareTitles(tables []*Table) {
	titles := map[Range]string{}
	for _, t := range tables {
		if t.sideOf != (Range{}) && t.Title != "" {
			titles[t.sideOf] = t.Title
		}
	}
	for _, t := range tables {
		if t.Title == "" {
			t.Title = titles[t.sideOf]
		}
	}
}
