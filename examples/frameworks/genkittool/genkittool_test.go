package genkittool_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"testing"

	"github.com/firebase/genkit/go/ai"
	"github.com/firebase/genkit/go/genkit"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/examples/frameworks/genkittool"
	"github.com/sluice/sluice/examples/frameworks/internal/shop"
	"github.com/sluice/sluice/tool"
)

func TestGenerateGoesOnAfterRefusals(t *testing.T) {
	t.Setenv("GENKIT_ENV", "prod")
	t.Setenv("GENKIT_TELEMETRY_SERVER", "")
	g, tools, turns := genkit.Init(t.Context()), shop.Tools(t), shop.Turns(true)
	var read []any
	offered := map[string]map[string]any{}
	model := genkit.DefineModel(g, "test/scripted", &ai.ModelOptions{Supports: &ai.ModelSupports{Tools: true, Multiturn: true}},
		func(_ context.Context, req *ai.ModelRequest, _ ai.ModelStreamCallback) (*ai.ModelResponse, error) {
			for _, definition := range req.Tools {
				offered[definition.Name] = definition.InputSchema
			}
			if last := req.Messages[len(req.Messages)-1]; last.Role == ai.RoleTool {
				read = append(read, last.Content[0].ToolResponse.Output)
			}
			if len(read) == len(turns) {
				return &ai.ModelResponse{Request: req, Message: ai.NewModelTextMessage("done")}, nil
			}
			call := &ai.ToolRequest{Name: turns[len(read)].Tool}
			err := json.Unmarshal([]byte(turns[len(read)].Args), &call.Input)
			return &ai.ModelResponse{Request: req, Message: ai.NewModelMessage(ai.NewToolRequestPart(call))}, err
		})
	bridged, err := genkittool.Tools(tools)
	require.NoError(t, err)
	answer, err := genkit.GenerateText(t.Context(), g, ai.WithModel(model), ai.WithPrompt("Go."), ai.WithTools(bridged...), ai.WithMaxTurns(20))
	require.NoError(t, err)

	assert.Equal(t, "done", answer)
	for i, turn := range turns {
		assert.Contains(t, read[i], turn.Want)
	}
	for _, each := range tools {
		data, err := json.Marshal(offered[each.Schema().Name])
		require.NoError(t, err)
		assert.JSONEq(t, string(each.Schema().Input), string(data))
	}
}

func ExampleTools() {
	tools, err := genkittool.Tools(tool.Set{shop.Greeter})
	if err != nil {
		log.Fatal(err)
	}
	// Pass ai.WithTools(tools...) to genkit.Generate, which makes calls like this one.
	fmt.Println(tools[0].(ai.Tool).RunRaw(context.Background(), map[string]any{"name": "Ada"}))
	// Output: {"result":"Hello, Ada"} <nil>
}
