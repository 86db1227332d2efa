package bound

import (
	"encoding/json/jsontext"
	"slices"

	"github.com/sluice/sluice/internal/jsonx"
)

// cutter cuts an encoded value to at most room characters, if it can.
type cutter func(value []byte, room int) ([]byte, bool)

// clipRow keeps every cell of a row, and clips the long ones.
func clipRow(row []byte, room int) ([]byte, bool) {
	if kind := jsontext.Value(row).Kind(); kind != '[' && kind != '{' {
		return clipCell(row, room)
	}
	return share(row, room, clipCell)
}

// clipCell turns any value into marked text, since an array or document that
// had merely lost members would look whole.
func clipCell(cell []byte, room int) ([]byte, bool) {
	if room < jsonx.MinClipped {
		return nil, false
	}
	text, isString := jsonx.Unquote(cell)
	if !isString {
		text = string(cell)
	}
	return jsonx.AppendClipped(nil, text, room), true
}

// shrink cuts a value and keeps its type, so that an output schema still holds.
func shrink(value []byte, room int) ([]byte, bool) {
	switch jsontext.Value(value).Kind() {
	case '"':
		return clipCell(value, room)
	case '{':
		return share(value, room, shrink)
	case '[':
		return shorten(value, room)
	default:
		return nil, false
	}
}

// shorten keeps the first items of an array, or else part of the very first.
func shorten(array []byte, room int) ([]byte, bool) {
	_, items, err := jsonx.Split(array)
	if room -= len("[]"); err != nil || room < 0 {
		return nil, false
	}
	kept := 0
	for left := room + len(","); kept < len(items); kept++ {
		if left -= jsonx.Chars(items[kept]) + len(","); left < 0 {
			break
		}
	}
	if kept == 0 && len(items) > 0 {
		if first, ok := shrink(items[0], room); ok {
			items[0], kept = first, 1
		}
	}
	return jsonx.Join('[', nil, items[:kept]), true
}

// share divides room among the members of an array or object. Going from the
// shortest, each may take an equal part of what is left, so short members stay
// whole and long ones are cut to a like size.
func share(container []byte, room int, cut cutter) ([]byte, bool) {
	names, values, err := jsonx.Split(container)
	if err != nil {
		return nil, false
	}
	room -= len("[]") + max(len(values)-1, 0)
	for _, name := range names {
		room -= jsonx.Chars(name) + len(":")
	}
	sizes, order := make([]int, len(values)), make([]int, len(values))
	for i, value := range values {
		sizes[i], order[i] = jsonx.Chars(value), i
	}
	slices.SortStableFunc(order, func(a, b int) int { return sizes[a] - sizes[b] })
	for done, i := range order {
		if part := room / (len(order) - done); sizes[i] > part {
			if value, ok := cut(values[i], part); ok {
				values[i], sizes[i] = value, jsonx.Chars(value)
			}
		}
		room -= sizes[i]
	}
	return jsonx.Join(container[0], names, values), room >= 0
}
