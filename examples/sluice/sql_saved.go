package main

import (
	"errors"
	"fmt"

	"github.com/sluice/sluice/sqlx"
	"github.com/sluice/sluice/tool"
)

type savedQuery struct {
	Name        nonEmpty     `yaml:"name"`
	Description nonEmpty     `yaml:"description"`
	Connection  nonEmpty     `yaml:"connection"`
	SQL         nonEmpty     `yaml:"sql"`
	Params      []savedParam `yaml:"params"`
	Bind        []string     `yaml:"bind"`
	Write       bool         `yaml:"write"`
}

type savedParam struct {
	Name        nonEmpty `yaml:"name"`
	Type        nonEmpty `yaml:"type"`
	Description string   `yaml:"description"`
	Enum        []string `yaml:"enum"`
	Optional    bool     `yaml:"optional"`
	Default     nonEmpty `yaml:"default"`
}

func (q savedQuery) query() sqlx.SavedQuery {
	out := sqlx.SavedQuery{
		Name: string(q.Name), Description: string(q.Description), Connection: string(q.Connection),
		SQL: string(q.SQL), Bind: q.Bind, Write: q.Write,
	}
	for _, p := range q.Params {
		out.Params = append(out.Params, sqlx.SavedParam{
			Name: string(p.Name), Type: sqlx.ParamType(p.Type), Description: p.Description,
			Enum: p.Enum, Optional: p.Optional, Default: string(p.Default),
		})
	}
	return out
}

// tools returns the section's general tools and then its saved queries.
func (s *sqlSection) tools(h *host, options *sqlx.Options) (tool.Set, error) {
	general, err := sqlx.ToolsFor(h.connections, options)
	if err != nil {
		return nil, err
	}
	queries := make([]sqlx.SavedQuery, len(s.Queries))
	for i, q := range s.Queries {
		queries[i] = q.query()
	}
	saved, err := sqlx.SavedToolsFor(h.connections, queries, options)
	switch {
	case err != nil:
		return nil, fmt.Errorf("queries: %w", err)
	case s.OnlySaved && len(queries) == 0:
		return nil, errors.New("onlySaved is set, but there are no queries")
	case s.OnlySaved && len(saved) == 0:
		return nil, errors.New("onlySaved is set, but every query writes and so is left out as read-only")
	case s.OnlySaved:
		h.withheld = general.Names() // a semantic layer still runs its SQL through them
	}
	return append(general, saved...), nil
}
