package sheet

import (
	"math"
	"slices"
	"strings"
)

// profile is what the first records of a table show about its columns.
type profile struct {
	sample []line
	// votes is the typed cells of a column less its words.
	votes map[uint16]int
	typed int // columns
}

func (g *grid) profile(records []line) profile {
	const sampleRows = 30
	p := profile{sample: band(records, sampleRows), votes: map[uint16]int{}}
	for _, l := range p.sample {
		for _, c := range l.cells {
			if look := g.look(c); look.typed() {
				p.votes[c.column]++
			} else if look == wordLook && len(l.cells) == 1 && len(p.sample) > 1 && p.votes[c.column] > 0 {
				continue
			} else if look == wordLook {
				p.votes[c.column]--
			}
		}
	}
	// A tie goes to the first record, since a total or note may follow it.
	for column, votes := range p.votes {
		if c := p.sample[0].at(int(column)); votes == 0 && c != nil && g.look(*c).typed() {
			votes, p.votes[column] = 1, 1
		}
		if votes > 0 {
			p.typed++
		}
	}
	return p
}

// profileBelow profiles the records under a supposed header at lines[0], and
// passes over more rows of words between them.
func (g *grid) profileBelow(lines []line) profile {
	rest := lines[1:]
	for i, l := range rest[:min(len(rest), len(band(lines, maxHeaderRows)))] {
		if g.hasTyped(l) && (!adjacent(lines[i], l) || !g.hasPeriods(l, rest[i+1:])) {
			return g.profile(rest[i:])
		}
	}
	return g.profile(rest)
}

func (g *grid) hasTyped(l line) bool {
	return slices.ContainsFunc(l.cells, func(c cell) bool { return g.look(c).typed() })
}

// fit counts the cells of a line by how they sit in the columns.
type fit struct {
	// names are words over typed columns, and misplaced the reverse.
	names, misplaced int
	typed            int
}

func (p profile) fit(g *grid, l line) fit {
	var f fit
	for _, c := range l.cells {
		switch look, votes := g.look(c), p.votes[c.column]; {
		case look.typed():
			if f.typed++; votes < 0 {
				f.misplaced++
			}
		case look == wordLook && votes > 0 && !p.holds(g, l, c):
			f.names++
		}
	}
	return f
}

// holds reports whether another record has the value of c in the same column,
// not counting a header that is repeated whole.
func (p profile) holds(g *grid, l line, c cell) bool {
	return slices.ContainsFunc(p.sample, func(other line) bool {
		same := other.at(int(c.column))
		return same != nil && g.value(*same) == g.value(c) && (len(l.cells) == 1 && other.row != l.row || !g.repeats(other.start(), l.start())) && (p.typed == 0 || g.hasTyped(other))
	})
}

// start is enough of a line to tell it from another.
func (l line) start() line {
	const enough = 64
	return line{cells: l.cells[:min(len(l.cells), enough)]}
}

// namedBy reports whether l is beyond doubt a header for these records.
func (p profile) namedBy(g *grid, l line) bool {
	f := p.fit(g, l)
	if f.typed > 0 {
		return g.hasPeriods(l, p.sample)
	}
	return f.names > 0 && 2*f.names >= p.typed
}

// heads reports whether l, a table's first line, is its header.
func (g *grid) heads(l line, p profile) bool {
	f := p.fit(g, l)
	switch {
	case f.names > 0, g.isMarked(l), len(p.sample) > 0 && g.isBold(l) && !g.isBold(p.sample[0]):
		return true
	case f.typed > 0:
		return g.hasPeriods(l, p.sample) || f.typed == 1 && p.hasLoneYear(g, l) || p.hasClasses(g, l)
	}
	values := 0
	for _, c := range l.cells {
		if text := g.text(c); strings.Contains(text, "://") || strings.Contains(text, "@") && !strings.Contains(text, " ") && strings.Contains(text, ".") {
			return false
		}
		if p.holds(g, l, c) {
			values++
		}
	}
	return 2*values <= len(l.cells) && (values == 0 || len(l.cells) > 2)
}

