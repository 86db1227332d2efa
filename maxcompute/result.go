package maxcompute

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/sluice/sluice/bound"
	"github.com/sluice/sluice/internal/jsonx"
	"github.com/sluice/sluice/maxcompute/internal/safe"
	"github.com/sluice/sluice/tool"
)

const (
	cappedNote = "The service capped this result, so the query has more rows than can be fetched. Aggregate in SQL, or query in parts."
	atCapNote  = "The result has exactly 10000 rows. Unless the query asked for that, the service may have capped it."
)

type resultArgs struct {
	onJob
	rowLimit
	Cursor     string `json:"cursor,omitempty" jsonschema:"The nextCursor of an earlier result of this job."`
	ExportFile string `json:"exportFile,omitempty" jsonschema:"Write every row to this new file instead of returning rows: a relative name that ends in .csv or .jsonl."`
}

// resultHead is the fields of a job's table other than its rows.
type resultHead struct {
	jobReport
	TotalRows  int64    `json:"totalRows,omitempty"`
	Capped     bool     `json:"capped,omitempty"`
	NextCursor string   `json:"nextCursor,omitempty"`
	ExportFile string   `json:"exportFile,omitempty"`
	Exported   *int64   `json:"exportedRows,omitempty"`
	Notes      []string `json:"notes,omitempty"`
	Columns    []string `json:"columns"`
}

var resultSchema = tool.OutputOf[struct {
	resultHead
	tableTail
}]()

func headOf(page Page) resultHead {
	head := resultHead{
		JobID: page.Job.ID, Status: page.Job.State, ScannedBytes: page.Job.ScannedBytes,
		TotalRows: page.Total, Capped: page.Capped, Notes: redactAll(page.Notes), Columns: namesOf(page.Columns),
	}
	if page.Capped {
		head.Notes = append(head.Notes, cappedNote)
	} else if page.Total == safe.ServiceCap {
		head.Notes = append(head.Notes, atCapNote)
	}
	return head
}

func (a *adapter) resultTool() tool.Tool {
	return tool.Define(tool.Schema{
		Name: "mc_job_result",
		Description: "Get the rows of a MaxCompute job that has succeeded, a page at a time, or export all of them to a file. " +
			"It does not wait, and scans nothing again.",
		Output: resultSchema,
		Effect: tool.Read,
	}, func(in resultArgs) (tool.Call, error) {
		rows, rowsErr := a.rowsFor(in.rowLimit)
		from, cursorErr := parsePosition(in.Cursor)
		call := tool.Call{Target: in.JobID, Interruptible: true, Run: func(ctx context.Context) (tool.Result, error) {
			return a.result(bound.Tighten(ctx, bound.Budget{Rows: rows}), in.JobID, from)
		}}
		var exportErr error
		if in.ExportFile != "" {
			exportErr = a.checkExport(in)
			call.Run = func(ctx context.Context) (tool.Result, error) { return a.export(ctx, in.JobID, in.ExportFile) }
		}
		return call, cmp.Or(safe.JobID(in.JobID), rowsErr, cursorErr, exportErr)
	})
}

func (a *adapter) result(ctx context.Context, jobID string, from position) (tool.Result, error) {
	page, err := a.fetch(ctx, from.request(jobID, bound.BudgetOf(ctx).Rows))
	if err = cmp.Or(err, checkOutcome(page.Job)); err != nil {
		return tool.Result{}, err
	}
	if page.Job.State != Success {
		return tool.NewResult(reportOn(page.Job))
	}
	return a.preview(ctx, page, from)
}

// fetch gives each page the whole timeout, so that an export may take longer.
func (a *adapter) fetch(ctx context.Context, r ResultRequest) (Page, error) {
	ctx, cancel := context.WithTimeout(ctx, a.Timeout)
	defer cancel()
	page, err := a.provider.Result(ctx, r)
	if err != nil {
		return Page{}, err
	}
	page.Job.ID = r.JobID
	return page, page.check()
}

// preview makes a table of a page that was fetched at from. Its cursor names
// the first row that the table lacks, wherever the budget cut it.
func (a *adapter) preview(ctx context.Context, page Page, from position) (tool.Result, error) {
	rows, err := from.rowsIn(page)
	if err != nil {
		return tool.Result{}, err
	}
	if from.cursor == "" && !page.More {
		page.settle(int64(len(page.Rows)))
	}
	head := headOf(page)
	// The cursor depends on how many rows fit, so room is kept for the longest.
	head.NextCursor = position{maxSkip, from.cursor}.String()
	if next := from.after(page, len(rows)).String(); charsOf(next) > charsOf(head.NextCursor) {
		head.NextCursor = next
	}
	result, err := collect(ctx, head, Data{Columns: page.Columns, Rows: rows})
	if err != nil {
		return tool.Result{}, err
	}
	head.NextCursor = ""
	if page.More || len(result.Rows) < len(rows) {
		head.NextCursor = from.after(page, len(result.Rows)).String()
	}
	result.Truncated = result.Truncated || page.More || page.Capped
	result.Body, err = jsonx.Marshal(head)
	return result, err
}

// settle takes in the count of all the rows that could be fetched. The service
// may give no total, or count rows that it then withholds without saying so.
func (p *Page) settle(count int64) {
	p.Capped, p.Total = p.Capped || count < p.Total, max(p.Total, count)
}

// maxSkip is more rows than any one page holds.
const maxSkip = 10_000_000

// position is a row of a result: so many rows after a provider's cursor.
type position struct {
	skip   int
	cursor string
}

func (p position) String() string { return strconv.Itoa(p.skip) + ":" + p.cursor }

func parsePosition(text string) (position, error) {
	if text == "" {
		return position{}, nil
	}
	digits, cursor, found := strings.Cut(text, ":")
	skip, err := strconv.Atoi(digits)
	if !found || err != nil || skip < 0 || skip > maxSkip || safe.Line("cursor", cursor) != nil {
		return position{}, &tool.Error{
			Code:    tool.InvalidArgument,
			Message: fmt.Sprintf("cursor must be the nextCursor of an earlier result, not %.100q", text),
			Hint:    "Leave it out to start at the first row.",
		}
	}
	return position{skip, cursor}, nil
}

func (p position) request(jobID string, rows int) ResultRequest {
	return ResultRequest{JobID: jobID, Cursor: p.cursor, Limit: p.skip + rows}
}

// rowsIn returns the rows from p on, of a page that was fetched at p.
func (p position) rowsIn(page Page) ([][]Value, error) {
	rows := page.Rows[min(p.skip, len(page.Rows)):]
	if len(rows) == 0 && page.More && (page.Next == "" || page.Next == p.cursor) {
		return nil, errors.New("the service says that more rows exist, but returns none of them")
	}
	return rows, nil
}

// after returns the position that follows the first n of those rows.
func (p position) after(page Page, n int) position {
	if left := p.skip + n - len(page.Rows); left >= 0 && page.Next != "" {
		return position{left, page.Next}
	}
	return position{p.skip + n, p.cursor}
}
