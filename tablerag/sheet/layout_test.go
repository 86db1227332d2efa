package sheet

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// In these cases a slash between spaces ends a row.
func checkLayouts(t *testing.T, cases map[string][2]string) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, c[1], layout(tablesOf(t, "t.csv", []byte(strings.ReplaceAll(c[0], " / ", "\n")))))
		})
	}
}

func TestTitlesAndNotes(t *testing.T) {
	checkLayouts(t, map[string][2]string{
		"plain":                {"a,b / 1,2 / 3,4", "A1:B3 [a|b] 2"},
		"title":                {"Sales / a,b / 1,2", "A2:B3 [a|b] 1 title:Sales"},
		"titles and a gap":     {"Sales / 2024 /  / a,b / 1,2", "A4:B5 [a|b] 1 title:Sales — 2024"},
		"indented":             {"Sales /  / ,,a,b / ,,1,2", "C3:D4 [a|b] 1 title:Sales"},
		"details":              {"Exported:,2024-01-05 / By:,Ann / a,b,c / 1,2,3", "A3:C4 [a|b|c] 1 title:Exported: 2024-01-05 — By: Ann"},
		"details, no colon":    {"Account,12345 / Currency,EUR / day,payee,amount / 2024-01-05,Bo,3", "A3:C4 [day|payee|amount] 1 title:Account 12345 — Currency EUR"},
		"details, wide":        {"Account,Main / Currency,EUR / day,payee,ref,amount,left / 2024-01-05,Bo,x,3,4", "A3:E4 [day|payee|ref|amount|left] 1 title:Account Main — Currency EUR"},
		"comments":             {"# From: here, there / a,b,c / 1,2,3", "A2:C3 [a|b|c] 1 title:# From: here there"},
		"note after a gap":     {"a,b / x,2 /  / Checked by Ann", "A1:B2 [a|b] 1 note:Checked by Ann"},
		"note with no gap":     {"a,b / x,2 / Source: ours", "A1:B2 [a|b] 1 note:Source: ours"},
		"long note, no gap":    {"a,b / x,2 / These figures are not yet audited", "A1:B2 [a|b] 1 note:These figures are not yet audited"},
		"signatures":           {"a,b,c / x,2,3 / y,3,4 /  / Made by,Ann", "A1:C3 [a|b|c] 2 note:Made by Ann"},
		"signed under a total": {"a,b,c / x,2,3 / y,3,4 / Total,5,7 / Made by,Ann", "A1:C4 [a|b|c] 2 total:4 note:Made by Ann"},
		"signed, no gap":       {"a,b,c / x,2,3 / 制表：张三,,审核：李四", "A1:C2 [a|b|c] 1 note:制表：张三 审核：李四"},
		"byline":               {"编制单位：某公司,,2023年12月31日,,单位：元 / a,n,m,b,k / x,1,2,y,3", "A2:E3 [a|n|m|b|k] 1 title:编制单位：某公司 2023年12月31日 单位：元"},
		"dated title":          {"Stock,,,2024-01-05 / a,b,c,n / p,q,r,1", "A2:D3 [a|b|c|n] 1 title:Stock 2024-01-05"},
		"numbered footnote":    {"land,n / United Kingdom,2 / 1 It is a new series.", "A1:B2 [land|n] 1 note:1 It is a new series."},
		"note beside":          {"a,b,,See me / 1,2 / 3,4", "A1:B3 [a|b] 2 note:See me"},
		"sparse last row":      {"name,age / Ann,3 / Bo", "A1:B3 [name|age] 2"},
		"fence":                {"```csv / a,b / 1,2 / ```", "A2:B3 [a|b] 1 note:```csv note:```"},
		"only a header":        {"Staff / name,age", "A2:B2 [name|age] 0 title:Staff"},
		"one column":           {"name / Ann /  / Bo", "A1:A4 [name] 2"},
		"one titled column":    {"Scores /  / score / 1 / 2", "A3:A5 [score] 2 title:Scores"},
		"a form":               {"Name:,Ann / Age:,3", "A1:B2 [column_A|column_B] 2"},
		"sections":             {"item,n / Fruit / fig,1 / pear,2 /  / Nuts / pecan,3", "A1:B7 [item|n] 5"},
		"order details":        {"No.:,PO-1,,Date:,2024-01-05 / To:,Acme,,Tel.:,5550100 / id,code,name,n,price / 1,x,Bolt,2,3", "A3:E4 [id|code|name|n|price] 1 title:No.: PO-1 Date: 2024-01-05 — To: Acme Tel.: 5550100"},
		"detail over a corner": {"Company,Acme / ,Jan,Feb,Mar / North,1,2,3", "A2:D3 [column_A|Jan|Feb|Mar] 1 title:Company Acme"},
		"names with colons":    {"Name:,Age:,City: / Ann,3,Oslo", "A1:C2 [Name:|Age:|City:] 1"},
		"the rest is blank":    {"序号,品名,金额 / 1,甲,10 / 2,乙,20 / 以下空白 / 合计,,30", "A1:C5 [序号|品名|金额] 2 total:5 note:以下空白"},
		"prepared by":          {"department,n / Engineering,1 / Prepared by Ann", "A1:B2 [department|n] 1 note:Prepared by Ann"},
		"ruled off":            {"a,b,c,n / p,q,r,1 / s,t,u,2 / -------- / In:1,200元", "A1:D3 [a|b|c|n] 2 note:-------- note:In:1 200元"},
		"comment in between":   {"a,b,c / 1,2,3 / # later / 4,5,6", "A1:C4 [a|b|c] 2 note:# later"},
	})
}

