package mcptool

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/json"
	"encoding/json/jsontext"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sluice/sluice/guard"
	"github.com/sluice/sluice/tool"
)

// Unanswered requests share a budget, beyond which the oldest are dropped. It
// holds about 1,000 small calls, or 15 of the largest.
const (
	waitingBudget = 16 << 20
	requestWeight = 16 << 10 // besides the length of the arguments
)

// question is the key of the one input request and of its answer.
const question = "approval"

const methodElicit = "elicitation/create"

// noFields is a form that can only be accepted or declined.
var noFields = json.RawMessage(`{"type":"object","properties":{}}`)

// approvals holds the calls that wait for a person's answer.
type approvals struct {
	timeout time.Duration

	mu      sync.Mutex
	waiting []*pending // oldest first
	weight  int
}

type pending struct {
	token   string
	origin  origin
	expires time.Time
	call    tool.Call
	request *guard.Request
	message string
}

func (p *pending) weight() int { return requestWeight + len(p.call.Args) }

// origin is what a repeated call must share with the first.
type origin struct {
	session, client, user, tool string
	args                        [sha256.Size]byte
}

func originOf(req *mcp.CallToolRequest) origin {
	// A client may encode the same arguments with other spacing or key order.
	// Arguments that do not format are left as they came, and match no others.
	args := req.Params.Arguments.Clone()
	_ = args.Format(jsontext.ReorderRawObjects(true))
	o := origin{session: req.Session.ID(), tool: req.Params.Name, args: sha256.Sum256(args)}
	if info := req.ClientInfo(); info != nil {
		o.client = info.Name + " " + info.Version
	}
	if req.Extra != nil && req.Extra.TokenInfo != nil {
		o.user = req.Extra.TokenInfo.UserID
	}
	return o
}

// canAsk reports whether the client shows forms. One that names no mode does.
func canAsk(req *mcp.CallToolRequest) bool {
	c := req.ClientCapabilities()
	return c != nil && c.Elicitation != nil && (c.Elicitation.Form != nil || c.Elicitation.URL == nil)
}

// ask keeps call and returns the question. The client repeats the call with the
// answer and the token; for older protocol versions the SDK does that for it.
func (a *approvals) ask(req *mcp.CallToolRequest, call tool.Call, request *guard.Request) *mcp.CallToolResult {
	p := &pending{token: rand.Text(), origin: originOf(req), expires: time.Now().Add(a.timeout), call: call, request: request}
	p.message = request.String() + "\nAccept to run it once."
	a.keep(p)
	return &mcp.CallToolResult{
		RequestState: p.token,
		InputRequests: mcp.InputRequestMap{question: &mcp.ElicitParams{
			Mode:            "form",
			Message:         p.message,
			RequestedSchema: noFields,
		}},
	}
}

// unanswered is the key, in a stand-in answer, of why no real one came.
const unanswered = "sluice/unanswered"

// await limits the SDK's wait for an older client's answer. If none comes, the
// call still resumes, so that the model reads why and not a protocol error.
func (a *approvals) await(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		if asked, ok := req.GetParams().(*mcp.ElicitParams); !ok || !a.asked(asked.Message) {
			return next(ctx, method, req)
		}
		ctx, cancel := context.WithTimeout(ctx, a.timeout)
		defer cancel()
		result, err := next(ctx, method, req)
		if err != nil {
			return &mcp.ElicitResult{Action: "cancel", Meta: mcp.Meta{unanswered: cmp.Or(context.Cause(ctx), err)}}, nil
		}
		return result, nil
	}
}

// resume acts on an answer. What runs is the call that the person was shown.
func (a *approvals) resume(ctx context.Context, req *mcp.CallToolRequest) (tool.Result, error) {
	p, ok := a.take(req.Params.RequestState)
	if !ok || p.origin != originOf(req) {
		return tool.Result{}, &tool.Error{
			Code:    tool.NeedsApproval,
			Message: "nothing ran, because the approval has expired, was already used or is for another call",
			Hint:    "If the change is still wanted and has not been made, call again so that the user is asked anew.",
		}
	}
	answer, _ := req.Params.InputResponses[question].(*mcp.ElicitResult)
	answer = cmp.Or(answer, &mcp.ElicitResult{})
	if err, ok := answer.Meta[unanswered].(error); ok {
		return tool.Result{}, &tool.Error{
			Code:    tool.NeedsApproval,
			Message: "nothing ran, because asking the user failed: " + err.Error(),
			Hint:    "Tell the user what you wanted to run, and that they could not be asked to approve it.",
		}
	}
	if answer.Action != "accept" {
		return tool.Result{}, p.request.Decline()
	}
	return p.call.Run(p.request.Grant(ctx))
}

// asked tells these questions from others that the server may put.
func (a *approvals) asked(message string) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.ContainsFunc(a.waiting, func(p *pending) bool { return p.message == message })
}

func (a *approvals) keep(p *pending) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.waiting, a.weight = append(a.waiting, p), a.weight+p.weight()
	for len(a.waiting) > 1 && (a.weight > waitingBudget || time.Now().After(a.waiting[0].expires)) {
		a.remove(0)
	}
}

// take spends token, whatever comes of it.
func (a *approvals) take(token string) (*pending, bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	given := []byte(token)
	i := slices.IndexFunc(a.waiting, func(p *pending) bool { return subtle.ConstantTimeCompare([]byte(p.token), given) == 1 })
	if i < 0 {
		return nil, false
	}
	p := a.remove(i)
	return p, time.Now().Before(p.expires)
}

func (a *approvals) remove(i int) *pending {
	p := a.waiting[i]
	a.waiting, a.weight = slices.Delete(a.waiting, i, i+1), a.weight-p.weight()
	return p
}
