// Package jsonx writes JSON the way that every Sluice result does: compact,
// with no HTML escapes, and measured in code points.
package jsonx

import (
	"bytes"
	"encoding/json"
	"encoding/json/jsontext"
	jsonv2 "encoding/json/v2"
	"unicode/utf8"
)

// Mark ends a string that was clipped.
const Mark = "…[clipped]"

// MinClipped is the size in characters of the shortest clipped string.
const MinClipped = len(`"_[clipped]"`)

// Struct tags mean what they mean to encoding/json, but a nil slice or map is
// empty rather than null.
var marshalOptions = jsonv2.JoinOptions(
	json.DefaultOptionsV1(),
	jsonv2.FormatNilSliceAsNull(false),
	jsonv2.FormatNilMapAsNull(false),
	jsontext.EscapeForHTML(false),
	jsontext.EscapeForJS(false),
)

// Marshal encodes v.
func Marshal[T any](v T) ([]byte, error) { return jsonv2.Marshal(&v, marshalOptions) }

// AppendString appends s as a JSON string, replacing bytes that are not UTF-8.
func AppendString(dst []byte, s string) []byte {
	dst, _ = jsontext.AppendQuote(dst, s) // the only error reports that replacement
	return dst
}

// Unquote returns the text of a JSON string, and false for any other value.
func Unquote(value []byte) (string, bool) {
	text, err := jsontext.AppendUnquote(nil, value)
	return string(text), err == nil
}

// AppendClipped appends s as a JSON string of at most limit characters, quotes
// and escapes included, ending in Mark if it was too long. The limit must be
// at least MinClipped.
func AppendClipped(dst []byte, s string, limit int) []byte {
	size, fits := len(`""`), 0
	for i, r := range s {
		if size+MinClipped-len(`""`) <= limit {
			fits = i
		}
		if size += escapedWidth(r); size > limit {
			return AppendString(dst, s[:fits]+Mark)
		}
	}
	return AppendString(dst, s)
}

func escapedWidth(r rune) int {
	switch r {
	case '"', '\\', '\b', '\f', '\n', '\r', '\t':
		return len(`\n`)
	}
	if r < ' ' {
		return len(`\u0000`)
	}
	return 1
}

// Chars counts the code points of encoded JSON.
func Chars(data []byte) int { return utf8.RuneCount(data) }

// Split returns the values in a JSON array or object, and for an object their
// encoded names. They share data's memory.
func Split(data []byte) (names, values [][]byte, err error) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	open, err := decoder.ReadToken()
	if err != nil {
		return nil, nil, err
	}
	isObject := open.Kind() == '{'
	for kind := decoder.PeekKind(); kind != ']' && kind != '}'; kind = decoder.PeekKind() {
		value, err := decoder.ReadValue()
		if err != nil {
			return nil, nil, err
		}
		end := int(decoder.InputOffset())
		if part := data[end-len(value) : end : end]; isObject && len(names) == len(values) {
			names = append(names, part)
		} else {
			values = append(values, part)
		}
	}
	_, err = decoder.ReadToken()
	return names, values, err
}

// Join is the reverse of Split. The container opens with '[' or '{'.
func Join(open byte, names, values [][]byte) []byte {
	out := []byte{open}
	for i, value := range values {
		if i > 0 {
			out = append(out, ',')
		}
		if open == '{' {
			out = append(append(out, names[i]...), ':')
		}
		out = append(out, value...)
	}
	if open == '{' {
		return append(out, '}')
	}
	return append(out, ']')
}
