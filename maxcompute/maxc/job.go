package maxc

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sluice/sluice/internal/lazy"
	"github.com/sluice/sluice/internal/sqltext"
	"github.com/sluice/sluice/maxcompute"
	"github.com/sluice/sluice/maxcompute/internal/safe"
	"github.com/sluice/sluice/tool"
)

// onSQL runs a command that takes SQL. Only a write gets --force, so maxc's own
// check stands behind the guard for everything else.
func (p *Provider) onSQL(ctx context.Context, q maxcompute.Query, command ...string) (*reply, error) {
	flags, err := p.scope(q.Project, "")
	if err != nil {
		return &reply{}, err
	}
	if strings.Contains(q.SQL, "]]>") {
		return &reply{}, &tool.Error{Code: tool.Denied, Message: "SQL that holds ]]> would be changed on its way to the service"}
	}
	if q.Write {
		flags = append(flags, "--force")
	}
	return p.call(ctx, sqltext.TerminateJob(q.SQL), slices.Concat(command, []string{"--stdin"}, flags)...)
}

// Estimate uses query cost, the one command that tells no estimate from zero.
func (p *Provider) Estimate(ctx context.Context, q maxcompute.Query) (maxcompute.Estimate, error) {
	r, err := p.onSQL(ctx, q, "query", "cost")
	if err != nil {
		return maxcompute.Estimate{}, err
	}
	figure := string(r.Data.Analysis.Bytes)
	if n, err := strconv.ParseInt(figure, 10, 64); err == nil && n >= 0 {
		return maxcompute.Estimate{Bytes: n, Known: true}, nil
	}
	if f, err := strconv.ParseFloat(figure, 64); err == nil && f >= 0 {
		return maxcompute.Estimate{Bytes: int64(min(math.Ceil(f), 1<<62)), Known: true}, nil
	}
	return maxcompute.Estimate{}, nil
}

// Submit avoids the interactive mode, whose jobs may be impossible to cancel.
func (p *Provider) Submit(ctx context.Context, q maxcompute.Query) (maxcompute.Job, error) {
	r, err := p.onSQL(ctx, q, "job", "submit", "--no-mcqa")
	job := r.job(r.jobID())
	job.State = cmp.Or(job.State, maxcompute.Pending)
	if err == nil && job.ID == "" {
		err = errors.New("maxc returned no job id")
	}
	return job, err
}

func (r *reply) jobID() string {
	return cmp.Or(r.Metadata.JobID, r.Data.JobID, r.Data.Job.ID, r.Error.InstanceID)
}

func (r *reply) job(id string) maxcompute.Job {
	j := r.Data.Job
	job := maxcompute.Job{
		ID: id, State: cmp.Or(j.State, j.Observed), Progress: int(j.Progress),
		Logview: safe.Redact(cmp.Or(j.Logview, r.Metadata.Logview)), ScannedBytes: int64(r.Metadata.Scanned),
	}
	if job.State == maxcompute.Failure {
		job.Reason = safe.Redact(cmp.Or(j.Reason, r.Error.Message))
	}
	return job
}

// onJob names no project at first, since maxc remembers each job's and rejects
// any other. A job that it does not know may be in the configured project.
func (p *Provider) onJob(ctx context.Context, command, id string, flags ...string) (*reply, error) {
	if err := safe.JobID(id); err != nil {
		return nil, err
	}
	args := append([]string{"job", command, id}, flags...)
	r, err := p.call(ctx, "", args...)
	if p.options.Project != "" && (errors.Is(err, tool.NotFound) || errors.Is(err, tool.Denied)) {
		if r, err := p.call(ctx, "", append(args, "--project="+p.options.Project)...); err == nil {
			return r, nil
		}
	}
	return r, err
}

