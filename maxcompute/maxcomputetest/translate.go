package maxcomputetest

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/sluice/sluice/maxcompute"
)

// tokenPattern divides text that the guard's scanner has already accepted.
var tokenPattern = regexp.MustCompile(`(?s)--[^\r\n]*|/\*.*?\*/|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|(?:` + "`[^`]*`" +
	`)+|\d+(?:\.\d*)?(?:[eE][-+]?\d+)?\b|[\pL\d_$]+|<=>|[<>!=]=|<>|\|\||<<|>>|[^\s\pZ\x{FEFF}]`)

var unescape = strings.NewReplacer(`\\`, `\`, `\'`, `'`, `\"`, `"`, `\n`, "\n", `\t`, "\t", `\r`, "\r", `\;`, ";")

// spellings gives SQLite's word for one of MaxCompute's.
var spellings = map[string]string{"（": "(", "）": ")", "，": ",", "<=>": "IS", "STRING": "TEXT"}

// functionNames does the same for a word before a parenthesis.
var functionNames = map[string]string{"NVL": "ifnull", "GREATEST": "max", "LEAST": "min", "GETDATE": "datetime"}

// tokens is a statement in SQLite's spelling.
type tokens []string

func (t tokens) String() string { return strings.Join(t, " ") }

// word returns token i in upper case, or nothing outside the statement.
func (t tokens) word(i int) string {
	if i < 0 || i >= len(t) {
		return ""
	}
	return strings.ToUpper(t[i])
}

func (t tokens) is(i int, words ...string) bool { return slices.Contains(words, t.word(i)) }

// name returns token i in lower case, without backticks.
func (t tokens) name(i int) string { return strings.Trim(strings.ToLower(t.word(i)), "`") }

// next returns the token after i, stepping over a whole parenthesis.
func (t tokens) next(i int) int {
	for depth := 0; i < len(t); {
		switch t[i] {
		case "(":
			depth++
		case ")":
			depth--
		}
		if i++; depth <= 0 {
			break
		}
	}
	return i
}

func tokenize(statement string) (t tokens) {
	afterString := false
	for _, token := range tokenPattern.FindAllString(statement, -1) {
		isString := token[0] == '\'' || token[0] == '"'
		switch {
		case strings.HasPrefix(token, "--") || strings.HasPrefix(token, "/*"):
			continue
		case isString && afterString: // adjacent strings are one
			t[len(t)-1] = strings.TrimSuffix(t[len(t)-1], "'") + quoteText(unescape.Replace(token[1 : len(token)-1]))[1:]
		case isString:
			t = append(t, quoteText(unescape.Replace(token[1:len(token)-1])))
		default:
			t = append(t, cmp.Or(spellings[strings.ToUpper(token)], token))
		}
		afterString = isString
	}
	return t
}

// translate respells a statement for SQLite.
func (w *Warehouse) translate(ctx context.Context, statement string) (tokens, error) {
	in := tokenize(statement)
	var out tokens
	for i := 0; i < len(in); i++ {
		switch called := in.is(i+1, "("); {
		case in.is(i+1, ".") && (in.name(i) == strings.ToLower(w.options.Project) || in.name(i) == "default"):
			i++
		case in.is(i, "DATE", "DATETIME", "TIMESTAMP") && strings.HasPrefix(in.word(i+1), "'"), in.is(i, "TABLE") && in.is(i-1, "INTO"):
		case in.is(i, "DATE", "DATETIME", "TIMESTAMP") && in.is(i-1, "AS") && in.is(i+1, ")"):
			out = append(out, "TEXT")
		case in.is(i, "/"):
			out = append(out, "*", "1.0", "/") // MaxCompute never divides as integers
		case called && in.is(i, "MAX_PT") && in.is(i+3, ")"):
			newest, err := w.maxPartition(ctx, strings.Trim(in[i+2], "'"))
			if err != nil {
				return nil, err
			}
			out, i = append(out, quoteText(newest)), i+3
		case called:
			out = append(out, cmp.Or(functionNames[in.word(i)], in[i]))
		default:
			out = append(out, in[i])
		}
	}
	return w.translateReport(ctx, out)
}

func (w *Warehouse) maxPartition(ctx context.Context, name string) (string, error) {
	t, err := w.lookUp(ctx, maxcompute.TableName{Name: name[strings.LastIndexByte(name, '.')+1:]})
	if err != nil {
		return "", err
	}
	if len(t.PartitionColumns) == 0 {
		return "", invalid("MAX_PT needs a partitioned table, and %s is not one", name)
	}
	newest, err := w.texts(ctx, fmt.Sprintf("SELECT max(%s) FROM %s", quoteName(t.PartitionColumns[0].Name), quoteName(t.Name)))
	return strings.Join(newest, ""), err
}

// translateReport turns SHOW, DESC and EXPLAIN into queries.
func (w *Warehouse) translateReport(ctx context.Context, in tokens) (tokens, error) {
	switch {
	case in.is(0, "EXPLAIN"):
		return slices.Insert(in, 1, "QUERY", "PLAN"), nil
	case in.is(0, "SHOW") && in.is(1, "TABLES") && len(in) == 2:
		return tokens{"SELECT name AS table_name FROM sqlite_schema WHERE type IN ('table', 'view') ORDER BY 1"}, nil
	case in.is(0, "SHOW") && in.is(1, "PARTITIONS") && len(in) == 3:
		t, err := w.lookUp(ctx, maxcompute.TableName{Name: in.name(2)})
		if err == nil && len(t.PartitionColumns) == 0 {
			err = invalid("table %s is not partitioned", t.Name)
		}
		return tokens{t.listPartitions()}, err
	case in.is(0, "DESC", "DESCRIBE") && len(in) == 2:
		t, err := w.lookUp(ctx, maxcompute.TableName{Name: in.name(1)})
		var rows []string
		for _, c := range t.allColumns() {
			rows = append(rows, fmt.Sprintf("(%s, %s, %s)", quoteText(c.Name), quoteText(c.Type), quoteText(c.Comment)))
		}
		return tokens{"SELECT column1 AS name, column2 AS type, column3 AS comment FROM (VALUES " + strings.Join(rows, ", ") + ")"}, err
	}
	return in, nil
}
