package sheet

import (
	"cmp"
	"slices"
	"strings"
)

// block is the lines of one table, before its columns are named and typed.
type block struct {
	header, body []line
	// all is the two together.
	all      []line
	declared *declaredTable
	// sideOf is the range that the block was cut from, if it is one side of it.
	sideOf Range
}

// finder sorts a sheet's lines into blocks, and the loose lines around them.
type finder struct {
	*grid
	blocks []block
	loose  []line
}

// tables finds the tables of the sheet.
func (g *grid) tables(b *budget) ([]*Table, error) {
	if len(g.lines) == 0 {
		return nil, nil
	}
	for _, l := range g.lines {
		if err := checkRow(l); err != nil {
			return nil, err
		}
	}
	f := &finder{grid: g}
	f.divide(g.lines, 0)
	slices.SortStableFunc(f.loose, func(a, b line) int { return cmp.Or(cmp.Compare(a.row, b.row), a.left()-b.left()) })
	if len(f.blocks) == 0 {
		f.takeWhole()
	}
	var tables []*Table
	for _, found := range f.blocks {
		built, err := g.build(found, b)
		if err != nil {
			return nil, err
		}
		tables = append(tables, built...)
	}
	slices.SortStableFunc(tables, func(a, b *Table) int { return cmp.Or(a.Range.Top-b.Range.Top, a.Range.Left-b.Range.Left) })
	g.attach(f.loose, tables)
	shareTitles(tables)
	return tables, nil
}

// divide cuts lines at empty columns and then at the ends of tables. It goes
// round again because a table higher up may have hidden an empty column.
func (f *finder) divide(lines []line, depth int) {
	const deepest = 3
	for _, strip := range f.strips(lines) {
		for len(strip) > 0 && len(f.blocks) <= maxTables {
			var b block
			b, strip = f.nextBlock(strip)
			switch all := b.all; {
			case len(all) <= 1 && b.declared == nil:
				f.loose = append(f.loose, all...)
			case depth < deepest && len(f.strips(all)) > 1:
				f.divide(all, depth+1)
			default:
				f.blocks = append(f.blocks, f.sides(b)...)
			}
		}
	}
}

// takeWhole makes a table of a sheet that has none: a header that waits for
// its rows, or else everything as it stands.
func (f *finder) takeWhole() {
	last := len(f.lines) - 1
	if l := f.lines[last]; !f.isAside(l) && !f.hasTyped(l) && f.asides(f.lines) == last {
		f.blocks, f.loose = []block{{header: f.lines[last:]}}, f.lines[:last]
		return
	}
	f.blocks, f.loose = []block{{body: f.lines}}, nil
}

// nextBlock takes the first table from lines, and sets aside what is above it.
func (f *finder) nextBlock(lines []line) (block, []line) {
	first := f.asides(lines)
	if first == len(lines) {
		f.takeLists(lines)
		return block{}, nil
	}
	anchor := first + f.anchor(lines[first:])
	b := block{declared: f.declaredAt(lines[anchor])}
	top, end := anchor, anchor+f.headerRows(lines[anchor:], b.declared)
	if end > anchor && b.declared == nil {
		top -= f.groupRows(lines[:anchor], lines[anchor], extent(band(lines[anchor:], maxHeaderRows)).Left)
	} else if i := f.loneName(lines[:anchor], lines[anchor]); i >= 0 && b.declared == nil {
		top, end = i, i+1
	}
	f.takeLists(lines[:top])
	b.header = lines[top:end]
	end += f.bodyRows(&b, lines[end:])
	b.body, b.all = lines[top+len(b.header):end], lines[top:end]
	return b, lines[end:]
}

// isAside reports whether l reads as a title, note or remark.
func (f *finder) isAside(l line) bool {
	switch {
	case f.declaredAt(l) != nil:
		return false
	case len(l.cells) == 1, f.isByline(l):
		return true
	case len(l.cells) > 2:
		return f.isForm(l)
	}
	label := f.value(l.cells[0]).Text
	return endsInColon(label) && !endsInColon(f.value(l.cells[1]).Text) && f.totalLabel(l) == noLabel ||
		strings.HasPrefix(label, "# ") && strings.Contains(label, ":")
}

// isForm reports whether l is several labels that end in a colon, with their values.
func (g *grid) isForm(l line) bool {
	labels, isAfterLabel := 0, false
	for _, c := range l.cells {
		isLabel := endsInColon(g.value(c).Text) && c.size > 1
		if !isLabel && !isAfterLabel {
			return false
		}
		if isAfterLabel = isLabel; isLabel {
			labels++
		}
	}
	return labels > 1 && 4*labels <= 3*len(l.cells) && g.totalLabel(l) == noLabel
}

