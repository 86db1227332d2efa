package tooltest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/sluice/sluice/guard"
	"github.com/sluice/sluice/tool"
)

// patience is how long a call may take before it counts as stuck.
const patience = time.Minute

// subject is a tool under test.
type subject struct {
	tool   tool.Tool
	schema tool.Schema // a deep copy, taken first
	input  node
	// valid holds the caller's examples, or else one made up from the schema.
	valid    []string
	supplied bool
	// outcomes holds the first outcome of each of valid, if the tool may run.
	outcomes func() []outcome
}

type outcome struct {
	args   string
	result tool.Result
	err    error
}

func newSubject(t tool.Tool, examples []string) *subject {
	s := &subject{tool: t, schema: t.Schema(), valid: examples, supplied: len(examples) > 0}
	s.schema.Input, s.schema.Output = bytes.Clone(s.schema.Input), bytes.Clone(s.schema.Output)
	_ = json.Unmarshal(s.schema.Input, &s.input) // checkInput reports a schema that does not parse
	if !s.supplied {
		s.valid = []string{s.input.sample()}
	}
	s.outcomes = sync.OnceValue(func() (all []outcome) {
		for _, args := range s.runnable() {
			all = append(all, invoke(context.Background(), t, args))
		}
		return all
	})
	return s
}

// runnable returns the valid arguments that the tool may be run on.
func (s *subject) runnable() []string {
	if s.supplied || s.schema.Effect == tool.Read {
		return s.valid
	}
	return nil
}

var errBroke = errors.New("the tool broke")

// invoke makes an approved call, and turns a panic or a hang into errBroke.
func invoke(ctx context.Context, t tool.Tool, args string) outcome {
	done := make(chan outcome, 1)
	go func() {
		o := outcome{args: args}
		defer func() {
			if v := recover(); v != nil {
				o.err = fmt.Errorf("%w: panic: %v", errBroke, v)
			}
			done <- o
		}()
		o.result, o.err = t.Invoke(ctx, json.RawMessage(args))
		if request, ok := errors.AsType[*guard.Request](o.err); ok {
			o.result, o.err = t.Invoke(request.Grant(ctx), json.RawMessage(args))
		}
		if e := tool.AsError(o.err); e != nil && e.Err != nil && strings.HasPrefix(e.Err.Error(), "panic: ") {
			o.err = fmt.Errorf("%w: %w", errBroke, e.Err)
		}
	}()
	select {
	case o := <-done:
		return o
	case <-time.After(patience):
		return outcome{args: args, err: fmt.Errorf("%w: no answer in %v", errBroke, patience)}
	}
}

// fault describes what is wrong with the call that had this outcome.
func (o outcome) fault(format string, args ...any) error {
	return fmt.Errorf("for %.120s, %s", o.args, fmt.Sprintf(format, args...))
}
