package textindex

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// plainLetters spells the letters that Unicode does not decompose.
var plainLetters = map[rune]string{
	'ß': "ss", 'æ': "ae", 'œ': "oe", 'ø': "o", 'đ': "d", 'ł': "l", 'ı': "i", 'ς': "σ",
	'ẞ': "SS", 'Æ': "AE", 'Œ': "OE", 'Ø': "O", 'Đ': "D", 'Ł': "L",
}

// fold removes accents and differences of width. It keeps case, which marks
// the words of an identifier, and does not copy text that needs no change.
func fold(text string) string {
	var out strings.Builder
	copied := 0
	for i, r := range text {
		if r < utf8.RuneSelf || isCommonHan(r) {
			continue
		}
		_, size := utf8.DecodeRuneInString(text[i:])
		parts := norm.NFKD.PropertiesString(text[i : i+size]).Decomposition()
		if parts == nil && !isAccent(r) && plainLetters[r] == "" {
			continue
		}
		if copied == 0 {
			out.Grow(len(text))
		}
		out.WriteString(text[copied:i])
		copied = i + size
		if parts == nil {
			writePlain(&out, r)
		}
		for _, part := range string(parts) {
			writePlain(&out, part)
		}
	}
	if copied == 0 {
		return text
	}
	out.WriteString(text[copied:])
	return out.String()
}

func writePlain(out *strings.Builder, r rune) {
	if plain, ok := plainLetters[r]; ok {
		out.WriteString(plain)
	} else if !isAccent(r) {
		out.WriteRune(r)
	}
}

// isAccent covers European diacritics and the voicing marks of kana. The marks
// of other scripts are vowels, and stay.
func isAccent(r rune) bool { return 0x300 <= r && r <= 0x36F || r == 0x3099 || r == 0x309A }

func isCommonHan(r rune) bool { return 0x4E00 <= r && r <= 0x9FFF }
