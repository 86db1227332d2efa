package sheet

import (
	"math/bits"
	"strings"
	"unicode/utf8"

	"github.com/sluice/sluice/internal/lazy"
)

// numberVotes is what the texts of a column that read as numbers have in common.
type numberVotes struct {
	count int
	// only counts the texts that are valid in just one notation.
	only      [2]int
	ambiguous example
	// respelled is a text that is not how its number would be printed.
	respelled example
	// formatted says that a text has a currency, a measure or both kinds of mark.
	formatted bool
	// adorned says that a text has a sign or digits that no list or code would.
	adorned bool
	// months counts the texts that are like 2024.10.
	months int
	// dotted says that a text has more after its whole number than ".0".
	dotted bool
	// sureComma says that a text could not be a list such as 1,2.
	sureComma  bool
	unit       string
	otherUnit  example
	unitless   int
	oddDecimal bool // a fraction after a comma does not have two digits
}

func (v *numberVotes) add(n numeral, text string, row int) {
	v.count++
	switch {
	case n.ambiguous():
		v.ambiguous.note(text, row)
	case !n.valid[comma]:
		v.only[point]++
	case !n.valid[point]:
		v.only[comma]++
		whole, fraction, _ := strings.Cut(text, ",")
		v.sureComma = v.sureComma || !allDigits(whole) || strings.HasPrefix(fraction, "0")
		v.oddDecimal = v.oddDecimal || len(fraction) != 2
	}
	if v.respelled.row == 0 && !isAsPrinted(n, text) {
		v.respelled.note(text, row)
	}
	if v.months == v.count-1 && yearAndMonth().MatchString(text) {
		v.months++
	}
	v.dotted = v.dotted || !allDigits(strings.TrimSuffix(text, ".0"))
	v.adorned = v.adorned || text[0] == '(' || text[len(text)-1] == '-' || n.unit != "%" && utf8.RuneCountInString(text) < len(text)
	v.formatted = v.formatted || n.unit != "" && n.unit != "%" || strings.Contains(text, ",") && strings.ContainsAny(text, ".\u00A0\u202F")
	switch {
	case n.unit == "":
		if n.value != [2]float64{} {
			v.unitless++
		}
	case v.unit == "":
		v.unit = n.unit
	case !strings.EqualFold(n.unit, v.unit):
		v.otherUnit.note(text, row)
	}
}

func isAsPrinted(n numeral, text string) bool {
	return allDigits(text) || n.valid[point] && Value{Kind: Number, Number: n.value[point]}.String() == text
}

// notation returns the one that the column's own texts prove, if they do.
func (v *numberVotes) notation() (way notation, proved bool) {
	if v.only[comma] > v.only[point] {
		way = comma
	}
	return way, v.only[way] > 0 && v.only[1-way] == 0
}

// notation returns the one that the column proves, or else the table's others.
func (s *survey) notation() (way notation, proved bool) {
	if way, proved = s.numbers.notation(); proved {
		return way, true
	}
	others, separator := s.table.notations, s.table.grid.separator
	if separator == 0 {
		others = s.table.formatted
	}
	switch {
	case others[point] == others[comma]:
		return way, false
	case others[point]:
		return point, true
	case separator == ',': // that column may hold lists
		return way, false
	default:
		return comma, true
	}
}

// readNumbers converts the column's texts, or says why it does not.
func (s *survey) readNumbers() {
	v, separator := &s.numbers, s.table.grid.separator
	if v.count == 0 {
		return
	}
	way, proved := s.notation()
	// Files that separate with semicolons do so to leave the comma to numbers.
	usual := separator == ',' || separator != ';' && !strings.Contains(v.ambiguous.text, ",")
	isExport := v.formatted || v.adorned && s.native[Number] > 0 || s.table.formatted[way] && v.ambiguous.row > 0
	switch {
	case v.respelled.row > 0 && (versionName().MatchString(s.column.Name) || v.months == v.count && (v.count > 3 || periodName().MatchString(s.column.Name)) || v.dotted && codeName().MatchString(s.column.Name)):
		s.column.Kind = Text
	case v.only[point] > 0 && v.only[comma] > 0:
		s.keepText("Some of its numbers have a decimal point and some a decimal comma, so all are kept as text.")
	case v.otherUnit.row > 0, v.unit == "%" && v.unitless > 0 && !s.hasShareRows():
		s.keepText("Its numbers are not all in %s, so all are kept as text.", v.unit)
	case separator == 0 && v.respelled.row > 0 && !isExport:
		s.readTypedText()
	case !proved && v.ambiguous.row > 0 && !usual:
		s.keepText("The mark in %s may be for decimals or thousands, and no other value settles it, so the column is kept as text. Save the file as .xlsx to have numbers.", s.quote(v.ambiguous))
	case way == comma && separator == ',' && !v.sureComma && v.oddDecimal:
		s.keepText("A value such as %s may be a list or have a decimal comma, so the column is kept as text.", s.quote(v.respelled))
	default:
		s.column.Unit = v.unit
		if v.unit == "%" {
			s.column.Unit = ""
			s.warn("Percentages are read as fractions: 15%% is 0.15.")
		}
		s.convert(func(text string) (Value, bool) {
			n, ok := parseNumeral(text)
			return Value{Kind: Number, Number: n.value[way]}, ok && n.valid[way]
		})
	}
}

