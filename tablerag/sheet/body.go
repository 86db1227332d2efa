package sheet

import (
	"slices"
	"strings"
)

// bodyRows counts the lines at the start of lines that are rows of b.
func (f *finder) bodyRows(b *block, lines []line) int {
	if len(lines) == 0 {
		return 0
	}
	w := walk{finder: f, block: b, lines: lines, profile: f.profile(lines[min(f.asides(lines), len(lines)-1):])}
	i := 0
	if len(b.header) == 0 {
		i = 1
	}
	for b.declared != nil && i < len(lines) && int(lines[i].row) <= b.declared.Bottom {
		i++
	}
	w.area = extent(b.header, lines[:i])
	for i < len(lines) {
		next := i + f.asides(lines[i:])
		if next == len(lines) || w.opensTable(i, next) {
			return i + w.sparseRows(i, next)
		}
		w.area.Left, w.area.Right = min(w.area.Left, lines[next].left()), max(w.area.Right, lines[next].right())
		i = next + 1
	}
	return i
}

// walk goes down the lines under a header, looking for the table's end.
type walk struct {
	*finder
	block   *block
	lines   []line
	profile profile
	area    Range
}

func (w *walk) before(i int) line {
	if i == 0 {
		return w.block.header[len(w.block.header)-1]
	}
	return w.lines[i-1]
}

// opensTable reports whether the line at next, after the asides from i, does
// not belong to this table.
func (w *walk) opensTable(i, next int) bool {
	l, last, rest := w.lines[next], w.before(i), w.lines[next:]
	blanks := int(l.row-last.row) - 1 - (next - i)
	switch d := w.block.declared; {
	case w.declaredAt(l) != nil:
		return true
	case d != nil && int(last.row) <= d.Bottom && w.totalLabel(l) == noLabel:
		// Programs add rows under a table without widening its range.
		return blanks > 0 || next > i || w.profile.typed > 0 && !w.hasTyped(l)
	case i > 0 && w.signsOff(last, rest):
		return true
	case i > 0 && next > i && w.isRule(w.lines[i]) && w.totalLabel(l) == noLabel && 2*len(l.cells) <= w.area.Right-w.area.Left+1:
		return true
	case blanks == 0 && next == i:
		// A summary under the records has its own names, and one row.
		isSummary := len(rest) == 2 && len(l.cells) < len(last.cells) && len(l.cells) == len(rest[1].cells) && w.profile.fit(w.grid, l).names > 1
		isSetOff := isSummary || w.isBold(l) && !w.isBold(last) || labelOf(w.value(last.cells[0]).Text) == plainLabel
		return i > 0 && isSetOff && w.isFirmHeader(rest) && !w.isRepeat(l)
	case w.totalLabel(l) != noLabel && w.hasTyped(l) && !w.hasPeriods(l, rest[1:]):
		return false
	case blanks == 0:
		return i > 0 && (w.profile.fit(w.grid, l).names > 1 || w.isRepeat(l)) && w.isFirmHeader(rest)
	case w.isRepeat(l), w.isFirmHeader(rest), len(band(rest, 2)) == 2 && !w.hasTyped(l) && len(l.cells) < len(rest[1].cells) && w.isFirmHeader(rest[1:]):
		return true
	}
	fit := w.profile.fit(w.grid, l)
	isWider := l.left() < w.area.Left || l.right() > w.area.Right
	switch {
	case 2*(fit.names+fit.misplaced) > len(l.cells), fit.typed == 0 && fit.names > 0 && (len(band(rest, 2)) == 1 || !w.hasTyped(rest[1])) && !w.isDirty(l):
		return true
	case fit.typed > 0:
		return isWider && len(w.block.header) == 0 && i == 1
	case len(band(rest, 2)) < 2 || i == 0 && !isWider:
		return false
	}
	// Words under words: only the shape or style can tell.
	isNarrower := len(l.cells) == len(rest[1].cells) && l.right() < w.area.Right && w.isFull(band(w.profile.sample, i))
	// In a table with sections, the first has a label too.
	isTitled := next > i && !w.isAside(w.lines[0])
	return isWider || w.isBold(l) && !w.isBold(rest[1]) || w.profile.typed == 0 && (isNarrower || w.sharesName(l) || isTitled) ||
		w.profile.typed > 0 && isNarrower && !w.hasTyped(rest[1])
}

