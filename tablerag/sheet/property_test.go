package sheet

import (
	"bytes"
	"encoding/csv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
	"pgregory.net/rapid"

	"github.com/sluice/sluice/tablerag/internal/sqlname"
)

// placesOf counts the times that each cell is in a row or a margin, and checks
// what every table must hold to.
func placesOf(t require.TestingT, tables []*Table) map[string]int {
	places := map[string]int{}
	for _, table := range tables {
		names := sqlname.Set{}
		require.NotEmpty(t, table.Columns)
		for _, c := range table.Columns {
			require.NotEmpty(t, c.Name)
			require.Equal(t, c.Name, names.Claim(c.Name))
		}
		for i := range table.Len() {
			row := table.Row(i, nil)
			require.True(t, i == 0 || table.RowNumber(i-1) < row.Number)
			for j, v := range row.Values {
				if v.Kind != Empty {
					places[Address(row.Number, table.Columns[j].Index)]++
				}
			}
		}
		for _, l := range table.Margin {
			for _, c := range l.Cells {
				places[Address(l.Row, c.Column)]++
			}
		}
	}
	return places
}

func TestNoCellIsDroppedOrDoubled(t *testing.T) {
	cell := rapid.SampledFrom([]string{"", "", "", "", "a", "b", "name", "1", "2", "3.5", "2023", "2024", "Total", "Note: x", "By:", "int", "##", "n/a", "2024-01-31", "名称", "kg"})
	rapid.Check(t, func(r *rapid.T) {
		want, text := map[string]int{}, "sep=,\n"
		for i, row := range rapid.SliceOfN(rapid.SliceOfN(cell, 0, 9), 1, 25).Draw(r, "rows") {
			text += strings.Join(row, ",") + "\n"
			for j, v := range row {
				if v != "" {
					want[Address(i+1, j+1)] = 1
				}
			}
		}
		if len(want) > 0 {
			require.Equal(r, want, placesOf(r, tablesOf(t, "t.csv", []byte(text))))
		}
	})
}

func TestTextSurvivesBothFormats(t *testing.T) {
	text := rapid.StringMatching(`x[a-c ,;"'<>&\n\t|水é😀]{0,12}x`)
	rapid.Check(t, func(r *rapid.T) {
		a, b := text.Draw(r, "a"), text.Draw(r, "b")
		var file bytes.Buffer
		require.NoError(r, csv.NewWriter(&file).WriteAll([][]string{{"n", "a", "b"}, {"1", a, b}}))
		want := "1|'" + a + "'|'" + b + "'"
		require.Equal(r, want, values(onlyTable(t, "t.csv", file.Bytes())))
		require.Equal(r, want, values(onlyTable(t, "t.xlsx", written(t, [][]any{{"n", "a", "b"}, {1, a, b}}, nil))))
	})
}

func TestDatesAgreeWithExcelize(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		serial, date1904 := float64(rapid.IntRange(62, 100_000).Draw(r, "day"))+float64(rapid.IntRange(1, 1439).Draw(r, "minute"))/1440, rapid.Bool().Draw(r, "1904")
		want, err := excelize.ExcelDateToTime(serial, date1904)
		require.NoError(r, err)
		require.Equal(r, want.Format("2006-01-02T15:04:05"), style{kind: Date}.apply(serial, date1904).Text)
	})
}

func FuzzText(f *testing.F) {
	for _, seed := range []string{"Title\n\na,b,,c\n1,\"2\",,3\nTotal,3\n", "sep=;\na;b\n1.234,5;31/01/2024 1:00 PM\n($1);１２%", "##,a\n##,int\n,1\n\nx:,y"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if book, err := readBytes(t, "t.csv", data, Options{}); err == nil {
			for place, count := range placesOf(t, book.Tables) {
				require.Equal(t, 1, count, place)
			}
		}
	})
}

func FuzzSheetXML(f *testing.F) {
	f.Add(`<row r="2"><c r="B2" t="s"><v>0</v></c><c><f t="shared" si="0">SUM(C3:C4)</f></c></row><row><c t="inlineStr"><is><t>a</t></is></c><c><v>1</v></c></row><mergeCell ref="A3:B9"/>`,
		`<si><t>a&amp;<![CDATA[b]]></t><rPh><t>c</t></rPh></si>`)
	f.Fuzz(func(t *testing.T, rows, shared string) {
		parts := rawParts(rows)
		parts["xl/sharedStrings.xml"] = "<sst>" + shared + "</sst>"
		if book, err := readBytes(t, "t.xlsx", zipped(t, parts), Options{}); err == nil {
			placesOf(t, book.Tables)
		}
	})
}
