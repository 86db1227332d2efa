package maxctest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sluice/sluice/maxcompute"
	"github.com/sluice/sluice/tool"
)

// tablesPerPage is far below any --limit, so that a client must follow cursors.
const tablesPerPage = 3

func (s *Server) answer(ctx context.Context, run Run) Reply {
	if slices.Contains(run.Args, "--version") {
		return Reply{Stdout: "maxc 0.9.9\n"}
	}
	a, err := parse(run.Args)
	if err != nil {
		return Failure("ARGUMENT_ERROR", err.Error())
	}
	probe, err := s.service.Probe(ctx)
	e := &envelope{status: "success", metadata: object{"project": cmp.Or(a.flags["--project"], probe.Project)}}
	switch group, _, _ := strings.Cut(a.command, " "); {
	case err != nil:
	case group == "auth":
		e.data = object{"identity": object{"authenticated": true, "validation_status": "verified", "principal_display": probe.User, "project": probe.Project}}
	case a.has("--stdin"):
		err = s.query(ctx, a, run.Stdin, e)
	case group == "job" && e.metadata["project"] != probe.Project:
		return Failure("VALIDATION_ERROR", "the job belongs to another project")
	case group == "job":
		err = s.job(ctx, a, e)
	default:
		err = s.catalog(ctx, a, e)
	}
	if err == nil {
		return e.reply()
	}
	failure := tool.AsError(err)
	switch {
	case failure.Code == tool.NotFound:
		return Failure("NOT_FOUND", failure.Message)
	case failure.Code == tool.Denied:
		return Failure("WRITE_OPERATION_REQUIRES_FORCE", "This needs --force.")
	case failure.Code == tool.InvalidArgument && a.has("--stdin"):
		return Failure("SQL_ERROR", "ODPS-0130161:"+failure.Message)
	case failure.Code == tool.InvalidArgument:
		return Failure("VALIDATION_ERROR", failure.Message)
	}
	return Failure("BACKEND_CONNECTION_ERROR", failure.Message)
}

func (s *Server) catalog(ctx context.Context, a arguments, e *envelope) error {
	name := maxcompute.TableName{Project: a.flags["--project"], Schema: a.flags["--schema"], Name: a.positional}
	switch a.command {
	case "meta list-tables":
		listing, err := s.service.Tables(ctx, name.Project, name.Schema)
		start := min(a.count("--cursor", 0), len(listing.Tables))
		end := min(start+min(a.count("--limit", tablesPerPage), tablesPerPage), len(listing.Tables))
		tables, page := []object{}, object{"total": end - start, "has_more": end < len(listing.Tables), "offset": start}
		for _, table := range listing.Tables[start:end] {
			tables = append(tables, object{"table_name": table, "schema_name": nil, "qualified_name": table, "table_type": "TABLE"})
		}
		if end < len(listing.Tables) {
			page["next_cursor"] = strconv.Itoa(end)
		}
		e.data = object{"tables": tables, "pagination": page}
		return err
	case "meta partitions":
		partitions, _, err := s.service.Partitions(ctx, name, a.count("--limit", 100))
		e.data = object{"table": object{"table_name": name.Name}, "partitions": partitions}
		return err
	case "data sample":
		sample, err := s.service.Sample(ctx, name, a.flags["--partition"], a.count("--rows", 5))
		e.data = object{"sample": object{"applied_partition": strings.ReplaceAll(sample.Partition, "'", ""), "rows": rowsOf(sample.Data, latin1), "schema": sample.Columns}}
		return err
	}
	t, err := s.service.Describe(ctx, name)
	preview, _ := s.service.Sample(ctx, name, "", 2) // without it, there is none
	columns := slices.Concat(t.Columns, t.PartitionColumns)
	e.data = object{"table": object{
		"table_name": t.Name, "description": t.Comment, "table_type": map[bool]string{false: "TABLE", true: "VIRTUAL_VIEW"}[t.View],
		"size_mb": math.Round(float64(t.Bytes)/(1<<20)*100) / 100, "row_count": nil, "columns": columns, "schema": columns,
		"partition_columns": t.PartitionColumns, "sample_preview": rowsOf(preview.Data, latin1), "extra_metadata": object{"lifecycle": -1},
	}}
	return err
}

