package main

import (
	"cmp"
	"context"
	"crypto/subtle"
	"encoding/json"
	"net/http"

	"github.com/sluice/sluice/maxcompute"
	"github.com/sluice/sluice/tool"
)

// request and reply are the gateway's own protocol. A real one has its own.
type request struct {
	Table                    maxcompute.TableName
	Query                    maxcompute.Query
	Partition, JobID, Cursor string
	Limit                    int
}

type reply struct {
	Error           string
	Probe           maxcompute.Probe
	Listing         maxcompute.Listing
	Table           maxcompute.Table
	Partitions      []string
	ScanBytes       *int64
	Job             maxcompute.Job
	Columns         []maxcompute.Column
	Partition, Next string
	More, Capped    bool
	// Rows holds bytes, or nil for NULL. JSON's own numbers would lose digits, and
	// its strings would lose binary values.
	Rows [][][]byte
}

var statuses = map[tool.Code]int{
	tool.InvalidArgument: http.StatusBadRequest,
	tool.Denied:          http.StatusForbidden,
	tool.NotFound:        http.StatusNotFound,
	tool.Unavailable:     http.StatusServiceUnavailable,
}

func (r reply) data() maxcompute.Data {
	data := maxcompute.Data{Columns: r.Columns, Rows: make([][]maxcompute.Value, len(r.Rows))}
	for i, row := range r.Rows {
		for _, cell := range row {
			data.Rows[i] = append(data.Rows[i], maxcompute.Value{Text: string(cell), Null: cell == nil})
		}
	}
	return data
}

func (r *reply) setData(data maxcompute.Data) {
	r.Columns, r.Rows = data.Columns, make([][][]byte, len(data.Rows))
	for i, row := range data.Rows {
		r.Rows[i] = make([][]byte, len(row))
		for j, v := range row {
			if !v.Null {
				r.Rows[i][j] = append([]byte{}, v.Text...)
			}
		}
	}
}

// simulate plays the gateway, with a warehouse in place of MaxCompute.
func simulate(warehouse maxcompute.Provider, token string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var in request
		var out reply
		err := json.NewDecoder(r.Body).Decode(&in)
		if subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+token)) != 1 {
			err = &tool.Error{Code: tool.Denied, Message: "the gateway does not accept this token"}
		}
		if err == nil {
			out, err = answer(r.Context(), warehouse, r.URL.Path, in)
		}
		if e := tool.AsError(err); e != nil {
			out.Error = e.Message
			w.WriteHeader(cmp.Or(statuses[e.Code], http.StatusInternalServerError))
		}
		_ = json.NewEncoder(w).Encode(out) // the client may have gone
	})
}

func answer(ctx context.Context, p maxcompute.Provider, path string, in request) (out reply, err error) {
	switch path {
	case "/whoami":
		out.Probe, err = p.Probe(ctx)
	case "/tables":
		out.Listing, err = p.Tables(ctx, in.Table.Project, in.Table.Schema)
	case "/describe":
		out.Table, err = p.Describe(ctx, in.Table)
	case "/partitions":
		out.Partitions, out.More, err = p.Partitions(ctx, in.Table, in.Limit)
	case "/sample":
		var sample maxcompute.Sample
		sample, err = p.Sample(ctx, in.Table, in.Partition, in.Limit)
		out.Partition = sample.Partition
		out.setData(sample.Data)
	case "/estimate":
		var estimate maxcompute.Estimate
		if estimate, err = p.Estimate(ctx, in.Query); estimate.Known {
			out.ScanBytes = &estimate.Bytes
		}
	case "/submit":
		out.Job, err = p.Submit(ctx, in.Query)
	case "/status":
		out.Job, err = p.Status(ctx, in.JobID)
	case "/result":
		var page maxcompute.Page
		page, err = p.Result(ctx, maxcompute.ResultRequest{JobID: in.JobID, Cursor: in.Cursor, Limit: in.Limit})
		out.Job, out.Next, out.Capped = page.Job, page.Next, page.Capped
		out.setData(page.Data)
	case "/cancel":
		out.Job, err = p.Cancel(ctx, in.JobID)
	default:
		err = tool.NotFound
	}
	return out, err
}
