package parse

import (
	"strings"

	"github.com/sluice/sluice/internal/lazy"
	"github.com/sluice/sluice/xiwen"
	"github.com/sluice/sluice/xiwen/semantic/internal/calendar"
)

// backward matches the dates that count from another date if there is one.
var backward = lazy.Regexp(`(?i)上一?年|previous`)

// readDates takes one date, a year with a part of it, a list of consecutive
// periods, or a period and the one that it is compared with.
func (r *reading) readDates() *Decline {
	indexes := r.all(date)
	if r.use(indexes...); indexes == nil {
		r.use(r.all(allTime)...)
		return nil
	}
	first, last := r.at(indexes[0]), r.at(indexes[len(indexes)-1])
	if len(indexes) == 2 && first.dates == (dates{first: first.dates.first, last: first.dates.first}) && first.dates.first.isYear() &&
		last.dates.first.year == 0 && last.gap&(and|or) == 0 && !r.has(versus) {
		last.dates, indexes = last.dates.within(first.dates.first), indexes[1:]
	}
	spans := make([]calendar.Span, len(indexes))
	for k, i := range indexes {
		t := r.at(i)
		if k > 0 && !r.at(indexes[k-1]).dates.last.isYear() {
			t.dates = t.dates.within(r.at(indexes[k-1]).dates.last)
		} else if !last.chinese() && !last.dates.last.isYear() {
			t.dates = t.dates.within(last.dates.last)
		}
		var exists bool
		switch spans[k], exists = t.dates.span(); {
		case t.dates.vague != "":
			return decline("%q %s", t.text, t.dates.vague)
		case t.dates.first.year == 0:
			return decline("%q needs a year", t.text)
		case strings.Contains(t.text, "明年") || strings.Contains(strings.ToLower(t.text), "next year"):
			return decline("%q has not begun, and the rules make no forecast", t.text)
		case len(r.all(date)) > 1 && backward().MatchString(t.text):
			return decline("%q may count from today or from the other date", t.text)
		case !exists:
			return decline("%q is not a period of the calendar", t.text)
		case t.gap&origin != 0:
			return decline(`%q may be a period or one end of a range; say "in" or "since", or give both ends`, t.text)
		}
	}
	if r.span, r.periods = spans[0], 1; len(spans) == 2 {
		if at, base := r.findVersus(indexes); at >= 0 {
			r.span = spans[1-base]
			return r.readVersus(at, r.span, spans[base])
		}
	}
	for k, s := range spans[1:] {
		i := indexes[k+1]
		if i != indexes[k]+1 || r.conjoin(i, and)&(and|comma) == 0 || !r.extend(s, spans[0]) {
			return decline("%q and %q are not consecutive periods in one list", r.at(indexes[k]).text, r.at(i).text)
		}
	}
	return nil
}

// extend adds a period that touches the span and is of a kind with the first.
func (r *reading) extend(s, first calendar.Span) bool {
	switch {
	case s.Grain() == "" || s.Grain() != first.Grain():
		return false
	case s.From.Equal(r.span.Until):
		r.span.Until = s.Until
	case s.Until.Equal(r.span.From):
		r.span.From = s.From
	default:
		return false
	}
	r.periods++
	return true
}

// findVersus returns the word that compares two dates, or -1, and which of them the other is compared with.
func (r *reading) findVersus(dates []int) (at, base int) {
	for k, i := range dates {
		if r.follows(i+1, versus, 0) && r.at(i+1).chinese() && r.at(i).gap&and != 0 && r.at(i+1).text != "对比" { // 与2024年相比
			r.conjoin(i, and)
			return i + 1, k
		}
	}
	switch {
	case r.is(dates[1]-1, versus):
		return dates[1] - 1, 1
	case dates[0] == 1 && r.is(0, versus) && r.at(2).gap&comma != 0 && r.at(2).gap&and == 0 && r.at(0).text != "对比": // 相比2024年，
		return 0, 0
	default:
		return -1, 0
	}
}

func (r *reading) readVersus(at int, a, b calendar.Span) *Decline {
	r.use(at)
	switch {
	case !a.Closed() || r.has(compared):
	case a.Back(calendar.Steps[xiwen.Year]) == b:
		r.query.Comparison = xiwen.YearOnYear
		return nil
	case a.Back(a.Length()) == b && r.groupOn(nil) == nil:
		r.query.Comparison = xiwen.PeriodOnPeriod
		return nil
	// In "2024 vs last year", last year may count from 2024, so the second year must be in digits.
	case !r.at(at).chinese() && !r.has(growth) && r.is(at-1, date) && strings.ContainsAny(r.at(at+1).text, "12") && r.extend(b, a):
		return nil
	}
	return decline("a period can be compared only with the one before it, or with the same one a year before")
}

func (r *reading) readComparison() *Decline {
	indexes := r.all(compared)
	if len(indexes) > 1 {
		return decline("it asks for more than one comparison")
	}
	for _, i := range indexes {
		t := r.at(i)
		r.use(i)
		r.conjoin(i, and)
		if r.query.Comparison = t.comparison; t.grain != "" && r.query.Grain == "" && r.span.Grain() != t.grain {
			r.query.Grain = t.grain
		}
		if why := r.checkComparable(t); why != nil {
			return why
		}
	}
	if r.query.Grain != "" {
		r.use(r.all(trend)...)
	}
	if r.query.Comparison == "" {
		return nil
	}
	if r.use(r.all(growth)...); len(r.query.Order) > 0 || r.selective {
		return decline("it may rank by the value, by the change or by the rate of change")
	}
	return nil
}

// namesLast matches the comparisons that may be with the period before today.
var namesLast = lazy.Regexp(`(?i)上个?(月|季度)|previous (month|quarter)`)

func (r *reading) checkComparable(t *token) *Decline {
	var d dates
	for _, i := range r.all(date) {
		if d = r.at(i).dates; t.chinese() && i > r.all(compared)[0] {
			return decline("%q may be the period asked about or the one that it is compared with", r.at(i).text)
		}
	}
	severalMonths := r.span.Length().Months > 1 && (d.first != d.last || r.periods > 1 || r.span.Grain() == "" && r.span.Length().Months != 6)
	switch {
	case r.query.Grain != "" && t.grain != "" && t.grain != r.query.Grain:
		return decline("%q does not fit a table by %s", t.text, r.query.Grain)
	case namesLast().MatchString(t.text) && r.span.Grain() != t.grain && r.groupOn(nil) == nil:
		return decline("%q needs one %s, or a table by %[2]s", t.text, t.grain)
	case r.query.Grain != "":
	case !r.span.Closed():
		return decline("%q needs a period, or a grain such as 每月 or \"by month\"", t.text)
	case t.comparison == xiwen.YearOnYear && r.span.Until.After(r.span.From.AddDate(1, 0, 0)),
		t.comparison == xiwen.PeriodOnPeriod && (d.toDate || severalMonths):
		return decline("it is not clear which period %q compares with", t.text)
	}
	return nil
}
