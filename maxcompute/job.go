package maxcompute

import (
	"cmp"
	"context"

	"github.com/sluice/sluice/maxcompute/internal/safe"
	"github.com/sluice/sluice/tool"
)

type onJob struct {
	JobID string `json:"jobId" jsonschema:"The jobId that mc_run_sql returned."`
}

// jobReport is what the model learns of a job.
type jobReport struct {
	JobID        string `json:"jobId"`
	Status       State  `json:"status"`
	Progress     *int   `json:"progress,omitempty"`
	Reason       string `json:"reason,omitempty"`
	Logview      string `json:"logview,omitempty"`
	ScannedBytes int64  `json:"scannedBytes,omitempty"`
	Hint         string `json:"hint,omitempty"`
}

func reportOn(job Job) jobReport {
	r := jobReport{JobID: job.ID, Status: job.State, Reason: safe.Redact(job.Reason), Logview: safe.Redact(job.Logview), ScannedBytes: job.ScannedBytes}
	switch {
	case job.State == Success:
		r.Progress, r.Hint = new(100), "mc_job_result has the rows."
	case !job.State.Ended():
		r.Progress, r.Hint = &job.Progress, "The job has not ended. Call mc_job_status later, then mc_job_result. Do not run the query again."
	}
	return r
}

// checkOutcome fails for a job that ended without a result.
func checkOutcome(job Job) error {
	switch job.State {
	case Failure:
		return &tool.Error{
			Code:    tool.Failed,
			Message: "job " + job.ID + " failed: " + cmp.Or(job.Reason, "no reason was given, so it may have been stopped"),
			Hint:    "Each run costs money, so correct the cause before running it again.",
		}
	case Cancelled:
		return &tool.Error{Code: tool.Failed, Message: "job " + job.ID + " was cancelled, and has no result", Hint: "Ask the user before running it again."}
	}
	return nil
}

func (a *adapter) statusTool() tool.Tool {
	return jobTool(tool.Schema{
		Name:        "mc_job_status",
		Description: "Get a MaxCompute job's status (pending, running, success, failure or cancelled), progress and Logview link. It does not wait, and costs nothing.",
		Effect:      tool.Read,
	}, func(ctx context.Context, jobID string) (jobReport, error) {
		job, err := a.provider.Status(ctx, jobID)
		job.ID = jobID
		return reportOn(job), err
	})
}

func (a *adapter) cancelTool() tool.Tool {
	return jobTool(tool.Schema{
		Name:        "mc_job_cancel",
		Description: "Stop a MaxCompute job that is still running. The user must approve this for a job that mc_run_sql did not start here.",
		Effect:      tool.Write,
	}, func(ctx context.Context, jobID string) (jobReport, error) {
		job, err := a.provider.Cancel(ctx, jobID)
		job.ID = jobID
		r := reportOn(job)
		switch {
		case !job.State.Ended():
			r.Progress, r.Hint = nil, "The job was told to cancel. mc_job_status confirms that it stopped."
		case job.State != Cancelled:
			r.Hint = "The job had already ended, so nothing was cancelled."
		}
		return r, err
	})
}

// markOwn shows the guards that stopping one of the tool set's own jobs changes
// nothing of anybody else's.
func (a *adapter) markOwn(call tool.Call) (tool.Call, error) {
	if a.ledger.owns(call.Target) {
		call.Effect = tool.Read
	} else {
		call.Notes = []string{"This job was not submitted by these tools since they started, and may be somebody else's."}
	}
	return call, nil
}

func jobTool(schema tool.Schema, act func(context.Context, string) (jobReport, error)) tool.Tool {
	schema.Output = tool.OutputOf[jobReport]()
	return tool.Define(schema, func(in onJob) (tool.Call, error) {
		return tool.Call{Target: in.JobID, Interruptible: true, Run: func(ctx context.Context) (tool.Result, error) {
			report, err := act(ctx, in.JobID)
			if err != nil {
				return tool.Result{}, err
			}
			return tool.NewResult(report)
		}}, safe.JobID(in.JobID)
	})
}
