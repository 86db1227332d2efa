package bound

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/sluice/sluice/tool"
)

// grace is how long a tool has to give its own account after its context ends.
const grace = 250 * time.Millisecond

const outcomeUnknown = "The outcome is unknown. Check whether the change was made before trying again."

// Timeout ends a call's context after d. A tool that ignores its context is
// abandoned shortly after, and the error says that it may still be running.
func Timeout(d time.Duration) tool.Middleware {
	mustBePositive("Timeout", d)
	// Some libraries return a context's cause in place of its error.
	expired := fmt.Errorf("%w after %v", context.DeadlineExceeded, d)
	return tool.Intercept(func(ctx context.Context, call tool.Call) (tool.Result, error) {
		ctx, cancel := context.WithTimeoutCause(ctx, d, expired)
		defer cancel()
		var result tool.Result
		var err error
		if call.Interruptible {
			result, err = call.Run(ctx)
		} else {
			result, err = runOrAbandon(ctx, call)
		}
		if err == nil || !errors.Is(context.Cause(ctx), expired) {
			return result, err
		}
		e := tool.AsError(err)
		if e.Code != tool.Timeout {
			return result, err
		}
		e.Message += fmt.Sprintf(" (the limit is %v)", d)
		if _, explained := errors.AsType[*tool.Error](err); !explained && call.Effect != tool.Read {
			e.Hint = outcomeUnknown
		}
		return result, e
	})
}

func runOrAbandon(ctx context.Context, call tool.Call) (tool.Result, error) {
	type outcome struct {
		result tool.Result
		err    error
	}
	done := make(chan outcome, 1)
	go func() {
		result, err := call.Run(ctx)
		done <- outcome{result, err}
	}()
	select {
	case o := <-done:
		return o.result, o.err
	case <-ctx.Done():
	}
	select {
	case o := <-done:
		return o.result, o.err
	case <-time.After(grace):
	}
	e := tool.AsError(ctx.Err())
	e.Message += ", and may still be running"
	if call.Effect != tool.Read {
		e.Hint = outcomeUnknown
	}
	return tool.Result{}, e
}
