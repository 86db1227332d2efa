package sqlx

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sluice/sluice/bound"
	"github.com/sluice/sluice/guard"
	"github.com/sluice/sluice/internal/lazy"
	"github.com/sluice/sluice/internal/sqltext"
	"github.com/sluice/sluice/tool"
)

// SavedQuery is fixed SQL that becomes a tool. The model supplies only the
// values of its parameters, which are always data and never SQL.
type SavedQuery struct {
	// Name is the tool's name: up to 64 letters, digits, underscores and hyphens.
	Name string
	// Description tells the model what the tool does and when to use it.
	Description string
	// Connection is where it runs, by default the first.
	Connection string
	// SQL is one read, or a script if Write is set. Its placeholders are the
	// engine's own: $1 on PostgreSQL, ? on MySQL, and ?, ?1 or :name on SQLite.
	SQL string
	// Params are the tool's arguments. They fill the placeholders in order,
	// except that a named placeholder takes the parameter of its name.
	Params []SavedParam
	// Bind names the parameter for each placeholder in turn, so that one can
	// fill several. It is optional.
	Bind []string
	// Write makes the tool work as sql_exec does, with approval.
	Write bool
}

// SavedTools returns a tool for each query on one database.
func SavedTools(p Provider, queries []SavedQuery, options *Options) (tool.Set, error) {
	return SavedToolsFor([]Connection{{Name: "default", Provider: p}}, queries, options)
}

// SavedToolsFor returns a tool for each query, with the guards, limits and
// results of sql_query or, for one that writes, of sql_exec. Those that write
// are left out if their connection, or options, says ReadOnly.
//
// No database is contacted. SQL that its guard would refuse is an error.
func SavedToolsFor(connections []Connection, queries []SavedQuery, options *Options) (tool.Set, error) {
	a, err := newAdapter(connections, options)
	if err != nil {
		return nil, err
	}
	chars := bound.Chars(a.MaxResultChars)
	reads := []tool.Middleware{bound.Timeout(a.QueryTimeout), chars, bound.Rows(a.MaxRows), guard.ReadOnly()}
	writes := []tool.Middleware{bound.Timeout(a.ExecTimeout), chars}
	if !a.SkipApproval {
		writes = append(writes, guard.Approval())
	}
	writes = append(writes, bound.Concurrency(maxScripts))

	var tools tool.Set
	names := map[string]bool{}
	for _, q := range queries {
		s, err := a.newSaved(q)
		switch {
		case names[q.Name]:
			return nil, fmt.Errorf("two queries have the name %q", q.Name)
		case err != nil:
			return nil, fmt.Errorf("query %q: %s", q.Name, tool.AsError(err).Message)
		case !q.Write:
			tools = append(tools, tool.Wrap(s.tool(), reads...))
		case !s.db.ReadOnly:
			tools = append(tools, tool.Wrap(s.tool(), writes...))
		}
		names[q.Name] = true
	}
	return tools, nil
}

// saved is a checked [SavedQuery].
type saved struct {
	SavedQuery
	db      *database
	maxRows int
	// slots has, for each placeholder, an index into Params.
	slots []int
}

var toolName = lazy.Regexp(`^[\w-]{1,64}$`)

func (a *adapter) newSaved(q SavedQuery) (*saved, error) {
	if !toolName().MatchString(q.Name) {
		return nil, errors.New("name must be 1 to 64 letters, digits, underscores and hyphens")
	}
	if strings.TrimSpace(q.Description) == "" || strings.TrimSpace(q.SQL) == "" {
		return nil, errors.New("description and sql are required")
	}
	db, err := a.find(q.Connection)
	if err != nil {
		return nil, err
	}
	s := &saved{SavedQuery: q, db: db, maxRows: a.MaxRows}
	if s.Params, err = checkSavedParams(q.Params); err != nil {
		return nil, err
	}
	if err := db.text.CheckRead(q.SQL); err != nil && !q.Write {
		return nil, fmt.Errorf("sql is not one plain read, and write is not set: %w", err)
	}
	if err := s.assignSlots(); err != nil {
		return nil, err
	}
	if q.Write {
		_, err = plan(db.text, q.SQL, make([]Param, len(s.slots)))
	}
	return s, err
}

func (s *saved) assignSlots() error {
	statements, err := s.db.text.Split(s.SQL)
	if err != nil {
		return err
	}
	used := map[int]bool{}
	for _, statement := range statements {
		for _, index := range statement.Params {
			used[index] = true
		}
	}
	delete(used, -1)
	for index := range used {
		if index >= len(used) {
			return errors.New("sql skips a placeholder's number")
		}
	}
	names := s.Bind
	if len(names) == 0 {
		if names, err = s.defaultBind(len(used)); err != nil {
			return err
		}
	}
	if len(names) != len(used) {
		return fmt.Errorf("sql has %d placeholders, but there are values for %d; write $1, $2 on postgres and ? on mysql and sqlite, and use bind to repeat a parameter", len(used), len(names))
	}
	for _, name := range names {
		i := slices.IndexFunc(s.Params, func(p SavedParam) bool { return p.Name == name })
		if i < 0 {
			return fmt.Errorf("bind names %q, which is not among params", name)
		}
		s.slots = append(s.slots, i)
	}
	for i, p := range s.Params {
		if !slices.Contains(s.slots, i) {
			return fmt.Errorf("parameter %q fills no placeholder", p.Name)
		}
	}
	return nil
}

