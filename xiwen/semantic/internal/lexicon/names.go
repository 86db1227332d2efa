// Package lexicon looks up what a phrase means in a layer: a metric, a column,
// a table or a stored value. Its keys are those of package phrase.
package lexicon

import (
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/lazy"
	"github.com/sluice/sluice/xiwen/semantic/internal/layer"
	"github.com/sluice/sluice/xiwen/semantic/internal/phrase"
)

// Name is all that one phrase names.
type Name struct {
	Metrics []*layer.Metric
	Columns []*layer.Column
	Tables  []*layer.Table
	// Counted lists the metrics that count what the phrase names, as 订单数 does for 订单.
	Counted []*layer.Metric
	// PartOf lists the columns that have the phrase inside a name. It can
	// follow a value of theirs, as 会员 of 会员等级 does in 黄金会员.
	PartOf []*layer.Column
	// Plural says that the phrase is an English plural.
	Plural bool
}

// Names holds the names and aliases of a layer, and their usual variants. A
// variant never takes a phrase that the layer has given to something else.
type Names map[string]*Name

// NewNames indexes a layer.
func NewNames(l *layer.Layer) Names {
	declared, variants := Names{}, Names{}
	for _, m := range l.Metrics {
		for _, key := range keysOf(m.Entry) {
			add(&declared.at(key).Metrics, m)
			for _, variant := range metricVariants(m, key) {
				add(&variants.at(variant).Metrics, m)
			}
		}
	}
	for _, t := range l.Tables {
		nouns := nounsOf(t)
		for _, c := range t.Columns {
			for _, key := range keysOf(c.Entry) {
				add(&declared.at(key).Columns, c)
			}
			for _, variant := range columnVariants(c, nouns) {
				add(&variants.at(variant).Columns, c)
			}
		}
	}
	for key, name := range variants {
		if own := declared[key]; own == nil {
			declared[key] = name
		} else if len(own.Metrics) == 0 {
			// "Shipping fee" is both a metric and the column that it adds up.
			if !slices.ContainsFunc(own.Columns, func(c *layer.Column) bool { return c.Role != layer.Measured }) {
				own.Metrics = name.Metrics
			}
			// Another table may have a column of this name that a question cannot reach.
			own.Columns = append(own.Columns, slices.DeleteFunc(name.Columns, func(c *layer.Column) bool { return slices.Contains(own.Columns, c) })...)
		}
	}
	for _, t := range l.Tables {
		for _, key := range tableKeys(t) {
			add(&declared.at(key).Tables, t)
		}
		for _, c := range t.Columns {
			if slices.Contains(c.Names(), "会员等级") { // so each row is a member
				add(&declared.at("会员").Tables, t)
			}
			for _, part := range partsOf(c) {
				add(&declared.at(part).PartOf, c)
			}
		}
	}
	for _, m := range l.Metrics {
		things := countedBy(m)
		for _, thing := range things {
			add(&declared.at(thing).Counted, m)
			// "Number of orders" counts all of orders, so 订单 names that table, but 急诊 would name only some of visits.
			t, name := m.Measures[0].Base, declared.at(thing)
			if !slices.Contains(name.Tables, t) && slices.ContainsFunc(things, func(key string) bool { return slices.Contains(tableKeys(t), key) }) {
				name.Tables = append(name.Tables, t)
			}
		}
	}
	return declared
}

var countedRules = []rewrite{
	{lazy.Regexp(`^(\p{Han}+[^人次\P{Han}])数量?$`), "$1"},
	{lazy.Regexp(`^(?:number|count) of (.+)$`), "$1"},
}

// countedBy returns what the rows are called, if a metric is a plain count of them.
func countedBy(m *layer.Metric) []string {
	if len(m.Formula) != 1 || !m.Measures[0].Counts() || m.Measures[0].Distinct() {
		return nil
	}
	var things []string
	for _, key := range keysOf(m.Entry) {
		things = append(things, rewrites(key, countedRules)...)
	}
	return things
}

func (n Names) at(key string) *Name {
	if n[key] == nil {
		n[key] = &Name{Plural: phrase.Singular(key) != key}
	}
	return n[key]
}

// add relies on each item's keys being added together.
func add[T comparable](list *[]T, item T) {
	if n := len(*list); n == 0 || (*list)[n-1] != item {
		*list = append(*list, item)
	}
}

func keysOf(e layer.Entry) []string {
	keys := e.Names()
	for i, name := range keys {
		keys[i] = phrase.Key(name)
	}
	return keys
}

// rewrite gives other wordings of the keys that match.
type rewrite struct {
	match lazy.Pattern
	into  string
}

