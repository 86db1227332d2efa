package parse

import (
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/lazy"
	"github.com/sluice/sluice/xiwen/semantic/internal/layer"
)

// verb is a word that was folded away just before the token at next.
type verb struct {
	token
	next int
}

// checkVerbs declines a verb that says more than the query does.
func (r *reading) checkVerbs() *Decline {
	for _, v := range r.verbs {
		if !r.repeats(v) {
			return decline("what %q means here is not clear", v.text)
		}
	}
	return nil
}

func (r *reading) repeats(v verb) bool {
	metrics := r.all(metric)
	switch {
	case strings.EqualFold(v.text, "place") && (v.next <= metrics[0] || v.gap != 0): // a command, or a noun
		return false
	case v.kind == trades:
		return !r.choosesRows(v) && !slices.ContainsFunc(r.metrics, func(m *layer.Metric) bool { return !measuresTrade(m) })
	case v.kind == limits: // "buyers only on App" bought nowhere else
		return !slices.ContainsFunc(r.metrics, func(m *layer.Metric) bool { return !sums(m) }) || v.next == 0 && v.chinese()
	case strings.EqualFold(v.text, "down") && !strings.EqualFold(r.verbs[0].text, "break"):
		return false
	case v.kind == yields: // after its metric, 贡献 is a share and 完成 is about a target
		return v.next <= metrics[len(metrics)-1] && v.gap&copula == 0 && !r.choosesRows(v) && (v.text != "完成" || r.is(v.next, howMuch)) ||
			v.text == "贡献" && r.is(v.next, extreme)
	case v.text == "把" || v.text == "将": // later on, 将 is the future
		return v.next == 0 && r.at(0).gap&copula == 0 && len(r.groups) > 0
	case v.text == "分" || v.text == "分类": // elsewhere they may be a unit and a column
		return v.gap == 0 && slices.ContainsFunc(r.groups, func(g *group) bool { return g.marker == by && g.at == v.next-1 }) && !r.follows(v.next, column, padding) && !r.follows(v.next, unit, padding)
	default:
		return len(r.groups) > 0
	}
}

var (
	tradeNames    = lazy.Regexp(`(?i)销[售量]|成交|订单|下单|购买|sales|sold|revenue|order|buyer`)
	reversalNames = lazy.Regexp(`(?i)退|取消|refund|return|cancel`)
)

// measuresTrade reports whether a metric is of what was sold, dated by the sale alone.
func measuresTrade(m *layer.Metric) bool {
	return isCalled(m, tradeNames) && !isCalled(m, reversalNames) &&
		!slices.ContainsFunc(m.Measures, func(measure *layer.Measure) bool { return measure.Time != m.Measures[0].Time })
}

// choosesRows reports whether a verb is in a clause about a noun. 购买手机的客户的销售额 is all that those customers spent.
func (r *reading) choosesRows(v verb) bool {
	if !v.chinese() {
		return v.next > 1 && (r.is(v.next-1, which) || r.is(v.next-1, column, noun) && v.gap&preposition != 0)
	}
	for i := v.next; i < len(r.tokens) && !r.is(i, metric); i++ {
		if r.is(i, column, noun, value) && r.at(i).gap&particle != 0 {
			return true
		}
	}
	return false
}
