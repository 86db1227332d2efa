package sheet

import (
	"cmp"
	"slices"
	"sort"
	"strings"
)

// attach gives each loose line to the table that it is nearest, as title or
// note. Both lists are in order from the top.
func (g *grid) attach(loose []line, tables []*Table) {
	for len(loose) > 0 {
		// Lines that touch stay together, unless they are side by side.
		run := band(loose, len(loose))
		loose = loose[len(run):]
		t := nearest(extent(run), tables)
		for _, l := range run {
			role := NoteLine
			if text := g.value(l.cells[0]).Text; int(l.row) < t.Range.Top && !strings.HasPrefix(text, "```") {
				role = TitleLine
			}
			t.keep(l, role)
		}
	}
	for _, t := range tables {
		slices.SortStableFunc(t.Margin, func(a, b Line) int { return a.Row - b.Row })
		t.Title = title(t.Margin)
	}
}

// nearest prefers a table in the same columns, and of two that are as near,
// the one below: a title stands closer to its table than a footnote to the next.
func nearest(area Range, tables []*Table) *Table {
	const window, otherColumns = 64, 3
	below := sort.Search(len(tables), func(i int) bool { return tables[i].Range.Top > area.Bottom })
	distance := func(t *Table) int {
		r := t.Range
		d := 2 * max(r.Top-area.Bottom, area.Top-r.Bottom, 0)
		if r.Top > area.Bottom {
			d--
		}
		if aside := max(r.Left-area.Right, area.Left-r.Right); aside > 0 {
			d += 2*otherColumns + aside
		}
		return d
	}
	return slices.MinFunc(tables[max(below-window, 0):min(below+window, len(tables))], func(a, b *Table) int { return cmp.Compare(distance(a), distance(b)) })
}

func title(margin []Line) string {
	const longest = 300
	var parts []string
	for _, l := range margin {
		if l.Role == TitleLine && len(parts) < longest {
			parts = append(parts, clip(strings.Join(strings.Fields(l.Text()), " "), longest))
		}
	}
	return clip(strings.Join(parts, " — "), longest)
}

// Text returns the values of the line, with spaces between them.
func (l Line) Text() string {
	parts := make([]string, len(l.Cells))
	for i, c := range l.Cells {
		parts[i] = c.Value.String()
	}
	return strings.Join(parts, " ")
}
