package sqlite

import (
	"context"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/dbsql"
	"github.com/sluice/sluice/internal/sqltext"
	"github.com/sluice/sluice/sqlx"
)

// resolveParams gives each untyped parameter its type. SQLite itself converts
// text only beside a column, and otherwise sorts it after every number.
func resolveParams(c conn, sql string, params []sqlx.Param) ([]sqlx.Param, error) {
	return dbsql.ParamTyper{
		Dialect: sqltext.SQLite, NumberCast: "NUMERIC", TextCast: "TEXT",
		ListColumns: func(table sqltext.TableName) ([]sqltext.Column, error) { return listColumns(c, table) },
	}.Resolve(sql, params)
}

func listColumns(c conn, table sqltext.TableName) (columns []sqltext.Column, err error) {
	pragma := "table_xinfo(" + quote(table.Name) + ")"
	if table.Schema != "" {
		pragma = quote(table.Schema) + "." + pragma
	}
	const nameIndex, typeIndex, hiddenIndex = 1, 2, 6
	position := 0
	err = dbsql.Each(context.Background(), c, "PRAGMA "+pragma, nil, func(r dbsql.Row) {
		column := sqltext.Column{Name: r.Text(nameIndex), Type: classifyDeclaredType(r.Text(typeIndex))}
		if r.Int(hiddenIndex) == 0 {
			position++
			column.Position = position
		}
		columns = append(columns, column)
	})
	if err != nil && strings.HasPrefix(err.Error(), "unknown database") {
		return nil, nil // the same as for a table that does not exist
	}
	return columns, err
}

// classifyDeclaredType follows SQLite's rules for affinity. An expression of a view has none.
func classifyDeclaredType(declared string) sqltext.ValueType {
	declared = strings.ToUpper(declared)
	containsAny := func(parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(declared, part) })
	}
	switch {
	case containsAny("INT"):
		return sqltext.NumberType
	case containsAny("CHAR", "CLOB", "TEXT"):
		return sqltext.TextType
	case declared == "", declared == "ANY", containsAny("BLOB"):
		return sqltext.UnknownType
	case containsAny("REAL", "FLOA", "DOUB"), sqltext.IsNumericType(declared): //nolint:misspell // the prefix of DOUBLE that SQLite matches
		return sqltext.NumberType
	}
	return sqltext.MixedType // such as a TIMESTAMP, which holds text or seconds
}
