// Package genkittool offers Sluice's tools to Genkit.
package genkittool

import (
	"encoding/json"
	"fmt"

	"github.com/firebase/genkit/go/ai"
	"github.com/firebase/genkit/go/core/api"

	"github.com/sluice/sluice/examples/frameworks/internal/decoded"
	"github.com/sluice/sluice/tool"
)

// Tools returns tools for [ai.WithTools]. A call that fails gives the model its
// error as text, since a Go error would end the run.
func Tools(tools tool.Set) ([]ai.ToolRef, error) {
	bridged := make([]ai.ToolRef, len(tools))
	for i, t := range tools.With(decoded.Exact) {
		schema := t.Schema()
		var input map[string]any
		if err := json.Unmarshal(schema.Input, &input); err != nil {
			return nil, fmt.Errorf("tool %s: input schema: %w", schema.Name, err)
		}
		run := func(ctx *ai.ToolContext, in any) (string, error) {
			args, err := json.Marshal(in)
			if err != nil {
				return "", err
			}
			text, _ := tool.Render(t.Invoke(ctx, args))
			return text, nil
		}
		bridged[i] = bridge{ai.NewTool(schema.Name, schema.Description, run), input}
	}
	return bridged, nil
}

// bridge shows the model a schema that Genkit does not enforce. With
// [ai.WithInputSchema], one wrong argument would end the run; this way the tool
// refuses it, and the model can try again.
type bridge struct {
	ai.Tool
	input map[string]any
}

func (b bridge) Definition() *ai.ToolDefinition {
	definition := b.Tool.Definition()
	definition.InputSchema = b.input
	return definition
}

func (b bridge) Register(r api.Registry) { b.Tool.Register(registry{r, b.input}) }

type registry struct {
	api.Registry
	input map[string]any
}

func (r registry) RegisterAction(key string, a api.Action) {
	r.Registry.RegisterAction(key, action{a, r.input})
}

type action struct {
	api.Action
	input map[string]any
}

func (a action) Desc() api.ActionDesc {
	desc := a.Action.Desc()
	desc.InputSchema = a.input
	return desc
}
