package layer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/sluice/sluice/xiwen/semantic/internal/phrase"
	"github.com/sluice/sluice/xiwen/semantic/internal/sqlexpr"
)

// MaxBytes is the size of the largest file.
const MaxBytes = 32 << 20

// Parse reads a layer. Each fault in its error names a line.
func Parse(data []byte) (*Layer, error) {
	if len(data) > MaxBytes {
		return nil, fmt.Errorf("the layer is over the limit of %d MiB", MaxBytes>>20)
	}
	f, err := decode(data)
	if err != nil {
		return nil, err
	}
	if len(f.Tables) == 0 {
		return nil, errors.New("line 1: the layer has no tables")
	}
	r := reader{data: data, Layer: &Layer{tables: map[string]*Table{}, metrics: map[string][]*Metric{}, columns: map[string][]*Column{}}}
	for _, step := range []func(File){r.readTables, r.readJoins, r.readTimes, r.readMetrics, r.readVerified} {
		if step(f); len(r.problems) > 0 {
			return nil, r.err()
		}
	}
	return r.Layer, nil
}

type reader struct {
	*Layer
	problems
	data []byte
	root *yaml.Node
}

// lineOf finds an item that has no key of its own to go by. The path is pairs of a key and an index.
func (r *reader) lineOf(keys []string, indexes ...int) int {
	if r.root == nil {
		r.root = new(yaml.Node)
		_ = yaml.Unmarshal(r.data, r.root) // it has been read once
	}
	n := r.root.Content[0]
	for depth, key := range keys {
		i := slices.IndexFunc(n.Content, func(child *yaml.Node) bool { return child.Value == key })
		if i < 0 || i+1 == len(n.Content) || indexes[depth] >= len(n.Content[i+1].Content) {
			break
		}
		n = n.Content[i+1].Content[indexes[depth]]
	}
	return n.Line
}

func entry(name Text, description string, alias Texts) Entry {
	return Entry{Name: name.Value, Description: strings.TrimSpace(description), Alias: alias.values(), Line: name.Line}
}

// oneOf returns the allowed value that t spells, or the first if t is empty.
func (r *reader) oneOf(key string, t Text, allowed ...string) string {
	i := slices.IndexFunc(allowed, func(a string) bool { return t.Value == "" || strings.EqualFold(a, t.Value) })
	if i < 0 {
		r.at(t.Line, "%s must be %s, not %q", key, strings.TrimPrefix(strings.Join(allowed, " or "), " or "), t.Value)
	}
	return allowed[max(i, 0)]
}

func index[T comparable](by map[string][]T, e Entry, item T) {
	for _, name := range e.Names() {
		if key := phrase.Key(name); !slices.Contains(by[key][max(len(by[key])-1, 0):], item) {
			by[key] = append(by[key], item)
		}
	}
}

func (r *reader) readTables(f File) {
	for i, ft := range f.Tables {
		t := &Table{Entry: entry(ft.Name, ft.Description, ft.Alias), Index: i, Role: r.oneOf("role", ft.Role, Dim, Fact), columns: map[string]*Column{}}
		if t.Name == "" {
			r.at(r.lineOf([]string{"tables"}, i), "a table has no name")
			continue
		}
		if other := r.Table(t.Name); other != nil {
			r.at(t.Line, "the table %q is already on line %d", t.Name, other.Line)
		}
		t.Path, r.tables[strings.ToLower(t.Name)] = PathOf(t.Name), t
		r.Tables = append(r.Tables, t)
		for j, fc := range ft.Columns {
			if fc.Name.Value == "" {
				r.at(r.lineOf([]string{"tables", "columns"}, i, j), "a column of %s has no name", t.Name)
				continue
			}
			r.readColumn(t, fc)
		}
	}
}

// PathOf splits a table's name at the dots that are not in quotes.
func PathOf(name string) []string {
	if strings.ContainsAny(name, "\"`") {
		nodes, _ := sqlexpr.Scan(name)
		if parts, end := nodes.Name(0); end > 0 && end == len(nodes) {
			return parts
		}
	}
	return strings.Split(name, ".")
}

func (r *reader) readColumn(t *Table, fc FileColumn) {
	c := &Column{
		Entry: entry(fc.Name, fc.Description, fc.Alias), Table: t, Sync: fc.Sync,
		Role:       r.oneOf("role", fc.Role, Dimension, Measured, PrimaryKey, ForeignKey),
		TimeFormat: r.oneOf("timeFormat", fc.TimeFormat, "", ISODate, CompactDate),
	}
	c.Dated = c.TimeFormat != ""
	if other := t.Column(c.Name); other != nil {
		r.at(c.Line, "the column %s is already on line %d", c, other.Line)
	}
	for value, alias := range fc.ValueAlias {
		if c.ValueAlias == nil {
			c.ValueAlias = map[string][]string{}
		}
		c.ValueAlias[value] = alias.values()
	}
	t.Columns, t.columns[strings.ToLower(c.Name)] = append(t.Columns, c), c
	index(r.columns, c.Entry, c)
}

