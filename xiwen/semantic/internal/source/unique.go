package source

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sluice/sluice/xiwen/semantic/internal/compile"
	"github.com/sluice/sluice/xiwen/semantic/internal/dialect"
	"github.com/sluice/sluice/xiwen/semantic/internal/layer"
)

// Unique believes a key or a unique index of the catalog, and otherwise looks
// for a repeated value. What it saw may be old; see [Source.Confirm].
func (s *Source) Unique(ctx context.Context, j *layer.Join) (bool, error) {
	repeats, err := s.repeats(ctx, j)
	if err != nil || repeats == "" {
		return err == nil, err
	}
	return remember(s, repeats, func() (bool, error) {
		rows, err := s.Query(ctx, "SELECT 1 AS found"+repeats+" LIMIT 1")
		return len(rows.Rows) == 0, err
	})
}

// Confirm refuses a result whose joins have a repeated value in their targets
// now. It sends one statement, or none if the database enforces every key.
func (s *Source) Confirm(ctx context.Context, joins []*layer.Join) error {
	var scans []string
	for i, j := range joins {
		repeats, err := s.repeats(ctx, j)
		if err != nil {
			return err
		}
		if repeats != "" {
			scans = append(scans, fmt.Sprintf("SELECT %d AS found%s", i, repeats))
		}
	}
	if scans == nil {
		return nil
	}
	rows, err := s.Query(ctx, strings.Join(scans, " UNION ALL ")+" LIMIT 1")
	if err != nil || len(rows.Rows) == 0 {
		return err
	}
	found, _ := textOf(rows.Rows[0])
	i, err := strconv.Atoi(found)
	if err != nil {
		return err
	}
	s.Forget()
	return compile.Refuse("the join %s (line %d) is not many-to-one, since its target has repeated values", joins[i], joins[i].Line)
}

// repeats returns the clauses, from FROM on, that find the repeated values of a
// join's target. They are empty if the database allows none.
func (s *Source) repeats(ctx context.Context, j *layer.Join) (string, error) {
	names, converted := make([]string, len(j.To)), false
	for i, c := range j.To {
		from, fromErr := s.Kind(ctx, j.From[i])
		to, toErr := s.Kind(ctx, c)
		if err := cmp.Or(fromErr, toErr); err != nil {
			return "", err
		}
		// Text that meets a number is read as one, and then 1 matches both '1' and '01'.
		if names[i] = s.Dialect.Column(c); from == compile.Number && to == compile.Text && s.Dialect != dialect.Postgres {
			names[i], converted = "("+names[i]+" + 0)", true
		}
	}
	t, err := s.Describe(ctx, j.Target().Name)
	if err != nil || !converted && t.hasKeyIn(j.To) {
		return "", err
	}
	return fmt.Sprintf(" FROM %s WHERE %s IS NOT NULL GROUP BY %s HAVING COUNT(*) > 1",
		s.Dialect.Table(j.Target()), strings.Join(names, " IS NOT NULL AND "), strings.Join(names, ", ")), nil
}

// hasKeyIn reports whether some of the columns make a key that holds for every row.
func (t Table) hasKeyIn(columns []*layer.Column) bool {
	keys := [][]string{t.PrimaryKey}
	for _, index := range t.Indexes {
		if index.Unique && index.Where == "" {
			keys = append(keys, index.Columns)
		}
	}
	unmatched := func(name string) bool {
		return !slices.ContainsFunc(columns, func(c *layer.Column) bool { return c.Name == name })
	}
	// The keys of a parent in table inheritance do not cover its children's rows.
	return t.Kind != "parent table" && slices.ContainsFunc(keys, func(key []string) bool { return len(key) > 0 && !slices.ContainsFunc(key, unmatched) })
}