func TestHeaders(t *testing.T) {
	checkLayouts(t, map[string][2]string{
		"none":                 {"1,Ann / 2,Bo", "A1:B2 [column_A|column_B] 2"},
		"none, words":          {"Ann,ann@example.com / Bo,bo@example.com", "A1:B2 [column_A|column_B] 2"},
		"none, values recur":   {"Ann,red / Bo,blue / Cy,red", "A1:B3 [column_A|column_B] 3"},
		"none, years":          {"Ann,1990,2020 / Bo,1985,2019", "A1:C2 [column_A|column_B|column_C] 2"},
		"words":                {"name,city / Ann,Oslo / Bo,Rome", "A1:B3 [name|city] 2"},
		"repeated and empty":   {"a,,A,a_2,rowid / 1,2,3,4,5", "A1:E2 [a|column_B|A_2|a_2_2|rowid_2] 1"},
		"years":                {"land,2022,2023 / NO,5,6 / SE,7,8", "A1:C3 [land|2022|2023] 2"},
		"one year":             {"land,2023 / NO,5 / SE,7", "A1:B3 [land|2023] 2"},
		"dates":                {",2024-01-01,2024-02-01 / NO,5,6 / SE,7,8", "A1:C3 [column_A|2024-01-01|2024-02-01] 2"},
		"sizes":                {",10,20,50 / a,1.5,2.5,3.5 / b,4.5,5.5,6.5", "A1:D3 [column_A|10|20|50] 2"},
		"ages":                 {"land,0,5,10,15 / NO,15,25,35,33 / SE,45,55,65,44", "A1:E3 [land|0|5|10|15] 2"},
		"none, rising":         {"a,1,5,7,9 / b,2,3,8,9 / c,4,1,1,1", "A1:E3 [column_A|column_B|column_C|column_D|column_E] 3"},
		"days":                 {"name,1,2,3,4 / Ann,8,8,0,7 / Bo,7,8,8,8", "A1:E3 [name|1|2|3|4] 2"},
		"groups":               {"land,Sales,,Cost, / ,Q1,Q2,Q1,Q2 / NO,1,2,3,4", "A1:E3 [land|Sales / Q1|Sales / Q2|Cost / Q1|Cost / Q2] 1"},
		"groups of years":      {",2023,,2024, / land,H1,H2,H1,H2 / NO,1,2,3,4", "A1:E3 [land|2023 / H1|2023 / H2|2024 / H1|2024 / H2] 1"},
		"years in groups":      {"land,Sales,,Cost, / ,2023,2024,2023,2024 / NO,1,2,3,4", "A1:E3 [land|Sales / 2023|Sales / 2024|Cost / 2023|Cost / 2024] 1"},
		"repeated groups":      {"land,Sales,Sales / land,Q1,Q2 / NO,1,2", "A1:C3 [land|Sales / Q1|Sales / Q2] 1"},
		"needless groups":      {"Who,,What, / id,name,n,m / 1,Ann,2,3", "A1:D3 [id|name|n|m] 1"},
		"types":                {"id,name / int,string / 1,Ann", "A1:B3 [id|name] 1"},
		"types and comments":   {"id,name / int,string / 编号,名称 / 1,Ann", "A1:B4 [id|name] 1"},
		"comments and types":   {"id,name / Its number,What to call it / int,string / 1,Ann", "A1:B4 [id|name] 1"},
		"comments":             {"id,name,n / Its number,What to call it,How many / 1,Ann,2", "A1:C3 [id|name|n] 1"},
		"Chinese comments":     {"id,name / 编号,名称 / 1,Ann", "A1:B3 [id|name] 1"},
		"marked":               {"##var,id,name / ##,,称呼 / ,1,Ann / ##,2,off / ,3,Bo", "A1:C5 [##var|id|name] 2 note:## 2 off"},
		"units":                {"name,mass,len / ,kg,(cm) / Ann,1,2", "A1:C3 [name|mass|len] 1"},
		"numbered":             {"编码,名称,合计,基本 / 栏次,,1,2 / 205,教育,50,33 / 208,社保,10,7", "A1:D4 [编码|名称|合计|基本] 2"},
		"numbered, stubs":      {"指标,单位,本年,上年 / 甲,乙,1,2 / 产值,亿元,100,110", "A1:D3 [指标|单位|本年|上年] 1"},
		"numbered, sums":       {"land,a,b,c / ,(1),(2),(3)=(1)+(2) / NO,5,6,11 / SE,1,7,8", "A1:D4 [land|a|b|c] 2"},
		"numbered, all":        {"name,a,b / 1,2,3 / Ann,5,6 / Bo,7,9", "A1:C4 [name|a|b] 2"},
		"counting record":      {"a,b,c / 1,2,3 / 4,5,6", "A1:C3 [a|b|c] 2"},
		"called 甲":             {"名,a,b / 甲,1,2 / 乙,5,6", "A1:C3 [名|a|b] 2"},
		"ruled":                {"id,name / --,---- / 1,Ann / 2,Bo", "A1:B4 [id|name] 2"},
		"thousands":            {"item,2023,2022 / ,$000,£'000 / Sales,1200,1100 / Costs,400,380", "A1:C4 [item|2023|2022] 2"},
		"millions":             {"item,,2023,2022 / ,Notes,€m,€m / Sales,3,1200,1100 / Costs,4,400,380", "A1:D4 [item|Notes|2023 / €m|2022 / €m] 2"},
		"one unit":             {"name,mass / ,kg / Ann,1", "A1:B3 [name|mass] 1"},
		"on every page":        {"a,b / 1,2 / a,b / 3,4", "A1:B4 [a|b] 2"},
		"gap under it":         {"a,b /  / x,y / z,w", "A1:B4 [a|b] 2"},
		"odd first record":     {"name,a,b / Ann,absent,absent / Bo,1,2 / Cy,3,4", "A1:C4 [name|a|b] 3"},
		"words for figures":    {"name,a,b / Ann,skipped,refused / Bo,1,2 / Cy,3,4", "A1:C4 [name|a|b] 3"},
		"flagged figures":      {"geo,2020,2021 / AT,12.3 p,: / BE,14.1,15 / CH,3,4", "A1:C4 [geo|2020|2021] 3"},
		"void first record":    {"name,a,b / Ann,n/a,TBD / Bo,1,2", "A1:C3 [name|a|b] 2"},
		"dirty first record":   {"name,a / Ann,about 3 / Bo,1 / Cy,2", "A1:B4 [name|a] 3"},
		"Chinese records":      {"name,city,n / 张三,北京 / 李四,上海,2", "A1:C3 [name|city|n] 2"},
		"years still empty":    {"land,1960,1961,1962,2020 / AW,,,,25.5 / AF,,,,19.9", "A1:E3 [land|1960|1961|1962|2020] 2"},
		"quarters":             {"item,2023,,2024, / ,1,2,1,2 / In,100,120,130,150", "A1:E3 [item|2023 / 1|2023 / 2|2024 / 1|2024 / 2] 1"},
		"weekdays":             {"姓名,1,2,3,4,5,天数 / ,一,二,三,四,五 / 张三,√,√,假,√,√,4 / 李四,√,√,√,√,√,5", "A1:G4 [姓名|1|2|3|4|5|天数] 2"},
		"merged down, in text": {"年份,人口,性别,,, / ,,男,女,城,乡 / 2019,14,7,7,9,5", "A1:F3 [年份|人口|男|女|城|乡] 1"},
		"wrapped":              {",Number of,Average / State,returns,income / AL,21,55 / AK,3,71", "A1:C4 [State|Number of|Average] 2"},
		"a measure":            {"item,Jan,Feb / ,Dollars / Food,1,2 / Rent,3,4", "A1:C4 [item|Jan|Feb] 2"},
		"one name":             {"Profit /  / ,Amount / Income / Sales,50 / Fees,12", "A3:B6 [column_A|Amount] 3 title:Profit"},
		"no measure":           {"name,n / ,absent / Bo,4 / Cy,5", "A1:B4 [name|n] 3"},
		"names in the corner":  {",,sum,mean / region,city / East,Boston,100,50 / West,LA,220,110", "A1:D4 [region|city|sum|mean] 2"},
		"survey choices":       {"id,Which?,,Age? / ,Mail,Phone,Response / 11,Mail,,young / 12,Mail,Phone,old", "A1:D4 [id|Mail|Phone|Age?] 2"},
		"time series":          {",Jobs,Rate / Unit,000,Percent / Frequency,Month,Month / No. Obs,3,3 / Series ID,A1L,A2K / 2024-01-01,60.5,6.6 / 2024-02-01,61,6.5 / 2024-03-01,62,6.4", "A1:C8 [Series ID|Jobs|Rate] 3"},
		"Latin first record":   {"项目,金额 / A,1.2万 / B,3500 / C,200", "A1:B4 [项目|金额] 3"},
		"shorter than rows":    {"a,b / 1,2 / 3,4,x,y,z / 5,6", "A1:E4 [a|b|column_C|column_D|column_E] 3"},
	})
}

