package tool

import (
	"context"
	"encoding/json"
	"errors"
	"sync"

	"github.com/sluice/sluice/internal/jsonx"
)

// Decision says whether a call was let through, and by whom.
type Decision string

// The decisions.
const (
	Allowed  Decision = "allowed"  // it ran, well or badly, and needed nobody's approval
	Approved Decision = "approved" // a person approved it
	Pending  Decision = "pending"  // it needs approval, and did not run
	Declined Decision = "declined" // a person declined it
	Refused  Decision = "refused"  // it failed as denied or too costly, or its arguments were rejected
)

// Outcome is how a call ended.
type Outcome struct {
	Result   Result
	Err      error
	Decision Decision
}

// Observe returns middleware for logs and traces. It calls begin before each
// call, runs the call under the context that begin returns, and calls end once.
//
// Unlike [Intercept], it cannot change a call, and it sees two more things:
// calls whose arguments are rejected, and a person's refusal. When the asking
// is done further out, as over MCP, it sees a [Pending] call and then another
// that is [Approved] or [Declined].
func Observe(begin func(context.Context, Call) (_ context.Context, end func(Outcome))) Middleware {
	return func(t Tool) Tool {
		inner := adopt(t)
		return &prepared{inner.schema, func(args json.RawMessage) (Call, error) {
			call, err := inner.step(args)
			if err != nil {
				call = rejection(inner.schema, args, err)
			}
			outer := call
			outer.Run = func(ctx context.Context) (_ Result, err error) {
				defer recoverAs(&err, call.Tool)
				w := &watch{call: call, begin: begin}
				w.outer, _ = ctx.Value(watchKey{}).(*watch)
				return w.run(ctx)
			}
			return outer, nil
		}}
	}
}

// rejection stands for a call that could not be prepared. Other middleware
// passes it on untouched, and all that it can do is fail.
func rejection(schema Schema, args json.RawMessage, err error) Call {
	call := Call{Tool: schema.Name, Effect: schema.Effect, rejected: true}
	call.Run = func(context.Context) (Result, error) { return Result{}, err }
	if args, err := checkArguments(args, nil); err == nil {
		call.Args = args
	}
	return call
}

// member returns the value of one key of a JSON object, or nil.
func member(object []byte, key string) []byte {
	names, values, _ := jsonx.Split(object)
	for i := range min(len(names), len(values)) {
		if name, _ := jsonx.Unquote(names[i]); name == key {
			return values[i]
		}
	}
	return nil
}

type watchKey struct{}

// watch is one run of one observer.
type watch struct {
	outer *watch
	call  Call
	begin func(context.Context, Call) (context.Context, func(Outcome))

	mu sync.Mutex
	// late is the context in which to report a refusal once the run is over.
	late     context.Context
	decision Decision
}

func (w *watch) run(ctx context.Context) (Result, error) {
	observed, end := w.begin(ctx, w.call)
	result, err := w.call.Run(context.WithValue(observed, watchKey{}, w))
	w.mu.Lock()
	decision := w.decision
	if errors.Is(err, NeedsApproval) {
		w.late, decision = context.WithoutCancel(ctx), Pending
	}
	w.mu.Unlock()
	switch {
	case decision != "":
	case w.call.rejected, errors.Is(err, Denied), errors.Is(err, TooCostly):
		decision = Refused
	default:
		decision = Allowed
	}
	end(Outcome{result, err, decision})
	return result, err
}

// Answered tells the observers of the call that runs, or ran, under ctx that a
// person has approved or declined it. Guards that ask call it. It grants nothing.
func Answered(ctx context.Context, approved bool) {
	for w, _ := ctx.Value(watchKey{}).(*watch); w != nil; w = w.outer {
		w.mu.Lock()
		late := w.late
		if w.late, w.decision = nil, Declined; approved {
			w.decision = Approved
		}
		w.mu.Unlock()
		if late != nil && !approved {
			_, end := w.begin(late, w.call)
			end(Outcome{Err: &Error{Code: Denied, Message: "the user declined this call"}, Decision: Declined})
		}
	}
}
