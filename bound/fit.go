package bound

import (
	"bytes"
	"encoding/json"
	"encoding/json/jsontext"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/sluice/sluice/internal/jsonx"
	"github.com/sluice/sluice/tool"
)

// fitRows cuts a finished result to n rows.
func fitRows(r tool.Result, n int) tool.Result {
	if n == Unlimited {
		return r
	}
	table := r
	// An escape may be hiding the name.
	if r.Rows == nil && (bytes.Contains(r.Body, []byte(`"rows"`)) || bytes.Contains(r.Body, []byte(`\u00`))) {
		table = lift(r)
	}
	if len(table.Rows) <= n {
		return r
	}
	table.Rows, table.Truncated = table.Rows[:n:n], true
	return table
}

// fitChars cuts a finished result to n characters.
func fitChars(r tool.Result, n int) (tool.Result, error) {
	if fits(r, n) {
		return r, nil
	}
	if r.Body = compact(r.Body); fits(r, n) {
		return r, nil
	}
	if r = lift(r); r.Rows == nil {
		if fits(r, n) {
			return r, nil
		}
		body, ok := shrink(r.Body, n-len(`,"truncated":true`))
		if !ok {
			return tool.Result{}, tooLarge(n)
		}
		return tool.Result{Body: body, Truncated: true}, nil
	}
	c := newCollector(Budget{Rows: Unlimited, Chars: n}, r.Body)
	for _, row := range r.Rows {
		if !c.Add(compact(row)) {
			break
		}
	}
	c.result.Truncated = c.result.Truncated || r.Truncated
	return c.Result()
}

// compact drops spacing and needless escapes, which are no loss.
func compact(value []byte) []byte {
	out, err := jsontext.AppendFormat(nil, value, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return value
	}
	return out
}

func fits(r tool.Result, n int) bool {
	size := len(r.Body) + len(`{"result":,"rows":[],"rowCount":,"truncated":false}`) + digits(len(r.Rows))
	for _, row := range r.Rows {
		size += len(row) + 1
	}
	// No text has more characters than bytes, so most results need no count.
	return size <= n || utf8.RuneCountInString(r.String()) <= n
}

// lift moves the fields that Result renders itself out of a body that a tool
// wrote whole, so that they can be changed and are not rendered twice.
func lift(r tool.Result) tool.Result {
	body := []byte(tool.Result{Body: r.Body}.String())
	names, values, err := jsonx.Split(body)
	if err != nil {
		return r
	}
	take := func(name string, wanted func(value []byte) bool) []byte {
		i := slices.IndexFunc(names, func(n []byte) bool { text, _ := jsonx.Unquote(n); return text == name })
		if i < 0 || !wanted(values[i]) {
			return nil
		}
		value := values[i]
		names, values = slices.Delete(names, i, i+1), slices.Delete(values, i, i+1)
		return value
	}
	always := func([]byte) bool { return true }
	if rows := take("rows", func(v []byte) bool { return r.Rows == nil && v[0] == '[' }); rows != nil {
		_, items, _ := jsonx.Split(rows) // already parsed as part of the body
		r.Rows = make([]json.RawMessage, len(items))
		for i, item := range items {
			r.Rows[i] = item
		}
		take("rowCount", always)
	}
	if string(take("truncated", always)) == "true" {
		r.Truncated = true
	}
	r.Body = jsonx.Join('{', names, values)
	return r
}

func tooLarge(n int) error {
	return &tool.Error{
		Code:    tool.TooLarge,
		Message: fmt.Sprintf("the call ran, but its result cannot be cut to the limit of %d characters", n),
		Hint:    "Ask for fewer columns or fields.",
	}
}
