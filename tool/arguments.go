package tool

import (
	"bytes"
	"encoding/json"
	"encoding/json/jsontext"
	jsonv2 "encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/sluice/sluice/internal/jsonx"
)

// Limits on the arguments of any call.
const (
	maxArgumentBytes = 1 << 20
	maxNesting       = 1000
)

// shape is the part of an input schema that decoding into a struct does not
// enforce. A nil shape accepts any value.
type shape struct {
	Properties map[string]*shape `json:"properties"`
	Additional json.RawMessage   `json:"additionalProperties"`
	Required   []string          `json:"required"`
	Items      *shape            `json:"items"`
	Enum       []json.RawMessage `json:"enum"`
}

func parseShape(schema json.RawMessage) (*shape, error) {
	s := new(shape)
	return s, json.Unmarshal(schema, s)
}

// UnmarshalJSON also reads the schemas true and false, as accepting anything.
func (s *shape) UnmarshalJSON(data []byte) error {
	if jsontext.Value(data).Kind() != '{' {
		return nil
	}
	type fields shape
	return json.Unmarshal(data, (*fields)(s))
}

// checker walks arguments beside their shape.
type checker struct {
	input   bytes.Buffer
	decoder jsontext.Decoder
}

var checkers = sync.Pool{New: func() any { return new(checker) }}

// checkArguments returns args, or {} for none, if they are one JSON object
// within the limits that repeats no key and agrees with expected.
func checkArguments(args json.RawMessage, expected *shape) (json.RawMessage, error) {
	if len(args) > maxArgumentBytes {
		return nil, &Error{
			Code:    TooLarge,
			Message: fmt.Sprintf("the arguments are %d bytes, over the limit of 1 MiB", len(args)),
			Hint:    "Split the work into smaller calls.",
		}
	}
	if text := bytes.TrimSpace(args); len(text) == 0 || string(text) == "null" {
		args = json.RawMessage("{}")
	}
	c := checkers.Get().(*checker)
	defer checkers.Put(c)
	c.input = *bytes.NewBuffer(args)
	c.decoder.Reset(&c.input)
	if c.decoder.PeekKind() != '{' {
		return nil, invalid("Send an object with one key for each argument.", "the arguments are not a JSON object")
	}
	if err := c.value(expected); err != nil {
		return nil, argumentError(err)
	}
	if _, err := c.decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, invalid("Send one JSON object.", "there is more text after the arguments")
	}
	return args, nil
}

func (c *checker) value(s *shape) error {
	kind := c.decoder.PeekKind()
	if kind != '{' && kind != '[' {
		raw, err := c.decoder.ReadValue()
		if err != nil || s == nil || s.Enum == nil || kind != '"' {
			return err
		}
		return c.enum(s.Enum, raw)
	}
	if c.decoder.StackDepth() >= maxNesting {
		return &Error{Code: TooLarge, Message: "the arguments are nested deeper than the limit of 1,000", Hint: "Send flatter arguments."}
	}
	if _, err := c.decoder.ReadToken(); err != nil {
		return err
	}
	if s == nil {
		s = &anything
	}
	if kind == '{' {
		return c.members(s)
	}
	for c.decoder.PeekKind() != ']' {
		if err := c.value(s.Items); err != nil {
			return err
		}
	}
	_, err := c.decoder.ReadToken()
	return err
}

var anything shape

func (c *checker) members(s *shape) error {
	given := make([]bool, len(s.Required))
	for c.decoder.PeekKind() != '}' {
		token, err := c.decoder.ReadToken()
		if err != nil {
			return err
		}
		name := token.String()
		property, known := s.Properties[name]
		if !known && string(s.Additional) == "false" {
			return invalid(listKeys(s), "unknown argument %s", place(c.decoder.StackPointer()))
		}
		// Models in strict mode send null for what they leave out.
		if i := slices.Index(s.Required, name); i >= 0 && c.decoder.PeekKind() != 'n' {
			given[i] = true
		}
		if err := c.value(property); err != nil {
			return err
		}
	}
	if _, err := c.decoder.ReadToken(); err != nil {
		return err
	}
	if i := slices.Index(given, false); i >= 0 {
		return invalid(listKeys(s), "missing argument %s", place(c.decoder.StackPointer().AppendToken(s.Required[i])))
	}
	return nil
}

