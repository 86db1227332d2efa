package postgres

import (
	"cmp"
	"errors"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/sluice/sluice/internal/dbsql"
	"github.com/sluice/sluice/internal/lazy"
	"github.com/sluice/sluice/sqlx"
	"github.com/sluice/sluice/tool"
)

// codes maps an SQLSTATE, or else its class, to a code.
var codes = map[string]tool.Code{
	"25006": tool.Denied, "42501": tool.Denied,
	"42P01": tool.NotFound, "42703": tool.NotFound, "3F000": tool.NotFound, "42704": tool.NotFound,
	"42": tool.InvalidArgument, "08P01": tool.InvalidArgument, "22P02": tool.InvalidArgument,
	"57014": tool.Timeout, "55P03": tool.Timeout,
	"54": tool.TooLarge,
	"08": tool.Unavailable, "53": tool.Unavailable, "57": tool.Unavailable,
}

// missingName finds the name in `column "x" does not exist` or `column t.x does not exist`.
var missingName = lazy.Regexp(`"(.+?)"(?: |$)|(\S+\.\S+)`)

// classify explains an error from a connection that was working.
func classify(err error) error {
	if _, ok := errors.AsType[*pgproto3.ExceededMaxBodyLenErr](err); ok {
		e := dbsql.TooLarge(err)
		e.Lost = true
		return e
	}
	pg, ok := errors.AsType[*pgconn.PgError](err)
	if !ok {
		return dbsql.Lost(err)
	}
	e := &sqlx.Error{
		Code: tool.Failed, Message: pg.Message, Hint: pg.Hint, State: "SQLSTATE " + pg.Code,
		Position: int(pg.Position), Lost: cmp.Or(pg.SeverityUnlocalized, pg.Severity) != "ERROR", Err: pg,
	}
	if pg.Detail != "" {
		e.Message += ": " + strings.TrimSuffix(pg.Detail, ".")
	}
	if code, ok := codes[pg.Code]; ok {
		e.Code = code
	} else if code, ok := codes[pg.Code[:min(2, len(pg.Code))]]; ok {
		e.Code = code
	}
	var name string
	if match := missingName().FindStringSubmatch(pg.Message); match != nil {
		name = match[1] + match[2]
	}
	switch {
	case pg.Code == "25006":
		e.Hint = dbsql.ReadOnlyHint
	case pg.Code == "42P01" && pg.Routine != "errorMissingRTE": // which is about an alias
		e.MissingTable = name
	case pg.Code == "42703":
		e.MissingColumn = name
	case pg.Code == "22P02" && pg.Routine == "enum_in":
		if match := enumName().FindStringSubmatch(pg.Message); match != nil {
			e.RejectedBy, e.Hint = match[1], "SELECT enum_range(NULL::"+match[1]+") lists the type's values."
		}
	case pg.Code == "23514":
		e.RejectedBy = cmp.Or(pg.DataTypeName, pg.ConstraintName)
	case strings.HasPrefix(pg.Code, "22") && strings.Contains(pg.Where, "parameter $"):
		e.Code, e.Hint = tool.InvalidArgument, "A parameter takes the type of the operand beside it. To give it another, cast it, as in $1::numeric."
	}
	return e
}

var enumName = lazy.Regexp(`enum (.+?): "`)

// explainUnsupported is for an error of one of the provider's own queries, whose
// names and syntax are right for every supported server.
func explainUnsupported(err error) error {
	pg, ok := errors.AsType[*pgconn.PgError](err)
	if !ok || pg.Code == "42501" || !strings.HasPrefix(pg.Code, "42") && pg.Code != "0A000" {
		return err
	}
	return &sqlx.Error{
		Code:    tool.Failed,
		Message: "the server is not PostgreSQL 11 or later, or differs from it: " + pg.Message,
		Hint:    "Tell the user that this server is not fully supported. sql_query may still work, on information_schema too.",
		State:   "SQLSTATE " + pg.Code,
		Err:     pg,
	}
}

// unreachable explains a failure to connect.
func unreachable(err error) error {
	e := dbsql.Unreachable(err)
	if pg, ok := errors.AsType[*pgconn.PgError](err); ok {
		e.Message, e.State = "cannot connect: "+pg.Message, "SQLSTATE "+pg.Code
		switch {
		case strings.HasPrefix(pg.Message, "unsupported startup parameter"):
			e.Hint = "Tell the user to add pgbouncer=true to the URL, and to write any setting in options as a parameter of its own."
		case strings.HasPrefix(pg.Code, "28"):
			e.Hint = dbsql.LoginHint
		case pg.Code == "3D000":
			e.Hint = dbsql.DatabaseHint
		case pg.Code == "42704", pg.Code == "22023":
			e.Hint = "Tell the user to correct the URL's parameters, which go to the server as settings. A schema is chosen with search_path."
		}
	}
	return e
}
