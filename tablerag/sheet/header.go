package sheet

import (
	"slices"
	"strings"
	"unicode"

	"github.com/sluice/sluice/internal/lazy"
)

const maxHeaderRows = 8

// headerRows counts the lines at the start of lines that are a header.
func (f *finder) headerRows(lines []line, d *declaredTable) int {
	p := f.profileBelow(lines)
	if d != nil && !d.header || d == nil && !f.heads(lines[0], p) {
		return 0
	}
	if n := f.seriesRows(lines); n > 0 && d == nil {
		return n
	}
	near, n := band(lines, maxHeaderRows), 1
	for n < len(near) && f.extendsHeader(near[:n], lines[n:], p) {
		n++
	}
	return n
}

// seriesRows counts the rows of a header that describes each of some time series,
// by its unit, frequency, length and so on. Their labels stand over the dates.
func (g *grid) seriesRows(lines []line) int {
	const fewest, most = 3, 16
	near := band(lines, most+fewest)
	n := 1 + slices.IndexFunc(near[1:], func(l line) bool { return g.look(l.cells[0]) != wordLook })
	if n <= fewest || n+fewest > len(near) || g.hasTyped(near[n-1]) || len(near[n-1].cells) < max(2, len(near[n].cells)) {
		return 0
	}
	left := near[n].left()
	isDated := func(l line) bool { return l.left() == left && g.look(l.cells[0]) == dateLook }
	// Details over a header have fewer cells than it has.
	isDetail := func(l line) bool { return l.left() == left && len(l.cells) == len(near[n-1].cells) }
	if near[0].left() != left+1 || !every(near[n:n+fewest], isDated) || !every(near[1:n], isDetail) {
		return 0
	}
	return n
}

func every[T any](list []T, is func(T) bool) bool {
	return !slices.ContainsFunc(list, func(item T) bool { return !is(item) })
}

// extendsHeader reports whether rest[0] is one more row of header. The records
// below are in p.
func (f *finder) extendsHeader(header, rest []line, p profile) bool {
	l, above := rest[0], header[len(header)-1]
	if f.isMarked(header[0]) {
		return f.isMarked(l) || f.isTypeRow(l)
	}
	if len(rest) == 1 {
		return false
	}
	if f.isNumbering(l, rest[1]) || f.isRule(l) || f.isScaleRow(l) {
		return true
	}
	fit := p.fit(f.grid, l)
	if fit.typed > 0 {
		return f.isOpen(above, l) && (f.hasPeriods(l, rest[1:]) || l.left() > rest[1].left() && f.isCounting(l))
	}
	switch {
	case f.totalLabel(l) == plainLabel && !f.isOpen(above, l):
		return false
	case f.isTypeRow(l) && !f.isTypeRow(rest[1]), f.isUnitRow(l, p):
		return true
	case fit.names > 1 && !f.isOddRecord(l, p) && (len(header) > 1 || f.readsAsHeader(l, above, p)):
		return true
	case f.isOpen(above, l) && (fit.names > 0 && len(l.cells) > 1 || f.mergesDown(header, l) || f.dividesMerges(above, l) || f.isBold(l) && f.isBold(above) && len(l.cells) > 1):
		return true
	case len(l.cells) < 2:
		// A measure such as "Dollars" stands over the first figure, with no label beside it.
		return fit.names == 1 && l.left() > max(above.left(), rest[1].left()) && !isWithheld(f.text(l.cells[0])) && !unicode.IsLower(rune(f.text(l.cells[0])[0]))
	case f.fillsGaps(header, l, rest[1], p), f.isWeekdayRow(l) && f.hasTyped(above):
		return true
	}
	// With little to go on, a row of comments is known by the types beside it,
	// or by being in another script than the names and over a typed column.
	return (f.isTypeRow(above) && (fit.names > 0 || p.typed == 0 && f.inOtherScript(l, rest[1])) || f.isTypeRow(rest[1]) && len(rest) > 2 && !f.isTypeRow(rest[2])) ||
		fit.names > 0 && f.inOtherScript(l, header[0]) && !slices.ContainsFunc(l.cells, func(c cell) bool { return p.votes[c.column] > 0 && isDigit(rune(f.text(c)[0])) })
}

// isCounting reports whether l counts from 1, once or several times, as the months
// or quarters under their years do.
func (g *grid) isCounting(l line) bool {
	const fewest = 4
	previous := 0.0
	for _, c := range l.cells {
		n := g.amount(c)
		if n != previous+1 && (n != 1 || previous < 2) {
			return false
		}
		previous = n
	}
	return len(l.cells) >= fewest
}

