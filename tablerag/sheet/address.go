package sheet

import (
	"strconv"
	"strings"
)

// Range is a rectangle of cells. Its bounds count from 1 and are inclusive.
type Range struct {
	Top, Left, Bottom, Right int
}

// String returns the range in the form A5:F15.
func (r Range) String() string { return Address(r.Top, r.Left) + ":" + Address(r.Bottom, r.Right) }

// Address returns the name of a cell, such as C6.
func Address(row, column int) string { return Letters(column) + strconv.Itoa(row) }

// Letters returns the name of a column, such as C for 3.
func Letters(column int) string {
	if column <= 0 {
		return ""
	}
	return Letters((column-1)/26) + string(rune('A'+(column-1)%26))
}

// parseAddress reads a name such as C6 or $C$6. A part that is absent is 0, and
// one that is beyond any sheet is merely large.
func parseAddress[T string | []byte](name T) (row, column int, ok bool) {
	const large = 1 << 26
	for i := range len(name) {
		switch b := name[i]; {
		case '0' <= b && b <= '9':
			row = min(row*10+int(b-'0'), large)
		case 'a' <= b|0x20 && b|0x20 <= 'z' && row == 0:
			column = min(column*26+int(b|0x20-'a')+1, large)
		case b != '$':
			return 0, 0, false
		}
	}
	return row, column, true
}

func parseRange(name string) (Range, bool) {
	from, to, found := strings.Cut(name, ":")
	if !found {
		to = from
	}
	top, left, _ := parseAddress(from)
	bottom, right, _ := parseAddress(to)
	return Range{top, left, bottom, right}, top > 0 && left > 0 && top <= bottom && left <= right
}
