package openai_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/sluice/sluice/sqlx"
	"github.com/sluice/sluice/sqlx/sqlite"
	"github.com/sluice/sluice/tool"
	"github.com/sluice/sluice/xiwen"
	"github.com/sluice/sluice/xiwen/semantic"
	"github.com/sluice/sluice/xiwen/semantic/openai"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const key = "sk-stand-in"

// standIn gives its replies in turn, and then the last one again. A reply may
// also be a status, or "hang".
func standIn(requests chan<- string, replies ...string) *httptest.Server {
	return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		reply := replies[min(len(requests), len(replies)-1)]
		requests <- fmt.Sprintf("%s %s %s", r.URL.Path, r.Header.Get("Authorization"), body)
		w.Header().Set("Content-Type", "application/json")
		if status, err := strconv.Atoi(reply); err == nil {
			w.Header().Set("Location", "/elsewhere")
			http.Error(w, `{"error":{"message":"`+key+`"}}`, status)
		} else if reply == "hang" {
			<-r.Context().Done()
		} else {
			content, _ := json.Marshal(reply)
			fmt.Fprintf(w, `{"choices":[{"message":{"content":%s}}],"data":[{"index":1,"embedding":[0,1]},{"index":0,"embedding":[1,0]}]}`, content)
		}
	}))
}

func TestModelTier(t *testing.T) {
	db, err := sqlite.Open(sqlx.Settings{})
	require.NoError(t, err)
	defer db.Close()
	sqlTools, err := sqlx.Tools(db, &sqlx.Options{SkipApproval: true})
	require.NoError(t, err)
	_, err = sqlTools.Invoke(t.Context(), "sql_exec", []byte(`{"sql":"CREATE TABLE t (n); CREATE TABLE hidden (n); INSERT INTO t VALUES (2), (5)"}`))
	require.NoError(t, err)
	layer, err := semantic.ParseLayer([]byte("{tables: [{name: t, columns: [{name: n}]}], metrics: [{name: m, expr: SUM(t.n)}]}"))
	require.NoError(t, err)

	const good = `{"query":{"metrics":["m"]}}`
	for name, c := range map[string]struct {
		replies    []string
		calls      int
		want, sent string
	}{
		"a metric query":  {[]string{good}, 1, `"rows":[{"m":7}]`, "/v1/chat/completions Bearer " + key},
		"fenced":          {[]string{"<think>{</think>Here:\n```json\n" + good + "\n```\nDone {}"}, 1, "A model read this as m", "SUM(t.n)"},
		"fenced SQL":      {[]string{"```sql\nSELECT MAX(n) AS top FROM t;\n```"}, 1, `"rows":[{"top":5}]`, ""},
		"bad JSON":        {[]string{`{"query":`, good}, 2, `"rows":[{"m":7}]`, "not a JSON object"},
		"an unknown key":  {[]string{`{"query":{"metrics":["m"],"where":"n > 2"}}`}, 3, `"sql":null`, "where"},
		"two repairs":     {[]string{`{"query":{"metrics":["x"]}}`, `{"sql":"SELECT nope FROM t"}`, `{"sql":"SELECT MIN(n) AS low FROM t"}`}, 3, "check it before", "no such column"},
		"a write":         {[]string{`{"sql":"DELETE FROM t"}`, `{"sql":"WITH x AS (SELECT 1) DELETE FROM t"}`}, 3, "last of 3 attempts failed", "DELETE"},
		"another's table": {[]string{`{"sql":"SELECT * FROM t, hidden"}`}, 3, "not a table of the layer", ""},
		"declining":       {[]string{`{"decline":"no such thing"}`}, 1, "The model declined: no such thing", ""},
		"429":             {[]string{"429"}, 1, "rate-limiting", ""},
		"401":             {[]string{"401"}, 1, "refused the key", ""},
		"a redirect":      {[]string{"307"}, 1, "HTTP 307", ""},
		"a hang":          {[]string{"hang"}, 1, "timed out after", ""},
	} {
		t.Run(name, func(t *testing.T) {
			requests := make(chan string, 10)
			s := standIn(requests, c.replies...)
			defer s.Close()
			model, err := openai.New(openai.Options{BaseURL: s.URL + "/v1", Model: "stand-in", APIKey: key, Client: s.Client()})
			require.NoError(t, err)
			engine, err := semantic.New(layer, sqlTools, &semantic.Options{Model: model})
			require.NoError(t, err)
			defer engine.Close()
			tools, err := xiwen.Tools(engine, &xiwen.Options{Timeout: 2 * time.Second})
			require.NoError(t, err)

			text, _ := tool.Render(tools.Invoke(t.Context(), "xiwen_query", []byte(`{"query":"something unusual"}`)))
			assert.Contains(t, text, c.want)
			assert.NotContains(t, text, key)
			text, _ = tool.Render(tools.Invoke(t.Context(), "xiwen_query", []byte(`{"query":"total m"}`)))
			assert.Contains(t, text, `"rows":[{"m":7}]`, "the data is whole, and the rules need no model")
			require.Len(t, requests, c.calls)
			for range c.calls - 1 {
				<-requests
			}
			assert.Contains(t, <-requests, c.sent)
		})
	}
}

func TestEmbedSendsNoKeyOfTheEnvironment(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "from-the-environment")
	requests := make(chan string, 2)
	s := standIn(requests, "")
	defer s.Close()
	client, err := openai.New(openai.Options{BaseURL: s.URL, Model: "stand-in", Client: s.Client()})
	require.NoError(t, err)
	vectors, err := client.Embed(t.Context(), []string{"a", "b"})
	require.NoError(t, err)
	assert.Equal(t, [][]float32{{1, 0}, {0, 1}}, vectors)
	assert.Contains(t, <-requests, "/embeddings  {")
	_, err = client.Embed(t.Context(), []string{"a"})
	assert.ErrorContains(t, err, "one vector for each text")
}

func ExampleNew() {
	endpoint := standIn(make(chan string, 1), "Hello.")
	defer endpoint.Close()
	model, err := openai.New(openai.Options{BaseURL: endpoint.URL + "/v1", Model: "stand-in"})
	if err != nil {
		panic(err)
	}
	// An engine takes it as semantic.Options{Model: model}.
	fmt.Println(model.Complete(context.Background(), []semantic.Message{{Role: "user", Content: "Hello?"}}))
	// Output: Hello. <nil>
}
