package sheet

import (
	"archive/zip"
	"bytes"
	"context"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
)

const first = "Sheet1"

func written(t testing.TB, rows [][]any, change func(*excelize.File), options ...excelize.Options) []byte {
	f := excelize.NewFile()
	defer f.Close()
	for i, row := range rows {
		require.NoError(t, f.SetSheetRow(first, Address(i+1, 1), &row))
	}
	if change != nil {
		change(f)
	}
	var file bytes.Buffer
	require.NoError(t, f.Write(&file, options...))
	return file.Bytes()
}

func TestNumberFormats(t *testing.T) {
	for _, c := range []struct {
		format   string
		n        float64
		want     string
		date1904 bool
	}{
		{"yyyy-mm-dd", 45322, "2024-01-31", false},
		{"yyyy-mm-dd", 43860, "2024-01-31", true},
		{"yyyy-mm-dd", 0, "1904-01-01", true},
		{"d/m/yy", 59, "1900-02-28", false},
		{"d/m/yy", 60, "1900-02-29", false},
		{"d/m/yy", 61, "1900-03-01", false},
		{`[$-804]yyyy"年"m"月"d"日";@`, 45322.4791666666, "2024-01-31T11:30:00", false},
		{"m/d/yy h:mm", 45322.999999999, "2024-02-01", false},
		{"mmm", 45322, "2024-01-31", false},
		{"hh:mm:ss.000", 0.50000289352, "12:00:00.250", false},
		{"h:mm AM/PM", 0.75, "18:00:00", false},
		{"[h]:mm:ss", 10.6320601851852, "255:10:10", false},
		{"[mm]:ss", -0.0625, "-1:30:00", true},
		{"yyyy-mm-dd", -5, "-5", false},
		{"yyyy-mm-dd", 20240131, "20240131", false},
		{`0.0 "days"`, 3, "3", false},
		{`#,##0.00\ [$USD];[Red]\-#,##0.00`, 3.125, "3.125", false},
		{`[Red]General`, 3, "3", false},
		{"0.00E+00", 1e-7, "1e-07", false},
		{"0%", 0.15, "0.15", false},
		{"00000", 8123, "'08123'", false},
		{"00000;;", 8123, "'08123'", false},
		{`00000\-0000`, 21391234, "'02139-1234'", false},
		{"000-00-0000", 12345678, "'012-34-5678'", false},
		{"00-0", 12345, "'1234-5'", false},
	} {
		t.Run(fmt.Sprint(c.format, c.n), func(t *testing.T) {
			data := written(t, [][]any{{"a"}, {c.n}}, func(f *excelize.File) {
				id, err := f.NewStyle(&excelize.Style{CustomNumFmt: &c.format})
				require.NoError(t, err)
				require.NoError(t, f.SetCellStyle(first, "A2", "A2", id))
				require.NoError(t, f.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &c.date1904}))
			})
			assert.Equal(t, c.want, values(onlyTable(t, "t.xlsx", data)))
		})
	}
}

func TestTextInAWorkbook(t *testing.T) {
	day := time.Date(2024, 2, 3, 0, 0, 0, 0, time.UTC)
	table := onlyTable(t, "t.xlsm", written(t, [][]any{
		{"zip", "list", "step", "count", "day"},
		{"08123", "1,2", "1.10", "12", "31/01/2024"},
		{"75001", 3, "1.2", 13, day},
	}, nil))
	assert.Equal(t, "'08123'|'1,2'|'1.10'|12|2024-01-31\n'75001'|3|'1.2'|13|2024-02-03", values(table))

	exported := onlyTable(t, "t.xlsx", written(t, [][]any{{"cost", "units", "list"}, {"$1,234.50", "1,200", "1,2"}, {2, "3", "3,4"}}, nil))
	assert.Equal(t, "1234.5|1200|'1,2'\n2|3|'3,4'", values(exported))
	assert.Equal(t, "$", exported.Columns[0].Unit)
}

