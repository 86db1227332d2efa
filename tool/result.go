package tool

import (
	"bytes"
	"encoding/json"
	"encoding/json/jsontext"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sluice/sluice/internal/jsonx"
)

// Result is what a call produced, already encoded. Rows are kept apart from
// the rest, so a bound can drop some without parsing or cutting JSON.
type Result struct {
	// Body is a JSON object with every field but the ones below. Nil means {}.
	Body json.RawMessage
	// Rows holds one JSON value for each row. When it is not nil, the result
	// is a table and renders with rows, rowCount and truncated.
	Rows []json.RawMessage
	// Truncated says that something was left out.
	Truncated bool
}

// NewResult encodes v as the body of a result. A value that is not a JSON
// object becomes {"result": v}, and a Result is returned as it is.
func NewResult[T any](v T) (Result, error) {
	if r, ok := any(v).(Result); ok {
		return r, nil
	}
	body, err := jsonx.Marshal(v)
	if err != nil {
		return Result{}, fmt.Errorf("the call ran, but its result cannot be encoded: %w", err)
	}
	return Result{Body: asObject(body)}, nil
}

func asObject(body []byte) []byte {
	switch body = bytes.TrimSpace(body); {
	case len(body) == 0:
		return []byte("{}")
	case body[0] != '{' || len(body) < 2:
		return fmt.Appendf(nil, `{"result":%s}`, body)
	default:
		return body
	}
}

func (r Result) valid() bool {
	invalid := func(value json.RawMessage) bool {
		return !value.IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	}
	return !invalid(asObject(r.Body)) && !slices.ContainsFunc(r.Rows, invalid)
}

// String returns the result as one JSON object.
func (r Result) String() string {
	body := asObject(r.Body)
	if r.Rows == nil && !r.Truncated {
		return string(body)
	}
	size := len(body) + len(`,"rows":[],"rowCount":1000000,"truncated":false`)
	for _, row := range r.Rows {
		size += len(row) + 1
	}
	var text strings.Builder
	text.Grow(size)
	open := bytes.TrimSpace(body[:len(body)-1])
	text.Write(open)
	if len(open) > 1 {
		text.WriteByte(',')
	}
	if r.Rows != nil {
		text.WriteString(`"rows":[`)
		for i, row := range r.Rows {
			if i > 0 {
				text.WriteByte(',')
			}
			text.Write(row)
		}
		text.WriteString(`],"rowCount":`)
		text.WriteString(strconv.Itoa(len(r.Rows)))
		text.WriteByte(',')
	}
	text.WriteString(`"truncated":`)
	text.WriteString(strconv.FormatBool(r.Truncated))
	text.WriteByte('}')
	return text.String()
}

// MarshalJSON returns the same object as [Result.String].
func (r Result) MarshalJSON() ([]byte, error) { return []byte(r.String()), nil }

// maxErrorChars bounds an error's message and its hint, since a database may
// quote a whole value in one.
const maxErrorChars = 4000

// Render returns the JSON that a model should read for the outcome of a call:
// the result, or {"error":{"code","message","hint"}}.
func Render(r Result, err error) (text string, isError bool) {
	if err == nil {
		return r.String(), false
	}
	e := AsError(err)
	out := jsonx.AppendString([]byte(`{"error":{"code":`), string(e.Code))
	out = jsonx.AppendClipped(append(out, `,"message":`...), e.Message, maxErrorChars)
	out = jsonx.AppendClipped(append(out, `,"hint":`...), e.Hint, maxErrorChars)
	return string(append(out, "}}"...)), true
}
