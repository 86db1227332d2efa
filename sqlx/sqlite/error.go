package sqlite

import (
	"context"
	"errors"
	"strings"

	"github.com/sluice/sluice/internal/dbsql"
	"github.com/sluice/sluice/internal/lazy"
	"github.com/sluice/sluice/sqlx"
	"github.com/sluice/sluice/tool"
)

// SQLite gives most errors the same code, so they are told apart by their text.
var (
	missingTable  = lazy.Regexp(`^no such (?:table|view): (.+)`)
	missingColumn = lazy.Regexp(`^(?:no such column: "?(.+?)"?(?: - should this be .*)?|table .+ has no column named (.+))$`)
	malformed     = lazy.Regexp(`syntax error$|^(unrecognized token|incomplete input|no such function|ambiguous column|wrong number of arguments|misuse of)`)
)

// classify explains an error of the driver.
func classify(ctx context.Context, err error) error {
	if _, done := errors.AsType[*sqlx.Error](err); err == nil || done {
		return err
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	message := err.Error()
	e := &sqlx.Error{Code: tool.Failed, Message: message, Err: err}
	if match := missingTable().FindStringSubmatch(message); match != nil {
		e.Code, e.MissingTable = tool.NotFound, match[1]
	} else if match := missingColumn().FindStringSubmatch(message); match != nil {
		e.Code, e.MissingColumn = tool.NotFound, match[1]+match[2]
	}
	switch {
	case malformed().MatchString(message):
		e.Code = tool.InvalidArgument
	case isBusy(err):
		e.Code, e.Hint = tool.Unavailable, "Another connection holds a lock on the database. Try again shortly."
	case strings.HasPrefix(message, "attempt to write a readonly database"):
		e.Code, e.Hint = tool.Denied, "The statement writes, perhaps inside a view, and the connection or the file is read-only."
	case strings.HasPrefix(message, "too many attached databases"):
		e.Code, e.Message = tool.Denied, "ATTACH and VACUUM INTO reach files other than the database, which is not allowed"
	case strings.HasPrefix(message, "not authorized"):
		e.Code, e.Hint = tool.Denied, "A query may not set a pragma, and a script may not set one that holds for the whole process."
	case strings.HasPrefix(message, "CHECK constraint failed"):
		e.RejectedBy = "CHECK"
	case strings.HasSuffix(message, "no such module: fts5"):
		e.Hint = "This build of SQLite lacks FTS5. The text of a table NAME is normally in NAME_content, in columns c0, c1 and so on, " +
			"where LIKE works. For MATCH, tell the user to build with -tags sqlite_fts5."
	case strings.HasPrefix(message, "string or blob too big"):
		return dbsql.TooLarge(err)
	case strings.HasPrefix(message, "file is not a database"), strings.HasPrefix(message, "unable to open database file"):
		e.Code = tool.Unavailable
	}
	return e
}

func isBusy(err error) bool {
	return strings.HasPrefix(err.Error(), "database") && strings.Contains(err.Error(), " is locked")
}
