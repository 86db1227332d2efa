package catalog

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/sluice/sluice/internal/lazy"
	"github.com/sluice/sluice/internal/sqltext"
	"github.com/sluice/sluice/sqlx"
)

// Query implements [tablerag.Provider], through package sqlx/sqlite.
func (c *Catalog) Query(ctx context.Context, sql string, w *sqlx.RowWriter) (notes []string, err error) {
	return read(ctx, c, func(s *reading) ([]string, error) {
		st, err := s.examine(ctx, sql)
		if err != nil {
			return nil, err
		}
		err = s.sql.Query(ctx, sql, nil, w)
		if e, ok := errors.AsType[*sqlx.Error](err); ok && e.MissingColumn != "" {
			e.Hint = strings.TrimSpace(e.Hint + " " + st.listColumns())
		}
		return st.notes(strings.Contains(strings.ReplaceAll(sql, "(*)", ""), "*")), err
	})
}

// statement is what some SQL mentions.
type statement struct {
	// names has each word and quoted name, in lower case.
	names map[string]bool
	// summed has the columns that it adds up as they are, in lower case.
	summed  map[string]bool
	tables  []*storedTable
	details []*detail
}

var sumOfColumn = lazy.Regexp(`(?i)\b(?:sum|avg|total)\s*\(\s*(?:[^().]+\.)??(?:([\pL\pN_]+)|"((?:[^"]|"")+)")\s*\)`)

func (s *reading) examine(ctx context.Context, sql string) (*statement, error) {
	st := &statement{names: map[string]bool{}, summed: map[string]bool{}}
	for _, m := range sumOfColumn().FindAllStringSubmatch(sql, -1) {
		st.summed[strings.ToLower(m[1]+strings.ReplaceAll(m[2], `""`, `"`))] = true
	}
	for name := range sqltext.SQLite.Names(sql) {
		key := strings.ToLower(name)
		t := s.byName[key]
		if t != nil {
			s.cite(t)
		}
		if t != nil && !st.names[key] && strings.EqualFold(t.name(), name) {
			d, err := s.detail(ctx, t)
			if err != nil {
				return nil, err
			}
			st.tables, st.details = append(st.tables, t), append(st.details, d)
		}
		st.names[key] = true
	}
	return st, nil
}

func (st *statement) listColumns() string {
	const most = 60
	var lists []string
	for i, d := range st.details {
		columns := d.sqlColumns()
		if len(columns) > most {
			columns = append(columns[:most], "and more")
		}
		lists = append(lists, fmt.Sprintf("%s has %s.", st.tables[i].name(), strings.Join(columns, ", ")))
	}
	return strings.Join(lists, " ")
}

// notes returns the warnings about the tables and columns that the statement reads.
func (st *statement) notes(allColumns bool) []string {
	var notes []string
	for i, d := range st.details {
		t := st.tables[i]
		if t.totals != "" {
			notes = append(notes, fmt.Sprintf("%s: Its total rows (%d) are left out, and are in the table %s.", t.name(), len(d.TotalRows), t.totals))
		}
		for _, warning := range d.Warnings {
			notes = append(notes, t.name()+": "+warning)
		}
		for _, c := range d.Columns {
			if !allColumns && !st.names[strings.ToLower(c.Name)] {
				continue
			}
			if st.summed[strings.ToLower(c.Name)] && sqlTypes[c.Type] == "" {
				notes = append(notes, fmt.Sprintf("%s.%s: Its type is %s, and SQLite adds up only the digits that each value starts with, so the result may be wrong.", t.name(), quote(c.Name), c.Type))
			}
			for _, warning := range c.Warnings {
				notes = append(notes, fmt.Sprintf("%s.%s: %s", t.name(), quote(c.Name), warning))
			}
		}
	}
	return notes
}
