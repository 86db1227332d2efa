package postgres

import (
	"bytes"
	"strings"

	"github.com/sluice/sluice/sqlx"
)

// scanArray walks the server's text for an array, such as {{1,NULL},{"a b",c}}.
// Elements are borrowed, and NULL is nil. Bounds such as [0:1]= are skipped.
// Whatever the text, begin and end are called in pairs, at least once.
func scanArray(text []byte, delimiter byte, begin, end func(), element func([]byte)) {
	begin()
	depth := 1
	var unescaped []byte
	for i := bytes.IndexByte(text, '{') + 1; i < len(text) && depth > 0; i++ {
		switch text[i] {
		case '{':
			begin()
			depth++
		case '}':
			end()
			depth--
		case delimiter:
		case '"':
			unescaped = append(unescaped[:0], 0)[:0] // never nil, which is NULL
			for i++; i < len(text) && text[i] != '"'; i++ {
				if text[i] == '\\' && i+1 < len(text) {
					i++
				}
				unescaped = append(unescaped, text[i])
			}
			element(unescaped)
		default:
			start := i
			for i+1 < len(text) && text[i+1] != delimiter && text[i+1] != '}' {
				i++
			}
			if bare := text[start : i+1]; string(bare) != "NULL" {
				element(bare)
			} else {
				element(nil)
			}
		}
	}
	for ; depth > 0; depth-- {
		end()
	}
}

// texts reads a cell that is an array of text. NULL is nil.
func texts(cell []byte) (list []string) {
	scanArray(cell, ',', func() {}, func() {}, func(element []byte) { list = append(list, string(element)) })
	return list
}

var quoteElement = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// arrayParam binds a list as one array.
func arrayParam(list []string) sqlx.Param {
	quoted := make([]string, len(list))
	for i, element := range list {
		quoted[i] = `"` + quoteElement.Replace(element) + `"`
	}
	return sqlx.Param{Text: "{" + strings.Join(quoted, ",") + "}"}
}
