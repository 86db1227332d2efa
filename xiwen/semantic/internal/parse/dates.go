package parse

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/sluice/sluice/internal/lazy"
	"github.com/sluice/sluice/xiwen"
	"github.com/sluice/sluice/xiwen/semantic/internal/calendar"
	"github.com/sluice/sluice/xiwen/semantic/internal/phrase"
)

// moment is one named period. Its year, and a day's month, are zero if they were not said.
type moment struct {
	year, month, day int
	length           calendar.Step
}

func momentOf(s calendar.Span) moment {
	return moment{s.From.Year(), int(s.From.Month()), s.From.Day(), s.Length()}
}

// span fails for a moment that is incomplete or does not exist.
func (m moment) span() (calendar.Span, bool) {
	from := calendar.Date(m.year, m.month, m.day)
	exists := m.year > 0 && from.Year() == m.year && int(from.Month()) == m.month && from.Day() == m.day
	return calendar.Span{From: from, Until: from.AddDate(0, m.length.Months, m.length.Days)}, exists && m.length != calendar.Step{}
}

func (m moment) isYear() bool { return m.length.Months == 12 }

// dates is a phrase that names a span of time.
type dates struct {
	first, last moment
	// before and after ask for all time on that side of the moment, and until and since for the moment too.
	before, after, until, since bool
	// toDate says that the span stops at today.
	toDate bool
	// vague says why the phrase has no one meaning.
	vague string
}

// within fills in what the phrase left unsaid from another that it follows or precedes.
func (d dates) within(m moment) dates {
	for _, own := range []*moment{&d.first, &d.last} {
		if own.year == 0 && (own.month != 0 || m.length.Days > 0) {
			own.year, own.month = m.year, cmp.Or(own.month, m.month)
		}
	}
	return d
}

func (d dates) span() (calendar.Span, bool) {
	first, firstExists := d.first.span()
	last, lastExists := d.last.span()
	s := calendar.Span{From: first.From, Until: last.Until}
	switch {
	case d.before:
		s = calendar.Span{Until: s.From}
	case d.after:
		s = calendar.Span{From: s.Until}
	case d.until:
		s = calendar.Span{Until: s.Until}
	case d.since:
		s = calendar.Span{From: s.From}
	}
	return s, firstExists && lastExists && !last.From.Before(first.From) && !last.Until.Before(first.Until)
}

// The patterns below match keys, which have a space only between two words or two numbers.
var pieces = strings.NewReplacer(
	"YEAR", `(?P<year>(?:19|20)[0-9][0-9])`,
	"HANYR", `(?:(?P<year>(?:19|20)[0-9][0-9]|[一二][〇零一二三四五六七八九]{3}|[2-9][0-9])年度?|(?P<year>今年|本年度?|去年|上一?年度?|前年|明年))`,
	"ENGYR", `(?P<year>(?:19|20)[0-9][0-9]|this year|last year|next year|(?:the )?(?:current|previous) year)`,
	"MONTH", `(?P<month>`+strings.Join(slices.Sorted(maps.Keys(phrase.Months)), "|")+`)\.?`,
	"DAY", `(?P<day>[0-9][0-9]?)(?:st|nd|rd|th)?`,
	"MM", `(?P<month>[0-9][0-9]?)`,
	"DD", `(?P<day>[0-9][0-9]?)`,
	"NUM", numeral,
	"WHOLE", wholeNumber,
	"OF", `(?: ?of| ?in|,|-)? ?`,
	"TO", `(?:到|至|-|~)`,
)

func patterns(list ...string) []lazy.Pattern {
	compiled := make([]lazy.Pattern, len(list))
	for i, pattern := range list {
		compiled[i] = longest(pieces.Replace(pattern))
	}
	return compiled
}

