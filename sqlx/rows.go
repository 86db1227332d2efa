package sqlx

import (
	"context"
	"database/sql/driver"
	"fmt"
	"strconv"
	"unicode/utf8"

	"github.com/sluice/sluice/bound"
	"github.com/sluice/sluice/internal/jsonx"
	"github.com/sluice/sluice/internal/value"
	"github.com/sluice/sluice/tool"
)

// MaxValueBytes is the largest row or value that a provider need fetch in
// order to clip it. A larger one may fail with [tool.TooLarge].
const MaxValueBytes = 64 << 20

// Kind says how to read the bytes of a cell.
type Kind uint8

// The kinds of cell.
const (
	Text    Kind = iota // also decimals, dates and whatever must stay as written
	Integer             // decimal digits
	Float               // a number, NaN or an infinity
	Bool                // true if it starts with t, T or 1
	Binary              // raw bytes
	JSON                // a document
)

// RowWriter encodes a provider's rows by the value rules, within a budget. A
// provider calls Columns once, then adds each row's cells and calls EndRow.
// The writer keeps none of the bytes that it is given.
type RowWriter struct {
	ctx        context.Context
	budget     bound.Budget
	connection string
	collector  *bound.Collector
	row        []byte
	cut        bool
}

// NewRowWriter returns a writer with the budget that package bound put in ctx.
func NewRowWriter(ctx context.Context) *RowWriter {
	return &RowWriter{ctx: ctx, budget: bound.BudgetOf(ctx)}
}

// Budget returns the most that the writer takes. To tell a full result from a
// cut one, it needs to be offered one row more.
func (w *RowWriter) Budget() bound.Budget { return w.budget }

// Columns starts the result.
func (w *RowWriter) Columns(names []string) {
	body := append(make([]byte, 0, 64+16*len(names)), '{')
	if w.connection != "" {
		body = append(jsonx.AppendString(append(body, `"connection":`...), w.connection), ',')
	}
	body = append(body, `"columns":[`...)
	for i, name := range names {
		if i > 0 {
			body = append(body, ',')
		}
		body = jsonx.AppendString(body, name)
	}
	w.collector = bound.NewCollector(w.ctx, append(body, "]}"...))
	w.row = append(make([]byte, 0, 32*len(names)+2), '[')
}

// Cell adds a cell from an engine's text. Nil is NULL.
func (w *RowWriter) Cell(kind Kind, text []byte) {
	if text == nil {
		w.row = append(w.row, "null,"...)
		return
	}
	w.row = append(appendCell(w.row, kind, text, w.budget.Chars), ',')
}

// Value adds a cell from a driver's value. The kind applies to a string or to
// bytes; numbers and booleans speak for themselves.
func (w *RowWriter) Value(kind Kind, v driver.Value) {
	switch v := v.(type) {
	case nil:
		w.row = append(w.row, "null"...)
	case []byte:
		w.row = appendCell(w.row, kind, v, w.budget.Chars)
	case string:
		w.row = appendCell(w.row, kind, v, w.budget.Chars)
	case int64:
		w.row = value.AppendInt(w.row, v)
	case float64:
		w.row = value.AppendFloat(w.row, v, 64)
	case float32:
		w.row = value.AppendFloat(w.row, float64(v), 32)
	case bool:
		w.row = strconv.AppendBool(w.row, v)
	default:
		w.row = appendCell(w.row, kind, fmt.Sprint(v), w.budget.Chars)
	}
	w.row = append(w.row, ',')
}

// appendCell encodes only the start of a text or binary value that is sure to
// be over the budget of chars, since the collector will clip or drop it.
func appendCell[T string | []byte](dst []byte, kind Kind, text T, chars int) []byte {
	switch kind {
	case Integer:
		return value.AppendIntText(dst, text)
	case Float:
		return value.AppendFloatText(dst, text)
	case Bool:
		return strconv.AppendBool(dst, len(text) > 0 && (text[0] == 't' || text[0] == 'T' || text[0] == '1'))
	case Binary:
		return value.AppendBinary(dst, []byte(text[:min(len(text), chars)]))
	case JSON:
		return value.AppendJSON(dst, text)
	default:
		end := min(len(text), chars*utf8.UTFMax)
		for end < len(text) && !utf8.RuneStart(text[end]) {
			end++
		}
		return value.AppendText(dst, text[:end])
	}
}

// BeginArray starts a cell that is an array. Its elements are added as cells
// are, up to EndArray.
func (w *RowWriter) BeginArray() { w.row = append(w.row, '[') }

// EndArray ends the innermost array.
func (w *RowWriter) EndArray() {
	if last := len(w.row) - 1; w.row[last] == ',' {
		w.row = w.row[:last]
	}
	w.row = append(w.row, "],"...)
}

// EndRow ends a row and reports whether the writer wants another.
func (w *RowWriter) EndRow() (more bool) {
	w.EndArray()
	more = w.collector.Add(w.row[:len(w.row)-1])
	w.row = w.row[:1]
	return more
}

// Truncate records that the provider left rows out by its own choice.
func (w *RowWriter) Truncate() { w.cut = true }

// Result returns the table, with its names in "columns".
func (w *RowWriter) Result() (tool.Result, error) {
	if w.collector == nil {
		w.Columns(nil)
	}
	result, err := w.collector.Result()
	result.Truncated = result.Truncated || w.cut
	return result, err
}
