package sqlx

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/sluice/sluice/tool"
)

type statsResult struct {
	Connection string        `json:"connection"`
	Engine     tool.Dialect  `json:"engine"`
	TableCount int           `json:"tableCount"`
	ViewCount  *int          `json:"viewCount,omitempty"`
	SizeBytes  *int64        `json:"sizeBytes,omitempty"`
	Errors     []string      `json:"errors,omitempty"`
	Tables     []tableResult `json:"tables"`
}

type tableResult struct {
	Name      string `json:"name"`
	RowCount  *int64 `json:"rowCount,omitempty"`
	Estimated bool   `json:"estimated,omitempty"`
	SizeBytes *int64 `json:"sizeBytes,omitempty"`
	Error     string `json:"error,omitempty"`
}

func (a *adapter) statsTool() tool.Tool {
	return tool.Define(tool.Schema{
		Name: "sql_stats",
		Description: "Get a database's size, its number of tables, and the rows and size of each table, largest first. " +
			"A row count marked estimated may be far off; use sql_query with COUNT(*) for an exact one.",
		Output: tool.OutputOf[statsResult](),
		Effect: tool.Read,
	}, func(in target) (tool.Call, error) {
		return a.inspect(in, func(ctx context.Context, db *database) (tool.Result, error) { return db.stats(ctx) })
	})
}

func (db *database) stats(ctx context.Context) (tool.Result, error) {
	stats, err := db.Provider.Stats(ctx)
	if err != nil {
		return tool.Result{}, err
	}
	out := statsResult{Connection: db.Name, Engine: db.info.Dialect, TableCount: len(stats.Tables), SizeBytes: stats.Bytes, Errors: stats.Problems}
	if all, err := db.Provider.Tables(ctx, Filter{NoComments: true}); err != nil {
		out.Errors = append(out.Errors, "the views could not be counted: "+tool.AsError(err).Message)
	} else {
		out.ViewCount = new(len(slices.DeleteFunc(all, func(t Table) bool { return !t.isView() })))
	}
	for _, t := range stats.Tables {
		out.Tables = append(out.Tables, tableResult{t.String(), t.Rows, t.Rows != nil && !t.Exact, t.Bytes, t.Problem})
	}
	known := func(n *int64) int64 { return *cmp.Or(n, new(int64)) }
	slices.SortFunc(out.Tables, func(a, b tableResult) int {
		return cmp.Or(
			cmp.Compare(known(b.SizeBytes), known(a.SizeBytes)),
			cmp.Compare(known(b.RowCount), known(a.RowCount)),
			strings.Compare(a.Name, b.Name),
		)
	})
	return tool.NewResult(out)
}
