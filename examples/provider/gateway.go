package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"

	"github.com/sluice/sluice/maxcompute"
	"github.com/sluice/sluice/tool"
)

// Gateway is a provider for a company's own HTTP service in front of MaxCompute.
// It only carries requests: the guards, the cost gate, the bounds, the value
// rules and the export all come from the tools.
type Gateway struct {
	URL, Token string
	Client     *http.Client
}

var _ maxcompute.Provider = Gateway{}

const maxReplyBytes = 64 << 20

// post sends a request once. A submission that was retried could be billed twice.
func (g Gateway) post(ctx context.Context, path string, in request) (out reply, err error) {
	body, err := json.Marshal(in)
	if err != nil {
		return out, err
	}
	r, err := http.NewRequestWithContext(ctx, http.MethodPost, g.URL+path, bytes.NewReader(body))
	if err != nil {
		return out, err
	}
	r.Header.Set("Authorization", "Bearer "+g.Token)
	response, err := g.Client.Do(r)
	if err != nil {
		return out, cmp.Or(ctx.Err(), error(&tool.Error{Code: tool.Unavailable, Message: "the gateway cannot be reached", Err: err}))
	}
	defer response.Body.Close()
	if err := json.NewDecoder(io.LimitReader(response.Body, maxReplyBytes)).Decode(&out); err != nil {
		return reply{}, cmp.Or(ctx.Err(), fmt.Errorf("the gateway answered %s, with no reply that can be read", response.Status))
	}
	if response.StatusCode != http.StatusOK {
		return out, &tool.Error{Code: codeOf(response.StatusCode), Message: out.Error}
	}
	return out, nil
}

func codeOf(status int) tool.Code {
	for code, s := range statuses {
		if s == status {
			return code
		}
	}
	return tool.Failed
}

// Tables lists a project's tables.
func (g Gateway) Tables(ctx context.Context, project, schema string) (maxcompute.Listing, error) {
	r, err := g.post(ctx, "/tables", request{Table: maxcompute.TableName{Project: project, Schema: schema}})
	return r.Listing, err
}

// Describe returns a table's definition.
func (g Gateway) Describe(ctx context.Context, name maxcompute.TableName) (maxcompute.Table, error) {
	r, err := g.post(ctx, "/describe", request{Table: name})
	return r.Table, err
}

// Partitions returns a table's first partitions.
func (g Gateway) Partitions(ctx context.Context, name maxcompute.TableName, limit int) (partitions []string, more bool, err error) {
	r, err := g.post(ctx, "/partitions", request{Table: name, Limit: limit})
	return r.Partitions, r.More, err
}

// Sample reads some rows.
func (g Gateway) Sample(ctx context.Context, name maxcompute.TableName, partition string, limit int) (maxcompute.Sample, error) {
	r, err := g.post(ctx, "/sample", request{Table: name, Partition: partition, Limit: limit})
	return maxcompute.Sample{Data: r.data(), Partition: r.Partition}, err
}

// Estimate keeps a missing figure apart from zero, which the cost gate relies on.
func (g Gateway) Estimate(ctx context.Context, q maxcompute.Query) (maxcompute.Estimate, error) {
	r, err := g.post(ctx, "/estimate", request{Query: q})
	if err != nil || r.ScanBytes == nil {
		return maxcompute.Estimate{}, err
	}
	return maxcompute.Estimate{Bytes: *r.ScanBytes, Known: true}, nil
}

// Submit starts a job, and keeps its id even if the gateway also reports an error.
func (g Gateway) Submit(ctx context.Context, q maxcompute.Query) (maxcompute.Job, error) {
	r, err := g.post(ctx, "/submit", request{Query: q})
	return r.Job, err
}

// Status reports on a job.
func (g Gateway) Status(ctx context.Context, jobID string) (maxcompute.Job, error) {
	r, err := g.post(ctx, "/status", request{JobID: jobID})
	return r.Job, err
}

// Result never waits, so the tools poll it.
func (g Gateway) Result(ctx context.Context, in maxcompute.ResultRequest) (maxcompute.Page, error) {
	r, err := g.post(ctx, "/result", request{JobID: in.JobID, Cursor: in.Cursor, Limit: in.Limit})
	return maxcompute.Page{Job: r.Job, Data: r.data(), More: r.Next != "", Next: r.Next, Capped: r.Capped}, err
}

// Cancel stops a job.
func (g Gateway) Cancel(ctx context.Context, jobID string) (maxcompute.Job, error) {
	r, err := g.post(ctx, "/cancel", request{JobID: jobID})
	return r.Job, err
}

// Probe checks the token.
func (g Gateway) Probe(ctx context.Context) (maxcompute.Probe, error) {
	r, err := g.post(ctx, "/whoami", request{})
	return r.Probe, err
}
