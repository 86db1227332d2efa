// Package dialect writes the pieces of SQL that differ between engines.
package dialect

import (
	"encoding/hex"
	"strings"

	"github.com/sluice/sluice/internal/lazy"
	"github.com/sluice/sluice/xiwen/semantic/internal/layer"
)

// Dialect is a kind of SQL, under the name that the tools give it.
type Dialect string

// The dialects.
const (
	Postgres   Dialect = "postgres"
	MySQL      Dialect = "mysql"
	SQLite     Dialect = "sqlite"
	MaxCompute Dialect = "maxcompute"
)

// Name quotes an identifier.
func (d Dialect) Name(name string) string {
	quote := `"`
	if d == MySQL || d == MaxCompute {
		quote = "`"
	}
	return quote + strings.ReplaceAll(name, quote, quote+quote) + quote
}

// Table writes a table as an item of FROM.
func (d Dialect) Table(t *layer.Table) string {
	parts := make([]string, len(t.Path))
	for i, part := range t.Path {
		parts[i] = d.Name(part)
	}
	if len(parts) > 1 {
		return strings.Join(parts, ".") + " " + d.alias(t)
	}
	return parts[0]
}

func (d Dialect) alias(t *layer.Table) string { return d.Name(strings.Join(t.Path, "__")) }

// Column writes a column with its table.
func (d Dialect) Column(c *layer.Column) string { return d.alias(c.Table) + "." + d.Name(c.Name) }

// String quotes text that holds no NUL, so that it reads the same whether or
// not the server takes a backslash for an escape.
func (d Dialect) String(s string) string {
	doubled := strings.ReplaceAll(s, "'", "''")
	switch {
	case d == MaxCompute:
		// Adjacent literals are one, and keep the client from seeing ${ or ]]>.
		return "'" + strings.NewReplacer(`\`, `\\`, `'`, `\'`, ";", `\;`, "${", "$' '{", "]]>", "]]' '>").Replace(s) + "'"
	case d == SQLite || !strings.Contains(s, `\`):
		return "'" + doubled + "'"
	case d == Postgres:
		return "E'" + strings.ReplaceAll(doubled, `\`, `\\`) + "'"
	default:
		return "_utf8mb4 X'" + hex.EncodeToString([]byte(s)) + "'"
	}
}

var number = lazy.Regexp(`^-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d{1,3})?$`)

// IsNumber reports whether s is safe to write as a number, and means no less that way.
func IsNumber(s string) bool { return number().MatchString(s) }

// Text converts a value to text.
func (d Dialect) Text(value string) string {
	return "CAST(" + value + " AS " + map[Dialect]string{Postgres: "TEXT", MySQL: "CHAR", SQLite: "TEXT", MaxCompute: "STRING"}[d] + ")"
}

// Single is the type of a float of single precision, which SQLite lacks.
func (d Dialect) Single() string {
	if d == Postgres {
		return "REAL"
	}
	return "FLOAT"
}

// Contains tests for a substring in any letter case, with no wildcards.
func (d Dialect) Contains(value, part string) string {
	function := "INSTR"
	if d == Postgres {
		function = "STRPOS"
	}
	return function + "(LOWER(" + d.Text(value) + "), LOWER(" + d.String(part) + ")) > 0"
}

// Divide is the operator of a division that keeps its fraction.
func (d Dialect) Divide() string {
	switch d {
	case MaxCompute:
		return "/"
	case MySQL:
		// A quotient has only four decimals more than its dividend.
		return "* 1.00000000 /"
	default:
		return "* 1.0 /"
	}
}

// Sort writes a term of ORDER BY that puts nulls last. Name is already
// quoted, and value is an expression that is null when that column is.
func (d Dialect) Sort(name, value string, descending bool) string {
	switch {
	case d == MySQL && descending:
		return name + " DESC"
	case d == MySQL:
		return "(" + value + ") IS NULL, " + name
	case descending:
		return name + " DESC NULLS LAST"
	default:
		return name + " NULLS LAST"
	}
}
