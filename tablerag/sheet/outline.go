package sheet

import (
	"math"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/lazy"
)

const (
	// Outlines are in reports, which are short, and a few columns prove one.
	maxOutlineRows, maxParts, provingColumns = 20_000, 200, 8
	// chance is how large the matching figures must be, in steps and multiplied
	// together, for their matching to be no accident.
	chance = 10_000
	// tries discounts each match, since several runs of rows were tried for it.
	tries = 10
)

// node is a row, with those that it sums up.
type node struct {
	index   int
	figures [provingColumns]float64
	parts   int
}

// grouping is one reading of a table as groups of rows, each with its subtotal.
type grouping struct {
	// subtotals has indexes of rows, and striking those that agree with their parts
	// in too many digits and columns for chance.
	subtotals, striking []int
	// grouped counts the rows that are subtotals or parts of one.
	grouped, mostParts int
	evidence           float64
}

// markGroups marks the subtotals that only their figures tell from records, as
// in a pivot table or a budget by codes. They have to account for most of the
// table, since in any long list some row is the sum of the next few. It returns
// the indexes of the rows that it is unsure of.
func (t *Table) markGroups(labels []label) (unsure []int) {
	if len(t.rows) > maxOutlineRows {
		return nil
	}
	nodes := t.nodes(labels)
	best := t.group(nodes)
	slices.Reverse(nodes)
	if above := t.group(nodes); above.grouped > best.grouped {
		best = above
	}
	if best.mostParts == len(nodes)-1 {
		best.evidence *= 10 * tries // the sum of all is the first that anyone would try
	}
	agrees, needs := t.isSummedUp(best, nodes, labels)
	isSure, isMost := best.evidence >= chance || agrees, 4*best.grouped >= 3*len(nodes)
	switch {
	case !needs && len(best.subtotals) == 1 && best.mostParts < 3:
	case needs, isSure && isMost:
		for _, i := range best.subtotals {
			t.rows[i].total = true
		}
	case isSure && 3*best.grouped >= len(nodes), isMost && best.evidence >= chance/100:
		return best.subtotals
	default:
		return best.striking
	}
	return nil
}

// isSummedUp reports whether a row labelled as the total agrees with the grouping,
// and whether it needs it: all its figures are right with it, and some wrong without.
func (t *Table) isSummedUp(g grouping, nodes []node, labels []label) (agrees, needs bool) {
	i := slices.Index(labels, plainLabel)
	if i < 0 || len(g.subtotals) == 0 {
		return false, false
	}
	isSubtotal, records, all := make([]bool, len(t.rows)), newSums(t), newSums(t)
	for _, j := range g.subtotals {
		isSubtotal[j] = true
	}
	for _, n := range nodes {
		if all.add(t, t.rows[n.index]); !isSubtotal[n.index] {
			records.add(t, t.rows[n.index])
		}
	}
	_, wrong := records.matches(t, t.rows[i])
	_, wrongWithout := all.matches(t, t.rows[i])
	agrees = records.provedBy(t, t.rows[i], 2)
	return agrees, agrees && wrong == 0 && wrongWithout > 0
}

// nodes returns the rows that have figures and are not known as totals.
func (t *Table) nodes(labels []label) []node {
	var columns []int
	for _, c := range t.Columns[1:] {
		if c.Kind == Number && len(columns) < provingColumns && !codeName().MatchString(c.Name) {
			columns = append(columns, c.Index)
		}
	}
	var nodes []node
	for i, l := range t.rows {
		n := node{index: i}
		for j, column := range columns {
			if c := l.at(column); c != nil && c.kind == Number {
				n.figures[j] = c.number()
			}
		}
		if !l.total && labels[i] == noLabel && n != (node{index: i}) {
			nodes = append(nodes, n)
		}
	}
	return nodes
}

// group takes each node that is the sum of those just before it for their subtotal.
func (t *Table) group(nodes []node) grouping {
	g := grouping{evidence: 1}
	var open []node
	for _, n := range nodes {
		var evidence float64
		if n.parts, evidence = t.partsOf(n, open); n.parts > 0 {
			g.subtotals, g.mostParts, g.evidence = append(g.subtotals, n.index), max(g.mostParts, n.parts), g.evidence*max(evidence/tries, 1)
		}
		if evidence >= chance*chance && n.figures[2] != 0 {
			g.striking = append(g.striking, n.index)
		}
		open = append(open[:len(open)-n.parts], n)
	}
	g.grouped = len(nodes)
	for _, n := range open {
		if n.parts == 0 {
			g.grouped--
		}
	}
	return g
}

