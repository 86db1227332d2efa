// Package visible makes untrusted text safe to show to a person.
package visible

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
)

// Line spells out, as \uXXXX, every character that could move the cursor,
// reorder the text or hide in it: controls other than tab, format characters,
// line separators, variation selectors and fillers. Valid JSON on one line
// stays valid and keeps its value.
func Line(s string) string {
	if !strings.ContainsFunc(s, hidden) {
		return s
	}
	var b strings.Builder
	for _, r := range s {
		switch {
		case !hidden(r):
			b.WriteRune(r)
		case r > 0xFFFF:
			high, low := utf16.EncodeRune(r)
			fmt.Fprintf(&b, `\u%04x\u%04x`, high, low)
		default:
			fmt.Fprintf(&b, `\u%04x`, r)
		}
	}
	return b.String()
}

func hidden(r rune) bool {
	if r < unicode.MaxASCII {
		return r < ' ' && r != '\t'
	}
	return r == unicode.ReplacementChar ||
		unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp,
			unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}
