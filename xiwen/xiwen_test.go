package xiwen_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/sluice/sluice/tool"
	"github.com/sluice/sluice/tool/tooltest"
	"github.com/sluice/sluice/xiwen"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// canned gives the same answer to every question, or none until it is canceled.
type canned struct {
	answer xiwen.Answer
	steps  []xiwen.Step
	hangs  bool
}

func (c canned) Ask(ctx context.Context, _ string, report func(xiwen.Step)) (xiwen.Answer, error) {
	for _, s := range c.steps {
		report(s)
	}
	if c.hangs {
		<-ctx.Done()
		return xiwen.Answer{}, errors.New("connection closed")
	}
	return c.answer, nil
}

func (canned) Health(context.Context) (xiwen.Health, error) { return xiwen.Health{OK: true}, nil }

func query(ctx context.Context, p xiwen.Provider, o *xiwen.Options) (tool.Result, error) {
	tools, err := xiwen.Tools(p, o)
	if err != nil {
		return tool.Result{}, err
	}
	return tools.Invoke(ctx, "xiwen_query", []byte(`{"query":" q "}`))
}

func row(text string, n int) json.RawMessage {
	return []byte(`{"a":"` + strings.Repeat(text, n) + `"}`)
}

func TestBounds(t *testing.T) {
	for name, c := range map[string]struct {
		rows []json.RawMessage
		kept int
	}{
		"Han to the limit":            {[]json.RawMessage{row("华", 990)}, 1},
		"Han past it":                 {[]json.RawMessage{row("华", 991)}, 0},
		"emoji count two":             {[]json.RawMessage{row("😀", 495)}, 1},
		"emoji past it":               {[]json.RawMessage{row("😀", 496)}, 0},
		"a comma counts":              {[]json.RawMessage{row("<", 490), row("&", 491)}, 2},
		"a comma too many":            {[]json.RawMessage{row("<", 490), row("&", 492)}, 1},
		"later small rows are unseen": {[]json.RawMessage{row("a", 1), row("a", 990), row("a", 1)}, 1},
		"rows to the limit":           {slices.Repeat([]json.RawMessage{row("a", 1)}, 3), 3},
		"rows past it":                {slices.Repeat([]json.RawMessage{row("a", 1)}, 4), 3},
	} {
		got, err := query(t.Context(), canned{answer: xiwen.Answer{SQL: strings.Repeat("s", 2000), Rows: c.rows}}, &xiwen.Options{MaxRows: 3, MaxResultChars: 1000})
		require.NoError(t, err, name)
		assert.Equal(t, c.rows[:c.kept], got.Rows, name)
		assert.Equal(t, c.kept < len(c.rows), got.Truncated, name)
	}
}

func TestProgress(t *testing.T) {
	steps := []xiwen.Step{{Name: "a", Status: xiwen.Running, Description: "old"}, {Name: "b", Status: xiwen.Failed, Description: " 验证 "}, {Name: "a", Status: xiwen.Succeeded}}
	var seen []string
	ctx := tool.WithProgress(t.Context(), func(p tool.Progress) { seen = append(seen, p.Message) })
	message := func(c canned, summary bool) *string {
		got, err := query(ctx, c, &xiwen.Options{IncludeProgressSummary: summary})
		require.NoError(t, err)
		var body struct{ Message *string }
		require.NoError(t, json.Unmarshal(got.Body, &body))
		return body.Message
	}
	table := xiwen.Answer{SQL: "s"}
	assert.Equal(t, "Xiwen progress: a (success) -> 验证 (error)", *message(canned{answer: table, steps: steps}, true))
	assert.Equal(t, []string{"old (running)", "验证 (error)", "a (success)"}, seen)
	assert.Nil(t, message(canned{answer: table, steps: steps}, false))
	assert.Nil(t, message(canned{answer: table}, true))
	assert.Equal(t, "hi", *message(canned{answer: xiwen.Answer{Message: "hi"}, steps: steps}, true))
	assert.Equal(t, "Xiwen progress: "+strings.Repeat("步", 981)+"...", *message(canned{answer: table, steps: []xiwen.Step{{Name: strings.Repeat("步", 1000)}}}, true))
}

func TestDeadlines(t *testing.T) {
	_, err := query(t.Context(), canned{hangs: true}, &xiwen.Options{Timeout: 5 * time.Millisecond})
	assert.ErrorIs(t, err, tool.Timeout)
	assert.ErrorContains(t, err, "timed out after 5 ms")

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err = query(tool.WithProgress(ctx, func(tool.Progress) { cancel() }), canned{hangs: true, steps: make([]xiwen.Step, 1)}, &xiwen.Options{Timeout: time.Millisecond * 100})
	assert.ErrorIs(t, err, tool.Canceled)
}

func TestOptionsAndContract(t *testing.T) {
	for key, options := range map[string][]xiwen.Options{
		"timeoutMs":      {{Timeout: -1}, {Timeout: 1 << 31 * time.Millisecond}},
		"maxRows":        {{MaxRows: -1}, {MaxRows: 10_001}},
		"maxResultChars": {{MaxResultChars: 999}, {MaxResultChars: 1_000_001}},
	} {
		for _, o := range options {
			_, err := xiwen.Tools(canned{}, &o)
			assert.ErrorContains(t, err, key)
		}
	}
	tools, err := xiwen.Tools(canned{}, nil)
	require.NoError(t, err)
	assert.Equal(t, []string{"xiwen_query"}, tools.Names())
	tooltest.Run(t, tools[0], `{"query":"q"}`)
	_, err = tools.Invoke(t.Context(), "xiwen_query", []byte(`{"query":" \n"}`))
	assert.ErrorIs(t, err, tool.InvalidArgument)
}

func ExampleTools() {
	// A real provider comes from package remote or package semantic.
	provider := canned{answer: xiwen.Answer{SQL: "SELECT 7 AS sales", Rows: []json.RawMessage{[]byte(`{"sales":7}`)}}}
	tools, err := xiwen.Tools(provider, nil)
	if err != nil {
		panic(err)
	}
	text, _ := tool.Render(tools.Invoke(context.Background(), "xiwen_query", []byte(`{"query":"2025 年的销售额"}`)))
	fmt.Println(text)
	// Output: {"sql":"SELECT 7 AS sales","message":null,"rows":[{"sales":7}],"rowCount":1,"truncated":false}
}
