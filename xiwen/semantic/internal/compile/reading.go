package compile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sluice/sluice/xiwen"
	"github.com/sluice/sluice/xiwen/semantic/internal/calendar"
	"github.com/sluice/sluice/xiwen/semantic/internal/layer"
)

// reading says what the query computes, so that a misreading can be seen.
func (r *request) reading() string {
	var metrics, groups, tests []string
	var dates []*layer.Column
	for _, m := range r.metrics {
		name := m.Name
		if m.Filter != "" {
			name += " (" + m.Filter + ")"
		}
		metrics = append(metrics, name)
		for _, measure := range m.Measures {
			if r.timed() && !slices.Contains(dates, measure.Time) {
				dates = append(dates, measure.Time)
			}
		}
	}
	for i := range r.keys {
		groups = append(groups, r.label(i))
	}
	for _, c := range r.conditions {
		tests = append(tests, c.words)
	}
	for _, t := range r.thresholds {
		tests = append(tests, r.label(t.output)+" "+t.test)
	}
	parts := []string{strings.Join(metrics, " and ")}
	if len(groups) > 0 {
		parts = append(parts, "by "+strings.Join(groups, " and "))
	}
	if len(tests) > 0 {
		parts = append(parts, "where "+strings.Join(tests, " and "))
	}
	parts = append(parts, r.dateReading(dates))
	if len(r.order) > 0 {
		parts = append(parts, r.orderReading())
	}
	if r.Limit > 0 {
		parts = append(parts, r.limitReading())
	}
	return strings.Join(parts, "; ") + "." + r.caveats()
}

func (r *request) label(i int) string {
	switch o := r.outputs[i]; {
	case o.column != nil:
		return o.column.String()
	case o.metric != nil:
		return o.name
	default:
		return string(r.Grain)
	}
}

func (r *request) dateReading(dates []*layer.Column) string {
	text := "for all dates"
	if r.span != (calendar.Span{}) {
		text = "for " + r.span.String()
	}
	if len(dates) > 0 {
		text += " of " + layer.List(dates)
	}
	switch {
	case r.Comparison == "":
		return text
	case r.Grain == "":
		return text + ", compared with " + r.span.Back(r.step).String()
	case r.Comparison == xiwen.YearOnYear:
		return text + ", compared with a year before"
	default:
		return text + ", compared with the " + string(r.Grain) + " before"
	}
}

func (r *request) orderReading() string {
	terms := make([]string, len(r.order))
	for i, t := range r.order {
		if terms[i] = "lowest " + r.label(t.output); t.descending {
			terms[i] = "highest " + r.label(t.output)
		}
	}
	return strings.Join(terms, ", then ") + " first"
}

func (r *request) limitReading() string {
	var text strings.Builder
	fmt.Fprintf(&text, "the first %d", r.Limit)
	for n, i := range r.per {
		text.WriteString([]string{" in each ", " and "}[min(n, 1)] + r.label(i))
	}
	return text.String()
}

// caveats names what makes a right figure easy to misread.
func (r *request) caveats() string {
	var text string
	if r.Comparison != "" && r.span.Closed() && !r.Today.IsZero() && r.span.Last().After(r.Today) {
		text += " The period is not over, and the one that it is compared with is whole."
	}
	lowest := r.Limit > 0 && len(r.order) > 0 && !r.order[0].descending && r.order[0].output >= r.keys
	if r.keys > 0 && (lowest || slices.ContainsFunc(r.thresholds, func(t threshold) bool { return !strings.HasPrefix(t.test, ">") })) {
		text += " Groups that have no rows at all are not listed."
	}
	return text
}
