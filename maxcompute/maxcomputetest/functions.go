package maxcomputetest

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/mattn/go-sqlite3"
)

// addFunctions adds the functions on dates that reports commonly use. The driver
// passes a NULL, and takes one back, only as an interface value.
func addFunctions(conn *sqlite3.SQLiteConn) error {
	var errs []error
	add := func(name string, arity int, f func(t time.Time, args []string) (any, error)) {
		errs = append(errs, conn.RegisterFunc(name, func(values ...any) (any, error) {
			if len(values) != arity {
				return nil, fmt.Errorf("%s takes %d arguments here", name, arity)
			}
			args := make([]string, len(values))
			for i, v := range values {
				if bytes, ok := v.([]byte); v == nil || ok && bytes == nil {
					return nil, nil
				}
				args[i] = fmt.Sprint(v)
			}
			t, err := parseTime(args[0])
			if err != nil {
				return nil, err
			}
			return f(t, args[1:])
		}, true))
	}
	add("year", 1, func(t time.Time, _ []string) (any, error) { return t.Year(), nil })
	add("quarter", 1, func(t time.Time, _ []string) (any, error) { return (int(t.Month()) + 2) / 3, nil })
	add("month", 1, func(t time.Time, _ []string) (any, error) { return int(t.Month()), nil })
	add("day", 1, func(t time.Time, _ []string) (any, error) { return t.Day(), nil })
	add("weekday", 1, func(t time.Time, _ []string) (any, error) { return daysSinceMonday(t), nil })
	add("to_date", 2, func(t time.Time, _ []string) (any, error) { return t.Format(time.DateTime), nil })
	add("to_char", 2, func(t time.Time, args []string) (any, error) {
		return t.Format(layouts.Replace(strings.ToLower(args[0]))), nil
	})
	add("datetrunc", 2, truncate)
	add("dateadd", 3, addTo)
	return errors.Join(errs...)
}

var layouts = strings.NewReplacer("yyyy", "2006", "mm", "01", "dd", "02", "hh", "15", "mi", "04", "ss", "05")

func parseTime(text string) (time.Time, error) {
	for _, layout := range []string{time.DateTime, time.DateOnly, "20060102", "2006-01-02T15:04:05", time.RFC3339} {
		if t, err := time.Parse(layout, text); err == nil {
			return t, nil
		}
	}
	return time.Time{}, fmt.Errorf("%q is not a date", text)
}

func daysSinceMonday(t time.Time) int { return (int(t.Weekday()) + 6) % 7 }

func truncate(t time.Time, args []string) (any, error) {
	year, month, day := t.Date()
	switch strings.ToLower(args[0]) {
	case "yyyy", "year":
		month, day = 1, 1
	case "q", "quarter":
		month, day = month-(month-1)%3, 1
	case "mm", "mon", "month":
		day = 1
	case "week":
		day -= daysSinceMonday(t)
	case "dd", "day":
	default:
		return nil, fmt.Errorf("the unit %q is not simulated", args[0])
	}
	return time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Format(time.DateTime), nil
}

// addTo keeps to the last day of a month that is too short.
func addTo(t time.Time, args []string) (any, error) {
	n, err := strconv.Atoi(args[0])
	switch strings.ToLower(args[1]) {
	case "yyyy", "year":
		n *= 12
	case "mm", "mon", "month":
	case "dd", "day":
		return t.AddDate(0, 0, n).Format(time.DateTime), err
	default:
		return nil, fmt.Errorf("the unit %q is not simulated", args[1])
	}
	sum := t.AddDate(0, n, 0)
	if sum.Day() != t.Day() {
		sum = sum.AddDate(0, 0, -sum.Day())
	}
	return sum.Format(time.DateTime), err
}
