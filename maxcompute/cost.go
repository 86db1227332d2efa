package maxcompute

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/sluice/sluice/guard"
	"github.com/sluice/sluice/internal/jsonx"
	"github.com/sluice/sluice/tool"
)

const (
	// A refusal describes at most maxAdvised tables, for at most adviceTimeout.
	maxAdvised    = 8
	adviceTimeout = 20 * time.Second
)

// quote carries a call's statement to the gate, and its estimate past it.
type quote struct {
	statement
	Estimate
	// started is set while a job may exist.
	started bool
	// unsent is the error of a call that passed the gate and started none.
	unsent error
}

type quoteKey struct{}

func quoteOf(ctx context.Context) *quote {
	q, _ := ctx.Value(quoteKey{}).(*quote)
	return q
}

// costGate is [guard.Cost], with advice added to its refusals.
func (a *adapter) costGate(t tool.Tool) tool.Tool {
	advise := tool.Intercept(func(ctx context.Context, call tool.Call) (tool.Result, error) {
		s, err := examine(call.Target, call.SQL)
		if err != nil {
			return tool.Result{}, err
		}
		q := &quote{statement: s}
		result, err := call.Run(context.WithValue(ctx, quoteKey{}, q))
		return result, a.explainRefusal(ctx, q, cmp.Or(q.unsent, err))
	})
	cost := guard.Cost(a.limits, func(ctx context.Context, _ tool.Call) (_ guard.Estimate, err error) {
		q := quoteOf(ctx)
		q.Estimate, err = a.estimate(ctx, q.statement)
		return guard.Estimate{Bytes: q.Bytes, Known: q.Known}, err
	})
	record := tool.Intercept(func(ctx context.Context, call tool.Call) (tool.Result, error) {
		q := quoteOf(ctx)
		a.ledger.spent.Add(q.Bytes)
		result, err := call.Run(ctx)
		if err != nil && !q.started {
			a.ledger.spent.Add(-q.Bytes)
			q.unsent, err = err, tool.Denied // for a refund; advise puts the real error back
		}
		return result, err
	})
	return tool.Wrap(t, advise, cost, record)
}

// isRefusal reports whether [guard.Cost] takes err to mean that nothing ran.
func isRefusal(err error) bool {
	return errors.Is(err, tool.Denied) || errors.Is(err, tool.NeedsApproval) || errors.Is(err, tool.TooCostly)
}

func (a *adapter) estimate(ctx context.Context, s statement) (Estimate, error) {
	if s.ScansNothing {
		return Estimate{Known: true}, nil
	}
	tool.Report(ctx, tool.Progress{Message: "Estimating the scan"})
	e, err := a.provider.Estimate(ctx, s.Query)
	if err != nil || !e.Known || e.Bytes < 0 {
		return Estimate{}, err
	}
	return e, nil
}

// explainRefusal also covers the service's own refusal to scan every partition.
func (a *adapter) explainRefusal(ctx context.Context, q *quote, err error) error {
	if err == nil {
		return nil
	}
	e := tool.AsError(err)
	fullScan := e.Code == tool.InvalidArgument && strings.Contains(strings.ToLower(e.Message), "full scan")
	if e.Code != tool.TooCostly && !fullScan {
		return err
	}
	e.Hint = a.advice(ctx, q.statement, q.Estimate)
	return e
}

// advice says how a refused statement could pass.
func (a *adapter) advice(ctx context.Context, s statement, e Estimate) string {
	ctx, cancel := context.WithTimeout(ctx, adviceTimeout)
	defer cancel()
	tables := s.Tables[:min(len(s.Tables), maxAdvised)]
	lines := make([]string, len(tables))
	var wg sync.WaitGroup
	for i, name := range tables {
		wg.Go(func() { lines[i] = a.partitioning(ctx, onTable{name, inProject{s.Project}}) })
	}
	wg.Wait()
	lines = slices.DeleteFunc(lines, func(line string) bool { return line == "" })
	text := "Filter on partition columns and select fewer columns; LIMIT does not reduce the scan. " +
		cmp.Or(strings.Join(lines, " "), "mc_describe_table gives a table's partition columns.")
	if !e.Known {
		text += " Without an estimate nothing can run, though mc_sample_table needs none."
	}
	text += fmt.Sprintf(" The limit is %s GB a query", formatGB(a.limits.PerCall))
	if a.limits.Total > 0 {
		text += fmt.Sprintf(" and %s GB in all", formatGB(a.limits.Total))
	}
	return text + ", and only the user can change it."
}

