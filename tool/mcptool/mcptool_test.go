package mcptool_test

import (
	"context"
	"encoding/json"
	"io"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/sluice/sluice/tool"
	"github.com/sluice/sluice/tool/mcptool"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const newest = "2026-07-28"

type text struct {
	Text string `json:"text"`
	N    int    `json:"n,omitempty"`
}

var echo = tool.New(tool.Schema{Name: "echo", Description: "Echoes.", Effect: tool.Read},
	func(_ context.Context, in text) (text, error) { return in, nil })

func newServer(t testing.TB, opts *mcptool.Options, tools ...tool.Tool) *mcp.Server {
	t.Helper()
	server := mcp.NewServer(&mcp.Implementation{Name: "test"}, nil)
	require.NoError(t, mcptool.Add(server, tools, opts))
	return server
}

// pipes runs Serve until the test ends, and returns the client's ends.
func pipes(t testing.TB, server *mcp.Server) (io.ReadCloser, io.WriteCloser) {
	t.Helper()
	in, toServer := io.Pipe()
	fromServer, out := io.Pipe()
	done := make(chan error)
	go func() { done <- mcptool.Serve(context.Background(), server, in, out) }()
	t.Cleanup(func() {
		assert.NoError(t, toServer.Close())
		assert.NoError(t, <-done)
	})
	return fromServer, toServer
}

// link is a way to reach a server.
type link struct {
	version string
	serve   bool // through Serve, and not a transport of the SDK
}

func (l link) connect(t *testing.T, server *mcp.Server, opts *mcp.ClientOptions) *mcp.ClientSession {
	t.Helper()
	var transport mcp.Transport
	if l.serve {
		r, w := pipes(t, server)
		transport = &mcp.IOTransport{Reader: r, Writer: w}
	} else {
		near, far := mcp.NewInMemoryTransports()
		_, err := server.Connect(t.Context(), far, nil)
		require.NoError(t, err)
		transport = near
	}
	client := mcp.NewClient(&mcp.Implementation{Name: "test"}, opts)
	session, err := client.Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: l.version})
	require.NoError(t, err)
	require.Equal(t, l.version, session.InitializeResult().ProtocolVersion)
	t.Cleanup(func() { _ = session.Close() })
	return session
}

func eachLink(t *testing.T, f func(*testing.T, link)) {
	for _, version := range mcp.SupportedProtocolVersions() {
		for name, serve := range map[string]bool{"sdk": false, "serve": true} {
			t.Run(version+"/"+name, func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) { f(t, link{version, serve}) })
			})
		}
	}
}

func call(t *testing.T, session *mcp.ClientSession, name, args string) *mcp.CallToolResult {
	t.Helper()
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: name, Arguments: json.RawMessage(args)})
	require.NoError(t, err)
	return result
}

func textOf(t *testing.T, result *mcp.CallToolResult) string {
	t.Helper()
	require.Len(t, result.Content, 1)
	return result.Content[0].(*mcp.TextContent).Text
}

// schemaOnly is a two-method tool that returns its arguments.
type schemaOnly tool.Schema

func (s schemaOnly) Schema() tool.Schema { return tool.Schema(s) }

func (schemaOnly) Invoke(_ context.Context, args json.RawMessage) (tool.Result, error) {
	return tool.Result{Body: args}, nil
}

var anyObject = json.RawMessage(`{"type":"object"}`)

func TestAddRefusesBadToolsAndAddsNone(t *testing.T) {
	for want, bad := range map[string]tool.Tool{
		`"echo": the name is repeated`: echo,
		`"": the name must`:            schemaOnly{Input: anyObject},
		`"a.b": the name must`:         schemaOnly{Name: "a.b", Input: anyObject},
		`aa": the name must`:           schemaOnly{Name: strings.Repeat("a", 65), Input: anyObject},
		`"a": the input schema`:        schemaOnly{Name: "a"},
		`"b": the input schema`:        schemaOnly{Name: "b", Input: []byte(`{"type":"array"}`)},
		`"c": the output schema`:       schemaOnly{Name: "c", Input: anyObject, Output: []byte(`{`)},
	} {
		server := newServer(t, nil)
		require.ErrorContains(t, mcptool.Add(server, tool.Set{echo, bad}, &mcptool.Options{Structured: true}), want)
		list, err := link{version: newest}.connect(t, server, nil).ListTools(t.Context(), nil)
		require.NoError(t, err)
		assert.Empty(t, list.Tools)
	}
	assert.ErrorContains(t, mcptool.Add(newServer(t, nil), nil, &mcptool.Options{ApprovalTimeout: -1}), "ApprovalTimeout")
}

