package anthropictool_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/examples/frameworks/anthropictool"
	"github.com/sluice/sluice/examples/frameworks/internal/shop"
	"github.com/sluice/sluice/tool"
)

// request is what the tests read of a request to the Messages API.
type request struct {
	Tools []struct {
		Input json.RawMessage `json:"input_schema"`
	}
	Messages []struct {
		Content []struct {
			IsError bool `json:"is_error"`
			Content []struct{ Text string }
		}
	}
}

func TestRunnerGoesOnAfterRefusals(t *testing.T) {
	tools, turns := shop.Tools(t), shop.Turns(true)
	var last request
	standIn := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		last = request{}
		assert.NoError(t, json.NewDecoder(r.Body).Decode(&last))
		stop, block := "end_turn", `{"type":"text","text":"done"}`
		if i := len(last.Messages) / 2; i < len(turns) {
			stop, block = "tool_use", fmt.Sprintf(`{"type":"tool_use","id":"call%d","name":%q,"input":%s}`, i, turns[i].Tool, turns[i].Args)
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"id":"m","type":"message","role":"assistant","stop_reason":%q,"content":[%s]}`, stop, block)
	}))
	defer standIn.Close()

	bridged, err := anthropictool.Tools(tools)
	require.NoError(t, err)
	client := anthropic.NewClient(option.WithoutEnvironmentDefaults(), option.WithBaseURL(standIn.URL), option.WithHTTPClient(standIn.Client()), option.WithAPIKey("none"))
	answer, err := client.Beta.Messages.NewToolRunner(bridged, anthropic.BetaToolRunnerParams{
		DisableThread: true,
		Model:         "stand-in", MaxTokens: 100,
		Messages: []anthropic.BetaMessageParam{anthropic.NewBetaUserMessage(anthropic.NewBetaTextBlock("Go."))},
	}).RunToCompletion(t.Context())
	require.NoError(t, err)

	assert.Equal(t, "done", answer.Content[0].Text)
	for i, turn := range turns {
		result := last.Messages[2*i+2].Content[0]
		assert.Contains(t, result.Content[0].Text, turn.Want)
		assert.Equal(t, strings.Contains(result.Content[0].Text, `{"error":`), result.IsError)
	}
	for i, offered := range tools {
		assert.JSONEq(t, string(offered.Schema().Input), string(last.Tools[i].Input))
	}
}

func ExampleTools() {
	tools, err := anthropictool.Tools(tool.Set{shop.Greeter})
	if err != nil {
		log.Fatal(err)
	}
	// Pass tools to client.Beta.Messages.NewToolRunner, which makes calls like this one.
	content, _ := tools[0].Execute(context.Background(), []byte(`{"name":"Ada"}`))
	fmt.Println(content[0].OfText.Text)
	// Output: {"result":"Hello, Ada"}
}
