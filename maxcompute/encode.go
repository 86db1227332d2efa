package maxcompute

import (
	"context"
	"encoding/json/jsontext"
	"fmt"
	"strings"

	"github.com/sluice/sluice/bound"
	"github.com/sluice/sluice/internal/jsonx"
	"github.com/sluice/sluice/internal/value"
	"github.com/sluice/sluice/tool"
)

// kind says which value rule a column follows.
type kind uint8

const (
	kindText kind = iota // also decimals, dates and times
	kindInteger
	kindFloat
	kindBool
	kindBinary
	kindJSON
	kindNested
)

var kinds = map[string]kind{
	"TINYINT": kindInteger, "SMALLINT": kindInteger, "INT": kindInteger, "BIGINT": kindInteger,
	"FLOAT": kindFloat, "DOUBLE": kindFloat, "BOOLEAN": kindBool, "BINARY": kindBinary,
	"JSON": kindJSON, "ARRAY": kindNested, "MAP": kindNested, "STRUCT": kindNested,
}

func kindsOf(columns []Column) []kind {
	out := make([]kind, len(columns))
	for i, c := range columns {
		name := c.Type[:strings.IndexAny(c.Type+" ", "<( ")]
		out[i] = kinds[strings.ToUpper(name)]
	}
	return out
}

func namesOf(columns []Column) []string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.Name
	}
	return names
}

// appendValue encodes v. A value that does not suit its kind, as when the
// service masked it, becomes a string.
func appendValue(dst []byte, k kind, v Value) []byte {
	switch {
	case v.Null:
		return append(dst, "null"...)
	case k == kindInteger:
		return value.AppendIntText(dst, v.Text)
	case k == kindFloat:
		return value.AppendFloatText(dst, v.Text)
	case k == kindBool && (v.Text == "true" || v.Text == "false"):
		return append(dst, v.Text...)
	case k == kindBinary:
		return value.AppendBinary(dst, []byte(v.Text))
	case k == kindJSON:
		return value.AppendJSON(dst, v.Text)
	case k == kindNested:
		return appendNested(dst, value.AppendJSON(nil, v.Text))
	}
	return value.AppendText(dst, v.Text)
}

// appendNested applies the rule for large integers inside compact JSON.
func appendNested(dst []byte, document jsontext.Value) []byte {
	for i := 0; i < len(document); {
		end := i + 1
		switch c := document[i]; {
		case c == '"':
			for ; document[end] != '"'; end++ {
				if document[end] == '\\' {
					end++
				}
			}
			end++
		case c == '-' || '0' <= c && c <= '9':
			integer := true
			for ; end < len(document) && strings.IndexByte(",]}", document[end]) < 0; end++ {
				integer = integer && '0' <= document[end] && document[end] <= '9'
			}
			if integer {
				dst, i = value.AppendIntText(dst, []byte(document[i:end])), end
				continue
			}
		}
		dst, i = append(dst, document[i:end]...), end
	}
	return dst
}

// check keeps a faulty provider's values from landing under the wrong names.
func (d Data) check() error {
	for _, row := range d.Rows {
		if len(row) != len(d.Columns) {
			return fmt.Errorf("the provider returned a row of %d values for %d columns", len(row), len(d.Columns))
		}
	}
	return nil
}

// collect makes a table of as many rows as fit the budget beside head.
func collect[Head any](ctx context.Context, head Head, data Data) (tool.Result, error) {
	if err := data.check(); err != nil {
		return tool.Result{}, err
	}
	body, err := jsonx.Marshal(head)
	if err != nil {
		return tool.Result{}, err
	}
	collector, kinds := bound.NewCollector(ctx, body), kindsOf(data.Columns)
	var encoded []byte
	for _, row := range data.Rows {
		encoded = append(encoded[:0], '[')
		for i, v := range row {
			if i > 0 {
				encoded = append(encoded, ',')
			}
			encoded = appendValue(encoded, kinds[i], v)
		}
		if encoded = append(encoded, ']'); !collector.Add(encoded) {
			break
		}
	}
	return collector.Result()
}
