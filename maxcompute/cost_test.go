package maxcompute_test

import (
	"context"
	"errors"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/maxcompute"
	"github.com/sluice/sluice/tool"
)

// estimating is a provider with one answer to every estimate.
type estimating struct {
	maxcompute.Provider
	estimate maxcompute.Estimate
	err      error
}

func (e estimating) Estimate(context.Context, maxcompute.Query) (maxcompute.Estimate, error) {
	return e.estimate, e.err
}

func TestRefusalTeaches(t *testing.T) {
	w := warehouse(t)
	tools := toolsOn(t, w, maxcompute.Options{})
	const sql = "WITH o AS (SELECT * FROM odps_demo.sluice_orders) SELECT * FROM o JOIN default.sluice_values v ON v.id = o.id"
	_, err := invoke(t.Context(), tools, "mc_run_sql", args{"sql": sql, "async": true})
	require.ErrorIs(t, err, tool.TooCostly)
	e := tool.AsError(err)
	assert.Contains(t, e.Message, "about 30.00 GiB, over the limit of 10.00 GiB")
	assert.Contains(t, e.Hint, "odps_demo.sluice_orders is partitioned by dt, region. default.sluice_values has no partitions.")
	assert.Regexp(t, `"estimatedGB":30,"limitGB":10,"wouldPass":false,.*partitioned by dt`, call(tools, "mc_explain_sql", args{"sql": sql}))
	assert.Contains(t, call(tools, "mc_run_sql", args{"sql": sql, "force": true}), "invalid_argument")
	assert.Empty(t, w.Submitted())
}

func TestGateFailsClosed(t *testing.T) {
	w := warehouse(t)
	for name, p := range map[string]estimating{
		"over":     {estimate: maxcompute.Estimate{Bytes: 10<<30 + 1, Known: true}},
		"missing":  {},
		"negative": {estimate: maxcompute.Estimate{Bytes: -1, Known: true}},
		"failed":   {estimate: maxcompute.Estimate{Known: true}, err: errors.New("no")},
	} {
		p.Provider = w
		tools := toolsOn(t, p, maxcompute.Options{})
		assert.Regexp(t, `too_costly.*partitioned by dt.*limit is 10 GB`, call(tools, "mc_run_sql", args{"sql": oneDay}), name)
		assert.NotContains(t, call(tools, "mc_explain_sql", args{"sql": oneDay}), `"wouldPass":true`, name)
	}
	fullScan := estimating{Provider: w, err: &tool.Error{Code: tool.InvalidArgument, Message: "full scan with all partitions"}}
	assert.Regexp(t, `invalid_argument.*partitioned by dt`, call(toolsOn(t, fullScan, maxcompute.Options{}), "mc_run_sql", args{"sql": oneDay}))
	assert.Empty(t, w.Submitted())

	atLimit := estimating{Provider: w, estimate: maxcompute.Estimate{Bytes: 10 << 30, Known: true}}
	assert.Equal(t, "success", ask(t, toolsOn(t, atLimit, maxcompute.Options{}), "mc_run_sql", args{"sql": oneDay}).Status)
}

func TestStatementsThatScanNothingNeedNoEstimate(t *testing.T) {
	tools := toolsOn(t, estimating{Provider: warehouse(t)}, maxcompute.Options{})
	for _, sql := range []string{"SHOW TABLES", "desc sluice_orders", "-- why\nEXPLAIN SELECT * FROM sluice_orders"} {
		assert.NotEmpty(t, ask(t, tools, "mc_run_sql", args{"sql": sql}).Rows, sql)
	}
	assert.Contains(t, call(tools, "mc_run_sql", args{"sql": "EXPLAIN ANALYZE SELECT * FROM sluice_orders"}), "too_costly")
}

func TestBudgetIsExactUnderConcurrentCalls(t *testing.T) {
	w := warehouse(t)
	tools := toolsOn(t, estimating{Provider: w, estimate: maxcompute.Estimate{Bytes: 9 << 30, Known: true}}, maxcompute.Options{TotalScanGB: 50})
	var wg sync.WaitGroup
	for i := range 40 {
		wg.Go(func() { call(tools, "mc_explain_sql", args{"sql": oneDay}) })
		wg.Go(func() { call(tools, "mc_run_sql", args{"sql": oneDay, "async": i%2 == 0}) })
	}
	wg.Wait()
	assert.Len(t, w.Submitted(), 5)
	assert.Contains(t, call(tools, "mc_explain_sql", args{"sql": oneDay}), `"budgetLeftGB":5,"wouldPass":false`)
	assert.NotEmpty(t, ask(t, tools, "mc_run_sql", args{"sql": "SHOW TABLES"}).Rows)
}

func TestOnlyAJobThatNeverStartedIsRefunded(t *testing.T) {
	p := &faulty{Provider: warehouse(t)}
	tools := toolsOn(t, p, maxcompute.Options{TotalScanGB: 10})
	for code, err := range map[string]error{
		"denied": tool.Denied, "invalid_argument": tool.InvalidArgument, "not_found": tool.NotFound,
		"unavailable": &tool.Error{Code: tool.Unavailable, Err: maxcompute.ErrNotSent},
	} {
		p.submit = func(maxcompute.Job) (maxcompute.Job, error) { return maxcompute.Job{}, err }
		assert.Contains(t, call(tools, "mc_run_sql", args{"sql": oneDay}), `"code":"`+code+`"`)
		assert.Contains(t, call(tools, "mc_explain_sql", args{"sql": oneDay}), `"budgetLeftGB":10,"wouldPass":true`, code)
	}

	p.submit, p.resultErrors = nil, []error{tool.Denied}
	assert.Contains(t, call(tools, "mc_run_sql", args{"sql": oneDay}), `"code":"failed","message":"job simulated`)
	assert.Contains(t, call(tools, "mc_run_sql", args{"sql": oneDay}), "left of the total budget")
}

func TestJobThatMayHaveStartedStaysCharged(t *testing.T) {
	lost := func(maxcompute.Job) (maxcompute.Job, error) { return maxcompute.Job{}, tool.Unavailable }
	tools := toolsOn(t, &faulty{Provider: warehouse(t), submit: lost}, maxcompute.Options{TotalScanGB: 10})
	assert.Contains(t, call(tools, "mc_run_sql", args{"sql": oneDay}), "may have started")
	assert.Contains(t, call(tools, "mc_run_sql", args{"sql": oneDay}), "left of the total budget")
}