func TestSeveralTables(t *testing.T) {
	checkLayouts(t, map[string][2]string{
		"blank rows inside":    {"a,b / x,1 /  /  /  / y,2 /  / z,3", "A1:B8 [a|b] 3"},
		"blank rows in words":  {"a,b / x,p /  / y,q / z,r", "A1:B5 [a|b] 3"},
		"dirty after a blank":  {"a,b / x,1 / w,2 /  / y,about 2 / z,3", "A1:B6 [a|b] 4"},
		"sparse after a blank": {"a,b,c / x,p,1 /  / y,q / z,r,3", "A1:C5 [a|b|c] 3"},
		"stacked":              {"land,sales / NO,1 /  / item,units / fig,2", "A1:B2 [land|sales] 1\nA4:B5 [item|units] 1"},
		"titled":               {"One / a,b / x,1 / Note: n /  / Two / c,d,e / y,2,3", "A2:B3 [a|b] 1 title:One note:Note: n\nA7:C8 [c|d|e] 1 title:Two"},
		"titled, no gap":       {"One / a,b,c / x,1,2 / Two / d,e,f / y,2,3", "A2:C3 [a|b|c] 1 title:One\nA5:C6 [d|e|f] 1 title:Two"},
		"words under numbers":  {"a,b / x,1 / y,2 /  / name,city / Ann,Oslo / Bo,Rome", "A1:B3 [a|b] 2\nA5:B7 [name|city] 2"},
		"numbers under words":  {"name,city / Ann,Oslo / Bo,Rome /  / a,b / x,1", "A1:B3 [name|city] 2\nA5:B6 [a|b] 1"},
		"words under words":    {"name,city / Ann,Oslo /  / a,b,c / x,y,z", "A1:B2 [name|city] 1\nA4:C5 [a|b|c] 1"},
		"titled words":         {"People / name,city / Ann,Oslo /  / Pets / pet,kind / Rex,dog", "A2:B3 [name|city] 1 title:People\nA6:B7 [pet|kind] 1 title:Pets"},
		"side by side":         {"a,b,,c,d / x,1,,y,2 / z,3,,w,4 / v,5", "A1:B4 [a|b] 3\nD1:E3 [c|d] 2"},
		"level side by side":   {"a,b,,c,d / x,1,,y,2 / z,3,,w,4", "A1:B3 [a|b] 2\nD1:E3 [c|d] 2"},
		"offset side by side":  {"a,b / x,1,,c,d / z,3,,y,2 / ,,,w,4", "A1:B3 [a|b] 2\nD2:E4 [c|d] 2"},
		"under a wide table":   {"a,b,c,d,e / 1,2,3,4,5 /  / f,g,,h,i / x,1,,y,2 / z,3,,w,4", "A1:E2 [a|b|c|d|e] 1\nA4:B6 [f|g] 2\nD4:E6 [h|i] 2"},
		"spacer column":        {"a,b,,c,d / x,1,,2,3 / y,4,,5,6", "A1:E3 [a|b|c|d] 2"},
		"remarks column":       {"a,b / x,1,,late / y,4 / z,5,,lost", "A1:D4 [a|b|column_D] 3"},
		"columns for flags":    {"geo,2020,,2021,,2022 / BE,5.8,,6.3,b,5.6 / CZ,2.5,,2.8,b,2.2", "A1:F3 [geo|2020|2021|column_E|2022] 2"},
		"summary below":        {"ref,who,n,fee / p,Ann,35,2 / q,Bo,14,1 / r,Cy,9,1 / ,count,sum,fees / ,3,58,4", "A1:D4 [ref|who|n|fee] 3\nB5:D6 [count|sum|fees] 1"},
		"list below":           {"a,b / x,1 /  / sizes / 10 / 20 / 30", "A1:B2 [a|b] 1\nA4:A7 [sizes] 3"},
	})
}