// partsOf counts the nodes at the end of open that add up to n, and multiplies
// the figures that show it. Rates and averages are not sums, so half will do.
func (t *Table) partsOf(n node, open []node) (parts int, evidence float64) {
	var sums, largest [provingColumns]float64
	for parts = 1; parts <= min(len(open), maxParts); parts++ {
		part := &open[len(open)-parts]
		figures, same, passed := 0, 0, 0
		evidence = 1
		for j, figure := range n.figures {
			sums[j], largest[j] = sums[j]+part.figures[j], max(largest[j], math.Abs(part.figures[j]))
			switch size := math.Abs(figure); {
			case figure == 0 && sums[j] == 0:
				continue
			case isSum(figure, sums[j], parts):
				if same++; size != largest[j] {
					// A column that is a multiple of another shows nothing new.
					if n := steps(figure, open[len(open)-parts:], j); n != evidence {
						evidence *= n
					}
				}
			case math.Abs(sums[j]) > size:
				passed++
			}
			figures++
		}
		switch {
		case parts == 1 && same == figures && t.isOver(t.rows[n.index], t.rows[part.index]), parts > 1 && 2*same >= figures && evidence > 1:
			return parts, evidence
		case 2*passed > figures:
			return 0, 0
		}
	}
	return 0, 0
}

// steps measures a figure of column j in the largest step that its parts share,
// since round figures match by accident as often as small ones.
func steps(figure float64, parts []node, j int) float64 {
	cents := func(n float64) int64 { return int64(math.Round(min(math.Abs(n), 1e15) * 100)) }
	var step int64
	for _, part := range parts {
		for rest := cents(part.figures[j]); rest != 0; {
			step, rest = rest, step%rest
		}
	}
	return float64(max(cents(figure)/max(step, 1), 1))
}

// isOver reports whether l heads a group of one, by being bold or by its code.
func (t *Table) isOver(l, part line) bool {
	code, longer := t.grid.value(l.cells[0]).String(), t.grid.value(part.cells[0]).String()
	return l.cells[0].flags&^part.cells[0].flags&bold != 0 || len(longer) > len(code) && strings.HasPrefix(longer, code)
}

var ofWhich = lazy.Regexp(`(?i)^\W{0,3}(?:of which|thereof|davon|darunter|dont)\b|^(?:其中|うち|в том числе)`)

// isOfWhich spares the pattern the texts that start with a digit or another letter.
func isOfWhich(text string) bool {
	first := text[0] | 0x20
	return !isDigit(rune(text[0])) && (first < 'a' || first > 'z' || first == 'o' || first == 't' || first == 'd') && ofWhich().MatchString(text)
}

// warnOfParts tells of the rows that break down another, as far as they say so.
func (t *Table) warnOfParts() {
	var rows []int
	for _, l := range t.rows[:min(len(t.rows), maxOutlineRows)] {
		isPart := func(c cell) bool { return c.kind == Text && isOfWhich(t.grid.text(c)) }
		if !l.total && slices.ContainsFunc(l.cells[:min(len(l.cells), 2)], isPart) && t.grid.hasTyped(l) {
			rows = append(rows, int(l.row))
		}
	}
	if len(rows) > 0 {
		t.warn("Rows that start with \"of which\", and perhaps those after them, are part of a row above, so check before adding up: %s.", listRows(rows))
	}
}

// warnOfSides tells of the rows that are a total on one side and a record on the
// other, as in a balance sheet.
func (t *Table) warnOfSides() {
	var rows []int
	for _, l := range t.rows[:min(len(t.rows), maxOutlineRows)] {
		for i := 2; i+1 < len(l.cells); i++ {
			if c := l.cells[i]; c.kind == Text && l.cells[i-1].kind == Number && l.cells[i+1].kind == Number && l.cells[0].kind == Text &&
				l.total != (labelOf(t.grid.text(c)) != noLabel) && t.grid.look(c) == wordLook && !isUnit(t.grid.text(c)) {
				rows = append(rows, int(l.row))
				break
			}
		}
	}
	if len(rows) > 0 && slices.ContainsFunc(t.rows, func(l line) bool { return l.total }) {
		t.warn("Some rows seem to be a total on one side and a record on the other, so check them before adding up: %s.", listRows(rows))
	}
}
