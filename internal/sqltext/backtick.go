package sqltext

import "strings"

// Backticked returns SQLite's SQL with each double-quoted name in backticks.
// SQLite takes the former for text when it names nothing, but never the latter.
func Backticked(sql string) string {
	if len(sql) > maxLength {
		return sql
	}
	t := SQLite.newText(sql)
	defer t.release()
	if t.scan(SQLite.defaultReading()) != nil {
		return sql
	}
	var out strings.Builder
	end := 0
	for i, token := range t.tokens {
		if token.kind == tokQuoted && sql[token.start] == '"' {
			out.WriteString(sql[end:token.start] + "`" + strings.ReplaceAll(t.name(i), "`", "``") + "`")
			end = int(token.end)
		}
	}
	return out.String() + sql[end:]
}
