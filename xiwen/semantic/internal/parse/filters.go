package parse

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/sluice/sluice/xiwen"
	"github.com/sluice/sluice/xiwen/semantic/internal/compile"
	"github.com/sluice/sluice/xiwen/semantic/internal/layer"
)

// filter is a list of one column's values, in the tokens from start up to end.
type filter struct {
	start, end int
	column     *layer.Column
	values     []string
	excludes   bool
	// bound is the operator of a comparison with one number, as in 年龄大于60.
	bound xiwen.Operator
	// closed says that a word such as 以外 ends it.
	closed bool
	// either and apart say that "or" or "versus" is between the values.
	either, apart bool
}

func (f *filter) query() xiwen.Filter {
	q := xiwen.Filter{Field: f.column.String(), Operator: cmp.Or(f.bound, xiwen.In)}
	if f.excludes {
		q.Operator = xiwen.NotIn
	}
	for _, v := range f.values {
		q.Values = append(q.Values, xiwen.Value(v))
	}
	return q
}

func (r *reading) readFilters() *Decline {
	for _, i := range r.all(value, column) {
		var f *filter
		var why *Decline
		switch {
		case r.at(i).used:
		case r.is(i, value):
			f, why = r.readFilter(i)
		default:
			f = r.readBound(i)
		}
		if why != nil {
			return why
		}
		if f == nil {
			continue
		}
		for _, earlier := range r.filters {
			switch adjacent := earlier.end == f.start; {
			case earlier.column == f.column:
				return decline("it has two separate conditions on %s", f.column)
			case adjacent && r.adds(earlier, f):
				r.conjoin(f.start, and|also)
			case adjacent && !earlier.excludes && !f.excludes && r.at(f.start).gap&comma != 0 && (earlier.column.Table == f.column.Table || r.has(separately, summed)):
				return decline("%q and %q are values of different columns, and may be a list or two conditions", earlier.values[0], f.values[0])
			case adjacent && earlier.excludes && !earlier.closed && r.at(f.start).gap&particle == 0 && !r.resumes(f),
				adjacent && f.closed && !r.is(f.start, exclude) && r.at(f.start).gap&^comma == 0:
				return decline("it is not clear whether %q is part of what is left out", r.at(i).text)
			}
		}
		if t := r.at(f.start - 1); !t.used && t.gap&padding != 0 && strings.EqualFold(t.text, "by") && !r.is(f.end, metric) { // "placed by gold members"
			t.used, r.at(f.start).gap = true, r.at(f.start).gap|preposition
		}
		r.filters = append(r.filters, f)
	}
	for _, i := range r.all(other) {
		for _, f := range r.filters {
			if f.excludes && r.groupOn(f.column) != nil {
				r.use(i)
			} else if f.excludes && r.follows(i+1, column, 0) && r.at(i+1).column == f.column {
				r.use(i)
				r.at(i + 1).entire = true // 其他地区 is all that are left
			}
		}
	}
	for _, i := range r.all(locative) {
		// 3月中 is the middle of March, and the 下 of 下周 is not a place.
		text := r.at(i).text
		inTime := r.is(i-1, date) && !strings.ContainsAny(text, "上下") && (text != "中" || r.at(i+1).gap&comma != 0 || r.has(extreme, top))
		inPlace := r.is(i-1, value, column, noun) && (!strings.ContainsAny(text, "上下") || !r.follows(i+1, unit, 0) && !r.follows(i+1, periodic, 0))
		if r.at(i).gap == 0 && (inTime || inPlace) {
			r.use(i)
		}
	}
	return nil
}

// readBound reads a column of numbers and the number that it is compared with, or returns nil.
func (r *reading) readBound(i int) *filter {
	c, n := r.at(i).column, i+1
	if r.follows(n, operator, copula|preposition|padding) {
		n++
	} else if r.at(n).gap != copula {
		return nil
	}
	// A number with a unit or a sign may not be as the column stores it.
	if !r.follows(n, number, copula) || strings.Trim(r.at(n).text, "0123456789.,") != "" || c.Role != layer.Dimension || c.Dated || r.kindOf(c) != compile.Number {
		return nil
	}
	r.use(i, n-1, n)
	return &filter{start: i, end: n + 1, column: c, values: []string{r.at(n).value}, bound: r.at(n - 1).operator}
}

// adds reports whether the word between two conditions says that both must
// hold. In 华东和App it may not, but it does in "gender is male and level is gold".
func (r *reading) adds(earlier, f *filter) bool {
	states := func(f *filter) bool {
		return r.is(f.start, column) && (f.bound != "" || r.at(f.start+1).gap&copula != 0)
	}
	gap := r.at(f.start).gap
	return (!earlier.excludes || states(earlier)) && (gap&also != 0 || gap&and != 0 && !r.at(f.start).chinese() && states(earlier) && states(f))
}

// resumes reports whether a filter after a comma starts afresh, and cannot be one more item of the exclusion before it.
func (r *reading) resumes(f *filter) bool {
	gap := r.at(f.start).gap
	return gap&comma != 0 && (f.excludes || gap&(preposition|padding) != 0)
}