func TestTotals(t *testing.T) {
	checkLayouts(t, map[string][2]string{
		"labelled":                {"a,n / x,1 / y,2 / Total,3", "A1:B4 [a|n] 2 total:4"},
		"with a colon":            {"a,n / x,1 / y,2 /  / TOTAL:,3", "A1:B5 [a|n] 2 total:5"},
		"Chinese":                 {"序号,品名,金额 / 1,甲,10 / 2,乙,20 / 合 计,,30", "A1:C4 [序号|品名|金额] 2 total:4"},
		"second column":           {"id,a,n / 1,x,10 / 2,y,20 / ,Total,30", "A1:C4 [id|a|n] 2 total:4"},
		"far column":              {"a,b,c,d,e,n / p,q,r,s,t,10 / p,q,r,s,u,20 / ,,,,Total,30", "A1:F4 [a|b|c|d|e|n] 2 total:4"},
		"subtotals":               {"a,n / x,1 / y,2 / East total,3 / z,4 / West total,4 / Grand Total,7", "A1:B7 [a|n] 3 total:4 total:6 total:7"},
		"first of one":            {"a,b,n / E,x,5 / E Total,,5 / W,y,1 / W,z,2 / W Total,,3", "A1:C6 [a|b|n] 3 total:3 total:6"},
		"on top":                  {"a,n / Total,3 / x,1 / y,2", "A1:B4 [a|n] 2 total:2"},
		"unlabelled":              {"a,n,m / x,1,5 / y,2,6 / ,3,11", "A1:C4 [a|n|m] 2 total:4"},
		"unlabelled, with a rate": {"page,n,rate / /a,1200,0.1 / /b,300,0.2 / ,1500,0.12", "A1:C4 [page|n|rate] 2 total:4"},
		"an amount due":           {"a,n / x,1201 / y,2002 / z,37 / Amount due,3240", "A1:B5 [a|n] 3 total:5"},
		"a lone figure":           {"a,n / x,1 / y,2 / ,3", "A1:B4 [a|n] 2 total:4"},
		"a country":               {"a,n,m / x,10,50 / y,20,60 / z,30,10 / Norway,60,120", "A1:C5 [a|n|m] 3 total:5"},
		"out of date":             {"a,n / x,10 / y,20 / z,4 / Total,30", "A1:B5 [a|n] 3 total:5"},
		"with an average":         {"a,n / x,1 / y,3 / Total,4 / Average,2", "A1:B5 [a|n] 2 total:4 total:5"},
		"with rates":              {"a,n,rate / x,1,0.5 / y,3,0.7 / Total,4,0.6", "A1:C4 [a|n|rate] 2 total:4"},
		"an invoice":              {"item,n,price,rate,sum / p,1,5,0.2,5 / q,1,35,0.2,35 / ,,,Subtotal,40 / ,,,VAT,8 / ,,,Total due,48", "A1:E6 [item|n|price|rate|sum] 2 total:4 total:5 total:6"},
		"a category":              {"sex,year,n / Total,2020,5 / Total,2021,9 / Total,2022,14", "A1:C4 [sex|year|n] 3"},
		"the same year":           {"land,sex,year,n / NO,Male,2020,5 / NO,Total,2020,4", "A1:D3 [land|sex|year|n] 2"},
		"a firm":                  {"firm,land,n / Shell,UK,10 / BP,UK,20 / Total,FR,25", "A1:C4 [firm|land|n] 3"},
		"a small firm":            {"firm,n / Shell,10 / Total,8 / BP,20", "A1:B4 [firm|n] 3"},
		"a film":                  {"film,n / Up,10 / Big,20 / Total Recall,31", "A1:B4 [film|n] 3"},
		"a film that year":        {"year,film,role / 2008,Up,Ann / 2008,All My Sons,Bo / 2009,Big,Cy", "A1:C4 [year|film|role] 3"},
		"a rating":                {"rating,n / Good,10 / Poor,20 / Average,15", "A1:B4 [rating|n] 3"},
		"a coincidence":           {"a,n,m / x,1,1 / y,2,2 / z,3,3", "A1:C4 [a|n|m] 3"},
		"measures":                {"measure,n / Total users,100 / Total orders,40 / Total refunds,3", "A1:B4 [measure|n] 3"},
		"rounded, on top":         {"a,n / Total,1001 / x,333 / y,333 / z,334", "A1:B5 [a|n] 3 total:2"},
		"negative":                {"a,n / x,-10 / y,-20 / z,5 / Total,-26", "A1:B5 [a|n] 3 total:5"},
		"in balance":              {"a,n / x,-10.1 / y,10.1 / Total,0", "A1:B4 [a|n] 2 total:4"},
		"of an extract":           {"a,n / 合计,900 / x,10 / y,20", "A1:B4 [a|n] 2 total:2"},
		"French":                  {"a,n / x,10 / y,20 / Totaux,30", "A1:B4 [a|n] 2 total:4"},
		"a ledger":                {"a,n / x,10 / y,20 / 本月合计,30 / 本年累计,30 / z,7 / w,8 / 本月合计,15 / 本年累计,45", "A1:B9 [a|n] 4 total:4 total:5 total:8 total:9"},
		"carried forward":         {"a,n / x,10 / y,20 / Carried forward,30 / Brought forward,30 / z,5 / Total,35", "A1:B7 [a|n] 3 total:4 total:5 total:7"},
		"the largest firm":        {"firm,n / Total,25 / BP,20 / Shell,10", "A1:B4 [firm|n] 3"},
		"label on the right":      {"n,m,a / 2,30,x / 5,120,y / 7,150,Total", "A1:C4 [n|m|a] 2 total:4"},
		"a head count":            {"姓名,部门,金额 / 张三,销售,100 / 李四,财务,250 / 共2人,,350", "A1:C4 [姓名|部门|金额] 2 total:4"},
		"a whole city":            {"单位,人数 / 一中,20 / 二中,15 / 全市,35", "A1:B4 [单位|人数] 2 total:4"},
		"marks":                   {"学号,姓名,分 / 11,张三,90 / 12,李四,72 / ,平均分,81 / ,最高分,90", "A1:C5 [学号|姓名|分] 2 total:4 total:5"},
		"then a table":            {"a,n / x,1 / y,2 / Total,3 / b,m / z,4", "A1:B4 [a|n] 2 total:4\nA5:B6 [b|m] 1"},
	})
}

