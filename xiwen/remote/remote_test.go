package remote

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/sluice/sluice/tool"
	"github.com/sluice/sluice/xiwen"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const (
	token  = "s3cret-token"
	result = `data: {"type":"result","sql":"S","data":[{"a":1}],"rowCount":1,"truncated":false}`
)

func serve(t *testing.T, h http.HandlerFunc) (*Provider, *atomic.Int32) {
	var requests atomic.Int32
	s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		w.Header().Set("Content-Type", "Text/Event-Stream; charset=utf-8")
		h(w, r)
	}))
	t.Cleanup(s.Close)
	p, err := New(&Options{BaseURL: s.URL + "/base//", APIToken: token, Client: s.Client()})
	require.NoError(t, err)
	return p, &requests
}

func ignore(xiwen.Step) {}

var streams = map[string]string{
	result:                         "",
	"\uFEFF" + result + "\r\n\r\n": "",
	strings.Replace(result, ",", ",\ndata: ", 2) + "\n\n":                     "",
	": hi\n\nevent: x\nid: 1\n\n" + result + "\n\n: bye\n\nid: 2\n\n":         "",
	`data: {"type":"progress","step":"v","status":"error"}` + "\n\n" + result: "",
	result + "\r\r":          "bare carriage return",
	"data:\n\n" + result:     "not a JSON object",
	"data: [DONE]\n\n":       "not a JSON object",
	"data: null\n\n":         "not a JSON object",
	"data: []\n\n":           "not a JSON object",
	result + "\n\n" + result: "after its answer",
	`data: {"type":"chat","message":"m"}` + "\n\n" + result:   "after its answer",
	`data: {"type":"chat"}`:                                   "invalid chat",
	`data: {"type":"other"}`:                                  "unknown type",
	`data: {"type":"progress","step":1,"status":"running"}`:   "invalid progress",
	`data: {"type":"progress","step":"s","status":"done"}`:    "invalid progress",
	`data: {"type":"progress","step":"s","status":"running"}`: "ended without a result",
	"": "ended without a result",
	strings.Replace(result, `"S"`, "null", 1):                                   "sql is not",
	strings.Replace(result, "false", `"false"`, 1):                              "truncated is not",
	strings.Replace(result, `{"a":1}`, "[1]", 1):                                "a row is not",
	strings.Replace(result, `[{"a":1}]`, "null", 1):                             "data is not",
	strings.Replace(result, `Count":1`, `Count":2`, 1):                          "rowCount is not",
	`data: {"type":"error","code":"QUERY_TIMEOUT","message":" a\n\u0001b "}`:    "timeout: the Xiwen query failed (QUERY_TIMEOUT): a b",
	`data: {"type":"error","code":"bad code","message":"is ` + token + ` "}`:    "query failed (QUERY_FAILED): is [redacted]",
	`data: {"type":"error","message":"` + strings.Repeat("😀", 250) + `unseen"}`: ": " + strings.Repeat("😀", 250),
}

func TestStreams(t *testing.T) {
	for stream, want := range streams {
		p, requests := serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, stream) })
		answer, err := p.Ask(t.Context(), "q", ignore)
		_, slowErr := p.readEvents(iotest.OneByteReader(strings.NewReader(stream)), ignore)
		assert.Equal(t, err, slowErr)
		assert.EqualValues(t, 1, requests.Load())
		if want == "" {
			require.NoError(t, err, stream)
			assert.Equal(t, `{"a":1}`, string(answer.Rows[0]))
		} else if assert.ErrorContains(t, err, want, stream) {
			assert.NotContains(t, err.Error(), "unseen")
		}
	}
}

func FuzzStream(f *testing.F) {
	for stream := range streams {
		f.Add(stream)
	}
	p := &Provider{token: func() string { return "" }}
	f.Fuzz(func(t *testing.T, stream string) {
		answer, _ := p.readEvents(strings.NewReader(stream), ignore)
		for _, row := range answer.Rows {
			assert.Equal(t, byte('{'), row[0])
		}
	})
}

