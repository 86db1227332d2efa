package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/sluice/sluice/tablerag/stdio"
)

// harnessRow is one plugin, or a change to one, in a DeepSeek Harness profile.
type harnessRow struct {
	ID, Name         string
	Disabled, Config yaml.Node
	Insert           []harnessRow
	// Group says that Config is a list of rows.
	Group bool

	parent *harnessRow // the group that it is in
}

// disabled reports whether the row, or a group around it, is switched off.
func (r *harnessRow) disabled() (off bool, err error) {
	for ; r != nil && !off; r = r.parent {
		if !r.Disabled.IsZero() && r.Disabled.Decode(&off) != nil {
			return false, errors.New("disabled must be true or false")
		}
	}
	return off, nil
}

func (r *harnessRow) isWithin(group *harnessRow) bool {
	return r.parent != nil && (r.parent == group || r.parent.isWithin(group))
}

// harnessPlugins are the rows that Sluice stands in for, and their sections.
var harnessPlugins = []struct{ id, name, section string }{
	{"sql", "dsh-sql", "sql"},
	{"maxcompute-maxc", "", "maxcompute"},
	{"maxcompute-tools", "", "maxcompute"},
	{"xiwen", "@kaiwangleo/dsh-xiwen", "xiwen"},
	{"mcp-tablerag", "", "tablerag"},
}

// profile is a Harness profile on its way to being a configuration file.
type profile struct {
	rows  []*harnessRow
	notes []string
}

var errNotRows = errors.New("it is not a YAML list of profile rows")

// apply reads one layer. A row changes an earlier one with the same id.
func (p *profile) apply(data []byte) error {
	var rows []harnessRow
	if yaml.Unmarshal(data, &rows) != nil { // whose message may quote a secret
		return errNotRows
	}
	return p.add(rows, nil)
}

