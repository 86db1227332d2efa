package sqlx

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/sluice/sluice/bound"
	"github.com/sluice/sluice/internal/jsonx"
	"github.com/sluice/sluice/internal/sqltext"
	"github.com/sluice/sluice/tool"
)

// A failed script changed nothing, unless its error is one of these.
var (
	// ErrPartlyApplied says that some of the script's changes were kept.
	ErrPartlyApplied = errors.New("some changes could not be undone")
	// ErrUnknownOutcome says that the script may or may not have taken effect.
	ErrUnknownOutcome = errors.New("the outcome is unknown")
)

// Error is a failure of a database, as its provider classifies it. The tools
// wrap it in a [tool.Error], where errors.As finds it.
type Error struct {
	Code tool.Code
	// Message and Hint are the engine's own words, where it has any.
	Message, Hint string
	// State is the engine's code, such as "SQLSTATE 42601".
	State string
	// Position is the 1-based place of the fault in the statement, in code
	// points, or 0.
	Position int
	// MissingTable or MissingColumn is a name that the engine did not find.
	MissingTable, MissingColumn string
	// RejectedBy is the column, type or check constraint that did not allow a value.
	RejectedBy string
	// Lost says that the connection ended before the engine had answered.
	Lost bool
	// Err is the driver's error.
	Err error
}

// Error returns the message and the engine's code.
func (e *Error) Error() string {
	if e.State == "" {
		return e.Message
	}
	return e.Message + " (" + e.State + ")"
}

// Unwrap returns the driver's error.
func (e *Error) Unwrap() error { return e.Err }

// explain turns a provider's error on sql into one that a model can act on.
func (db *database) explain(ctx context.Context, err error, sql string) *tool.Error {
	e, ok := errors.AsType[*Error](err)
	if !ok {
		out := tool.AsError(err)
		out.Message, out.Hint = clip(ctx, out.Message), clip(ctx, out.Hint)
		return out
	}
	short := Error{Message: clip(ctx, e.Message), State: e.State}
	out := &tool.Error{Code: e.Code, Message: short.Error() + place(sql, e.Position), Err: err}
	var advice string
	switch {
	case e.MissingTable != "":
		advice = db.suggestTable(ctx, e.MissingTable)
	case e.MissingColumn != "":
		advice = suggestSingleQuotes(e.MissingColumn, sql) + db.suggestColumn(ctx, e.MissingColumn, sql)
	case e.RejectedBy != "":
		advice = db.suggestValues(ctx, e.RejectedBy, sql)
	case e.Code == tool.Unavailable:
		out.Message = fmt.Sprintf("connection %q: %s", db.Name, out.Message)
	case e.Code == tool.InvalidArgument:
		advice = fmt.Sprintf("Correct the SQL, in the %s dialect, or its params.", db.info.Dialect)
	case e.Code == tool.TooLarge && e.Hint == "":
		advice = "Select only a part of each long value, such as substr(column, 1, 1000)."
	}
	if e.RejectedBy == "" && (e.Code == tool.InvalidArgument || e.Code == tool.NotFound || e.Code == tool.Denied) {
		advice = strings.TrimSpace(db.text.SuggestEquivalents(sql) + " " + advice)
	}
	out.Hint = clip(ctx, strings.TrimSpace(e.Hint+" "+advice))
	out.Code = cmp.Or(out.Code, tool.Failed)
	return tool.AsError(out)
}

// clip shortens a part of an error. An engine may quote a whole value, which
// must not break the budget or push out what is said after it: the outcome.
func clip(ctx context.Context, text string) string {
	const least, most = 300, 2000
	text, _ = jsonx.Unquote(jsonx.AppendClipped(nil, text, min(max(bound.BudgetOf(ctx).Chars/4, least), most)))
	return text
}

// place spells out a position that counts code points from 1.
func place(sql string, position int) string {
	if position <= 0 || sql == "" {
		return ""
	}
	offset := len(sql)
	for i := range sql {
		if position--; position == 0 {
			offset = i
			break
		}
	}
	line, column := sqltext.Position(sql, offset)
	return fmt.Sprintf(" at line %d, column %d", line, column)
}