func TestTotalsOfSeveralRows(t *testing.T) {
	checkLayouts(t, map[string][2]string{
		"two measures":   {"a,k,n / x,Plan,10 / ,Actual,9 / y,Plan,20 / ,Actual,24 / Total,Plan,30 / ,Actual,33", "A1:C7 [a|k|n] 4 total:6 total:7"},
		"and a variance": {"a,k,n / x,Plan,10 / ,Actual,9 / y,Plan,20 / ,Actual,24 / Total,Plan,30 / ,Actual,33 / ,Variance,3", "A1:C8 [a|k|n] 4 total:6 total:7 total:8"},
		"on top":         {"a,k,n / Total,Boys,30 / ,Girls,33 / x,Boys,10 / ,Girls,9 / y,Boys,20 / ,Girls,24", "A1:C7 [a|k|n] 4 total:2 total:3"},
		"currencies":     {"a,who,cur,n / p,Ann,USD,100 / q,Bo,EUR,220 / r,Cy,USD,310 / Total,,USD,410 / ,,EUR,220", "A1:D6 [a|who|cur|n] 3 total:5 total:6"},
		"label last":     {"n,cur,a / 100,USD,p / 220,EUR,q / 310,USD,r / 410,USD,Total / 220,EUR", "A1:C6 [n|cur|a] 3 total:5 total:6"},
		"long form":      {"land,sex,year,n / Total,M,2022,21 / Total,F,2022,23 / NO,M,2022,12 / NO,F,2022,13 / SE,M,2022,9 / SE,F,2022,10", "A1:D7 [land|sex|year|n] 4 total:2 total:3"},
		"label above":    {"a,n,m / x,12,36 / y,40,210 / Total / ,52,246", "A1:C5 [a|n|m] 2 total:4 total:5"},
		"in words":       {"品名,数量,金额 / 纸,10,250 / 墨,2,360 / 合计（小写）,,610 / 合计（大写）,陆佰壹拾元整", "A1:C5 [品名|数量|金额] 2 total:4 total:5"},
		"with shares":    {"a,n,m / x,12,18 / y,28,22 / Total,40,40 / % of total,50%,50%", "A1:C5 [a|n|m] 2 total:4 total:5"},
		"with counts":    {"a,b,n / Ann,p,12 / Ann,q,8 / Subtotal,Sum,20 / ,Count,2 / Bo,r,5", "A1:C6 [a|b|n] 3 total:4 total:5"},
		"then records":   {"a,b,n / ,Pen,10 / ,Ink,20 / East total,,30 / ,Pen,10 / ,Ink,25 / West total,,35", "A1:C7 [a|b|n] 4 total:4 total:7"},
	})
}

