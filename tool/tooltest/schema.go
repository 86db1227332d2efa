package tooltest

import (
	"encoding/json"
	jsonv2 "encoding/json/v2"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// node is a schema in the portable subset.
type node struct {
	Type        string           `json:"type"`
	Description string           `json:"description"`
	Properties  map[string]*node `json:"properties"`
	Required    []string         `json:"required"`
	Additional  *bool            `json:"additionalProperties"`
	Items       *node            `json:"items"`
	Enum        []string         `json:"enum"`
}

var portableName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_-]{0,63}$`)

func checkName(s *subject) error {
	if !portableName.MatchString(s.schema.Name) {
		return fmt.Errorf("%q does not match %v", s.schema.Name, portableName)
	}
	return nil
}

func checkDescription(s *subject) error {
	if strings.TrimSpace(s.schema.Description) == "" {
		return errors.New("the description is empty")
	}
	return nil
}

func checkStable(s *subject) error {
	if now := s.tool.Schema(); !reflect.DeepEqual(now, s.schema) {
		return errors.New("it changed during the test")
	}
	return nil
}

func checkInput(s *subject) error {
	var root node
	if err := jsonv2.Unmarshal(s.schema.Input, &root, jsonv2.RejectUnknownMembers(true)); err != nil {
		if e, ok := errors.AsType[*jsonv2.SemanticError](err); ok {
			return fmt.Errorf("%q is not portable", e.JSONPointer)
		}
		return fmt.Errorf("it is not JSON: %w", err)
	}
	if root.Type != "object" {
		return errors.New("the arguments are not an object")
	}
	return root.check("arguments")
}

func (n *node) check(path string) error {
	switch {
	case n == nil || !slices.Contains([]string{"object", "array", "string", "integer", "number", "boolean"}, n.Type):
		return fmt.Errorf("%s has no plain type", path)
	case n.Enum != nil && n.Type != "string":
		return fmt.Errorf("%s has an enum but is not a string", path)
	case n.Type == "array":
		return n.Items.check(path + "[]")
	case n.Type == "object" && (n.Additional == nil || *n.Additional):
		return fmt.Errorf("%s does not set additionalProperties to false", path)
	}
	var errs []error
	for _, name := range n.Required {
		if n.Properties[name] == nil {
			errs = append(errs, fmt.Errorf("%s.%s is required but not defined", path, name))
		}
	}
	for _, name := range n.names() {
		errs = append(errs, n.Properties[name].check(path+"."+name))
	}
	return errors.Join(errs...)
}

func (n *node) names() []string { return slices.Sorted(maps.Keys(n.Properties)) }

// sample returns the least JSON that n accepts.
func (n *node) sample() string {
	if n == nil {
		return "null"
	}
	switch n.Type {
	case "string":
		return strconv.Quote(append(slices.Clone(n.Enum), "x")[0])
	case "integer", "number":
		return "1"
	case "boolean":
		return "false"
	case "array":
		return "[]"
	}
	members := object{}
	for _, name := range n.Required {
		members[name] = json.RawMessage(n.Properties[name].sample())
	}
	return members.String()
}

// object is a call's arguments, open to change.
type object map[string]json.RawMessage

func (o object) String() string {
	data, _ := json.Marshal(o) // the values are all JSON
	return string(data)
}