func (c *checker) enum(values []json.RawMessage, raw jsontext.Value) error {
	got, _ := jsonx.Unquote(raw)
	listed := make([]string, len(values))
	for i, value := range values {
		if want, ok := jsonx.Unquote(value); ok && got == want {
			return nil
		}
		listed[i] = string(value)
	}
	return invalid("Use one of "+strings.Join(listed, ", ")+".", "argument %s cannot be %.100q", place(c.decoder.StackPointer()), got)
}

var refuseUnknown = jsonv2.RejectUnknownMembers(true)

// decodeArguments matches keys exactly, so "SQL" can never stand in for "sql".
func decodeArguments[In any](args json.RawMessage, in *In) error {
	err := jsonv2.Unmarshal(args, in, refuseUnknown)
	if e, ok := errors.AsType[*jsonv2.SemanticError](err); ok && e.JSONKind == '0' {
		*in = *new(In)
		err = jsonv2.Unmarshal(args, in, refuseUnknown, wholeNumbers)
	}
	if err != nil {
		return argumentError(err)
	}
	return nil
}

// wholeNumbers reads 10.0 as an integer, as JSON Schema does. Clients that
// hold every number as a float send it so.
var wholeNumbers = jsonv2.WithUnmarshalers(jsonv2.JoinUnmarshalers(
	jsonv2.UnmarshalFunc(decodeWhole[int]),
	jsonv2.UnmarshalFunc(decodeWhole[int32]),
	jsonv2.UnmarshalFunc(decodeWhole[int64]),
))

func decodeWhole[N int | int32 | int64](data []byte, n *N) error {
	if whole, fraction, ok := bytes.Cut(data, []byte(".")); ok && len(bytes.Trim(fraction, "0")) == 0 {
		data = whole
	}
	return json.Unmarshal(data, n)
}

// argumentError explains a decoding error in the terms of the arguments.
func argumentError(err error) error {
	const hint = "Correct the arguments to match the tool's input schema."
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	if e, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		if errors.Is(e, jsontext.ErrDuplicateName) {
			return invalid("Give each argument once.", "argument %s is repeated", place(e.JSONPointer))
		}
		return invalid("Send one JSON object.", "the arguments are not valid JSON at byte %d: %v", e.ByteOffset, e.Err)
	}
	if e, ok := errors.AsType[*jsonv2.SemanticError](err); ok {
		if errors.Is(e, jsonv2.ErrUnknownName) {
			return invalid(hint, "unknown argument %s", place(e.JSONPointer))
		}
		if want := describeType(e.GoType); want != "" {
			return invalid(hint, "argument %s must be %s", place(e.JSONPointer), want)
		}
		return invalid(hint, "argument %s is not valid: %v", place(e.JSONPointer), e.Err)
	}
	return invalid(hint, "the arguments are not valid: %v", err)
}

// describeType names the JSON that t decodes from, or nothing when t has its
// own way to decode.
func describeType(t reflect.Type) string {
	if t != nil && t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t == nil || reflect.PointerTo(t).NumMethod() > 0 {
		return ""
	}
	switch v := reflect.Zero(t); {
	case v.CanInt(), v.CanUint():
		return "an integer in range"
	case v.CanFloat():
		return "a number"
	case t.Kind() == reflect.String:
		return "a string"
	case t.Kind() == reflect.Bool:
		return "true or false"
	case t.Kind() == reflect.Slice, t.Kind() == reflect.Array:
		return "an array"
	default:
		return "an object"
	}
}

func place(p jsontext.Pointer) string {
	return fmt.Sprintf("%.100q", strings.Join(slices.Collect(p.Tokens()), "."))
}

func listKeys(s *shape) string {
	if len(s.Properties) == 0 {
		return "Send an empty object."
	}
	return "The arguments are: " + strings.Join(slices.Sorted(maps.Keys(s.Properties)), ", ") + "."
}

func invalid(hint, format string, args ...any) error {
	return &Error{Code: InvalidArgument, Message: fmt.Sprintf(format, args...), Hint: hint}
}
