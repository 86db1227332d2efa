package maxcompute

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/sluice/sluice/bound"
	"github.com/sluice/sluice/internal/jsonx"
	"github.com/sluice/sluice/maxcompute/internal/safe"
	"github.com/sluice/sluice/tool"
)

// maxListed is how many tables one call lists.
const maxListed = 500

type listArgs struct {
	inProject
	Prefix string `json:"prefix,omitempty" jsonschema:"Only tables whose name starts with this, in any letter case."`
	Schema string `json:"schema,omitempty" jsonschema:"The schema, in a project that has schemas."`
	Offset int    `json:"offset,omitempty" jsonschema:"The nextOffset of an earlier call."`
}

type listResult struct {
	Project string   `json:"project,omitempty"`
	Tables  []string `json:"tables"`
	// Total counts the tables that match, on all pages.
	Total      int      `json:"total"`
	NextOffset int      `json:"nextOffset,omitempty"`
	Notes      []string `json:"notes,omitempty"`
}

func (a *adapter) listTool() tool.Tool {
	return tool.Define(tool.Schema{
		Name:        "mc_list_tables",
		Description: "List the tables and views of a MaxCompute project by name. It costs nothing. A long list gives a nextOffset; a prefix narrows it.",
		Output:      tool.OutputOf[listResult](),
		Effect:      tool.Read,
	}, func(in listArgs) (tool.Call, error) {
		err := cmp.Or(safe.Name("project", in.Project), safe.Name("schema", in.Schema), checkOffset(in.Offset))
		return tool.Call{Target: in.Project, Interruptible: true, Run: func(ctx context.Context) (tool.Result, error) { return a.list(ctx, in) }}, err
	})
}

func (a *adapter) list(ctx context.Context, in listArgs) (tool.Result, error) {
	listing, err := a.provider.Tables(ctx, in.Project, in.Schema)
	if err != nil {
		return tool.Result{}, err
	}
	prefix := strings.TrimSpace(in.Prefix)
	starts := func(name string) bool {
		return len(name) >= len(prefix) && strings.EqualFold(name[:len(prefix)], prefix)
	}
	var names []string
	for _, name := range listing.Tables {
		if starts(name) || starts(name[strings.LastIndexByte(name, '.')+1:]) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	names = slices.Compact(names)
	out := listResult{Project: cmp.Or(listing.Project, in.Project), Total: len(names), Notes: redactAll(listing.Notes)}
	if len(names) == 0 && len(listing.Tables) > 0 {
		out.Notes = append(out.Notes, "The project has tables, but none with this prefix. A prefix is plain text, with no wildcards.")
	}
	rest := names[min(in.Offset, len(names)):]
	out.Tables = rest[:fitting(ctx, out, rest[:min(len(rest), maxListed)])]
	if len(out.Tables) < len(rest) {
		out.NextOffset = in.Offset + len(out.Tables)
	}
	return finish(out, out.NextOffset > 0)
}

type describeArgs struct {
	onTable
	Offset int `json:"offset,omitempty" jsonschema:"The nextOffset of an earlier call, for more columns of a very wide table."`
}

type describeResult struct {
	Project          string   `json:"project,omitempty"`
	Schema           string   `json:"schema,omitempty"`
	Table            string   `json:"table"`
	View             bool     `json:"view,omitempty"`
	Comment          string   `json:"comment,omitempty"`
	PartitionColumns []Column `json:"partitionColumns"`
	Columns          []Column `json:"columns"`
	SizeBytes        int64    `json:"sizeBytes,omitempty"`
	LifecycleDays    int      `json:"lifecycleDays,omitempty"`
	Created          string   `json:"created,omitempty"`
	Updated          string   `json:"updated,omitempty"`
	NextOffset       int      `json:"nextOffset,omitempty"`
}

func (a *adapter) describeTool() tool.Tool {
	return tool.Define(tool.Schema{
		Name: "mc_describe_table",
		Description: "Get a MaxCompute table's columns, partition columns, size and comment. It costs nothing. " +
			"A query scans less when it filters on the partition columns.",
		Output: tool.OutputOf[describeResult](),
		Effect: tool.Read,
	}, func(in describeArgs) (tool.Call, error) {
		meanings, err := in.meanings()
		run := func(ctx context.Context) (tool.Result, error) {
			t, _, err := resolve(meanings, func(name TableName) (Table, error) { return a.provider.Describe(ctx, name) })
			if err != nil {
				return tool.Result{}, err
			}
			out := describeResult{
				Project: t.Project, Schema: t.Schema, Table: t.Name, View: t.View, Comment: t.Comment, PartitionColumns: t.PartitionColumns,
				SizeBytes: t.Bytes, LifecycleDays: t.LifecycleDays, Created: t.Created, Updated: t.Updated,
			}
			rest := t.Columns[min(in.Offset, len(t.Columns)):]
			if out.Columns = rest[:fitting(ctx, out, rest)]; len(out.Columns) < len(rest) {
				out.NextOffset = in.Offset + len(out.Columns)
			}
			return finish(out, out.NextOffset > 0)
		}
		return tool.Call{Target: in.Project, Interruptible: true, Run: run}, cmp.Or(err, checkOffset(in.Offset))
	})
}

func checkOffset(offset int) error {
	if offset < 0 {
		return &tool.Error{Code: tool.InvalidArgument, Message: `argument "offset" must be 0 or more`}
	}
	return nil
}

// fitting counts the leading items that fit the budget beside the rest of a
// result. It is never none of some, so that paging always moves on.
func fitting[Rest, Item any](ctx context.Context, rest Rest, items []Item) int {
	room := bound.BudgetOf(ctx).Chars - charsOf(rest) - len(`,"nextOffset":10000000,"truncated":true`)
	for i, item := range items {
		if room -= charsOf(item) + len(","); room < 0 {
			return max(i, 1)
		}
	}
	return len(items)
}

// charsOf measures one of this package's own values, which always encode.
func charsOf[T any](v T) int {
	data, _ := jsonx.Marshal(v)
	return jsonx.Chars(data)
}

func finish[T any](out T, truncated bool) (tool.Result, error) {
	result, err := tool.NewResult(out)
	result.Truncated = truncated
	return result, err
}