// namedPlaceholder also matches within strings and comments. $1 is a number.
var namedPlaceholder = lazy.Regexp(`[:@][\w$[:^ascii:]]+|\$\d*[A-Za-z_$[:^ascii:]][\w$[:^ascii:]]*`)

// defaultBind matches SQLite's named placeholders by name, and others by order.
func (s *saved) defaultBind(count int) ([]string, error) {
	var inOrder []string
	for _, p := range s.Params {
		inOrder = append(inOrder, p.Name)
	}
	byName := make([]string, count)
	for _, placeholder := range namedPlaceholder().FindAllString(s.SQL, -1) {
		if i := s.numberOf(placeholder); i < count {
			if byName[i] = placeholder[1:]; !slices.Contains(inOrder, byName[i]) {
				return nil, fmt.Errorf("the placeholder %s has the name of no parameter", placeholder)
			}
		}
	}
	switch {
	case cmp.Or(byName...) == "":
		return inOrder, nil
	case slices.Contains(byName, ""):
		return nil, errors.New("sql mixes named placeholders with others")
	}
	return byName, nil
}

// numberOf returns the index that a named placeholder has if it is added to
// the script, which is that of its first use if it has one.
func (s *saved) numberOf(placeholder string) int {
	const none = 1 << 30
	if s.db.text != sqltext.SQLite {
		return none
	}
	statements, err := s.db.text.Split(s.SQL + "\n; SELECT " + placeholder)
	if err != nil || statements[len(statements)-1].Text != "SELECT "+placeholder {
		return none
	}
	return statements[len(statements)-1].Params[0]
}

func (s *saved) tool() tool.Tool {
	schema := tool.Schema{Name: s.Name, Description: s.Description, Input: savedSchema(s.Params), Output: tool.OutputOf[table](), Effect: tool.Read, RunsSQL: true}
	if s.Write {
		schema.Output, schema.Effect = tool.OutputOf[execResult](), tool.Write
	}
	return tool.Define(schema, s.prepare)
}

func (s *saved) prepare(args map[string]json.RawMessage) (tool.Call, error) {
	params := make([]Param, len(s.slots))
	for slot, i := range s.slots {
		var err error
		if params[slot], err = s.Params[i].bind(args[s.Params[i].Name]); err != nil {
			return tool.Call{}, err
		}
	}
	call := tool.Call{Target: s.db.Name, SQL: s.SQL, Dialect: s.db.info.Dialect, Interruptible: true}
	if !s.Write {
		call.Run = func(ctx context.Context) (tool.Result, error) { return withSavedHint(s.query(ctx, params)) }
		return call, nil
	}
	script, err := plan(s.db.text, s.SQL, params)
	call.Notes = append(script.notes(), s.bindingNote(args)...)
	call.Run = func(ctx context.Context) (tool.Result, error) {
		return withSavedHint(s.db.apply(ctx, script, s.maxRows))
	}
	return call, err
}

func (s *saved) query(ctx context.Context, params []Param) (tool.Result, error) {
	w, err := s.db.query(ctx, s.SQL, params)
	if err != nil {
		return tool.Result{}, err
	}
	if result, err := w.Result(); !result.Truncated {
		return result, err
	}
	return w.resultWithNotes([]string{"The result was cut. This tool's SQL is fixed, so narrow the arguments to get the rest."})
}

// withSavedHint replaces a hint that was meant for the author of the SQL. It may
// list tables that the model should not see, or name tools that it lacks.
func withSavedHint(result tool.Result, err error) (tool.Result, error) {
	if err == nil {
		return result, nil
	}
	e := tool.AsError(err)
	cause, _ := errors.AsType[*Error](err)
	switch {
	case errors.Is(err, ErrPartlyApplied), errors.Is(err, ErrUnknownOutcome):
		e.Hint = "Do not call this tool again. Tell the user that the database may have changed."
	case slices.Contains([]tool.Code{tool.InvalidArgument, tool.NotFound, tool.Denied, tool.TooLarge}, e.Code), cause != nil && cause.RejectedBy != "":
		e.Hint = "This tool's SQL is fixed. Change the arguments if the message shows how. Otherwise tell the user."
	}
	return tool.Result{}, e
}

// bindingNote tells whoever approves a call which argument goes where.
func (s *saved) bindingNote(args map[string]json.RawMessage) []string {
	var names []string
	for _, i := range s.slots {
		p := s.Params[i]
		if isAbsent(args[p.Name]) {
			p.Name += " (left out, so " + cmp.Or(p.Default, "NULL") + ")"
		}
		names = append(names, p.Name)
	}
	if names == nil {
		return nil
	}
	return []string{"The placeholders take, in order: " + strings.Join(names, ", ") + "."}
}
