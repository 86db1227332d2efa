package maxcompute_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/guard"
	"github.com/sluice/sluice/maxcompute"
	"github.com/sluice/sluice/tool"
)

const slow = "SELECT * FROM sluice_slow"

// faulty spoils the answers of a provider.
type faulty struct {
	maxcompute.Provider
	submit       func(maxcompute.Job) (maxcompute.Job, error)
	resultErrors []error
	cancelError  error
}

func (f *faulty) Submit(ctx context.Context, q maxcompute.Query) (maxcompute.Job, error) {
	job, err := f.Provider.Submit(ctx, q)
	if f.submit == nil {
		return job, err
	}
	return f.submit(job)
}

func (f *faulty) Result(ctx context.Context, r maxcompute.ResultRequest) (_ maxcompute.Page, err error) {
	if len(f.resultErrors) == 0 {
		return f.Provider.Result(ctx, r)
	}
	err, f.resultErrors = f.resultErrors[0], f.resultErrors[1:]
	return maxcompute.Page{}, err
}

func (f *faulty) Cancel(ctx context.Context, id string) (maxcompute.Job, error) {
	if f.cancelError != nil {
		return maxcompute.Job{}, f.cancelError
	}
	return f.Provider.Cancel(ctx, id)
}

var first = args{"jobId": "simulated000001"}

func TestAsyncJob(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tools := toolsOn(t, warehouse(t), maxcompute.Options{ExportDir: t.TempDir()})
		assert.Equal(t, reply{JobID: "simulated000001", Status: "pending"}, ask(t, tools, "mc_run_sql", args{"sql": slow, "async": true}))
		assert.Equal(t, reply{JobID: "simulated000001", Status: "running"}, ask(t, tools, "mc_job_result", first))
		assert.Contains(t, call(tools, "mc_job_result", args{"jobId": first["jobId"], "exportFile": "a.csv"}), "Nothing was exported")
		time.Sleep(2 * time.Hour)
		assert.Equal(t, "success", ask(t, tools, "mc_job_status", first).Status)
		assert.Contains(t, call(tools, "mc_job_cancel", first), "nothing was cancelled")
		assert.Contains(t, call(tools, "mc_job_result", first), `"rows":[[1]]`)
	})
}

func TestTimeoutCancelsTheJobAfterReportingProgress(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := warehouse(t)
		tools := toolsOn(t, w, maxcompute.Options{Timeout: 20 * time.Second})
		var reports []string
		_, err := invoke(tool.WithProgress(t.Context(), func(p tool.Progress) { reports = append(reports, p.Message) }), tools, "mc_run_sql", args{"sql": slow})
		require.ErrorIs(t, err, tool.Timeout)
		assert.ErrorContains(t, err, "job simulated000001")
		assert.Equal(t, []string{"Estimating the scan", "Submitted job simulated000001", "Job simulated000001 is running after 15s"}, reports)
		assert.Equal(t, "cancelled", ask(t, tools, "mc_job_status", first).Status)
		assert.Contains(t, call(tools, "mc_job_result", first), "was cancelled")
		assert.Len(t, w.Submitted(), 1)
	})
}

func TestCallCancelledDuringSubmission(t *testing.T) {
	for _, async := range []bool{false, true} {
		ctx, cancel := context.WithCancel(t.Context())
		p := &faulty{Provider: warehouse(t), submit: func(job maxcompute.Job) (maxcompute.Job, error) { cancel(); return job, nil }}
		tools := toolsOn(t, p, maxcompute.Options{})
		_, err := invoke(ctx, tools, "mc_run_sql", args{"sql": slow, "async": async})
		assert.ErrorIs(t, err, tool.Canceled)
		assert.Equal(t, "cancelled", ask(t, tools, "mc_job_status", first).Status)
	}
}

func TestJobThatCannotBeCancelledIsReported(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tools := toolsOn(t, &faulty{Provider: warehouse(t), cancelError: errors.New("down")}, maxcompute.Options{})
		assert.Regexp(t, `"timeout".*could not be cancelled: down.*may still be running`, call(tools, "mc_run_sql", args{"sql": slow}))
	})
}

func TestFaultsNeverCauseASecondSubmission(t *testing.T) {
	down := error(tool.Unavailable)
	for want, p := range map[string]*faulty{
		`"rows":[[1]]`:                  {resultErrors: []error{down, down, down}},
		"job simulated000001: unavail":  {resultErrors: []error{down, down, down, down}},
		"job simulated000001: reset":    {submit: func(job maxcompute.Job) (maxcompute.Job, error) { return job, errors.New("reset") }},
		"a job may have started: reset": {submit: func(maxcompute.Job) (maxcompute.Job, error) { return maxcompute.Job{}, errors.New("reset") }},
	} {
		synctest.Test(t, func(t *testing.T) {
			w := warehouse(t)
			p.Provider = w
			assert.Contains(t, call(toolsOn(t, p, maxcompute.Options{}), "mc_run_sql", args{"sql": "SELECT 1"}), want)
			assert.Len(t, w.Submitted(), 1)
		})
	}
}

