package sqlx

import (
	"bytes"
	"fmt"

	"github.com/sluice/sluice/internal/jsonx"
	"github.com/sluice/sluice/tool"
)

// ExplainTruncation returns a note that says why the result of a query was cut
// and how to get the rest, or nothing if it is whole.
func (w *RowWriter) ExplainTruncation() []string {
	const getMoreRows = " For the rest, filter or aggregate, or page with ORDER BY, LIMIT and OFFSET."
	switch result, _ := w.Result(); {
	case !result.Truncated:
		return nil
	case len(result.Rows) == 1 && bytes.Contains(result.Rows[0], []byte(jsonx.Mark)):
		return []string{fmt.Sprintf("Cut at %d characters. Read a long value in parts with substr.", w.budget.Chars)}
	case len(result.Rows) == w.budget.Rows:
		return []string{fmt.Sprintf("Cut at %d rows.", w.budget.Rows) + getMoreRows}
	}
	return []string{fmt.Sprintf("Cut at %d characters.", w.budget.Chars) + getMoreRows}
}

// resultWithNotes is Result with notes in its body, for which it drops rows from
// the end if need be. [bound.Chars] clips the first row if that is not enough.
func (w *RowWriter) resultWithNotes(notes []string) (tool.Result, error) {
	result, err := w.Result()
	if err != nil || len(notes) == 0 {
		return result, err
	}
	encoded, err := jsonx.Marshal(notes)
	result.Body = fmt.Appendf(nil, `%s,"notes":%s}`, result.Body[:len(result.Body)-1], encoded)
	for excess := jsonx.Chars([]byte(result.String())) - w.budget.Chars; excess > 0 && len(result.Rows) > 1; {
		last := len(result.Rows) - 1
		excess -= jsonx.Chars(result.Rows[last]) + len(",")
		result.Rows, result.Truncated = result.Rows[:last], true
	}
	return result, err
}
