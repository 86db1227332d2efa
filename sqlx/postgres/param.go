package postgres

import (
	"errors"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/sluice/sluice/internal/dbsql"
	"github.com/sluice/sluice/internal/lazy"
	"github.com/sluice/sluice/internal/sqltext"
	"github.com/sluice/sluice/sqlx"
)

var (
	paramTyper   = dbsql.ParamTyper{Dialect: sqltext.Postgres, NumberCast: "numeric", TextCast: "text"}
	paramContext = lazy.Regexp(`^unnamed portal parameter \$(\d+)`)
	// plainNumeral matches a number that reads back as the same text.
	plainNumeral = lazy.Regexp(`^-?(0|[1-9]\d*)(\.\d+)?$`)
)

func isUntypedNumeral(p sqlx.Param) bool { return p.Untyped && plainNumeral().MatchString(p.Text) }

// runWithParams calls run with typed parameters. The server types the strings that
// remain by the operands beside them, and so rejects 1.5 beside an integer. That
// happens before the statement starts, so run is then called again with numbers.
func runWithParams(sql string, params []sqlx.Param, run func([]sqlx.Param) error) error {
	const maxRetypeCount = 8
	params, err := paramTyper.Resolve(sql, params)
	if err != nil {
		return err
	}
	firstErr := run(params)
	err = firstErr
	for range maxRetypeCount {
		retyped := retypeParams(params, err)
		if slices.Equal(retyped, params) {
			break
		}
		params, err = retyped, run(retyped)
	}
	if isTypeMismatch(err) {
		return firstErr // which is about the values as they were sent
	}
	return err
}

// retypeParams returns params with those that err may be about as numbers.
func retypeParams(params []sqlx.Param, err error) []sqlx.Param {
	pg, ok := errors.AsType[*pgconn.PgError](err)
	if !ok {
		return params
	}
	match := paramContext().FindStringSubmatch(pg.Where)
	retyped := slices.Clone(params)
	for i, p := range params {
		isRejected := match != nil && number([]byte(match[1])) == int64(i+1) && strings.HasPrefix(pg.Routine, "pg_strtoint")
		if isUntypedNumeral(p) && (isRejected || isTypeMismatch(err)) {
			retyped[i] = sqlx.Param{Kind: sqlx.NumberParam, Text: p.Text}
		}
	}
	return retyped
}

// isTypeMismatch reports whether the statement's own text has no operator or assignment for its types.
func isTypeMismatch(err error) bool {
	pg, ok := errors.AsType[*pgconn.PgError](err)
	return ok && pg.Position > 0 && slices.Contains([]string{"42883", "42804", "42725"}, pg.Code)
}
