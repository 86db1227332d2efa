package tool

import (
	"cmp"
	"encoding"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// inputOf derives an input schema in the subset that every model provider
// accepts: closed objects, single types, typed arrays, string enums and
// descriptions.
func inputOf[In any]() json.RawMessage {
	t := reflect.TypeFor[In]()
	if t.Kind() != reflect.Struct {
		panic(fmt.Errorf("tool: the arguments' type %v is not a struct", t))
	}
	s := infer(t, nil)
	makePortable(s, t)
	return mustMarshal(s)
}

// makePortable reduces s, which was inferred from t.
func makePortable(s *jsonschema.Schema, t reflect.Type) {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if i := slices.IndexFunc(s.Types, func(name string) bool { return name != "null" }); i >= 0 {
		s.Type, s.Types = s.Types[i], nil
	}
	s.Minimum, s.Maximum, s.MinItems, s.MaxItems = nil, nil, nil, nil
	switch {
	case s.Type == "" || t.Kind() == reflect.Map:
		panic(fmt.Errorf("tool: %v has no portable JSON Schema; use a plainer type or set Schema.Input", t))
	case s.Type == "array":
		makePortable(s.Items, t.Elem())
	case s.Type == "object":
		if s.Properties == nil {
			s.Properties = map[string]*jsonschema.Schema{}
		}
		for _, field := range reflect.VisibleFields(t) {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			property := s.Properties[cmp.Or(name, field.Name)]
			if property == nil || field.Anonymous {
				continue
			}
			makePortable(property, field.Type)
			if values, ok := field.Tag.Lookup("enum"); ok {
				property = cmp.Or(property.Items, property)
				for value := range strings.SplitSeq(values, ",") {
					property.Enum = append(property.Enum, value)
				}
			}
		}
	}
}

// OutputOf derives an output schema from the struct Out, and returns nil for
// other types and for [Result]. It lists the fields and their types but
// requires none and allows more, so a result that was cut still satisfies it.
func OutputOf[Out any]() json.RawMessage {
	t := reflect.TypeFor[Out]()
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct || t == reflect.TypeFor[Result]() || encodesItself(t) {
		return nil
	}
	opaque := map[reflect.Type]*jsonschema.Schema{}
	findOpaque(t, opaque, map[reflect.Type]bool{})
	s := infer(t, opaque)
	loosen(s)
	if rows := s.Properties["rows"]; rows != nil {
		rows.Items = nil // a clipped cell is a string, whatever it was
	}
	return mustMarshal(s)
}

func encodesItself(t reflect.Type) bool {
	p := reflect.PointerTo(t)
	return p.Implements(reflect.TypeFor[json.Marshaler]()) || p.Implements(reflect.TypeFor[encoding.TextMarshaler]())
}

// findOpaque gives an empty schema to each type within t whose JSON does not
// follow from its Go kind.
func findOpaque(t reflect.Type, opaque map[reflect.Type]*jsonschema.Schema, seen map[reflect.Type]bool) {
	if seen[t] {
		return
	}
	seen[t] = true
	switch kind := t.Kind(); {
	case encodesItself(t) || t == reflect.TypeFor[json.Number]():
		opaque[t] = &jsonschema.Schema{}
	case kind == reflect.Struct:
		for field := range t.Fields() {
			findOpaque(field.Type, opaque, seen)
		}
	case kind == reflect.Pointer, kind == reflect.Slice, kind == reflect.Array, kind == reflect.Map:
		findOpaque(t.Elem(), opaque, seen)
	}
}

func loosen(s *jsonschema.Schema) {
	if s == nil {
		return
	}
	s.Required, s.AdditionalProperties, s.MinItems = nil, nil, nil
	loosen(s.Items)
	for _, property := range s.Properties {
		loosen(property)
	}
}

func infer(t reflect.Type, overrides map[reflect.Type]*jsonschema.Schema) *jsonschema.Schema {
	known := map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[json.RawMessage](): {},
		reflect.TypeFor[[]byte]():          {Type: "string"},
	}
	maps.Copy(known, overrides)
	s, err := jsonschema.ForType(t, &jsonschema.ForOptions{TypeSchemas: known})
	if err != nil {
		panic(fmt.Errorf("tool: %w", err))
	}
	return s
}

func mustMarshal(s *jsonschema.Schema) json.RawMessage {
	data, err := json.Marshal(s)
	if err != nil {
		panic(fmt.Errorf("tool: %w", err))
	}
	return data
}
