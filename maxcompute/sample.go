package maxcompute

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"github.com/sluice/sluice/bound"
	"github.com/sluice/sluice/maxcompute/internal/safe"
	"github.com/sluice/sluice/tool"
)

type sampleArgs struct {
	onTable
	Partition string `json:"partition,omitempty" jsonschema:"One partition with every key, such as dt='20260819',region='east'. Defaults to the newest that has rows."`
	rowLimit
}

type sampleHead struct {
	Table     string   `json:"table"`
	Partition string   `json:"partition,omitempty"`
	Notes     []string `json:"notes,omitempty"`
	Columns   []string `json:"columns"`
}

// tableTail is the fields that [tool.Result] renders for a table.
type tableTail struct {
	Rows      [][]json.RawMessage `json:"rows"`
	RowCount  int                 `json:"rowCount"`
	Truncated bool                `json:"truncated"`
}

func (a *adapter) sampleTool() tool.Tool {
	return tool.Define(tool.Schema{
		Name: "mc_sample_table",
		Description: fmt.Sprintf("Preview rows of a MaxCompute table, %d by default. It runs no SQL, so it is safe on a table of any size. "+
			"It does not work on views.", a.MaxPreviewRows),
		Output: tool.OutputOf[struct {
			sampleHead
			tableTail
		}](),
		Effect: tool.Read,
	}, func(in sampleArgs) (tool.Call, error) {
		meanings, nameErr := in.meanings()
		rows, rowsErr := a.rowsFor(in.rowLimit)
		run := func(ctx context.Context) (tool.Result, error) {
			return a.sample(bound.Tighten(ctx, bound.Budget{Rows: rows}), meanings, in.Partition)
		}
		return tool.Call{Target: in.Project, Interruptible: true, Run: run}, cmp.Or(nameErr, rowsErr, safe.Line("partition", in.Partition))
	})
}

func (a *adapter) sample(ctx context.Context, meanings []TableName, partition string) (tool.Result, error) {
	sample, name, err := resolve(meanings, func(name TableName) (Sample, error) {
		// One row more tells a whole table from a part.
		return a.provider.Sample(ctx, name, partition, bound.BudgetOf(ctx).Rows+1)
	})
	if err != nil {
		return tool.Result{}, err
	}
	return collect(ctx, sampleHead{name.String(), sample.Partition, redactAll(sample.Notes), namesOf(sample.Columns)}, sample.Data)
}
