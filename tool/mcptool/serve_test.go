package mcptool_test

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/tool"
	"github.com/sluice/sluice/tool/mcptool"
)

const (
	initialize = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{}}}`
	newMeta    = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}},`
)

func callLine(meta, name, args string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":"é","method":"tools/call","params":{%s"name":%q,"arguments":%s}}`, meta, name, args)
}

// exchange sends a line and returns the next one.
type exchange func(line string) string

func lines(t testing.TB, r io.Reader, w io.Writer) exchange {
	replies := bufio.NewReaderSize(r, 1<<20)
	return func(line string) string {
		_, err := io.WriteString(w, line+"\n")
		require.NoError(t, err)
		reply, err := replies.ReadString('\n')
		require.NoError(t, err)
		return reply
	}
}

func viaServe(t testing.TB, server *mcp.Server) exchange {
	r, w := pipes(t, server)
	return lines(t, r, w)
}

func viaSDK(t testing.TB, server *mcp.Server) exchange {
	in, toServer := io.Pipe()
	fromServer, out := io.Pipe()
	session, err := server.Connect(t.Context(), &mcp.IOTransport{Reader: in, Writer: out}, nil)
	require.NoError(t, err)
	t.Cleanup(func() { _ = session.Close() })
	return lines(t, fromServer, toServer)
}

func TestServeAnswersAsTheSDKDoes(t *testing.T) {
	for _, meta := range []string{"", newMeta} {
		for _, opts := range []*mcptool.Options{nil, {Structured: true}} {
			server := newServer(t, opts, echo)
			server.AddTool(&mcp.Tool{Name: "foreign", InputSchema: anyObject}, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
				return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "a", Meta: mcp.Meta{"k": 1}}}}, nil
			})
			ours, theirs := viaServe(t, server), viaSDK(t, server)
			if meta == "" {
				assert.JSONEq(t, theirs(initialize), ours(initialize))
			}
			for _, line := range []string{
				callLine(meta, "echo", `{"text":"<\"\u2028\n表>"}`),
				callLine(meta, "echo", `{"text":"a","text":"b"}`),
				callLine(meta, "foreign", `{}`),
				callLine(meta, "absent", `{}`),
				`{"jsonrpc":"2.0","id":7,"method":"tools/list","params":{` + meta + `"cursor":""}}`,
			} {
				assert.JSONEq(t, theirs(line), ours(line))
			}
		}
	}
}

func TestServeOutlivesBadLines(t *testing.T) {
	send := viaServe(t, newServer(t, nil, echo))
	send(initialize)
	nested := func(depth int) string {
		return callLine("", "echo", `{"text":`+strings.Repeat("[", depth)+strings.Repeat("]", depth)+`}`)
	}
	long := func(size int) string { return callLine("", "echo", `{"text":"`+strings.Repeat("a", size)+`"}`) }
	for _, c := range []struct{ line, want string }{
		{"hello", `"code":-32700`},
		{"\r\n\n[" + initialize + "]", `"code":-32600`},
		{`{"jsonrpc":"1.0","id":3,"method":"ping"}`, `"id":3,"error":{"code":-32600`},
		{`{"jsonrpc":"2.0","id":{},"method":"ping"}`, `"code":-32600`},
		{`{"jsonrpc":"2.0"}`, `neither a request nor a response`},
		{nested(1001), `nesting depth of 1000`},
		{nested(20_000), `"id":"é","error":{"code":-32700`},
		{long(1 << 20), `over the limit of 1 MiB`},
		{long(mcp.DefaultMaxLineLength + 1<<16), `"id":"é","error":{"code":-32600,"message":"the message is over the limit of 16 MiB`},
		{callLine("", "echo", "{\"text\":\"\xff\"}"), `invalid_argument`},
		{long(1) + "\r", `{\"text\":\"a\"}`},
	} {
		assert.Contains(t, send(c.line), c.want)
	}
}

func TestServeCancelsCallsWhenItEnds(t *testing.T) {
	for _, byContext := range []bool{true, false} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			in, toServer := io.Pipe()
			defer toServer.Close()
			go func() {
				fmt.Fprintln(toServer, callLine(newMeta, "wait", `{}`))
				if synctest.Wait(); byContext {
					cancel()
				} else {
					toServer.Close()
				}
			}()
			ended := make(chan struct{})
			require.NoError(t, mcptool.Serve(ctx, newServer(t, nil, waits(ended)), in, io.Discard))
			<-ended
		})
	}
}

func TestServeReportsABrokenStream(t *testing.T) {
	broken := errors.New("broken")
	assert.ErrorIs(t, mcptool.Serve(t.Context(), newServer(t, nil), iotest.ErrReader(broken), io.Discard), broken)
}

func BenchmarkCall(b *testing.B) {
	row := json.RawMessage(`[12345,"Ada Lovelace","ada@example.com","2024-01-02 03:04:05","19.99",true]`)
	for _, n := range []int{1, 100, 1000} {
		result := tool.Result{Rows: slices.Repeat([]json.RawMessage{row}, n)}
		table := tool.New(tool.Schema{Name: "table"}, func(context.Context, text) (tool.Result, error) { return result, nil })
		for name, via := range map[string]func(testing.TB, *mcp.Server) exchange{"serve": viaServe, "sdk": viaSDK} {
			b.Run(fmt.Sprintf("rows=%d/%s", n, name), func(b *testing.B) {
				send, line := via(b, newServer(b, nil, table)), callLine("", "table", `{"text":"SELECT 1"}`)
				send(initialize)
				b.ReportAllocs()
				for b.Loop() {
					send(line)
				}
			})
		}
	}
}