var (
	// maxc takes a statement that starts so for a write.
	oddStart = regexp.MustCompile(`(?i)^\s*(FROM\b|\()`)
	// PyODPS adds a semicolon to the last line, even if that ends in a comment.
	lostSemicolon = regexp.MustCompile(`[^;\s]\s+-- [^\n']*\s*$`)
)

func (s *Server) query(ctx context.Context, a arguments, sql string, e *envelope) error {
	q := maxcompute.Query{Project: a.flags["--project"], SQL: sql, Write: a.has("--force")}
	switch {
	case !q.Write && oddStart.MatchString(sql):
		return tool.Denied
	case lostSemicolon.MatchString(sql):
		return &tool.Error{Code: tool.InvalidArgument, Message: "Parse exception - unexpected end of input"}
	case a.command == "query cost":
		estimate, err := s.service.Estimate(ctx, q)
		analysis := object{"estimated_input_size_bytes": nil}
		if e.data = (object{"analysis": analysis}); estimate.Known {
			analysis["estimated_input_size_bytes"] = estimate.Bytes
		}
		return err
	case !a.has("--no-mcqa"):
		return errors.New("the job would be interactive, and impossible to cancel")
	}
	job, err := s.service.Submit(ctx, q)
	e.status, e.data = "pending", object{"job_id": job.ID}
	e.metadata["job_id"], e.metadata["logview"] = job.ID, logview(job.ID)
	return err
}

func logview(id string) string {
	return "https://logview.example.com/logview/?p=odps_demo&i=" + id + "&token=" + Token
}

func (s *Server) job(ctx context.Context, a arguments, e *envelope) (err error) {
	var page maxcompute.Page
	e.metadata["job_id"], e.metadata["logview"] = a.positional, logview(a.positional)
	switch a.command {
	case "job cancel":
		before, _ := s.service.Status(ctx, a.positional) // Cancel reports the same failure
		_, err = s.service.Cancel(ctx, a.positional)
		e.data = object{"job": object{"cancelled": false, "cancel_requested": !before.State.Ended(), "already_terminal": before.State.Ended(), "job_status": before.State}}
		return err
	case "job status":
		page.Job, err = s.service.Status(ctx, a.positional)
	default:
		request := maxcompute.ResultRequest{JobID: a.positional, Cursor: a.flags["--cursor"], Limit: a.count("--max-rows", 100)}
		if a.command == "job wait" {
			request.Wait = time.Duration(a.count("--timeout", 300)) * time.Second
		}
		page, err = s.service.Result(ctx, request)
	}
	job := page.Job
	e.data = object{"job": object{"job_id": job.ID, "status": job.State, "progress": job.Progress, "failure_reason": job.Reason, "logview": logview(job.ID)}}
	switch {
	case !job.State.Ended():
		e.status = "pending"
	case job.State == maxcompute.Failure:
		e.status, e.failure = "failure", object{"code": "EXECUTION_FAILED", "message": job.Reason, "logview": logview(job.ID)}
	case job.State == maxcompute.Success && a.command != "job status":
		e.metadata["bytes_scanned"] = job.ScannedBytes
		e.data = object{
			"result":     object{"rows": rowsOf(page.Data, textOrHex), "schema": page.Columns, "row_count": page.Total},
			"pagination": object{"has_more": page.More, "next_cursor": page.Next},
		}
		if page.More {
			e.warnings = append(e.warnings, fmt.Sprintf("Only %d rows are included.", len(page.Rows)))
		}
		if page.Capped {
			e.warnings = append(e.warnings, "The project is protected, so at most 10000 rows can be read.")
		}
	}
	return err
}
