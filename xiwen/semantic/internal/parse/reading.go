package parse

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sluice/sluice/xiwen"
	"github.com/sluice/sluice/xiwen/semantic/internal/calendar"
	"github.com/sluice/sluice/xiwen/semantic/internal/compile"
	"github.com/sluice/sluice/xiwen/semantic/internal/layer"
)

// reading is one choice of senses, and the query that the rules make of it.
// Each rule marks the tokens that it accounts for.
type reading struct {
	tokens []token
	verbs  []verb
	query  xiwen.MetricQuery
	// doubt says why the reading cannot be the answer, though it is good enough to stop another.
	doubt  *Decline
	kindOf func(*layer.Column) compile.Kind

	metrics []*layer.Metric
	filters []*filter
	groups  []*group
	span    calendar.Span
	// periods counts the dates that were listed.
	periods int
	// selective says that a ranking or a threshold keeps only some groups.
	selective bool
	outside   token
}

// read returns how many rules it passed, and why it stopped.
func (r *reading) read(tokens []token) (int, *Decline) {
	if why := r.foldLinks(tokens); why != nil {
		return 0, why
	}
	rules := []func() *Decline{
		r.findMetrics, r.readGroups, r.readFilters, r.readNouns, r.readDates, r.readThresholds, r.readRanking,
		r.settleGroups, r.settleLists, r.readComparison, r.checkMetrics, r.checkUnits, r.checkVerbs, r.checkTotals,
		r.checkLeftovers, r.checkDefinitions,
	}
	for i, rule := range rules {
		if why := rule(); why != nil {
			return i + 1, why
		}
	}
	r.query.TimeRange = r.span.Range()
	for _, f := range r.filters {
		r.query.Filters = append(r.query.Filters, f.query())
	}
	return len(rules) + 1, nil
}

// foldLinks turns each link into a gap before the next token.
func (r *reading) foldLinks(tokens []token) *Decline {
	var pending gap
	entire := false
	for i, t := range tokens {
		// "What" asks for a ranking only before the thing ranked.
		if t.kind == which && strings.EqualFold(t.text, "what") && !slices.ContainsFunc(tokens[i+1:min(i+2, len(tokens))], isGroupable) {
			t = token{kind: link, gap: padding}
		}
		switch {
		case t.kind == link && i > 0 && maySpellName(tokens[i-1], t):
			return decline("%q is not understood", tokens[i-1].text+t.text)
		case t.kind == link:
			pending |= t.gap
		case t.kind == trades || t.kind == limits || t.kind == yields || t.kind == divides:
			t.gap = pending
			r.verbs, pending = append(r.verbs, verb{t, len(r.tokens)}), pending|padding
		case t.kind == whole && !entire:
			entire = true
		case entire && t.kind != column && t.kind != noun && t.kind != metric && t.kind != value:
			return decline(`what 所有 or "all" means before %q is not clear`, t.text)
		case pending&stop != 0 && len(r.tokens) > 0:
			return decline("it has more than one sentence")
		default:
			if last := r.at(len(r.tokens) - 1); t.kind == metric && last.text == "各" && pending == 0 { // 各退了多少钱
				last.kind = separately
			}
			t.gap, t.entire, pending, entire = pending, entire, 0, false
			r.tokens = append(r.tokens, t)
		}
	}
	if entire || pending&(preposition|origin|and|or|also) != 0 {
		return decline("it seems to be cut short")
	}
	return nil
}

func isGroupable(t token) bool { return t.kind == column || t.kind == unit }

// maySpellName reports whether two links of one Chinese character each could be a name, such as 有为.
func maySpellName(a, b token) bool {
	lone := func(t token) bool { return t.kind == link && t.chinese() && utf8.RuneCountInString(t.text) == 1 }
	return lone(a) && lone(b) && b.gap != padding && a.text+b.text != "的是" && a.text+b.text != "的有"
}

// at returns a token of no kind for an index out of range.
func (r *reading) at(i int) *token {
	if i < 0 || i >= len(r.tokens) {
		r.outside = token{}
		return &r.outside
	}
	return &r.tokens[i]
}

