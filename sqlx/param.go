package sqlx

import (
	"encoding/json"
	"encoding/json/jsontext"
	"fmt"

	"github.com/sluice/sluice/internal/jsonx"
	"github.com/sluice/sluice/tool"
)

// Param is a value to bind to a placeholder, with its digits as they were sent.
type Param struct {
	Kind ParamKind
	// Text is the string, the number's digits, or "true" or "false".
	Text string
	// Untyped marks a string from a schema that offers only strings. If it spells
	// a number or a boolean, it means that wherever the statement needs one.
	Untyped bool
}

// ParamKind is the JSON type that a [Param] was sent as.
type ParamKind uint8

// The kinds of parameter.
const (
	StringParam ParamKind = iota
	NumberParam
	BoolParam
	NullParam
	Unused // stands for a numbered placeholder that the statement skips
)

// rawParam is the JSON of one parameter. A portable schema allows one type, so
// it is declared as a string, but it takes any scalar.
type rawParam string

var _ json.Unmarshaler = (*rawParam)(nil)

func (p *rawParam) UnmarshalJSON(data []byte) error {
	*p = rawParam(data)
	return nil
}

func decodeParams(raw []rawParam) ([]Param, error) {
	params := make([]Param, len(raw))
	for i, text := range raw {
		switch jsontext.Value(text).Kind() {
		case '"':
			params[i].Text, _ = jsonx.Unquote([]byte(text))
			params[i].Untyped = true
		case '0':
			params[i] = Param{Kind: NumberParam, Text: string(text)}
		case 't', 'f':
			params[i] = Param{Kind: BoolParam, Text: string(text)}
		case 'n':
			params[i].Kind = NullParam
		default:
			return nil, &tool.Error{
				Code:    tool.InvalidArgument,
				Message: fmt.Sprintf("parameter %d is an array or an object", i+1),
				Hint:    "Use one placeholder for each value, or send the engine's own text for it as a string.",
			}
		}
	}
	return params, nil
}
