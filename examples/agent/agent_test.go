package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/tool"
)

// standIn is an endpoint that sends its replies in turn, and keeps the last request.
type standIn struct {
	url  string
	last struct {
		Messages []struct {
			Role, Content string
			ID            string `json:"tool_call_id"`
			Reasoning     string `json:"reasoning_content"`
		}
		Tools []struct {
			Function struct {
				Strict     bool
				Parameters struct {
					Required   []string
					Properties json.RawMessage
				}
			}
		}
	}
}

// rejection is a reply that is sent as an error.
const rejection = "there is no such model"

func newStandIn(t *testing.T, replies ...string) *standIn {
	s := &standIn{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if key := r.Header.Get("Authorization"); key != "Bearer key" {
			w.WriteHeader(http.StatusUnauthorized)
			fmt.Fprintf(w, `{"error":{"message":%q}}`, key)
			return
		}
		assert.NoError(t, json.NewDecoder(r.Body).Decode(&s.last))
		if replies[0] == rejection {
			w.WriteHeader(http.StatusBadRequest)
			fmt.Fprintf(w, `{"error":{"message":%q}}`, rejection)
		} else {
			fmt.Fprintf(w, `{"choices":[{"message":{"role":"assistant",%s}}]}`, replies[0])
		}
		replies = replies[1:]
	}))
	t.Cleanup(server.Close)
	s.url = server.URL
	return s
}

func (s *standIn) settings(question string) settings {
	return settings{url: s.url, key: "key", model: "stand-in", db: ":memory:", question: question, maxTurns: 5}
}

func (s *standIn) results() (texts []string) {
	for _, m := range s.last.Messages {
		if m.Role == "tool" {
			texts = append(texts, m.ID+" "+m.Content)
		}
	}
	return texts
}

// calls is a reply that calls tools, given as names and arguments.
func calls(pairs ...string) string {
	var list []string
	for i := 0; i < len(pairs); i += 2 {
		list = append(list, fmt.Sprintf(`{"id":"c%d","type":"function","function":{"name":%q,"arguments":%q}}`, i/2, pairs[i], pairs[i+1]))
	}
	return `"reasoning_content":"Hm.","tool_calls":[` + strings.Join(list, ",") + `]`
}

func TestConversation(t *testing.T) {
	model := newStandIn(t,
		calls("sql_exec", `{"sql":"CREATE TABLE t AS SELECT 7","connection":null,"params":null}`),
		`"content":"Made.\u001b[2J"`,
		calls("sql_exec", `{"sql":"DROP TABLE t"}`, "sql_query", `{"sql":"DELETE FROM t"}`, "absent", `{}`, "sql_query", `{"sql":`),
		calls("sql_query", `{"sql":"SELECT * FROM t"}`),
		`"content":"Seven."`,
	)
	var out, log bytes.Buffer
	console := newTerminal(strings.NewReader("Make it.\ny\n\nDrop it.\nn"), &out, &log)
	console.attended = true
	s := model.settings("")
	s.strict = true
	require.NoError(t, run(t.Context(), s, console))

	assert.Equal(t, "Made. [2J\nSeven.\n", out.String())
	assert.Contains(t, log.String(), "| DROP TABLE t\nWARNING")
	for i, want := range []string{"c0 .*CREATE TABLE", "c0 .*declined", `c1 .*"denied"`, `c2 .*"not_found"`, `c3 .*"invalid_argument"`, `c0 .*\[\[7\]\]`} {
		assert.Regexp(t, want, model.results()[i])
	}
	assert.Equal(t, "Hm.", model.last.Messages[2].Reasoning)
	assert.True(t, model.last.Tools[1].Function.Strict)
	assert.Len(t, model.last.Tools[1].Function.Parameters.Required, 4)
	assert.Regexp(t, `^\{"sql":`, string(model.last.Tools[1].Function.Parameters.Properties))
}

func TestConversationOutlivesAFailedQuestion(t *testing.T) {
	model := newStandIn(t, rejection, `"content":null`, `"content":"Three."`)
	var out, log bytes.Buffer
	console := newTerminal(strings.NewReader("One?\nTwo?\nThree?\n"), &out, &log)
	console.attended = true
	require.NoError(t, run(t.Context(), model.settings(""), console))
	assert.Equal(t, "Three.\n", out.String())
	assert.Regexp(t, `400.*`+rejection+`\n.*was empty`, log.String())
	for _, message := range model.last.Messages {
		assert.NotEmpty(t, message.Content)
	}

	piped := newTerminal(strings.NewReader("One?\nTwo?\n"), &out, &log)
	assert.ErrorContains(t, run(t.Context(), newStandIn(t, rejection).settings(""), piped), rejection)
}

func TestPipedInputApprovesNothing(t *testing.T) {
	model := newStandIn(t, calls("sql_exec", `{"sql":"CREATE TABLE t (a)"}`), `"content":"I cannot."`)
	var out bytes.Buffer
	require.NoError(t, run(t.Context(), model.settings("Make it."), newTerminal(strings.NewReader("y\n"), &out, &out)))
	assert.Contains(t, model.results()[0], "needs_approval")
}

func TestCallsRunInParallelAndReport(t *testing.T) {
	var both sync.WaitGroup
	both.Add(2)
	meet := tool.New(tool.Schema{Name: "meet"}, func(ctx context.Context, _ struct{}) (string, error) {
		tool.Report(ctx, tool.Progress{Message: "waiting"})
		both.Done()
		both.Wait()
		return "met", nil
	})
	model := newStandIn(t, calls("meet", "{}", "meet", "{}"), `"content":"Done."`)
	var out bytes.Buffer
	a := &agent{chat: openai.NewChatCompletionService(option.WithBaseURL(model.url), option.WithAPIKey("key")), terminal: newTerminal(nil, &out, &out), maxTurns: 2}
	require.NoError(t, a.start("stand-in", tool.Set{meet}, false))
	require.NoError(t, a.answer(t.Context(), "Meet."))
	assert.Equal(t, []string{`c0 {"result":"met"}`, `c1 {"result":"met"}`}, model.results())
	assert.Equal(t, 2, strings.Count(out.String(), "meet: waiting"))
}

func TestFailures(t *testing.T) {
	console := newTerminal(nil, new(bytes.Buffer), new(bytes.Buffer))
	s := newStandIn(t, calls("sql_list", "{}")).settings("Go.")
	s.maxTurns = 1
	require.EqualError(t, run(t.Context(), s, console), "the model gave no answer in 1 turns")
	s.key = "s3cret"
	require.EqualError(t, run(t.Context(), s, console), "the endpoint refused the key in OPENAI_API_KEY")
	assert.ErrorContains(t, run(t.Context(), settings{}, console), "required")
}
