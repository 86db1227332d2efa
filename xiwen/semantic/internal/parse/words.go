package parse

import (
	"strings"
	"sync"

	"github.com/sluice/sluice/xiwen"
	"github.com/sluice/sluice/xiwen/semantic/internal/layer"
	"github.com/sluice/sluice/xiwen/semantic/internal/phrase"
)

// kind is the part that a token can play.
type kind uint8

const (
	nothing kind = iota // outside the question
	link                // adds no meaning but its gap
	idiom               // means what no rule reads, though its parts are known

	// Verbs are folded away as links are, and must only repeat what the other words say.
	trades  // 卖出, placed
	limits  // 只看, only
	yields  // 贡献
	divides // 拆分, breakdown

	metric
	column
	value
	noun // a table, or part of a column's name
	date
	number

	whole    // 所有, all
	each     // 各, each
	by       // 按, by
	per      // per, which may also mean an average
	unit     // 月, month
	periodic // 月度, monthly
	wise     // 维度, after a column
	taking   // 以, before a column and 维度
	trend

	separately // 分别
	total      // 总, total
	summed     // 之和, combined
	cumulative
	allTime
	listed
	howMuch
	howMany

	exclude
	excluded   // 以外
	afterwards // 之后, after an exclusion
	these      // 这
	other
	locative // 中, 里

	extreme // 最高, highest
	top     // 前, top
	sorted
	direction
	which
	classifier
	operator
	orMore

	compared // 同比, 环比
	versus
	growth
)

// gap is the links that came before a token.
type gap uint16

const (
	padding     gap = 1 << iota // courtesy, and verbs of asking
	particle                    // 的
	preposition                 // in, for
	origin                      // from, to
	copula                      // 是, is
	comma
	and
	or
	also // 且, which joins only conditions
	stop // the end of a sentence
)

// token is one sense of a stretch of the question.
type token struct {
	kind kind
	// text is the stretch as it was written.
	text string
	gap  gap

	metric *layer.Metric
	column *layer.Column
	value  string
	// weak marks a value that is also a number or a common word, and a count that is named only by what it counts.
	weak bool
	// rivals marks a weak value that may well be meant, as 公司 may be a kind of customer and not just "our company".
	rivals bool
	tables []*layer.Table
	partOf []*layer.Column
	plural bool
	// entire says that 所有 or "all" came before it, and spaced that a space did.
	entire, spaced bool

	dates      dates
	grain      xiwen.Grain
	comparison xiwen.Comparison
	operator   xiwen.Operator
	ascending  bool
	// judges marks "best" and "worst", which have a direction only where more is better.
	judges bool
	// sorts marks 各类, which asks for the kinds of a thing.
	sorts bool

	// used says that a rule has accounted for the token.
	used bool
	// ranks marks a metric that a ranking or a threshold is about.
	ranks bool
}

func (t *token) chinese() bool { return phrase.IsHan(t.text) }