func TestFailedJob(t *testing.T) {
	tools := toolsOn(t, warehouse(t), maxcompute.Options{})
	assert.Contains(t, call(tools, "mc_run_sql", args{"sql": "SELECT YEAR('x')"}), `job simulated000001 failed: \"x\" is not a date`)
	assert.Contains(t, call(tools, "mc_job_status", first), `"status":"failure","reason"`)
}

func TestOnlyOwnJobsAreCancelledWithoutApproval(t *testing.T) {
	w := warehouse(t)
	mine, other := toolsOn(t, w, maxcompute.Options{}), toolsOn(t, w, maxcompute.Options{})
	a, b := ask(t, mine, "mc_run_sql", args{"sql": slow, "async": true}), ask(t, other, "mc_run_sql", args{"sql": slow, "async": true})
	assert.Equal(t, "cancelled", ask(t, mine.With(guard.ReadOnly()), "mc_job_cancel", args{"jobId": a.JobID}).Status)

	theirs := args{"jobId": b.JobID}
	assert.Equal(t, "running", ask(t, mine, "mc_job_status", theirs).Status)
	assert.Contains(t, call(mine, "mc_job_cancel", theirs), "needs_approval")
	assert.Equal(t, "running", ask(t, mine, "mc_job_status", theirs).Status)
	var asked []string
	assert.Equal(t, "cancelled", ask(t, approving(mine, &asked), "mc_job_cancel", theirs).Status)
	assert.Contains(t, asked[0], "somebody else's")
}

func TestTokensFromAnyProviderAreRemoved(t *testing.T) {
	const link = "https://logview/?i=1&token=SECRET"
	p := &faulty{Provider: warehouse(t), resultErrors: []error{errors.New(link)}}
	p.submit = func(job maxcompute.Job) (maxcompute.Job, error) {
		job.Logview, job.Reason = link, link
		return job, nil
	}
	tools := toolsOn(t, p, maxcompute.Options{})
	for _, async := range []bool{true, false} {
		text := call(tools, "mc_run_sql", args{"sql": "SELECT 1", "async": async})
		assert.Contains(t, text, `https://logview/?i=1"`)
		assert.NotContains(t, text, "SECRET")
	}
}

// lateEstimate answers just as its call is cancelled.
type lateEstimate struct {
	maxcompute.Provider
	cancel func()
}

func (l lateEstimate) Estimate(ctx context.Context, q maxcompute.Query) (maxcompute.Estimate, error) {
	defer l.cancel()
	return l.Provider.Estimate(ctx, q)
}

func TestCallCancelledBeforeSubmissionCostsNothing(t *testing.T) {
	w := warehouse(t)
	ctx, cancel := context.WithCancel(t.Context())
	tools := toolsOn(t, lateEstimate{w, cancel}, maxcompute.Options{TotalScanGB: 10})
	_, err := invoke(ctx, tools, "mc_run_sql", args{"sql": oneDay})
	require.ErrorIs(t, err, tool.Canceled)
	assert.Empty(t, w.Submitted())
	assert.Equal(t, "success", ask(t, tools, "mc_run_sql", args{"sql": oneDay}).Status)
}

func TestFailedPollAsksWhatBecameOfTheJob(t *testing.T) {
	odd := error(&tool.Error{Code: tool.Failed, Message: "odd", Hint: "Use aliases."})
	for _, c := range []struct {
		sql, want string
		errors    []error
	}{
		{slow, `"status":"success"`, []error{odd, odd, odd}},
		{slow, `odd","hint":"The job may be running`, []error{odd, odd, odd, odd}},
		{"SELECT YEAR('x')", "is not a date", []error{odd, odd, odd, odd}},
		{"SELECT 1", `odd","hint":"The job succeeded.*Use aliases`, []error{odd, odd, odd, odd}},
	} {
		synctest.Test(t, func(t *testing.T) {
			w := warehouse(t)
			tools := toolsOn(t, &faulty{Provider: w, resultErrors: c.errors}, maxcompute.Options{Timeout: 24 * time.Hour})
			assert.Regexp(t, c.want, call(tools, "mc_run_sql", args{"sql": c.sql}))
			assert.Len(t, w.Submitted(), 1)
		})
	}
}
