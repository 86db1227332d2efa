package sheet

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestJudgeFormula(t *testing.T) {
	for want, formulas := range map[flag][]string{
		sumsColumn: {"SUM(B2:B9)", "+B2+B3", "SUM(B2,B5)", "sum($B$2:$B$4, B7)", "ROUND(SUM(B2:B4),2)", "SUBTOTAL(109,B2:B4)", `IFERROR(SUM(B2:B4),"")`, "SUBTOTAL(9,B5:B5)"},
		netsColumn: {"B2-B3", "B9-SUM(B2:B4)", "AVERAGE(B2:B4)", "ROUND(MAX(B$2:B$4),1)", `SUMIF(A2:A5,"p",B2:B5)`, `SUMIFS(B2:B5,A2:A5,"p")`},
		0:          {"B2", "B2+1", "B2+A3", "B2*B3", "SUM(A2:C2)", "SUM(B2:B4)/3", "Other!B2+Other!B3", "SUM(B2:B4)+5", "AVERAGE(B2,B4)", "SUM(Sales)", "1+2", "AVERAGE(C2:F2)", `SUMIF(B2:B5,1,C2:C5)`},
	} {
		for _, formula := range formulas {
			assert.Equal(t, want, judgeFormula([]byte(formula), 2), formula)
		}
	}
}

// withFormulas is the table of rows such as "Net 5=B2-B3", in which a formula follows its result.
func withFormulas(t *testing.T, rows ...string) *Table {
	var data strings.Builder
	for _, row := range rows {
		data.WriteString("<row>")
		for field := range strings.FieldsSeq(row) {
			if result, formula, ok := strings.Cut(field, "="); ok {
				fmt.Fprintf(&data, "<c><f>%s</f><v>%s</v></c>", formula, result)
			} else {
				fmt.Fprintf(&data, "<c><v>%s</v></c>", field)
			}
		}
		data.WriteString("</row>")
	}
	return onlyTable(t, "t.xlsx", zipped(t, rawParts(data.String())))
}

func TestFormulasTellTotalsFromRecords(t *testing.T) {
	added := withFormulas(t, "k n", "a 1", "b 2", "North 3=B2+B3", "c 5", "d 6", "South 11=SUM(B5,B6)", "Firm 14=B4+B7")
	assert.Equal(t, "A1:B8 [k|n] 4 total:4 total:7 total:8", layout([]*Table{added}))
	assert.Empty(t, added.Warnings)

	for _, kept := range []*Table{
		withFormulas(t, "k n", "Sales 9", "Costs 2", "Profit 7=B2-B3"),
		withFormulas(t, "k n", "a 9", "b 3", "Team 6=AVERAGE(B2:B3)"),
		withFormulas(t, "k n aside", "a 1 5", "b 2 6", "c 4 11=SUM(C2:C3)", "d 9"),
	} {
		assert.False(t, kept.IsTotal(2))
		assert.Contains(t, strings.Join(kept.Warnings, ""), "computed from other rows are kept as records, so check before adding up: 4.")
	}
}
