package sheet

import (
	"slices"
	"sort"
	"strings"
	"unicode"

	"github.com/sluice/sluice/tablerag/internal/sqlname"
)

// heading is one text above a column.
type heading struct {
	text string
	// group says that the text stands, unmerged, over a run of columns, and
	// guessed that it was written over another column of that run.
	group, guessed bool
	isType         bool
}

// nameColumns gives each column the shortest start of its headings that tells
// it from the others. The rest become its description.
func (t *Table) nameColumns(header []line) {
	headings := t.headings(header)
	names := make([][]string, len(t.Columns))
	for i, list := range headings {
		if i == 0 && len(list) > 3 && header[0].left() > t.Range.Left {
			names[i] = []string{list[len(list)-1].text} // those above it label the header's rows
		} else if own := slices.IndexFunc(list, func(h heading) bool { return !h.group && !h.isType }); own >= 0 {
			names[i] = []string{list[own].text}
		} else if len(list) > 0 {
			names[i] = []string{list[0].text}
		}
	}
	for depth := 2; depth <= len(header); depth++ {
		uses := map[string]int{}
		for _, name := range names {
			uses[strings.ToLower(joinName(name))]++
		}
		for i, list := range headings {
			if len(names[i]) == 0 || uses[strings.ToLower(joinName(names[i]))] == 1 {
				continue
			}
			names[i] = names[i][:0]
			for j, h := range list {
				if len(names[i]) < depth && (!h.isType || j == 0) {
					names[i] = append(names[i], h.text)
				}
			}
		}
	}

	// SQL finds a row's number under the name rowid.
	taken := sqlname.Set{"rowid": 1}
	for i := range t.Columns {
		c := &t.Columns[i]
		var rest []string
		for _, h := range headings[i] {
			if !h.guessed && !slices.Contains(names[i], h.text) {
				rest = append(rest, h.text)
			}
		}
		if c.Name = joinName(names[i]); c.Name == "" {
			c.Name = "column_" + Letters(c.Index)
		}
		c.Name, c.Description = taken.Claim(c.Name), strings.Join(rest, "; ")
	}
}

func joinName(parts []string) string {
	const longest = 200
	return clip(strings.Join(parts, " / "), longest)
}

// clip cuts text to about limit characters, and drops control characters.
func clip(text string, limit int) string {
	var out []rune
	for _, r := range text {
		if len(out) == limit {
			return string(out) + "…"
		}
		if !unicode.IsControl(r) {
			out = append(out, r)
		}
	}
	return string(out)
}

// headings lists the distinct texts above each column, from the top.
func (t *Table) headings(header []line) [][]heading {
	const longest = 1000
	g := t.grid
	lists := make([][]heading, len(t.Columns))
	for n, l := range header {
		isType := n > 0 && (g.isTypeRow(l) || len(t.rows) > 0 && g.isNumbering(l, t.rows[0]) || g.isRule(l))
		group := n+1 < len(header) && !g.isMarked(header[0]) && g.span(l) == len(l.cells) && g.leavesGaps(l, header[n+1])
		for i, c := range l.cells {
			right := g.merge(l, c).Right
			if group {
				right = t.groupEnd(header, n, i)
			}
			text := clip(g.label(c), longest)
			first := sort.Search(len(t.Columns), func(j int) bool { return t.Columns[j].Index >= int(c.column) })
			for j := first; j < len(t.Columns) && t.Columns[j].Index <= right; j++ {
				if j > first && i+1 < len(l.cells) && t.Columns[j].Index >= int(l.cells[i+1].column) {
					break
				}
				if text != "" && !slices.ContainsFunc(lists[j], func(h heading) bool { return h.text == text }) {
					lists[j] = append(lists[j], heading{text, group, group && j > first, isType || n > 0 && isAnswerKind(text)})
				}
			}
		}
	}
	return lists
}

// isAnswerKind reports whether text is what a survey's export has under a question
// that takes one answer.
func isAnswerKind(text string) bool { return text == "Response" || text == "Open-Ended Response" }

// leavesGaps reports whether next names columns that l has no text for.
func (g *grid) leavesGaps(l, next line) bool {
	return !g.isTypeRow(next) && slices.ContainsFunc(next.cells, func(c cell) bool { return int(c.column) > l.left() && l.at(int(c.column)) == nil })
}

// groupEnd returns the last column under the unmerged cell i of header row n:
// as far as the row below goes on, and no row above starts something new.
func (t *Table) groupEnd(header []line, n, i int) int {
	right := int(header[n].cells[i].column)
	startsGroup := func(l line) bool { return l.at(right+1) != nil }
	below := header[n+1:]
	isNamed := func(l line) bool { return l.at(right) != nil }
	for slices.ContainsFunc(below, isNamed) && slices.ContainsFunc(below, startsGroup) && !slices.ContainsFunc(header[:n+1], startsGroup) {
		right++
	}
	return right
}