// fillsGaps reports whether l names just what the header has left open: the
// choices of a survey's questions, or the labels in the corner of a cross table.
// Unlike the record under it, l has nothing in any typed column.
func (g *grid) fillsGaps(header []line, l, record line, p profile) bool {
	isUnnamed := func(c cell) bool {
		return !slices.ContainsFunc(header, func(h line) bool { return h.at(int(c.column)) != nil })
	}
	if p.typed == 0 || !g.hasTyped(record) || slices.ContainsFunc(l.cells, func(c cell) bool {
		return p.votes[c.column] > 0 || p.holds(g, l, c) && isUnnamed(c) && l.left() == record.left()
	}) {
		return false
	}
	if l.left() > record.left() {
		return len(header) == 1 && slices.ContainsFunc(l.cells, func(c cell) bool { return isUnnamed(c) && int(c.column) > header[0].left() })
	}
	return l.right()+1 == header[len(header)-1].left() && len(l.cells) == l.right()-l.left()+1 && every(l.cells, isUnnamed)
}

var weekdays = wordSet(`一 二 三 四 五 六 日 天 月 火 水 木 金 土 mon tue wed thu fri sat sun mo tu we th fr sa su`)

// isWeekdayRow reports whether l has the days of the week, as under the dates of a roster.
func (g *grid) isWeekdayRow(l line) bool {
	const fewest = 5
	days, count := map[string]bool{}, 0
	for _, c := range l.cells {
		if day := strings.TrimLeft(strings.ToLower(g.value(c).Text), "周星期"); weekdays[day] {
			days[day], count = true, count+1
		}
	}
	return len(days) >= fewest && count+2 >= len(l.cells)
}

// isOddRecord reports whether the words that l has in typed columns are a
// record's: "absent" throughout, or figures with something added.
func (g *grid) isOddRecord(l line, p profile) bool {
	words, figures := map[Value]bool{}, 0
	for _, c := range l.cells {
		if v := g.value(c); p.votes[c.column] > 0 && !words[v] {
			if words[v] = true; isDigit(rune(v.String()[0])) {
				figures++
			}
		}
	}
	return len(words) == 1 || 2*figures >= len(words)
}

// readsAsHeader reports whether l is more than a record that has a plain word,
// such as "refused", in place of each figure.
func (g *grid) readsAsHeader(l, above line, p profile) bool {
	return l.left() != above.left() || g.isBold(l) || g.inOtherScript(l, above) || slices.ContainsFunc(l.cells, func(c cell) bool {
		text, over := g.text(c), above.at(int(c.column))
		isPlain := !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsLower(r) })
		return p.votes[c.column] > 0 && !isPlain || over != nil && strings.EqualFold(g.text(*over), text)
	})
}

// inOtherScript reports whether one line is all Chinese and the other is not.
func (g *grid) inOtherScript(a, b line) bool {
	allHan := func(l line) bool {
		return !slices.ContainsFunc(l.cells, func(c cell) bool { return !hasHan(g.text(c)) && !strings.EqualFold(g.text(c), "id") })
	}
	return allHan(a) != allHan(b)
}

// isOpen reports whether a row of header leaves columns for the next to name.
func (g *grid) isOpen(l, next line) bool {
	for i, c := range l.cells {
		if r := g.merge(l, c); r.Right > r.Left || r.Bottom > r.Top || i > 0 && g.value(c) == g.value(l.cells[i-1]) {
			return true
		}
	}
	return slices.ContainsFunc(next.cells, func(c cell) bool { return int(c.column) > l.left() && l.at(int(c.column)) == nil })
}

// dividesMerges reports whether l has cells only under the merged ones of above.
func (g *grid) dividesMerges(above, l line) bool {
	return len(l.cells) > 1 && l.left() > above.left() && !slices.ContainsFunc(l.cells, func(c cell) bool {
		over := g.merge(above, above.cells[above.from(int(c.column)+1)-1])
		return over.Left == over.Right
	})
}

// mergesDown reports whether a cell of the header reaches into l.
func (g *grid) mergesDown(header []line, l line) bool {
	return slices.ContainsFunc(header, func(h line) bool {
		return slices.ContainsFunc(h.cells, func(c cell) bool { return g.merge(h, c).Bottom >= int(l.row) })
	})
}

func (g *grid) isTypeRow(l line) bool {
	types := 0
	for _, c := range l.cells {
		if c.kind == Text && isTypeWord(g.text(c)) {
			types++
		}
	}
	return types >= 2 && 3*types >= 2*len(l.cells)
}

var (
	columnNumber = lazy.Regexp(`^[(（\[]?(\d{1,3})[)）\]]?(?: ?[=＝].+)?$`)
	stubWords    = wordSet(`栏次 栏号 列次 甲 乙 丙 丁 (甲) (乙) （甲） （乙） а б в`)
)

