package maxcompute

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/sluice/sluice/bound"
	"github.com/sluice/sluice/tool"
)

const (
	// grace is how long a submission or a cancellation may outlast its call.
	grace = 30 * time.Second
	// A provider may wait for waitSlice between two reports of progress. One
	// that does not wait is asked at intervals from firstPause to longestPause.
	waitSlice    = 15 * time.Second
	firstPause   = 50 * time.Millisecond
	longestPause = 2 * time.Second
	// maxMisses is how many polls in a row may fail.
	maxMisses = 3
)

type runArgs struct {
	sqlArgs
	rowLimit
	Async bool `json:"async,omitempty" jsonschema:"Return the jobId at once, without waiting. Use it for a query that may take minutes."`
}

func (a *adapter) runTool() tool.Tool {
	effect, description := tool.Read, "Run one read-only MaxCompute SQL statement (SELECT, WITH, SHOW, DESC or EXPLAIN) and get its rows. "
	if a.AllowWrites {
		effect, description = tool.BySQL, "Run one MaxCompute SQL statement and get its rows. The user must approve anything but a plain read. "
	}
	run := tool.Define(tool.Schema{
		Name: "mc_run_sql",
		Description: description + fmt.Sprintf("Each run costs money by the bytes that it scans, and one estimated at over %s GB is refused, so filter on partition columns. "+
			"It returns %d rows unless maxRows (up to %d) says otherwise. For more, give the jobId to mc_job_result; never run the query again. "+
			"Decimals and very large integers come as exact strings.", formatGB(a.limits.PerCall), a.MaxPreviewRows, a.MaxRows),
		Output:  resultSchema,
		Effect:  effect,
		RunsSQL: true,
	}, func(in runArgs) (tool.Call, error) {
		s, call, sqlErr := a.prepare(in.sqlArgs)
		rows, rowsErr := a.rowsFor(in.rowLimit)
		call.Run = func(ctx context.Context) (tool.Result, error) {
			return a.run(bound.Tighten(ctx, bound.Budget{Rows: rows}), s.Query, in.Async)
		}
		return call, cmp.Or(sqlErr, rowsErr)
	})
	if !a.AllowWrites {
		return run
	}
	// A read goes to the provider as a read, so it needs nobody's approval.
	return tool.Annotate(func(call tool.Call) (tool.Call, error) {
		s, err := examine(call.Target, call.SQL)
		if s.Reads {
			call.Effect = tool.Read
		} else {
			call.Notes = []string{"A MaxCompute job cannot be rolled back."}
		}
		return call, err
	})(run)
}

func (a *adapter) run(ctx context.Context, q Query, async bool) (tool.Result, error) {
	quoteOf(ctx).started = true
	job, err := a.submit(ctx, q)
	if job.ID == "" {
		return tool.Result{}, unsubmitted(ctx, err)
	}
	a.ledger.add(job.ID)
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return tool.Result{}, a.abandon(ctx, job.ID, err)
	}
	if async {
		job.State = cmp.Or(job.State, Pending)
		return tool.NewResult(reportOn(job))
	}
	tool.Report(ctx, tool.Progress{Message: "Submitted job " + job.ID, Total: 100})
	page, err := a.await(ctx, job.ID)
	if err != nil && page.Job.State == Success {
		return tool.Result{}, unread(job.ID, err)
	} else if err != nil {
		return tool.Result{}, a.abandon(ctx, job.ID, err)
	}
	if err := checkOutcome(page.Job); err != nil {
		return tool.Result{}, err
	}
	result, err := a.preview(ctx, page, position{})
	if err != nil {
		return tool.Result{}, unread(job.ID, err)
	}
	return result, nil
}

// unread words a failure to return the rows of a job that succeeded.
func unread(jobID string, cause error) error {
	e := submitted(jobID, cause)
	e.Hint = "The job succeeded, so do not run the same SQL again; mc_job_result fetches or exports its rows. " + e.Hint
	return e
}