// partitioning is a sentence on a table, or nothing if it cannot be described.
func (a *adapter) partitioning(ctx context.Context, in onTable) string {
	args, _ := jsonx.Marshal(in) // two strings always encode
	var t describeResult
	switch result, err := a.describer.Invoke(ctx, args); {
	case err != nil || json.Unmarshal(result.Body, &t) != nil:
		return ""
	case t.View:
		return in.Table + " is a view, so filter on the partition columns of the tables behind it."
	case len(t.PartitionColumns) == 0:
		return in.Table + " has no partitions."
	default:
		return in.Table + " is partitioned by " + strings.Join(namesOf(t.PartitionColumns), ", ") + "."
	}
}

// inGB keeps four significant digits, so that a small figure is not zero.
func inGB(bytes int64) float64 {
	n, _ := strconv.ParseFloat(strconv.FormatFloat(float64(bytes)/gb, 'g', 4, 64), 64) // its own output parses
	return n
}

func formatGB(bytes int64) string { return strconv.FormatFloat(inGB(bytes), 'f', -1, 64) }

type explainResult struct {
	// EstimatedBytes is null if the service gave no estimate.
	EstimatedBytes *int64   `json:"estimatedBytes"`
	EstimatedGB    *float64 `json:"estimatedGB"`
	LimitGB        float64  `json:"limitGB"`
	BudgetLeftGB   *float64 `json:"budgetLeftGB,omitempty"`
	WouldPass      bool     `json:"wouldPass"`
	Reason         string   `json:"reason,omitempty"`
	Hint           string   `json:"hint,omitempty"`
}

func (a *adapter) explainTool() tool.Tool {
	return tool.Define(tool.Schema{
		Name: "mc_explain_sql",
		Description: "Estimate how much a MaxCompute SQL statement would scan, without running it, and learn whether mc_run_sql would accept that. " +
			"It costs nothing. Call it before a query that may be large.",
		Output:  tool.OutputOf[explainResult](),
		Effect:  tool.Read,
		RunsSQL: true,
	}, func(in sqlArgs) (tool.Call, error) {
		s, call, err := a.prepare(in)
		call.Run = func(ctx context.Context) (tool.Result, error) { return a.explain(ctx, s) }
		return call, err
	})
}

func (a *adapter) explain(ctx context.Context, s statement) (tool.Result, error) {
	e, err := a.estimate(ctx, s)
	if err != nil {
		return tool.Result{}, a.explainRefusal(ctx, &quote{statement: s}, err)
	}
	out := explainResult{LimitGB: inGB(a.limits.PerCall)}
	if e.Known {
		out.EstimatedBytes, out.EstimatedGB = &e.Bytes, new(inGB(e.Bytes))
	}
	left := a.limits.Total - a.ledger.spent.Load()
	if a.limits.Total > 0 {
		out.BudgetLeftGB = new(inGB(left))
	}
	switch {
	case !e.Known:
		out.Reason = "The service gave no estimate."
	case e.Bytes > a.limits.PerCall:
		out.Reason = "The estimate is over the limit."
	case a.limits.Total > 0 && e.Bytes > left:
		out.Reason = "The estimate is over what is left of the total budget."
	default:
		out.WouldPass = true
		return tool.NewResult(out)
	}
	out.Hint = a.advice(ctx, s, e)
	return tool.NewResult(out)
}
