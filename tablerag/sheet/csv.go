package sheet

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

func readText(ctx context.Context, name string, file *io.SectionReader, options *Options) (*Workbook, error) {
	data := make([]byte, file.Size())
	if _, err := io.ReadFull(file, data); err != nil {
		return nil, err
	}
	text, err := decode(data, options)
	if err != nil {
		return nil, err
	}
	extension := filepath.Ext(name)
	g := &grid{name: strings.TrimSuffix(name, extension), shared: text}
	s := fields{text: text}
	if s.separator, s.at = declaredSeparator(text); s.separator == 0 {
		s.separator = guessSeparator(text, strings.EqualFold(extension, ".tsv"))
	}
	g.separator, s.backslashes = s.separator, escapesWithBackslash(text, s.separator)
	b := &budget{ctx: ctx}
	if err := g.readRecords(&s, b); err != nil {
		return nil, err
	}
	if len(g.lines) == 0 {
		return nil, errEmpty
	}
	g.dropBackticks()
	tables, err := g.tables(b)
	for _, t := range tables {
		t.warnOfWideRows()
	}
	return &Workbook{Tables: tables}, err
}

// dropBackticks removes the mark that payment exports put before every value of a
// row, to keep Excel from reading it.
func (g *grid) dropBackticks() {
	isMarked := func(c cell) bool { return strings.LastIndexByte(g.text(c), '`') == 0 }
	for i, l := range g.lines {
		if len(l.cells) < 2 || !strings.HasPrefix(g.text(l.cells[0]), "`") || !every(l.cells, isMarked) || every(l.cells, func(c cell) bool { return c.size == 1 }) {
			continue
		}
		for j := range l.cells {
			l.cells[j].bits++
			l.cells[j].size--
		}
		g.lines[i].cells = slices.DeleteFunc(l.cells, func(c cell) bool { return c.size == 0 })
	}
}

// warnOfWideRows tells of the records that have more fields than their header,
// as they do where a separator in a value was not quoted.
func (t *Table) warnOfWideRows() {
	width := 0
	for _, l := range t.Margin {
		if l.Role == HeaderLine {
			width = max(width, int(t.grid.widths[l.Row-1]))
		}
	}
	var rows []int
	for _, l := range t.rows {
		if width > 0 && l.right() > width {
			rows = append(rows, int(l.row))
		}
	}
	if len(rows) > 0 {
		t.warn("Some rows have more values than the header has names, so their values may be under the wrong names: %s.", listRows(rows))
	}
}

func decode(data []byte, options *Options) (string, error) {
	e, err := options.encoding()
	if err != nil {
		return "", err
	}
	if isUTF8(data) {
		return strings.TrimPrefix(string(data), "\uFEFF"), nil
	}
	// A decoder marks what it cannot read with the replacement character.
	text, _, err := transform.Bytes(unicode.BOMOverride(e.NewDecoder()), data)
	if err == nil && isUTF8(text) && !bytes.ContainsRune(text, utf8.RuneError) {
		return string(text), nil
	}
	if e == encoding.Nop {
		return "", errors.New("the file is not valid UTF-8; set the source's encoding, such as gb18030 or windows-1252, or save the file as UTF-8")
	}
	return "", fmt.Errorf("the file is not valid %s; correct the source's encoding, or save the file as UTF-8", options.Encoding)
}

// isUTF8 does not count UTF-16 or binary data whose bytes happen to be valid.
func isUTF8(data []byte) bool {
	start := data[:min(len(data), 1024)]
	return utf8.Valid(data) && bytes.Count(start, []byte{0}) <= len(start)/4
}

func (g *grid) readRecords(s *fields, b *budget) error {
	for row := 1; s.at < len(s.text); row++ {
		if row > maxTextRows {
			return tooLarge("it has more than %d rows", maxTextRows)
		}
		for column, last := 1, false; !last; column++ {
			f, err := s.next()
			if err != nil {
				return fmt.Errorf("cell %s: %w", Address(row, column), err)
			}
			if err := g.addField(f, column, s.backslashes); err != nil {
				return err
			}
			if last = f.last; last {
				g.widths = append(g.widths, uint16(min(column, maxColumns)))
			}
		}
		b.cells += int64(g.endLine(row))
		if err := b.check(); err != nil {
			return err
		}
	}
	return nil
}