func TestCellsAsProgramsWriteThem(t *testing.T) {
	for cell, want := range map[string]string{
		`<c t="s"><v>0</v></c>`: "'bold & plain'",
		`<c t="s"><v>2</v></c>`: "'課'",
		`<x:c t = 'inlineStr' ><x:is><x:r><x:t>a</x:t></x:r><x:r><x:t> b</x:t></x:r></x:is></x:c>`: "'a b'",
		`<c t="inlineStr"><is><t><![CDATA[<&>]]>&#x4E2D;<!-- <t> -->&amp;lt;</t></is></c>`:         "'<&>中&lt;'",
		`<c t="str"><f>"a>"&amp;B1</f><v>a_x000D_b_x005F_x000D_</v></c>`:                           "'a\rb_x000D_'",
		`<c t="str"><v>_xD83D__xDE00_</v></c>`:                                                     "'😀'",
		`<c><f>1+1</f><v>2</v></c>`:                                                                "2",
		`<c><f>1+1</f><v/></c>`:                                                                    "=1+1",
		`<c t="e"><v>#DIV/0!</v></c>`:                                                              "#DIV/0!",
		`<c t="b"><v>0</v></c>`:                                                                    "false",
		`<c t="d"><v>2024-01-31T10:00:00</v></c>`:                                                  "2024-01-31T10:00:00",
		`<c><v>12345678901234567891</v></c>`:                                                       "'12345678901234567891'",
		`<c s="99"><v> 1.5 </v></c>`:                                                               "1.5",
	} {
		parts := rawParts(`<row><c t="s"><v>1</v></c><c t="str"><f>""</f><v></v></c></row><row>` + cell + `</row>`)
		parts["xl/SharedStrings.xml"] = `<sst><si><r><rPr><b/></rPr><t>bold</t></r><r><t xml:space="preserve"> &amp; plain</t></r></si><si/><si><t>課</t><rPh><t>カ</t></rPh></si></sst>`
		assert.Equal(t, want, values(onlyTable(t, "t.xlsx", zipped(t, parts))), cell)
	}
}

func TestTimesOfStrictOOXML(t *testing.T) {
	for _, c := range []struct {
		format Kind
		text   string
		want   Value
	}{
		{Time, "10:30:00.000", Value{Kind: Time, Text: "10:30:00"}},
		{Empty, "T10:29:59.9999999999", Value{Kind: Time, Text: "10:30:00"}},
		{Time, "1899-12-31T10:30:00", Value{Kind: Time, Text: "10:30:00"}},
		{Date, "1899-12-31T10:30:00", Value{Kind: Date, Text: "1899-12-31T10:30:00"}},
		{Duration, "PT255H10M10S", Value{Kind: Duration, Text: "255:10:10"}},
		{Empty, "-P1DT1.5S", Value{Kind: Duration, Text: "-24:00:01.500"}},
		{Duration, "02:00:00", Value{Kind: Duration, Text: "2:00:00"}},
		{Date, "soon", Value{Kind: Text, Text: "soon"}},
	} {
		assert.Equal(t, c.want, style{kind: c.format}.applyISO(c.text, false), c.text)
	}
}

func TestCellsOutOfOrderAndAtTheGridsEnd(t *testing.T) {
	data := zipped(t, rawParts(`<row r="1048576"><c r="XFD1048576"><v>4</v></c></row><row r="1048575"><c r="XFD1048575"><v>2</v></c><c r="XFC1048575"><v>1</v></c></row>`+
		`<row r="1048576"><c r="XFC1048576"><v>3</v></c></row>`))
	table := onlyTable(t, "t.xlsx", data)
	assert.Equal(t, "XFC1048575:XFD1048576", table.Range.String())
	assert.Equal(t, "1|2\n3|4", values(table))
}

