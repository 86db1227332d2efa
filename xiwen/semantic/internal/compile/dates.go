package compile

import (
	"context"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/lazy"
	"github.com/sluice/sluice/xiwen"
	"github.com/sluice/sluice/xiwen/semantic/internal/calendar"
	"github.com/sluice/sluice/xiwen/semantic/internal/dialect"
	"github.com/sluice/sluice/xiwen/semantic/internal/layer"
)

func (c Compiler) time(ctx context.Context, column *layer.Column) (dialect.Time, error) {
	storage, err := c.Database.Storage(ctx, column)
	return dialect.Time{Dialect: c.Dialect, Column: c.Dialect.Column(column), Storage: storage}, err
}

var compactDay = lazy.Regexp(`^(\d{4})(\d\d)(\d\d)$`)

// dateTest takes each period whole, so that "at most 31 January" holds at noon
// that day. It refuses what is no date, which an engine may compare as text.
// For [xiwen.NotIn] it writes the test of being in.
func (c Compiler) dateTest(ctx context.Context, column *layer.Column, operator xiwen.Operator, values []string) (string, error) {
	dates, err := c.time(ctx, column)
	if err != nil {
		return "", err
	}
	tests := make([]string, len(values))
	for i, v := range values {
		s, _ := calendar.Parse(compactDay().ReplaceAllString(strings.ReplaceAll(v, "/", "-"), "$1-$2-$3"))
		sign := operators[operator].sql
		if open, ok := map[xiwen.Operator]calendar.Span{
			xiwen.Greater: {From: s.Until}, xiwen.AtLeast: {From: s.From}, xiwen.Less: {Until: s.From}, xiwen.AtMost: {Until: s.Until},
		}[operator]; ok {
			s = open
		} else {
			sign = "="
		}
		if tests[i] = strings.Join(dates.Within(s), " AND "); tests[i] == "" {
			tests[i] = dates.Compare(sign, v)
		}
		if tests[i] == "" {
			return "", Refuse("%.100q is not a period such as 2025, 2025-Q1, 2025-01 or 2025-01-31, or a time that %s can hold", v, column)
		}
	}
	return "(" + strings.Join(tests, " OR ") + ")", nil
}

// calendarParts gives, by a column's name, the months after which its values repeat. A year's never do.
var calendarParts = map[string]int{
	"year": 0, "年": 0, "年份": 0, "quarter": 12, "季度": 12, "month": 12, "月": 12, "月份": 12, "week": 12, "day": 1, "日": 1,
}

// checkComparison refuses a filter or a dimension that a row of the earlier
// period cannot share with its counterpart, so that it would seem to be missing.
func (r *request) checkComparison(time *layer.Column) error {
	same, beside := []*layer.Column{time}, []*layer.Table{time.Table}
	for _, j := range slices.Concat(time.Table.Out, time.Table.In) {
		if len(j.From) == 1 && (j.From[0] == time || j.To[0] == time) {
			same, beside = append(same, j.From[0], j.To[0]), append(beside, j.Target())
		}
	}
	var used []*layer.Column
	for _, c := range r.conditions {
		if c.valued {
			used = append(used, c.column)
		}
	}
	for _, o := range r.outputs {
		if o.column != nil {
			used = append(used, o.column)
		}
	}
	for _, c := range used {
		cycle, isPart := calendarParts[strings.ToLower(c.Name)]
		repeats := cycle > 0 && r.step.Months > 0 && r.step.Months%cycle == 0
		if slices.Contains(same, c) || isPart && !repeats && slices.Contains(beside, c.Table) {
			return Refuse("a comparison cannot filter or group by %s, which differs in the earlier period; use timeRange and grain", c)
		}
	}
	return nil
}
