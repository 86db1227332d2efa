// Package calendar does arithmetic on whole days, with no clock or zone.
package calendar

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/sluice/sluice/internal/lazy"
	"github.com/sluice/sluice/xiwen"
)

// Span is the days from From up to, but not including, Until. Each is a
// midnight in UTC, or zero for no limit.
type Span struct{ From, Until time.Time }

// Date returns a day, carrying over a month or a day that is out of range.
func Date(year, month, day int) time.Time {
	return time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
}

// DayOf returns the day that t falls on in its own zone.
func DayOf(t time.Time) time.Time { return Date(t.Year(), int(t.Month()), t.Day()) }

// Step is a length of time, in either months or days.
type Step struct{ Months, Days int }

// Steps gives the length of each grain.
var Steps = map[xiwen.Grain]Step{
	xiwen.Day: {Days: 1}, xiwen.Week: {Days: 7}, xiwen.Month: {Months: 1}, xiwen.Quarter: {Months: 3}, xiwen.Year: {Months: 12},
}

// Period returns the period of a grain that lies offset periods after the one that holds day.
func Period(day time.Time, grain xiwen.Grain, offset int) Span {
	step := Steps[grain]
	if step.Months > 0 {
		day = Date(day.Year(), (int(day.Month())-1)/step.Months*step.Months+1, 1)
	} else if grain == xiwen.Week {
		day = day.AddDate(0, 0, -(int(day.Weekday())+6)%7)
	}
	day = day.AddDate(0, offset*step.Months, offset*step.Days)
	return Span{day, day.AddDate(0, step.Months, step.Days)}
}

// Closed reports whether the span has both its ends.
func (s Span) Closed() bool { return !s.From.IsZero() && !s.Until.IsZero() }

// Last returns the last day.
func (s Span) Last() time.Time { return s.Until.AddDate(0, 0, -1) }

// Grain returns the grain of which the span is exactly one period, or "".
func (s Span) Grain() xiwen.Grain {
	for grain := range Steps {
		if s.Closed() && Period(s.From, grain, 0) == s {
			return grain
		}
	}
	return ""
}

// Length measures a closed span: in months if it is whole months.
func (s Span) Length() Step {
	if s.From.Day() == 1 && s.Until.Day() == 1 {
		return Step{Months: (s.Until.Year()-s.From.Year())*12 + int(s.Until.Month()-s.From.Month())}
	}
	return Step{Days: int((s.Until.Unix() - s.From.Unix()) / (24 * 60 * 60))}
}

// Back returns the same days a step earlier, less those that do not exist
// then. A span that covers a month to its end still does.
func (s Span) Back(step Step) Span {
	back := func(day time.Time) time.Time {
		if day.IsZero() {
			return day
		}
		if step.Months == 0 {
			return day.AddDate(0, 0, -step.Days)
		}
		month := int(day.Month()) - step.Months
		if moved := Date(day.Year(), month, day.Day()); moved.Day() == day.Day() {
			return moved
		}
		return Date(day.Year(), month+1, 1)
	}
	earlier := Span{back(s.From), back(s.Until)}
	if last := s.Last(); s.Closed() && s.Until.Day() == 1 && s.From.After(Date(last.Year(), int(last.Month()), 1)) {
		if end := back(last).AddDate(0, 0, 1); end.Before(earlier.Until) {
			earlier.Until = end
		}
	}
	return earlier
}

// String returns the label of a span that is one period, and otherwise its ends.
func (s Span) String() string {
	switch grain := s.Grain(); {
	case grain == xiwen.Year:
		return s.From.Format("2006")
	case grain == xiwen.Quarter:
		return fmt.Sprintf("%d-Q%d", s.From.Year(), (s.From.Month()+2)/3)
	case grain == xiwen.Month:
		return s.From.Format("2006-01")
	case grain == xiwen.Day:
		return s.From.Format(time.DateOnly)
	case s.Until.IsZero():
		return s.From.Format(time.DateOnly) + " onwards"
	case s.From.IsZero():
		return "all dates up to " + s.Last().Format(time.DateOnly)
	case !s.From.Before(s.Until):
		return "no days"
	default:
		return s.From.Format(time.DateOnly) + " to " + s.Last().Format(time.DateOnly)
	}
}

// Range returns the span as a query gives it.
func (s Span) Range() (r xiwen.TimeRange) {
	if !s.From.IsZero() {
		r.From = s.From.Format(time.DateOnly)
	}
	if !s.Until.IsZero() {
		r.To = s.Last().Format(time.DateOnly)
	}
	return r
}

// SpanOf is the reverse of [Span.Range].
func SpanOf(r xiwen.TimeRange) (Span, error) {
	from, err := Parse(r.From)
	if err != nil {
		return Span{}, err
	}
	to, err := Parse(r.To)
	s := Span{from.From, to.Until}
	if s.Closed() && !s.From.Before(s.Until) {
		return Span{}, fmt.Errorf("the time range ends at %s, before it starts at %s", r.To, r.From)
	}
	return s, err
}

var quarterLabel = lazy.Regexp(`^(\d{4})-?[qQ]([1-4])$`)

// Parse reads a period's label. An empty one has no limits.
func Parse(label string) (Span, error) {
	if label = strings.TrimSpace(label); label == "" {
		return Span{}, nil
	}
	layouts := map[string]xiwen.Grain{"2006": xiwen.Year, "2006-1": xiwen.Month, "2006-1-2": xiwen.Day}
	text := label
	if m := quarterLabel().FindStringSubmatch(label); m != nil {
		text, layouts = m[1]+"-"+strconv.Itoa(int(m[2][0]-'0')*3), map[string]xiwen.Grain{"2006-1": xiwen.Quarter}
	}
	for layout, grain := range layouts {
		if day, err := time.Parse(layout, text); err == nil && day.Year() >= 1000 && day.Year() < 9999 {
			return Period(day, grain, 0), nil
		}
	}
	return Span{}, fmt.Errorf("%.40q is not a period such as 2025, 2025-Q1, 2025-01 or 2025-01-31", label)
}
