package tool

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/sluice/sluice/internal/jsonx"
)

// Strict returns t with the input schema that the strict modes of OpenAI and
// DeepSeek need: every object is closed, every property is required, and an
// optional one may be null. The new tool drops those nulls before t sees them.
//
// Only types, properties, items, enums and descriptions are kept. A schema that
// needs more, such as one with a map, a reference or a choice of types, is an
// error.
func Strict(t Tool) (Tool, error) {
	inner := adopt(t)
	schema := inner.schema
	var original jsonschema.Schema
	if err := json.Unmarshal(schema.Input, &original); err != nil {
		return nil, fmt.Errorf("tool %s: input schema: %w", schema.Name, err)
	}
	strict, err := tighten(&original)
	if err != nil {
		return nil, fmt.Errorf("tool %s has no strict schema: %w", schema.Name, err)
	}
	schema.Input = mustMarshal(strict)
	return &prepared{schema, func(args json.RawMessage) (Call, error) {
		if checked, err := checkArguments(args, nil); err == nil {
			args = dropNulls(checked, &original)
		}
		return inner.prepare(args)
	}}, nil
}

func tighten(s *jsonschema.Schema) (*jsonschema.Schema, error) {
	if s == nil || s.Type == "" || s.Ref != "" || s.AnyOf != nil || s.OneOf != nil || s.AllOf != nil {
		return nil, errors.New("it must have one plain type")
	}
	out := &jsonschema.Schema{Type: s.Type, Description: s.Description, Enum: slices.Clone(s.Enum)}
	var err error
	switch s.Type {
	case "array":
		out.Items, err = tighten(s.Items)
	case "object":
		err = tightenProperties(s, out)
	}
	return out, err
}

func tightenProperties(s, out *jsonschema.Schema) error {
	closed := s.AdditionalProperties != nil && s.AdditionalProperties.Not != nil
	if !closed && (s.Properties == nil || s.AdditionalProperties != nil && s.AdditionalProperties.Type != "") {
		return errors.New("it is a map")
	}
	out.Properties, out.AdditionalProperties = map[string]*jsonschema.Schema{}, &jsonschema.Schema{Not: &jsonschema.Schema{}}
	// A model writes properties in the order given, so the required ones lead.
	for _, name := range slices.Concat(s.Required, slices.Sorted(maps.Keys(s.Properties))) {
		if out.Properties[name] != nil {
			continue
		}
		property, err := tighten(s.Properties[name])
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if !slices.Contains(s.Required, name) {
			property = nullable(property)
		}
		out.Properties[name], out.Required = property, append(out.Required, name)
	}
	out.PropertyOrder = out.Required
	return nil
}

// nullable uses a list of types only for scalars, as DeepSeek refuses one that
// names an array.
func nullable(s *jsonschema.Schema) *jsonschema.Schema {
	if s.Type == "array" || s.Type == "object" {
		either := &jsonschema.Schema{Description: s.Description, AnyOf: []*jsonschema.Schema{s, {Type: "null"}}}
		s.Description = ""
		return either
	}
	if s.Type, s.Types = "", []string{s.Type, "null"}; s.Enum != nil {
		s.Enum = append(s.Enum, nil)
	}
	return s
}

// dropNulls removes from valid JSON the optional properties that are null.
func dropNulls(value []byte, s *jsonschema.Schema) []byte {
	if s == nil || s.Type != "object" && s.Type != "array" {
		return value
	}
	names, values, err := jsonx.Split(value)
	if err != nil || len(values) == 0 {
		return value
	}
	if names == nil {
		for i := range values {
			values[i] = dropNulls(values[i], s.Items)
		}
		return jsonx.Join('[', nil, values)
	}
	kept := 0
	for i := range names {
		name, _ := jsonx.Unquote(names[i])
		if property := s.Properties[name]; property == nil || string(values[i]) != "null" || slices.Contains(s.Required, name) {
			names[kept], values[kept] = names[i], dropNulls(values[i], property)
			kept++
		}
	}
	return jsonx.Join('{', names[:kept], values[:kept])
}
