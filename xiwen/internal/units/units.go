// Package units measures text in UTF-16 units, as Xiwen's limits do.
package units

import "unicode/utf16"

// Count returns the length of s.
func Count(s string) int {
	n := 0
	for _, r := range s {
		n += utf16.RuneLen(r)
	}
	return n
}

// Cut returns the longest start of s that is within limit and splits no character.
func Cut(s string, limit int) string {
	for i, r := range s {
		if limit -= utf16.RuneLen(r); limit < 0 {
			return s[:i]
		}
	}
	return s
}
