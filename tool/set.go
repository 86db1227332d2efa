package tool

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
)

// Set is the tools that a host offers. Join sets with append.
type Set []Tool

// Get returns the tool called name.
func (s Set) Get(name string) (Tool, bool) {
	for _, t := range s {
		if t.Schema().Name == name {
			return t, true
		}
	}
	return nil, false
}

// Names returns the tools' names, in order.
func (s Set) Names() []string {
	names := make([]string, len(s))
	for i, t := range s {
		names[i] = t.Schema().Name
	}
	return names
}

// Invoke calls the tool called name. An unknown name is a [NotFound] error
// that lists the tools.
func (s Set) Invoke(ctx context.Context, name string, args json.RawMessage) (Result, error) {
	t, ok := s.Get(name)
	if !ok {
		return Result{}, &Error{
			Code:    NotFound,
			Message: fmt.Sprintf("there is no tool %.100q", name),
			Hint:    "The tools are: " + strings.Join(s.Names(), ", ") + ".",
		}
	}
	return adopt(t).Invoke(ctx, args)
}

// With returns a new set with each tool wrapped as by [Wrap].
func (s Set) With(middleware ...Middleware) Set {
	wrapped := make(Set, len(s))
	for i, t := range s {
		wrapped[i] = Wrap(t, middleware...)
	}
	return wrapped
}
