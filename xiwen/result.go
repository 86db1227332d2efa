package xiwen

import (
	"context"
	"encoding/json"

	"github.com/sluice/sluice/bound"
	"github.com/sluice/sluice/internal/jsonx"
	"github.com/sluice/sluice/tool"
	"github.com/sluice/sluice/xiwen/internal/units"
)

// shape is a rendered answer.
type shape struct {
	SQL       *string           `json:"sql"`
	Rows      []json.RawMessage `json:"rows"`
	RowCount  int               `json:"rowCount"`
	Truncated bool              `json:"truncated"`
	Message   *string           `json:"message"`
}

// budget lets a provider stop fetching at the last row that could be kept.
func (o Options) budget(ctx context.Context) context.Context {
	return bound.Tighten(ctx, bound.Budget{Rows: o.MaxRows})
}

// result keeps whole rows, in order, for as long as their array fits. That is
// Xiwen's arithmetic, which unlike package bound counts nothing but the rows.
func (o Options) result(a Answer) tool.Result {
	rows, size := make([]json.RawMessage, 0, min(len(a.Rows), o.MaxRows)), len("[]")
	for i, row := range a.Rows[:cap(rows)] {
		if size += units.Count(string(row)) + min(i, len(",")); size > o.MaxResultChars {
			break
		}
		rows = append(rows, row)
	}
	body := appendOrNull([]byte(`{"sql":`), a.SQL)
	body = appendOrNull(append(body, `,"message":`...), a.Message)
	return tool.Result{Body: append(body, '}'), Rows: rows, Truncated: a.Truncated || len(rows) < len(a.Rows)}
}

func appendOrNull(dst []byte, s string) []byte {
	if s == "" {
		return append(dst, "null"...)
	}
	return jsonx.AppendString(dst, s)
}
