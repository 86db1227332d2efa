// Package lazy compiles regular expressions on first use. All of Sluice's
// together would take a sixth of the start of a program that needs few of them.
package lazy

import (
	"regexp"
	"sync"
)

// Pattern returns its regular expression.
type Pattern func() *regexp.Regexp

// Regexp is [regexp.MustCompile], put off until the first call.
func Regexp(expr string) Pattern {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}
