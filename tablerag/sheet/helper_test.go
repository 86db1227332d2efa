package sheet

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func readBytes(t testing.TB, name string, data []byte, options Options) (*Workbook, error) {
	return read(t.Context(), name, io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), &options)
}

func tablesOf(t testing.TB, name string, data []byte) []*Table {
	t.Helper()
	book, err := readBytes(t, name, data, Options{})
	require.NoError(t, err)
	return book.Tables
}

func onlyTable(t testing.TB, name string, data []byte) *Table {
	t.Helper()
	tables := tablesOf(t, name, data)
	require.Len(t, tables, 1, layout(tables))
	return tables[0]
}

// layout gives each table's range, columns, count of records, totals, title and notes.
func layout(tables []*Table) string {
	var lines []string
	for _, t := range tables {
		var names, rest []string
		for _, c := range t.Columns {
			names = append(names, c.Name)
		}
		records := t.Len()
		for i := range t.Len() {
			if t.IsTotal(i) {
				records, rest = records-1, append(rest, fmt.Sprint(" total:", t.RowNumber(i)))
			}
		}
		if t.Title != "" {
			rest = append(rest, " title:"+t.Title)
		}
		for _, l := range t.Margin {
			if l.Role == NoteLine {
				rest = append(rest, " note:"+l.Text())
			}
		}
		lines = append(lines, fmt.Sprintf("%s [%s] %d%s", t.Range, strings.Join(names, "|"), records, strings.Join(rest, "")))
	}
	return strings.Join(lines, "\n")
}

// values gives a table's rows, with text in quotes.
func values(t *Table) string {
	var rows []string
	for i := range t.Len() {
		var cells []string
		for _, v := range t.Row(i, nil).Values {
			if v.Kind == Text {
				cells = append(cells, "'"+v.Text+"'")
			} else {
				cells = append(cells, v.String())
			}
		}
		rows = append(rows, strings.Join(cells, "|"))
	}
	return strings.Join(rows, "\n")
}

// rawParts is a workbook of one sheet, whose sheetData is rows.
func rawParts(rows string) map[string]string {
	return map[string]string{
		"xl/workbook.xml":            `<workbook xmlns:r="r"><sheets><sheet name="S" r:id="a"/></sheets></workbook>`,
		"xl/_rels/workbook.xml.rels": `<Relationships><Relationship Id="a" Type="x/worksheet" Target="/xl/s.xml"/></Relationships>`,
		"xl/s.xml":                   `<worksheet><dimension ref="A1:XFD1048576"/><sheetData>` + rows + `</sheetData></worksheet>`,
	}
}

func zipped(t testing.TB, parts map[string]string) []byte {
	var file bytes.Buffer
	w := zip.NewWriter(&file)
	for name, text := range parts {
		part, err := w.Create(name)
		require.NoError(t, err)
		_, err = io.WriteString(part, text)
		require.NoError(t, err)
	}
	require.NoError(t, w.Close())
	return file.Bytes()
}
