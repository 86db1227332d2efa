// Package einotool offers Sluice's tools to agents built on cloudwego/eino.
package einotool

import (
	"context"
	"encoding/json"
	"fmt"

	eino "github.com/cloudwego/eino/components/tool"
	"github.com/cloudwego/eino/schema"
	"github.com/eino-contrib/jsonschema"

	"github.com/sluice/sluice/tool"
)

// Tools returns tools for a compose.ToolsNodeConfig. A call that fails gives
// the model its error as text, since a Go error would end the run.
func Tools(tools tool.Set) ([]eino.BaseTool, error) {
	bridged := make([]eino.BaseTool, len(tools))
	for i, t := range tools {
		b := bridge{tool.Set{t}, t.Schema()}
		if _, err := b.Info(context.Background()); err != nil {
			return nil, err
		}
		bridged[i] = b
	}
	return bridged, nil
}

type bridge struct {
	only   tool.Set // which gives a plain tool the checks that others have
	schema tool.Schema
}

var _ eino.InvokableTool = bridge{}

// Info makes a new schema each time, as eino's models may change it in place.
func (b bridge) Info(context.Context) (*schema.ToolInfo, error) {
	var input jsonschema.Schema
	if err := json.Unmarshal(b.schema.Input, &input); err != nil {
		return nil, fmt.Errorf("tool %s: input schema: %w", b.schema.Name, err)
	}
	return &schema.ToolInfo{Name: b.schema.Name, Desc: b.schema.Description, ParamsOneOf: schema.NewParamsOneOfByJSONSchema(&input)}, nil
}

func (b bridge) InvokableRun(ctx context.Context, args string, _ ...eino.Option) (string, error) {
	text, _ := tool.Render(b.only.Invoke(ctx, b.schema.Name, []byte(args)))
	return text, nil
}
