package sqlx

import (
	"context"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/lazy"
	"github.com/sluice/sluice/tool"
)

// schemaCommand matches the start of what some engine or its client uses to show a schema.
var schemaCommand = lazy.Regexp(`(?i)^\s*(desc(ribe)?\b|pragma\s+(table|index|foreign_key)_|\\[dl]|\.(tables|schema)\b|` +
	`show\s+(full\s+)?(tables?|views|columns|fields|index|indexes|keys|databases|schemas|create)\b)`)

// suggestSchemaTool is middleware that points to sql_schema when the guard or the
// engine has rejected another engine's command for a schema.
func suggestSchemaTool(ctx context.Context, call tool.Call) (tool.Result, error) {
	result, err := call.Run(ctx)
	if err == nil || !schemaCommand().MatchString(call.SQL) {
		return result, err
	}
	e := tool.AsError(err)
	if !slices.Contains([]tool.Code{tool.Denied, tool.NotFound, tool.InvalidArgument}, e.Code) || strings.Contains(e.Hint, "sql_schema") {
		return result, err
	}
	e.Hint = "Call sql_schema: with no arguments it lists the tables, and with table it describes one."
	return result, e
}

// suggestSingleQuotes is for a missing column that may have been meant as text.
func suggestSingleQuotes(missing, sql string) string {
	if !strings.Contains(sql, `"`+strings.ReplaceAll(missing, `"`, `""`)+`"`) {
		return ""
	}
	return "Double quotes make a name; text needs single quotes, as in " + quoteText(missing) + ". "
}

func quoteText(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

// suggestValues says what the column or type called rejectedBy allows. For any
// other name it gives the check constraints of the tables that sql names.
func (db *database) suggestValues(ctx context.Context, rejectedBy, sql string) string {
	var ofColumns, ofTables []string
	for _, t := range db.describeNamedTables(ctx, sql, Everything) {
		for _, c := range t.Columns {
			if !slices.Contains([]string{trimTypeName(c.Type), trimTypeName(c.BaseType), strings.ToLower(c.Name)}, trimTypeName(rejectedBy)) {
				continue
			}
			name := t.Name.String() + "." + showPart(c.Name)
			if len(c.Enum) > 0 {
				values := make([]string, len(c.Enum))
				for i, value := range c.Enum {
					values[i] = quoteText(value)
				}
				ofColumns = append(ofColumns, "The values of "+name+" are: "+strings.Join(values, ", ")+".")
			}
			if len(c.Checks) > 0 {
				ofColumns = append(ofColumns, name+" must satisfy: "+strings.Join(c.Checks, "; ")+".")
			}
		}
		if len(t.Checks) > 0 {
			ofTables = append(ofTables, "The checks of "+t.Name.String()+" are: "+strings.Join(t.Checks, "; ")+".")
		}
	}
	if len(ofColumns) == 0 {
		return strings.Join(append(ofTables, "sql_schema shows the type and the allowed values of each column."), " ")
	}
	return strings.Join(ofColumns, " ")
}

// trimTypeName removes the schema, the quotes and any array brackets from a name, and folds its case.
func trimTypeName(name string) string {
	return strings.ToLower(strings.Trim(name[strings.LastIndexByte(name, '.')+1:], `"[]`))
}
