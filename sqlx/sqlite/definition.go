package sqlite

import (
	"strings"

	"github.com/sluice/sluice/internal/lazy"
	"github.com/sluice/sluice/sqlx"
)

// SQLite keeps comments and index expressions only in the text of CREATE
// statements, which it has already found to be well formed.

// piece matches a comment, a quoted text, or a mark that gives a list its shape.
var piece = lazy.Regexp("(?s)--[^\n]*|/\\*.*?(?:\\*/|$)|'[^']*'|\"[^\"]*\"|`[^`]*`|\\[[^]]*]|[(),]")

// item is one member of the first parenthesized list of a statement.
type item struct{ text, comment string }

// items splits that list. A comment belongs to what stands before it on its
// line, or else to the next item. One before the first item's line is the heading.
func items(definition string) (heading string, list []item) {
	depth, end := 0, 0
	var current item
	for _, at := range piece().FindAllStringIndex(definition, -1) {
		between, text := definition[end:at[0]], definition[at[0]:at[1]]
		if end = at[1]; depth > 0 {
			current.text += between
		}
		if comment, ok := commentText(text); ok {
			owner := &current.comment
			if sameLine := strings.TrimSpace(current.text) == "" && !strings.Contains(current.text, "\n"); sameLine && len(list) > 0 {
				owner = &list[len(list)-1].comment
			} else if sameLine {
				owner = &heading
			}
			*owner = strings.TrimSpace(*owner + " " + comment)
			continue
		}
		switch {
		case depth == 1 && (text == "," || text == ")"):
			list = append(list, item{strings.TrimSpace(current.text), current.comment})
			if current = (item{}); text == ")" {
				return heading, list
			}
			continue
		case depth > 0:
			current.text += text
		}
		switch text {
		case "(":
			depth++
		case ")":
			depth--
		}
	}
	return heading, list
}

func commentText(text string) (string, bool) {
	if comment, ok := strings.CutPrefix(text, "--"); ok {
		return strings.TrimSpace(comment), true
	}
	comment, ok := strings.CutPrefix(text, "/*")
	return strings.TrimSpace(strings.TrimSuffix(comment, "*/")), ok
}

// addComments gives a table and its columns the comments in its definition,
// whose list has the columns first and in order.
func addComments(t *sqlx.Table) {
	if t.Kind != "" || !strings.Contains(t.Definition, "--") && !strings.Contains(t.Definition, "/*") {
		return
	}
	var list []item
	t.Comment, list = items(t.Definition)
	for i := range min(len(t.Columns), len(list)) {
		t.Columns[i].Comment = list[i].comment
	}
}

// indexTerm returns the expression at position i of an index.
func indexTerm(definition string, i int) string {
	if _, list := items(definition); i < len(list) {
		return list[i].text
	}
	return "an expression"
}
