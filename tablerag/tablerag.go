// Package tablerag gives a model six tools on a catalog of spreadsheets:
// tablerag_get_project, tablerag_find_tables, tablerag_describe_table,
// tablerag_search_knowledge, tablerag_get_record and tablerag_query.
//
// The tools only read, come guarded and bounded, and give the file, sheet and
// cell of what they find. A [Provider] holds the catalog: package catalog has
// one that needs nothing else installed. Package stdio instead offers the tools
// of an external TableRAG server.
package tablerag

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/sluice/sluice/bound"
	"github.com/sluice/sluice/guard"
	"github.com/sluice/sluice/internal/lazy"
	"github.com/sluice/sluice/internal/setting"
	"github.com/sluice/sluice/tool"
)

// Options sets the names and limits of the tools. Nil, and each zero field,
// gives the default.
type Options struct {
	// Prefix starts each tool's name, by default "tablerag_".
	Prefix string
	// MaxRows caps the rows of a result: 1 to 10,000, by default 1,000.
	MaxRows int
	// MaxResultChars caps a whole result, in code points: 1,000 to 1,000,000,
	// by default 50,000.
	MaxResultChars int
	// Timeout limits each call, with any wait for the catalog: 1 second to 10
	// minutes, by default 1 minute.
	Timeout time.Duration
}

var validPrefix = lazy.Regexp(`^[A-Za-z_][A-Za-z0-9_-]{0,47}$`)

// Resolve returns the options with their defaults, or an error that names the
// setting that is out of range.
func (o *Options) Resolve() (Options, error) {
	out := *cmp.Or(o, &Options{})
	out.Prefix = cmp.Or(out.Prefix, "tablerag_")
	out.MaxRows = cmp.Or(out.MaxRows, 1000)
	out.MaxResultChars = cmp.Or(out.MaxResultChars, 50_000)
	out.Timeout = cmp.Or(out.Timeout, time.Minute)
	if !validPrefix().MatchString(out.Prefix) {
		return out, errors.New("prefix must be up to 48 letters, digits, underscores and hyphens, and start with a letter")
	}
	return out, errors.Join(
		setting.InRange("maxRows", out.MaxRows, 1, 10_000),
		setting.InRange("maxResultChars", out.MaxResultChars, 1000, 1_000_000),
		setting.InRange("timeoutMs", out.Timeout.Milliseconds(), 1000, 600_000),
	)
}

// Tools returns the tools for one catalog. It does not call the provider.
func Tools(p Provider, options *Options) (tool.Set, error) {
	o, err := options.Resolve()
	if err != nil {
		return nil, err
	}
	if p == nil {
		return nil, errors.New("tablerag: the provider is nil")
	}
	a := &adapter{Options: o, provider: p}
	tools := tool.Set{a.projectTool(), a.findTool(), a.describeTool(), a.searchTool(), a.recordTool(), a.queryTool()}
	return tools.With(bound.Timeout(o.Timeout), bound.Chars(o.MaxResultChars), bound.Rows(o.MaxRows), guard.ReadOnly()), nil
}

// adapter is what the tools share.
type adapter struct {
	Options
	provider Provider
}

func (a *adapter) schema(name, description string) tool.Schema {
	return tool.Schema{Name: a.Prefix + name, Description: description, Effect: tool.Read}
}

func invalid(format string, args ...any) error {
	return &tool.Error{Code: tool.InvalidArgument, Message: fmt.Sprintf(format, args...)}
}