// column resolves table.column, and returns nil after noting a fault.
func (r *reader) column(t Text) *Column {
	c := r.Column(strings.TrimSpace(t.Value))
	if c == nil {
		r.at(t.Line, "%q is not a table.column of the layer", t.Value)
	}
	return c
}

func (r *reader) readJoins(f File) {
	if f.Joins == nil {
		r.inferJoins()
	}
	for i, fj := range f.Joins {
		if len(fj.From) == 0 || len(fj.From) != len(fj.To) {
			r.at(r.lineOf([]string{"joins"}, i), "a join needs from and to, with as many columns in each")
			continue
		}
		j := &Join{Line: fj.From[0].Line}
		for k := range fj.From {
			j.From, j.To = append(j.From, r.column(fj.From[k])), append(j.To, r.column(fj.To[k]))
		}
		switch {
		case slices.Contains(j.From, nil) || slices.Contains(j.To, nil):
		case len(tablesOf(j.From)) > 1 || len(tablesOf(j.To)) > 1:
			r.at(j.Line, "each end of a join must be in one table")
		default:
			r.addJoin(j)
		}
	}
}

func (r *reader) addJoin(j *Join) {
	same := func(other *Join) bool { return slices.Equal(j.From, other.From) && slices.Equal(j.To, other.To) }
	if !slices.ContainsFunc(j.Source().Out, same) {
		r.Joins, j.Source().Out, j.Target().In = append(r.Joins, j), append(j.Source().Out, j), append(j.Target().In, j)
	}
}

// inferJoins serves Xiwen's files, which have no joins: a foreign key refers
// to the one table whose whole primary key has its name.
func (r *reader) inferJoins() {
	keys := map[string][]*Column{}
	for _, t := range r.Tables {
		if key := t.Key(); len(key) == 1 {
			name := strings.ToLower(key[0].Name)
			keys[name] = append(keys[name], key[0])
		}
	}
	for _, t := range r.Tables {
		for _, c := range t.Columns {
			if to := keys[strings.ToLower(c.Name)]; c.Role == ForeignKey && len(to) == 1 {
				r.addJoin(&Join{From: []*Column{c}, To: to, Line: c.Line})
			}
		}
	}
}

// Key returns the columns of the primary key.
func (t *Table) Key() []*Column {
	return slices.DeleteFunc(slices.Clone(t.Columns), func(c *Column) bool { return c.Role != PrimaryKey })
}

func (r *reader) readTimes(f File) {
	for i, t := range r.Tables {
		name := f.Tables[i].Time
		if name.Value == "" {
			continue
		}
		if t.Time = t.Column(name.Value); t.Time == nil {
			t.Time = r.column(name)
		}
		if t.Time == nil {
			continue
		}
		if t.Time.Dated = true; t.Time.Table != t && !Reach(t)[t.Time.Table] {
			r.at(name.Line, "no join leads from %s to its time, %s", t.Name, t.Time)
		}
	}
}

func (r *reader) readVerified(f File) {
	owners := map[string]int{}
	for i, fv := range f.Verified {
		v := Verified{Questions: fv.Question.values(), SQL: strings.TrimSpace(fv.SQL.Value)}
		if len(v.Questions) == 0 || v.SQL == "" {
			r.at(r.lineOf([]string{"verified"}, i), "a verified query needs a question and sql")
			continue
		}
		v.Line = fv.Question[0].Line
		for _, question := range v.Questions {
			key := QuestionKey(question)
			if owners[key] = cmp.Or(owners[key], i+1); owners[key] != i+1 {
				r.at(v.Line, "the question %q is already verified", question)
			}
		}
		r.Verified = append(r.Verified, v)
	}
}

// QuestionKey is the same for wordings that differ only in case, spacing, a
// closing mark or a word of courtesy.
func QuestionKey(question string) string {
	key := strings.TrimRight(phrase.Key(question), "?.!。")
	for _, courtesy := range []string{"请问", "please "} {
		key = strings.TrimLeft(strings.TrimPrefix(key, courtesy), ",")
	}
	return key
}

func tablesOf(columns []*Column) []*Table {
	var tables []*Table
	for _, c := range columns {
		if !slices.Contains(tables, c.Table) {
			tables = append(tables, c.Table)
		}
	}
	return tables
}