// isByline reports whether l is a few details spread out over a table, such as
// who made it, its date and its unit.
func (g *grid) isByline(l line) bool {
	const most = 4
	isDetail := func(c cell) bool {
		text := g.value(c).Text
		return strings.Contains(text, "：") || strings.Contains(text, ": ")
	}
	isOther := func(c cell) bool {
		return !isDetail(c) && g.look(c) != dateLook && !strings.Contains(g.value(c).Text, "年")
	}
	return len(l.cells) <= most && l.right()-l.left() >= len(l.cells) && isDetail(l.cells[0]) && !slices.ContainsFunc(l.cells, isOther)
}

// asides counts the asides that lines start with.
func (f *finder) asides(lines []line) int {
	n := 0
	for n < len(lines) && f.isAside(lines[n]) {
		n++
	}
	return n
}

func (g *grid) declaredAt(l line) *declaredTable {
	if len(g.declared) == 0 {
		return nil
	}
	for i, d := range g.declared[int(l.row)] {
		if d.Left <= l.right() && l.left() <= d.Right {
			return &g.declared[int(l.row)][i]
		}
	}
	return nil
}

// band returns the first lines that have no blank row between them, at most limit.
func band(lines []line, limit int) []line {
	n := min(1, len(lines))
	for n < min(limit, len(lines)) && adjacent(lines[n-1], lines[n]) {
		n++
	}
	return lines[:n]
}

func adjacent(above, below line) bool { return above.row+1 == below.row }

// span counts the columns that l covers.
func (g *grid) span(l line) int {
	n := 0
	for _, c := range l.cells {
		r := g.merge(l, c)
		n += r.Right - r.Left + 1
	}
	return n
}

// anchor returns the index of a table's first full line, passing over the
// narrow ones that exports and authors put straight above a header.
func (f *finder) anchor(lines []line) int {
	const reach = 24
	near, widest := band(lines, reach), 0
	for i, l := range near {
		if d := f.declaredAt(l); d != nil && (i == 0 || !slices.ContainsFunc(near[1:max(i, 1)], f.hasTyped)) {
			return i
		}
		if !f.isAside(l) {
			widest = max(widest, f.span(l))
		}
	}
	if f.isMarked(near[0]) {
		return 0
	}
	for i, l := range near {
		if f.isAside(l) || 2*f.span(l) <= widest && len(l.cells) < len(near[min(i+1, len(near)-1)].cells)+3 {
			continue
		}
		if i > 0 && f.heads(l, f.profileBelow(lines[i:])) && (i+1 == len(near) || 2*f.span(near[i+1]) > widest || f.isBold(l)) {
			return i
		}
		break
	}
	// Details such as "Exported, 2024-01-05" may be nearly as wide as the table.
	for i, l := range near {
		if len(l.cells) > 2 {
			if i > 0 && !f.heads(near[0], f.profileBelow(lines[:i])) && f.profileBelow(lines[i:]).namedBy(f.grid, l) {
				return i
			}
			break
		}
	}
	return 0
}

// takeLists makes a table of each run of asides that is a list in one column,
// and leaves the rest loose.
func (f *finder) takeLists(asides []line) {
	// With nothing else on the sheet, blank rows do not end a list.
	if r := asides; len(r) == len(f.lines) && len(r) > 1 && extent(r).Left == extent(r).Right {
		if len(r) > 3 && !adjacent(r[0], r[1]) && f.look(r[0].cells[0]) == wordLook && f.look(r[1].cells[0]) == wordLook && adjacent(r[1], r[2]) && f.hasTyped(r[2]) {
			f.loose, r = append(f.loose, r[0]), r[1:]
		}
		f.takeList(r)
		return
	}
	for len(asides) > 0 {
		run := band(asides, len(asides))
		if asides = asides[len(run):]; f.isList(run) {
			f.takeList(run)
		} else {
			f.loose = append(f.loose, run...)
		}
	}
}

func (f *finder) isList(run []line) bool {
	const fewest, surely, longestItem = 3, 6, 30
	if r := extent(run); len(run) < fewest || r.Left != r.Right {
		return false
	}
	typed, short := 0, 0
	for _, l := range run {
		if text := f.text(l.cells[0]); f.hasTyped(l) {
			typed++
		} else if len(text) <= longestItem && !notePattern().MatchString(text) && !strings.ContainsAny(text, ":：") {
			short++
		}
	}
	return 2*typed > len(run) || len(run) >= surely && 2*(typed+short) > len(run)
}

func (f *finder) takeList(run []line) {
	const longestName = 60
	if first := run[0]; f.look(first.cells[0]) == wordLook && first.cells[0].size <= longestName && f.heads(first, f.profileBelow(run)) {
		f.blocks = append(f.blocks, block{header: run[:1], body: run[1:]})
	} else {
		f.blocks = append(f.blocks, block{body: run})
	}
}
