package sheet

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
)

// worksheet reads the XML of one sheet into a grid. The range that the sheet
// claims is never consulted: only cells that hold something take memory.
type worksheet struct {
	*archive
	tags *tags
	grid *grid

	row, column    int
	value, formula []byte
	// unsaved counts the formulas that have no result.
	unsaved int
	// formulas holds what each shared formula does.
	formulas map[string]flag
}

func (w *worksheet) read() error {
	t, complete := w.tags, false
	w.grid.merges, w.formulas = map[place]Range{}, map[string]flag{}
	for t.next() {
		var err error
		switch {
		case t.starts("c"):
			err = w.readCell()
		case t.starts("row"):
			row, _, _ := parseAddress(t.find("r"))
			err = w.moveTo(cmp.Or(row, w.row+1))
		case t.starts("mergeCell"):
			if r, ok := parseRange(string(t.find("ref"))); ok {
				w.grid.merges[place{r.Top, r.Left}] = r
			}
		case t.kind != opening && string(t.name) == "worksheet":
			complete = true
		}
		if err != nil {
			return err
		}
	}
	if !complete || !errors.Is(t.err, io.EOF) {
		return t.failure()
	}
	w.grid.endLine(w.row)
	return w.settle()
}

func (w *worksheet) moveTo(row int) error {
	w.grid.endLine(w.row)
	w.row, w.column = row, 0
	return w.budget.check()
}

// cellType is the attribute t of a cell.
type cellType uint8

const (
	numberType cellType = iota
	sharedType
	textType
	boolType
	errorType
	dateType
)

func typeOf(attribute []byte) cellType {
	switch string(attribute) {
	case "s":
		return sharedType
	case "str", "inlineStr":
		return textType
	case "b":
		return boolType
	case "e":
		return errorType
	case "d":
		return dateType
	default:
		return numberType
	}
}

func (w *worksheet) readCell() error {
	t := w.tags
	var row, column, styleIndex int
	var kind cellType
	for name, value, ok := t.attribute(); ok; name, value, ok = t.attribute() {
		switch string(name) {
		case "r":
			row, column, _ = parseAddress(value)
		case "s":
			styleIndex, _, _ = parseAddress(value)
		case "t":
			kind = typeOf(value)
		}
	}
	if row = cmp.Or(row, w.row, 1); row != w.row {
		if err := w.moveTo(row); err != nil {
			return err
		}
	}
	w.column = cmp.Or(column, w.column+1)
	c := cell{column: uint16(w.column)}

	hasFormula, hasValue := false, false
	w.value = w.value[:0]
	for open := t.kind == opening; open && t.next(); open = !t.ends("c") {
		switch {
		case t.starts("v"):
			w.value, hasValue = t.appendText(w.value[:0]), true
		case t.starts("is"):
			w.value, hasValue, kind = appendRichText(w.value[:0], t, "is"), true, textType
		case t.starts("f"):
			hasFormula, c.flags = true, c.flags|computed|w.readFormula()
		}
	}
	if hasFormula && len(w.value) == 0 && (kind != textType || !hasValue) {
		w.unsaved++
		w.value, kind = append(append(w.value, '='), w.formula...), errorType
	}
	if len(w.value) == 0 {
		return nil
	}
	var s style
	if styleIndex < len(w.styles) {
		s = w.styles[styleIndex]
	}
	return w.addCell(c, kind, s)
}

func (w *worksheet) addCell(c cell, kind cellType, s style) error {
	if w.budget.cells++; w.budget.cells > maxCells || w.budget.text > maxTextBytes {
		return w.budget.check()
	}
	if w.row > maxWorkbookRows || w.column > maxColumns {
		return fmt.Errorf("%w: it has a cell beyond %s, where Excel's grid ends", ErrTooLarge, Address(maxWorkbookRows, maxColumns))
	}
	if s.bold {
		c.flags |= bold
	}
	if kind == sharedType {
		index, err := strconv.ParseUint(string(bytes.TrimSpace(w.value)), 10, 32)
		if err != nil {
			return fmt.Errorf("cell %s refers to no text", Address(w.row, w.column))
		}
		c.kind, c.bits, c.flags = Text, index, c.flags|pending
	} else if v, err := w.decode(kind, s); err != nil {
		return err
	} else {
		w.grid.set(&c, v)
		w.budget.text += int64(c.size)
	}
	w.grid.add(c)
	return nil
}

func (w *worksheet) decode(kind cellType, s style) (Value, error) {
	if kind == numberType {
		n, err := strconv.ParseFloat(string(w.value), 64)
		// Some programs write ids as numbers with more digits than a number holds.
		isLongID := math.Abs(n) >= 1e15 && !bytes.ContainsAny(w.value, ".eE")
		if err == nil && !isLongID && !math.IsNaN(n) && !math.IsInf(n, 0) {
			return s.apply(n, w.date1904), nil
		}
	}
	text, err := cellText(w.value)
	switch kind {
	case boolType:
		return boolValue(isTrue(text)), err
	case errorType:
		return Value{Kind: Error, Text: text}, err
	case dateType:
		return s.applyISO(text, w.date1904), err
	}
	return Value{Kind: Text, Text: text}, err
}

// settle fills in the shared strings, drops the cells that prove blank, and puts
// the rest in order, which not every program writes them in.
func (w *worksheet) settle() error {
	shared, err := w.strings()
	if err != nil {
		return err
	}
	g := w.grid
	g.shared = shared.text
	slices.SortStableFunc(g.lines, func(a, b line) int { return cmp.Compare(a.row, b.row) })
	lines := g.lines[:0]
	for _, l := range g.lines {
		for i := range l.cells {
			if c := &l.cells[i]; c.flags&pending != 0 {
				if err := shared.resolve(c); err != nil {
					return err
				}
				w.budget.text += int64(c.size)
			}
		}
		l.cells = slices.DeleteFunc(l.cells, func(c cell) bool { return c.kind == Text && c.size == 0 })
		if last := len(lines) - 1; last >= 0 && lines[last].row == l.row {
			lines[last].cells = append(lines[last].cells, l.cells...)
		} else if len(l.cells) > 0 {
			lines = append(lines, l)
		}
	}
	for _, l := range lines {
		slices.SortStableFunc(l.cells, func(a, b cell) int { return cmp.Compare(a.column, b.column) })
		for i, c := range l.cells[1:] {
			if c.column == l.cells[i].column {
				return fmt.Errorf("cell %s is written twice", Address(int(l.row), int(c.column)))
			}
		}
	}
	g.lines = lines
	return w.budget.check()
}

func boolValue(b bool) Value {
	if b {
		return Value{Kind: Bool, Number: 1}
	}
	return Value{Kind: Bool}
}
