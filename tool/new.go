package tool

import (
	"context"
	"encoding/json"
	"fmt"
)

// New makes a tool from a typed function.
//
// In is a struct. Unless the schema has its own Input, that is derived from
// In: a field is optional when its json tag says omitempty or omitzero, a
// jsonschema tag describes it, and an enum tag lists a string's values between
// commas. Unknown, repeated and missing keys are refused before f runs.
//
// Out is a [Result], or a value for [NewResult], from whose type Output is
// derived when it is a struct.
//
// New panics if a schema cannot be derived, as that is a fault in the program.
func New[In, Out any](schema Schema, f func(context.Context, In) (Out, error)) Tool {
	if schema.Output == nil {
		schema.Output = OutputOf[Out]()
	}
	return Define(schema, func(in In) (Call, error) {
		return Call{Run: func(ctx context.Context) (Result, error) {
			out, err := f(ctx, in)
			if err != nil {
				return Result{}, err
			}
			return NewResult(out)
		}}, nil
	})
}

// Define is [New] for a tool that tells guards about each call. Its function
// must do no work: it fills in Run, and Target, SQL and Dialect where they
// apply. Tool, Args and Effect are set for it.
func Define[In any](schema Schema, prepare func(In) (Call, error)) Tool {
	if schema.Input == nil {
		schema.Input = inputOf[In]()
	}
	expected, err := parseShape(schema.Input)
	if err != nil {
		panic(fmt.Errorf("tool %s: input schema: %w", schema.Name, err))
	}
	return &prepared{schema, func(args json.RawMessage) (Call, error) {
		var in In
		args, err := checkArguments(args, expected)
		if err == nil {
			err = decodeArguments(args, &in)
		}
		if err != nil {
			return Call{}, err
		}
		call, err := prepare(in)
		if err != nil {
			return Call{}, err
		}
		call.Tool, call.Args, call.Effect = schema.Name, args, schema.Effect
		call.Run = protect(schema.Name, call.Run)
		return call, nil
	}}
}
