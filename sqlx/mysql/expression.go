package mysql

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/sluice/sluice/internal/lazy"
)

var (
	unescapedQuote     = lazy.Regexp(`(^|[^\\])'`)
	unescapeExpression = strings.NewReplacer(`\\`, `\`, `\'`, `'`)
	// expressionPart matches a quoted name, or a string and the character set that introduces it.
	expressionPart = lazy.Regexp("(?s)`[^`]*`|" + `\b_(\w+)('(?:[^'\\]|\\.)*')`)
)

// decodeExpression restores a check, generated column, default or index
// expression from MySQL's information_schema, which escapes it a second time and
// takes each of its bytes for a Latin-1 character.
func (l *link) decodeExpression(stored string) string {
	if l.mariaDB || unescapedQuote().MatchString(stored) {
		return stored
	}
	return expressionPart().ReplaceAllStringFunc(unescapeExpression.Replace(stored), func(part string) string {
		charset, text := "utf8", part
		if match := expressionPart().FindStringSubmatch(part); match[1] != "" {
			charset, text = match[1], match[2]
		}
		raw, err := charmap.ISO8859_1.NewEncoder().String(text)
		if err != nil {
			return part
		}
		if strings.HasPrefix(charset, "utf8") && utf8.ValidString(raw) {
			return raw
		} else if encoding, err := htmlindex.Get(charset); err == nil && !strings.HasPrefix(charset, "utf") {
			text, _ = encoding.NewDecoder().String(raw) // a decoder replaces what it cannot read
			return text
		}
		return part
	})
}