// is reports whether token i is of one of the kinds.
func (r *reading) is(i int, kinds ...kind) bool { return slices.Contains(kinds, r.at(i).kind) }

// follows reports whether token i is of the kind and has nothing before it but the allowed gaps.
func (r *reading) follows(i int, k kind, allowed gap) bool {
	return r.is(i, k) && r.at(i).gap&^allowed == 0
}

// all returns the indexes of the tokens of these kinds.
func (r *reading) all(kinds ...kind) []int {
	var found []int
	for i := range r.tokens {
		if r.is(i, kinds...) {
			found = append(found, i)
		}
	}
	return found
}

func (r *reading) has(kinds ...kind) bool { return r.all(kinds...) != nil }

// use accounts for the tokens at these indexes.
func (r *reading) use(indexes ...int) {
	for _, i := range indexes {
		r.at(i).used = true
	}
}

// conjoin accounts for the conjunctions before token i, and returns the gap as it was.
func (r *reading) conjoin(i int, conjunctions gap) gap {
	was := r.at(i).gap
	r.at(i).gap &^= conjunctions
	return was
}

func (r *reading) findMetrics() *Decline {
	for _, i := range r.all(metric) {
		if r.at(i).weak && !r.asksCount(i) {
			return decline("%q may be the rows themselves or their number", r.at(i).text)
		}
		if r.use(i); !slices.Contains(r.metrics, r.at(i).metric) {
			r.metrics = append(r.metrics, r.at(i).metric)
			r.query.Metrics = append(r.query.Metrics, r.at(i).metric.Name)
		}
	}
	if r.metrics == nil {
		return decline("it names no metric")
	}
	return nil
}

// asksCount reports whether the words around a noun make it a count, as in 订单最多 and "orders by channel".
func (r *reading) asksCount(i int) bool {
	most := func(k int) bool {
		return slices.Contains([]string{"最多", "最少", "most", "fewest", "least"}, strings.ToLower(r.at(k).text))
	}
	switch lead := r.lead(i); {
	case r.at(lead+1).gap == 0 && r.is(lead, howMany):
		return true
	case r.at(i).chinese():
		return most(i+1) && r.at(i+1).gap == 0 || r.follows(i+1, howMuch, copula) || r.follows(i+1, howMany, copula) || r.at(lead+1).gap == 0 && r.is(lead, howMuch)
	case r.at(lead+1).gap == 0 && (most(lead) || r.is(lead, total, periodic) || r.is(lead, by) && r.has(top) || r.is(i-1, number) && r.is(i-2, operator) || r.is(i-1, orMore)):
		return true
	default:
		return (r.follows(i+1, by, 0) || r.follows(i+1, per, 0)) && !r.has(listed, extreme, top, sorted, direction) && !strings.EqualFold(r.at(i+2).text, "date")
	}
}

// before returns the index of the token before a metric and its "total".
func (r *reading) before(i int) int {
	if r.is(i-1, total) {
		return i - 2
	}
	return r.lead(i)
}

// lead returns the index of the token before a metric. If that is the only one,
// it skips the dates and values that describe it, as in "by 2025 App revenue".
func (r *reading) lead(i int) int {
	for alone := len(r.all(metric)) == 1; alone && r.at(i).gap == 0 && r.is(i-1, date, value); {
		i--
	}
	return i - 1
}

// led returns the metric that token i leads, or a token of no kind.
func (r *reading) led(i int) *token {
	metrics := r.all(metric)
	if k := slices.IndexFunc(metrics, func(m int) bool { return r.lead(m) == i }); k >= 0 {
		return r.at(metrics[k])
	}
	return r.at(-1)
}