func TestTotalsWithNoName(t *testing.T) {
	checkLayouts(t, map[string][2]string{
		"groups":        {"who,ref,n / A,p,120 / A,q,80 / ,,200 / B,r,45 / ,,45 / C,s,30 / C,t,11 / ,,41 / ,,286", "A1:C10 [who|ref|n] 5 total:4 total:6 total:9 total:10"},
		"by account":    {"firm,account,doc,n,cur / 10,400,91,120,EUR / 10,400,92,30,EUR / ,400,,150,EUR / 10,410,93,75,EUR / 10,410,94,20,EUR / ,410,,95,EUR", "A1:E7 [firm|account|doc|n|cur] 4 total:4 total:7"},
		"then averages": {"a,n,m / x,80,72 / y,91,66 / z,75,90 / ,246,228 / ,82,76", "A1:C6 [a|n|m] 3 total:5 total:6"},
		"on top":        {"a,n / ,95 / x,60 / y,35", "A1:B4 [a|n] 2 total:2"},
		"filled down":   {"a,b,n / East,Ann,10 / ,,20 / ,,30 / West,Bo,40 / ,,40 / ,,15", "A1:C7 [a|b|n] 6"},
		"split in half": {"who,kind,n / Shop,Food,25 / ,Food,25 / Gas,Car,40 / Shop,Food,30 / ,Food,30", "A1:C6 [who|kind|n] 5"},
	})
}

