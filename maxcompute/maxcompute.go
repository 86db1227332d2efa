// Package maxcompute gives a model nine tools on a MaxCompute (ODPS) warehouse:
// mc_list_tables, mc_describe_table, mc_list_partitions, mc_sample_table,
// mc_explain_sql, mc_run_sql, mc_job_status, mc_job_result and mc_job_cancel.
//
// The tools come guarded and bounded. Only reads run unless writes are allowed,
// and nothing is submitted without an estimate that is within the limit.
//
// They depend on [Provider] alone. Package maxc has one that runs the maxc
// command, and package maxcomputetest has one that runs in process.
package maxcompute

import (
	"context"
	"errors"

	"github.com/sluice/sluice/bound"
	"github.com/sluice/sluice/guard"
	"github.com/sluice/sluice/maxcompute/internal/safe"
	"github.com/sluice/sluice/tool"
)

// maxCalls is how many calls of one kind run at once. With package maxc, each
// is a Python process.
const maxCalls = 16

// Tools returns the tools for a provider, which is not contacted until a call
// needs it. The tools share the scan budget and the record of their own jobs.
func Tools(p Provider, options *Options) (tool.Set, error) {
	o, err := options.withDefaults()
	if err != nil {
		return nil, err
	}
	if p == nil {
		return nil, errors.New("the provider must not be nil")
	}
	a := &adapter{Options: o, provider: p, limits: guard.CostLimits{PerCall: int64(o.MaxScanGB * gb), Total: int64(o.TotalScanGB * gb)}}
	a.describer = tool.Wrap(a.describeTool(), bound.Concurrency(maxAdvised))

	timeout, rows, brief := bound.Timeout(o.Timeout), bound.Rows(o.MaxRows), bound.Concurrency(maxCalls)
	explain, access := tool.Wrap(a.explainTool(), brief), guard.Approval()
	if !o.AllowWrites {
		access = guard.ReadOnly()
		explain = access(explain)
	}
	return tool.Set{
		tool.Wrap(a.listTool(), timeout, brief),
		tool.Wrap(a.describeTool(), timeout, brief),
		tool.Wrap(a.partitionsTool(), timeout, brief),
		tool.Wrap(a.sampleTool(), timeout, rows, brief),
		tool.Wrap(explain, timeout),
		tool.Wrap(a.runTool(), timeout, rows, access, bound.Concurrency(maxCalls), a.costGate),
		tool.Wrap(a.statusTool(), timeout, brief),
		tool.Wrap(a.resultTool(), rows, bound.Concurrency(maxCalls)),
		// A cancellation never queues behind the work that it is meant to stop.
		tool.Wrap(a.cancelTool(), timeout, guard.Approval(), tool.Annotate(a.markOwn), bound.Concurrency(maxCalls)),
	}.With(bound.Chars(o.MaxResultChars), tool.Intercept(redactError)), nil
}

// adapter is what the tools share.
type adapter struct {
	Options
	provider Provider
	limits   guard.CostLimits
	ledger   ledger
	// describer serves the advice in refusals. It has slots of its own, since the
	// refused call holds one of the others.
	describer tool.Tool
}

// redactError keeps the tokens that a provider left in an error from the model.
func redactError(ctx context.Context, call tool.Call) (tool.Result, error) {
	result, err := call.Run(ctx)
	// A request for approval quotes the model's own SQL, which must stay whole.
	if err == nil || errors.Is(err, tool.NeedsApproval) {
		return result, err
	}
	e := tool.AsError(err)
	e.Message, e.Hint = safe.Redact(e.Message), safe.Redact(e.Hint)
	return tool.Result{}, e
}

func redactAll(notes []string) []string {
	out := make([]string, len(notes))
	for i, note := range notes {
		out[i] = safe.Redact(note)
	}
	return out
}

// inProject is the argument that most tools have.
type inProject struct {
	Project string `json:"project,omitempty" jsonschema:"The project. Defaults to the configured one."`
}

// rowLimit is the argument of the tools that return rows.
type rowLimit struct {
	MaxRows *int `json:"maxRows,omitempty" jsonschema:"Return at most this many rows."`
}

func (a *adapter) rowsFor(in rowLimit) (int, error) {
	switch {
	case in.MaxRows == nil:
		return a.MaxPreviewRows, nil
	case *in.MaxRows < 1:
		return 0, &tool.Error{Code: tool.InvalidArgument, Message: `argument "maxRows" must be 1 or more`}
	}
	return min(*in.MaxRows, a.MaxRows), nil
}
