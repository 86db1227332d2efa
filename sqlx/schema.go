package sqlx

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sluice/sluice/bound"
	"github.com/sluice/sluice/internal/textindex"
	"github.com/sluice/sluice/tool"
)

type schemaArgs struct {
	target
	Table  string `json:"table,omitempty" jsonschema:"A table or view to describe in full, as name or schema.name."`
	Search string `json:"search,omitempty" jsonschema:"Words to find in the names and comments of tables and columns, in any language."`
	Schema string `json:"schema,omitempty" jsonschema:"Look only in this schema."`
	Detail string `json:"detail,omitempty" enum:"names,full" jsonschema:"How much to say about each table listed. Defaults to names."`
	Offset int    `json:"offset,omitempty" jsonschema:"Where to go on from: the nextOffset of the last result."`
}

// The most tables on a page.
const (
	listPage   = 1000
	searchPage = 20
)

func (a *adapter) schemaTool() tool.Tool {
	return tool.Define(tool.Schema{
		Name: "sql_schema",
		Description: "Learn a database's structure before writing SQL. With no arguments, lists the tables and views. " +
			"With search, ranks them by relevance. With table, gives that table's columns, types, comments, keys and indexes. " +
			"A result with nextOffset has more pages.",
		Effect: tool.Read,
	}, func(in schemaArgs) (tool.Call, error) {
		if err := in.check(); err != nil {
			return tool.Call{}, err
		}
		return a.inspect(in.target, func(ctx context.Context, db *database) (tool.Result, error) {
			if in.Table != "" {
				return db.describeOne(ctx, in)
			}
			return db.listTables(ctx, in)
		})
	})
}

// inspect prepares a call that reads about one database and runs no SQL of the model's.
func (a *adapter) inspect(t target, f func(context.Context, *database) (tool.Result, error)) (tool.Call, error) {
	db, err := a.find(t.Connection)
	if err != nil {
		return tool.Call{}, err
	}
	return tool.Call{Target: db.Name, Interruptible: true, Run: func(ctx context.Context) (tool.Result, error) {
		result, err := f(ctx, db)
		if err != nil {
			return tool.Result{}, db.explain(ctx, err, "")
		}
		return result, nil
	}}, nil
}

func (in schemaArgs) check() error {
	var problem string
	switch {
	case in.Offset < 0:
		problem = `argument "offset" must not be negative`
	case in.Table != "" && in.Search != "":
		problem = `give "table" or "search", not both`
	case strings.ContainsRune(in.Table+in.Schema, 0):
		problem = "a name cannot hold a NUL character"
	default:
		return nil
	}
	return &tool.Error{Code: tool.InvalidArgument, Message: problem}
}

func (db *database) describeOne(ctx context.Context, in schemaArgs) (tool.Result, error) {
	t, err := db.resolve(ctx, in.Schema, in.Table)
	if err != nil {
		return tool.Result{}, err
	}
	tables := []Table{t}
	if err := db.Provider.Describe(ctx, tables, Everything); err != nil {
		return tool.Result{}, err
	}
	return tablePage(db.Name, tables[0], in.Offset, bound.BudgetOf(ctx).Chars)
}

func (db *database) listTables(ctx context.Context, in schemaArgs) (tool.Result, error) {
	searching := strings.TrimSpace(in.Search) != ""
	tables, err := db.Provider.Tables(ctx, Filter{Schema: in.Schema, NoComments: !searching && in.Detail != "full"})
	if err != nil {
		return tool.Result{}, err
	}
	sortTables(tables)
	p := page{Connection: db.Name, offset: in.Offset, chars: bound.BudgetOf(ctx).Chars}
	if in.Schema == "" && !searching && in.Offset == 0 || len(tables) == 0 {
		if p.Schemas, err = db.schemas(ctx, in.Schema); err != nil {
			return tool.Result{}, err
		}
	}
	size := listPage
	if searching {
		if tables, err = db.search(ctx, tables, in.Search); err != nil {
			return tool.Result{}, err
		}
		size = searchPage
	}
	p.Total = len(tables)
	tables = tables[min(in.Offset, len(tables)):]
	if in.Detail != "full" {
		return p.names(tables[:min(len(tables), size)], searching)
	}
	// Few tables are described in less, so more would be fetched in vain.
	const smallTable = 300
	tables = tables[:min(len(tables), size, 1+p.chars/smallTable)]
	for i := range tables {
		tables[i].Columns, tables[i].Problem = nil, ""
	}
	if len(tables) > 0 {
		if err := db.Provider.Describe(ctx, tables, Everything); err != nil {
			return tool.Result{}, err
		}
	}
	return p.details(tables)
}

// schemas lists the schemas, which must include wanted unless that is empty.
func (db *database) schemas(ctx context.Context, wanted string) ([]string, error) {
	schemas, err := db.Provider.Schemas(ctx)
	slices.Sort(schemas)
	if err != nil || wanted == "" || slices.Contains(schemas, wanted) {
		return schemas, err
	}
	return nil, &tool.Error{
		Code:    tool.NotFound,
		Message: fmt.Sprintf("there is no schema %.200q on connection %q", wanted, db.Name),
		Hint:    "The schemas are: " + strings.Join(schemas, ", ") + ".",
	}
}

// search returns the tables that match query, the best first.
func (db *database) search(ctx context.Context, tables []Table, query string) ([]Table, error) {
	if len(tables) == 0 {
		return nil, nil
	}
	if err := db.Provider.Describe(ctx, tables, ColumnNames); err != nil {
		return nil, err
	}
	const name, comment, columnNames, columnComments = 4, 3, 1, 1
	index := textindex.New(name, comment, columnNames, columnComments)
	for _, t := range tables {
		var names, comments strings.Builder
		for _, c := range t.Columns {
			names.WriteString(c.Name + "\n")
			comments.WriteString(c.Comment + "\n")
		}
		index.Add(t.Name.String(), t.Comment, names.String(), comments.String())
	}
	hits := index.Search(query)
	ranked := make([]Table, len(hits))
	for i, hit := range hits {
		ranked[i] = tables[hit.Doc]
	}
	return ranked, nil
}
