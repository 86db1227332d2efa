package mcptool_test

import (
	"context"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/tool"
	"github.com/sluice/sluice/tool/mcptool"
)

const (
	token = "0123456789abcdef"
)

// site is a running ServeHTTP.
type site struct {
	t      testing.TB
	url    string
	client *http.Client
	// stop begins the shutdown, and wait returns when that is over.
	stop, wait func()
}

func listen(t testing.TB) net.Listener {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	return listener
}

func startSite(t testing.TB, server *mcp.Server, opts *mcptool.HTTPOptions) *site {
	listener, done := listen(t), make(chan error)
	ctx, stop := context.WithCancel(context.Background())
	go func() { done <- mcptool.ServeHTTP(ctx, server, listener, opts) }()
	s := &site{t, "http://" + listener.Addr().String(), &http.Client{Transport: &http.Transport{}}, stop, sync.OnceFunc(func() { assert.NoError(t, <-done) })}
	t.Cleanup(func() {
		s.client.CloseIdleConnections()
		s.stop()
		s.wait()
	})
	return s
}

func (s *site) connect(version string, opts *mcp.ClientOptions) *mcp.ClientSession {
	transport := &mcp.StreamableClientTransport{Endpoint: s.url + "/mcp", HTTPClient: s.client}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, opts).Connect(s.t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: version})
	require.NoError(s.t, err)
	require.Equal(s.t, version, session.InitializeResult().ProtocolVersion)
	s.t.Cleanup(func() { _ = session.Close() })
	return session
}

// request sends "METHOD /path" with headers given as names and values.
func (s *site) request(line string, body io.Reader, headers ...string) (status int, header http.Header) {
	method, path, _ := strings.Cut(line, " ")
	r, err := http.NewRequestWithContext(s.t.Context(), method, s.url+path, body)
	require.NoError(s.t, err)
	r.Header.Set("Content-Type", "application/json")
	r.Header.Set("Accept", "application/json, text/event-stream")
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	r.Host = r.Header.Get("Host")
	response, err := s.client.Do(r)
	require.NoError(s.t, err)
	defer response.Body.Close()
	_, _ = io.Copy(io.Discard, response.Body)
	return response.StatusCode, response.Header
}

func eachVersion(t *testing.T, f func(*testing.T, string)) {
	for _, version := range []string{"2025-03-26", "2025-11-25", newest} {
		t.Run(version, func(t *testing.T) { f(t, version) })
	}
}

func answering(f func(context.Context) string) *mcp.ClientOptions {
	return &mcp.ClientOptions{ElicitationHandler: func(ctx context.Context, _ *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
		return &mcp.ElicitResult{Action: f(ctx)}, nil
	}}
}

// slow is a tool that runs until it is released or canceled.
type slow struct{ started, release, canceled chan struct{} }

func newSlow() slow {
	return slow{make(chan struct{}, 1), make(chan struct{}), make(chan struct{})}
}

func (s slow) tool() tool.Tool {
	return tool.New(tool.Schema{Name: "slow", Effect: tool.Read}, func(ctx context.Context, _ struct{}) (string, error) {
		tool.Report(ctx, tool.Progress{Message: "started"})
		s.started <- struct{}{}
		select {
		case <-s.release:
			return "finished", nil
		case <-ctx.Done():
			close(s.canceled)
			return "", ctx.Err()
		}
	})
}

// begin calls the tool, waits until it runs, and returns where its text will come.
func (s slow) begin(ctx context.Context, session *mcp.ClientSession) <-chan string {
	outcome := make(chan string, 1)
	go func() {
		params := &mcp.CallToolParams{Name: "slow"}
		params.SetProgressToken("p")
		if result, err := session.CallTool(ctx, params); err != nil {
			outcome <- err.Error()
		} else {
			outcome <- result.Content[0].(*mcp.TextContent).Text
		}
	}()
	<-s.started
	return outcome
}

