// Package redact keeps accounts' passwords out of the SQL in logs and traces.
package redact

import (
	"strings"

	"github.com/sluice/sluice/internal/lazy"
	"github.com/sluice/sluice/internal/sqltext"
)

const mark = "[redacted]"

var (
	// secret matches from a word that announces one to the quote that opens it.
	secret = lazy.Regexp(`(?is)(password|identified|connection).*?['"$]`)
	// account matches the verbs of the statements that can carry one.
	account = lazy.Regexp(`^(SET|GRANT|CHANGE|START|CLONE|(CREATE|ALTER) (USER|ROLE|GROUP|SERVER|SUBSCRIPTION))\b`)
)

// SQL cuts each statement that sets a password where the password could begin.
// Other statements stay whole, so that a word in a comment hides nothing.
func SQL(dialect, sql string) string {
	lower := strings.ToLower(sql)
	if !strings.Contains(lower, "password") && !strings.Contains(lower, "identified") && !strings.Contains(lower, "subscription") {
		return sql
	}
	d, known := sqltext.For(dialect)
	if !known {
		return cut(sql)
	}
	statements, err := d.Split(sql)
	if err != nil {
		return cut(sql)
	}
	texts, changed := make([]string, len(statements)), false
	for i, s := range statements {
		if texts[i] = s.Text; account().MatchString(s.Verb) {
			if texts[i] = cut(s.Text); texts[i] != s.Text {
				texts[i], changed = texts[i]+" ("+s.Verb+")", true
			}
		}
	}
	if !changed {
		return sql
	}
	return strings.Join(texts, "\n;\n")
}

// cut also stops at an equals sign or a colon, since the word may be inside a
// connection string.
func cut(sql string) string {
	match := secret().FindStringIndex(sql)
	if match == nil {
		return sql
	}
	end := match[1] - 1
	if i := strings.IndexAny(sql[match[0]:end], "=:"); i >= 0 {
		end = match[0] + i + 1
	}
	return sql[:end] + mark
}
