package source

import (
	"context"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/lazy"
	"github.com/sluice/sluice/xiwen/semantic/internal/compile"
)

// Table is what the catalog says of a table.
type Table struct {
	Kind             string       `json:"kind"`
	Comment          string       `json:"comment"`
	Columns          []Column     `json:"columns"`
	PartitionColumns []Column     `json:"partitionColumns"`
	PrimaryKey       []string     `json:"primaryKey"`
	ForeignKeys      []ForeignKey `json:"foreignKeys"`
	Indexes          []struct {
		Columns []string `json:"columns"`
		Unique  bool     `json:"unique"`
		Where   string   `json:"where"`
	} `json:"indexes"`
	NextOffset int `json:"nextOffset"`
}

// ForeignKey says that columns refer to those of another table.
type ForeignKey struct {
	Columns           []string `json:"columns"`
	References        string   `json:"references"`
	ReferencedColumns []string `json:"referencedColumns"`
}

// Column is a column of a [Table].
type Column struct {
	Name    string   `json:"name"`
	Type    string   `json:"type"`
	Comment string   `json:"comment"`
	Enum    []string `json:"enum"`
}

// Column finds a column in any letter case, preferring the exact one.
func (t Table) Column(name string) (Column, bool) {
	i := slices.IndexFunc(t.Columns, func(c Column) bool { return c.Name == name })
	if i < 0 {
		i = slices.IndexFunc(t.Columns, func(c Column) bool { return strings.EqualFold(c.Name, name) })
	}
	if i < 0 {
		return Column{}, false
	}
	return t.Columns[i], true
}

var kinds = map[compile.Kind]lazy.Pattern{
	compile.Temporal: lazy.Regexp(`(?i)^(date|datetime|timestamp|timestamptz|timestamp_ntz)\b[^\[]*$`),
	compile.Boolean:  lazy.Regexp(`(?i)^bool(ean)?$`),
	compile.Number:   lazy.Regexp(`(?i)^((tiny|small|medium|big)?int(eger|\d)?|numeric|decimal|real|float\d?|double|year|bit\(1\))($|[ (][^\[]*$)`),
	compile.Text:     lazy.Regexp(`(?i)^(n?(var)?char(acter)?|(tiny|medium|long|ci)?text|string|enum|clob)\b[^\[]*$`),
}

// Kind returns the family of the column's type.
func (c Column) Kind() compile.Kind {
	for kind, pattern := range kinds {
		if pattern().MatchString(c.Type) {
			return kind
		}
	}
	return compile.Untyped
}

// Tables lists the tables and views.
func (s *Source) Tables(ctx context.Context) ([]string, error) {
	name := "sql_schema"
	if s.Billed() {
		name = "mc_list_tables"
	}
	var tables []string
	for offset := 0; ; {
		var page struct {
			Tables     []string `json:"tables"`
			NextOffset int      `json:"nextOffset"`
		}
		_, err := call(ctx, s, name, arguments{Offset: offset}, &page)
		if tables = append(tables, page.Tables...); err != nil || page.NextOffset <= offset {
			return tables, err
		}
		offset = page.NextOffset
	}
}

// Describe returns a table with all its columns, partition columns last.
func (s *Source) Describe(ctx context.Context, table string) (Table, error) {
	name := "sql_schema"
	if s.Billed() {
		name = "mc_describe_table"
	}
	return remember(s, "table "+table, func() (Table, error) {
		var t Table
		_, err := call(ctx, s, name, arguments{Table: table}, &t)
		for err == nil && t.NextOffset > 0 {
			var page Table
			_, err = call(ctx, s, name, arguments{Table: table, Offset: t.NextOffset}, &page)
			t.Columns, t.NextOffset = append(t.Columns, page.Columns...), page.NextOffset
		}
		t.Columns = append(t.Columns, t.PartitionColumns...)
		return t, err
	})
}