func (g *grid) addField(f field, column int, backslashes bool) error {
	padded := strings.TrimLeftFunc(g.shared[f.start:f.end], isPadding)
	written := strings.TrimRightFunc(padded, isPadding)
	switch {
	case written == "":
		return nil
	case column > maxColumns:
		return tooLarge("it has more than %d columns", maxColumns)
	case len(written) > maxValueBytes:
		return tooLarge("a cell has more than %d MiB", maxValueBytes>>20)
	}
	c := cell{bits: uint64(f.end - len(padded)), size: uint32(len(written)), column: uint16(column), kind: Text}
	text := compose(written)
	if f.quoted && backslashes {
		text = unescaper.Replace(text)
	} else if f.escaped {
		text = strings.ReplaceAll(text, `""`, `"`)
	}
	// Exports write ="007" to keep Excel from dropping the zeros.
	if inner, ok := strings.CutPrefix(text, `="`); ok && strings.IndexByte(inner, '"') == len(inner)-1 && len(inner) > 1 {
		text = inner[:len(inner)-1]
	}
	if text != written {
		g.set(&c, Value{Kind: Text, Text: text})
	}
	g.add(c)
	return nil
}

var unescaper = strings.NewReplacer(`\"`, `"`, `\\`, `\`, `""`, `"`)

// fields splits delimited text. Package encoding/csv would drop blank lines,
// which shifts every address, and refuses the line ends of old Macs.
type fields struct {
	text        string
	at          int
	separator   byte
	strayQuotes int
	// backslashes says that a quotation mark inside a value has one before it.
	backslashes bool
}

type field struct {
	start, end            int
	quoted, escaped, last bool
}

var errOpenQuote = errors.New("a quotation mark opens the value and nothing closes it, so the file is cut short or the mark needs doubling")

func (s *fields) next() (field, error) {
	if open := s.skipSpaces(s.at); open < len(s.text) && s.text[open] == '"' {
		if f, ok, err := s.quoted(open + 1); ok || err != nil {
			return f, err
		}
	}
	f := field{start: s.at, end: s.at}
	for !s.endsField(f.end) {
		f.end++
	}
	f.last = s.pass(f.end)
	return f, nil
}

// quoted reads a value that starts at start, after a quotation mark. It is not
// ok if the marks are part of the value, as in: "Weird Al" Yankovic.
func (s *fields) quoted(start int) (f field, ok bool, err error) {
	f = field{start: start, end: start, quoted: true}
	for first := true; ; f.end++ {
		n := strings.IndexByte(s.text[f.end:], '"')
		if n < 0 {
			return f, false, errOpenQuote
		}
		f.end += n
		if inside := s.text[start:f.end]; s.backslashes && (len(inside)-len(strings.TrimRight(inside, `\`)))%2 == 1 {
			continue
		}
		if strings.HasPrefix(s.text[f.end:], `""`) {
			f.escaped = true
			f.end++
			continue
		}
		if after := s.skipSpaces(f.end + 1); s.endsField(after) {
			f.last = s.pass(after)
			return f, true, nil
		}
		s.strayQuotes++
		// A mark that was never closed would otherwise swallow the rows below.
		switch inside := s.text[start:f.end]; {
		case !first:
		case strings.ContainsAny(inside, "\r\n") && strings.IndexByte(inside, s.separator) >= 0 && s.endsField(f.end-1):
			return f, false, errOpenQuote
		case strings.IndexByte(inside, s.separator) < 0 && !strings.ContainsAny(inside, "\r\n"):
			return f, false, nil
		}
		first = false
	}
}

func (s *fields) skipSpaces(i int) int {
	for i < len(s.text) && s.text[i] == ' ' {
		i++
	}
	return i
}

func (s *fields) endsField(i int) bool {
	return i >= len(s.text) || s.text[i] == s.separator || s.text[i] == '\n' || s.text[i] == '\r'
}

// pass moves beyond the end of a field at i, and reports whether a record ends there.
func (s *fields) pass(i int) bool {
	rest := s.text[i:]
	for _, end := range [...]string{"\r\r\n", "\r\n"} {
		if strings.HasPrefix(rest, end) {
			s.at = i + len(end)
			return true
		}
	}
	s.at = min(i+1, len(s.text))
	return cmp.Or(rest, "\n")[0] != s.separator
}
