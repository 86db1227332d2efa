package catalog

import (
	"context"
	"database/sql/driver"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/sluice/sluice/internal/jsonx"
	"github.com/sluice/sluice/internal/value"
	"github.com/sluice/sluice/tablerag"
	"github.com/sluice/sluice/tablerag/sheet"
)

// chunkRows is how many rows are stored, and indexed, at a time.
const chunkRows = 4096

// marginLine is a line of title, header or note, as sluice_margins holds it.
type marginLine struct {
	Role  sheet.Role      `json:"role"`
	Cells []tablerag.Cell `json:"cells"`
}

func (b *builder) storeTable(ctx context.Context, file int64, name string, t *sheet.Table, advance func(rows int)) error {
	const listedTables = 128
	if b.created++; b.created > listedTables {
		if err := b.park(); err != nil {
			return err
		}
	}
	d := newDetail(t)
	totals := ""
	if len(d.TotalRows) > 0 {
		totals = b.names.Claim(name + "_totals")
	}
	header, notes := searchText(t)
	id, err := insertRow(b, `INSERT INTO sluice_tables (file, name, totals_name, sheet, title, area, records, header, notes)
VALUES (:file, :name, :totals_name, :sheet, :title, :area, :records, :header, :notes)`, tableRow{
		FileID: file, Name: name, TotalsName: totals, Sheet: t.Sheet, Title: t.Title, Area: t.Range.String(),
		RecordCount: t.Len() - len(d.TotalRows), Header: header, Notes: notes,
	})
	if err != nil {
		return err
	}
	w := rowWriter{table: t, detail: d}
	for _, target := range [...]string{name, totals} {
		if target != "" {
			if err := b.script(w.create(target)); err != nil {
				return err
			}
		}
	}
	for from := 0; from == 0 || from < t.Len(); from += chunkRows {
		c := chunk{id: id, table: t, from: from, to: min(from+chunkRows, t.Len())}
		select {
		case b.chunks <- c:
		case <-ctx.Done():
		}
		err := b.conn.Raw(func(conn any) error {
			return errors.Join(w.insert(conn.(driver.Conn), name, c, false), w.insert(conn.(driver.Conn), totals, c, true))
		})
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		advance(c.to - c.from)
	}
	d.profile(t)
	encoded, err := jsonx.Marshal(d)
	if err != nil {
		return err
	}
	if _, err := b.exec("INSERT INTO sluice_details VALUES (?, ?)", id, encoded); err != nil {
		return err
	}
	return b.storeMargin(id, t)
}

func (b *builder) storeMargin(id int64, t *sheet.Table) error {
	names := map[int]string{}
	for _, c := range t.Columns {
		names[c.Index] = c.Name
	}
	for row, lines := range marginRows(t) {
		stored := make([]marginLine, len(lines))
		for i, l := range lines {
			stored[i].Role = l.Role
			for _, c := range l.Cells {
				cell := tablerag.Cell{Cell: sheet.Address(row, c.Column), Value: encodeValue(c.Value)}
				if l.Role == sheet.HeaderLine {
					cell.Column = names[c.Column]
				}
				stored[i].Cells = append(stored[i].Cells, cell)
			}
		}
		encoded, err := jsonx.Marshal(stored)
		if err != nil {
			return err
		}
		if _, err := b.exec("INSERT INTO sluice_margins VALUES (?, ?)", marginID(id, row), encoded); err != nil {
			return err
		}
	}
	return nil
}

// marginRows yields the lines of a table's margin, those of one row together.
func marginRows(t *sheet.Table) func(yield func(int, []sheet.Line) bool) {
	return func(yield func(int, []sheet.Line) bool) {
		for rest := t.Margin; len(rest) > 0; {
			n := 1
			for n < len(rest) && rest[n].Row == rest[0].Row {
				n++
			}
			if !yield(rest[0].Row, rest[:n]) {
				return
			}
			rest = rest[n:]
		}
	}
}

// searchText returns a table's header and notes as the search for tables sees
// them. What is past the limit is still found through the index of rows.
func searchText(t *sheet.Table) (header, notes string) {
	const longest = 16 << 10
	var texts [2]strings.Builder
	for _, l := range t.Margin {
		text := &texts[0]
		if l.Role == sheet.NoteLine {
			text = &texts[1]
		}
		if l.Role != sheet.TitleLine && text.Len() < longest {
			line := l.Text()
			text.WriteString(line[:min(len(line), longest)] + "\n")
		}
	}
	return texts[0].String(), texts[1].String()
}

func encodeValue(v sheet.Value) json.RawMessage {
	switch v.Kind {
	case sheet.Number:
		return value.AppendFloat(nil, v.Number, 64)
	case sheet.Bool:
		return json.RawMessage(v.String())
	default:
		return jsonx.AppendString(nil, v.Text)
	}
}

// rowWriter puts the rows of one table in SQL: its columns, and then a column of
// text for each that has strays.
type rowWriter struct {
	table  *sheet.Table
	detail *detail
	values []sheet.Value
	args   []driver.NamedValue
}

var sqlTypes = map[string]string{"integer": "INTEGER", "boolean": "INTEGER", "number": "REAL"}

func (w *rowWriter) create(name string) string {
	var columns, texts []string
	for _, c := range w.detail.Columns {
		sqlType := sqlTypes[c.Type]
		if sqlType == "" {
			sqlType = "TEXT"
		}
		if columns = append(columns, quote(c.Name)+" "+sqlType); c.TextColumn != "" {
			texts = append(texts, quote(c.TextColumn)+" TEXT")
		}
	}
	return fmt.Sprintf("CREATE TABLE main.%s (%s)", quote(name), strings.Join(append(columns, texts...), ", "))
}

// insert stores the totals of a chunk, or its other rows. It uses the driver
// directly, which takes half the time of database/sql.
func (w *rowWriter) insert(conn driver.Conn, name string, c chunk, totals bool) error {
	if name == "" {
		return nil
	}
	columns := w.detail.sqlColumns()
	statement, err := conn.Prepare(fmt.Sprintf("INSERT INTO main.%s (rowid, %s) VALUES (?%s)", quote(name), strings.Join(columns, ", "), strings.Repeat(",?", len(columns))))
	if err != nil {
		return err
	}
	defer statement.Close()
	for i := c.from; i < c.to; i++ {
		if w.table.IsTotal(i) != totals {
			continue
		}
		w.bind(w.table.Row(i, w.values))
		if _, err := statement.(driver.StmtExecContext).ExecContext(context.Background(), w.args); err != nil {
			return err
		}
	}
	return nil
}

// bind leaves out the blanks, since a parameter that is not bound is NULL.
func (w *rowWriter) bind(row sheet.Row) {
	w.values = row.Values
	w.args = append(w.args[:0], driver.NamedValue{Ordinal: 1, Value: int64(row.Number)})
	beside := 1 + len(row.Values)
	for i, v := range row.Values {
		column := &w.table.Columns[i]
		arg := driver.NamedValue{Ordinal: 2 + i}
		if column.Strays > 0 {
			beside++
		}
		switch {
		case v.Kind == sheet.Empty:
			continue
		case v.Kind != column.Kind && column.Strays > 0:
			arg.Ordinal, arg.Value = beside, v.String()
		case v.Kind != column.Kind || v.Kind != sheet.Number && v.Kind != sheet.Bool:
			arg.Value = v.String()
		case v.Number == math.Trunc(v.Number) && math.Abs(v.Number) < 1<<53:
			arg.Value = int64(v.Number)
		default:
			arg.Value = v.Number
		}
		w.args = append(w.args, arg)
	}
}