func TestMergedCells(t *testing.T) {
	data := written(t, [][]any{
		{"Report"},
		{"Land", "City", "Sales", nil, "Budget"},
		{nil, nil, "Q1", "Q2"},
		{"NO", "Oslo", 1, 2, 100},
		{nil, "Bergen", 3, 4},
	}, func(f *excelize.File) {
		for area := range strings.FieldsSeq("A1:E1 A2:A3 B2:B3 C2:D2 E2:E3 A4:A5 E4:E5") {
			require.NoError(t, f.MergeCell(first, area[:2], area[3:]))
		}
	})
	table := onlyTable(t, "t.xlsx", data)
	assert.Equal(t, "A2:E5 [Land|City|Sales / Q1|Sales / Q2|Budget] 2 title:Report", layout([]*Table{table}))
	assert.Equal(t, "'NO'|'Oslo'|1|2|100\n'NO'|'Bergen'|3|4|", values(table), "a label is repeated and an amount is not")
}

func TestMergedYearIsALabel(t *testing.T) {
	data := written(t, [][]any{{"name", "Year", "budget"}, {"a", 2020, 2000}, {"b"}}, func(f *excelize.File) {
		require.NoError(t, f.MergeCell(first, "B2", "B3"))
		require.NoError(t, f.MergeCell(first, "C2", "C3"))
	})
	assert.Equal(t, "'a'|2020|2000\n'b'|2020|", values(onlyTable(t, "t.xlsx", data)))
}

func TestMergedHeaderOverWords(t *testing.T) {
	data := written(t, [][]any{{"Name", "Contact"}, {nil, "Street", "Town"}, {"Ann", "Storgata", "Oslo"}}, func(f *excelize.File) {
		require.NoError(t, f.MergeCell(first, "B1", "C1"))
	})
	assert.Equal(t, "A1:C3 [Name|Contact / Street|Contact / Town] 1", layout(tablesOf(t, "t.xlsx", data)))
}

func TestDeclaredTable(t *testing.T) {
	data := written(t, [][]any{{"some", "loose", "words"}, {"a", "b", "c"}, {"x", "y", "z"}, {"more", "loose", "words"}}, func(f *excelize.File) {
		require.NoError(t, f.AddTable(first, &excelize.Table{Range: "A2:C3"}))
	})
	assert.Equal(t, "A2:C4 [a|b|c] 2 title:some loose words", layout(tablesOf(t, "t.xlsx", data)))
}

func TestTotalsByFormula(t *testing.T) {
	data := written(t, [][]any{{"a", "n"}, {"x", 1}, {"y", 2}, {"Everything"}}, func(f *excelize.File) {
		require.NoError(t, f.SetCellFormula(first, "B4", "SUM(B2:B3)"))
	})
	table := onlyTable(t, "t.xlsx", data)
	assert.Equal(t, "A1:B4 [a|n] 2 total:4", layout([]*Table{table}))
	assert.Contains(t, table.Warnings[0], "no saved result (1)")
}

func TestHiddenSheets(t *testing.T) {
	data := written(t, [][]any{{"a"}, {1}}, func(f *excelize.File) {
		_, err := f.NewSheet("Pay")
		require.NoError(t, err)
		require.NoError(t, f.SetCellValue("Pay", "A1", "secret"))
		require.NoError(t, f.SetSheetVisible("Pay", false, true))
	})
	book, err := readBytes(t, "t.xlsx", data, Options{})
	require.NoError(t, err)
	assert.Len(t, book.Tables, 1)
	assert.Equal(t, "Pay", book.Skipped[0].Sheet)

	book, err = readBytes(t, "t.xlsx", data, Options{Hidden: true})
	require.NoError(t, err)
	assert.Len(t, book.Tables, 2)
	assert.Empty(t, book.Skipped)
}

