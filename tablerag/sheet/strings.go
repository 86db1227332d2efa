package sheet

import (
	"context"
	"errors"
	"io"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/sluice/sluice/internal/lazy"
)

// sharedStrings is the texts that a workbook's cells refer to by number.
type sharedStrings struct {
	text string
	ends []uint32
}

func readSharedStrings(ctx context.Context, t *tags) (*sharedStrings, error) {
	var all strings.Builder
	var ends []uint32
	var buffer []byte
	complete := false
	for t.next() {
		if !t.starts("si") {
			complete = complete || t.kind != opening && string(t.name) == "sst"
			continue
		}
		buffer = appendRichText(buffer[:0], t, "si")
		text, err := cellText(buffer)
		if err != nil {
			return nil, err
		}
		if err := (&budget{ctx: ctx, cells: int64(len(ends)), text: int64(all.Len())}).check(); err != nil {
			return nil, err
		}
		all.Grow(len(text)) // doubles, where writing alone would copy more often
		all.WriteString(text)
		ends = append(ends, uint32(all.Len()))
	}
	if !errors.Is(t.err, io.EOF) || !complete && len(ends) > 0 {
		return nil, t.failure()
	}
	return &sharedStrings{all.String(), ends}, nil
}

// resolve points a pending cell at its text.
func (s *sharedStrings) resolve(c *cell) error {
	i := c.bits
	if i >= uint64(len(s.ends)) {
		return errors.New("a cell refers to a text that the file does not hold")
	}
	start := uint32(0)
	if i > 0 {
		start = s.ends[i-1]
	}
	c.bits, c.size, c.flags = uint64(start), s.ends[i]-start, c.flags&^pending
	return nil
}

// appendRichText appends the runs of the current element, without the
// phonetic guides, and moves to its end.
func appendRichText(dst []byte, t *tags, element string) []byte {
	phonetic := false
	for open := t.kind == opening; open && len(dst) <= maxValueBytes && t.next(); open = !t.ends(element) {
		if string(t.name) == "rPh" {
			phonetic = t.kind == opening
		} else if t.starts("t") && !phonetic {
			dst = t.appendText(dst)
		}
	}
	return dst
}

func cellText(raw []byte) (string, error) {
	if len(raw) > maxValueBytes {
		return "", tooLarge("a cell has more than %d MiB", maxValueBytes>>20)
	}
	if !utf8.Valid(raw) {
		return "", errors.New("a cell's text is not valid UTF-8")
	}
	return tidy(unescapeCodes(string(raw))), nil
}

var escapedCodes = lazy.Regexp(`(?:_x[0-9A-Fa-f]{4}_)+`)

// unescapeCodes reads _x000D_ and the like, by which a workbook holds the
// characters that XML cannot.
func unescapeCodes(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	return escapedCodes().ReplaceAllStringFunc(text, func(run string) string {
		var units []uint16
		for ; run != ""; run = run[len("_x0000_"):] {
			unit, _ := strconv.ParseUint(run[2:6], 16, 16) // the pattern matched
			units = append(units, uint16(unit))
		}
		return string(utf16.Decode(units))
	})
}
