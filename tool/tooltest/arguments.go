package tooltest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/sluice/sluice/tool"
)

func checkBad(s *subject) error {
	bad := []string{`{`, `[]`, `"text"`, s.valid[0] + `{}`}
	for _, name := range s.input.Required {
		args := s.base()
		delete(args, name)
		bad = append(bad, args.String())
	}
	for _, name := range s.input.names() {
		switch property := s.input.Properties[name]; {
		case property == nil || property.Type == "":
		case property.Enum != nil:
			bad = append(bad, s.with(name, `"tooltest_unlisted"`))
		case property.Type == "object":
			bad = append(bad, s.with(name, `[]`))
		default:
			bad = append(bad, s.with(name, `{}`))
		}
	}
	return s.refuses(tool.InvalidArgument, bad)
}

func checkUnknown(s *subject) error {
	unknown := []string{s.with("tooltest_unknown", `1`)}
	for _, name := range s.input.names() {
		if upper := strings.ToUpper(name); s.input.Properties[upper] == nil {
			unknown = append(unknown, s.with(upper, s.value(name)))
		}
	}
	return s.refuses(tool.InvalidArgument, unknown)
}

func checkRepeated(s *subject) error {
	var repeated []string
	for _, name := range s.input.names() {
		value := s.value(name)
		repeated = append(repeated, fmt.Sprintf("{%q:%s,%s", name, value, s.with(name, value)[1:]))
	}
	return s.refuses(tool.InvalidArgument, repeated)
}

func checkHuge(s *subject) error {
	const depth = 1001
	padded := "{" + strings.Repeat(" ", 1<<20) + s.base().String()[1:]
	errs := []error{s.refuses(tool.TooLarge, []string{padded})}
	for _, name := range s.input.names() {
		// The wrong type is as good a reason as the depth.
		deep := []string{s.with(name, strings.Repeat("[", depth)+strings.Repeat("]", depth))}
		if s.refuses(tool.InvalidArgument, deep) != nil {
			errs = append(errs, s.refuses(tool.TooLarge, deep))
		}
	}
	return errors.Join(errs...)
}

// refuses checks that each of list fails with code and a hint.
func (s *subject) refuses(code tool.Code, list []string) error {
	var errs []error
	for _, args := range list {
		o := outcome{args: args}
		if s.runnable() != nil {
			o = invoke(context.Background(), s.tool, args)
		} else if _, o.err = tool.Prepare(s.tool, json.RawMessage(args)); o.err == nil {
			continue // only running would tell, and a lenient tool would write
		}
		switch e, _ := errors.AsType[*tool.Error](o.err); {
		case o.err == nil:
			errs = append(errs, o.fault("it ran"))
		case e == nil || e.Code != code:
			errs = append(errs, o.fault("want a *tool.Error with the code %s, got %v", code, o.err))
		case e.Message == "" || e.Hint == "":
			errs = append(errs, o.fault("the error lacks a message or a hint"))
		}
	}
	return errors.Join(errs...)
}

// base returns a copy of the first valid arguments.
func (s *subject) base() object {
	var args object
	if json.Unmarshal([]byte(s.valid[0]), &args) != nil || args == nil {
		return object{} // checkResults reports the example
	}
	return args
}

// with returns the base arguments with one of them set.
func (s *subject) with(name, value string) string {
	args := s.base()
	args[name] = json.RawMessage(value)
	return args.String()
}

// value returns a value of the right type for an argument.
func (s *subject) value(name string) string {
	if value, ok := s.base()[name]; ok {
		return string(value)
	}
	return s.input.Properties[name].sample()
}
