package maxcompute

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sluice/sluice/tool"
)

// maxc reads a result from its first row for every page, so pages are as large
// as memory allows: the first is a probe, and the rest are sized from it.
const (
	firstPageRows = 2000
	pageBytes     = 14 << 20
	// cellBytes is about what a cell takes beyond its name and its text.
	cellBytes = 48
	// itemBytes is about what indentation adds to an item of a nested value.
	itemBytes = 20
)

func (a *adapter) checkExport(in resultArgs) error {
	switch {
	case a.ExportDir == "":
		return &tool.Error{Code: tool.Denied, Message: "exporting is switched off", Hint: "Tell the user to set exportDir, or page through the rows with cursor."}
	case in.Cursor != "":
		return &tool.Error{Code: tool.InvalidArgument, Message: "an export has every row, so it takes no cursor", Hint: "Leave out cursor."}
	}
	return checkFileName(in.ExportFile)
}

func (a *adapter) export(ctx context.Context, jobID, name string) (tool.Result, error) {
	name = filepath.FromSlash(name)
	if err := checkVacant(a.ExportDir, name); err != nil {
		return tool.Result{}, err
	}
	pages := pager{adapter: a, jobID: jobID, size: firstPageRows}
	page, err := pages.next(ctx)
	if err != nil {
		return tool.Result{}, err
	}
	if page.Job.State != Success {
		report := reportOn(page.Job)
		report.Hint = "Nothing was exported. " + report.Hint
		return tool.NewResult(report)
	}
	var head resultHead
	err = createFile(a.ExportDir, name, func(w io.Writer) (err error) {
		head, err = pages.copyTo(ctx, w, formatOf(name)(page.Columns), page)
		return err
	})
	if err != nil {
		e := tool.AsError(err)
		e.Message = "nothing was exported: " + e.Message
		return tool.Result{}, e
	}
	head.ExportFile = filepath.Join(a.ExportDir, name)
	return finish(head, head.Capped)
}

// pager walks through a whole result.
type pager struct {
	*adapter
	jobID string
	at    position
	size  int
}

// next returns a page without the rows that an earlier one had.
func (p *pager) next(ctx context.Context) (Page, error) {
	page, err := p.fetch(ctx, p.at.request(p.jobID, p.size))
	for errors.Is(err, tool.TooLarge) && p.size > 1 {
		p.size = max(p.size/8, 1)
		page, err = p.fetch(ctx, p.at.request(p.jobID, p.size))
	}
	if err = cmp.Or(err, checkOutcome(page.Job)); err != nil {
		return Page{}, err
	}
	if page.More && page.Next != "" && page.Next == p.at.cursor {
		return Page{}, errors.New("the service returned the same cursor twice")
	}
	rows, err := p.at.rowsIn(page)
	p.at, page.Rows = p.at.after(page, len(rows)), rows
	if len(rows) > 0 {
		p.size = max(pageBytes/(page.weight()/len(rows)+1), 1)
	}
	return page, err
}

// weight is about how many bytes the rows take on their way here, as indented
// JSON in which all but ASCII is escaped.
func (d Data) weight() int {
	bytes, kinds := 0, kindsOf(d.Columns)
	for _, c := range d.Columns {
		bytes += (len(c.Name) + cellBytes) * len(d.Rows)
	}
	for _, row := range d.Rows {
		for i, v := range row {
			bytes += len(v.Text) + 2*(len(v.Text)-utf8.RuneCountInString(v.Text))
			if kinds[i] == kindNested || kinds[i] == kindJSON {
				bytes += itemBytes * (strings.Count(v.Text, ",") + 2*strings.Count(v.Text, "[") + 2*strings.Count(v.Text, "{"))
			}
		}
	}
	return bytes
}

// copyTo writes page and all that follow it.
func (p *pager) copyTo(ctx context.Context, file io.Writer, f format, page Page) (resultHead, error) {
	w := bufio.NewWriterSize(file, 256<<10)
	whole := Page{Job: page.Job, Columns: page.Columns}
	var count int64
	line := f.header(nil)
	_, _ = w.Write(line) // Flush reports a failure
	for {
		for _, row := range page.Rows {
			line = f.row(line[:0], row)
			_, _ = w.Write(line)
		}
		if err := w.Flush(); err != nil {
			return resultHead{}, err
		}
		count += int64(len(page.Rows))
		whole.absorb(page)
		tool.Report(ctx, tool.Progress{Message: fmt.Sprintf("Exported %d rows", count), Done: int(count), Total: int(whole.Total)})
		if !page.More {
			break
		}
		page.Rows = nil // so that two pages are not held at once
		var err error
		if page, err = p.next(ctx); err != nil {
			return resultHead{}, err
		}
		if page.Job.State != Success || len(page.Rows) > 0 && !slices.Equal(page.Columns, whole.Columns) {
			return resultHead{}, errors.New("the result changed between two pages")
		}
	}
	whole.settle(count)
	head := headOf(whole)
	head.Exported = &count
	return head, nil
}

// absorb keeps what other says of the whole result.
func (p *Page) absorb(other Page) {
	p.Total, p.Capped = max(p.Total, other.Total), p.Capped || other.Capped
	for _, note := range other.Notes {
		if !slices.Contains(p.Notes, note) {
			p.Notes = append(p.Notes, note)
		}
	}
}
