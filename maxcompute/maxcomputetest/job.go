package maxcomputetest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/sluice/sluice/maxcompute"
)

type job struct {
	id   string
	stop context.CancelFunc
	// The fields below are set when done is closed.
	done   chan struct{}
	ended  maxcompute.Job
	data   maxcompute.Data
	capped bool
}

func (j *job) status() maxcompute.Job {
	select {
	case <-j.done:
		return j.ended
	default:
		return maxcompute.Job{ID: j.id, State: maxcompute.Running, Progress: 50}
	}
}

// Submitted returns the queries that became jobs, in order.
func (w *Warehouse) Submitted() []maxcompute.Query {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.queries)
}

// Submit starts a goroutine, which outlives ctx as a real job would.
func (w *Warehouse) Submit(ctx context.Context, q maxcompute.Query) (maxcompute.Job, error) {
	p, err := w.plan(ctx, q)
	if err != nil {
		return maxcompute.Job{}, err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed {
		return maxcompute.Job{}, errors.New("the warehouse is closed")
	}
	w.queries = append(w.queries, q)
	ctx, stop := context.WithCancel(context.WithoutCancel(ctx))
	j := &job{id: fmt.Sprintf("simulated%06d", len(w.queries)), stop: stop, done: make(chan struct{})}
	w.jobs[j.id] = j
	w.running.Go(func() {
		defer close(j.done)
		defer stop()
		j.ended = maxcompute.Job{ID: j.id, State: maxcompute.Success, Progress: 100}
		switch err := w.run(ctx, j, p); {
		case err == nil:
			j.ended.ScannedBytes = p.estimate.Bytes
		case ctx.Err() != nil:
			j.ended.State = maxcompute.Cancelled
		default:
			j.ended.State, j.ended.Reason = maxcompute.Failure, err.Error()
		}
	})
	return maxcompute.Job{ID: j.id, State: maxcompute.Pending}, nil
}

func (w *Warehouse) run(ctx context.Context, j *job, p plan) (err error) {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(p.duration):
	}
	if p.writes {
		_, err = w.writer.ExecContext(ctx, p.sql)
		return err
	}
	j.data, err = w.query(ctx, p.sql)
	if limit := w.options.ResultCap; limit > 0 && len(j.data.Rows) > limit {
		j.data.Rows, j.capped = j.data.Rows[:limit], true
	}
	return err
}

func (w *Warehouse) job(ctx context.Context, id string) (*job, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	j, ok := w.jobs[id]
	if !ok && ctx.Err() == nil {
		return nil, notFound("job", id)
	}
	return j, ctx.Err()
}

// Status reports a job as running until it has ended.
func (w *Warehouse) Status(ctx context.Context, jobID string) (maxcompute.Job, error) {
	j, err := w.job(ctx, jobID)
	if err != nil {
		return maxcompute.Job{}, err
	}
	return j.status(), nil
}

// Cancel returns once the job has stopped.
func (w *Warehouse) Cancel(ctx context.Context, jobID string) (maxcompute.Job, error) {
	j, err := w.job(ctx, jobID)
	if err != nil {
		return maxcompute.Job{}, err
	}
	j.stop()
	<-j.done
	return j.ended, nil
}

// Result waits for as long as it is allowed to. The rows are the warehouse's
// own, so do not change them.
func (w *Warehouse) Result(ctx context.Context, r maxcompute.ResultRequest) (maxcompute.Page, error) {
	j, err := w.job(ctx, r.JobID)
	if err != nil {
		return maxcompute.Page{}, err
	}
	select {
	case <-ctx.Done():
		return maxcompute.Page{}, ctx.Err()
	case <-time.After(r.Wait):
	case <-j.done:
	}
	page := maxcompute.Page{Job: j.status()}
	if page.Job.State != maxcompute.Success {
		return page, nil
	}
	start, total := 0, len(j.data.Rows)
	if r.Cursor != "" {
		if start, err = strconv.Atoi(r.Cursor); err != nil || start < 0 || start > total {
			return maxcompute.Page{}, invalid("%q is not a cursor of this job", r.Cursor)
		}
	}
	end := start + min(max(r.Limit, 1), total-start)
	page.Columns, page.Rows, page.Total, page.Capped = j.data.Columns, j.data.Rows[start:end:end], int64(total), j.capped
	if page.More = end < total; page.More {
		page.Next = strconv.Itoa(end)
	}
	return page, nil
}
