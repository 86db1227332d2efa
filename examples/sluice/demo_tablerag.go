package main

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"html"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/sluice/sluice/tablerag"
	"github.com/sluice/sluice/tablerag/catalog"
	"github.com/sluice/sluice/tablerag/sheet"
)

// supplierRows is a sheet as a person would make it.
const supplierRows = `Supplier quotes, spring

Code|Product|Supplier|Units|Cost
K-0107|Kettle 电热水壶|Ningbo Homeware|120|1740
T-0212|Toaster 烤面包机|Brandt & Söhne|80|1519.2

M-0033|Mug 马克杯|Ningbo Homeware|600|870
Total|||800|4129.2

Note: costs are in euros, without freight.`

var sheetScenes = []scene{
	{
		title: "A workbook with a title, a blank row, a total and a footnote. A search gives the cells to cite.",
		tool:  "tablerag_search_knowledge", args: `{"query":"水壶 supplier","limit":1}`,
	},
	{title: "The footnote is found too.", tool: "tablerag_search_knowledge", args: `{"query":"is freight included?"}`},
	{
		title: "SQL on the sheet does not count its total row twice.",
		tool:  "tablerag_query", args: `{"sql":"SELECT sum(Cost) AS cost FROM quotes"}`,
	},
}

func demoTableRAG(ctx context.Context, s *stage) error {
	folder, err := os.MkdirTemp("", "sluice-demo")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	if err := writeWorkbook(filepath.Join(folder, "quotes.xlsx"), supplierRows); err != nil {
		return err
	}
	c, err := catalog.Open(ctx, catalog.Settings{Sources: []catalog.Source{{Path: folder}}, Path: filepath.Join(folder, "catalog.db")})
	if err != nil {
		return err
	}
	defer c.Close()
	tools, err := tablerag.Tools(c, nil)
	if err != nil {
		return err
	}
	return s.play(ctx, tools, sheetScenes...)
}

// writeWorkbook saves rows of cells between bars as the smallest xlsx file.
func writeWorkbook(path, rows string) error {
	var cells strings.Builder
	for i, row := range strings.Split(rows, "\n") {
		fmt.Fprintf(&cells, `<row r="%d">`, i+1)
		for j, text := range strings.Split(row, "|") {
			if _, err := strconv.ParseFloat(text, 64); err == nil {
				fmt.Fprintf(&cells, `<c r="%s"><v>%s</v></c>`, sheet.Address(i+1, j+1), text)
			} else {
				fmt.Fprintf(&cells, `<c r="%s" t="inlineStr"><is><t>%s</t></is></c>`, sheet.Address(i+1, j+1), html.EscapeString(text))
			}
		}
		cells.WriteString("</row>")
	}
	const office = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for name, text := range map[string]string{
		"xl/workbook.xml":            `<workbook xmlns:r="` + office + `"><sheets><sheet name="Spring" r:id="a"/></sheets></workbook>`,
		"xl/_rels/workbook.xml.rels": `<Relationships><Relationship Id="a" Type="` + office + `/worksheet" Target="sheet.xml"/></Relationships>`,
		"xl/sheet.xml":               "<worksheet><sheetData>" + cells.String() + "</sheetData></worksheet>",
	} {
		part, err := archive.Create(name)
		if err == nil {
			_, err = io.WriteString(part, text)
		}
		if err != nil {
			return err
		}
	}
	return errors.Join(archive.Close(), os.WriteFile(path, file.Bytes(), 0o600))
}
