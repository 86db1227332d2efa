package source

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sluice/sluice/internal/lazy"
	"github.com/sluice/sluice/xiwen/semantic/internal/compile"
	"github.com/sluice/sluice/xiwen/semantic/internal/dialect"
	"github.com/sluice/sluice/xiwen/semantic/internal/layer"
)

type fact[T any] struct {
	value   T
	learned time.Time
}

// remember keeps what learn returns, unless that is an error.
func remember[T any](s *Source, key string, learn func() (T, error)) (T, error) {
	stored, _ := s.facts.Load(key)
	if f, ok := stored.(fact[T]); ok && time.Since(f.learned) < s.Keep {
		return f.value, nil
	}
	value, err := learn()
	if err == nil {
		s.facts.Store(key, fact[T]{value, time.Now()})
	}
	return value, err
}

// Forget drops all that has been learned.
func (s *Source) Forget() { s.facts.Clear() }

// Exists reports whether any row is left after a WHERE clause and what follows it.
func (s *Source) Exists(ctx context.Context, t *layer.Table, where string) (bool, error) {
	rows, err := s.Query(ctx, "SELECT 1 AS found FROM "+s.Dialect.Table(t)+" WHERE "+where+" LIMIT 1")
	return len(rows.Rows) > 0, err
}

// Kind returns the family of a column's type.
func (s *Source) Kind(ctx context.Context, c *layer.Column) (compile.Kind, error) {
	return remember(s, "kind "+c.String(), func() (compile.Kind, error) {
		t, err := s.Describe(ctx, c.Table.Name)
		column, _ := t.Column(c.Name)
		return column.Kind(), err
	})
}

// Single reports whether a column holds floats of single precision.
func (s *Source) Single(ctx context.Context, c *layer.Column) (bool, error) {
	t, err := s.Describe(ctx, c.Table.Name)
	column, _ := t.Column(c.Name)
	return s.Dialect != dialect.SQLite && strings.HasPrefix(strings.ToUpper(column.Type), s.Dialect.Single()), err
}

var spellings = map[dialect.Storage]lazy.Pattern{
	dialect.ISOText:       lazy.Regexp(`^"\d{4}-\d\d-\d\d["T ]`),
	dialect.CompactText:   lazy.Regexp(`^"\d{4}[01]\d[0-3]\d"$`),
	dialect.CompactNumber: lazy.Regexp(`^\d{4}[01]\d[0-3]\d$`),
}

// Storage goes by the column's type, except on SQLite, whose types promise
// nothing. Otherwise the values decide or, where reading them is billed, the layer.
func (s *Source) Storage(ctx context.Context, c *layer.Column) (dialect.Storage, error) {
	return remember(s, "storage "+c.String(), func() (dialect.Storage, error) {
		switch kind, err := s.Kind(ctx, c); {
		case err != nil:
			return 0, err
		case s.Dialect == dialect.SQLite || kind != compile.Temporal && (c.TimeFormat == "" || !s.Billed()):
			return s.sampleStorage(ctx, c)
		case kind == compile.Temporal:
			return dialect.Native, nil
		case c.TimeFormat == layer.ISODate:
			return dialect.ISOText, nil
		case kind == compile.Number:
			return dialect.CompactNumber, nil
		default:
			return dialect.CompactText, nil
		}
	})
}

func (s *Source) sampleStorage(ctx context.Context, c *layer.Column) (dialect.Storage, error) {
	if s.Billed() {
		return 0, compile.Refuse("%s has no date type, so it needs a timeFormat in the layer (line %d)", c, c.Line)
	}
	name, text := s.Dialect.Column(c), s.Dialect.Text(s.Dialect.Column(c))
	// Any spelling can lie between two dates of another, so each shape gives its own extremes.
	shape := strings.ReplaceAll(`CASE WHEN ? LIKE '____-__-__%' AND ? NOT LIKE '____-__-_ %' THEN 1`+
		` WHEN ? LIKE '________' AND ? NOT LIKE '%-%' AND ? NOT LIKE '%/%' AND ? NOT LIKE '%.%' THEN 2 ELSE 3 END`, "?", text)
	rows, err := s.Query(ctx, fmt.Sprintf("SELECT MIN(%s), MAX(%[1]s) FROM %s WHERE %s <> '' GROUP BY %s", name, s.Dialect.Table(c.Table), text, shape))
	if err != nil || len(rows.Rows) == 0 {
		return dialect.ISOText, err
	}
	var samples [][]byte
	for i := range rows.Rows {
		samples = append(samples, rows.Cells(i)...)
	}
	for storage, spelling := range spellings {
		if !rows.Truncated && !slices.ContainsFunc(samples, func(cell []byte) bool { return !spelling().Match(cell) }) {
			return storage, nil
		}
	}
	return 0, compile.Refuse("%s (line %d) holds values such as %.40s and %.40s; its dates must all read 2025-01-31, or all 20250131, which a view can see to",
		c, c.Line, samples[0], samples[len(samples)-1])
}
