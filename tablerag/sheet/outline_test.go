package sheet

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSubtotalsWithNoLabel(t *testing.T) {
	checkLayouts(t, map[string][2]string{
		"pivot": {"a,n,m / East,30,3 / p,10,1 / q,20,2 / West,120,9 / r,50,4 / s,70,5 / Grand Total,150,12", "A1:C8 [a|n|m] 4 total:2 total:5 total:8"},
		"below": {"a,n / p,1011 / q,212 / North,1223 / r,53 / s,64 / South,117 / Firm,1340", "A1:B8 [a|n] 4 total:4 total:7 total:8"},
		"codes": {"编码,名称,金额 / ,合计,600 / 205,教育,500 / 20502,普通,500 / 2050201,学前,200 / 2050202,小学,300 / 208,社保,100 / 20805,养老,40 / 20808,抚恤,60",
			"A1:C9 [编码|名称|金额] 4 total:2 total:3 total:4 total:7"},
		"one parent":     {"code,name,n / 1001,Cash,500 / 1002,Bank,3000 / 100201,A,2000 / 100202,B,1000 / 1122,Due,450 / 1123,Paid,70 / ,Total,4020", "A1:C8 [code|name|n] 5 total:3 total:8"},
		"with shares":    {"a,n,rate / East,3132,1.5 / p,1011,1.2 / q,2121,1.7 / West,1273,2 / r,531,1 / s,742,2.5", "A1:C7 [a|n|rate] 4 total:2 total:5"},
		"an identity":    {"a,n,m / Sales,1000,1200 / Costs,400,500 / Profit,600,700", "A1:C4 [a|n|m] 3"},
		"equal records":  {"a,n,m / p,500,700 / q,500,700 / r,500,700 / s,500,700", "A1:C5 [a|n|m] 4"},
		"small figures":  {"a,n / p,3 / q,1 / r,2 / s,5 / t,4 / u,1", "A1:B7 [a|n] 6"},
		"round payments": {"a,n / p,300 / q,100 / r,200 / s,500 / t,400 / u,100", "A1:B7 [a|n] 6"},
	})
}

func TestRowsInsideOthersAreTold(t *testing.T) {
	for text, want := range map[string]string{
		"a,n,b,m\nCash,10,Loans,5\nStock,20,Bills,7\nTotal,30,Tax,1\nLand,50,Total,13":                                       "a record on the other, so check them before adding up: 4, 5.",
		"a,n\nSales,100\nCosts,30\nGross profit,70":                                                                          "computed from other rows are kept as records, so check before adding up: 4.",
		"a,n\n营业收入,100\n减：成本,30\n二、营业利润,70":                                                                                  "computed from other rows are kept as records, so check before adding up: 4.",
		"a,n,m,k\nUS,6013,6122,6237\nE,1001,1011,1021\nW,2005,2050,2101\nS,3007,3061,3115" + strings.Repeat("\nx,7,8,9", 12): "sums of the rows next to them are kept as records, so check before adding up: 2.",
		"a,n\nPay,100\nof which: bonus,30\nRent,50":                                                                          "part of a row above, so check before adding up: 3.",
		"a,n\n工资,100\n其中：奖金,30\n办公,50":                                                                                       "part of a row above, so check before adding up: 3.",
		"a,n,m\nGDP,1011,1122\np,101,111\nq,404,444\nr,506,567\ns,7,8\nt,70,3\nu,9,1":                                        "sums of the rows next to them are kept as records, so check before adding up: 2.",
	} {
		assert.Contains(t, strings.Join(onlyTable(t, "t.csv", []byte(text)).Warnings, ""), want)
	}
}

func TestRandomRecordsAreNoOutline(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		var text strings.Builder
		text.WriteString("name,n\n")
		step, steps := []int{1, 5, 50, 1000}[random.IntN(4)], []int{4, 10, 100}[random.IntN(3)]
		figures := make([]int, 4+random.IntN(20))
		for i := range figures {
			figures[i] = 1 + random.IntN(1+random.IntN(steps))
		}
		if random.IntN(2) == 0 { // a ranking
			slices.Sort(figures)
			slices.Reverse(figures)
		}
		for i, n := range figures {
			fmt.Fprintf(&text, "%c,%d\n", 'a'+i, step*n)
		}
		assert.NotContains(t, layout(tablesOf(t, "t.csv", []byte(text.String()))), "total", text.String())
	}
}

func TestRandomRecordsWithBlankNamesAreNoTotals(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 3000 {
		var text strings.Builder
		text.WriteString("name,n\n")
		step := []int{1, 5, 50}[random.IntN(3)]
		for i := range 6 + random.IntN(20) {
			if i == 0 || random.IntN(2) == 0 {
				fmt.Fprintf(&text, "%c", 'a'+i)
			}
			fmt.Fprintf(&text, ",%d\n", step*(1+random.IntN(100)))
		}
		text.WriteString("z,1")
		assert.NotContains(t, layout(tablesOf(t, "t.csv", []byte(text.String()))), "total", text.String())
	}
}
