package guard

import (
	"bytes"
	"context"
	"errors"
	"sync/atomic"

	"github.com/sluice/sluice/tool"
)

// Approval fails every call that may write with [tool.NeedsApproval], until
// its context holds a grant for exactly that call. The error wraps a [Request]
// to show to a person. [Ask] does the asking and the retry in process, and
// package mcptool does both over MCP. A host that cannot ask cannot write.
func Approval() tool.Middleware {
	return func(t tool.Tool) tool.Tool {
		self := new(gate)
		return judge(self.admit)(t)
	}
}

// gate is one Approval around one tool. Its address ties a grant to that tool,
// and not to another with the same name.
type gate struct{ _ byte }

// grant lets one call through once.
type grant struct {
	gate *gate // nil for the next gate inward
	args []byte
	sql  string
	tool string
	used atomic.Bool
}

type grantKey struct{}

func newGrant(g *gate, call tool.Call) *grant {
	return &grant{gate: g, tool: call.Tool, args: bytes.Clone(call.Args), sql: call.SQL}
}

func (g *gate) admit(ctx context.Context, call tool.Call) (tool.Result, error) {
	if call.Effect == tool.Read && (call.Dialect == "" || CheckRead(call.Dialect, call.SQL) == nil) {
		return call.Run(ctx)
	}
	if held, ok := ctx.Value(grantKey{}).(*grant); ok && held.spend(g, call) {
		tool.Answered(ctx, true)
		// One answer serves for gates further in, still only once.
		return call.Run(context.WithValue(ctx, grantKey{}, newGrant(nil, call)))
	}
	request, err := newRequest(call, newGrant(g, call))
	if err != nil {
		return tool.Result{}, err
	}
	request.declined = func() { tool.Answered(ctx, false) }
	return tool.Result{}, &tool.Error{
		Code:    tool.NeedsApproval,
		Message: "nothing ran, because nobody has approved this call.\n" + request.String(),
		Hint:    "Only a person can approve it, and this host has not asked one. Tell the user what you wanted to run.",
		Err:     request,
	}
}

func (held *grant) spend(g *gate, call tool.Call) bool {
	return (held.gate == g || held.gate == nil) &&
		held.tool == call.Tool && held.sql == call.SQL && bytes.Equal(held.args, call.Args) &&
		held.used.CompareAndSwap(false, true)
}

// Pending returns the request in err if it is for call itself, so that running
// call again under a grant repeats nothing that already happened.
func Pending(call tool.Call, err error) (*Request, bool) {
	request, ok := errors.AsType[*Request](err)
	if !ok || !bytes.Equal(request.grant.args, call.Args) {
		return nil, false
	}
	return request, true
}

// Ask puts each request for approval to a person through approve, and runs the
// call again if the answer is yes. Put it outermost, so that the wait uses no
// timeout and holds no slot. Calls in parallel ask in parallel.
func Ask(approve func(context.Context, *Request) (bool, error)) tool.Middleware {
	return tool.Intercept(func(ctx context.Context, call tool.Call) (tool.Result, error) {
		result, err := call.Run(ctx)
		request, ok := Pending(call, err)
		if !ok {
			return result, err
		}
		approved, err := approve(ctx, request)
		switch {
		case ctx.Err() != nil:
			e := tool.AsError(ctx.Err())
			e.Message += " while it waited for approval, and nothing ran"
			return tool.Result{}, e
		case err != nil:
			return tool.Result{}, &tool.Error{Code: tool.Denied, Message: "nothing ran, because asking for approval failed", Err: err}
		case !approved:
			return tool.Result{}, request.Decline()
		}
		return call.Run(request.Grant(ctx))
	})
}
