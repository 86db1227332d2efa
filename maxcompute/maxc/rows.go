package maxc

import (
	"bytes"
	"encoding/hex"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/sluice/sluice/internal/jsonx"
	"github.com/sluice/sluice/maxcompute"
	"github.com/sluice/sluice/maxcompute/internal/safe"
	"github.com/sluice/sluice/tool"
)

var errRows = errors.New("maxc returned rows that do not match their columns")

// data decodes rows, which are objects, into the order of their schema.
func (r *reply) data(from *rowsData) (maxcompute.Data, error) {
	text := r.text[from.Rows.start:from.Rows.end]
	if len(from.Columns) == 0 {
		from.Columns = columnsOf(text)
	}
	data := maxcompute.Data{Columns: from.Columns}
	for _, warning := range r.Hints.Warnings {
		if strings.Contains(strings.ToLower(warning), "mask") {
			data.Notes = append(data.Notes, "maxc says: "+safe.Redact(warning))
		}
	}
	d := rowDecoder{columns: from.Columns, places: make(map[string]int, len(from.Columns))}
	repeated := ""
	for i, c := range from.Columns {
		if _, seen := d.places[c.Name]; seen {
			repeated = c.Name
		}
		d.places[c.Name] = i
	}
	if repeated != "" && bytes.IndexByte(text, '{') >= 0 {
		return data, &tool.Error{
			Code:    tool.Failed,
			Message: fmt.Sprintf("the result has two columns called %q, and maxc keeps the values of only one", repeated),
			Hint:    "Give each column a name of its own with AS.",
		}
	}
	var err error
	data.Rows, err = d.decode(text)
	return data, err
}

// columnsOf names the columns of a result that lost its schema after its first row.
func columnsOf(array []byte) (columns []maxcompute.Column) {
	_, rows, _ := jsonx.Split(array) // what is not a list of rows has no columns
	if len(rows) == 0 {
		return nil
	}
	keys, _, _ := jsonx.Split(rows[0])
	for _, key := range keys {
		name, _ := jsonx.Unquote(key)
		columns = append(columns, maxcompute.Column{Name: name, Type: "STRING"})
	}
	return columns
}

// rowDecoder allocates for many cells at once.
type rowDecoder struct {
	columns []maxcompute.Column
	places  map[string]int
	cells   []maxcompute.Value
	text    strings.Builder
	scratch []byte
}

func (d *rowDecoder) decode(array []byte) (rows [][]maxcompute.Value, _ error) {
	in := jsontext.NewDecoder(bytes.NewBuffer(array), lenient)
	if open, _ := in.ReadToken(); open.Kind() != '[' {
		return nil, nil
	}
	for width := len(d.columns); in.PeekKind() != ']'; {
		if len(d.cells) < width {
			d.cells = make([]maxcompute.Value, width*min(len(rows)+1, 256))
		}
		row := d.cells[:width:width]
		d.cells = d.cells[width:]
		if !d.row(in, row) {
			return nil, errRows
		}
		rows = append(rows, row)
	}
	return rows, nil
}

// row reports whether it found a value for each column and no other. The text is
// known to be valid JSON, so reading it cannot fail.
func (d *rowDecoder) row(in *jsontext.Decoder, row []maxcompute.Value) bool {
	if open, _ := in.ReadToken(); open.Kind() != '{' {
		return false
	}
	n := 0
	for ; in.PeekKind() == '"'; n++ {
		key, _ := in.ReadValue()
		i, name := n, d.unquote(key)
		if i >= len(row) || d.columns[i].Name != string(name) {
			var known bool
			if i, known = d.places[string(name)]; !known {
				return false
			}
		}
		switch value, _ := in.ReadValue(); {
		case value.Kind() == 'n':
			row[i].Null = true
		case value.Kind() == '"' && d.columns[i].Type != "JSON":
			row[i].Text = d.keep(d.unquote(value))
		case value.Kind() == '[' || value.Kind() == '{':
			d.scratch, _ = jsontext.AppendFormat(d.scratch[:0], value, lenient)
			row[i].Text = d.keep(d.scratch)
		default:
			row[i].Text = d.keep(value)
		}
	}
	_, _ = in.ReadToken()
	return n == len(row)
}

// unquote returns bytes that are valid until its next call.
func (d *rowDecoder) unquote(quoted []byte) []byte {
	if bytes.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1]
	}
	d.scratch, _ = jsontext.AppendUnquote(d.scratch[:0], quoted) // half of a surrogate pair becomes U+FFFD
	return d.scratch
}

func (d *rowDecoder) keep(text []byte) string {
	const maxBlock = 64 << 10
	if len(text) > d.text.Cap()-d.text.Len() {
		size := max(len(text), min(4*d.text.Cap()+256, maxBlock))
		d.text.Reset()
		d.text.Grow(size)
	}
	start := d.text.Len()
	d.text.Write(text)
	return d.text.String()[start:]
}

// restoreBinary turns the text of BINARY cells back into bytes, and notes the
// columns in which that took a guess.
func restoreBinary(data *maxcompute.Data, restore func(text string) (restored string, sure bool)) {
	for i, c := range data.Columns {
		if c.Type != "BINARY" {
			continue
		}
		note := fmt.Sprintf("maxc prints the BINARY column %s as text or as hex without saying which, and some values were taken for hex. Select HEX(%[1]s) to be sure.", c.Name)
		for _, row := range data.Rows {
			var sure bool
			if row[i].Text, sure = restore(row[i].Text); !sure && !slices.Contains(data.Notes, note) {
				data.Notes = append(data.Notes, note)
			}
		}
	}
}

// fromTextOrHex undoes a query's spelling. It uses hex only for bytes that are
// not UTF-8, so text that decodes to any others is itself the value.
func fromTextOrHex(text string) (string, bool) {
	if decoded, err := hex.DecodeString(text); err == nil && !utf8.Valid(decoded) && text == strings.ToLower(text) {
		return string(decoded), false
	}
	return text, true
}

// fromLatin1 undoes a sample's spelling.
func fromLatin1(text string) (string, bool) {
	if decoded, err := charmap.ISO8859_1.NewEncoder().String(text); err == nil {
		return decoded, true
	}
	return text, true
}