func TestTwoSides(t *testing.T) {
	checkLayouts(t, map[string][2]string{
		"balance sheet": {"表 / 资产,行次,余额,负债,行次,余额 / 现金,1,120,借款,31,50 / 存货,2,78,应付,32,23 / 流动资产合计,3,198,负债合计,33,73 / 厂房,4,150,股本,34,275 / 资产总计,5,348,负债和权益总计,35,348",
			"A2:C7 [资产|行次|余额] 3 total:5 total:7 title:表\nD2:F7 [负债|行次|余额] 3 total:5 total:7 title:表"},
		"uneven": {"Assets,2023,Debts,2023 / Cash,10,Loans,5 / Stock,20,Bills,7 / Total current,30,Tax,68 / Land,50 / Total,80,Total,80",
			"A1:B6 [Assets|2023] 3 total:4 total:6\nC1:D6 [Debts|2023] 3 total:6"},
		"deductions":  {"资产,余额,负债,余额 / 原价,180,借款,50 / 减：累计折旧,30,股本,100 / 资产总计,150,负债和权益总计,150", "A1:B4 [资产|余额] 2 total:4\nC1:D4 [负债|余额] 2 total:4"},
		"other names": {"In,Got,Out,Paid / Fees,70,Rent,25 / Gifts,30,Pay,75 / Total,100,Total,100", "A1:B4 [In|Got] 2 total:4\nC1:D4 [Out|Paid] 2 total:4"},
		"cash book": {"day,what,n,day,what,n / 2024-01-01,Float,50,2024-01-03,Rent,21 / 2024-01-09,Sales,13,2024-01-15,Pay,42 / ,Total,63,,Total,63",
			"A1:C4 [day|what|n] 2 total:4\nD1:F4 [day|what|n] 2 total:4"},
		"matches": {"Home,Goals,Away,Goals / Leeds,2,Hull,1 / York,1,All Stars,3 / Total,3,,4", "A1:D4 [Home|Goals|Away|Goals_2] 2 total:4"},
	})
}

