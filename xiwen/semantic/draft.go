package semantic

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sluice/sluice/internal/lazy"
	"github.com/sluice/sluice/tool"
	"github.com/sluice/sluice/xiwen/semantic/internal/compile"
	"github.com/sluice/sluice/xiwen/semantic/internal/layer"
	"github.com/sluice/sluice/xiwen/semantic/internal/phrase"
	"github.com/sluice/sluice/xiwen/semantic/internal/source"
)

// DraftOptions adjusts [Draft]. Nil, and each zero field, gives the default.
type DraftOptions struct {
	// Connection names one of sql_query's connections. The default is the first.
	Connection string
	// Tables are those to describe. The default is all.
	Tables []string
}

const draftHeading = `# A draft of a semantic layer. Roles, times and metrics are guesses, so read them.
# Add the words that people use as alias, and a filter where a metric counts only some rows.
# The values of a column with sync: true are held in memory and may be shown to a model.
`

// Draft returns a layer in YAML from a database's catalog: its tables, keys,
// joins and comments, with guesses at roles, times and metrics. It reads no rows.
func Draft(ctx context.Context, tools tool.Set, options *DraftOptions) ([]byte, error) {
	o := *cmp.Or(options, &DraftOptions{})
	s, err := source.New(tools, o.Connection)
	if err != nil {
		return nil, err
	}
	s.Keep = time.Hour
	names := o.Tables
	if len(names) == 0 {
		if names, err = s.Tables(ctx); err != nil {
			return nil, err
		}
	}
	d := drafter{
		billed: s.Billed(), tables: map[string]source.Table{}, file: layer.File{Version: layer.Version},
		things: map[string][]string{}, targets: map[string][]string{}, referenced: map[string]bool{}, columns: map[string]int{}, metrics: map[string]bool{},
	}
	seen := map[string]bool{}
	for _, name := range names {
		t, err := s.Describe(ctx, name)
		if err != nil {
			return nil, err
		}
		if key := strings.ToLower(name); len(t.Columns) > 0 && !seen[key] {
			seen[key] = true
			d.index(name, t)
		}
	}
	if len(d.names) == 0 {
		return nil, errors.New("the database has no tables")
	}
	for _, name := range d.names {
		d.addTable(name)
	}
	d.inheritTimes()
	data, err := d.file.Encode()
	return append([]byte(draftHeading), data...), err
}

type drafter struct {
	// billed says that only a date type can be a time, since nothing will look at the values.
	billed bool
	names  []string
	tables map[string]source.Table
	file   layer.File
	// things lists the tables by what [thingOf] calls them.
	things map[string][]string
	// targets lists the tables that each one joins.
	targets map[string][]string
	// referenced holds the tables that a foreign key names.
	referenced map[string]bool
	// columns counts the columns of each name, and metrics holds the names that are taken, both in lower case.
	columns map[string]int
	metrics map[string]bool
}

func (d *drafter) index(name string, t source.Table) {
	thing := thingOf(name)
	d.names, d.tables[name], d.things[thing] = append(d.names, name), t, append(d.things[thing], name)
	for _, k := range t.ForeignKeys {
		d.referenced[k.References] = true
	}
	for _, c := range t.Columns {
		d.columns[strings.ToLower(c.Name)]++
	}
}

var (
	identifier = lazy.Regexp(`(^| )(id|key|code|no|number|zip|year|month|day|quarter|week|status|type|level|flag|version|date|dt|ds|at)$|^(is|has) |编号$|id$`)
	notSummed  = lazy.Regexp(`(^| )(price|rate|ratio|percent|pct|avg|average|age|score|rating|lat|lon|lng|latitude|longitude|balance|rank)( |$)|单价|率$`)
	private    = lazy.Regexp(`pass|pwd|secret|token|hash|salt|mail|phone|mobile|address|ssn|card|key$|note|comment|desc|body|content|text|url|uuid|密码|电话|手机|地址|邮箱|身份证|备注`)
	dateName   = lazy.Regexp(`(^| )(at|on|date|time|dt|ds)$|日期$|时间$`)
	notEvent   = lazy.Regexp(`updat|modif|delet|birth|expir|更新|修改|出生`)
	plainName  = lazy.Regexp(`^[\pL_][\pL\d_]*$`)
)

func isDate(c source.Column) bool {
	return c.Kind() == compile.Temporal || c.Kind() != compile.Number && dateName().MatchString(phrase.Key(c.Name))
}

func text(value string) layer.Text { return layer.Text{Value: value} }

// reference writes table.column as SQL can hold it.
func reference(table, column string) string {
	parts := append(layer.PathOf(table), column)
	for i, part := range parts {
		if !plainName().MatchString(part) {
			parts[i] = `"` + strings.ReplaceAll(part, `"`, `""`) + `"`
		}
	}
	return strings.Join(parts, ".")
}

