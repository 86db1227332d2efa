package parse

import (
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/lazy"
	"github.com/sluice/sluice/xiwen/semantic/internal/layer"
)

const moneyMarks = "元钱$"

var (
	moneyNames = lazy.Regexp(`(?i)额|费|价|收入|利润|成本|revenue|amount|fee|price|cost|value|profit|gmv`)
	// unitNames gives, for the marks of each unit, what a metric in that unit is called.
	unitNames = []struct {
		marks string
		names lazy.Pattern
	}{
		{moneyMarks, moneyNames},
		{"件台", lazy.Regexp(`(?i)销量|件数|台数|(销售|商品|产品)数量|unit|quantit|item`)},
		{"人", lazy.Regexp(`(?i)人[数次]|[客用]户数|会员数|buyer|customer|user|people`)},
		{"单笔", lazy.Regexp(`(?i)单[数量]|笔数|(order|transaction)(s|.count)`)},
	}
)

var countNames = lazy.Regexp(`(?i)unit|item|quantit|量|数|\b(night|hour|minute|click|impression|view|seat)s$`)

// countable reports whether "how many" of a metric is the metric itself.
func countable(t *token) bool {
	return len(t.metric.Formula) == 1 && t.metric.Measures[0].Counts() || countNames().MatchString(t.text)
}

func isCalled(m *layer.Metric, names lazy.Pattern) bool {
	return slices.ContainsFunc(m.Names(), names().MatchString)
}

var rateNames = lazy.Regexp(`(?i)率|占比|比例|rate|ratio|share|margin`)

// isFraction reports whether a metric is a rate of which 1 is 100%: a count
// over a count or a sum over a sum, with no 100 to scale it.
func isFraction(m *layer.Metric) bool {
	scales := func(p layer.Part) bool {
		return strings.Contains(p.Text, "100") || strings.Contains(p.Text, ".01") || p.Is("1e2")
	}
	return isCalled(m, rateNames) && !slices.ContainsFunc(m.Formula, scales) &&
		slices.ContainsFunc(m.Formula, func(p layer.Part) bool { return p.Divide }) &&
		!slices.ContainsFunc(m.Measures, func(measure *layer.Measure) bool {
			return !measure.Additive() || measure.Counts() != m.Measures[0].Counts() || slices.ContainsFunc(measure.SQL, scales)
		})
}

// checkUnits declines a unit that is not the metric's, as in 销量是多少钱, where another metric is meant.
func (r *reading) checkUnits() *Decline {
	for _, i := range r.all(number, howMuch, howMany) {
		t := r.at(i)
		if strings.HasSuffix(t.text, "%") && (r.query.Limit > 0 || !isFraction(r.metrics[0])) {
			return decline("it is not clear what %q is a share of", t.text)
		}
		for _, u := range unitNames {
			// In a ranking, 3件 counts the places.
			if !strings.ContainsAny(t.text, u.marks) || t.kind == number && r.query.Limit > 0 && u.marks != moneyMarks {
				continue
			}
			for _, m := range r.metrics {
				if !isCalled(m, u.names) {
					return decline("%q may not be in the unit of %s", t.text, m.Name)
				}
			}
		}
	}
	return nil
}