var shareName = lazy.Regexp(`(?i)%|\b(?:rate|margin|share|percent|growth|vat|tax|discount)\b|[率比]`)

// hasShareRows reports whether the column's percentages are all in rows of their
// own, as a margin is under sales. Elsewhere, 20 beside 15% may have lost its sign.
func (s *survey) hasShareRows() bool {
	g := s.table.grid
	for l, c := range s.table.cells(s.column) {
		if !strings.Contains(g.value(*c).Text, "%") || g.look(*c) != numberLook {
			continue
		}
		shares, isNamed := 0, false
		for _, other := range l.cells {
			switch text := g.text(other); {
			case g.look(other) != numberLook:
				isNamed = isNamed || shareName().MatchString(text)
			case strings.Contains(text, "%") || other.kind == Number: // its column has been read
				shares++
			default:
				return false
			}
		}
		if !isNamed && (shares < 2 || l.left() <= s.table.Range.Left) {
			return false
		}
	}
	return true
}

// readTypedText is for a workbook, where a text such as 1.10 or 1,2 is text by
// its author's choice. Only what a number would print the same is converted.
func (s *survey) readTypedText() {
	if s.native[Number] < strayShare*s.numbers.count {
		s.keepText("It has numbers that are stored as text, such as %s, so all are kept as text, which does not sort or add up as numbers do.", s.quote(s.numbers.respelled))
		return
	}
	s.convert(func(text string) (Value, bool) {
		n, ok := parseNumeral(text)
		return Value{Kind: Number, Number: n.value[point]}, ok && isAsPrinted(n, text)
	})
}

// dateVotes is what the texts of a column that read as dates have in common.
type dateVotes struct {
	count                           int
	dayFirst, monthFirst, ambiguous example
	shortYear                       example
	respelled                       bool // a text is not ISO 8601
	// firsts and lasts have a bit for each first and last number of the dates that
	// could start with their year, as 24/01/15 could, and yearFirst counts those.
	firsts, lasts uint64
	yearFirst     int
}

var isoDate = lazy.Regexp(`^\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d:\d\d\S*)?$`)

func (v *dateVotes) add(d writtenDate, text string, row int) {
	v.count++
	switch {
	case !d.swappable:
	case !d.valid(false):
		v.dayFirst.note(text, row)
	case !d.valid(true):
		v.monthFirst.note(text, row)
	case d.day != d.month:
		v.ambiguous.note(text, row)
	}
	if d.shortYear {
		v.shortYear.note(text, row)
		if other := (writtenDate{year: 2000 + d.month, month: d.day, day: d.year % 100}); d.swappable && other.valid(false) {
			v.yearFirst++
			v.firsts, v.lasts = v.firsts|1<<d.month, v.lasts|1<<other.day
		}
	}
	isPlainDay := len(text) == len("2006-01-02") && text[4] == '-' && text[7] == '-'
	v.respelled = v.respelled || !isPlainDay && !isoDate().MatchString(text)
}

func (s *survey) readDates() {
	switch v := &s.dates; {
	case v.count == 0:
	case v.dayFirst.row > 0 && v.monthFirst.row > 0:
		s.keepText("The day comes first in %s and the month in %s, so the dates are kept as text.", s.quote(v.dayFirst), s.quote(v.monthFirst))
	case v.dayFirst.row == 0 && v.monthFirst.row == 0 && v.ambiguous.row > 0:
		s.keepText("Day and month are ambiguous in %s, and no other value settles it, so the dates are kept as text. Write them as YYYY-MM-DD to have dates.", s.quote(v.ambiguous))
	case v.yearFirst == v.count && bits.OnesCount64(v.firsts) < bits.OnesCount64(v.lasts):
		s.keepText("The year may come first or last in %s, so the dates are kept as text. Write them as YYYY-MM-DD to have dates.", s.quote(v.shortYear))
	case !v.respelled && s.native[Date] == 0:
		s.convert(func(text string) (Value, bool) { _, ok := parseDate(text); return Value{Kind: Date, Text: text}, ok })
	default:
		if v.shortYear.row > 0 {
			s.warn("Years of two digits, as in %s, are read as 1930 to 2029.", s.quote(v.shortYear))
		}
		s.convert(func(text string) (Value, bool) {
			d, ok := parseDate(text)
			return Value{Kind: Date, Text: d.iso(v.dayFirst.row > 0)}, ok
		})
	}
}
