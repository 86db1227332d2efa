package parse

import (
	"slices"
	"strings"

	"github.com/sluice/sluice/xiwen"
	"github.com/sluice/sluice/xiwen/semantic/internal/compile"
	"github.com/sluice/sluice/xiwen/semantic/internal/layer"
	"github.com/sluice/sluice/xiwen/semantic/internal/lexicon"
)

// group is a column or a grain that the answer may be divided by.
type group struct {
	at     int
	column *layer.Column
	grain  xiwen.Grain
	// marker is the kind of word that asked for it, or nothing if it stands bare.
	marker kind
	// qualified marks a bare label that another word describes, and that may be only a noun.
	qualified bool
	// subject marks the group that a ranking or a threshold chooses among.
	subject bool
}

func (g *group) field() string {
	if g.column == nil {
		return "period"
	}
	return g.column.String()
}

func (r *reading) addGroup(i int, marker kind) *group {
	g := &group{at: i, column: r.at(i).column, grain: r.at(i).grain, marker: marker}
	r.groups = append(r.groups, g)
	r.use(i)
	return g
}

func (r *reading) groupOn(c *layer.Column) *group {
	if i := slices.IndexFunc(r.groups, func(g *group) bool { return g.column == c }); i >= 0 {
		return r.groups[i]
	}
	return nil
}

// readGroups takes the columns and units that a word such as 各 or "by" marks, and those listed after them.
func (r *reading) readGroups() *Decline {
	for _, i := range r.all(column, unit, periodic) {
		marker, start := nothing, i
		for r.is(start-1, each, by, per) && r.at(start).gap&^(padding|particle) == 0 {
			if start--; marker == nothing {
				marker = r.at(start).kind
			}
			r.use(start)
		}
		follows := len(r.groups) > 0 && r.groups[len(r.groups)-1].at == start-1
		qualifies := r.follows(i+1, value, copula) && r.at(i+1).column == r.at(i).column || r.is(i+1, exclude) && r.at(i+1).gap&copula != 0
		switch t := r.at(i); {
		case r.isOwnTime(t.column) && (r.is(i+1, date) || marker == by && r.has(date, unit, periodic)):
			r.use(i)
			continue
		case r.at(start).sorts && t.column != nil && lexicon.IsLabel(t.column):
			return decline("%q asks for kinds of %s, and does not say which column gives them", r.at(start).text, t.text)
		case marker == nothing && (r.follows(i+1, wise, 0) || r.follows(i+1, separately, 0) && r.at(i+1).text == "分布" && !r.is(i-1, value)),
			marker == nothing && t.kind == unit && t.chinese() && r.follows(i+1, trend, 0) && !r.is(i-1, number, classifier):
			marker = by
		case marker == nothing && t.kind == periodic:
			marker = periodic
		case marker == nothing && follows && t.gap&(and|comma) != 0 && !qualifies:
			marker = r.groups[len(r.groups)-1].marker
		case marker == nothing:
			continue
		case marker == per && t.column != nil && (lexicon.IsLabel(t.column) || t.column.Role != layer.Dimension):
			return decline(`"per %s" may mean an average; say "by %[1]s"`, t.text)
		}
		if follows {
			r.conjoin(start, and)
		}
		if r.addGroup(i, marker); r.follows(i+1, wise, 0) {
			if r.use(i + 1); r.is(i-1, taking) && r.at(i).gap == 0 {
				r.use(i - 1)
			}
		}
	}
	return nil
}

// isOwnTime reports whether a column is the one that dates every metric.
func (r *reading) isOwnTime(c *layer.Column) bool {
	return c != nil && !slices.ContainsFunc(r.metrics, func(m *layer.Metric) bool {
		return slices.ContainsFunc(m.Measures, func(measure *layer.Measure) bool { return measure.Time != c })
	})
}

// readNouns takes the columns, units and tables that are left. A noun adds
// nothing to the value or group that describes it, as in 华东客户.
func (r *reading) readNouns() *Decline {
	for _, i := range r.all(column, unit, noun) {
		t := r.at(i)
		if t.used {
			continue
		}
		described := r.describer(i)
		switch {
		case t.kind != noun:
			r.addGroup(i, nothing).qualified = t.column != nil && lexicon.IsLabel(t.column) && r.describes(described, t.column.Table)
		case slices.ContainsFunc(t.tables, func(table *layer.Table) bool { return r.describes(described, table) }) && r.isPhrase(i),
			described != nil && t.gap == 0 && r.is(i-1, column) && slices.Contains(t.partOf, described):
			r.use(i)
		}
	}
	return nil
}