func TestSiteChecksEveryRoute(t *testing.T) {
	routes := map[string]http.Handler{"POST /api/query": http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, err := io.Copy(io.Discard, r.Body); err != nil {
			w.WriteHeader(http.StatusRequestEntityTooLarge)
		}
	})}
	s := startSite(t, newServer(t, nil, echo), &mcptool.HTTPOptions{Token: token, Hosts: []string{"MCP.example.com"}, Routes: routes})
	const auth, bearer = "Authorization", "Bearer " + token
	for _, line := range []string{"POST /mcp", "POST /api/query"} {
		for _, c := range []struct {
			want    int
			headers []string
		}{
			{200, []string{auth, bearer}},
			{200, []string{auth, "bearer " + token, "Origin", s.url}},
			{200, []string{auth, bearer, "Host", "mcp.example.com:443"}},
			{200, []string{auth, bearer, "Host", "[2001:db8::1]:80"}},
			{401, nil},
			{401, []string{auth, bearer + "0"}},
			{401, []string{auth, "Basic " + token}},
			{403, []string{auth, bearer, "Host", "other.example.com"}},
			{403, []string{auth, bearer, "Host", "localhost.example.com"}},
			{403, []string{auth, bearer, "Origin", "https://other.example.com"}},
			{403, []string{auth, bearer, "Origin", "http://127.0.0.1:1"}},
			{403, []string{auth, bearer, "Origin", "null"}},
			{403, []string{auth, bearer, "Sec-Fetch-Site", "cross-site"}},
		} {
			status, _ := s.request(line, strings.NewReader(initialize), c.headers...)
			assert.Equal(t, c.want, status, "%s %q", line, c.headers)
		}
		large := initialize + strings.Repeat(" ", 4<<20)
		for _, body := range []io.Reader{strings.NewReader(large), io.MultiReader(strings.NewReader(large))} {
			status, _ := s.request(line, body, auth, bearer)
			assert.Equal(t, 413, status, line)
		}
	}
	status, _ := s.request("GET /healthz", nil)
	assert.Equal(t, 200, status)
	status, _ = s.request("GET /mcp", nil, auth, bearer, "Origin", "https://other.example.com")
	assert.Equal(t, 403, status)
}

func TestSiteWithoutATokenKnowsOnlyLoopback(t *testing.T) {
	s := startSite(t, newServer(t, nil, echo), nil)
	for host, want := range map[string]int{"localhost:1": 200, "LOCALHOST.": 200, "[::1]:1": 200, "0.0.0.0:1": 403, "example.com": 403} {
		status, _ := s.request("POST /mcp", strings.NewReader(initialize), "Host", host)
		assert.Equal(t, want, status, host)
	}
}

// public claims an address that other machines could reach.
type public struct{ net.Listener }

func (public) Addr() net.Addr { return &net.TCPAddr{IP: net.IPv4zero} }

func TestSiteRefusesUnsafeOptions(t *testing.T) {
	server := newServer(t, nil)
	assert.ErrorIs(t, mcptool.ServeHTTP(t.Context(), server, public{listen(t)}, nil), mcptool.ErrNoToken)
	for want, opts := range map[string]*mcptool.HTTPOptions{
		"needs a bearer token": {Hosts: []string{"mcp.example.com"}},
		"16 or more":           {Token: "short"},
		"bare name":            {Token: token, Hosts: []string{"https://mcp.example.com"}},
		"negative":             {MaxCalls: -1},
	} {
		assert.ErrorContains(t, mcptool.ServeHTTP(t.Context(), server, listen(t), opts), want)
	}
}

func TestWaitingForApprovalHoldsNoSlot(t *testing.T) {
	eachVersion(t, func(t *testing.T, version string) {
		var runs atomic.Int32
		s := startSite(t, newServer(t, nil, echo, writer("write", &runs)), &mcptool.HTTPOptions{MaxCalls: 1})
		other := s.connect(version, nil)
		session := s.connect(version, answering(func(context.Context) string {
			assert.False(t, call(t, other, "echo", args).IsError)
			return "accept"
		}))
		assert.False(t, call(t, session, "write", args).IsError)
		assert.Contains(t, textOf(t, call(t, other, "write", args)), "needs_approval")
		assert.EqualValues(t, 1, runs.Load())
	})
}

func TestSiteLimitsReportsAndCancelsCalls(t *testing.T) {
	eachVersion(t, func(t *testing.T, version string) {
		work, reported := newSlow(), make(chan string, 1)
		s := startSite(t, newServer(t, nil, echo, work.tool()), &mcptool.HTTPOptions{MaxCalls: 1, Routes: map[string]http.Handler{"/api": http.NotFoundHandler()}})
		session := s.connect(version, &mcp.ClientOptions{
			ProgressNotificationHandler: func(_ context.Context, r *mcp.ProgressNotificationClientRequest) { reported <- r.Params.Message },
		})
		ctx, cancel := context.WithCancel(t.Context())
		outcome := work.begin(ctx, session)
		assert.Equal(t, "started", <-reported)
		assert.Contains(t, textOf(t, call(t, session, "echo", args)), `"code":"unavailable"`)
		status, _ := s.request("GET /api", nil)
		assert.Equal(t, 503, status)
		cancel()
		<-work.canceled
		assert.Contains(t, <-outcome, "canceled")
	})
}

