package parse

import (
	"slices"
	"strconv"

	"github.com/sluice/sluice/internal/lazy"
	"github.com/sluice/sluice/xiwen"
)

// readThresholds takes a metric, an operator and a number, as in 销售额超过100万的地区
// and "customers with more than 30 orders".
func (r *reading) readThresholds() *Decline {
	for _, i := range r.all(metric) {
		op, n := r.findThreshold(i)
		if op < 0 || r.at(n).used {
			continue
		}
		if r.follows(n+1, unit, 0) || r.follows(n+1, column, 0) && !r.at(n+1).chinese() {
			return decline("%q may count %q, and not the metric", r.at(n).text, r.at(n+1).text)
		}
		if r.use(op, n); len(r.all(metric)) > 1 || r.has(extreme, top) {
			return decline("a threshold can be read only on a question's one metric, with no ranking")
		}
		if why := r.chooseSubject(r.at(op)); why != nil {
			return why
		}
		if slices.ContainsFunc(r.groups, func(g *group) bool { return g.column == nil && !g.subject }) {
			return decline("%q may have to hold in every period or in any", r.at(op).text)
		}
		r.at(i).ranks, r.selective = true, true
		r.query.Filters = append(r.query.Filters, xiwen.Filter{Field: r.at(i).metric.Name, Operator: r.at(op).operator, Values: []xiwen.Value{xiwen.Value(r.at(n).value)}})
		r.use(r.all(which)...)
	}
	return nil
}

// findThreshold returns the indexes of the operator and the number that go with a metric, or -1.
func (r *reading) findThreshold(i int) (op, n int) {
	trails := !r.at(i).chinese() && r.at(i).gap&^preposition == 0 && r.is(i-3, column, unit) && r.at(i-2).gap != 0
	switch {
	case r.is(i+1, operator) && r.follows(i+2, number, padding):
		return i + 1, i + 2
	case r.is(i+1, number) && r.follows(i+2, orMore, 0):
		return i + 2, i + 1
	case trails && r.is(i-2, operator) && r.follows(i-1, number, 0):
		return i - 2, i - 1
	case trails && r.is(i-2, number) && r.follows(i-1, orMore, 0):
		return i - 1, i - 2
	default:
		return -1, -1
	}
}

func (r *reading) subject() *group {
	if i := slices.IndexFunc(r.groups, func(g *group) bool { return g.subject }); i >= 0 {
		return r.groups[i]
	}
	return nil
}

// chooseSubject finds the one bare group that a word chooses among. A label
// that may be a noun is taken only when there is no other.
func (r *reading) chooseSubject(word *token) *Decline {
	bare := slices.DeleteFunc(slices.Clone(r.groups), func(g *group) bool { return g.marker != nothing })
	if plain := slices.DeleteFunc(slices.Clone(bare), func(g *group) bool { return g.qualified }); len(plain) > 0 {
		bare = plain
	}
	if len(bare) != 1 || bare[0].qualified && bare[0].at < slices.MaxFunc(r.groups, func(a, b *group) int { return a.at - b.at }).at {
		return decline("it is not clear what %q chooses among", word.text)
	}
	bare[0].subject = true
	return nil
}

// readRanking takes an order, and the number of places wanted.
func (r *reading) readRanking() *Decline {
	words := r.all(extreme, top, sorted, direction)
	if words == nil {
		return nil
	}
	r.use(words...)
	term, why := r.readOrder(words)
	if why != nil {
		return why
	}
	if r.query.Order = []xiwen.OrderTerm{term}; !r.has(extreme, top) {
		return r.readSort(words)
	}
	r.selective = true
	word := r.all(extreme, top)[0]
	if len(r.groups) == 1 && r.groups[0].marker != periodic && r.is(word, top) && r.groups[0].at < word {
		r.groups[0].subject = true // 各地区销售额前3名
	} else if why := r.chooseSubject(r.at(word)); why != nil {
		return why
	}
	subject := r.subject()
	if why := r.checkRivals(); why != nil {
		return why
	}
	if subject.column == nil && r.span.Grain() == subject.grain {
		return decline("it ranks one %s against no other", subject.grain)
	}
	for _, g := range r.groups {
		// "The top region's sales in each month" is not the top region of each month.
		leads := g.at < min(word, subject.at) && (r.at(word).chinese() || g.at < r.all(metric)[0])
		trails := !r.at(word).chinese() && word < r.all(metric)[0] && r.at(r.all(metric)[0]).ranks
		switch {
		case g == subject || g.qualified:
		case g.marker != each || len(r.all(metric)) > 1 || !leads && !trails:
			return decline("it is not clear whether the ranking is within each %q or overall", r.at(g.at).text)
		default:
			r.query.LimitPer = append(r.query.LimitPer, g.field())
		}
	}
	return r.readPlaces(subject)
}

var desirable = lazy.Regexp(`(?i)^(净?(销量|销售(总?额|数量)|成交额|收入|营收|利润)|(平均)?评分|(net )?(sales|revenue|profit|gmv|units( sold)?)|(average )?rating)$`)

