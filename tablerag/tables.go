package tablerag

import (
	"context"
	"fmt"
	"strings"

	"github.com/sluice/sluice/bound"
	"github.com/sluice/sluice/internal/jsonx"
	"github.com/sluice/sluice/tool"
)

const maxLimit = 200

// limitOf checks the argument "limit".
func limitOf(limit *int, usual int) (int, error) {
	if limit == nil {
		return usual, nil
	}
	if *limit < 1 || *limit > maxLimit {
		return 0, invalid(`argument "limit" must be from 1 to %d`, maxLimit)
	}
	return *limit, nil
}

// tableOf collects rows under the fields of head, within the call's budget.
func tableOf[Head, Row any](ctx context.Context, head Head, rows []Row) (tool.Result, error) {
	body, err := jsonx.Marshal(head)
	if err != nil {
		return tool.Result{}, err
	}
	c := bound.NewCollector(ctx, body)
	for _, row := range rows {
		encoded, err := jsonx.Marshal(row)
		if err != nil {
			return tool.Result{}, err
		}
		if !c.Add(encoded) {
			break
		}
	}
	return c.Result()
}

// tableShape is the rendered form of a result from tableOf.
type tableShape[Row any] struct {
	Rows      []Row `json:"rows"`
	RowCount  int   `json:"rowCount"`
	Truncated bool  `json:"truncated"`
}

func (a *adapter) projectTool() tool.Tool {
	return tool.New(a.schema("get_project",
		"Get the name and size of the catalog of spreadsheets, and the files and sheets that were skipped, each with its reason. "+
			"Check what was skipped before saying that something is in no spreadsheet."),
		func(ctx context.Context, _ struct{}) (Project, error) { return a.provider.Project(ctx) })
}

type findArgs struct {
	Query  string `json:"query,omitempty" jsonschema:"A question or keywords, in any language. Leave it out to list every table."`
	Limit  *int   `json:"limit,omitempty" jsonschema:"Return at most this many tables: up to 200, by default 10 for a query and 50 for a list."`
	Offset int    `json:"offset,omitempty" jsonschema:"Skip this many tables, to get the next page."`
}

type found struct {
	// Total counts the tables on all pages.
	Total int `json:"total"`
}

func (a *adapter) findTool() tool.Tool {
	schema := a.schema("find_tables", fmt.Sprintf(
		"Find the spreadsheet tables that bear on a question, best first, by their file, sheet, title, header and cells. "+
			"Start here, then use %[1]sdescribe_table for a table's columns and %[1]squery to filter or add up its rows.", a.Prefix))
	schema.Output = tool.OutputOf[struct {
		found
		tableShape[Table]
	}]()
	return tool.New(schema, func(ctx context.Context, in findArgs) (tool.Result, error) {
		query, usual := strings.TrimSpace(in.Query), 10
		if query == "" {
			usual = 50
		}
		limit, err := limitOf(in.Limit, usual)
		if err != nil {
			return tool.Result{}, err
		}
		if in.Offset < 0 {
			return tool.Result{}, invalid(`argument "offset" must be 0 or more`)
		}
		page, total, err := a.provider.FindTables(ctx, query, in.Offset, limit)
		if err != nil {
			return tool.Result{}, err
		}
		for _, t := range page {
			if t.Matched != nil {
				t.Matched.clip(glimpseChars)
			}
		}
		result, err := tableOf(ctx, found{total}, page)
		result.Truncated = result.Truncated || in.Offset < total-len(page)
		return result, err
	})
}

type tableArg struct {
	Table string `json:"table" jsonschema:"The table's name, as the other tools give it."`
}

func (a *adapter) describeTool() tool.Tool {
	return tool.New(a.schema("describe_table",
		"Get a spreadsheet table's columns, with their types, nulls, range and frequent values, and its notes, totals and warnings. "+
			"Read it before writing SQL on the table."),
		func(ctx context.Context, in tableArg) (Description, error) {
			d, err := a.provider.Describe(ctx, in.Table)
			return d, a.explain(ctx, err, in.Table)
		})
}