func TestAnnotationsFollowTheEffect(t *testing.T) {
	server := newServer(t, nil, echo,
		schemaOnly{Name: "write", Input: anyObject}, schemaOnly{Name: "sql", Input: anyObject, Effect: tool.BySQL})
	list, err := link{version: newest}.connect(t, server, nil).ListTools(t.Context(), nil)
	require.NoError(t, err)
	require.Len(t, list.Tools, 3)
	for _, listed := range list.Tools {
		reads := listed.Name == "echo"
		assert.Equal(t, &mcp.ToolAnnotations{ReadOnlyHint: reads, IdempotentHint: reads, DestructiveHint: new(!reads)}, listed.Annotations)
		assert.Nil(t, listed.OutputSchema)
	}
}

func TestOutcomesAreText(t *testing.T) {
	panics := tool.New(tool.Schema{Name: "panics"}, func(context.Context, struct{}) (int, error) { panic("secret") })
	eachLink(t, func(t *testing.T, l link) {
		session := l.connect(t, newServer(t, nil, echo, panics, schemaOnly{Name: "plain", Input: anyObject}), nil)

		result := call(t, session, "echo", `{"text":"<é>\n"}`)
		assert.JSONEq(t, `{"text":"<é>\n"}`, textOf(t, result))
		assert.False(t, result.IsError)
		assert.Nil(t, result.StructuredContent)
		assert.JSONEq(t, `{"a":1}`, textOf(t, call(t, session, "plain", `{"a":1}`)))

		for _, c := range [][3]string{
			{"echo", `{"text":"a","TEXT":"b"}`, `"code":"invalid_argument"`},
			{"plain", `{"a":1,"a":2}`, `is repeated`},
			{"panics", `{}`, `"message":"panics panicked"`},
		} {
			result = call(t, session, c[0], c[1])
			assert.True(t, result.IsError)
			assert.Contains(t, textOf(t, result), c[2])
		}
	})
}

func TestStructured(t *testing.T) {
	broken := tool.New(tool.Schema{Name: "zbroken"},
		func(context.Context, struct{}) (tool.Result, error) { return tool.Result{Body: []byte(`{"a"}`)}, nil })
	eachLink(t, func(t *testing.T, l link) {
		session := l.connect(t, newServer(t, &mcptool.Options{Structured: true}, echo, broken), nil)
		list, err := session.ListTools(t.Context(), nil)
		require.NoError(t, err)
		assert.NotNil(t, list.Tools[0].OutputSchema)

		result := call(t, session, "echo", `{"text":"a"}`)
		assert.Equal(t, map[string]any{"text": "a"}, result.StructuredContent)
		assert.JSONEq(t, `{"text":"a"}`, textOf(t, result))
		assert.Nil(t, call(t, session, "echo", `{}`).StructuredContent)
		assert.Contains(t, textOf(t, call(t, session, "zbroken", `{}`)), "not valid JSON")
	})
}

func TestProgressRisesAndEndsWithTheCall(t *testing.T) {
	eachLink(t, func(t *testing.T, l link) {
		var late func()
		steps := tool.New(tool.Schema{Name: "steps"}, func(ctx context.Context, _ struct{}) (int, error) {
			for _, done := range []int{0, 0, 2, 2, 1} {
				tool.Report(ctx, tool.Progress{Message: "working", Done: done, Total: 3})
			}
			late = func() { tool.Report(ctx, tool.Progress{Done: 3}) }
			return 0, nil
		})
		var values []float64
		session := l.connect(t, newServer(t, nil, steps), &mcp.ClientOptions{
			ProgressNotificationHandler: func(_ context.Context, req *mcp.ProgressNotificationClientRequest) {
				assert.Equal(t, "token", req.Params.ProgressToken)
				assert.Equal(t, "working", req.Params.Message)
				assert.InDelta(t, 3, req.Params.Total, 0)
				values = append(values, req.Params.Progress)
			},
		})
		call(t, session, "steps", `{}`)
		synctest.Wait()
		assert.Empty(t, values, "nobody asked")

		_, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "steps", Meta: mcp.Meta{"progressToken": "token"}})
		require.NoError(t, err)
		late()
		synctest.Wait()
		assert.IsIncreasing(t, values)
		assert.InDeltaSlice(t, []float64{0, 0, 2, 2, 2}, values, 0.01)
	})
}

// waits returns a tool that closes ended when its context ends.
func waits(ended chan<- struct{}) tool.Tool {
	return tool.New(tool.Schema{Name: "wait"}, func(ctx context.Context, _ struct{}) (int, error) {
		<-ctx.Done()
		close(ended)
		return 0, ctx.Err()
	})
}

func TestCancellationReachesTheTool(t *testing.T) {
	eachLink(t, func(t *testing.T, l link) {
		ended := make(chan struct{})
		session := l.connect(t, newServer(t, nil, echo, waits(ended)), nil)
		ctx, cancel := context.WithCancel(t.Context())
		go func() {
			synctest.Wait()
			cancel()
		}()
		_, err := session.CallTool(ctx, &mcp.CallToolParams{Name: "wait"})
		require.ErrorIs(t, err, context.Canceled)
		<-ended
		assert.False(t, call(t, session, "echo", `{"text":""}`).IsError)
	})
}
