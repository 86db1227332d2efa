package sheet

import (
	"bytes"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/lazy"
)

// readFormula returns what the current cell's formula does with its own column.
func (w *worksheet) readFormula() flag {
	group := string(w.tags.find("si"))
	if w.formula = w.tags.appendText(w.formula[:0]); len(w.formula) == 0 {
		return w.formulas[group]
	}
	does := judgeFormula(w.formula, w.column)
	// Filled down from a fixed start, as in a running sum, the copies are not totals.
	if does != 0 && group != "" && !bytes.Contains(w.formula, []byte("$")) {
		w.formulas[group] = does
	}
	return does
}

// judgeFormula returns sumsColumn or netsColumn for a formula that only adds or
// subtracts cells of column, netsColumn for a statistic of them, and 0 for any other.
func judgeFormula(formula []byte, column int) flag {
	if takesStatistic(formula, column) {
		return netsColumn
	}
	cells, takesNumber := 0, false
	for term := range bytes.FieldsFuncSeq(formula, func(r rune) bool { return strings.ContainsRune("+-(), ", r) }) {
		switch name := strings.ToUpper(string(term)); {
		case name == "SUM", name == "IFERROR", name == `""`:
		case name == "SUBTOTAL", name == "ROUND", name == "_XLFN.AGGREGATE":
			takesNumber = true
		case allDigits(name) && (takesNumber || name == "0"):
		default:
			r, ok := parseRange(name)
			if !ok || r.Left != column || r.Right != column {
				return 0
			}
			// The subtotal of a group of one still has a range, as in SUM(C5:C5).
			cells += r.Bottom - r.Top + 1 + strings.Count(name, ":")
		}
	}
	switch {
	case cells < 2:
		return 0
	case bytes.Contains(formula, []byte("-")):
		return netsColumn
	default:
		return sumsColumn
	}
}

var statistic = lazy.Regexp(`^(?:ROUND\(|IFERROR\()*(?:(?:AVERAGE|MEDIAN|MIN|MAX|SUMIFS)\(|SUMIF\(.*,)\s*([$A-Z\d]+:[$A-Z\d]+)[,)]`)

// takesStatistic reports whether formula is an average, an extreme or a partial sum of column.
func takesStatistic(formula []byte, column int) bool {
	if !bytes.Contains(formula, []byte(":")) {
		return false
	}
	m := statistic().FindSubmatch(formula)
	if m == nil {
		return false
	}
	r, ok := parseRange(string(m[1]))
	return ok && r.Left == column && r.Right == column
}

// hasFormula reports whether the row at i has a formula that does this and its
// neighbours do not, as every row of a moving sum would.
func (t *Table) hasFormula(i int, does flag) bool {
	return slices.ContainsFunc(t.rows[i].cells, func(c cell) bool {
		if c.flags&does == 0 {
			return false
		}
		const run = 3
		streak := 0
		for _, l := range t.rows[max(i-run+1, 0):min(i+run, len(t.rows))] {
			if other := l.at(int(c.column)); other == nil || other.flags&does == 0 {
				streak = 0
			} else if streak++; streak == run {
				return t.grid.totalLabel(t.rows[i]) != noLabel
			}
		}
		return true
	})
}

// hasEntries reports whether as many of l's figures were typed in as are sums,
// as in a record that has some other calculation beside it.
func (l line) hasEntries() bool {
	balance := 0
	for _, c := range l.cells[1:] {
		if c.flags&sumsColumn != 0 {
			balance--
		} else if c.kind == Number && c.flags&computed == 0 {
			balance++
		}
	}
	return balance >= 0 && l.cells[0].flags&sumsColumn == 0
}
