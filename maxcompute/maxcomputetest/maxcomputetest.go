// Package maxcomputetest helps to test with package maxcompute and no account.
//
// [Warehouse] is a working provider that runs in process, for the tests of a
// program that uses the tools. [Run] is the conformance suite, for the tests of
// another provider: put the tables of [Fixture] behind it, most simply in a
// Warehouse that stands in for the service.
package maxcomputetest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/sluice/sluice/maxcompute"
)

// ruleTimeout leaves time for several jobs on a real service.
const ruleTimeout = 5 * time.Minute

type rule struct {
	// The explanation completes "a provider must".
	name, explanation string
	check             func(context.Context, maxcompute.Provider) error
}

var rules = []rule{
	{"probe", "say that it works, and in which project", checkProbe},
	{"tables", "list every table", checkTables},
	{"describe", "describe a table with its partition columns apart", checkDescribe},
	{"partitions", "list partitions from the first, and say if a limit cut them", checkPartitions},
	{"sample", "sample the newest partition or the one that is named", checkSample},
	{"not found", "report what does not exist as tool.NotFound", checkNotFound},
	{"estimate", "estimate a partition below its table, and a constant at zero", checkEstimate},
	{"no estimate", "tell a missing estimate from zero", checkNoEstimate},
	{"bad SQL", "fail to estimate SQL that does not compile", checkBadSQL},
	{"unmarked write", "refuse a write that is not marked as one with tool.Denied", checkUnmarkedWrite},
	{"write", "run a write that is marked as one", checkWrite},
	{"values", "keep every digit, NaN, byte and NULL", checkValues},
	{"SQL text", "pass SQL on as text, whatever it starts or ends with", checkText},
	{"empty result", "give the columns of a result that has no rows", checkEmpty},
	{"paging", "return each row once, in pages no larger than asked for", checkPaging},
	{"failed job", "report a job that failed as a state with a reason", checkFailedJob},
	{"cancel", "submit without waiting, and stop a job that is running", checkCancel},
	{"ended context", "return the context's error once it has ended", checkContext},
	{"concurrent calls", "keep the jobs of concurrent calls apart", checkConcurrent},
}

func (r rule) apply(ctx context.Context, p maxcompute.Provider) error {
	ctx, cancel := context.WithTimeout(ctx, ruleTimeout)
	defer cancel()
	if err := r.check(ctx, p); err != nil {
		return fmt.Errorf("%s: a provider must %s: %w", r.name, r.explanation, err)
	}
	return nil
}

// Run checks p, with a subtest for each rule that skip does not name. It creates
// and drops a table called sluice_written.
//
// A real service cannot be made to behave as the rules "no estimate" and
// "cancel" need, so skip those against one.
func Run(t *testing.T, p maxcompute.Provider, skip ...string) {
	t.Helper()
	for _, r := range rules {
		t.Run(r.name, func(t *testing.T) {
			if slices.Contains(skip, r.name) {
				t.SkipNow()
			}
			if err := r.apply(t.Context(), p); err != nil {
				t.Error(err)
			}
		})
	}
}

// Check is [Run] without a test. It returns an error for each rule that p
// breaks, joined with [errors.Join].
func Check(ctx context.Context, p maxcompute.Provider, skip ...string) error {
	var errs []error
	for _, r := range rules {
		if !slices.Contains(skip, r.name) {
			errs = append(errs, r.apply(ctx, p))
		}
	}
	return errors.Join(errs...)
}
