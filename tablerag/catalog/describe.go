package catalog

import (
	"context"
	"maps"
	"slices"

	"github.com/sluice/sluice/tablerag"
)

// Project implements [tablerag.Provider].
func (c *Catalog) Project(ctx context.Context) (tablerag.Project, error) {
	return read(ctx, c, func(s *reading) (tablerag.Project, error) {
		p := tablerag.Project{Name: c.settings.Name}
		count := &p.Statistics
		for _, name := range slices.Sorted(maps.Keys(s.files)) {
			f := s.files[name]
			p.Skipped = append(p.Skipped, f.skipped...)
			count.Files += min(len(f.tables), 1)
			for i, t := range f.tables {
				if i == 0 || t.Sheet != f.tables[i-1].Sheet {
					count.Sheets++
				}
				count.Tables++
				count.Rows += t.Records
			}
		}
		return p, nil
	})
}

// Describe implements [tablerag.Provider]. The description's lists are shared
// between calls, and must not be changed.
func (c *Catalog) Describe(ctx context.Context, table string) (tablerag.Description, error) {
	return read(ctx, c, func(s *reading) (tablerag.Description, error) {
		t, err := s.table(table)
		if err != nil {
			return tablerag.Description{}, err
		}
		d, err := s.detail(ctx, t)
		if err != nil {
			return tablerag.Description{}, err
		}
		return tablerag.Description{
			Table: t.Table, HeaderRows: d.HeaderRows, TotalRows: d.TotalRows, TotalsTable: t.totals,
			Warnings: d.Warnings, Columns: d.Columns, Notes: d.Notes,
		}, nil
	})
}