// grammar gives the senses of each word that is not the layer's. A word is
// here only if some rule accounts for all that it can mean.
var grammar = sync.OnceValue(func() map[string][]token {
	words := map[string][]token{}
	for _, entry := range []struct {
		sense token
		list  string
	}{
		{token{kind: link, gap: padding}, `请|请问|能|能否|能不能|可以|请你|麻烦|帮我|帮忙|给我|告诉我|我想|我要|想知道|知道|了解|统计|查询|查看|查一下|查查|查下|查|看看|看一下|看下|看|一下|
			计算|算一下|算算|算|显示|展示|给出|找出|找到|获取|汇总|分析|输出|返回|取|我们|公司|情况|数据|如何|怎么样|怎样|是什么|是谁|呢|吗|啊|呀|吧|了|谢谢|进行|来看|
			产生|达到了|please|show|show me|show us|give me|give us|tell me|tell us|get|get me|find|display|calculate|compute|report|
			can you|could you|i want|i need|i want to know|i want to see|i would like|i'd like|i'd like to see|i'd like to know|let me see|what's|the|our|
			did we have|did we make|did we get|did we earn|do we have|did we|we had|we made|were there|are there|was there|had|has|have|made|generated|generate|came|did|does|
			figures|thanks|"|'|「|」|《|》|:`},
		{token{kind: link, gap: padding}, `你好|您好|请您|麻烦你|麻烦您|劳驾|你能|您能|你可以|可否|可不可以|能够|帮|为我|替我|跟我说|说一下|说说|我需要|需要|想|想要|想问|想问问|问一下|问下|请教|
			给一下|给下|咱们|咱|我司|求|拉一下|拉下|拉取|调取|提供|生成|整理|统计下|统计出|查询下|查出|查找|查一查|看一看|看一眼|瞧瞧|算下|算出|算一算|计算下|计算出|汇总下|分析下|了解下|展示下|
			报表|报告|一览|一览表|概况|表现|统计表|汇总表|结果|对应|具体|到底|究竟|大概|达到|咋样|是怎样的|是怎么样的|什么情况|是啥|的话|
			啦|哈|嘛|哦|呗|好吗|好么|可以吗|行吗|谢谢你|谢谢您|多谢|感谢|辛苦了|【|】|[|]|『|』|
			hi|hello|hey|pls|kindly|thank you|would you|will you|can i see|can i get|can i have|could i see|could i get|may i see|may i have|can we see|do you know|
			i'm looking for|i am looking for|i would like to see|i would like to know|i need to know|i need to see|let me know|let's see|let's look at|help me|for me|
			pull|pull up|look up|find out|fetch|check|provide|summarize|summarise|a summary|summary|an overview|overview|a report|a table|data|look like|looks like|how was|how were|how is|how are|
			my|do we|have we|we have|did we do|did we receive|did we collect|earn|earned|bring in|brought in|come|come to|make|with their|how did|
			同时看|收了|收取|花了|方面|时间范围|the period|numbers|company-wide|has a|has an|have a|have an|had a|had an`},
		{token{kind: link, gap: particle}, `的|'s`},
		{token{kind: link, gap: preposition}, `在|于|对于|关于|针对|来自|通过|位于|属于|with a|with an|in|for|of|on|at|during|throughout|within|with|among|via|where|whose|that`},
		{token{kind: link, gap: origin}, `from|to|through`},
		{token{kind: link, gap: copula}, `是|为|有|都是|=|等于|is|are|was|were`},
		{token{kind: link, gap: comma}, `,|、|;|(|)`},
		{token{kind: link, gap: and}, `和|与|及|以及|跟|及其|还有|并|and|and their|&|as well as|along with`},
		{token{kind: link, gap: or}, `或|或者|加|加上|or|plus`},
		{token{kind: link, gap: also}, `且|并且|而且`},
		{token{kind: link, gap: stop}, `?|!|.|。|~`},

		{token{kind: idiom}, `not only|not all`},

		{token{kind: trades}, `卖出|卖了|售出|购买|下单|成交|sold|sell|selling|place|placed|bought|purchased`},
		{token{kind: limits}, `只看|仅看|只统计|仅统计|只算|仅限|筛选|筛选出|only|filtered to`},
		{token{kind: yields}, `贡献|实现|完成|带来|创造|取得`},
		{token{kind: divides}, `把|将|划分|分组|拆分|细分|区分|分类|来分|分|breakdown|a breakdown|break down|break|down|broken out|split`},

		{token{kind: whole}, `所有|全部|全体|all`},
		{token{kind: each}, `各|各个|每|每个|每一|每一个|每种|每位|每名|每款|各种|各大|各款|每一种|每一位|每家|每一家|各家|每座|每所|每间|每条|每门|每台|每辆|每项|各项|不同|
			each|each of|each of the|every|different`},
		{token{kind: each, sorts: true}, `各类|每类|每一类`},
		{token{kind: by}, `按|按照|根据|分|by|across|grouped by|group by|broken down by|segmented by|split by|in terms of|based on`},
		{token{kind: per}, `per`},
		{token{kind: unit, grain: xiwen.Day}, `天|日|日期|day|date`},
		{token{kind: unit, grain: xiwen.Week}, `周|week`},
		{token{kind: unit, grain: xiwen.Month}, `月|月份|几月|几月份|month`},
		{token{kind: unit, grain: xiwen.Quarter}, `季|季度|第几季度|quarter`},
		{token{kind: unit, grain: xiwen.Year}, `年|年份|year`},
		{token{kind: periodic, grain: xiwen.Day}, `逐日|daily|day by day|on a daily basis`},
		{token{kind: periodic, grain: xiwen.Week}, `逐周|周度|weekly|week by week|on a weekly basis`},
		{token{kind: periodic, grain: xiwen.Month}, `逐月|月度|monthly|month by month|on a monthly basis`},
		{token{kind: periodic, grain: xiwen.Quarter}, `逐季|逐季度|quarterly|quarter by quarter|on a quarterly basis`},
		{token{kind: periodic, grain: xiwen.Year}, `逐年|年度|历年|yearly|annual|annually|year by year|on a yearly basis|on an annual basis`},
		{token{kind: wise}, `维度|为维度|为单位|wise`},
		{token{kind: taking}, `以|从`},
		{token{kind: trend}, `趋势|走势|变化趋势|变化情况|trend|trends|over time`},

		{token{kind: separately}, `分别|分布|各自|各是多少|各为多少|各有多少|各多少|各是|各为|对比|比较|respectively|separately|compare`},
		{token{kind: total}, `总|总体|整体|总共|一共|共|合计|总计|共计|总额|总量|总数|total|totals|grand total|overall|in total`},
		{token{kind: summed}, `之和|总和|加起来|加在一起|combined|together|altogether|sum of`},
		{token{kind: cumulative}, `累计`},
		{token{kind: allTime}, `有史以来|全部时间|历史|迄今为止|到目前为止|截至目前|all time|of all time|lifetime|ever|to date`},
		{token{kind: listed}, `列出|列举|列一下|列下|列表|名单|list|a list`},
		{token{kind: howMuch}, `多少|都有多少|是几|多少钱|多少元|how much`},
		{token{kind: howMany}, `how many|number of|# of|多少件|多少台|多少个|多少人|多少单|多少笔|几件|几单|几笔`},

		{token{kind: exclude}, `除|除了|除去|排除|剔除|去掉|去除|除开|除掉|刨除|不考虑|不计|不看|不含|不包含|不包括|不算|不是|不为|不属于|不要|但不含|但不包含|但不包括|非|!=|<>|
			except|except for|excluding|exclude|without|other than|apart from|aside from|leaving out|not counting|outside|not|not including|non|but not|but excluding|besides`},
		{token{kind: excluded}, `外|以外|之外|除外`},
		{token{kind: afterwards}, `后|之后|以后`},
		{token{kind: these}, `这|这些`},
		{token{kind: other}, `其他|其它|其余|other`},
		{token{kind: locative}, `中|里|内|上|下|当中|期间|的时候|这段时间`},

		{token{kind: extreme}, `最高|最多|最大|highest|most|largest|biggest|greatest`},
		{token{kind: extreme, ascending: true}, `最低|最少|最小|lowest|least|fewest|smallest`},
		{token{kind: extreme, judges: true}, `最好|best`},
		{token{kind: extreme, judges: true, ascending: true}, `最差|worst`},
		{token{kind: top}, `前|靠前的|top|top-|leading`},
		{token{kind: top, ascending: true}, `后|最后|倒数|倒数前|bottom|bottom-`},
		{token{kind: top, value: "1"}, `第一|第一名|第1名|第一位|首位|榜首|冠军|number one|ranks first|ranked first`},
		{token{kind: top, value: "1", ascending: true}, `倒数第一|倒数第一名|最后一名|垫底|ranks last|ranked last`},
		{token{kind: sorted}, `排|排名|排个序|排在|居|位居|位列|排行|排行榜|排序|排列|rank|ranked|ranking|sort|sorted|ordered`},
		{token{kind: direction}, `从高到低|按从高到低|按降序|由高到低|从大到小|从多到少|由大到小|由多到少|从高往低|降序|倒序|descending|descending order|desc|highest first|highest to lowest|from highest to lowest|largest first|largest to smallest|high to low`},
		{token{kind: direction, ascending: true}, `从低到高|按从低到高|按升序|由低到高|从小到大|从少到多|由小到大|由少到多|从低往高|升序|ascending|ascending order|asc|lowest first|lowest to highest|from lowest to highest|smallest first|smallest to largest|low to high`},
		{token{kind: which}, `哪|哪个|那个|哪一个|哪一|哪位|哪种|哪款|哪家|哪座|哪所|哪间|哪条|哪门|哪项|哪里|哪儿|什么|which|what|who`},
		{token{kind: which, plural: true}, `哪些|哪几个`},
		{token{kind: classifier}, `个|名|位|款|种|家|大|项|座|所|间|条|门`},
		{token{kind: operator, operator: xiwen.Greater}, `超过|超|突破|大于|高于|多于|>|over|above|more than|greater than|higher than|exceeding|exceeds|exceeded`},
		{token{kind: operator, operator: xiwen.AtLeast}, `至少|达到|达到了|不低于|不少于|不小于|大于等于|>=|≥|at least`},
		{token{kind: operator, operator: xiwen.Less}, `低于|小于|少于|不足|不到|未达到|没有达到|未满|<|under|below|less than|fewer than|lower than`},
		{token{kind: operator, operator: xiwen.AtMost}, `不超过|未超过|没有超过|不高于|不大于|不多于|小于等于|<=|≤|at most|no more than`},
		{token{kind: orMore, operator: xiwen.AtLeast}, `及以上|以上|or more`},

		{token{kind: compared, comparison: xiwen.YearOnYear}, `同比|年同比|比去年同期|较去年同期|比上年同期|较上年同期|相比去年同期|对比去年同期|与去年同期相比|和去年同期相比|与上年同期相比|
			比上年|较上年|比上一年|较上一年|比前一年|相比上年|与上年相比|和上年相比|与上一年相比|跟去年同期相比|跟去年同期比|和去年同期比|与去年同期对比|
			compared to the previous year|compared with the previous year|vs the previous year|vs previous year|vs prior year|vs the prior year|vs. the prior year|compared to the prior year|compared with the prior year|versus the previous year|
			compared to the same period last year|compared with the same period last year|vs the same period last year|
			compared to the same month last year|compared with the same month last year|vs the same month last year|
			compared to the same quarter last year|compared with the same quarter last year|vs the same quarter last year|
			yoy|year on year|year over year|compared to a year earlier|compared with a year earlier`},
		{token{kind: compared, comparison: xiwen.PeriodOnPeriod}, `环比|较上期|比上期|period on period|period over period`},
		{token{kind: compared, comparison: xiwen.PeriodOnPeriod, grain: xiwen.Day}, `day on day|day over day`},
		{token{kind: compared, comparison: xiwen.PeriodOnPeriod, grain: xiwen.Week}, `wow|week on week|week over week`},
		{token{kind: compared, comparison: xiwen.PeriodOnPeriod, grain: xiwen.Month}, `比上月|较上月|比上个月|与上月相比|和上个月相比|compared to the previous month|compared with the previous month|
			vs the previous month|vs previous month|versus the previous month|mom|month on month|month over month`},
		{token{kind: compared, comparison: xiwen.PeriodOnPeriod, grain: xiwen.Quarter}, `比上季度|较上季度|比上个季度|与上季度相比|和上个季度相比|compared to the previous quarter|compared with the previous quarter|
			vs the previous quarter|vs previous quarter|versus the previous quarter|qoq|quarter on quarter|quarter over quarter`},
		{token{kind: versus}, `比|较|相比|相比于|相较|相较于|比起|对比|vs|vs.|versus|compared to|compared with`},
		{token{kind: growth}, `增长|增长率|增速|增幅|涨幅|增加|增减|变化|变化率|变化情况|变动|涨|上涨|提升|百分之多少|grow|increase|growth|growth rate|change|comparison`},
	} {
		for word := range strings.SplitSeq(entry.list, "|") {
			key := phrase.Key(word)
			if words[key] = append(words[key], entry.sense); entry.sense.kind == unit && phrase.Plural(key) != "" {
				words[phrase.Plural(key)] = []token{{kind: unit, grain: entry.sense.grain, plural: true}}
			}
		}
	}
	return words
})