// checkMetrics wants the metrics in one list, so that every condition is about them all.
func (r *reading) checkMetrics() *Decline {
	indexes, last := r.all(metric), -1
	for _, i := range indexes {
		if r.at(i).ranks {
			continue
		}
		if subject := r.subject(); last < 0 && subject != nil && subject.at == i-1 && indexes[0] < i {
			r.conjoin(i, and) // 销售额最高的商品及其销量
		}
		if start := r.before(i) + 1; last >= 0 {
			if start != last+1 || r.conjoin(start, and)&(and|comma) == 0 && !r.isSpacedOut(last, i) || r.at(i).metric == r.at(last).metric {
				return decline("how %q relates to %q is not clear", r.at(i).text, r.at(last).text)
			}
		}
		last = i
	}
	for _, i := range r.all(value, date) {
		if indexes[0] < i && i < indexes[len(indexes)-1] && (r.selective || len(r.query.Order) == 0) {
			return decline("%q may apply to only one of the metrics", r.at(i).text)
		}
	}
	for _, i := range r.all(howMany) {
		m := r.led(i)
		if r.at(i).chinese() && i == len(r.tokens)-1 {
			m = r.at(indexes[len(indexes)-1])
		}
		if m.kind != metric || !countable(m) {
			return decline("%q asks for a count, which is not a metric here", r.at(i).text)
		}
		r.use(i)
	}
	for _, i := range r.all(howMuch) {
		if (r.is(i+1, nothing, total, compared) || r.led(i).kind == metric) && !r.has(operator, orMore) {
			r.use(i)
		}
	}
	return nil
}

// isSpacedOut reports whether a space stands for a comma between two tokens, as it does in Chinese.
func (r *reading) isSpacedOut(i, j int) bool {
	return r.at(j).spaced && r.at(j).gap == 0 && (r.at(i).chinese() || r.at(j).chinese())
}

// checkTotals accepts a word for "total" where it cannot mean adding up the rows or columns of the answer.
func (r *reading) checkTotals() *Decline {
	for _, i := range r.all(total, summed) {
		prefix := r.is(i, total) && r.follows(i+1, metric, particle)
		perGroup := strings.EqualFold(r.at(i).text, "sum of") && r.follows(i+1, metric, 0)
		switch {
		case prefix && r.selective && !r.at(i+1).ranks, !prefix && r.selective:
		case prefix && i > r.all(metric)[0] && !r.is(r.all(metric)[0]-1, total) && !r.at(i+1).ranks:
		case !prefix && len(r.metrics) > 1:
		case r.is(i, summed) && (len(r.groups) > 0 && !perGroup || !sums(r.metrics[0])):
		default:
			r.use(i)
		}
	}
	// With a month or a grain, 累计 is a running total.
	if r.query.Grain == "" && r.query.Comparison == "" && (r.span.Grain() == "" || r.span.Grain() == xiwen.Year) {
		r.use(r.all(cumulative)...)
	}
	return nil
}

// sums reports whether a metric's whole is the sum of its parts.
func sums(m *layer.Metric) bool {
	return !slices.ContainsFunc(m.Formula, func(p layer.Part) bool {
		return p.Divide || p.Measure != nil && (!p.Measure.Additive() || p.Measure.Distinct())
	})
}

func (r *reading) checkLeftovers() *Decline {
	for i, t := range r.tokens {
		switch {
		case !t.used:
			return decline("what %q means here is not clear", t.text)
		case t.gap&(and|or|also) != 0:
			return decline("how %q relates to %q is not clear", t.text, r.at(i-1).text)
		}
	}
	return nil
}

// checkDefinitions declines to ask a metric about rows that it leaves out by
// definition, which would give a zero that looks like a fact.
func (r *reading) checkDefinitions() *Decline {
	for _, m := range r.metrics {
		for _, measure := range m.Measures {
			for _, f := range r.filters {
				for _, c := range measure.Conditions(f.column) {
					emptied := !c.Except && !slices.ContainsFunc(c.Values, func(v string) bool { return !slices.Contains(f.values, v) })
					if f.bound != "" || f.excludes && emptied || !f.excludes && slices.ContainsFunc(f.values, func(v string) bool { return !c.Allows(v) }) {
						return decline("%s has its own condition on %s", m.Name, f.column)
					}
				}
			}
			for _, g := range r.groups {
				if g.column != nil && slices.ContainsFunc(measure.Conditions(g.column), func(c layer.Condition) bool { return !c.Except && len(c.Values) < 2 }) {
					return decline("%s has its own condition on %s", m.Name, g.column)
				}
			}
		}
	}
	return nil
}