func rewrites(key string, rules []rewrite) []string {
	var variants []string
	for _, rule := range rules {
		if m := rule.match().FindStringSubmatchIndex(key); m != nil {
			variants = append(variants, strings.Split(string(rule.match().ExpandString(nil, rule.into, key, m)), "|")...)
		}
	}
	return variants
}

var (
	metricRules = []rewrite{
		{lazy.Regexp(`^(\p{Han}{2,}?)总?金?额$`), "${1}额|${1}金额|${1}总额|${1}总金额"},
		{lazy.Regexp(`^(\p{Han}{2,}?)总?(?:数量|量)$`), "${1}量|${1}数量|${1}总量|${1}总数量"},
		{lazy.Regexp(`^(\p{Han}+费)$`), "${1}总额|${1}金额|${1}总金额|${1}用"},
		{lazy.Regexp(`^(?:客单价|.*均价)$`), "平均$0"},
		{lazy.Regexp(`^average (.+)$`), "avg $1"},
		{lazy.Regexp(`^(\p{Han}{2,})数$`), "${1}量"},
		{lazy.Regexp(`^net sales$`), "net revenue"},
		{lazy.Regexp(`^revenue$`), "sales revenue"},
		{lazy.Regexp(`^销售额$`), "sales amount|卖了多少钱|卖出多少钱|卖出了多少钱"},
		{lazy.Regexp(`^销量$`), "卖了多少件|卖出多少件|卖出了多少件|卖了多少台|卖出多少台|卖出了多少台|售出多少件|售出了多少件"},
		{lazy.Regexp(`^退款金?额$`), "退了多少钱|退款多少钱"},
		{lazy.Regexp(`^订单[数量]$`), "多少单|下了多少单|订单笔数|单量"},
		{lazy.Regexp(`^下单人数$`), "多少人下过单|多少人下了单"},
		{lazy.Regexp(`^refund amount$`), "refunded amount|amount refunded"},
	}
	countRules = []rewrite{
		{lazy.Regexp(`^(\p{Han}{2,}?)总?(?:数量|数)$`), "${1}数|${1}数量|${1}总数|${1}总数量|多少${1}|多少个${1}|多少笔${1}|" +
			"多少家${1}|多少位${1}|多少名${1}|多少条${1}|多少张${1}|有几个${1}|有几家${1}|有几位${1}|有几名${1}"},
		{lazy.Regexp(`^(\p{Han}{2,})人数$`), "${1}总人数|${1}的人数|多少人${1}"},
		{lazy.Regexp(`^(?:number|count) of (.+)$`), "number of $1|count of $1|how many $1"},
	}
	labelRules = []rewrite{
		{lazy.Regexp(`^(.{2,}?)(?:名称|姓名| name)$`), "$1"},
		{lazy.Regexp(`^(\p{Han}{2,})$`), "${1}名称|${1}名"},
		{lazy.Regexp(`^([a-z ]+)$`), "$1 name"},
	}
	synonyms = []rewrite{
		{lazy.Regexp(`^(?:客户|顾客)$`), "客户|顾客|用户"},
		{lazy.Regexp(`^(?:商品|产品)$`), "商品|产品|单品"},
		{lazy.Regexp(`^(?:地区|区域)$`), "地区|区域|销售地区|销售区域"},
		{lazy.Regexp(`^渠道$`), "销售渠道|下单渠道|订单渠道|购买渠道"},
		{lazy.Regexp(`^(.*)等级$`), "${1}级别"},
		{lazy.Regexp(`^品类$`), "类别"},
		{lazy.Regexp(`^(商品|产品)品类$`), "${1}类别|${1}分类|类${1}"},
		{lazy.Regexp(`^(.+) level$`), "$1 tier"},
		{lazy.Regexp(`^region$`), "regional"},
		{lazy.Regexp(`^(?:channel|region)$`), "sales $0"},
		{lazy.Regexp(`^customer$`), "client"},
	}
	// tails are the words that may follow a value, as 端 does in App端.
	tails = []rewrite{
		{lazy.Regexp(`^渠道$`), "端|平台"},
		{lazy.Regexp(`^(?:地区|区域|省份|城市)$`), "市场|片区|那边|这边"},
		{lazy.Regexp(`^品牌$`), "旗下|牌子"},
		{lazy.Regexp(`^.*类[型别]$`), "类"},
		{lazy.Regexp(`^brand$`), "branded"},
		{lazy.Regexp(`^(?:loyalty|member) (?:tier|level)$`), "member|members"},
	}
)