var (
	moments = patterns(
		`HANYR(?:全年|一?整年|这?一年|当年)?|YEAR(?:全年|一?整年|这一年)|(?:(?:the )?(?:full |calendar |whole )?year(?: of)?|all of|the whole of)?YEAR|ENGYR`,
		`(?:HANYR的?|YEAR)?(?P<month>NUM|元)月份?(?:(?P<day>NUM)[日号](?:当天|当日|这一?天|那天)?|当月|整月)?|(?P<day>NUM)[日号]`,
		`(?:HANYR的?|YEAR)?(?P<month>NUM)月(?P<day>NUM)TO(?P<lastDay>NUM)[日号]`,
		`HANYR的?(?:(?P<quarter>首)个?季度?|最后(?P<final>NUM)个?(?P<of>月|季度))`,
		`YEAR(?P<month>[01][0-9])(?P<day>[0-3][0-9])`,
		`MM/YEAR|MM/(?P<day>1[3-9]|[23][0-9])/YEAR|(?P<day>1[3-9]|[23][0-9])/MM/YEAR`,
		`(?:(?P<quarter>[1-4])q|quarter(?P<quarter>[1-4])|(?P<half>[12])h)OFENGYR|q(?P<quarter>[1-4])'(?P<year>[0-9][0-9])`,
		`(?:the )?(?:last|final) ?(?:(?P<final>WHOLE) ?)?(?P<of>month|quarter)s? of ?ENGYR`,
		`MONTHDAY(?:TO|to)(?P<lastDay>[0-9][0-9]?)(?:st|nd|rd|th)?OFENGYR`,
		`(?:HANYR的?|YEAR)?(?:(?P<quarter>NUM)季度|第(?P<quarter>NUM)个?季度?|(?P<quarter>[1-4一二三])季|(?P<half>上|下)半年)`,
		`(?:HANYR的?|YEAR)?(?:(?P<month>NUM)TO(?P<lastMonth>NUM)月份?|第?(?P<quarter>NUM)TO第?(?P<lastQuarter>NUM)季度)`,
		`HANYR的?[前头](?:(?P<lastMonth>NUM)个?月|(?P<lastQuarter>NUM)个?季度)`,
		`YEAR-MM(?:-DD)?|YEAR/MM(?:/DD)?|YEAR\.MM(?:\.DD)?`,
		`YEAR[-/.]MM(?:TO(?P<lastMonth>[0-9][0-9]?))?月份?`,
		`(?:HANYR的?|YEAR-?)?(?:q(?P<quarter>[1-4])|h(?P<half>[12]))`,
		`(?:q(?P<quarter>[1-4])|h(?P<half>[12]))OFENGYR`,
		`(?:the ?)?(?:(?P<quarter>first|second|third|fourth|1st|2nd|3rd|4th) quarter|(?P<half>first|second|1st|2nd) half)(?:OFENGYR)?`,
		`(?:the )?first ?(?:(?P<lastMonth>WHOLE) ?months|(?P<lastQuarter>WHOLE) ?quarters)OFENGYR`,
		`(?:the month of )?MONTH(?:OFENGYR)?|YEARMONTH`,
		`(?:MONTHDAY|DAY(?: ?of)? ?MONTH)(?:OFENGYR)?`,
	)
	rolling  = patterns(`(?:最近|近|过去)的?(?P<n>NUM|半)个?(?P<unit>天|日|周|月|季度|年)|(?:over )?(?:the )?(?:last|past) ?(?P<n>WHOLE) ?(?P<unit>day|week|month|quarter|year)s?`)[0]
	toDate   = patterns(`(?:(?P<year>ytd|year to date|年初至今|今年年初至今|今年到目前为止|this year so far|so far this year)|(?P<month>mtd|month to date)|(?P<quarter>qtd|quarter to date))`)[0]
	opening  = patterns(`从|自|自从|from ?|between ?|since ?|before ?|prior to ?|after ?`)[0]
	joining  = patterns(`(?:年?初|开始|起)?TO| ?(?:to|through|until|and) ?|和|与`)[0]
	closing  = patterns(`之间|期间|间|以来|至今|到现在|起|开始|以前|之前|及[以之][前后]|年?[底末](?:为?止)?|为?止| ?onwards?| ?to date| ?inclusive`)[0]
	ordinals = map[string]int{"first": 1, "second": 2, "third": 3, "fourth": 4, "1st": 1, "2nd": 2, "3rd": 3, "4th": 4, "首": 1, "元": 1, "上": 1, "下": 2}
	years    = map[string]int{"前年": -2, "去年": -1, "last year": -1, "今年": 0, "本年": 0, "本年度": 0, "this year": 0, "明年": 1, "next year": 1,
		"上年": -1, "上一年": -1, "上年度": -1, "上一年度": -1, "previous year": -1, "current year": 0}
)