func TestWidestSheet(t *testing.T) {
	tables := tablesOf(t, "t.csv", []byte(strings.Repeat("a,", maxColumns-1)+"a\n"+strings.Repeat("1,", maxColumns-1)+"1"))
	require.Len(t, tables, 17)
	assert.Equal(t, "WQK1:XFD2", tables[16].Range.String())
	assert.Contains(t, tables[0].Warnings[0], "17 parts")
}

// claiming returns a workbook whose sheet says that it expands to size.
func claiming(t *testing.T, size uint64) []byte {
	honest := zipped(t, rawParts(strings.Repeat(`<row><c><v>1</v></c></row>`, 1000)))
	r, err := zip.NewReader(bytes.NewReader(honest), int64(len(honest)))
	require.NoError(t, err)
	var file bytes.Buffer
	w := zip.NewWriter(&file)
	for _, part := range r.File {
		if part.Name == "xl/s.xml" {
			part.UncompressedSize64 = size
		}
		require.NoError(t, w.Copy(part))
	}
	require.NoError(t, w.Close())
	return file.Bytes()
}

func TestFilesThatAreRefused(t *testing.T) {
	whole := zipped(t, rawParts(`<row><c><v>1</v></c></row>`))
	cut := rawParts("")
	cut["xl/s.xml"] = `<worksheet><sheetData><row><c><v>1</v></c></row>`
	echo := rawParts(strings.Repeat(`<row><c t="s"><v>0</v></c></row>`, 5000))
	echo["xl/sharedStrings.xml"] = "<sst><si><t>" + strings.Repeat("x", 1<<20) + "</t></si></sst>"
	for _, c := range []struct {
		name string
		data []byte
		want string
	}{
		{"t.xls", whole, "the .xls format is not read"},
		{"t.xlsx", nil, "the file is empty"},
		{"t.csv", []byte(" ,\n"), "the file is empty"},
		{"t.xlsx", written(t, nil, nil, excelize.Options{Password: "pw"}), "encrypted"},
		{"t.xlsx", whole[:len(whole)/2], "damaged"},
		{"t.xlsx", []byte("a,b\n1,2"), "is not a workbook"},
		{"t.xlsx", zipped(t, cut), "cut short"},
		{"t.xlsx", zipped(t, rawParts(`<row><c t="s"><v>7</v></c></row>`)), "does not hold"},
		{"t.xlsx", zipped(t, rawParts(`<row><c r="A1"><v>1</v></c><c r="A1"><v>2</v></c></row>`)), "A1 is written twice"},
		{"t.xlsx", zipped(t, rawParts(`<row><c r="A99999999999"><v>1</v></c></row>`)), "beyond XFD1048576"},
		{"t.xlsx", claiming(t, 1<<40), "more than 4 GiB"},
		{"t.xlsx", claiming(t, 1<<30), "200 times its size"},
		{"t.xlsx", claiming(t, 100), "damaged"},
		{"t.xlsx", zipped(t, echo), "1 GiB of text"},
		{"t.csv", []byte(strings.Repeat(",", maxColumns) + "x"), "more than 16384 columns"},
		{"t.csv", []byte(strings.Repeat("a,b\n1,2\n\n", maxTables+1)), "more than 10000 tables"},
	} {
		_, err := readBytes(t, c.name, c.data, Options{})
		assert.ErrorContains(t, err, c.want)
	}
}

func TestReadStopsWhenCanceled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for name, data := range map[string][]byte{"t.csv": []byte("a\n1"), "t.xlsx": zipped(t, rawParts("<row/>"))} {
		_, err := read(ctx, name, io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), &Options{})
		assert.ErrorIs(t, err, context.Canceled)
	}
}

func TestIsSpreadsheet(t *testing.T) {
	for name, want := range map[string]bool{"a/B.XLSX": true, "old.xls": true, "~$b.xlsx": false, ".~lock.b.csv#": false, "._b.csv": false, "b.txt": false} {
		assert.Equal(t, want, IsSpreadsheet(name), name)
	}
}
