// Package value appends database values to JSON with nothing lost: the rules
// that every table-shaped result follows.
package value

import (
	"encoding/hex"
	"encoding/json/jsontext"
	"math"
	"strconv"
)

// maxSafe is the largest integer that every JSON reader holds exactly.
const maxSafe = 1<<53 - 1

// AppendInt appends n as a number, or as a string if a reader might round it.
func AppendInt(dst []byte, n int64) []byte {
	if -maxSafe <= n && n <= maxSafe {
		return strconv.AppendInt(dst, n, 10)
	}
	return append(strconv.AppendInt(append(dst, '"'), n, 10), '"')
}

// AppendIntText is [AppendInt] for decimal digits of any length.
func AppendIntText[T string | []byte](dst []byte, text T) []byte {
	if n, err := strconv.ParseInt(string(text), 10, 64); err == nil {
		return AppendInt(dst, n)
	}
	return AppendText(dst, text)
}

// AppendFloat appends the shortest number that reads back as f at the given
// width in bits, or "NaN", "Infinity" or "-Infinity".
func AppendFloat(dst []byte, f float64, bits int) []byte {
	switch {
	case math.IsNaN(f):
		return append(dst, `"NaN"`...)
	case math.IsInf(f, 1):
		return append(dst, `"Infinity"`...)
	case math.IsInf(f, -1):
		return append(dst, `"-Infinity"`...)
	case math.Abs(f) > maxSafe:
		// Written out, it would end in zeros that pass for exact digits.
		return strconv.AppendFloat(dst, f, 'e', -1, bits)
	}
	return jsontext.AppendFloat(dst, f, bits)
}

// AppendFloatText is [AppendFloat] for an engine's text.
func AppendFloatText[T string | []byte](dst []byte, text T) []byte {
	if isPlainNumber(text) {
		return append(dst, text...)
	}
	if f, err := strconv.ParseFloat(string(text), 64); err == nil {
		return AppendFloat(dst, f, 64)
	}
	return AppendText(dst, text)
}

// isPlainNumber reports whether text is a JSON number with no exponent.
func isPlainNumber[T string | []byte](text T) bool {
	start, point := 0, -1
	if len(text) > 0 && text[0] == '-' {
		start = 1
	}
	for i := start; i < len(text); i++ {
		if text[i] == '.' && point < 0 {
			point = i
		} else if text[i]-'0' > 9 {
			return false
		}
	}
	if len(text) == start || point == start || point == len(text)-1 {
		return false
	}
	return text[start] != '0' || len(text) == start+1 || point == start+1
}

// AppendText appends text as a string. Bytes that are not UTF-8 would be lost
// in one, so such text is appended as binary.
func AppendText[T string | []byte](dst []byte, text T) []byte {
	out, err := jsontext.AppendQuote(dst, text)
	if err != nil {
		return AppendBinary(dst, []byte(text))
	}
	return out
}

// AppendBinary appends data as "0x" and hex digits.
func AppendBinary(dst, data []byte) []byte {
	return append(hex.AppendEncode(append(dst, `"0x`...), data), '"')
}

var compact = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.EscapeForHTML(false), jsontext.EscapeForJS(false)}

// AppendJSON embeds a document without its spaces and with its digits intact.
// Text that is not JSON is appended as a string.
func AppendJSON[T string | []byte](dst []byte, text T) []byte {
	out, err := jsontext.AppendFormat(dst, []byte(text), compact...)
	if err != nil {
		return AppendText(dst, text)
	}
	return out
}