func TestRequestAndValues(t *testing.T) {
	p, _ := serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		assert.Equal(t, `POST /base/api/query Bearer `+token+` {"query":"华<"}`, fmt.Sprintf("%s %s %s %s", r.Method, r.URL.Path, r.Header.Get("Authorization"), body))
		_, _ = io.WriteString(w, strings.Replace(result, `{"a":1}`, `{"z": "\u534e<", "2025": 1.0, "n": 9007199254740993, "f": 1e-07}`, 1))
	})
	answer, err := p.Ask(t.Context(), "华<", ignore)
	require.NoError(t, err)
	assert.Equal(t, `{"z":"华<","2025":1.0,"n":"9007199254740993","f":1e-07}`, string(answer.Rows[0]))
	assert.NotContains(t, fmt.Sprintf("%+v %#v %+v", p, Options{APIToken: token}, Options{APIToken: token}), token)
}

func TestStatuses(t *testing.T) {
	elsewhere, strays := serve(t, func(http.ResponseWriter, *http.Request) {})
	for status, want := range map[int]string{
		401: "authentication failed", 403: "authentication failed", 413: "too large", 422: "rejected the query", 429: "rate-limiting",
		500: "service is unavailable", 503: "service is unavailable", 404: "request failed", 307: "request failed", 200: "not an SSE stream",
	} {
		p, requests := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/plain")
			w.Header().Set("Location", elsewhere.URL())
			w.WriteHeader(status)
			_, _ = io.WriteString(w, token)
		})
		_, err := p.Ask(t.Context(), "q", ignore)
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), token)
		assert.EqualValues(t, 1, requests.Load())
	}
	assert.Zero(t, strays.Load())
}

func TestSuccessNeedsTheEnd(t *testing.T) {
	for want, end := range map[string]func(*http.Request){
		"timed out after": func(r *http.Request) { <-r.Context().Done() },
		"Unable to reach": func(*http.Request) { panic(http.ErrAbortHandler) },
	} {
		p, _ := serve(t, func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			_, _ = io.WriteString(w, result+"\n\n")
			_ = http.NewResponseController(w).Flush()
			end(r)
		})
		tools, err := xiwen.Tools(p, &xiwen.Options{Timeout: time.Second})
		require.NoError(t, err)
		_, err = tools.Invoke(t.Context(), "xiwen_query", []byte(`{"query":"q"}`))
		assert.ErrorContains(t, err, want)
	}
}

func TestProgressIsLiveAndCancelDisconnects(t *testing.T) {
	p, _ := serve(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		_, _ = io.WriteString(w, `data: {"type":"progress","step":"s","status":"running"}`+"\n\n")
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := p.Ask(ctx, "q", func(xiwen.Step) { cancel() })
	assert.ErrorIs(t, err, tool.Canceled)
}

func TestStreamIsCapped(t *testing.T) {
	_, err := (&Provider{}).readEvents(strings.NewReader(strings.Repeat("x", maxStreamBytes+1)), ignore)
	assert.ErrorIs(t, err, tool.TooLarge)
}

func TestSettings(t *testing.T) {
	for _, url := range []string{"ftp://h", "h:80", "http://", "http://u:pw@h", "http://h/?", "http://h#", "http://h:99999"} {
		_, err := New(&Options{BaseURL: url})
		require.ErrorContains(t, err, "baseUrl", url)
		assert.NotContains(t, err.Error(), "pw")
	}
	for _, bad := range []string{" t", "t\n", "a\r\nb"} {
		_, err := New(&Options{APIToken: bad})
		assert.ErrorContains(t, err, "apiToken")
	}
	p, err := New(nil)
	require.NoError(t, err)
	assert.Equal(t, "http://127.0.0.1:8000", p.URL())
}

func BenchmarkLargeResult(b *testing.B) {
	const n = 100_000
	rows := strings.Repeat(`{"region":"华东","sales":"12.50","n":12345},`, n)
	stream := fmt.Sprintf(`data: {"type":"result","sql":"S","data":[%s],"rowCount":%d,"truncated":false}`, rows[:len(rows)-1], n)
	p := &Provider{token: func() string { return "" }}
	b.SetBytes(int64(len(stream)))
	for b.Loop() {
		_, err := p.readEvents(strings.NewReader(stream), ignore)
		require.NoError(b, err)
	}
}

func ExampleNew() {
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprint(w, `data: {"type":"chat","message":"你好"}`+"\n\n")
	}))
	defer service.Close()

	provider, err := New(&Options{BaseURL: service.URL})
	if err != nil {
		panic(err)
	}
	tools, _ := xiwen.Tools(provider, nil)
	text, _ := tool.Render(tools.Invoke(context.Background(), "xiwen_query", []byte(`{"query":"你好"}`)))
	fmt.Println(text)
	// Output: {"sql":null,"message":"你好","rows":[],"rowCount":0,"truncated":false}
}
