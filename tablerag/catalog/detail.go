package catalog

import (
	"fmt"

	"github.com/sluice/sluice/tablerag"
	"github.com/sluice/sluice/tablerag/internal/sqlname"
	"github.com/sluice/sluice/tablerag/sheet"
)

// detail is what sluice_details holds about a table.
type detail struct {
	HeaderRows []int             `json:"headerRows"`
	TotalRows  []int             `json:"totalRows"`
	Warnings   []string          `json:"warnings"`
	Columns    []tablerag.Column `json:"columns"`
	Notes      []tablerag.Note   `json:"notes"`
}

var typeNames = map[sheet.Kind]string{
	sheet.Text: "text", sheet.Number: "number", sheet.Bool: "boolean", sheet.Date: "date", sheet.Time: "time", sheet.Duration: "duration",
}

func newDetail(t *sheet.Table) *detail {
	const maxNotes = 1000
	d := &detail{Warnings: t.Warnings}
	for i := range t.Len() {
		if t.IsTotal(i) {
			d.TotalRows = append(d.TotalRows, t.RowNumber(i))
		}
	}
	for _, l := range t.Margin {
		if l.Role == sheet.HeaderLine {
			d.HeaderRows = append(d.HeaderRows, l.Row)
		} else if len(d.Notes) < maxNotes {
			d.Notes = append(d.Notes, tablerag.Note{Cell: sheet.Address(l.Row, l.Cells[0].Column), Text: l.Text()})
		}
	}
	if len(t.Margin)-len(d.HeaderRows) > maxNotes {
		d.Warnings = append(d.Warnings, fmt.Sprintf("Only the first %d notes are listed. A search finds them all.", maxNotes))
	}

	names := sqlname.Set{}
	for _, c := range t.Columns {
		names.Claim(c.Name)
	}
	for _, c := range t.Columns {
		column := tablerag.Column{Name: c.Name, Letter: sheet.Letters(c.Index), Type: typeNames[c.Kind], Description: c.Description, Unit: c.Unit, Warnings: c.Warnings}
		if c.Whole {
			column.Type = "integer"
		}
		if c.Strays > 0 {
			column.TextColumn = names.Claim(c.Name + "_text")
		}
		d.Columns = append(d.Columns, column)
	}
	return d
}

// sqlColumns returns the quoted names of the table's columns in SQL.
func (d *detail) sqlColumns() []string {
	var columns, texts []string
	for _, c := range d.Columns {
		if columns = append(columns, quote(c.Name)); c.TextColumn != "" {
			texts = append(texts, quote(c.TextColumn))
		}
	}
	return append(columns, texts...)
}
