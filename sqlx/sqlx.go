// Package sqlx gives a model six tools on SQL databases: sql_list, sql_query,
// sql_exec, sql_schema, sql_stats and sql_health.
//
// The tools come guarded and bounded. A read passes the lexer of package guard
// and then runs in the engine's read-only mode. A write needs approval, so a
// host that does not ask, with guard.Ask or through package mcptool, cannot write.
//
// A [Provider] talks to the database. Packages postgres, mysql and sqlite each
// have one.
package sqlx

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sluice/sluice/bound"
	"github.com/sluice/sluice/guard"
	"github.com/sluice/sluice/internal/sqltext"
	"github.com/sluice/sluice/tool"
)

// Connection is a database under the name that the model calls it by.
type Connection struct {
	Name     string
	Provider Provider
	// ReadOnly keeps sql_exec away from this database.
	ReadOnly bool
}

// Tools returns the tools for one database, which is called "default".
func Tools(p Provider, options *Options) (tool.Set, error) {
	return ToolsFor([]Connection{{Name: "default", Provider: p}}, options)
}

// maxScripts is how many scripts run at once. Each takes a connection of its own.
const maxScripts = 4

// ToolsFor returns the tools for several databases. A call that names none
// goes to the first. No database is contacted until a call needs it.
func ToolsFor(connections []Connection, options *Options) (tool.Set, error) {
	a, err := newAdapter(connections, options)
	if err != nil {
		return nil, err
	}
	rows, chars := bound.Rows(a.MaxRows), bound.Chars(a.MaxResultChars)
	read := func(t tool.Tool) tool.Tool { return tool.Wrap(t, bound.Timeout(a.QueryTimeout), chars) }
	tools := tool.Set{read(a.listTool()), read(tool.Wrap(a.queryTool(), rows, tool.Intercept(suggestSchemaTool), guard.ReadOnly()))}
	if len(a.writable()) > 0 {
		exec := tool.Wrap(a.execTool(), bound.Concurrency(maxScripts))
		if !a.SkipApproval {
			exec = tool.Wrap(exec, guard.Approval())
		}
		tools = append(tools, tool.Wrap(exec, bound.Timeout(a.ExecTimeout), chars))
	}
	return append(tools, read(a.schemaTool()), read(a.statsTool()), read(a.healthTool())), nil
}

// adapter is what the tools share.
type adapter struct {
	Options
	databases []*database
}

// database is a checked [Connection].
type database struct {
	Connection
	info Info
	text *sqltext.Dialect
}

func newAdapter(connections []Connection, options *Options) (*adapter, error) {
	o, err := options.withDefaults()
	if err != nil {
		return nil, err
	}
	if len(connections) == 0 {
		return nil, errors.New("connections must not be empty")
	}
	a := &adapter{Options: o}
	for i, c := range connections {
		if strings.TrimSpace(c.Name) == "" {
			return nil, fmt.Errorf("connection %d has no name", i+1)
		}
		if _, err := a.find(c.Name); err == nil {
			return nil, fmt.Errorf("two connections have the name %q", c.Name)
		}
		if c.Provider == nil {
			return nil, fmt.Errorf("connection %q has no provider", c.Name)
		}
		c.ReadOnly = c.ReadOnly || o.ReadOnly
		db := &database{Connection: c, info: c.Provider.Info()}
		var known bool
		if db.text, known = sqltext.For(string(db.info.Dialect)); !known {
			return nil, fmt.Errorf("connection %q has the dialect %q, which no guard can check", c.Name, db.info.Dialect)
		}
		a.databases = append(a.databases, db)
	}
	return a, nil
}

// find returns the database called name, or the first for no name.
func (a *adapter) find(name string) (*database, error) {
	if name == "" {
		return a.databases[0], nil
	}
	if i := slices.IndexFunc(a.databases, func(db *database) bool { return strings.EqualFold(db.Name, name) }); i >= 0 {
		return a.databases[i], nil
	}
	return nil, &tool.Error{
		Code:    tool.NotFound,
		Message: fmt.Sprintf("there is no connection %.100q", name),
		Hint:    "The connections are: " + listed(a.databases) + ".",
	}
}

func (a *adapter) writable() []*database {
	return slices.DeleteFunc(slices.Clone(a.databases), func(db *database) bool { return db.ReadOnly })
}

// listed names databases with their dialects, which a model needs to write SQL.
func listed(databases []*database) string {
	names := make([]string, len(databases))
	for i, db := range databases {
		names[i] = fmt.Sprintf("%s (%s)", db.Name, db.info.Dialect)
	}
	return strings.Join(names, ", ")
}

// target is the argument that every tool has.
type target struct {
	Connection string `json:"connection,omitempty" jsonschema:"The connection's name. Defaults to the first."`
}
