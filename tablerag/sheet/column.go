package sheet

import (
	"fmt"
	"iter"
	"math"
	"strings"
)

// strayShare is how many cells of a column's own kind it takes to make one
// cell of words a stray, and not proof that the column is text.
const strayShare = 4

// survey is what the cells of one column could be read as.
type survey struct {
	table  *Table
	column *Column
	// native counts the cells that the file itself typed, by kind.
	native  [Error + 1]int
	numbers numberVotes
	dates   dateVotes
	bools   int
	words   int
	// hasCode says that a cell is like A100 or 007, so that the numbers are ids.
	hasCode bool
}

// cells yields the cells of a column, each with its line.
func (t *Table) cells(c *Column) iter.Seq2[line, *cell] {
	return func(yield func(line, *cell) bool) {
		for _, l := range t.rows {
			if found := l.at(c.Index); found != nil && !yield(l, found) {
				return
			}
		}
	}
}

// typeColumns gives each column a kind, and turns its text into values of that kind.
func (t *Table) typeColumns() {
	surveys := make([]survey, len(t.Columns))
	for i := range surveys {
		surveys[i] = survey{table: t, column: &t.Columns[i]}
	}
	t.settle(surveys)
}

// retypeColumns looks again at the columns that were left as text, since the
// words of a total row should not count against them.
func (t *Table) retypeColumns() {
	var surveys []survey
	for i := range t.Columns {
		if c := &t.Columns[i]; c.Kind == Text {
			c.Warnings, surveys = nil, append(surveys, survey{table: t, column: c})
		}
	}
	t.settle(surveys)
}

func (t *Table) settle(surveys []survey) {
	for i := range surveys {
		s := &surveys[i]
		s.take()
		if s.column.Kind = s.kind(); s.column.Kind == Number {
			if way, proved := s.numbers.notation(); proved {
				t.notations[way], t.formatted[way] = true, t.formatted[way] || s.numbers.formatted
			}
		}
	}
	for i := range surveys {
		switch s := &surveys[i]; s.column.Kind {
		case Number:
			s.readNumbers()
		case Date:
			s.readDates()
		case Bool:
			s.convert(func(text string) (Value, bool) { b, ok := parseBool(text); return boolValue(b), ok })
		}
	}
}

func (s *survey) take() {
	g := s.table.grid
	for l, c := range s.table.cells(s.column) {
		if c.kind != Text {
			s.native[c.kind]++
			continue
		}
		text, row := g.text(*c), int(l.row)
		if n, ok := parseNumeral(text); ok {
			s.numbers.add(n, text, row)
			s.hasCode = s.hasCode || !n.exact
		} else if _, ok := parseBool(text); ok {
			s.bools++
		} else if d, ok := parseDate(text); ok {
			s.dates.add(d, text, row)
		} else if !l.total && !isVoid(text) && !isWithheld(text) && labelOf(text) == noLabel {
			s.hasCode = s.hasCode || isCode(text)
			if s.words++; s.words > 100 && s.words*strayShare > len(s.table.rows) {
				return
			}
		}
	}
}

func isCode(text string) bool {
	first := text[0] | 0x20
	return 'a' <= first && first <= 'z' && isDigit(rune(text[len(text)-1])) && !strings.Contains(text, " ")
}

// kind returns the kind that nearly all cells can have, or else Text.
func (s *survey) kind() Kind {
	counts := s.native
	counts[Number] += s.numbers.count
	counts[Date] += s.dates.count
	counts[Bool] += s.bools
	best, all := Text, s.words
	for _, kind := range [...]Kind{Number, Date, Bool, Time, Duration} {
		if all += counts[kind]; counts[kind] > counts[best] {
			best = kind
		}
	}
	switch others := all - counts[best]; {
	case best == Number && s.hasCode:
		return Text
	case others*strayShare <= counts[best]:
		return best
	case best == Number && counts[best] > others:
		s.warn("It mixes numbers with other values, so all are kept as text, which does not sort or add up as numbers do.")
	case best == Date && counts[best] > others:
		s.warn("It mixes dates with other values, so all are kept as text.")
	}
	return Text
}

// convert replaces each text that parse accepts.
func (s *survey) convert(parse func(string) (Value, bool)) {
	g := s.table.grid
	for _, c := range s.table.cells(s.column) {
		if c.kind != Text {
			continue
		}
		text := g.text(*c)
		if v, ok := parse(text); ok && v.Kind == Date && v.Text == text {
			c.kind = Date
		} else if ok {
			g.set(c, v)
		}
	}
}

func (s *survey) warn(format string, args ...any) {
	s.column.Warnings = append(s.column.Warnings, fmt.Sprintf(format, args...))
}

// keepText gives up on typing the column.
func (s *survey) keepText(format string, args ...any) {
	s.column.Kind = Text
	s.warn(format, args...)
}

// example is a cell to quote in a warning.
type example struct {
	text string
	row  int
}

func (e *example) note(text string, row int) {
	if e.row == 0 {
		*e = example{text, row}
	}
}

func (s *survey) quote(e example) string {
	return fmt.Sprintf("%q in %s", e.text, Address(e.row, s.column.Index))
}

// countStrays settles what depends on which rows are totals.
func (t *Table) countStrays() {
	const firstSerial, lastSerial = 20_000, 60_000 // 1954 and 2064
	for i := range t.Columns {
		column := &t.Columns[i]
		if column.Kind == Text {
			continue
		}
		whole, serials := true, column.Kind == Number
		var figure example // a stray with digits in it
		for _, l := range t.rows {
			switch c := l.at(column.Index); {
			case c == nil || l.total:
			case c.kind != column.Kind:
				if column.Strays++; figure.row == 0 && c.kind != Error && !isVoid(t.grid.text(*c)) && strings.ContainsFunc(t.grid.text(*c), isDigit) {
					figure.note(clip(t.grid.text(*c), 40), int(l.row))
				}
			case c.kind == Number:
				n := c.number()
				whole = whole && n == math.Trunc(n) && math.Abs(n) < 1<<53
				serials = serials && firstSerial <= n && n <= lastSerial
			}
		}
		column.Whole = whole && column.Kind == Number
		if figure.row > 0 {
			column.Warnings = append(column.Warnings, fmt.Sprintf("A value such as %q in %s is not of the column's type, so it is NULL in SQL and no sum or comparison counts it.", figure.text, Address(figure.row, column.Index)))
		}
		if column.Kind == Duration {
			column.Warnings = append(column.Warnings, "Durations are text of the form H:MM:SS, which does not sort or add up as numbers do.")
		}
		if serials && dateName().MatchString(column.Name) {
			column.Warnings = append(column.Warnings, "Its numbers may be dates that lost their format, in days since 1899-12-30. They are kept as numbers.")
		}
	}
}
