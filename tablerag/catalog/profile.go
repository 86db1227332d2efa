package catalog

import (
	"cmp"
	"encoding/json"
	"fmt"
	"hash/maphash"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/jsonx"
	"github.com/sluice/sluice/tablerag"
	"github.com/sluice/sluice/tablerag/sheet"
)

// profiler counts the values of one column after another, without totals and strays.
type profiler struct {
	table  *sheet.Table
	column int
	// tallies is a hash table that refers to values by their rows. A map of the
	// values themselves would take more memory than the sheet.
	tallies []tally
	seed    maphash.Seed
}

type tally struct{ first, count int32 }

func (d *detail) profile(t *sheet.Table) {
	p := profiler{table: t, tallies: make([]tally, 2*t.Len()), seed: maphash.MakeSeed()}
	for p.column = range t.Columns {
		clear(p.tallies)
		p.count(&d.Columns[p.column])
		d.Columns[p.column].Frequent = p.frequent(d.Columns[p.column].Distinct)
	}
}

// value returns a cell as SQL has it.
func (p *profiler) value(row int) sheet.Value {
	v := p.table.At(row, p.column)
	if v.Kind != sheet.Empty && p.table.Columns[p.column].Kind == sheet.Text {
		return sheet.Value{Kind: sheet.Text, Text: v.String()}
	}
	return v
}

func (p *profiler) count(column *tablerag.Column) {
	t, source := p.table, p.table.Columns[p.column]
	var least, most sheet.Value
	stray := ""
	for i := range t.Len() {
		switch v := p.value(i); {
		case t.IsTotal(i):
		case v.Kind != source.Kind:
			if column.Nulls++; v.Kind != sheet.Empty && stray == "" {
				stray = fmt.Sprintf("%.40q in %s", v.String(), sheet.Address(t.RowNumber(i), source.Index))
			}
		case p.add(i, v):
			if column.Distinct++; least.Kind == sheet.Empty || compareValues(v, least) < 0 {
				least = v
			}
			if most.Kind == sheet.Empty || compareValues(v, most) > 0 {
				most = v
			}
		}
	}
	if column.Distinct > 0 {
		column.Min, column.Max = glimpse(least), glimpse(most)
	}
	if stray != "" {
		column.Warnings = append(column.Warnings, fmt.Sprintf("Cells that are not of type %s (%d, such as %s) are NULL in SQL, which has their text in the column %s.",
			column.Type, source.Strays, stray, quote(column.TextColumn)))
	}
}

// add counts the value of a row, and reports whether it is new.
func (p *profiler) add(row int, v sheet.Value) bool {
	for at := maphash.Comparable(p.seed, v) % uint64(len(p.tallies)); ; at = (at + 1) % uint64(len(p.tallies)) {
		switch t := &p.tallies[at]; {
		case t.count == 0:
			*t = tally{int32(row), 1}
			return true
		case p.value(int(t.first)) == v:
			t.count++
			return false
		}
	}
}

// frequent returns the commonest values that repeat, or all if there are few.
func (p *profiler) frequent(distinct int) []tablerag.Frequency {
	const most = 5
	order := func(a, b tally) int { return cmp.Or(cmp.Compare(b.count, a.count), cmp.Compare(a.first, b.first)) }
	var best []tally
	for _, t := range p.tallies {
		if t.count > 1 || t.count == 1 && distinct <= most {
			at, _ := slices.BinarySearchFunc(best, t, order)
			best = slices.Insert(best, at, t)[:min(len(best)+1, most)]
		}
	}
	if len(best) == 0 || best[0].count == 1 {
		return nil
	}
	frequent := make([]tablerag.Frequency, len(best))
	for i, t := range best {
		frequent[i] = tablerag.Frequency{Value: glimpse(p.value(int(t.first))), Count: int(t.count)}
	}
	return frequent
}

func compareValues(a, b sheet.Value) int {
	if a.Kind == sheet.Duration {
		return cmp.Compare(seconds(a.Text), seconds(b.Text))
	}
	return cmp.Or(cmp.Compare(a.Number, b.Number), strings.Compare(a.Text, b.Text))
}

func seconds(duration string) float64 {
	var h, m, s float64
	unsigned, negative := strings.CutPrefix(duration, "-")
	_, _ = fmt.Sscanf(unsigned, "%f:%f:%f", &h, &m, &s) // package sheet wrote it
	if s += 60 * (m + 60*h); negative {
		return -s
	}
	return s
}

// glimpse encodes a value for a profile, where the start of a long text is enough.
func glimpse(v sheet.Value) json.RawMessage {
	const longest = 80
	if v.Kind == sheet.Text {
		return jsonx.AppendClipped(nil, v.Text, longest)
	}
	return encodeValue(v)
}