func (p *profile) add(rows []harnessRow, parent *harnessRow) error {
	for _, row := range rows {
		var earlier *harnessRow
		if i := slices.IndexFunc(p.rows, func(r *harnessRow) bool { return r.ID == row.ID && r.ID != "" }); i >= 0 {
			earlier = p.rows[i]
		}
		var err error
		switch {
		case row.Insert != nil:
			err = p.add(row.Insert, earlier)
		case earlier == nil:
			row.parent, p.rows = parent, append(p.rows, &row)
			err = p.change(&row, row)
		case row.Name == "" || earlier.Name == "" || row.Name == earlier.Name: // Harness skips any other
			err = p.change(earlier, row)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// change replaces a row's config whole, as Harness does.
func (p *profile) change(row *harnessRow, patch harnessRow) error {
	if !patch.Disabled.IsZero() {
		row.Disabled = patch.Disabled
	}
	if patch.Config.IsZero() {
		return nil
	}
	if row.Config = patch.Config; !row.Group {
		return nil
	}
	var inner []harnessRow
	if row.Config.Decode(new(any)) != nil || row.Config.Decode(&inner) != nil { // the first finds a group that holds itself
		return errNotRows
	}
	p.rows = slices.DeleteFunc(p.rows, func(r *harnessRow) bool { return r.isWithin(row) })
	return p.add(inner, row)
}

// convert returns the settings of the plugins that are switched on.
func (p *profile) convert() (*yaml.Node, error) {
	file := &yaml.Node{Kind: yaml.MappingNode}
	for _, section := range []string{"sql", "maxcompute", "xiwen", "tablerag"} {
		rows, err := p.activeRows(section)
		if err != nil {
			return nil, err
		}
		keys := &yaml.Node{Kind: yaml.MappingNode}
		for _, row := range rows {
			settings, err := p.settings(row, section)
			if err != nil {
				return nil, fmt.Errorf("row %s: %w", row.ID, err)
			}
			keys.Content = append(keys.Content, settings...)
		}
		if len(rows) > 0 {
			file.Content = append(file.Content, scalar(section), keys)
		}
	}
	if len(file.Content) == 0 {
		return nil, errors.New("there is no active row of dsh-sql, dsh-maxcompute, dsh-xiwen or dsh-tablerag; 'dsh --profile NAME --dump-config' prints every row")
	}
	return file, checked{}.value(file, reflect.TypeFor[config](), "")
}

// activeRows returns a section's rows, or none if one is disabled, since a
// plugin offers no tools without all of its rows.
func (p *profile) activeRows(section string) (rows []*harnessRow, _ error) {
	for _, plugin := range harnessPlugins {
		if plugin.section != section {
			continue
		}
		matches := slices.DeleteFunc(slices.Clone(p.rows), func(r *harnessRow) bool {
			return r.ID != plugin.id && (r.Name == "" || r.Name != plugin.name)
		})
		if len(matches) > 1 {
			return nil, fmt.Errorf("more than one row is %s; join them first", plugin.name)
		}
		rows = append(rows, matches...)
	}
	for _, row := range rows {
		switch off, err := row.disabled(); {
		case err != nil:
			return nil, fmt.Errorf("row %s: %w", row.ID, err)
		case off:
			p.notes = append(p.notes, fmt.Sprintf("The row %s is disabled, so %s was left out.", row.ID, section))
			return nil, nil
		}
	}
	return rows, nil
}

// settings returns a row's keys and values in turn.
func (p *profile) settings(row *harnessRow, section string) (_ []*yaml.Node, err error) {
	settings := cmp.Or(row.Config.Alias, &row.Config)
	if settings.Kind != yaml.MappingNode && !settings.IsZero() && settings.ShortTag() != "!!null" {
		return nil, errors.New("config must be keys with values")
	}
	if section == "tablerag" {
		settings, err = tableragSettings(settings)
	} else {
		err = p.dropExpressions(settings, section)
	}
	return settings.Content, err
}

func isExpression(node *yaml.Node) bool {
	return node.Tag == "!!js" || slices.ContainsFunc(node.Content, isExpression)
}

// dropExpressions leaves out a secret that Harness works out in JavaScript. Any
// other such setting is an error, as its default might be less safe.
func (p *profile) dropExpressions(node *yaml.Node, key string) error {
	if node.Tag == "!!js" {
		return fmt.Errorf("line %d: %s is a JavaScript expression; write its value instead", node.Line, key)
	}
	for i := len(node.Content) - 1; i >= 0; i-- {
		name, inner := "", fmt.Sprintf("%s[%d]", key, i)
		if node.Kind == yaml.MappingNode && i%2 == 1 {
			name = node.Content[i-1].Value
			inner = key + "." + name
		}
		if (name == "password" || name == "apiToken") && isExpression(node.Content[i]) {
			p.notes = append(p.notes, inner+" is a JavaScript expression, so it was left out. Set it again.")
			node.Content = slices.Delete(node.Content, i-1, i+1)
			i--
		} else if err := p.dropExpressions(node.Content[i], inner); err != nil {
			return err
		}
	}
	return nil
}

// tableragSettings takes what the row spells out, and the rest from the
// variables that the plugin's own expressions read.
func tableragSettings(row *yaml.Node) (*yaml.Node, error) {
	var given struct{ Command, Args, Cwd yaml.Node }
	_ = row.Decode(&given) // a row with no settings leaves all three empty
	out := &yaml.Node{Kind: yaml.MappingNode}
	set := func(key string, node *yaml.Node, fallback string) bool {
		if node.IsZero() || isExpression(node) {
			if node = scalar(fallback); fallback == "" {
				return false
			}
		}
		out.Content = append(out.Content, scalar(key), node)
		return true
	}
	project := &yaml.Node{}
	if i := slices.IndexFunc(given.Args.Content, func(n *yaml.Node) bool { return n.Value == "--project" }); i >= 0 && i+1 < len(given.Args.Content) {
		project, given.Args.Content[i+1] = given.Args.Content[i+1], scalar("{project}")
	}
	if !set("project", project, os.Getenv(stdio.ProjectVariable)) {
		return out, errors.New("set " + stdio.ProjectVariable + " as you do for Harness")
	}
	set("executable", &given.Command, os.Getenv("TABLERAG_EXECUTABLE"))
	set("args", &given.Args, "")
	set("cwd", &given.Cwd, os.Getenv("TABLERAG_CWD"))
	return out, nil
}

func scalar(text string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
}
