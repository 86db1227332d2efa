package maxcompute

import (
	"encoding/hex"
	"path/filepath"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sluice/sluice/internal/jsonx"
)

// format appends the lines of an exported file.
type format interface {
	header(dst []byte) []byte
	row(dst []byte, row []Value) []byte
}

// formatOf returns the constructor for a file's extension, or nil.
func formatOf(name string) func([]Column) format {
	switch strings.ToLower(filepath.Ext(name)) {
	case ".csv":
		return func(columns []Column) format { return csvFormat{columns, kindsOf(columns)} }
	case ".jsonl", ".ndjson":
		return newLinesFormat
	}
	return nil
}

// linesFormat is JSON Lines, with an object for each row.
type linesFormat struct {
	keys  [][]byte
	kinds []kind
}

func newLinesFormat(columns []Column) format {
	f := linesFormat{kinds: kindsOf(columns)}
	taken := map[string]bool{}
	for _, c := range columns {
		// A reader would keep only one of two values under the same key.
		name := c.Name
		for n := 2; taken[name]; n++ {
			name = c.Name + "_" + strconv.Itoa(n)
		}
		taken[name] = true
		f.keys = append(f.keys, append(jsonx.AppendString(nil, name), ':'))
	}
	return f
}

func (linesFormat) header(dst []byte) []byte { return dst }

func (f linesFormat) row(dst []byte, row []Value) []byte {
	dst = append(dst, '{')
	for i, v := range row {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = appendValue(append(dst, f.keys[i]...), f.kinds[i], v)
	}
	return append(dst, "}\n"...)
}

// csvFormat writes NULL as nothing and empty text as "", which encoding/csv
// cannot tell apart.
type csvFormat struct {
	columns []Column
	kinds   []kind
}

func (f csvFormat) header(dst []byte) []byte {
	for i, c := range f.columns {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = appendField(dst, c.Name)
	}
	return append(dst, '\n')
}

func (f csvFormat) row(dst []byte, row []Value) []byte {
	if len(row) == 1 && row[0].Null {
		return append(dst, "\"\"\n"...) // readers skip an empty line
	}
	for i, v := range row {
		if i > 0 {
			dst = append(dst, ',')
		}
		switch {
		case v.Null:
		case f.kinds[i] == kindBinary || !utf8.ValidString(v.Text):
			dst = hex.AppendEncode(append(dst, "0x"...), []byte(v.Text))
		default:
			dst = appendField(dst, v.Text)
		}
	}
	return append(dst, '\n')
}

// isNegativeNumber is false for -Infinity, which a spreadsheet takes for a formula.
func isNegativeNumber(text string) bool {
	_, err := strconv.ParseFloat(text, 64)
	return err == nil && text[0] == '-' && strings.Trim(text, "0123456789.eE+-") == ""
}

// appendField puts an apostrophe before text that a spreadsheet would run. It
// quotes text with a semicolon or tab too, at which some spreadsheets split.
func appendField(dst []byte, text string) []byte {
	formula := isFormula(text) && !isNegativeNumber(text)
	if !formula && text != "" && !strings.ContainsAny(text, ",\";\t\r\n") {
		return append(dst, text...)
	}
	dst = append(dst, '"')
	if formula {
		dst = append(dst, '\'')
	}
	return append(append(dst, strings.ReplaceAll(text, `"`, `""`)...), '"')
}

func isFormula(text string) bool {
	for i, r := range text {
		switch {
		case strings.ContainsRune("=+-@＝＋－＠", r), i == 0 && (r == '\t' || r == '\r'):
			return true
		case unicode.IsGraphic(r) && !unicode.IsSpace(r):
			return false
		}
	}
	return false
}