var relative = []struct {
	grain  xiwen.Grain
	offset int
	words  []string
}{
	{xiwen.Day, 0, []string{"今天", "今日", "today"}},
	{xiwen.Day, -1, []string{"昨天", "昨日", "yesterday"}},
	{xiwen.Day, -2, []string{"前天"}},
	{xiwen.Week, 0, []string{"本周", "这周", "这一周", "this week"}},
	{xiwen.Week, -1, []string{"上周", "上一周", "上星期", "上个星期", "last week", "previous week"}},
	{xiwen.Month, 0, []string{"本月", "这个月", "这月", "this month", "current month"}},
	{xiwen.Month, -1, []string{"上月", "上个月", "上一个月", "上月份", "last month", "previous month"}},
	{xiwen.Month, -2, []string{"上上个月", "上上月"}},
	{xiwen.Quarter, 0, []string{"本季度", "这个季度", "这季度", "本季", "this quarter", "current quarter"}},
	{xiwen.Quarter, -1, []string{"上季度", "上个季度", "上一季度", "上一个季度", "上季", "last quarter", "previous quarter"}},
}

// fields returns the named groups that match at the start of key, and the length of the match.
func fields(pattern lazy.Pattern, key string) (map[string]string, int) {
	re := pattern()
	m := re.FindStringSubmatch(key)
	if m == nil {
		return nil, 0
	}
	named := map[string]string{}
	for i, name := range re.SubexpNames() {
		named[name] = cmp.Or(named[name], m[i])
	}
	return named, len(m[0])
}

// dateReader finds dates in keys. Each method maps the lengths of the phrases that start a key to their meanings.
type dateReader struct{ today time.Time }

func (r dateReader) moments(key string) map[int]moment {
	found := map[int]moment{}
	for _, re := range moments {
		if f, length := fields(re, key); f != nil {
			found[length] = r.moment(f)
		}
	}
	for _, entry := range relative {
		for _, word := range entry.words {
			if strings.HasPrefix(key, word) {
				found[len(word)] = momentOf(calendar.Period(r.today, entry.grain, entry.offset))
			}
		}
	}
	return found
}

func (r dateReader) moment(f map[string]string) moment {
	n := func(name string) int {
		return cmp.Or(ordinals[f[name]], phrase.Months[f[name]], count(f[name]))
	}
	m := moment{month: 1, day: 1}
	if offset, ok := years[strings.TrimPrefix(f["year"], "the ")]; ok {
		m.year = r.today.Year() + offset
	} else {
		for _, digit := range f["year"] {
			m.year = m.year*10 + max(count(string(digit)), 0)
		}
		// Two digits are a year only if it is a recent one.
		if ago := r.today.Year() - 2000 - m.year; len(f["year"]) == 2 && 0 <= ago && ago <= 5 {
			m.year += 2000
		} else if len(f["year"]) == 2 {
			return moment{year: m.year}
		}
	}
	months, first, last := 12, 1, 1
	switch {
	case f["lastDay"] != "":
		if _, exists := (moment{m.year, n("month"), n("lastDay"), calendar.Step{Days: 1}}).span(); !exists {
			return moment{year: m.year, month: n("month")}
		}
		return moment{m.year, n("month"), n("day"), calendar.Step{Days: max(n("lastDay")-n("day")+1, 0)}}
	case f["of"] != "":
		length := count(cmp.Or(f["final"], "1"))
		if f["of"] == "季度" || f["of"] == "quarter" {
			length *= 3
		}
		if 1 <= length && length <= 12 {
			m.month, m.length.Months = 13-length, length
		}
		return m
	case f["day"] != "":
		return moment{m.year, max(n("month"), 0), n("day"), calendar.Step{Days: 1}}
	case f["half"] != "":
		months, first, last = 6, n("half"), n("half")
	case f["quarter"]+f["lastQuarter"] != "":
		months, first, last = 3, n("quarter"), n("lastQuarter")
	case f["month"]+f["lastMonth"] != "":
		months, first, last = 1, n("month"), n("lastMonth")
	}
	if f["month"]+f["quarter"] == "" {
		first = max(first, 1)
	} else if f["lastMonth"]+f["lastQuarter"] == "" {
		last = first
	}
	if 1 <= first && first <= last && last <= 12/months {
		m.month, m.length.Months = (first-1)*months+1, (last-first+1)*months
	}
	return m
}

