// Package safe checks the names that reach MaxCompute and cleans the text that
// comes back. The tools and the maxc provider each apply it, since either may
// be used without the other.
package safe

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sluice/sluice/internal/lazy"
	"github.com/sluice/sluice/tool"
)

// ServiceCap is where a protected project, or a fallback from Tunnel, ends a result.
const ServiceCap = 10_000

const (
	maxName  = 128
	maxJobID = 256
	maxText  = 4096
)

// Name accepts a project, schema or table name, or none. What names the
// argument in the error.
func Name(what, name string) error {
	if len(name) > maxName || strings.ContainsFunc(name, notInName) {
		return invalid(what, name, "letters, digits and underscores")
	}
	return nil
}

func notInName(r rune) bool {
	return r != '_' && (r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r))
}

// JobID accepts an id that cannot be taken for a flag.
func JobID(id string) error {
	if id == "" || len(id) > maxJobID || id[0] == '-' || strings.ContainsFunc(id, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return invalid("jobId", id, "the id that mc_run_sql returned")
	}
	return nil
}

// Line accepts a short line of text, such as a partition or a cursor.
func Line(what, text string) error {
	if len(text) > maxText || !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl) {
		return invalid(what, text, "one short line of text")
	}
	return nil
}

func invalid(what, got, want string) error {
	return &tool.Error{Code: tool.InvalidArgument, Message: fmt.Sprintf("%s must be %s, not %.100q", what, want, got)}
}

var (
	// A token in a URL goes with its name, so that the link still opens for a
	// person who is signed in.
	urlToken = lazy.Regexp(`(?i)(&amp;|&|%26)token(=|%3D)[^&\s"'<>]*|(\?)token=[^&\s"'<>]*&?`)
	secret   = lazy.Regexp(`(?i)(\btoken=|(?:(?:security|sts|access|refresh|bearer)[._-]?token|secret|password|signature|access[._-]?(?:key[._-]?id|key|id))["']?\s*[=:]\s*["']?)[^&\s"',;<>]+`)
	keyID    = lazy.Regexp(`\b(LTAI|STS\.)[0-9A-Za-z]{12,}`)
)

// Redact removes Logview tokens, and whatever looks like a credential, from a
// message or URL.
func Redact(text string) string {
	if text == "" {
		return ""
	}
	text = urlToken().ReplaceAllString(text, "$3")
	text = secret().ReplaceAllString(text, "$1***")
	return keyID().ReplaceAllString(text, "$1***")
}
