package sqlx

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/sluice/sluice/internal/jsonx"
	"github.com/sluice/sluice/internal/lazy"
	"github.com/sluice/sluice/tool"
)

// SavedParam is one argument of a [SavedQuery].
type SavedParam struct {
	// Name is up to 64 letters, digits and underscores, with no digit first.
	Name string
	// Type defaults to [TypeString].
	Type ParamType
	// Description tells the model what to send.
	Description string
	// Enum lists the only values allowed, for a string.
	Enum []string
	// Optional lets the model leave the argument out, which binds NULL.
	Optional bool
	// Default, if not empty, is bound in place of that NULL. It implies Optional.
	Default string
}

// ParamType is the type of a [SavedParam]. A number or a boolean is also
// accepted as a string, which keeps its digits from a host that would round them.
type ParamType string

// The types of parameter.
const (
	TypeString  ParamType = "string"
	TypeInteger ParamType = "integer"
	TypeNumber  ParamType = "number" // bound with the digits that were sent
	TypeBoolean ParamType = "boolean"
	TypeDate    ParamType = "date" // a string of the form 2026-01-31
)

var (
	paramName   = lazy.Regexp(`^[A-Za-z_]\w{0,63}$`)
	wholeNumber = lazy.Regexp(`^(-?(?:0|[1-9]\d*))(?:\.0+)?$`)
	anyNumber   = lazy.Regexp(`^-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?$`)

	paramForms = map[ParamType]string{
		TypeString:  "a string",
		TypeInteger: "an integer",
		TypeNumber:  "a number",
		TypeBoolean: "true or false",
		TypeDate:    "a date of the form YYYY-MM-DD",
	}
)

// checkSavedParams returns a copy of params with the defaults filled in.
func checkSavedParams(params []SavedParam) ([]SavedParam, error) {
	checked := make([]SavedParam, len(params))
	for i, p := range params {
		p.Type, p.Optional, p.Enum = cmp.Or(p.Type, TypeString), p.Optional || p.Default != "", slices.Clone(p.Enum)
		err := p.check()
		if slices.ContainsFunc(params[:i], func(other SavedParam) bool { return other.Name == p.Name }) {
			err = errors.New("the name is repeated")
		}
		if err != nil {
			return nil, fmt.Errorf("parameter %q: %w", p.Name, err)
		}
		checked[i] = p
	}
	return checked, nil
}

func (p SavedParam) check() error {
	_, validDefault := p.parse(p.Default)
	switch {
	case !paramName().MatchString(p.Name):
		return errors.New("name must be 1 to 64 letters, digits and underscores, with no digit first")
	case paramForms[p.Type] == "":
		return errors.New("type must be string, integer, number, boolean or date")
	case len(p.Enum) > 0 && p.Type != TypeString:
		return errors.New("enum applies only to a string")
	case p.Default != "" && !validDefault:
		return errors.New("default must be " + paramForms[p.Type])
	case p.Default != "" && len(p.Enum) > 0 && !slices.Contains(p.Enum, p.Default):
		return errors.New("default must be among enum")
	}
	return nil
}

func (p SavedParam) parse(text string) (_ Param, ok bool) {
	switch p.Type {
	case TypeInteger:
		match := wholeNumber().FindStringSubmatch(text)
		if match == nil {
			return Param{}, false
		}
		return Param{Kind: NumberParam, Text: match[1]}, true
	case TypeNumber:
		_, err := strconv.ParseFloat(text, 64)
		return Param{Kind: NumberParam, Text: text}, err == nil && anyNumber().MatchString(text)
	case TypeBoolean:
		return Param{Kind: BoolParam, Text: text}, text == "true" || text == "false"
	case TypeDate:
		_, err := time.Parse(time.DateOnly, text)
		return Param{Kind: StringParam, Text: text}, err == nil
	default:
		return Param{Kind: StringParam, Text: text}, true
	}
}

func isAbsent(value json.RawMessage) bool { return value == nil || string(value) == "null" }

// bind turns an argument into its value. The schema has already seen to
// missing arguments and to Enum.
func (p SavedParam) bind(value json.RawMessage) (Param, error) {
	text, isString := jsonx.Unquote(value)
	switch {
	case isAbsent(value) && p.Default == "":
		return Param{Kind: NullParam}, nil
	case isAbsent(value):
		text, isString = p.Default, true
	case !isString:
		text = string(value)
	}
	if param, ok := p.parse(text); ok && (isString || param.Kind != StringParam) {
		return param, nil
	}
	return Param{}, &tool.Error{
		Code:    tool.InvalidArgument,
		Message: fmt.Sprintf("argument %q must be %s", p.Name, paramForms[p.Type]),
		Hint:    "Correct the arguments to match the tool's input schema.",
	}
}

func savedSchema(params []SavedParam) json.RawMessage {
	s := jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}, AdditionalProperties: &jsonschema.Schema{Not: &jsonschema.Schema{}}}
	for _, p := range params {
		property := &jsonschema.Schema{Type: string(p.Type), Description: p.Description}
		if p.Type == TypeDate {
			property.Type, property.Description = "string", p.Description+" (YYYY-MM-DD)"
		}
		if p.Default != "" {
			property.Description += " (default: " + p.Default + ")"
		}
		property.Description = strings.TrimSpace(property.Description)
		for _, value := range p.Enum {
			property.Enum = append(property.Enum, value)
		}
		if !p.Optional {
			s.Required = append(s.Required, p.Name)
		}
		s.Properties[p.Name], s.PropertyOrder = property, append(s.PropertyOrder, p.Name)
	}
	data, _ := json.Marshal(s) // it holds only strings
	return data
}