// readFilter reads the list of values that starts at i, with the words around it.
func (r *reading) readFilter(i int) (*filter, *Decline) {
	f := &filter{start: i, column: r.at(i).column}
	named, weak := false, false
	for range 2 { // 除了渠道 App, and 渠道不是 App
		if t := r.at(f.start - 1); t.used || r.at(f.start).gap&^(copula|padding|preposition|origin) != 0 {
			break
		} else if t.kind == exclude && !f.excludes {
			f.excludes, f.start = true, f.start-1
		} else if t.kind == column && t.column == f.column && r.at(f.start).gap&(preposition|origin) == 0 && (!f.excludes || isNegation(r.at(f.start))) {
			named, f.start = true, f.start-1
		}
	}
	for f.end = i; ; {
		t := r.at(f.end)
		if weak = weak || t.weak; !slices.Contains(f.values, t.value) {
			f.values = append(f.values, t.value)
		}
		for f.end += 1 + r.pointer(f.end+1, f); r.isTail(f.end, f.column); f.end++ {
			named = true
		}
		next := f.end
		if r.is(next, column, noun) && r.at(next).gap == 0 && r.at(next+2).gap == 0 && r.at(next+2).text == r.at(next).text {
			next++ // 男客户和女客户
		}
		compares := r.follows(next, versus, 0) && !r.at(next).chinese()
		if compares {
			next++
		}
		if !r.follows(next, value, comma|and|or|padding) || r.at(next).column != f.column {
			break
		}
		f.apart, f.either, f.end = f.apart || compares, r.conjoin(next, and|or)&or != 0 || f.either, next
	}
	if weak && !named {
		if r.doubt = decline("%q may or may not be a value of %s; name the column beside it", r.at(i).text, f.column); !r.at(i).rivals {
			return nil, r.doubt
		}
	}
	if r.follows(f.end, excluded, padding) {
		if f.excludes && isNegation(r.at(i-1)) {
			return nil, decline("%q is negated twice", r.at(i).text)
		}
		f.excludes, f.closed, f.end = true, true, f.end+1
	} else if f.excludes && r.follows(f.end, afterwards, 0) {
		f.closed, f.end = true, f.end+1
	}
	for k := f.start; k < f.end; k++ {
		r.use(k)
	}
	return f, nil
}

// isNegation tells "is not" from "apart from".
func isNegation(t *token) bool {
	return slices.Contains([]string{"不是", "不为", "不属于", "非", "!=", "<>", "not", "non"}, strings.ToLower(t.text))
}

// pointer returns how many tokens from i on only point back at a filter's values, as 这两个 does in 华东和华南这两个地区.
func (r *reading) pointer(i int, f *filter) int {
	end := i
	if r.follows(end, these, 0) {
		end++
	}
	if r.follows(end, number, 0) && r.at(end).value == strconv.Itoa(len(f.values)) && (len(f.values) > 1 || end > i) {
		end++
	}
	if end > i && r.follows(end, classifier, 0) {
		end++
	}
	if !r.isTail(end, f.column) {
		return 0
	}
	return end - i
}

// isTail reports whether token i only repeats which column the value before it is of, as 地区 does in 华东地区.
func (r *reading) isTail(i int, c *layer.Column) bool {
	t := r.at(i)
	return !t.used && t.gap&^padding == 0 && (t.kind == column && t.column == c || slices.Contains(t.partOf, c))
}

// settleLists decides whether several values, or several dates, are wanted together or each in a row of its own.
func (r *reading) settleLists() *Decline {
	apart := r.has(separately)
	together := r.has(total, summed) && !apart
	for _, f := range r.filters {
		if len(f.values) == 1 || f.excludes || r.groupOn(f.column) != nil {
			continue
		}
		// In 华东和华南各省, the values only say which provinces.
		scopes := slices.ContainsFunc(r.groups, func(g *group) bool { return g.column != nil && g.column.Table == f.column.Table && g.at == f.end+1 })
		switch {
		case (apart || f.apart) && !r.selective:
			r.groups = append(r.groups, &group{column: f.column})
			r.query.Dimensions = append(r.query.Dimensions, f.column.String())
		case apart || f.apart || !together && !f.either && !scopes:
			return decline(`%s may be wanted together or one by one; add 合计 or "combined", or 分别 or "respectively"`, strings.Join(f.values, " and "))
		}
	}
	if r.periods > 1 && r.query.Grain == "" && !together {
		first, _ := r.at(r.all(date)[0]).dates.span()
		if !apart && !r.has(versus) || r.selective || first.Grain() == "" {
			return decline(`the periods may be wanted together or one by one; give a range, or add 分别 or "respectively"`)
		}
		r.groups, r.query.Grain = append(r.groups, &group{grain: first.Grain()}), first.Grain()
	}
	if len(r.groups) > 0 || len(r.metrics) > 1 {
		r.use(r.all(separately)...)
	}
	return nil
}