// readOrder finds which metric is ranked, and which way.
func (r *reading) readOrder(words []int) (xiwen.OrderTerm, *Decline) {
	var ranked []string
	for _, i := range r.all(metric) {
		t, before := r.at(i), r.before(i)
		marked := r.is(before, by) && !r.at(before).used
		if marked {
			r.use(before)
			r.conjoin(before, and)
		}
		// "The best month for revenue".
		marked = marked || r.is(before-1, extreme) && isGroupable(*r.at(before)) && r.at(before+1).gap == preposition && !t.chinese()
		if marked || r.is(before, extreme) && r.at(before+1).gap&^particle == 0 || slices.Contains(words, i+1) && r.at(i+1).gap&(comma|and|preposition|origin) == 0 {
			if t.ranks = true; !slices.Contains(ranked, t.metric.Name) {
				ranked = append(ranked, t.metric.Name)
			}
			if r.is(i+1, metric) && r.at(i+1).gap&(and|comma) != 0 || r.is(before, metric) && r.at(before+1).gap&(and|comma) != 0 {
				return xiwen.OrderTerm{}, decline("it ranks by more than one metric")
			}
		}
	}
	if ranked == nil && !r.has(extreme) {
		ranked = r.query.Metrics
	}
	if len(ranked) != 1 {
		return xiwen.OrderTerm{}, decline("it is not clear which metric %q is about", r.at(words[0]).text)
	}
	for _, i := range r.all(metric) {
		if t := r.at(i); t.metric.Name == ranked[0] && !desirable().MatchString(t.text) && slices.ContainsFunc(words, func(k int) bool { return r.at(k).judges }) {
			return xiwen.OrderTerm{}, decline("it is not known whether more or less of %q is better", t.text)
		}
	}
	stated, tops := r.all(extreme, direction), r.all(top)
	for _, i := range r.all(sorted, direction) {
		r.conjoin(i, and)
	}
	ascending := slices.ContainsFunc(words, func(i int) bool { return r.at(i).ascending })
	// 前 counts from whichever end is named, but "top" and 后 have ends of their own.
	clash := len(tops) == 1 && len(stated) == 1 && (r.at(tops[0]).ascending && (r.is(stated[0], direction) || !r.at(stated[0]).ascending) ||
		!r.at(tops[0]).chinese() && r.is(stated[0], direction) && ascending)
	if len(stated) > 1 || len(tops) > 1 || clash {
		return xiwen.OrderTerm{}, decline("it ranks in more than one way")
	}
	return xiwen.OrderTerm{Field: ranked[0], Descending: !ascending}, nil
}

// readSort checks an order that keeps every row.
func (r *reading) readSort(words []int) *Decline {
	for _, g := range r.groups {
		// 按月份排序 and "sorted by month" order by the group.
		byMetric := r.follows(g.at+2, by, 0) && r.at(g.at+3).ranks
		if g.marker == by && (r.follows(g.at+1, sorted, padding) && !byMetric || r.follows(g.at+1, direction, padding) && r.at(g.at).chinese() || r.is(g.at-2, sorted)) {
			return decline("it may be sorted by %q or by the metric", r.at(g.at).text)
		}
	}
	switch {
	case r.selective:
	case len(r.groups) == 1 && r.groups[0].marker == nothing:
		r.groups[0].subject = true
	case len(r.groups) == 0 || slices.ContainsFunc(r.groups, func(g *group) bool { return g.marker == nothing }):
		return decline("it is not clear what %q puts in order", r.at(words[0]).text)
	}
	return r.checkRivals()
}

// checkRivals declines to rank one value against nothing, which would always put it first.
func (r *reading) checkRivals() *Decline {
	for _, f := range r.filters {
		if g := r.groupOn(f.column); g != nil && len(f.values) == 1 && !f.excludes {
			return decline("it asks for the place of %q, which is not a metric", f.values[0])
		}
	}
	return nil
}

// readPlaces finds how many groups a ranking keeps.
func (r *reading) readPlaces(subject *group) *Decline {
	var counts []string
	for _, i := range r.all(top) {
		switch t := r.at(i); {
		case t.value != "" && r.follows(i+1, unit, 0):
			return decline("%q may be a ranking or a date", t.text+r.at(i+1).text)
		case t.value != "":
			counts = append(counts, t.value)
		case t.text == "后" && slices.ContainsFunc(r.filters, func(f *filter) bool { return f.excludes && f.end == i }):
			return decline("%q may end the exclusion or begin a ranking", t.text)
		case t.text == "最后" && !r.is(i-1, sorted, metric):
			return decline("%q may be the lowest or the latest", t.text)
		case t.text == "最后" && r.is(i-1, sorted) && !r.is(i+1, number):
			counts = append(counts, "1")
		case t.chinese() && !r.follows(i+1, number, 0):
			return decline("what %q means here is not clear", t.text)
		}
	}
	for _, i := range r.all(number) {
		if r.at(i).used {
			continue
		}
		next := i + 1
		if r.follows(next, classifier, 0) {
			r.use(next)
			next++
		}
		heads := r.at(next).gap == 0 && (next == subject.at || r.is(next, extreme) || next > i+1 && r.is(next, nothing) && r.is(i-1, extreme))
		if announced := r.is(i-1, top, which) && r.at(i).gap == 0; !heads && !announced {
			continue
		}
		r.use(i)
		counts = append(counts, r.at(i).value)
		// 前3个月 is a time unless the question has said what the months are first in.
		if subject.column == nil && heads && r.at(next).chinese() && !r.is(i-1, which, extreme) && !r.is(i-2, extreme) {
			return decline("%q may be a ranking or a length of time", r.at(i).text+r.at(subject.at).text)
		}
	}
	plural := r.at(subject.at).plural || r.at(subject.at).entire && !r.is(subject.at+1, locative) || slices.ContainsFunc(r.all(which), func(i int) bool { return r.at(i).plural })
	if r.use(r.all(which)...); counts == nil && !plural && subject.marker == nothing {
		counts = []string{"1"}
	}
	if len(slices.Compact(counts)) == 1 {
		r.query.Limit, _ = strconv.Atoi(counts[0])
	}
	if r.query.Limit < 1 {
		return decline("it does not say how many places are wanted")
	}
	return nil
}
