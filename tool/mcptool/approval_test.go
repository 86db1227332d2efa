package mcptool_test

import (
	"context"
	"encoding/json"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/bound"
	"github.com/sluice/sluice/guard"
	"github.com/sluice/sluice/tool"
	"github.com/sluice/sluice/tool/mcptool"
)

func writer(name string, runs *atomic.Int32) tool.Tool {
	t := tool.New(tool.Schema{Name: name}, func(_ context.Context, in text) (text, error) {
		runs.Add(1)
		return in, nil
	})
	return tool.Wrap(t, bound.Timeout(time.Second), guard.Approval())
}

func TestOnlyAcceptRunsAWrite(t *testing.T) {
	eachLink(t, func(t *testing.T, l link) {
		var runs atomic.Int32
		var action, shown string
		session := l.connect(t, newServer(t, nil, writer("write", &runs)), &mcp.ClientOptions{
			ElicitationHandler: func(_ context.Context, req *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
				time.Sleep(time.Minute) // longer than the tool's timeout
				if shown = req.Params.Message; action == "fail" {
					return nil, errors.New("no display")
				}
				return &mcp.ElicitResult{Action: action}, nil
			},
		})
		for _, action = range []string{"decline", "cancel", "ACCEPT", ""} {
			result := call(t, session, "write", `{"text":"a"}`)
			assert.True(t, result.IsError)
			assert.Contains(t, textOf(t, result), `"code":"denied"`)
		}
		action = "fail"
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "write", Arguments: text{Text: "a"}})
		if l.version == newest { // the client gives up by itself
			require.ErrorContains(t, err, "no display")
		} else {
			require.NoError(t, err)
			assert.Regexp(t, `"needs_approval".*asking the user failed: .*no display`, textOf(t, result))
		}
		assert.Zero(t, runs.Load())

		action = "accept"
		assert.JSONEq(t, `{"text":"b"}`, textOf(t, call(t, session, "write", `{"text":"b"}`)))
		assert.Equal(t, "write wants to run:\nArguments:\n  | {\"text\":\"b\"}\nAccept to run it once.", shown)
		assert.EqualValues(t, 1, runs.Load())
	})
}

func TestClientThatCannotBeAskedCannotWrite(t *testing.T) {
	onlyURLs := &mcp.ClientCapabilities{Elicitation: &mcp.ElicitationCapabilities{URL: &mcp.URLElicitationCapabilities{}}}
	eachLink(t, func(t *testing.T, l link) {
		for _, opts := range []*mcp.ClientOptions{nil, {Capabilities: onlyURLs}} {
			var runs atomic.Int32
			result := call(t, l.connect(t, newServer(t, nil, writer("write", &runs)), opts), "write", `{"text":"a"}`)
			assert.True(t, result.IsError)
			assert.Contains(t, textOf(t, result), `"code":"needs_approval"`)
			assert.Zero(t, runs.Load())
		}
	})
}

// manual is a client that repeats calls itself.
type manual struct {
	t       *testing.T
	session *mcp.ClientSession
	runs    atomic.Int32
}

var repeatsItself = &mcp.ClientOptions{
	Capabilities:   &mcp.ClientCapabilities{Elicitation: &mcp.ElicitationCapabilities{}},
	MultiRoundTrip: &mcp.MultiRoundTripOptions{Disabled: true},
}

func withManual(t *testing.T, opts *mcptool.Options, f func(*testing.T, *manual)) {
	synctest.Test(t, func(t *testing.T) {
		m := &manual{t: t}
		server := newServer(t, opts, writer("write", &m.runs), writer("other", &m.runs))
		m.session = link{newest, true}.connect(t, server, repeatsItself)
		f(t, m)
	})
}

func (m *manual) token() string {
	result := call(m.t, m.session, "write", args)
	require.True(m.t, result.NeedsInput())
	return result.RequestState
}

// accept reports whether the call ran.
func (m *manual) accept(name, args, token string) bool {
	result, err := m.session.CallTool(m.t.Context(), &mcp.CallToolParams{
		Name: name, Arguments: json.RawMessage(args), RequestState: token,
		InputResponses: mcp.InputResponseMap{"approval": &mcp.ElicitResult{Action: "accept"}},
	})
	return assert.NoError(m.t, err) && !result.IsError && !result.NeedsInput()
}

const args = `{"text":"a","n":9007199254740993}`

func TestTokenIsBoundToItsCall(t *testing.T) {
	withManual(t, nil, func(t *testing.T, m *manual) {
		assert.False(t, m.accept("write", args, ""), "an answer to no question")
		assert.False(t, m.accept("write", args, "made-up"))
		assert.False(t, m.accept("other", args, m.token()))
		assert.False(t, m.accept("write", `{"text":"a","n":9007199254740992}`, m.token()))

		token := m.token()
		assert.GreaterOrEqual(t, len(token), 26)
		result, err := m.session.CallTool(t.Context(), &mcp.CallToolParams{Name: "write", Arguments: json.RawMessage(args), RequestState: token})
		require.NoError(t, err)
		assert.True(t, result.IsError, "a token with no answer")
		assert.False(t, m.accept("write", args, token), "a refusal spends the token")
		assert.Zero(t, m.runs.Load())

		assert.True(t, m.accept("write", `{"n":9007199254740993,"text":"\u0061"}`, m.token()))
	})
}

func TestTokenWorksOnceUnderARace(t *testing.T) {
	withManual(t, nil, func(t *testing.T, m *manual) {
		token := m.token()
		var wg sync.WaitGroup
		for range 16 {
			wg.Go(func() { m.accept("write", args, token) })
		}
		wg.Wait()
		assert.EqualValues(t, 1, m.runs.Load())
	})
}

func TestTokenExpires(t *testing.T) {
	for timeout, opts := range map[time.Duration]*mcptool.Options{15 * time.Minute: nil, time.Hour: {ApprovalTimeout: time.Hour}} {
		withManual(t, opts, func(t *testing.T, m *manual) {
			first, second := m.token(), m.token()
			time.Sleep(timeout - time.Second)
			assert.True(t, m.accept("write", args, first))
			time.Sleep(time.Second)
			assert.False(t, m.accept("write", args, second))
		})
	}
}

func TestOldestRequestsAreDroppedBeyondTheBudget(t *testing.T) {
	withManual(t, nil, func(t *testing.T, m *manual) {
		first := m.token()
		var last string
		for range 1024 {
			last = m.token()
		}
		assert.False(t, m.accept("write", args, first))
		assert.True(t, m.accept("write", args, last))
	})
}
