package sqlx

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

const (
	// suggestTimeout keeps a slow catalog from holding up an error.
	suggestTimeout = 2 * time.Second
	maxSuggestions = 5
	// maxListed is how many names a hint lists when none is near.
	maxListed = 30
)

// candidate is a name to compare, and how to show it.
type candidate struct{ name, shown string }

func (db *database) suggestTable(ctx context.Context, missing string) string {
	ctx, cancel := context.WithTimeout(ctx, suggestTimeout)
	defer cancel()
	tables, _ := db.Provider.Tables(ctx, Filter{NoComments: true}) // with none, the hint is the general one
	return tableHint(missing, tables)
}

func tableHint(missing string, tables []Table) string {
	candidates := make([]candidate, len(tables))
	for i, t := range tables {
		candidates[i] = candidate{t.Name.Name, t.Name.String()}
	}
	return hint(missing, candidates, "tables") + "sql_schema lists and searches the tables."
}

// describeNamedTables returns the tables that sql names, or none after an error.
func (db *database) describeNamedTables(ctx context.Context, sql string, depth Depth) []Table {
	ctx, cancel := context.WithTimeout(ctx, suggestTimeout)
	defer cancel()
	words := map[string]bool{}
	for word := range db.text.Names(sql) {
		words[strings.ToLower(word)] = true
	}
	tables, _ := db.Provider.Tables(ctx, Filter{NoComments: true})
	tables = slices.DeleteFunc(tables, func(t Table) bool { return !words[strings.ToLower(t.Name.Name)] })
	if len(tables) == 0 || db.Provider.Describe(ctx, tables, depth) != nil {
		return nil
	}
	return tables
}

// suggestColumn looks in the tables that sql names.
func (db *database) suggestColumn(ctx context.Context, missing, sql string) string {
	const general = "sql_schema shows a table's columns."
	tables := db.describeNamedTables(ctx, sql, ColumnNames)
	var candidates []candidate
	for _, t := range tables {
		for _, c := range t.Columns {
			candidates = append(candidates, candidate{c.Name, t.Name.String() + "." + showPart(c.Name)})
		}
	}
	return hint(missing, candidates, "columns") + general
}

func hint(missing string, candidates []candidate, noun string) string {
	missing = missing[strings.LastIndexByte(missing, '.')+1:]
	if near := nearest(missing, candidates); len(near) > 0 {
		text := "Did you mean " + joinShown(near) + "? "
		if near[0].name != missing && strings.EqualFold(near[0].name, missing) {
			text += "Letter case matters here, so quote the name. "
		}
		return text
	}
	if len(candidates) == 0 || len(candidates) > maxListed {
		return ""
	}
	return "The " + noun + " are: " + joinShown(candidates) + ". "
}

func joinShown(candidates []candidate) string {
	shown := make([]string, len(candidates))
	for i, c := range candidates {
		shown[i] = c.shown
	}
	return strings.Join(shown, ", ")
}

// nearest returns the candidates that are a few edits from name, or that
// contain it or are contained in it, the closest first.
func nearest(name string, candidates []candidate) []candidate {
	const maxNameBytes = 256
	if name == "" || len(name) > maxNameBytes {
		return nil
	}
	type scored struct {
		candidate
		distance int
	}
	name = strings.ToLower(name)
	length := utf8.RuneCountInString(name)
	allowed := min(max(2, length/3), length-1)
	var near []scored
	for _, c := range candidates {
		other := strings.ToLower(c.name)
		distance := levenshtein.ComputeDistance(name, other)
		if distance <= allowed || min(len(name), len(other)) >= 3 && (strings.Contains(other, name) || strings.Contains(name, other)) {
			near = append(near, scored{c, distance})
		}
	}
	slices.SortFunc(near, func(a, b scored) int { return cmp.Or(a.distance-b.distance, strings.Compare(a.shown, b.shown)) })
	out := make([]candidate, min(len(near), maxSuggestions))
	for i := range out {
		out[i] = near[i].candidate
	}
	return out
}
