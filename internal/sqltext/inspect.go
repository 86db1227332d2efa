package sqltext

import (
	"slices"
	"strconv"
)

// scanDefault tokenizes sql as the engine does by default. A syntax error leaves
// no tokens. The caller releases the result.
func (d *Dialect) scanDefault(sql string) *text {
	t := d.newText(sql)
	if checkBytes(sql) != nil || t.scan(d.defaultReading()) != nil {
		t.tokens = t.tokens[:0]
	}
	return t
}

// FindPlaceholders returns the byte offset of each placeholder. It reports false
// if a server setting or version would move one into or out of a string or comment.
func (d *Dialect) FindPlaceholders(sql string) (offsets []int, isCertain bool) {
	t := d.scanDefault(sql)
	defer t.release()
	offsets = t.listPlaceholderOffsets()
	others, f := d.otherReadings(sql)
	return offsets, f == nil && !slices.ContainsFunc(others, func(r reading) bool {
		return t.scan(r) == nil && !slices.Equal(offsets, t.listPlaceholderOffsets())
	})
}

func (t *text) listPlaceholderOffsets() (offsets []int) {
	for i, token := range t.tokens {
		if token.kind == tokParam {
			offsets = append(offsets, t.offset(i))
		}
	}
	return offsets
}

// IsUnfilteredQuery reports whether sql is a query that has a FROM or TABLE, and
// no clause of its own that filters the rows, groups them, or limits them to maxRows.
func (d *Dialect) IsUnfilteredQuery(sql string, maxRows int) bool {
	t := d.scanDefault(sql)
	defer t.release()
	verb := t.mainVerb(0)
	_, hasSource := t.find(verb, "FROM", "TABLE")
	clause, isFiltered := t.find(verb, "WHERE", "GROUP", "HAVING", "LIMIT", "FETCH")
	if limit, err := strconv.Atoi(t.raw(clause + 1)); err == nil && t.is(clause, "LIMIT") {
		isFiltered = limit <= maxRows
	}
	return t.isAny(verb, "SELECT", "TABLE") && hasSource && !isFiltered
}

// ListChecks returns the parenthesized condition of each CHECK in a CREATE TABLE statement.
func (d *Dialect) ListChecks(definition string) (checks []string) {
	t := d.scanDefault(definition)
	defer t.release()
	for i := range t.tokens {
		if t.is(i, "CHECK") && t.kind(i+1) == tokOpen {
			checks = append(checks, definition[t.offset(i+1):t.tokens[t.next(i+1)-1].end])
		}
	}
	return checks
}
