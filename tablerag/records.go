package tablerag

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/sluice/sluice/internal/jsonx"
	"github.com/sluice/sluice/tool"
)

const (
	// A hit shows so many cells and characters of each, so that one wide row
	// does not crowd out the next.
	hitCells, hitChars = 40, 1000
	glimpseChars       = 120
	maxOtherRows       = 100
)

// clip shortens a long text, and reports whether it did.
func (c *Cell) clip(chars int) bool {
	if len(c.Value) <= chars || jsonx.Chars(c.Value) <= chars {
		return false
	}
	text, _ := jsonx.Unquote(c.Value)
	c.Value = jsonx.AppendClipped(nil, text, chars)
	return true
}

// abridge keeps the cells that matched and the first of the rest, and reports
// whether anything was lost.
func (r *Record) abridge() (lost bool) {
	r.Matched = r.Matched[:min(len(r.Matched), hitCells)]
	before, room := len(r.Cells), hitCells-len(r.Matched)
	r.Cells = slices.DeleteFunc(r.Cells, func(c Cell) bool {
		if slices.Contains(r.Matched, c.Cell) {
			return false
		}
		room--
		return room < 0
	})
	for i := range r.Cells {
		lost = r.Cells[i].clip(hitChars) || lost
	}
	return lost || len(r.Cells) < before
}

type searchArgs struct {
	Query string `json:"query" jsonschema:"Words, a name or an id to look for, in any language."`
	Table string `json:"table,omitempty" jsonschema:"Search only this table."`
	Limit *int   `json:"limit,omitempty" jsonschema:"Return at most this many rows: up to 200, by default 10."`
}

func (a *adapter) searchTool() tool.Tool {
	schema := a.schema("search_knowledge", fmt.Sprintf(
		"Search the rows, titles and notes of the spreadsheets. Each hit, best first, has its file, sheet, cells and the cells that matched, to cite. "+
			"It returns the best rows and not all, so count and add up with %squery.", a.Prefix))
	schema.Output = tool.OutputOf[tableShape[Record]]()
	return tool.New(schema, func(ctx context.Context, in searchArgs) (tool.Result, error) {
		limit, err := limitOf(in.Limit, 10)
		if err != nil {
			return tool.Result{}, err
		}
		if strings.TrimSpace(in.Query) == "" {
			return tool.Result{}, invalid(`argument "query" is empty`)
		}
		hits, err := a.provider.Search(ctx, in.Query, in.Table, limit)
		if err != nil {
			return tool.Result{}, a.explain(ctx, err, in.Table)
		}
		lost := false
		for i := range hits {
			lost = hits[i].abridge() || lost
		}
		result, err := tableOf(ctx, struct{}{}, hits)
		result.Truncated = result.Truncated || lost
		return result, err
	})
}

type recordArgs struct {
	tableArg
	Row    *int    `json:"row,omitempty" jsonschema:"The row's number on the sheet, such as 6 for cell C6."`
	Column string  `json:"column,omitempty" jsonschema:"In place of row: the name of a column to look in."`
	Value  *scalar `json:"value,omitempty" jsonschema:"With column: the whole value to look for."`
}

// scalar is declared as a string, since a portable schema allows one type, but
// it takes a number or boolean too.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	if text, ok := jsonx.Unquote(data); ok || data[0] == '[' || data[0] == '{' {
		*s = scalar(text)
		return json.Unmarshal(data, new(string))
	}
	*s = scalar(data)
	return nil
}

type lookedUp struct {
	Record
	// Matches counts the rows that have the value, and OtherRows names the next few.
	Matches   int   `json:"matches,omitempty"`
	OtherRows []int `json:"otherRows,omitempty"`
	Truncated bool  `json:"truncated,omitempty"`
}

// fit clips the longest texts until the cells take at most chars, since the
// bound would drop a long cell whole, and all those after it.
func (out *lookedUp) fit(chars int) {
	const perCell, besides = len(`{"cell":"","column":"","value":},`), 500
	size := func(longest int) (total int) {
		for _, c := range out.Cells {
			total += perCell + len(c.Cell) + len(c.Column) + min(jsonx.Chars(c.Value), longest)
		}
		return total
	}
	if chars -= besides + 8*len(out.OtherRows); size(chars) <= chars {
		return
	}
	longest := max(sort.Search(chars, func(n int) bool { return size(n+1) > chars }), glimpseChars)
	for i := range out.Cells {
		out.Truncated = out.Cells[i].clip(longest) || out.Truncated
	}
}

func (a *adapter) recordTool() tool.Tool {
	return tool.New(a.schema("get_record",
		"Get one row of a spreadsheet table, with the address of each cell that is not blank. Give row, or else column and value. "+
			"If several rows have the value, the first is returned, with their count and the next row numbers."),
		func(ctx context.Context, in recordArgs) (lookedUp, error) {
			out, err := a.lookUp(ctx, in)
			out.fit(a.MaxResultChars)
			return out, a.explain(ctx, err, in.Table)
		})
}

func (a *adapter) lookUp(ctx context.Context, in recordArgs) (out lookedUp, err error) {
	switch {
	case in.Row != nil && in.Column == "" && (in.Value == nil || *in.Value == ""):
		out.Record, err = a.provider.Record(ctx, in.Table, *in.Row)
		return out, err
	case in.Row != nil || in.Column == "" || in.Value == nil:
		return out, invalid(`give either "row", or both "column" and "value"`)
	}
	rows, total, err := a.provider.Lookup(ctx, in.Table, in.Column, string(*in.Value), 1+maxOtherRows)
	if err != nil {
		return out, err
	}
	if len(rows) == 0 {
		return out, &tool.Error{
			Code:    tool.NotFound,
			Message: fmt.Sprintf("no row has %.100q in the column %.100q", string(*in.Value), in.Column),
			Hint:    fmt.Sprintf("The whole value must match: write a number plainly, and a date as YYYY-MM-DD. %ssearch_knowledge finds a part of one.", a.Prefix),
		}
	}
	out.Matches, out.OtherRows, out.Truncated = total, rows[1:], total > len(rows)
	out.Record, err = a.provider.Record(ctx, in.Table, rows[0])
	return out, err
}
