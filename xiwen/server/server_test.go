package server_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/sluice/sluice/xiwen"
	"github.com/sluice/sluice/xiwen/remote"
	"github.com/sluice/sluice/xiwen/server"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// obliging does what the question says.
type obliging struct{ down bool }

func (obliging) Ask(ctx context.Context, question string, report func(xiwen.Step)) (xiwen.Answer, error) {
	switch question {
	case "hang":
		report(xiwen.Step{Name: "wait", Status: xiwen.Running})
		<-ctx.Done()
		return xiwen.Answer{}, ctx.Err()
	case "fail":
		return xiwen.Answer{}, errors.New("private cause")
	case "table":
		return xiwen.Answer{SQL: "S", Message: "read", Rows: []json.RawMessage{[]byte(`{"z":1.50,"a":"<"}`), []byte(`{"z":2,"a":null}`)}}, nil
	default:
		return xiwen.Answer{Message: "你好"}, nil
	}
}

func (o obliging) Health(context.Context) (xiwen.Health, error) {
	return xiwen.Health{OK: !o.down, Dependencies: map[string]bool{"warehouse": !o.down}}, nil
}

func TestProtocol(t *testing.T) {
	h, err := server.New(obliging{}, &server.Options{Token: "t0k", MaxRows: 1, QueryTimeout: 20 * time.Millisecond, Logger: slog.New(slog.DiscardHandler)})
	require.NoError(t, err)
	const ask, auth = "POST /api/query", "Authorization: bearer t0k"
	for _, c := range []struct{ request, header, body, want string }{
		{ask, auth, `{"query":" table ","other":1}`, `200 data: {"type":"result","data":[{"z":1.50,"a":"<"}],"sql":"S","rowCount":1,"truncated":true,"message":"read"}` + "\n\n"},
		{ask, auth, `{"query":"` + strings.Repeat("华", 4000) + `"}`, `200 data: {"type":"chat","message":"你好"}`},
		{ask, auth, `{"query":"fail"}`, `200 data: {"type":"error","code":"QUERY_FAILED"`},
		{ask, auth, `{"query":"hang"}`, `"status":"running"}` + "\n\n" + `data: {"type":"error","code":"QUERY_TIMEOUT"`},
		{ask, "Authorization: Bearer t0", `{"query":"q"}`, `"code":"UNAUTHORIZED"`},
		{ask, "Authorization: Basic t0k", `{"query":"q"}`, "401"},
		{"GET /api/sessions", "A: b", "", "401"},
		{"GET /api/sessions", auth, "", "404"},
		{"GET /api/query", auth, "", "405"},
		{"GET /api/health", "A: b", "", `200 {"status":"ok","dependencies":{"warehouse":"ok"}}`},
		{ask, auth + "\nContent-Length: x", "", `"code":"INVALID_CONTENT_LENGTH"`},
		{ask, auth, strings.Repeat(" ", 16385), `"code":"REQUEST_BODY_TOO_LARGE"`},
		{ask, auth, `{"query":" "}`, `422 {"detail":"`},
		{ask, auth, `{"query":"` + strings.Repeat("华", 4001) + `"}`, `422 {"detail":"`},
		{ask, auth, `{"query":1}`, `422 {"detail":[`},
		{ask, auth, `{"Query":"q"}`, `422 {"detail":[`},
		{ask, auth, `{`, `422 {"detail":[`},
	} {
		method, path, _ := strings.Cut(c.request, " ")
		w, r := httptest.NewRecorder(), httptest.NewRequest(method, path, strings.NewReader(c.body))
		for line := range strings.SplitSeq(c.header, "\n") {
			key, value, _ := strings.Cut(line, ": ")
			r.Header.Set(key, value)
		}
		h.ServeHTTP(w, r)
		assert.Contains(t, fmt.Sprint(w.Code, " ", w.Body), c.want)
		assert.NotContains(t, w.Body.String(), "private")
	}
}

func TestWithTheClient(t *testing.T) {
	h, err := server.New(obliging{down: true}, &server.Options{Token: "t0k"})
	require.NoError(t, err)
	s := httptest.NewServer(h)
	defer s.Close() // it waits for the question that hangs
	client, err := remote.New(&remote.Options{BaseURL: s.URL, APIToken: "t0k", Client: s.Client()})
	require.NoError(t, err)

	want, _ := obliging{}.Ask(t.Context(), "table", nil)
	got, err := client.Ask(t.Context(), "table", nil)
	require.NoError(t, err)
	assert.Equal(t, want, got)
	health, err := client.Health(t.Context())
	require.NoError(t, err)
	assert.Equal(t, xiwen.Health{Dependencies: map[string]bool{"warehouse": false}}, health)

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err = client.Ask(ctx, "hang", func(xiwen.Step) { cancel() })
	assert.ErrorIs(t, err, context.Canceled)
}

func ExampleNew() {
	// A real provider comes from package semantic.
	handler, err := server.New(obliging{}, nil)
	if err != nil {
		panic(err)
	}
	w := httptest.NewRecorder()
	handler.ServeHTTP(w, httptest.NewRequest(http.MethodPost, "/api/query", strings.NewReader(`{"query":"你好"}`)))
	fmt.Print(w.Body)
	// Output: data: {"type":"chat","message":"你好"}
}
