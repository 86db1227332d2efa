package guard

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync"

	"github.com/sluice/sluice/tool"
)

// CostLimits caps the bytes that calls may scan.
type CostLimits struct {
	// PerCall is the most for one call. It must be positive.
	PerCall int64
	// Total is the most for all calls together. Zero means no such limit.
	Total int64
}

// Estimate is what a call is expected to scan.
type Estimate struct {
	Bytes int64
	// Known tells a true zero from a missing estimate.
	Known bool
	// Hint says how the call could scan less. It is used if the call is refused.
	Hint string
}

// Cost runs a call only if estimate succeeds with a known figure within limits,
// and otherwise fails with [tool.TooCostly]. An estimator's own [tool.Error]
// is passed on instead, since it knows better what is wrong.
//
// The total is shared by all the tools that the returned middleware wraps. A
// call is charged before it runs, and refunded if it is then refused: that is,
// if it fails with [tool.Denied], [tool.NeedsApproval] or [tool.TooCostly].
// Cost panics on invalid limits.
func Cost(limits CostLimits, estimate func(context.Context, tool.Call) (Estimate, error)) tool.Middleware {
	if limits.PerCall <= 0 || limits.Total < 0 {
		panic(fmt.Sprintf("guard.Cost: invalid limits %+v", limits))
	}
	m := &meter{limits: limits}
	return judge(func(ctx context.Context, call tool.Call) (tool.Result, error) {
		e, err := estimate(ctx, call)
		if err != nil {
			if failure := tool.AsError(err); failure.Code != tool.Failed {
				return tool.Result{}, failure
			}
			return tool.Result{}, tooCostly(e, err, "estimating its cost failed: %s", tool.AsError(err).Message)
		}
		if err := m.charge(e); err != nil {
			return tool.Result{}, err
		}
		result, err := call.Run(ctx)
		if errors.Is(err, tool.NeedsApproval) || errors.Is(err, tool.Denied) || errors.Is(err, tool.TooCostly) {
			m.refund(e)
		}
		return result, err
	})
}

type meter struct {
	limits CostLimits
	mu     sync.Mutex
	spent  int64
}

func (m *meter) charge(e Estimate) error {
	if !e.Known || e.Bytes < 0 {
		return tooCostly(e, nil, "there is no estimate of its cost")
	}
	if e.Bytes > m.limits.PerCall {
		return tooCostly(e, nil, "it would scan about %s, over the limit of %s", size(e.Bytes), size(m.limits.PerCall))
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if left := m.limits.Total - m.spent; m.limits.Total > 0 && e.Bytes > left {
		return tooCostly(e, nil, "it would scan about %s, and %s is left of the total budget of %s", size(e.Bytes), size(left), size(m.limits.Total))
	}
	m.spent += e.Bytes
	return nil
}

func (m *meter) refund(e Estimate) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.spent -= e.Bytes
}

func tooCostly(e Estimate, cause error, format string, args ...any) error {
	return &tool.Error{Code: tool.TooCostly, Message: "the call did not run: " + fmt.Sprintf(format, args...), Hint: e.Hint, Err: cause}
}

func size(bytes int64) string {
	const units = "KMGTPE"
	if bytes < 1024 {
		return strconv.FormatInt(bytes, 10) + " bytes"
	}
	n, unit := float64(bytes)/1024, 0
	for ; n >= 1024; n /= 1024 {
		unit++
	}
	return fmt.Sprintf("%.2f %ciB", n, units[unit])
}
