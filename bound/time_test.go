package bound_test

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/bound"
	"github.com/sluice/sluice/tool"
)

// waits returns a tool's body that fails with report once its context ends.
func waits(report func(context.Context) error) plain {
	return func(ctx context.Context) (tool.Result, error) {
		<-ctx.Done()
		return tool.Result{}, report(ctx)
	}
}

func sleeps(context.Context) (tool.Result, error) {
	time.Sleep(time.Hour)
	return tool.Result{}, nil
}

func TestTimeout(t *testing.T) {
	const late = "the call did not finish in time"
	own := func(code tool.Code) plain {
		return waits(func(context.Context) error { return &tool.Error{Code: code, Message: "rolled back", Hint: "Own hint."} })
	}
	for name, c := range map[string]struct {
		subject     tool.Tool
		error, hint string
		took        time.Duration
	}{
		"read":          {ours(true, waits(context.Context.Err)), "timeout: " + late + " (the limit is 1s)", "Ask for less", time.Second},
		"write":         {waits(context.Context.Err), "timeout: " + late + " (the limit is 1s)", "outcome is unknown", time.Second},
		"cause":         {waits(context.Cause), "timeout: " + late + " (the limit is 1s)", "outcome is unknown", time.Second},
		"own account":   {own(tool.Timeout), "timeout: rolled back (the limit is 1s)", "Own hint.", time.Second},
		"other failure": {own(tool.Failed), "failed: rolled back", "Own hint.", time.Second},
		"deaf":          {plain(sleeps), "timeout: " + late + ", and may still be running (the limit is 1s)", "outcome is unknown", 1250 * time.Millisecond},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				start := time.Now()
				_, err := run(c.subject, bound.Timeout(time.Minute), bound.Timeout(time.Second))
				require.EqualError(t, err, c.error)
				assert.Contains(t, tool.AsError(err).Hint, c.hint)
				assert.Equal(t, c.took, time.Since(start))
				time.Sleep(time.Hour)
			})
		})
	}
}

func TestTimeoutKeepsALateSuccess(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, err := run(waits(func(context.Context) error { return nil }), bound.Timeout(time.Second))
		assert.NoError(t, err)
	})
}

func TestTimeoutTellsCancellationApart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(time.Second, cancel)
		_, err := bound.Timeout(time.Minute)(plain(sleeps)).Invoke(ctx, nil)
		require.ErrorIs(t, err, tool.Canceled)
		time.Sleep(time.Hour)
	})
}

func TestConcurrencyIsSharedAcrossTools(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var started atomic.Int32
		work := plain(func(ctx context.Context) (tool.Result, error) { started.Add(1); return sleeps(ctx) })
		tools := tool.Set{work, ours(false, work)}.With(bound.Concurrency(2))
		var wg sync.WaitGroup
		for i := range 6 {
			wg.Go(func() {
				_, err := run(tools[i%2])
				assert.NoError(t, err)
			})
		}
		synctest.Wait()
		assert.EqualValues(t, 2, started.Load())

		// One stuck call cannot hold up later ones for longer than their timeout.
		_, err := run(tools[0], bound.Timeout(time.Second))
		require.ErrorIs(t, err, tool.Timeout)
		require.ErrorContains(t, err, "did not start")
		wg.Wait()
		assert.EqualValues(t, 6, started.Load())
	})
}

func TestPanicFreesItsSlot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		subject := tool.Wrap(plain(func(context.Context) (tool.Result, error) { panic("oops") }), bound.Timeout(time.Second), bound.Concurrency(1))
		for range 2 {
			_, err := run(subject)
			assert.ErrorIs(t, err, tool.Failed)
		}
	})
}