// Status tells a job that failed from a poll that did.
func (p *Provider) Status(ctx context.Context, jobID string) (maxcompute.Job, error) {
	r, err := p.onJob(ctx, "status", jobID)
	if err != nil {
		return maxcompute.Job{}, err
	}
	job := r.job(jobID)
	job.State = cmp.Or(job.State, maxcompute.Pending)
	return job, nil
}

// Cancel returns the state that maxc saw after its request.
func (p *Provider) Cancel(ctx context.Context, jobID string) (maxcompute.Job, error) {
	r, err := p.onJob(ctx, "cancel", jobID)
	if err != nil {
		return maxcompute.Job{}, err
	}
	job := r.job(jobID)
	if job.State = cmp.Or(job.State, maxcompute.Running); r.Data.Job.Cancelled {
		job.State = maxcompute.Cancelled
	}
	return job, nil
}

// Result lets maxc do the waiting, which saves a process for each poll.
func (p *Provider) Result(ctx context.Context, request maxcompute.ResultRequest) (maxcompute.Page, error) {
	if err := safe.Line("cursor", request.Cursor); err != nil {
		return maxcompute.Page{}, err
	}
	if seconds := int(min(request.Wait, p.options.Timeout/2) / time.Second); seconds > 0 && request.Cursor == "" {
		// Waiting returns 100 rows, whatever was wanted.
		page, err := p.page(ctx, request, "wait", count("--timeout", seconds))
		enough := page.Columns != nil && (!page.More || len(page.Rows) == request.Limit)
		if err == nil && (enough || page.Job.State != maxcompute.Success) || err != nil && !errors.Is(err, tool.TooLarge) {
			return page, err
		}
	}
	flags := []string{count("--max-rows", request.Limit)}
	if request.Cursor != "" {
		flags = append(flags, "--cursor="+request.Cursor)
	}
	return p.page(ctx, request, "result", flags...)
}

func (p *Provider) page(ctx context.Context, request maxcompute.ResultRequest, command string, flags ...string) (maxcompute.Page, error) {
	r, err := p.onJob(ctx, command, request.JobID, flags...)
	if err != nil {
		if r != nil && r.Error.Code == "JOB_TIMEOUT" {
			return maxcompute.Page{Job: maxcompute.Job{ID: request.JobID, State: maxcompute.Running}}, nil
		}
		return maxcompute.Page{}, err
	}
	page := maxcompute.Page{Job: r.job(request.JobID)}
	if r.Status == "success" {
		page.Job.State = cmp.Or(page.Job.State, maxcompute.Success)
	}
	page.Job.State = cmp.Or(page.Job.State, maxcompute.Running)
	if page.Job.State != maxcompute.Success || r.Data.Result == nil {
		return page, nil
	}
	if page.Data, err = r.data(r.Data.Result); err != nil {
		return maxcompute.Page{}, err
	}
	page.Total = max(r.Data.Result.Total, 0)
	if page.More = r.Data.Pagination.HasMore; page.More {
		page.Next = r.Data.Pagination.Next
	}
	noteCap(&page, r.Hints.Warnings)
	if limit := max(request.Limit, 1); len(page.Rows) > limit {
		page.Rows, page.More, page.Next = page.Rows[:limit], true, ""
	}
	restoreBinary(&page.Data, fromTextOrHex)
	return page, nil
}

var mentionsCap = lazy.Regexp(`(^|[^\w,.])10,?000($|[^\w,.]|[,.]($|\D))`)

// noteCap looks for the figure in a warning, which is the only sign of the cap.
// A warning that a page of that size has more after it holds the figure too.
func noteCap(page *maxcompute.Page, warnings []string) {
	warned := slices.ContainsFunc(warnings, mentionsCap().MatchString)
	switch {
	case !warned, page.More && len(page.Rows) == safe.ServiceCap:
	case 0 < page.Total && page.Total < safe.ServiceCap:
		page.Notes = append(page.Notes, "The service caps this project's results at 10000 rows. This one has fewer.")
	default:
		page.Capped = true
	}
}
