package guard_test

import (
	"context"
	"errors"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/guard"
	"github.com/sluice/sluice/tool"
)

type estimator = func(context.Context, tool.Call) (guard.Estimate, error)

func estimates(e guard.Estimate, err error) estimator {
	return func(context.Context, tool.Call) (guard.Estimate, error) { return e, err }
}

func costs(bytes int64) estimator {
	return estimates(guard.Estimate{Bytes: bytes, Known: true, Hint: "Name a partition."}, nil)
}

func TestCostFailsClosed(t *testing.T) {
	limits := guard.CostLimits{PerCall: 1 << 30}
	p := &plain{}
	for want, estimate := range map[string]estimator{
		"too_costly: the call did not run: it would scan about 1.50 TiB, over the limit of 1.00 GiB": costs(3 << 39),
		"too_costly: the call did not run: there is no estimate of its cost":                         estimates(guard.Estimate{}, nil),
		"no estimate":                      costs(-1),
		"estimating its cost failed: oops": estimates(guard.Estimate{Known: true}, errors.New("oops")),
		"not_found: no table":              estimates(guard.Estimate{}, &tool.Error{Code: tool.NotFound, Message: "no table"}),
		"panicked":                         func(context.Context, tool.Call) (guard.Estimate, error) { panic("oops") },
	} {
		require.ErrorContains(t, invoke(t.Context(), guard.Cost(limits, estimate)(p), `{}`), want)
	}
	assert.Equal(t, "Name a partition.", tool.AsError(invoke(t.Context(), guard.Cost(limits, costs(1<<30+1))(p), `{}`)).Hint)
	assert.Zero(t, p.runs.Load())

	for _, bytes := range []int64{0, 1 << 30} {
		require.NoError(t, invoke(t.Context(), guard.Cost(limits, costs(bytes))(p), `{}`))
	}
}

func TestTotalIsSharedAndHoldsUnderARace(t *testing.T) {
	p := &plain{}
	subject, runs := ours(tool.Read)
	tools := tool.Set{p, subject}.With(guard.Cost(guard.CostLimits{PerCall: 10, Total: 55}, costs(10)))
	var wg sync.WaitGroup
	for i := range 40 {
		wg.Go(func() { _ = invoke(t.Context(), tools[i%2], sql("SELECT 1")) })
	}
	wg.Wait()
	assert.EqualValues(t, 5, p.runs.Load()+runs.Load())
	assert.ErrorContains(t, invoke(t.Context(), tools[0], `{}`), "5 bytes is left of the total budget of 55 bytes")
}

func TestOnlyRefusedCallsAreRefunded(t *testing.T) {
	for code, refunded := range map[tool.Code]bool{tool.Denied: true, tool.NeedsApproval: true, tool.TooCostly: true, tool.Timeout: false, tool.Failed: false} {
		cost := guard.Cost(guard.CostLimits{PerCall: 10, Total: 10}, costs(10))
		fails := tool.Intercept(func(context.Context, tool.Call) (tool.Result, error) { return tool.Result{}, code })
		require.ErrorIs(t, invoke(t.Context(), tool.Wrap(&plain{}, cost, fails), `{}`), code)
		assert.Equal(t, refunded, invoke(t.Context(), cost(&plain{}), `{}`) == nil, code)
	}
}

func TestCostPanicsOnInvalidLimits(t *testing.T) {
	assert.Panics(t, func() { guard.Cost(guard.CostLimits{}, costs(0)) })
	assert.Panics(t, func() { guard.Cost(guard.CostLimits{PerCall: 1, Total: -1}, costs(0)) })
}
