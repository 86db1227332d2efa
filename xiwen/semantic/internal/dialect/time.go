package dialect

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/sluice/sluice/internal/lazy"
	"github.com/sluice/sluice/xiwen"
	"github.com/sluice/sluice/xiwen/semantic/internal/calendar"
)

// Storage is how a column holds dates.
type Storage uint8

// The ways to hold a date.
const (
	Native        Storage = iota // a date or timestamp type
	ISOText                      // text that starts 2025-01-31
	CompactText                  // the text 20250131
	CompactNumber                // the integer 20250131
)

// Time is a column of dates.
type Time struct {
	Dialect
	Column  string
	Storage Storage
}

// Within returns the conditions for lying in a span. They leave the column
// bare where they can, so that its indexes and partitions are used.
func (t Time) Within(span calendar.Span) []string {
	column := t.Column
	if t.Dialect == MaxCompute && t.Storage == Native {
		// DATE, DATETIME and TIMESTAMP each need another form of literal.
		column = "SUBSTR(" + t.Text(column) + ", 1, 10)"
	}
	var conditions []string
	if span.From.IsZero() && !span.Until.IsZero() && t.Storage != Native {
		span.From = calendar.Date(1000, 1, 1) // an empty text or a zero is no date
	}
	if !span.From.IsZero() {
		conditions = append(conditions, column+" >= "+t.literal(span.From))
	}
	if !span.Until.IsZero() {
		conditions = append(conditions, column+" < "+t.literal(span.Until))
	}
	return conditions
}

var instant = lazy.Regexp(`^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d)(:\d\d)?((?:\.\d+)?(?:Z|[-+]\d\d(?::?\d\d)?)?)$`)

// Compare returns the comparison of the column with a date and a time of day,
// or "" if value is none that the column can be compared with. Text is compared
// to the second, with no zone.
func (t Time) Compare(sign, value string) string {
	m := instant().FindStringSubmatch(value)
	if m == nil {
		return ""
	}
	column, literal := t.Column, m[1]+" "+m[2]+cmp.Or(m[3], ":00")+m[4]
	switch {
	case t.Storage == Native:
	case t.Storage != ISOText || m[4] != "":
		return ""
	case t.Dialect == SQLite:
		column = "DATETIME(SUBSTR(" + column + ", 1, 19))"
	default:
		column = "REPLACE(NULLIF(SUBSTR(" + column + ", 1, 19), ''), 'T', ' ')"
	}
	return column + " " + sign + " " + t.String(literal)
}

func (t Time) literal(day time.Time) string {
	switch t.Storage {
	case CompactNumber:
		return day.Format("20060102")
	case CompactText:
		return day.Format("'20060102'")
	default:
		return "'" + day.Format(time.DateOnly) + "'"
	}
}

// day returns the column as something that the engine's date functions take.
// The zone of a text is ignored, as it is by Within.
func (t Time) day() string {
	compact := t.Storage == CompactText || t.Storage == CompactNumber
	switch {
	case t.Dialect == MaxCompute && compact:
		return "TO_DATE(" + t.Text(t.Column) + ", 'yyyymmdd')"
	case t.Dialect == MaxCompute:
		return "TO_DATE(SUBSTR(" + t.Text(t.Column) + ", 1, 10), 'yyyy-mm-dd')"
	case t.Dialect == SQLite && compact:
		return fmt.Sprintf("SUBSTR(%[1]s, 1, 4) || '-' || SUBSTR(%[1]s, 5, 2) || '-' || SUBSTR(%[1]s, 7, 2)", t.Column)
	case t.Dialect == SQLite:
		return "SUBSTR(" + t.Column + ", 1, 10)"
	case t.Storage == Native:
		return t.Column
	default:
		return "CAST(NULLIF(SUBSTR(" + t.Text(t.Column) + ", 1, 10), '') AS DATE)"
	}
}

// Templates of the label of a day's period, in which ? stands for the day.
var labels = map[Dialect]map[xiwen.Grain]string{
	Postgres: {
		xiwen.Year: "TO_CHAR(?, 'YYYY')", xiwen.Quarter: `TO_CHAR(?, 'YYYY-"Q"Q')`, xiwen.Month: "TO_CHAR(?, 'YYYY-MM')",
		xiwen.Week: "TO_CHAR(DATE_TRUNC('week', ?), 'YYYY-MM-DD')", xiwen.Day: "TO_CHAR(?, 'YYYY-MM-DD')",
	},
	MySQL: {
		xiwen.Year: "DATE_FORMAT(?, '%Y')", xiwen.Quarter: "CONCAT(YEAR(?), '-Q', QUARTER(?))", xiwen.Month: "DATE_FORMAT(?, '%Y-%m')",
		xiwen.Week: "DATE_FORMAT(DATE_SUB(?, INTERVAL WEEKDAY(?) DAY), '%Y-%m-%d')", xiwen.Day: "DATE_FORMAT(?, '%Y-%m-%d')",
	},
	SQLite: {
		xiwen.Year: "STRFTIME('%Y', ?)", xiwen.Quarter: "STRFTIME('%Y-Q', ?) || ((STRFTIME('%m', ?) + 2) / 3)", xiwen.Month: "STRFTIME('%Y-%m', ?)",
		xiwen.Week: "DATE(?, '-6 days', 'weekday 1')", xiwen.Day: "DATE(?)",
	},
	MaxCompute: {
		xiwen.Year: "TO_CHAR(?, 'yyyy')", xiwen.Quarter: "CONCAT(TO_CHAR(?, 'yyyy'), '-Q', CAST(QUARTER(?) AS STRING))", xiwen.Month: "TO_CHAR(?, 'yyyy-mm')",
		xiwen.Week: "TO_CHAR(DATEADD(?, -WEEKDAY(?), 'dd'), 'yyyy-mm-dd')", xiwen.Day: "TO_CHAR(?, 'yyyy-mm-dd')",
	},
}

// Period returns the label of the period that lies a step after each date's own.
func (t Time) Period(grain xiwen.Grain, ahead calendar.Step) string {
	day := t.day()
	if ahead != (calendar.Step{}) {
		n, unit, letters := ahead.Days, "day", "dd"
		if ahead.Months > 0 {
			n, unit, letters = ahead.Months, "month", "mm"
		}
		switch {
		case t.Dialect == Postgres:
			day = fmt.Sprintf("%s + INTERVAL '%d %s'", day, n, unit)
		case t.Dialect == MySQL:
			day = fmt.Sprintf("DATE_ADD(%s, INTERVAL %d %s)", day, n, strings.ToUpper(unit))
		case t.Dialect == MaxCompute:
			day = fmt.Sprintf("DATEADD(%s, %d, '%s')", day, n, letters)
		case ahead.Months > 0 && grain != xiwen.Day:
			// SQLite would take 31 January into March.
			day = fmt.Sprintf("DATE(%s, 'start of month', '+%d month')", day, n)
		default:
			day = fmt.Sprintf("DATE(%s, '+%d %s')", day, n, unit)
		}
	}
	return strings.ReplaceAll(labels[t.Dialect][grain], "?", day)
}

// NotLeapDay is the condition that a date is not 29 February.
func (t Time) NotLeapDay() string {
	return "SUBSTR(" + t.Period(xiwen.Day, calendar.Step{}) + ", 6, 5) <> '02-29'"
}