func metricVariants(m *layer.Metric, key string) []string {
	variants := rewrites(key, metricRules)
	if len(m.Formula) == 1 && m.Measures[0].Counts() {
		if thing, ok := strings.CutSuffix(key, " count"); ok && phrase.Plural(thing) != "" {
			key = "number of " + phrase.Plural(thing)
		}
		variants = append(variants, rewrites(key, countRules)...)
		if thing, ok := strings.CutPrefix(key, "number of "); ok {
			variants = append(variants, phrase.Singular(thing)+" count", phrase.Singular(thing)+" counts")
		}
	}
	if len(m.Formula) == 1 && m.Measures[0].Counts() && m.Measures[0].Distinct() {
		variants = append(variants, distinctVariants(m.Measures[0], key)...)
	}
	if plural := phrase.Plural(key); plural != "" {
		variants = append(variants, plural)
	} else if strings.Contains(key, " ") {
		variants = append(variants, phrase.Singular(key))
	}
	return variants
}

// distinctVariants says in other ways that a measure counts each thing once, as 下单客户数 does for 下单人数.
func distinctVariants(m *layer.Measure, key string) []string {
	if !phrase.IsHan(key) {
		return []string{"unique " + key, "distinct " + key, phrase.Singular(key) + " count"}
	}
	variants := []string{"去重" + key}
	verb, counts := strings.CutSuffix(key, "人数")
	for _, j := range m.Base.Out {
		if !counts || !slices.ContainsFunc(m.SQL, func(p layer.Part) bool { return p.Column == j.From[0] }) {
			continue
		}
		for _, noun := range nounsOf(j.Target()) {
			for _, noun := range append(rewrites(noun, synonyms), noun) {
				variants = append(variants, verb+noun+"数", verb+noun+"数量", "多少"+noun+verb, "多少个"+noun+verb, "多少位"+noun+verb)
			}
		}
	}
	return variants
}

// nounsOf returns what one row of a table is called.
func nounsOf(t *layer.Table) []string {
	nouns := slices.DeleteFunc(tableKeys(t), func(key string) bool { return phrase.Singular(key) != key })
	if c := t.Column("name"); c != nil {
		nouns = append(nouns, keysOf(c.Entry)[1:]...)
	}
	return nouns
}

func columnVariants(c *layer.Column, nouns []string) []string {
	keys := keysOf(c.Entry)
	if keys[0] == "name" || keys[0] == "名称" {
		keys = append(keys, tableKeys(c.Table)...)
	}
	if IsLabel(c) {
		for _, key := range keys {
			keys = append(keys, rewrites(key, labelRules)...)
		}
	} else if c.Role == layer.Dimension {
		for _, key := range keys {
			for _, noun := range nouns {
				if phrase.IsHan(noun) == phrase.IsHan(key) {
					keys = append(keys, phrase.Key(noun+" "+key)) // 商品品类, customer level
				}
			}
		}
	}
	for _, key := range keys {
		keys = append(keys, rewrites(key, synonyms)...)
	}
	for _, key := range keys {
		if other := phrase.Plural(key); other != "" {
			keys = append(keys, other)
		}
	}
	return keys
}

var label = lazy.Regexp(`(?i)(name|名称|姓名)$`)

// IsLabel reports whether a column names the rows of its table, so that a
// word for it can also be a plain noun, as 客户 is in 华东客户.
func IsLabel(c *layer.Column) bool { return slices.ContainsFunc(c.Names(), label().MatchString) }

func tableKeys(t *layer.Table) []string {
	keys := keysOf(t.Entry)
	keys[0] = strings.TrimPrefix(strings.TrimPrefix(phrase.Key(t.Path[len(t.Path)-1]), "dim "), "fact ")
	for _, key := range keys {
		if other := phrase.Plural(key); other != "" {
			keys = append(keys, other)
		} else if other = phrase.Singular(key); other != key {
			keys = append(keys, other)
		}
	}
	return keys
}

// partsOf returns the first and last pieces of the names of a column that has values.
func partsOf(c *layer.Column) []string {
	if !c.Sync && c.ValueAlias == nil {
		return nil
	}
	var parts []string
	for _, name := range c.Names() {
		text := phrase.Split(name)
		parts = append(parts, rewrites(text.Key, tails)...)
		for i, n := 1, len(text.Atoms); i < n && i <= 2; i++ {
			if parts = append(parts, text.Span(n-i, n)); i == 2 || !phrase.IsHan(name) {
				parts = append(parts, text.Span(0, i))
			}
		}
	}
	for _, part := range parts {
		if stem, ok := strings.CutSuffix(part, "ship"); ok && stem != "" {
			parts = append(parts, stem, stem+"s")
		}
	}
	return parts
}