func (r dateReader) phrases(key string) map[int]dates {
	found := map[int]dates{}
	today := momentOf(calendar.Period(r.today, xiwen.Day, 0))
	if f, length := fields(rolling, key); f != nil {
		found[length] = r.rolling(count(f["n"]), f["unit"], today)
	}
	if f, length := fields(toDate, key); f != nil {
		for _, grain := range []xiwen.Grain{xiwen.Year, xiwen.Quarter, xiwen.Month} {
			if f[string(grain)] != "" {
				found[length] = dates{first: momentOf(calendar.Period(calendar.Period(r.today, grain, 0).From, xiwen.Day, 0)), last: today, toDate: true}
			}
		}
	}
	opener := opening().FindString(key)
	for length, first := range r.moments(key[len(opener):]) {
		end, word := len(opener)+length, strings.TrimSpace(opener)
		closer := closing().FindString(key[end:])
		if d, ok := oneMoment(word, first, "", today); ok {
			found[end] = d
		}
		if d, ok := oneMoment(word, first, strings.TrimSpace(closer), today); ok {
			found[end+len(closer)] = d
		}
		r.ranges(found, key, end, word, first)
	}
	return found
}

func (r dateReader) rolling(n int, unit string, today moment) dates {
	days := n * map[string]int{"天": 1, "日": 1, "day": 1, "周": 7, "week": 7}[unit]
	if n < 1 || n > 10_000 || days == 0 {
		return dates{vague: "may mean whole periods or the time up to today; name the months, or a number of days"}
	}
	return dates{first: momentOf(calendar.Period(r.today, xiwen.Day, 1-days)), last: today}
}

// oneMoment reads a moment with the words around it, either of which may be empty.
func oneMoment(opener string, m moment, closer string, today moment) (dates, bool) {
	d := dates{first: m, last: m}
	starts := slices.Contains([]string{"", "从", "自", "自从", "from", "since"}, opener)
	switch {
	case opener == "" && closer == "":
	case starts && slices.Contains([]string{"以来", "至今", "到现在", "to date"}, closer), opener == "since" && closer == "":
		d.first.length, d.last, d.toDate = calendar.Step{Days: min(m.length.Months+m.length.Days, 1)}, today, true
		if m.year == 0 {
			d.vague = "needs a year"
		}
	case starts && slices.Contains([]string{"起", "开始", "及以后", "及之后", "onward", "onwards"}, closer):
		d.since = true
	case closer == "" && (opener == "before" || opener == "prior to"):
		d.before = true
	case opener == "" && (closer == "及以前" || closer == "及之前"):
		d.until = true
	case closer == "" && opener == "after":
		d.after = true
	case opener == "" && (closer == "以前" || closer == "之前"):
		if d.before = true; m.length.Days == 1 {
			d.vague = "may or may not include that day; give both ends of the range"
		}
	default:
		return d, false
	}
	return d, true
}

// ranges adds the phrases that go on from a first moment, which ends at end, to a second.
func (r dateReader) ranges(found map[int]dates, key string, end int, opener string, first moment) {
	joiner := joining().FindString(key[end:])
	if joiner == "" || backward().MatchString(key[end:]) || !slices.Contains([]string{"", "从", "自", "from", "between"}, opener) {
		return
	}
	if end += len(joiner); strings.Contains(joiner, "初") {
		first.length = calendar.Step{Days: min(first.length.Months, 1)}
	}
	for length, last := range r.moments(key[end:]) {
		if first.isYear() && last.year == 0 {
			continue // 2025-3月 is one month
		}
		d := dates{first: first, last: last}.within(first)
		if !last.isYear() {
			d = d.within(last)
		}
		closer := closing().FindString(key[end+length:])
		// "And" makes a range only with "between".
		conjoined := slices.Contains([]string{"and", "和", "与"}, strings.TrimSpace(joiner))
		if !conjoined || opener == "between" {
			found[end+length] = d
		}
		if closer == "之间" || !conjoined && (strings.ContainsAny(closer, "间底末止") || strings.TrimSpace(closer) == "inclusive") {
			found[end+length+len(closer)] = d
		}
	}
}
