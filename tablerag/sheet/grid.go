package sheet

import (
	"math"
	"slices"
	"sort"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// cell is a cell that holds something. It has no pointer, so that millions of
// them cost the garbage collector nothing.
type cell struct {
	bits   uint64 // a number, or where the text starts
	size   uint32 // of the text
	column uint16
	kind   Kind
	flags  flag
}

type flag uint8

const (
	ownText flag = 1 << iota // the text is in grid.own and not grid.shared
	pending                  // bits is the index of a shared string
	bold
	computed   // it has a formula
	sumsColumn // which adds up other cells of the same column
	netsColumn // or takes some from others, or takes their average or the like
)

func (c cell) number() float64 { return math.Float64frombits(c.bits) }

// line is a row, or a stretch of one, with at least one cell.
type line struct {
	cells []cell // from left to right
	row   int32
	total bool
}

func (l line) left() int  { return int(l.cells[0].column) }
func (l line) right() int { return int(l.cells[len(l.cells)-1].column) }

// from returns the index of the first cell that is not left of column.
func (l line) from(column int) int {
	if i := column - l.left(); i >= 0 && i < len(l.cells) && int(l.cells[i].column) == column {
		return i
	}
	return sort.Search(len(l.cells), func(i int) bool { return int(l.cells[i].column) >= column })
}

func (l line) at(column int) *cell {
	if i := l.from(column); i < len(l.cells) && int(l.cells[i].column) == column {
		return &l.cells[i]
	}
	return nil
}

// within returns the parts of lines that lie between two columns.
func within(lines []line, left, right int) []line {
	var parts []line
	for _, l := range lines {
		if from, to := l.from(left), l.from(right+1); from < to {
			l.cells = l.cells[from:to:to]
			parts = append(parts, l)
		}
	}
	return parts
}

// extent returns the smallest range that holds the lines, of which there is at least one.
func extent(runs ...[]line) Range {
	r := Range{Top: maxTextRows, Left: maxColumns}
	for _, lines := range runs {
		for _, l := range lines {
			r = Range{min(r.Top, int(l.row)), min(r.Left, l.left()), max(r.Bottom, int(l.row)), max(r.Right, l.right())}
		}
	}
	return r
}

// grid is the cells of one sheet.
type grid struct {
	// widths counts the fields in each row of a text file, empty ones too.
	widths []uint16

	name  string
	lines []line
	// separator is that of a text file, where every cell starts as text, or 0.
	separator byte
	// merges is keyed by the top left cell.
	merges map[place]Range
	// declared holds the tables that the author marked as such, by their first row.
	declared map[int][]declaredTable

	shared string
	own    strings.Builder
	// slab holds the cells of the latest lines, the open one from index open.
	slab []cell
	open int
}

type place struct{ row, column int }

type declaredTable struct {
	Range
	header, totals bool
}

func (g *grid) add(c cell) {
	if len(g.slab) == cap(g.slab) {
		started := g.slab[g.open:]
		g.slab = append(make([]cell, 0, max(min(2*cap(g.slab), 1<<16), 2*len(started), 64)), started...)
		g.open = 0
	}
	g.slab = append(g.slab, c)
}

// endLine makes a line of the cells added since the last, and returns their number.
func (g *grid) endLine(row int) int {
	cells := slices.Clip(g.slab[g.open:])
	if g.open = len(g.slab); len(cells) > 0 {
		if len(g.lines) == cap(g.lines) {
			g.lines = slices.Grow(g.lines, len(g.lines)) // doubling leaves less garbage than append
		}
		g.lines = append(g.lines, line{cells: cells, row: int32(row)})
	}
	return len(cells)
}

// set gives c a value, keeping its place and style.
func (g *grid) set(c *cell, v Value) {
	c.kind, c.bits, c.size = v.Kind, math.Float64bits(v.Number), 0
	if v.Kind != Number && v.Kind != Bool {
		c.bits, c.size, c.flags = uint64(g.own.Len()), uint32(len(v.Text)), c.flags|ownText
		g.own.WriteString(v.Text)
	}
}

func (g *grid) value(c cell) Value {
	if c.kind == Number || c.kind == Bool {
		return Value{Kind: c.kind, Number: c.number()}
	}
	source := g.shared
	if c.flags&ownText != 0 {
		source = g.own.String()
	}
	return Value{Kind: c.kind, Text: source[c.bits : c.bits+uint64(c.size)]}
}

func (g *grid) text(c cell) string { return g.value(c).String() }

// label returns the text of c on one line.
func (g *grid) label(c cell) string { return strings.Join(strings.Fields(g.text(c)), " ") }

// merge returns the cells that c covers.
func (g *grid) merge(l line, c cell) Range {
	row, column := int(l.row), int(c.column)
	if r, ok := g.merges[place{row, column}]; ok {
		return r
	}
	return Range{row, column, row, column}
}

func isPadding(r rune) bool { return r == 0 || r == '\uFEFF' || r == '\u200B' || unicode.IsSpace(r) }

// tidy drops the padding around text, and joins accents to their letters.
func tidy(text string) string { return compose(strings.TrimFunc(text, isPadding)) }

// compose leaves text with no loose mark alone, because normalizing would also
// replace the variant ideographs that names are written with.
func compose(text string) string {
	for _, r := range text {
		if 0x300 <= r && (r <= 0x36F || 0x1160 <= r && r <= 0x11FF || r == 0x3099 || r == 0x309A) {
			return norm.NFC.String(text)
		}
	}
	return text
}