// describer returns the column of the value or group that is next to token i.
func (r *reading) describer(i int) *layer.Column {
	for _, f := range r.filters {
		if f.end == i && r.at(i).gap&^particle == 0 && !f.closed || f.start == i+1 && r.at(i+1).gap&(preposition|origin) != 0 {
			return f.column
		}
	}
	if r.is(i-1, column) && r.at(i-1).used && r.at(i).gap&^particle == 0 {
		return r.at(i - 1).column
	}
	return nil
}

// describes reports whether a column is a property of a table's rows, and each measured row has one of those.
func (r *reading) describes(c *layer.Column, t *layer.Table) bool {
	return c != nil && layer.Reach(t)[c.Table] && !slices.ContainsFunc(r.metrics, func(m *layer.Metric) bool {
		return slices.ContainsFunc(m.Measures, func(measure *layer.Measure) bool { return !layer.Reach(measure.Base)[t] })
	})
}

// isPhrase reports whether the noun at i says what the metrics are of, and is not itself what is asked for.
func (r *reading) isPhrase(i int) bool {
	if r.has(listed) {
		return false
	}
	// "App orders refunded" ends in a verb.
	if r.at(i).chinese() && i < r.all(metric)[0] || r.follows(i+1, metric, particle|padding) && !r.at(i+1).ranks && !strings.HasSuffix(r.at(i+1).text, "ed") {
		return true
	}
	for _, f := range slices.Backward(r.filters) {
		if f.end == i {
			i = f.start
		}
	}
	// In "how many orders did App customers place", the question word has said what is asked for.
	asked := r.at(i).gap&padding != 0 && r.is(i-1, metric) && (r.has(howMany, howMuch) || strings.HasPrefix(strings.ToLower(r.at(i-1).text), "how many"))
	return r.at(i).gap&(preposition|origin) != 0 || r.is(i, exclude) || asked
}

// settleGroups decides on the bare groups that no ranking has taken.
func (r *reading) settleGroups() *Decline {
	groups := r.groups
	r.groups = nil
	for _, g := range groups {
		t := r.at(g.at)
		switch {
		case g.column != nil && g.column.Role == layer.Measured:
			return decline("%q is the column %s, which is not a metric", t.text, g.column)
		case g.column != nil && slices.ContainsFunc(groups, func(other *group) bool { return other.column == nil }) &&
			(g.column.Dated || r.kindOf(g.column) == compile.Temporal):
			return decline("it may want periods of %s, which is not the time of its metrics", g.column)
		case r.mayBeAgent(g):
			return decline(`"by %s" may be one total for them or a row for each; say "from" or "for each"`, t.text)
		case t.entire && g.marker == by && strings.EqualFold(r.at(g.at-1).text, "across") && !r.has(separately) && r.verbs == nil:
			if !r.has(total) || len(groups) > 1 {
				return decline(`"across all %s" may be one total or a row for each; say "total" or "by"`, t.text)
			}
			continue
		case g.marker != nothing || g.subject:
		case t.entire && g.column != nil && !g.qualified && r.has(listed, separately, total, summed):
			if !r.has(listed, separately) {
				continue // 所有渠道的总销售额
			}
		case g.qualified && r.isPhrase(g.at):
			continue
		case !r.headsMetric(g):
			return decline("it is not clear whether to group by %q; put 各 or \"by\" before it", t.text)
		}
		if same := r.groupOn(g.column); same != nil {
			return decline("%q and %q both divide the answer in the same way", r.at(same.at).text, t.text)
		}
		if r.groups = append(r.groups, g); g.column == nil {
			r.query.Grain = g.grain
		} else {
			r.query.Dimensions = append(r.query.Dimensions, g.field())
		}
	}
	for _, i := range r.all(listed) {
		if r.groups != nil || r.at(i).text != "名单" {
			r.use(i)
		}
	}
	return nil
}

// mayBeAgent reports whether a group may only say who acted, as in "orders by customers in 华东".
func (r *reading) mayBeAgent(g *group) bool {
	return g.column != nil && r.at(g.at).plural && lexicon.IsLabel(g.column) && strings.EqualFold(r.at(g.at-1).text, "by") &&
		slices.ContainsFunc(r.filters, func(f *filter) bool {
			return f.start == g.at+1 && f.column != g.column && layer.Reach(g.column.Table)[f.column.Table]
		})
}

// headsMetric reports whether a bare group is read with the word after it, as in 渠道销售额 and 月环比.
func (r *reading) headsMetric(g *group) bool {
	next := r.follows(g.at+1, metric, 0) || r.follows(g.at+1, total, 0)
	if g.column == nil {
		return r.at(g.at).chinese() && !strings.HasPrefix(r.at(g.at+1).text, "平均") && (next || r.follows(g.at+1, compared, 0))
	}
	afterValue := slices.ContainsFunc(r.filters, func(f *filter) bool { return f.end == g.at })
	return next && g.column.Sync && !lexicon.IsLabel(g.column) && !afterValue
}
