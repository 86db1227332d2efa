package einotool_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"testing"

	"github.com/cloudwego/eino/components/model"
	"github.com/cloudwego/eino/compose"
	"github.com/cloudwego/eino/flow/agent/react"
	"github.com/cloudwego/eino/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/examples/frameworks/einotool"
	"github.com/sluice/sluice/examples/frameworks/internal/shop"
	"github.com/sluice/sluice/tool"
)

func calling(name, args string) *schema.Message {
	return schema.AssistantMessage("", []schema.ToolCall{{ID: "call", Function: schema.FunctionCall{Name: name, Arguments: args}}})
}

// scripted is a model that makes the calls of its turns, and keeps what it is given.
type scripted struct {
	turns   []shop.Turn
	offered []*schema.ToolInfo
	read    []string
}

func (m *scripted) WithTools(tools []*schema.ToolInfo) (model.ToolCallingChatModel, error) {
	m.offered = tools
	return m, nil
}

func (m *scripted) Generate(_ context.Context, input []*schema.Message, _ ...model.Option) (*schema.Message, error) {
	if last := input[len(input)-1]; last.Role == schema.Tool {
		m.read = append(m.read, last.Content)
	}
	if len(m.read) == len(m.turns) {
		return schema.AssistantMessage("done", nil), nil
	}
	return calling(m.turns[len(m.read)].Tool, m.turns[len(m.read)].Args), nil
}

func (*scripted) Stream(context.Context, []*schema.Message, ...model.Option) (*schema.StreamReader[*schema.Message], error) {
	return nil, errors.ErrUnsupported
}

func TestAgentGoesOnAfterRefusals(t *testing.T) {
	for _, strict := range []bool{false, true} {
		tools := shop.Tools(t)
		for i := 0; strict && i < len(tools); i++ {
			var err error
			tools[i], err = tool.Strict(tools[i])
			require.NoError(t, err)
		}
		bridged, err := einotool.Tools(tools)
		require.NoError(t, err)
		m := &scripted{turns: shop.Turns(false)}
		agent, err := react.NewAgent(t.Context(), &react.AgentConfig{ToolCallingModel: m, ToolsConfig: compose.ToolsNodeConfig{Tools: bridged}, MaxStep: 50})
		require.NoError(t, err)
		answer, err := agent.Generate(t.Context(), []*schema.Message{schema.UserMessage("Go.")})
		require.NoError(t, err)

		assert.Equal(t, "done", answer.Content)
		for i, turn := range m.turns {
			assert.Contains(t, m.read[i], turn.Want)
		}
		for i, offered := range tools {
			input, err := m.offered[i].ToJSONSchema()
			require.NoError(t, err)
			data, err := json.Marshal(input)
			require.NoError(t, err)
			assert.JSONEq(t, string(offered.Schema().Input), string(data))
		}
	}
}

func ExampleTools() {
	ctx := context.Background()
	tools, err := einotool.Tools(tool.Set{shop.Greeter})
	if err != nil {
		log.Fatal(err)
	}
	node, _ := compose.NewToolNode(ctx, &compose.ToolsNodeConfig{Tools: tools})
	replies, _ := node.Invoke(ctx, calling("greet", `{"name":"Ada"}`))
	fmt.Println(replies[0].Content)
	// Output: {"result":"Hello, Ada"}
}
