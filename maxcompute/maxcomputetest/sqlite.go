package maxcomputetest

import (
	"cmp"
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mattn/go-sqlite3"

	"github.com/sluice/sluice/internal/value"
	"github.com/sluice/sluice/maxcompute"
)

// connector opens a DSN with no registered driver.
type connector string

func (c connector) Connect(context.Context) (driver.Conn, error) { return c.Driver().Open(string(c)) }

func (connector) Driver() driver.Driver { return &sqlite3.SQLiteDriver{ConnectHook: addFunctions} }

// declare returns a type for SQLite that has the right affinity, keeps the
// driver from parsing dates, and leads back to the MaxCompute type.
func (w *Warehouse) declare(declared string) string {
	declared = strings.ToUpper(declared)
	affinity := "TEXT"
	switch {
	case strings.HasSuffix(declared, "INT") || declared == "BOOLEAN":
		affinity = "INTEGER"
	case declared == "FLOAT" || declared == "DOUBLE":
		affinity = "REAL"
	case strings.HasPrefix(declared, "DECIMAL"):
		affinity = "NUMERIC"
	case declared == "BINARY":
		affinity = "BLOB"
	}
	w.types = append(w.types, declared)
	return affinity + "_" + strconv.Itoa(len(w.types)-1)
}

// typeOf is the reverse of declare.
func (w *Warehouse) typeOf(declared string) string {
	_, index, _ := strings.Cut(declared, "_")
	if i, err := strconv.Atoi(index); err == nil && i < len(w.types) {
		return w.types[i]
	}
	declared = strings.ToUpper(declared)
	return cmp.Or(map[string]string{"TEXT": "STRING", "INT": "BIGINT", "INTEGER": "BIGINT", "REAL": "DOUBLE", "NUM": "DECIMAL"}[declared], declared)
}

// stored keeps a decimal as bytes if SQLite would round it as a number.
func stored(columns []maxcompute.Column, row []any) []any {
	const exactDigits = 15
	row = slices.Clone(row)
	for i, v := range row {
		if text, ok := v.(string); ok && strings.HasPrefix(strings.ToUpper(columns[i].Type), "DECIMAL") && len(strings.Trim(text, "-0.")) > exactDigits {
			row[i] = []byte(text)
		}
	}
	return row
}

// query reads a whole result. An expression gets the type of its first value.
func (w *Warehouse) query(ctx context.Context, query string) (data maxcompute.Data, err error) {
	rows, err := w.reader.QueryContext(ctx, query)
	if err != nil {
		return data, err
	}
	defer rows.Close()
	types, err := rows.ColumnTypes()
	if err != nil {
		return data, err
	}
	values, targets := make([]any, len(types)), make([]any, len(types))
	for i, t := range types {
		targets[i] = &values[i]
		data.Columns = append(data.Columns, maxcompute.Column{Name: t.Name(), Type: w.typeOf(t.DatabaseTypeName())})
	}
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return data, err
		}
		row := make([]maxcompute.Value, len(values))
		for i, v := range values {
			row[i] = cell(v, &data.Columns[i])
		}
		data.Rows = append(data.Rows, row)
	}
	for i := range data.Columns {
		data.Columns[i].Type = cmp.Or(data.Columns[i].Type, "STRING")
	}
	return data, errors.Join(rows.Err(), ctx.Err())
}

func cell(v any, c *maxcompute.Column) maxcompute.Value {
	var text string
	natural := "STRING"
	switch v := v.(type) {
	case nil:
		return maxcompute.Value{Null: true}
	case int64:
		if text, natural = strconv.FormatInt(v, 10), "BIGINT"; c.Type == "BOOLEAN" {
			text = strconv.FormatBool(v != 0)
		}
	case float64:
		text, natural = strings.Trim(string(value.AppendFloat(nil, v, 64)), `"`), "DOUBLE"
		if c.Type == "BIGINT" { // an expression that has both
			c.Type = natural
		}
	case []byte:
		text, natural = string(v), "BINARY"
	case time.Time:
		text = strings.TrimSuffix(v.Format(time.DateTime), " 00:00:00")
	default:
		text = fmt.Sprint(v)
	}
	c.Type = cmp.Or(c.Type, natural)
	return maxcompute.Value{Text: padToScale(text, c.Type)}
}

// padToScale restores the zeros that a decimal lost as a number.
func padToScale(text, declared string) string {
	if !strings.HasPrefix(declared, "DECIMAL(") || strings.ContainsAny(text, "eE") {
		return text
	}
	_, digits, _ := strings.Cut(declared, ",")
	scale, _ := strconv.Atoi(strings.Trim(digits, " )")) // none means zero
	whole, fraction, _ := strings.Cut(text, ".")
	if len(fraction) >= scale {
		return text
	}
	return whole + "." + fraction + strings.Repeat("0", scale-len(fraction))
}

// texts returns the first column of a result.
func (w *Warehouse) texts(ctx context.Context, query string) ([]string, error) {
	data, err := w.query(ctx, query)
	texts := make([]string, len(data.Rows))
	for i, row := range data.Rows {
		texts[i] = row[0].Text
	}
	return texts, err
}

// compiles reports whether SQLite accepts a statement, without running it.
func (w *Warehouse) compiles(ctx context.Context, query string) error {
	statement, err := w.writer.PrepareContext(ctx, query)
	if err != nil {
		return cmp.Or(ctx.Err(), invalid("%v", err))
	}
	return statement.Close()
}