func TestEndingASessionCancelsOnlyItsCalls(t *testing.T) {
	work := newSlow()
	s := startSite(t, newServer(t, nil, work.tool()), nil)
	leaving, staying := s.connect("2025-11-25", nil), s.connect("2025-11-25", nil)
	left, stayed := work.begin(t.Context(), leaving), work.begin(t.Context(), staying)
	status, _ := s.request("DELETE /mcp", nil, "Mcp-Session-Id", leaving.ID())
	assert.Equal(t, 204, status)
	<-work.canceled
	<-left
	close(work.release)
	assert.JSONEq(t, `{"result":"finished"}`, <-stayed)
}

func TestShutdownLetsCallsFinish(t *testing.T) {
	eachVersion(t, func(t *testing.T, version string) {
		work := newSlow()
		s := startSite(t, newServer(t, nil, work.tool()), nil)
		listening := &mcp.ClientOptions{ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) {}}
		outcome := work.begin(t.Context(), s.connect(version, listening))
		s.stop()
		time.Sleep(50 * time.Millisecond)
		close(work.release)
		assert.JSONEq(t, `{"result":"finished"}`, <-outcome)
		s.wait()
	})
}

func TestShutdownCancelsCallsAfterItsGrace(t *testing.T) {
	eachVersion(t, func(t *testing.T, version string) {
		work := newSlow()
		s := startSite(t, newServer(t, nil, work.tool()), &mcptool.HTTPOptions{Grace: time.Millisecond})
		outcome := work.begin(t.Context(), s.connect(version, nil))
		s.stop()
		assert.Contains(t, <-outcome, `"code":"canceled"`)
	})
}

func TestShutdownDoesNotWaitForAPerson(t *testing.T) {
	var runs atomic.Int32
	s := startSite(t, newServer(t, nil, writer("write", &runs)), nil)
	session := s.connect("2025-11-25", answering(func(context.Context) string {
		s.stop()
		s.wait()
		return "accept"
	}))
	assert.Regexp(t, `"needs_approval".*nothing ran.*the server shut down`, textOf(t, call(t, session, "write", args)))
	assert.Zero(t, runs.Load())
}

func TestUnansweredQuestionExpires(t *testing.T) {
	var runs atomic.Int32
	server := newServer(t, &mcptool.Options{ApprovalTimeout: time.Millisecond}, writer("write", &runs))
	answered := make(chan struct{})
	defer close(answered)
	session := startSite(t, server, nil).connect("2025-11-25", answering(func(context.Context) string {
		<-answered
		return "accept"
	}))
	assert.Contains(t, textOf(t, call(t, session, "write", args)), "expired")
	assert.Zero(t, runs.Load())
}

func TestSessionUnusedForLongestMakesRoom(t *testing.T) {
	s := startSite(t, newServer(t, nil), nil)
	open := func() string {
		_, header := s.request("POST /mcp", strings.NewReader(initialize))
		return header.Get("Mcp-Session-Id")
	}
	ping := func(session string) int {
		status, _ := s.request("POST /mcp", strings.NewReader(`{"jsonrpc":"2.0","id":2,"method":"ping"}`), "Mcp-Session-Id", session)
		return status
	}
	used, unused := open(), open()
	for range 1022 {
		open()
	}
	require.Equal(t, 200, ping(used))
	open()
	assert.Eventually(t, func() bool { return ping(unused) == 404 }, time.Minute, 10*time.Millisecond)
	assert.Equal(t, 200, ping(used))
}

func BenchmarkHTTP(b *testing.B) {
	for name, size := range map[string]int{"small": 10, "50KB": 50_000} {
		result := tool.Result{Body: []byte(`{"text":"` + strings.Repeat("a", size) + `"}`)}
		fixed := tool.New(tool.Schema{Name: "fixed"}, func(context.Context, struct{}) (tool.Result, error) { return result, nil })
		s := startSite(b, newServer(b, nil, fixed), nil)
		_, opened := s.request("POST /mcp", strings.NewReader(initialize))
		for mode, c := range map[string]struct {
			meta    string
			headers []string
		}{
			"session":   {"", []string{"Mcp-Session-Id", opened.Get("Mcp-Session-Id")}},
			"stateless": {newMeta, []string{"Mcp-Protocol-Version", newest, "Mcp-Method", "tools/call", "Mcp-Name", "fixed"}},
		} {
			b.Run(name+"/"+mode, func(b *testing.B) {
				body := `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{` + c.meta + `"name":"fixed"}}`
				for b.Loop() {
					status, _ := s.request("POST /mcp", strings.NewReader(body), c.headers...)
					require.Equal(b, 200, status)
				}
			})
		}
	}
}
