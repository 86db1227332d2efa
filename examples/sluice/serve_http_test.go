package main

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const testToken = "s3cret-s3cret-s3cret"

// bearer sends the test's token with every request.
type bearer struct{}

func (bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+testToken)
	r.Close = true
	return http.DefaultTransport.RoundTrip(r)
}

// startHTTP runs serve until the test ends, and returns the root URL that it announces.
func startHTTP(t *testing.T, serve func(ctx context.Context, stderr io.Writer)) string {
	t.Helper()
	ctx, stop := context.WithCancel(context.Background())
	announced, stderr := io.Pipe()
	go func() {
		defer stderr.Close()
		serve(ctx, stderr)
	}()
	t.Cleanup(func() {
		stop()
		rest, _ := io.ReadAll(announced)
		assert.Empty(t, string(rest))
	})
	line, _ := bufio.NewReader(announced).ReadString('\n')
	require.Regexp(t, `^sluice: serving MCP at http://127\.0\.0\.1:\d+/mcp\n$`, line)
	return strings.TrimSuffix(strings.Fields(line)[4], "/mcp")
}

func TestServeHTTPAsksBeforeWriting(t *testing.T) {
	tokenFile := writeFile(t, t.TempDir(), "token", testToken+"\r\n")
	for _, version := range []string{"2025-06-18", "2026-07-28"} {
		db := shopFile(t)
		url := startHTTP(t, func(ctx context.Context, stderr io.Writer) {
			assert.Zero(t, run(ctx, []string{"serve", "--http", ":0", "--token-file", tokenFile, "--db", db}, console{err: stderr}))
		})
		client := mcp.NewClient(&mcp.Implementation{Name: "test"}, &mcp.ClientOptions{
			ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
				return &mcp.ElicitResult{Action: "accept"}, nil
			},
		})
		transport := &mcp.StreamableClientTransport{Endpoint: url + "/mcp", HTTPClient: &http.Client{Transport: bearer{}}}
		session, err := client.Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: version})
		require.NoError(t, err)
		assert.Contains(t, callOverMCP(t, session, "sql_exec", deleteOrders), `"changes":5000`)
		assert.NoError(t, session.Close())
	}
}

func TestServeHTTPPutsRoutesBehindTheToken(t *testing.T) {
	t.Setenv(tokenVariable, testToken)
	h := &host{routes: map[string]http.Handler{"GET /api/tea": http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusTeapot)
	})}}
	url := startHTTP(t, func(ctx context.Context, stderr io.Writer) {
		server, _ := newServer(nil, nil)
		assert.NoError(t, (&app{err: stderr}).serveHTTP(ctx, server, h, httpFlags{address: "0"}))
	})
	for want, transport := range map[int]http.RoundTripper{http.StatusTeapot: bearer{}, http.StatusUnauthorized: &http.Transport{DisableKeepAlives: true}} {
		response, err := (&http.Client{Transport: transport}).Get(url + "/api/tea")
		require.NoError(t, err)
		assert.NoError(t, response.Body.Close())
		assert.Equal(t, want, response.StatusCode)
	}
}

func TestServeHTTPRefusesUnsafeFlags(t *testing.T) {
	dir := t.TempDir()
	for want, args := range map[string][]string{
		"needs a bearer token; put":   {"--http", "0.0.0.0:0"},
		"needs a bearer token":        {"--http", "0", "--allow-host", "mcp.example.com"},
		"--token-file is empty":       {"--http", "0", "--token-file", writeFile(t, dir, "empty", "\n")},
		"16 or more":                  {"--http", "0", "--token-file", writeFile(t, dir, "short", "s3cret")},
		"--token-file cannot be read": {"--http", "0", "--token-file", testToken},
		"--http takes a port":         {"--http", "http://me:s3cret@localhost:8080"},
		"--grace needs --http":        {"--grace", "1s"},
		"above zero":                  {"--http", "0", "--max-calls", "0"},
	} {
		got := sluice(t, append([]string{"serve"}, args...)...)
		assert.Equal(t, 1, got.status, want)
		assert.Contains(t, got.err, want)
		assert.NotContains(t, got.err, "s3cret")
	}
}
