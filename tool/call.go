package tool

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime/debug"
)

// Call is one invocation, decoded and ready to run. Middleware judges a Call
// and never the raw arguments, so what it sees is what will run.
type Call struct {
	// Tool is the tool's name.
	Tool string
	// Args is the JSON object that the call was decoded from. It is read-only.
	Args json.RawMessage
	// Effect is what this call can do.
	Effect Effect
	// Target names what the call acts on, such as a connection. It is optional.
	Target string
	// SQL is the text that will run. It is set only when Dialect is.
	SQL string
	// Dialect is the dialect of SQL, or empty when no SQL is visible.
	Dialect Dialect
	// Notes are facts about the call for the person who approves it.
	Notes []string
	// Interruptible says that Run returns soon after its context ends, so a
	// timeout need not be ready to abandon it.
	Interruptible bool
	// Run performs the call, through any middleware further in. Changing the
	// other fields does not change what it does.
	Run func(context.Context) (Result, error)

	rejected bool // see rejection
}

// Prepare decodes args into the Call that t would make, without running it.
//
// For a tool with only the two methods of [Tool], the Call has the schema's
// effect and no SQL, and its arguments are still checked for size, nesting
// and repeated keys, and its results for being JSON.
func Prepare(t Tool, args json.RawMessage) (Call, error) {
	call, err := adopt(t).step(args)
	if call.rejected {
		_, err = call.Run(context.Background()) // only observers run
		return Call{}, err
	}
	return call, err
}

// prepared is a tool that decodes first and runs second.
type prepared struct {
	schema  Schema
	prepare func(json.RawMessage) (Call, error)
}

func (p *prepared) Schema() Schema { return p.schema }

func (p *prepared) Invoke(ctx context.Context, args json.RawMessage) (Result, error) {
	call, err := p.step(args)
	if err != nil {
		return Result{}, err
	}
	return call.Run(ctx)
}

// step is prepare, safe from panics.
func (p *prepared) step(args json.RawMessage) (_ Call, err error) {
	defer recoverAs(&err, p.schema.Name)
	return p.prepare(args)
}

// adopt gives any tool the two steps.
func adopt(t Tool) *prepared {
	if p, ok := t.(*prepared); ok {
		return p
	}
	schema := t.Schema()
	return &prepared{schema, func(args json.RawMessage) (Call, error) {
		args, err := checkArguments(args, nil)
		if err != nil {
			return Call{}, err
		}
		// The tool decodes later, so it gets bytes that nobody else holds.
		own := bytes.Clone(args)
		run := func(ctx context.Context) (Result, error) {
			result, err := t.Invoke(ctx, own)
			if err == nil && !result.valid() {
				return Result{}, errors.New("the call ran, but its result is not valid JSON")
			}
			return result, err
		}
		return Call{Tool: schema.Name, Args: args, Effect: schema.Effect, Run: protect(schema.Name, run)}, nil
	}}
}

// protect keeps a tool's own code from starting once its context has ended,
// and from panicking.
func protect(name string, run func(context.Context) (Result, error)) func(context.Context) (Result, error) {
	return func(ctx context.Context) (_ Result, err error) {
		if e := AsError(ctx.Err()); e != nil {
			e.Message += ", and nothing ran"
			return Result{}, e
		}
		defer recoverAs(&err, name)
		return run(ctx)
	}
}

// recoverAs turns a panic into an error. The panic's value may hold anything,
// so it goes to Go callers in Error.Err and not to the model.
func recoverAs(err *error, name string) {
	if v := recover(); v != nil {
		*err = &Error{
			Code:    Failed,
			Message: name + " panicked",
			Hint:    "This is a fault in the tool. Tell the user, and do not assume that the call had no effect.",
			Err:     fmt.Errorf("panic: %v\n%s", v, debug.Stack()),
		}
	}
}
