package mysql

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/sluice/sluice/internal/dbsql"
	"github.com/sluice/sluice/internal/sqltext"
	"github.com/sluice/sluice/sqlx"
	"github.com/sluice/sluice/tool"
)

// resolveParams returns the statement and the parameters to send for those of a call.
func (l *link) resolveParams(ctx context.Context, sql string, params []sqlx.Param) (string, []sqlx.Param, error) {
	typer := dbsql.ParamTyper{
		Dialect: sqltext.MySQL, NumberCast: "DECIMAL(30,10)", TextCast: "CHAR",
		ListColumns:     func(table sqltext.TableName) ([]sqltext.Column, error) { return l.listColumns(ctx, table) },
		ComparesAsFloat: true,
	}
	params, err := typer.Resolve(sql, params)
	if err != nil {
		return "", nil, err
	}
	return inlineNumerals(sql, params)
}

func (l *link) listColumns(ctx context.Context, table sqltext.TableName) (columns []sqltext.Column, err error) {
	if !isLegal(table.Schema) || !isLegal(table.Name) {
		return nil, nil
	}
	const query = `SELECT COLUMN_NAME, ORDINAL_POSITION, DATA_TYPE` + fromColumns + ` AND TABLE_NAME = ?` + unlimited
	err = dbsql.Each(ctx, l, query, []string{cmp.Or(table.Schema, l.database), table.Name}, func(r dbsql.Row) {
		column := sqltext.Column{Name: r.Text(0), Position: int(r.Int(1)), Type: sqltext.TextType}
		if sqltext.IsNumericType(r.Text(2)) {
			column.Type = sqltext.NumberType
		}
		columns = append(columns, column)
	})
	return columns, err
}

func placeholders(n int) string { return strings.TrimSuffix(strings.Repeat("?,", n), ",") }

// formatLiteral returns the literal of a numeral that would change if it were bound.
//
// The driver cannot bind a decimal: a float would be rounded, and text would be
// converted to a float or sort as text. EXECUTE USING binds one, but returns rows
// as text, in which a FLOAT keeps only six digits. And MySQL converts bound text
// to the type of a number beside it, so that 007 in a CASE becomes 7.
func formatLiteral(p sqlx.Param) (literal string, needsLiteral bool) {
	number, isNumeral := dbsql.ParseNumeral(p.Text)
	n, err := strconv.ParseInt(p.Text, 10, 64)
	switch {
	case !isNumeral, err == nil && strconv.FormatInt(n, 10) == p.Text:
		return "", false
	case p.Kind == sqlx.StringParam:
		return "'" + p.Text + "'", true
	}
	return number, p.Kind == sqlx.NumberParam
}

// inlineNumerals writes those literals in place of their placeholders, and returns
// the other parameters. What it writes has only digits, signs, a point and an exponent.
func inlineNumerals(sql string, params []sqlx.Param) (string, []sqlx.Param, error) {
	if !slices.ContainsFunc(params, func(p sqlx.Param) bool { _, needsLiteral := formatLiteral(p); return needsLiteral }) {
		return sql, params, nil
	}
	offsets, isCertain := sqltext.MySQL.FindPlaceholders(sql)
	if !isCertain {
		return "", nil, &sqlx.Error{
			Code:    tool.InvalidArgument,
			Message: "the statement's placeholders depend on the server's version or SQL mode",
			Hint:    "Keep placeholders out of versioned comments, and write a quote in a string by doubling it.",
		}
	} else if len(offsets) != len(params) {
		return "", nil, dbsql.NewParamCountError(len(offsets), len(params))
	}
	var inlined strings.Builder
	var remaining []sqlx.Param
	end := 0
	for i, p := range params {
		if literal, needsLiteral := formatLiteral(p); needsLiteral {
			inlined.WriteString(sql[end:offsets[i]] + " " + literal + " ")
			end = offsets[i] + len("?")
		} else {
			remaining = append(remaining, p)
		}
	}
	return inlined.String() + sql[end:], remaining, nil
}