// hasClasses reports whether l has rising numbers that head the columns of a
// cross table, as sizes or ages do: it has an empty corner, or even steps that
// no record has.
func (p profile) hasClasses(g *grid, l line) bool {
	const fewest, fewestEven = 3, 4
	rises := func(l line) (count int, even bool) {
		if g.look(l.cells[0]) == wordLook {
			l.cells = l.cells[1:]
		}
		even = true
		for i := 1; i < len(l.cells); i++ {
			step := g.amount(l.cells[i]) - g.amount(l.cells[i-1])
			if math.IsNaN(step) || step <= 0 {
				return 0, false
			}
			even = even && step == g.amount(l.cells[1])-g.amount(l.cells[0])
		}
		return len(l.cells), even && len(l.cells) >= fewestEven
	}
	count, even := rises(l)
	return count >= fewest && len(p.sample) > 1 && !slices.ContainsFunc(p.sample, func(record line) bool {
		_, isEven := rises(record)
		return record.left() >= l.left() && (isEven || !even)
	})
}

// hasLoneYear reports whether l ends in a year over figures of quite another size.
func (p profile) hasLoneYear(g *grid, l line) bool {
	const apart = 4
	year := g.amount(l.cells[len(l.cells)-1])
	return len(l.cells) > 1 && len(p.sample) > 1 && isYear(year) && !slices.ContainsFunc(p.sample, func(record line) bool {
		c := record.at(l.right())
		return c != nil && g.amount(*c) > year/apart && g.amount(*c) < year*apart
	})
}

// hasPeriods reports whether the typed cells of l are years, dates or days in
// turn that head columns of something else.
func (g *grid) hasPeriods(l line, below []line) bool {
	const fewestDays, fewestYears = 4, 3
	var counts [3]int // years, dates, numbers that follow one another
	typed, previous, echoes, empty := 0, math.NaN(), 0, 0
	for _, c := range l.cells {
		look := g.look(c)
		if !look.typed() {
			continue
		}
		typed++
		n := g.amount(c)
		switch {
		case look == dateLook:
			counts[1]++
		case isYear(n):
			counts[0]++
		}
		if n == previous+1 || typed == 1 && (n == 1 || isYear(n)) {
			counts[2]++
		}
		previous = n
		if under := g.firstUnder(c, below); under == nil {
			empty++
		} else if look == dateLook && g.look(*under) == dateLook || isYear(n) && isYear(g.amount(*under)) {
			echoes++
		}
	}
	// Years in turn head their columns also where most have no figures yet.
	if counts[0] < typed || counts[2] < fewestYears || len(below) == 0 {
		echoes += empty
	}
	return typed >= 2 && 2*echoes < typed && (counts[0]+counts[1] == typed || counts[2] == typed && typed >= fewestDays && typed < len(l.cells))
}

func (g *grid) firstUnder(c cell, below []line) *cell {
	for _, l := range below[:min(len(below), maxHeaderRows)] {
		if under := l.at(int(c.column)); under != nil {
			return under
		}
	}
	return nil
}

// amount returns the number in c, or NaN.
func (g *grid) amount(c cell) float64 {
	if c.kind == Number {
		return c.number()
	}
	if n, ok := parsePlain(g.value(c).Text); ok {
		return n.value[point]
	}
	return math.NaN()
}

func isYear(n float64) bool { return 1900 <= n && n <= 2100 && n == math.Trunc(n) }

func (g *grid) isBold(l line) bool {
	return !slices.ContainsFunc(l.cells, func(c cell) bool { return c.flags&bold == 0 })
}

// isMarked reports whether l starts with ##, as the header rows of game and
// configuration tables do.
func (g *grid) isMarked(l line) bool {
	text := g.value(l.cells[0]).Text
	return strings.HasPrefix(text, "##") && !strings.HasPrefix(text, "###") && !strings.Contains(text, " ")
}

// repeats reports whether two lines have the same cells.
func (g *grid) repeats(a, b line) bool {
	return slices.EqualFunc(a.cells, b.cells, func(a, b cell) bool { return a.column == b.column && g.value(a) == g.value(b) })
}