func TestOddValuesAmongNumbers(t *testing.T) {
	for text, want := range map[string]string{
		"a,n\nx,[x]\ny,(D)\nz,355":                    "'x'|'[x]'\n'y'|'(D)'\n'z'|355",
		"a,n\nSales,200\nCosts,150\nMargin,25%":       "'Sales'|200\n'Costs'|150\n'Margin'|0.25",
		"a,n\nx,15%\ny,20":                            "'x'|'15%'\n'y'|'20'",
		"id,n,note\n`007,`35.50,`\n`008,`14.00,`paid": "'007'|35.5|\n'008'|14|'paid'",
		"code,n\n`ls`,`pwd`":                          "'`ls`'|'`pwd`'",
	} {
		assert.Equal(t, want, values(onlyTable(t, "t.csv", []byte(text))))
	}
	flagged := onlyTable(t, "t.csv", []byte("a,n\np,1\nq,2\nr,810*\ns,4\nt,5"))
	assert.Contains(t, strings.Join(flagged.Columns[1].Warnings, ""), `"810*" in B4 is not of the column's type`)
}

func TestProvedTotalLeavesNoWarning(t *testing.T) {
	assert.Empty(t, onlyTable(t, "t.csv", []byte("a,n\nx,3\ny,4\nz,5\n,12")).Warnings)
}

func TestWordsOfATotalLeaveAColumnTyped(t *testing.T) {
	table := onlyTable(t, "t.csv", []byte("a,rate,n\nx,0.5,1\ny,0.7,2\nTotal,see below,3"))
	assert.Equal(t, Column{Name: "rate", Index: 2, Kind: Number}, table.Columns[1])
}

func TestDoubtfulTotalIsTold(t *testing.T) {
	table := onlyTable(t, "t.csv", []byte("firm,n\nShell,10\nTotal,8\nBP,20"))
	assert.Contains(t, table.Warnings[0], "check before adding up: 3.")
}

func TestHeaderRowsBecomeDescriptions(t *testing.T) {
	table := onlyTable(t, "t.csv", []byte("id,name\nint,string\n编号,名称\n1,Ann"))
	assert.Equal(t, "int; 编号", table.Columns[0].Description)
}
