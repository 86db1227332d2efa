package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

// positive is a setting whose zero value means that it was left out, so that
// the library's default applies. An explicit 0 is refused.
type positive int

func (p positive) milliseconds() time.Duration { return time.Duration(p) * time.Millisecond }

// nonEmpty is the same for text.
type nonEmpty string

// decodeYAML is a strict yaml.Unmarshal. The library's own errors quote the
// value and omit the key, so the document is first checked against the type.
func decodeYAML[T any](data []byte, into *T) error {
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	var document yaml.Node
	switch err := decoder.Decode(&document); {
	case errors.Is(err, io.EOF):
		return nil
	case err != nil && strings.Contains(err.Error(), "anchor"):
		return errors.New("a * refers to no anchor; put a value that starts with * in quotes")
	case err != nil:
		return explainSyntax(err)
	case !errors.Is(decoder.Decode(new(yaml.Node)), io.EOF):
		return errors.New("there is more than one YAML document")
	}
	if err := (checked{}).value(document.Content[0], reflect.TypeFor[T](), ""); err != nil {
		return err
	}
	if document.Decode(into) != nil {
		return errors.New("an alias or a merge key (<<) is misused")
	}
	return nil
}

// syntaxAdvice gives the usual cause of the library's messages, by their endings.
var syntaxAdvice = [][2]string{
	{"cannot start any token", "indent with spaces and not tabs, and quote a value that starts with @, % or `"},
	{"violates indentation", "indent with spaces and not tabs"},
	{"hexdecimal number", `put a value with \ in single quotes`},
	{"unknown escape character", `put a value with \ in single quotes`},
	{"expected key", "check the indentation and quotes from there on"},
	{"expected '-' indicator", "check the indentation and quotes from there on"},
	{"not allowed in this context", "check the indentation, end each key with ': ', and quote a value that has ': ' in it"},
}

func explainSyntax(err error) error {
	for _, advice := range syntaxAdvice {
		if strings.HasSuffix(err.Error(), advice[0]) {
			return fmt.Errorf("%w; %s", err, advice[1])
		}
	}
	return err
}

// checked holds what has been checked, as aliases can repeat a node or form a cycle.
type checked map[typedNode]bool

type typedNode struct {
	node *yaml.Node
	as   reflect.Type
}

func (c checked) value(node *yaml.Node, t reflect.Type, key string) error {
	node = cmp.Or(node.Alias, node)
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if c[typedNode{node, t}] {
		return nil
	}
	c[typedNode{node, t}] = true
	isNull := node.ShortTag() == "!!null"
	switch {
	case t.Kind() == reflect.Struct && isNull:
		*node = yaml.Node{Kind: yaml.MappingNode} // present, with every default
		return nil
	case t.Kind() == reflect.Struct && node.Kind == yaml.MappingNode:
		return c.mapping(node, t, key)
	case t.Kind() == reflect.Slice && (isNull || node.Kind == yaml.SequenceNode):
		var errs []error
		for i, item := range node.Content {
			errs = append(errs, c.value(item, t.Elem(), fmt.Sprintf("%s[%d]", key, i)))
		}
		return errors.Join(errs...)
	}
	if variable.MatchString(node.Value) || strings.HasSuffix(key, ".url") && urlVariable.MatchString(node.Value) {
		return fmt.Errorf("line %d: %s names a variable, and none is expanded; write the value, "+
			"or leave a database's password out and set DSH_SQL_PASSWORD_<NAME>", node.Line, key)
	}
	if want, ok := matches(node, t); !ok {
		return fmt.Errorf("line %d: %s must be %s", node.Line, cmp.Or(key, "the file"), want)
	}
	return nil
}

// Other programs expand these. Taken as they are, they would fail as a wrong
// password or a missing file.
var (
	variable    = regexp.MustCompile(`^\$\{\w+(:[^}]*)?\}$`)
	urlVariable = regexp.MustCompile(`^\$\w+$|\$\{[A-Z_][A-Z\d_]+(:[^}]*)?\}`)
)

// matches reports whether node is a value of type t, and describes those.
func matches(node *yaml.Node, t reflect.Type) (want string, ok bool) {
	v, tag := reflect.New(t).Elem(), node.ShortTag()
	// An unquoted value that starts with ! is read as a tag, and loses that part.
	ok = tag != "!!null" && strings.HasPrefix(tag, "!!") && node.Decode(v.Addr().Interface()) == nil
	switch {
	case t == reflect.TypeFor[positive]() && (tag != "!!int" || len(node.Value) > 1 && node.Value[0] == '0'): // 0100 is 64
		return "a whole number, with no quotes, unit, comma or leading zero", false
	case t == reflect.TypeFor[positive]():
		return "a whole number from 1 up, within its range", ok && v.Int() > 0 && v.Int() <= math.MaxInt32
	case t == reflect.TypeFor[nonEmpty]():
		return "text that is not empty", ok && strings.TrimSpace(v.String()) != ""
	case v.CanInt():
		return "a whole number", ok && tag == "!!int"
	case v.CanFloat():
		return "a number", ok
	case t.Kind() == reflect.Bool:
		return "true or false, with no quotes", ok
	case t.Kind() == reflect.String:
		return "text; put it in quotes", ok
	case t.Kind() == reflect.Slice:
		return "a list, with '- ' before each entry", ok
	default:
		known, _ := keysOf(t)
		return "keys with values; the keys here are " + strings.Join(known, ", "), ok
	}
}

var plainKey = regexp.MustCompile(`^[\w.-]{1,40}$`)

// keysOf returns a struct's keys in order, and their types.
func keysOf(t reflect.Type) (names []string, types map[string]reflect.Type) {
	types = map[string]reflect.Type{}
	for field := range t.Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("yaml"), ","); name != "" && name != "-" {
			names, types[name] = append(names, name), field.Type
		}
	}
	return names, types
}

func (c checked) mapping(node *yaml.Node, t reflect.Type, parent string) error {
	known, types := keysOf(t)
	var seen []string
	var errs []error
	for pair := range slices.Chunk(node.Content, 2) {
		name, value := pair[0], pair[1]
		key := strings.TrimPrefix(parent+"."+name.Value, ".")
		var err error
		switch {
		case name.ShortTag() == "!!merge" && value.Kind == yaml.SequenceNode:
			err = c.value(value, reflect.SliceOf(t), parent)
		case name.ShortTag() == "!!merge":
			err = c.value(value, t, parent)
		case types[name.Value] == nil:
			// In {password:abc} and {password: a,bc}, part of the value is read as a key.
			if !plainKey.MatchString(name.Value) || node.Style&yaml.FlowStyle != 0 && value.ShortTag() == "!!null" && value.Value == "" {
				key = fmt.Sprintf("at column %d", name.Column)
			}
			err = fmt.Errorf("line %d: unknown key %s; the keys here are %s", name.Line, key, strings.Join(known, ", "))
		case slices.Contains(seen, name.Value):
			err = fmt.Errorf("line %d: %s is repeated", name.Line, key)
		default:
			seen, err = append(seen, name.Value), c.value(value, types[name.Value], key)
		}
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}
