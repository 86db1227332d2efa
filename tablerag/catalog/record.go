package catalog

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	jsqlx "github.com/jmoiron/sqlx"

	"github.com/sluice/sluice/tablerag"
	"github.com/sluice/sluice/tablerag/sheet"
	"github.com/sluice/sluice/tool"
)

// Record implements [tablerag.Provider].
func (c *Catalog) Record(ctx context.Context, table string, row int) (tablerag.Record, error) {
	return read(ctx, c, func(s *reading) (r tablerag.Record, err error) {
		t, err := s.table(table)
		if err != nil {
			return r, err
		}
		r = tablerag.Record{Source: t.Source, Row: row}
		if row > 0 && int64(row) < marginID(1, 0) {
			if err := s.readRow(ctx, t, &r); err != nil {
				return r, err
			}
			err = s.readMargin(ctx, t, &r)
		}
		if err == nil && len(r.Cells) == 0 {
			err = &tool.Error{
				Code:    tool.NotFound,
				Message: fmt.Sprintf("row %d is blank or is not in the table %s, which is at %s", row, t.name(), t.Range),
				Hint:    "Rows are numbered as on the sheet.",
			}
		}
		return r, err
	})
}

// readRow adds the cells that the table has in the record's row.
func (s *snapshot) readRow(ctx context.Context, t *storedTable, r *tablerag.Record) error {
	d, err := s.detail(ctx, t)
	if err != nil {
		return err
	}
	name := t.name()
	if _, isTotal := slices.BinarySearch(d.TotalRows, r.Row); isTotal {
		name, r.Kind = t.totals, "total"
	}
	return each(ctx, s.db, "SELECT * FROM "+quote(name)+" WHERE rowid = ?", func(rows *jsqlx.Rows) error {
		names, _ := rows.Columns() // the rows are open
		values, targets := make([]storedValue, len(names)), make([]any, len(names))
		for i := range values {
			targets[i] = &values[i]
		}
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		texts := values[len(d.Columns):]
		for i, column := range d.Columns {
			v := values[i].Value
			if column.Type == "boolean" && v.Kind == sheet.Number && r.Kind == "" {
				v.Kind = sheet.Bool
			}
			if column.TextColumn != "" {
				v, texts = cmp.Or(v, texts[0].Value), texts[1:]
			}
			if v.Kind != sheet.Empty {
				r.Cells = append(r.Cells, tablerag.Cell{Cell: column.Letter + strconv.Itoa(r.Row), Column: column.Name, Value: encodeValue(v)})
			}
		}
		return nil
	}, r.Row)
}

type storedValue struct{ sheet.Value }

func (v *storedValue) Scan(value any) error {
	switch value := value.(type) {
	case int64:
		v.Kind, v.Number = sheet.Number, float64(value)
	case float64:
		v.Kind, v.Number = sheet.Number, value
	case string:
		v.Kind, v.Text = sheet.Text, value
	}
	return nil
}

// numberText spells an encoded number or boolean as it was indexed.
func numberText(encoded json.RawMessage) string {
	if n, err := strconv.ParseFloat(string(encoded), 64); err == nil {
		return sheet.Value{Kind: sheet.Number, Number: n}.String()
	}
	return string(encoded)
}

// readMargin adds the cells of any title, header or note in the record's row.
func (s *snapshot) readMargin(ctx context.Context, t *storedTable, r *tablerag.Record) error {
	return each(ctx, s.db, "SELECT lines FROM sluice_margins WHERE id = ?", func(rows *jsqlx.Rows) error {
		var data sql.RawBytes
		var lines []marginLine
		if err := rows.Scan(&data); err != nil {
			return err
		}
		err := decode(data, &lines)
		for _, l := range lines {
			if len(r.Cells) == 0 {
				r.Kind = string(l.Role)
			}
			r.Cells = append(r.Cells, l.Cells...)
		}
		return err
	}, marginID(t.id, r.Row))
}

// Lookup implements [tablerag.Provider]. Letter case is ignored if no row has
// the value as it was given.
func (c *Catalog) Lookup(ctx context.Context, table, column, value string, limit int) (rows []int, total int, err error) {
	rows, err = read(ctx, c, func(s *reading) ([]int, error) {
		t, err := s.table(table)
		if err != nil {
			return nil, err
		}
		d, err := s.detail(ctx, t)
		if err != nil {
			return nil, err
		}
		wanted, err := d.column(column)
		if err != nil {
			return nil, err
		}
		var rows []int
		for _, collation := range [...]string{"BINARY", "NOCASE"} {
			if rows, total, err = s.lookup(ctx, t, wanted, strings.TrimSpace(value), collation, limit); err != nil || total > 0 {
				break
			}
		}
		return rows, err
	})
	return rows, total, err
}

func (s *snapshot) lookup(ctx context.Context, t *storedTable, c tablerag.Column, value, collation string, limit int) (found []int, total int, err error) {
	typed := value
	if b, err := strconv.ParseBool(value); err == nil && c.Type == "boolean" {
		if typed = "0"; b {
			typed = "1"
		}
	}
	where := fmt.Sprintf(" WHERE %s = ?1 COLLATE %s OR %s = ?2 COLLATE %[2]s", quote(c.Name), collation, quote(cmp.Or(c.TextColumn, c.Name)))
	query := "SELECT rowid FROM " + quote(t.name()) + where
	if t.totals != "" {
		query += " UNION ALL SELECT rowid FROM " + quote(t.totals) + where
	}
	err = each(ctx, s.db, query, func(rows *jsqlx.Rows) error {
		if total++; total > limit {
			return nil
		}
		found = append(found, 0)
		return rows.Scan(&found[len(found)-1])
	}, typed, value)
	return found, total, err
}

// column finds a column by its name, or else by its letter.
func (d *detail) column(name string) (tablerag.Column, error) {
	i := slices.IndexFunc(d.Columns, func(c tablerag.Column) bool { return strings.EqualFold(c.Name, strings.TrimSpace(name)) })
	if i < 0 {
		i = slices.IndexFunc(d.Columns, func(c tablerag.Column) bool { return c.Letter == name })
	}
	if i < 0 {
		return tablerag.Column{}, &tool.Error{
			Code:    tool.NotFound,
			Message: fmt.Sprintf("there is no column %.100q", name),
			Hint:    "The columns are " + strings.Join(d.sqlColumns()[:len(d.Columns)], ", ") + ".",
		}
	}
	return d.Columns[i], nil
}
