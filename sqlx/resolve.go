package sqlx

import (
	"context"
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/sluice/sluice/tool"
)

// closers maps each mark that opens a quoted name to the one that closes it.
var closers = map[byte]byte{'"': '"', '`': '`', '[': ']'}

// resolve finds the table that a model means by name. It asks the catalog for
// each way to read the name, and then tries them again without letter case.
func (db *database) resolve(ctx context.Context, schema, name string) (Table, error) {
	filters := readings(schema, name)
	for _, f := range filters {
		tables, err := db.Provider.Tables(ctx, f)
		if err != nil {
			return Table{}, err
		}
		if found := matching(tables, f, func(a, b string) bool { return a == b }); len(found) > 0 {
			return choose(name, found)
		}
	}
	tables, err := db.tablesNear(ctx, filters)
	if err != nil {
		return Table{}, err
	}
	for _, f := range filters {
		if found := matching(tables, f, strings.EqualFold); len(found) > 0 {
			return choose(name, found)
		}
	}
	return Table{}, &tool.Error{
		Code:    tool.NotFound,
		Message: fmt.Sprintf("there is no table %.200q on connection %q", name, db.Name),
		Hint:    tableHint(filters[0].Name, tables),
	}
}

// tablesNear lists the usual tables, and those of the schemas that filters name.
func (db *database) tablesNear(ctx context.Context, filters []Filter) ([]Table, error) {
	tables, err := db.Provider.Tables(ctx, Filter{})
	if err != nil {
		return nil, err
	}
	schemas, err := db.Provider.Schemas(ctx)
	for _, schema := range schemas {
		named := slices.ContainsFunc(filters, func(f Filter) bool { return strings.EqualFold(f.Schema, schema) })
		if !named || slices.ContainsFunc(tables, func(t Table) bool { return t.Name.Schema == schema }) {
			continue
		}
		more, err := db.Provider.Tables(ctx, Filter{Schema: schema})
		if err != nil {
			return nil, err
		}
		tables = append(tables, more...)
	}
	return tables, err
}

func matching(tables []Table, f Filter, equal func(a, b string) bool) []Table {
	var found []Table
	for _, t := range tables {
		if equal(t.Name.Name, f.Name) && (f.Schema == "" || equal(t.Name.Schema, f.Schema)) {
			found = append(found, t)
		}
	}
	return found
}

// choose prefers the table that SQL would find, and never guesses among others.
func choose(name string, found []Table) (Table, error) {
	sortTables(found)
	if len(found) == 1 || found[0].Name.Bare && !found[1].Name.Bare {
		return found[0], nil
	}
	names := make([]string, min(len(found), maxListed))
	for i := range names {
		names[i] = found[i].Name.String()
	}
	return Table{}, &tool.Error{
		Code:    tool.InvalidArgument,
		Message: fmt.Sprintf("%.200q could mean any of %d tables", name, len(found)),
		Hint:    "Use one of: " + strings.Join(names, ", ") + ".",
	}
}

// sortTables puts those that need no schema first.
func sortTables(tables []Table) {
	sort.Slice(tables, func(i, j int) bool { // slices.SortFunc would copy both tables each time
		a, b := &tables[i].Name, &tables[j].Name
		switch {
		case a.Bare != b.Bare:
			return a.Bare
		case a.Schema != b.Schema:
			return a.Schema < b.Schema
		}
		return a.Name < b.Name
	})
}

// readings lists what name could mean, likeliest first: the name as SQL would
// read it, the name as it stands, and the name split at its first dot.
func readings(schema, name string) []Filter {
	var filters []Filter
	add := func(f Filter) {
		if f.Name != "" && !slices.Contains(filters, f) {
			filters = append(filters, f)
		}
	}
	switch parts := splitName(strings.TrimSpace(name)); len(parts) {
	case 1:
		add(Filter{Schema: schema, Name: parts[0]})
	case 2:
		add(Filter{Schema: parts[0], Name: parts[1]})
	}
	add(Filter{Schema: schema, Name: name})
	if before, after, ok := strings.Cut(name, "."); ok {
		add(Filter{Schema: before, Name: after})
	}
	return filters
}

// splitName splits a dotted name whose parts may be quoted. It returns nil if
// the quotes do not pair up.
func splitName(name string) (parts []string) {
	for name != "" {
		closer := closers[name[0]]
		if closer == 0 {
			var part string
			part, name, _ = strings.Cut(name, ".")
			parts = append(parts, part)
			continue
		}
		var part strings.Builder
		for doubled := true; doubled; {
			text, rest, closed := strings.Cut(name[1:], string(closer))
			if !closed {
				return nil
			}
			part.WriteString(text)
			if name, doubled = rest, rest != "" && rest[0] == closer; doubled {
				part.WriteByte(closer)
			}
		}
		rest, dotted := strings.CutPrefix(name, ".")
		if rest != "" && !dotted {
			return nil
		}
		parts, name = append(parts, part.String()), rest
	}
	return parts
}
