// Package sqlexpr reads the part of SQL on which all the dialects agree, into
// tokens nested by their parentheses. It refuses comments and semicolons, and
// leaves every judgement of safety to package guard.
package sqlexpr

import (
	"errors"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/lazy"
)

// Kind is the kind of a [Node].
type Kind uint8

// The kinds of node. The zero value stands for a place outside the text.
const (
	Word   Kind = iota + 1 // a keyword or a bare name
	Quoted                 // a name in double quotes or backticks
	String
	Number
	Symbol
	Group // parentheses and what they hold
)

// Node is a token or a group.
type Node struct {
	Kind Kind
	// Text is a token as it was written.
	Text string
	// Spaced says that white space came before it.
	Spaced   bool
	Children Nodes
}

// Nodes is the nodes at one depth.
type Nodes []Node

// At returns the zero Node for an index out of range.
func (n Nodes) At(i int) Node {
	if i < 0 || i >= len(n) {
		return Node{}
	}
	return n[i]
}

// Is reports whether the node is one of these keywords or symbols.
func (n Node) Is(texts ...string) bool {
	return (n.Kind == Word || n.Kind == Symbol) && slices.ContainsFunc(texts, func(t string) bool { return strings.EqualFold(t, n.Text) })
}

// IsName reports whether the node could be a name.
func (n Node) IsName() bool { return n.Kind == Word || n.Kind == Quoted }

// IsQuery reports whether the node is a subquery.
func (n Node) IsQuery() bool { return n.Children.At(0).Is("SELECT", "WITH") }

// Value returns a name or a string without its quotes.
func (n Node) Value() string {
	if n.Kind != Quoted && n.Kind != String {
		return n.Text
	}
	quote := n.Text[:1]
	return strings.ReplaceAll(n.Text[1:len(n.Text)-1], quote+quote, quote)
}

// Name returns the parts of the dotted name that starts at i, and where it ends.
func (n Nodes) Name(i int) (parts []string, end int) {
	for end = i; n.At(end).IsName(); end++ {
		parts = append(parts, n[end].Value())
		if end++; !n.At(end).Is(".") || !n.At(end+1).IsName() {
			break
		}
	}
	return parts, end
}

// The groups are in the order of the kinds.
var token = lazy.Regexp(`^(?:([a-zA-Z_[:^ascii:]][\w[:^ascii:]]*)|("(?:[^"]|"")*"|` + "`(?:[^`]|``)*`" +
	`)|('(?:[^']|'')*')|((?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)|(--|/\*|<>|!=|<=|>=|::|[[:ascii:]]))`)

const maxDepth = 100

// Scan reads an expression or a statement.
func Scan(sql string) (Nodes, error) {
	open := []Node{{}}
	for {
		rest := strings.TrimLeft(sql, " \t\r\n")
		if rest == "" {
			break
		}
		match := token().FindStringSubmatch(rest)
		node := Node{Kind: Kind(slices.Index(match[1:], match[0]) + 1), Text: match[0], Spaced: len(rest) < len(sql)}
		sql = rest[len(node.Text):]
		switch {
		case node.Is("--", "/*", "#", ";"):
			return nil, errors.New("comments and semicolons are not allowed")
		case node.Is("'", `"`, "`"):
			return nil, errors.New("a quote is not closed")
		case node.Kind == Symbol && node.Text < " ":
			return nil, errors.New("control characters are not allowed")
		case node.Is("(") && len(open) > maxDepth:
			return nil, errors.New("parentheses are nested too deeply")
		case node.Is("("):
			open = append(open, Node{Kind: Group, Spaced: node.Spaced})
			continue
		case node.Is(")") && len(open) == 1:
			return nil, errors.New("a parenthesis closes nothing")
		case node.Is(")"):
			node, open = open[len(open)-1], open[:len(open)-1]
		}
		open[len(open)-1].Children = append(open[len(open)-1].Children, node)
	}
	if len(open) > 1 {
		return nil, errors.New("a parenthesis is not closed")
	}
	return open[0].Children, nil
}
