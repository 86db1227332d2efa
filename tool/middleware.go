package tool

import (
	"context"
	"encoding/json"
	"slices"
)

// Middleware wraps a tool. There is no way to unwrap one.
type Middleware func(Tool) Tool

// Wrap applies middleware to t. The first is outermost and sees a call first.
func Wrap(t Tool, middleware ...Middleware) Tool {
	for _, m := range slices.Backward(middleware) {
		t = m(t)
	}
	return t
}

// Intercept returns middleware that hands each call to f, which may refuse it
// or run it with [Call.Run]. Arguments that do not decode never reach f;
// [Observe] sees those.
func Intercept(f func(context.Context, Call) (Result, error)) Middleware {
	return func(t Tool) Tool {
		inner := adopt(t)
		return &prepared{inner.schema, func(args json.RawMessage) (Call, error) {
			call, err := inner.prepare(args)
			if err != nil || call.rejected {
				return call, err
			}
			outer := call
			outer.Run = func(ctx context.Context) (_ Result, err error) {
				defer recoverAs(&err, call.Tool)
				return f(ctx, call)
			}
			return outer, nil
		}}
	}
}

// Annotate returns middleware that lets f describe each call to the middleware
// further out, or reject its arguments. Middleware further in still judges the
// call as it was.
func Annotate(f func(Call) (Call, error)) Middleware {
	return func(t Tool) Tool {
		inner := adopt(t)
		return &prepared{inner.schema, func(args json.RawMessage) (Call, error) {
			call, err := inner.prepare(args)
			if err != nil || call.rejected {
				return call, err
			}
			outer, err := f(call)
			outer.Run = call.Run
			return outer, err
		}}
	}
}