// signsOff reports whether lines start with a last line of words, such as who
// made and checked the table: one after its total, or with a colon in each cell.
func (w *walk) signsOff(last line, lines []line) bool {
	l := lines[0]
	if w.profile.typed == 0 || len(band(lines, 2)) > 1 && !w.isAside(lines[1]) || w.hasTyped(l) || w.totalLabel(l) != noLabel {
		return false
	}
	return w.totalLabel(last) == plainLabel && w.profile.fit(w.grid, l).names > 0 ||
		!slices.ContainsFunc(l.cells, func(c cell) bool { return !strings.ContainsAny(w.text(c), ":：") })
}

// isFirmHeader reports whether lines start with a header that its records prove.
func (w *walk) isFirmHeader(lines []line) bool {
	if w.isMarked(lines[0]) && len(w.block.header) == 0 {
		return true
	}
	if w.hasTyped(lines[0]) {
		return w.hasPeriods(lines[0], lines[1:])
	}
	return w.profileBelow(lines).namedBy(w.grid, lines[0]) && !w.isDirty(lines[0])
}

// isDirty reports whether l is a record whose one odd cell reads like "about 12".
func (w *walk) isDirty(l line) bool {
	return w.profile.fit(w.grid, l).names == 1 && slices.ContainsFunc(l.cells, func(c cell) bool {
		words := strings.Fields(w.text(c))
		n, ok := parseNumeral(words[len(words)-1])
		return w.profile.votes[c.column] > 0 && (ok && !isYear(n.value[point]) || w.profile.holds(w.grid, l, c))
	})
}

func (w *walk) isRepeat(l line) bool {
	return slices.ContainsFunc(w.block.header, func(h line) bool { return w.repeats(h, l) })
}

func (w *walk) sharesName(l line) bool {
	return slices.ContainsFunc(w.block.header, func(h line) bool {
		return slices.ContainsFunc(l.cells, func(c cell) bool {
			name := h.at(int(c.column))
			return name != nil && w.value(*name) == w.value(c)
		})
	})
}

func (w *walk) isFull(lines []line) bool {
	return !slices.ContainsFunc(lines, func(l line) bool { return l.right() < w.area.Right })
}

// sparseRows counts the asides from i to end that are last rows with one value,
// rather than notes or the next table's title.
func (w *walk) sparseRows(i, end int) int {
	if end < len(w.lines) && end > i && adjacent(w.lines[end-1], w.lines[end]) {
		end--
	}
	n := 0
	for n < end-i && w.isSparseRow(w.lines[i+n], w.before(i+n)) {
		n++
	}
	return n
}

func (w *walk) isSparseRow(l, above line) bool {
	c := l.cells[0]
	votes := w.profile.votes[c.column]
	if d := w.block.declared; d != nil && int(l.row) > d.Bottom && !w.hasTyped(l) || len(l.cells) > 1 || l.left() < w.area.Left || l.left() > w.area.Right {
		return false
	}
	if w.look(c).typed() {
		return votes > 0 && l.row-above.row <= 2
	}
	longest := 0
	for _, record := range w.profile.sample {
		if other := record.at(l.left()); other != nil && len(record.cells) > 1 {
			longest = max(longest, int(other.size))
		}
	}
	const slack = 12
	if text := w.text(c); len(text) > longest && (strings.HasSuffix(text, ".") && strings.Count(text, " ") > 3 || strings.HasSuffix(text, "。")) {
		return false
	}
	return adjacent(above, l) && (votes <= 0 || w.look(c) == voidLook) && int(c.size) <= 2*longest+slack &&
		!notePattern().MatchString(w.text(c)) && !w.isRule(l) && w.merge(l, c).Right == l.left()
}