// submit outlasts ctx, since a submission that is cut short may leave a job
// running whose id nobody knows.
func (a *adapter) submit(ctx context.Context, q Query) (Job, error) {
	detached, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	stop := context.AfterFunc(ctx, func() {
		_ = sleep(detached, min(grace, a.Timeout)) // either way, the submission is over
		cancel()
	})
	defer stop()
	job, err := a.provider.Submit(detached, q)
	if errors.Is(err, context.Canceled) && ctx.Err() != nil {
		err = ctx.Err()
	}
	return job, err
}

// unsubmitted words a submission that gave no id, and tells the gate if it is
// sure that no job started.
func unsubmitted(ctx context.Context, err error) error {
	e := tool.AsError(cmp.Or(err, errors.New("the provider returned no job id")))
	if isRefusal(e) || e.Code == tool.InvalidArgument || e.Code == tool.NotFound || errors.Is(err, ErrNotSent) {
		quoteOf(ctx).started = false
		return e
	}
	e.Message = "submitting gave no job id, but a job may have started: " + e.Message
	e.Hint = "Do not run it again until the user has checked the project's jobs."
	return e
}

// await returns the first page once the job has ended. With an error, the page
// has the job's state if that is known.
func (a *adapter) await(ctx context.Context, jobID string) (Page, error) {
	request := ResultRequest{JobID: jobID, Limit: bound.BudgetOf(ctx).Rows, Wait: waitSlice}
	start, misses := time.Now(), 0
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		asked := time.Now()
		page, err := a.fetch(ctx, request)
		switch {
		case errors.Is(err, tool.Unavailable) && misses < maxMisses:
			misses++
		case errors.Is(err, tool.Failed) || errors.Is(err, tool.InvalidArgument) || errors.Is(err, tool.TooLarge):
			// The fault may be the job's, its rows' or only this poll's.
			job, statusErr := a.provider.Status(ctx, jobID)
			job.ID = jobID
			switch misses++; {
			case statusErr != nil:
				return Page{}, err
			case job.State == Failure || job.State == Cancelled:
				return Page{Job: job}, nil
			case job.State == Success || misses > maxMisses:
				return Page{Job: job}, err
			}
		case err != nil || page.Job.State.Ended():
			return page, err
		default:
			misses = 0
			message := fmt.Sprintf("Job %s is %s after %v", jobID, page.Job.State, time.Since(start).Round(time.Second))
			tool.Report(ctx, tool.Progress{Message: message, Done: page.Job.Progress, Total: 100})
		}
		if err := sleep(ctx, pause-time.Since(asked)); err != nil {
			return Page{}, err
		}
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err()
}

// abandon words a failure to follow a job, and cancels the job if its call was
// cancelled or timed out.
func (a *adapter) abandon(ctx context.Context, jobID string, cause error) error {
	e := submitted(jobID, cmp.Or(ctx.Err(), cause))
	if e.Code != tool.Timeout && e.Code != tool.Canceled {
		e.Hint = "The job may be running or finished, so do not run it again before mc_job_status tells. " + e.Hint
		return e
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), grace)
	defer cancel()
	switch job, err := a.provider.Cancel(ctx, jobID); {
	case err != nil:
		e.Message += ", and the job could not be cancelled: " + tool.AsError(err).Message
		e.Hint = "The job may still be running and costing money. Call mc_job_cancel."
	case job.State == Success:
		e.Message += ", but the job had already succeeded"
		e.Hint = "Do not run it again. mc_job_result has its rows."
	case job.State == Failure:
		e.Message += ", and the job has stopped"
		e.Hint = "mc_job_status may say why."
	default:
		e.Message += ", so the job was told to cancel"
		e.Hint = "mc_job_status confirms that it stopped. Run a long query with async: true."
	}
	return e
}

// submitted names the job in an error. That is never a refusal, which would
// return the job's scan to the budget.
func submitted(jobID string, err error) *tool.Error {
	e := tool.AsError(err)
	e.Message = "job " + jobID + ": " + e.Message
	if isRefusal(e) {
		e.Code, e.Err = tool.Failed, nil
	}
	return e
}
