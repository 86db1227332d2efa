// Package anthropictool offers Sluice's tools to the tool runner of Anthropic's SDK.
package anthropictool

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/anthropics/anthropic-sdk-go/v2"

	"github.com/sluice/sluice/examples/frameworks/internal/decoded"
	"github.com/sluice/sluice/tool"
)

// Tools returns tools for [anthropic.BetaMessageService.NewToolRunner]. A call
// that fails gives the model its error as text marked is_error, and the run goes on.
func Tools(tools tool.Set) ([]anthropic.BetaTool, error) {
	bridged := make([]anthropic.BetaTool, len(tools))
	for i, t := range tools.With(decoded.Exact) {
		input, err := inputSchema(t.Schema().Input)
		if err != nil {
			return nil, fmt.Errorf("tool %s: input schema: %w", t.Schema().Name, err)
		}
		bridged[i] = bridge{t, input}
	}
	return bridged, nil
}

func inputSchema(schema json.RawMessage) (input anthropic.BetaToolInputSchemaParam, err error) {
	if err := errors.Join(json.Unmarshal(schema, &input), json.Unmarshal(schema, &input.ExtraFields)); err != nil {
		return input, err
	}
	for _, field := range []string{"type", "properties", "required"} {
		delete(input.ExtraFields, field)
	}
	return input, nil
}

type bridge struct {
	tool  tool.Tool
	input anthropic.BetaToolInputSchemaParam
}

func (b bridge) Name() string                                    { return b.tool.Schema().Name }
func (b bridge) Description() string                             { return b.tool.Schema().Description }
func (b bridge) InputSchema() anthropic.BetaToolInputSchemaParam { return b.input }

func (b bridge) Execute(ctx context.Context, args json.RawMessage) ([]anthropic.BetaToolResultBlockParamContentUnion, error) {
	text, isError := tool.Render(b.tool.Invoke(ctx, args))
	if isError {
		return nil, errors.New(text)
	}
	return []anthropic.BetaToolResultBlockParamContentUnion{{OfText: &anthropic.BetaTextBlockParam{Text: text}}}, nil
}
