package sqlexpr

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/lazy"
)

// Tables returns the tables that a query reads, each as the parts of its name,
// with those that are not quoted in lower case if fold is set. It refuses
// whatever could name a table in a way that it cannot see.
func Tables(sql string, fold bool) ([][]string, error) {
	nodes, err := Scan(sql)
	switch {
	case err != nil:
		return nil, err
	case strings.Contains(sql, `\`):
		return nil, errors.New("backslashes are not allowed")
	case !nodes.At(0).Is("SELECT", "WITH") && nodes.At(0).Kind != Group:
		return nil, errors.New("only a SELECT is allowed")
	}
	if fold {
		nodes.fold()
	}
	var r reader
	r.read(nodes, nil, false)
	return r.tables, r.err
}

// fold lowers the ASCII letters of each bare word, as PostgreSQL does.
func (n Nodes) fold() {
	for i := range n {
		if n[i].Children.fold(); n[i].Kind == Word {
			n[i].Text = capitals().ReplaceAllStringFunc(n[i].Text, strings.ToLower)
		}
	}
}

var capitals = lazy.Regexp(`[A-Z]+`)

type reader struct {
	tables [][]string
	err    error
}

// indirect matches the functions that take a table or a query as a string.
var indirect = lazy.Regexp(`(?i)_to_xml|^ts_(stat|rewrite)$|^(pg|pragma|dblink|crosstab)(_|\d*$)`)

// read walks one depth, where the names in ctes are no tables. A group that
// stands in place of a table starts inFrom.
func (r *reader) read(nodes Nodes, ctes []string, inFrom bool) {
	selected, expected := inFrom, inFrom
	for i := 0; i < len(nodes); i++ {
		n := nodes[i]
		switch {
		case n.Is("$", "[", "{", "@", "&"), n.IsName() && nodes.At(i+1).Kind == Group && indirect().MatchString(n.Value()):
			r.err = fmt.Errorf("%s is not allowed", n.Text)
		case n.Kind == Word && strings.ContainsAny(n.Text, "（），；\u00a0\u3000\ufeff"):
			r.err = errors.New("full-width punctuation and spaces are not allowed outside quotes")
		case nodes.At(i-1).Is(".") && n.IsName() && !expected:
		case n.Is("SELECT") && !nodes.At(i-1).Is("AS"):
			selected, inFrom, expected = true, false, false
		case n.Is("WITH") && i == 0:
			ctes, i = r.with(nodes, ctes)
			inFrom, expected = false, false
		case n.Is("FROM") && (selected || fromFirst(nodes, i)) && !distinctFrom(nodes, i), n.Is("JOIN", "STRAIGHT_JOIN"):
			inFrom, expected = true, true
		case n.Is("TABLE"), n.Is(",") && inFrom, n.Is("IN") && nodes.At(i+1).Kind != Group: // SQLite has IN table
			expected = true
		case n.Is("WHERE", "HAVING", "UNION") && !nodes.At(i-1).Is("AS"), n.Is("GROUP", "ORDER") && nodes.At(i+1).Is("BY") && !nodes.At(i-1).Is("FOR"),
			n.Is("LIMIT") && nodes.At(i+1).Kind == Number:
			inFrom = false
		case n.Kind == Group:
			r.read(n.Children, ctes, expected)
			expected = false
		case expected && n.Is("LATERAL") && nodes.At(i+1).IsQuery():
		case expected:
			name, end := nodes.Name(i)
			if name == nil || nodes.At(end).Kind == Group || n.Is("ONLY", "LATERAL") {
				r.err = fmt.Errorf("%s is not a table or a subquery", n.Text)
			} else if len(name) > 1 || !slices.Contains(ctes, n.Text) {
				r.tables = append(r.tables, name)
			}
			i, expected = max(i, end-1), false
		}
	}
}

// fromFirst reports whether a FROM comes before its SELECT, as MaxCompute allows.
func fromFirst(nodes Nodes, i int) bool {
	return slices.ContainsFunc(nodes[i:], func(n Node) bool { return n.Is("SELECT") })
}

func distinctFrom(nodes Nodes, i int) bool {
	// In "t.is DISTINCT FROM", PostgreSQL reads a column, its label and a FROM clause.
	return nodes.At(i-1).Is("DISTINCT") && nodes.At(i-2).Is("IS", "NOT") && !nodes.At(i-3).Is(".")
}

// with reads the definitions after WITH, and returns the index of their last
// node. Unless they are recursive, each can see only those before it.
func (r *reader) with(nodes Nodes, ctes []string) ([]string, int) {
	i, recursive := 1, nodes.At(1).Is("RECURSIVE")
	if recursive {
		i++
	}
	for ; ; i += 2 {
		known := append(slices.Clip(ctes), nodes.At(i).Text)
		if i++; nodes.At(i).Kind == Group {
			i++
		}
		for nodes.At(i).Is("AS", "NOT", "MATERIALIZED") {
			i++
		}
		if nodes.At(i).Kind != Group {
			r.err = errors.New("WITH must be followed by name AS (query)")
			return ctes, len(nodes)
		}
		if recursive {
			ctes = known
		}
		r.read(nodes[i].Children, ctes, false)
		if ctes = known; !nodes.At(i + 1).Is(",") {
			return ctes, i
		}
	}
}