// isNumbering reports whether l numbers the columns, as official forms do under
// their headers. Bare numbers could be a record's, unless next has words there.
func (g *grid) isNumbering(l, next line) bool {
	count, isSetOff := 0, false
	for _, c := range l.cells {
		text := g.value(c).String()
		if m := columnNumber().FindStringSubmatch(text); m != nil && atoi(m[1]) == count+1 {
			count++
			under := next.at(int(c.column))
			isSetOff = isSetOff || m[1] != text || len(l.cells) > 2 && under != nil && g.look(*under) == wordLook && adjacent(l, next) && g.hasTyped(next)
		} else if stubWords[strings.ToLower(strings.Join(strings.Fields(text), ""))] {
			// 甲 and 乙 also stand for any two names.
			below := next.at(int(c.column))
			isSetOff = isSetOff || below == nil || !stubWords[strings.ToLower(g.value(*below).Text)]
		} else if !isVoid(text) {
			return false
		}
	}
	return count > 1 && isSetOff
}

// isRule reports whether l is the dashes that a database's shell prints under a header.
func (g *grid) isRule(l line) bool {
	isOther := func(c cell) bool { return c.kind != Text || strings.Trim(g.text(c), "-=:") != "" }
	return !slices.ContainsFunc(l.cells, isOther) && slices.ContainsFunc(l.cells, func(c cell) bool { return c.size > 2 })
}

var scale = lazy.Regexp(`(?i)^(?:(?:[a-z]{0,2}\p{Sc}|[a-z]{3}) ?['’]?000s?|['’]000s?|[a-z]{0,2}\p{Sc} ?['’]?(?:k|mn?|bn|millions?|thousands?)|[千万亿]元)$`)

// isScaleRow reports whether l says only that amounts are in thousands or millions.
func (g *grid) isScaleRow(l line) bool {
	isScale := func(c cell) bool { return scale().MatchString(g.value(c).Text) }
	return slices.ContainsFunc(l.cells, isScale) && !slices.ContainsFunc(l.cells, func(c cell) bool {
		text := g.value(c).Text
		return !isScale(c) && !isUnit(text) && !strings.EqualFold(strings.TrimSuffix(text, "s"), "note")
	})
}

func (g *grid) isUnitRow(l line, p profile) bool {
	units := 0
	for _, c := range l.cells {
		if text := g.text(c); (isBracketed(text) || isUnit(text)) && !p.holds(g, l, c) {
			// Among words, a bracket or a short word may well be a value.
			if p.votes[c.column] > 0 {
				units++
			}
		} else if !isVoid(text) && (int(c.column) != l.left() || !strings.HasPrefix(strings.ToLower(text), "unit") && text != "单位") {
			return false
		}
	}
	return units > 0
}

// loneName returns the index of a line in above that is the header of a list of
// amounts, as accounting programs print one: a name over the figures and none over
// their labels, with only the labels of sections under it. Otherwise it returns -1.
func (f *finder) loneName(above []line, record line) int {
	const reach, longestName = 4, 60
	if len(record.cells) != 2 || f.look(record.cells[0]) != wordLook || f.look(record.cells[1]) != numberLook {
		return -1
	}
	for i := len(above) - 1; i >= 0 && int(record.row-above[i].row) <= reach && len(above[i].cells) == 1; i-- {
		if c := above[i].cells[0]; int(c.column) > record.left() {
			if text := f.text(c); int(c.column) == record.right() && len(text) <= longestName && !strings.ContainsAny(text, ":：") && (f.look(c) != numberLook || isYear(f.amount(c))) {
				return i
			}
			break
		}
	}
	return -1
}

// groupRows counts the lines at the end of above that name groups of the
// header's columns. The table's first column is left.
func (f *finder) groupRows(above []line, header line, left int) int {
	n := 0
	for below := header; n < min(len(above), maxHeaderRows); n++ {
		l := above[len(above)-1-n]
		if !adjacent(l, below) || !f.namesGroups(l, header, left) {
			break
		}
		below = l
	}
	return n
}

func (f *finder) namesGroups(l, header line, left int) bool {
	const longestName = 80
	// Names that were merged down leave the first columns of the header empty.
	if l.left() < header.left() && (len(l.cells) <= 2 || l.right() < header.left()) {
		return false
	}
	for _, c := range l.cells {
		if text := f.text(c); len(text) > longestName || strings.ContainsAny(text, ":：") || int(c.column) < left || int(c.column) > header.right() ||
			f.look(c) == numberLook && !isYear(f.amount(c)) || f.look(c) == dateLook && len(l.cells) == 2 && l.left() == header.left() {
			return false
		}
	}
	if len(l.cells) > 1 {
		// Two cells side by side at the left are a key and its value.
		return len(l.cells) > 2 || l.right() != header.left()+1 || f.span(l) > 2
	}
	// A lone cell is a title, unless it is merged over only some of the columns.
	r := f.merge(l, l.cells[0])
	return r.Right > r.Left && r.Left > header.left() && r.Right <= header.right()
}
