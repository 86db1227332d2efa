package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	ossignal "os/signal"
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// child returns a command that runs the host in a process of its own.
func child(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	require.NoError(t, err)
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute) // outlasts t.Context, so that the child can end cleanly
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, self, args...)
	cmd.Env = append(os.Environ(), asHost+"=1", "GORACE=atexit_sleep_ms=0")
	return cmd
}

// connect starts "sluice serve" and checks, when the test ends, that it exits cleanly.
func connect(t *testing.T, version string, opts *mcp.ClientOptions, flags ...string) *mcp.ClientSession {
	t.Helper()
	transport := &mcp.CommandTransport{Command: child(t, append([]string{"serve"}, flags...)...)}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, opts).Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: version})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, session.Close()) })
	return session
}

func callOverMCP(t *testing.T, session *mcp.ClientSession, name, args string) string {
	t.Helper()
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: name, Arguments: json.RawMessage(args)})
	require.NoError(t, err)
	return result.Content[0].(*mcp.TextContent).Text
}

func TestServeAsksBeforeWriting(t *testing.T) {
	for _, version := range []string{"2025-06-18", "2026-07-28"} {
		t.Run(version, func(t *testing.T) {
			answers := make(chan string, 1)
			session := connect(t, version, &mcp.ClientOptions{
				ElicitationHandler: func(_ context.Context, req *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
					assert.Contains(t, req.Params.Message, "| CREATE TABLE t AS SELECT 7")
					return &mcp.ElicitResult{Action: <-answers}, nil
				},
			})
			list, err := session.ListTools(t.Context(), nil)
			require.NoError(t, err)
			assert.GreaterOrEqual(t, len(list.Tools), 6)

			write, read := sqlArgs("CREATE TABLE t AS SELECT 7"), sqlArgs("SELECT * FROM t")
			answers <- "decline"
			assert.Contains(t, callOverMCP(t, session, "sql_exec", write), `"code":"denied"`)
			assert.Contains(t, callOverMCP(t, session, "sql_query", read), `"code":"not_found"`)
			answers <- "accept"
			assert.Contains(t, callOverMCP(t, session, "sql_exec", write), `"verb":"CREATE TABLE"`)
			assert.Contains(t, callOverMCP(t, session, "sql_query", read), `"rows":[[7]]`)
		})
	}
}

func TestServeRefusesWritesWhenItCannotAsk(t *testing.T) {
	db := shopFile(t)
	assert.Contains(t, callOverMCP(t, connect(t, "2025-06-18", nil, "--db", db), "sql_exec", deleteOrders), `"code":"needs_approval"`)
	assert.Equal(t, 5000, countOrders(t, db))
}

func TestServeSendsStructuredContentOnRequest(t *testing.T) {
	for _, structured := range []bool{false, true} {
		session := connect(t, "", nil, fmt.Sprint("--structured=", structured))
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "sql_list"})
		require.NoError(t, err)
		assert.Equal(t, structured, result.StructuredContent != nil)
	}
}

func TestServeEndsCleanlyDuringAQuery(t *testing.T) {
	endless := sqlArgs("WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n")
	for name, signal := range map[string]os.Signal{"EOF": nil, "SIGINT": os.Interrupt, "SIGTERM": syscall.SIGTERM, "SIGHUP": syscall.SIGHUP} {
		t.Run(name, func(t *testing.T) {
			if signal != nil && runtime.GOOS == "windows" {
				t.Skip("Windows cannot send a signal to a child")
			}
			if signal == syscall.SIGHUP && ossignal.Ignored(signal) {
				t.Skip("under nohup, the host ignores it too")
			}
			cmd := child(t, "serve", "--config", configFile(t, "sql: {queryTimeoutMs: 600000}"))
			var stderr bytes.Buffer
			cmd.Stderr = &stderr
			in, err := cmd.StdinPipe()
			require.NoError(t, err)
			pipe, err := cmd.StdoutPipe()
			require.NoError(t, err)
			require.NoError(t, cmd.Start())

			fmt.Fprintf(in, `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{}}}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"sql_query","arguments":%s}}
{"jsonrpc":"2.0","id":3,"method":"ping"}
`, endless)
			out := bufio.NewReader(pipe)
			for _, id := range []string{"1", "3"} {
				line, err := out.ReadString('\n')
				require.NoError(t, err)
				require.Regexp(t, `^\{"jsonrpc":"2.0","id":`+id+`,"result":`, line)
			}
			if signal == nil {
				require.NoError(t, in.Close())
			} else {
				require.NoError(t, cmd.Process.Signal(signal))
			}
			rest, err := io.ReadAll(out)
			require.NoError(t, err)
			require.NoError(t, cmd.Wait())
			assert.Regexp(t, `^(\{"jsonrpc".*\n)?$`, string(rest))
			assert.Empty(t, stderr.String())
		})
	}
}