func (d *drafter) addTable(name string) {
	t, foreign := d.tables[name], d.addJoins(name)
	out := layer.FileTable{Name: text(name), Role: text(layer.Dim), Description: t.Comment}
	var dates, sums []string
	for _, c := range t.Columns {
		key, kind := phrase.Key(c.Name), c.Kind()
		column := layer.FileColumn{Name: text(c.Name), Role: text(layer.Dimension), Description: c.Comment}
		switch {
		case slices.Contains(t.PrimaryKey, c.Name):
			column.Role = text(layer.PrimaryKey)
		case slices.Contains(foreign, c.Name):
			column.Role = text(layer.ForeignKey)
		case isDate(c):
			if !notEvent().MatchString(key) {
				dates = append(dates, c.Name)
			}
		case kind == compile.Number && !identifier().MatchString(key) && c.Type != "tinyint(1)":
			if column.Role = text(layer.Measured); !notSummed().MatchString(key) {
				sums = append(sums, c.Name)
			}
		default:
			column.Sync = (kind == compile.Text || c.Enum != nil) && !private().MatchString(key)
		}
		out.Columns = append(out.Columns, column)
	}
	if len(foreign) > 0 && len(dates) > 0 || len(sums) > 0 && (len(dates) > 0 || !d.referenced[name]) {
		if out.Role = text(layer.Fact); len(dates) == 1 {
			if c, _ := t.Column(dates[0]); !d.billed || c.Kind() == compile.Temporal {
				out.Time = text(name + "." + c.Name)
			}
		}
		d.addMetrics(name, sums)
	}
	d.file.Tables = append(d.file.Tables, out)
}

// addJoins takes the foreign keys, and reads a name such as customer_id as one
// where it has none. It returns the columns that refer to other tables.
func (d *drafter) addJoins(name string) (foreign []string) {
	add := func(columns []string, target string, keys []string) {
		var j layer.FileJoin
		for i := range min(len(columns), len(keys)) {
			from, _ := d.tables[name].Column(columns[i])
			if to, ok := d.tables[target].Column(keys[i]); ok {
				j.From, j.To = append(j.From, text(name+"."+from.Name)), append(j.To, text(target+"."+to.Name))
			}
		}
		if foreign = append(foreign, columns...); len(j.From) == len(columns) {
			d.file.Joins, d.targets[name] = append(d.file.Joins, j), append(d.targets[name], target)
		}
	}
	for _, k := range d.tables[name].ForeignKeys {
		add(k.Columns, k.References, k.ReferencedColumns)
	}
	for _, c := range d.tables[name].Columns {
		thing, ok := strings.CutSuffix(phrase.Key(c.Name), " id")
		if !ok || slices.Contains(foreign, c.Name) {
			continue
		}
		targets := slices.DeleteFunc(slices.Clone(d.things[thing]), func(other string) bool { return other == name })
		if len(targets) == 1 {
			if key, ok := d.tables[targets[0]].Column(c.Name); ok {
				add([]string{c.Name}, targets[0], []string{key.Name})
			} else {
				add([]string{c.Name}, targets[0], []string{"id"})
			}
		}
	}
	return foreign
}

// thingOf returns "customer" for sales.dim_customers.
func thingOf(table string) string {
	path := layer.PathOf(table)
	return phrase.Singular(strings.TrimPrefix(strings.TrimPrefix(phrase.Key(path[len(path)-1]), "dim "), "fact "))
}

func (d *drafter) addMetrics(table string, sums []string) {
	add := func(name, expr string, columns ...layer.Text) {
		for n, base := 2, name; d.metrics[strings.ToLower(name)]; n++ {
			name = fmt.Sprintf("%s_%d", base, n)
		}
		d.metrics[strings.ToLower(name)] = true
		d.file.Metrics = append(d.file.Metrics, layer.FileMetric{Name: text(name), Expr: text(expr), RelevantColumns: columns})
	}
	t, thing := d.tables[table], strings.ReplaceAll(thingOf(table), " ", "_")
	if len(t.PrimaryKey) > 0 {
		add(thing+"_count", "COUNT("+reference(table, t.PrimaryKey[0])+")")
	} else {
		add(thing+"_count", "COUNT(*)", text(table+"."+t.Columns[0].Name))
	}
	for _, column := range sums {
		name := column
		if d.columns[strings.ToLower(column)] > 1 {
			name = thing + "_" + column
		}
		add(name, "SUM("+reference(table, column)+")")
	}
}

// inheritTimes dates a fact that has no date of its own by the one dated fact that it refers to.
func (d *drafter) inheritTimes() {
	byName := map[string]*layer.FileTable{}
	for i, name := range d.names {
		byName[name] = &d.file.Tables[i]
	}
	for _, name := range d.names {
		t := byName[name]
		hasDate := slices.ContainsFunc(d.tables[name].Columns, isDate)
		if t.Role.Value != layer.Fact || t.Time.Value != "" || hasDate {
			continue
		}
		var times []layer.Text
		for _, target := range d.targets[name] {
			if other := byName[target]; other != nil && other.Time.Value != "" {
				times = append(times, other.Time)
			}
		}
		if len(times) == 1 {
			t.Time = times[0]
		}
	}
}
