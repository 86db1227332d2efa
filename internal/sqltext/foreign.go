package sqltext

import (
	"strings"
	"sync"
)

// equivalence is an operation that dialects spell differently.
type equivalence struct {
	// constructs are patterns. One that ends in ( is a function.
	constructs string
	// postgres, mysql and sqlite say how that dialect writes the operation. Each is
	// empty if the dialect accepts the constructs.
	postgres, mysql, sqlite string
}

var equivalences = []equivalence{
	{"IFNULL (", "coalesce(a, b)", "", ""},
	{"NVL|NVL2 (", "coalesce(a, b)", "coalesce(a, b)", "coalesce(a, b)"},
	{"ISNULL (", "coalesce(a, b), or a IS NULL", "coalesce(a, b) for two arguments", "coalesce(a, b), or a IS NULL"},
	{"IF (", "CASE WHEN c THEN a ELSE b END", "", ""},
	{"IIF (", "CASE WHEN c THEN a ELSE b END", "if(c, a, b)", ""},
	{"GREATEST|LEAST (", "", "", "max(a, b) or min(a, b)"},
	{"GROUP_CONCAT (", "string_agg(x::text, ',' ORDER BY y)", "", ""},
	{"SEPARATOR", "string_agg(x::text, ',')", "", "group_concat(x, ',')"},
	{"STRING_AGG (", "", "group_concat(x ORDER BY y SEPARATOR ',')", ""},
	{"LISTAGG (", "string_agg(x::text, ',')", "group_concat(x SEPARATOR ',')", "group_concat(x, ',')"},
	{"ARRAY_AGG|JSON_AGG|JSONB_AGG (", "", "json_arrayagg(x)", "json_group_array(x)"},
	{"JSON_GROUP_ARRAY (", "json_agg(x)", "json_arrayagg(x)", ""},
	{"JSON_EXTRACT|JSON_UNQUOTE (", "document ->> 'key'", "", "document ->> '$.key'"},
	{"JSON_BUILD_OBJECT|JSONB_BUILD_OBJECT (", "", "json_object('key', x)", "json_object('key', x)"},
	{"NOW (", "", "", "datetime('now')"},
	{"CURDATE|CURTIME|SYSDATE (", "current_date or now()", "", "date('now') or datetime('now')"},
	{"GETDATE|TODAY (", "now() or current_date", "now() or curdate()", "datetime('now') or date('now')"},
	{"DATETIME (", "now(), or x::timestamp", "now(), or CAST(x AS DATETIME)", ""},
	{"DATE_FORMAT (", "to_char(d, 'YYYY-MM-DD')", "", "strftime('%Y-%m-%d', d)"},
	{"STRFTIME (", "to_char(d, 'YYYY-MM-DD')", "date_format(d, '%Y-%m-%d')", ""},
	{"TO_CHAR (", "", "date_format(d, '%Y-%m-%d')", "strftime('%Y-%m-%d', d)"},
	{"TO_DATE|TO_TIMESTAMP (", "", "str_to_date(s, '%Y-%m-%d') or from_unixtime(n)", "date(s) or datetime(n, 'unixepoch')"},
	{"STR_TO_DATE|FROM_UNIXTIME (", "to_date(s, 'YYYY-MM-DD') or to_timestamp(n)", "", "date(s) or datetime(n, 'unixepoch')"},
	{"UNIX_TIMESTAMP (", "extract(epoch FROM d)", "", "unixepoch(d)"},
	{"DATE_TRUNC (", "", "date_format(d, '%Y-%m-01')", "date(d, 'start of month')"},
	{"YEAR|QUARTER|MONTH|WEEK|DAY|DAYOFWEEK|DAYOFMONTH|WEEKDAY|HOUR|MINUTE (", "extract(year FROM d)", "", "CAST(strftime('%Y', d) AS INTEGER)"},
	{"EXTRACT (", "", "", "CAST(strftime('%Y', d) AS INTEGER)"},
	{"DATE_PART (", "", "extract(year FROM d)", "CAST(strftime('%Y', d) AS INTEGER)"},
	{"DATEPART (", "extract(year FROM d)", "extract(year FROM d)", "CAST(strftime('%Y', d) AS INTEGER)"},
	{"DATEDIFF|TIMESTAMPDIFF (", "a::date - b::date", "", "julianday(a) - julianday(b)"},
	{"JULIANDAY (", "a::date - b::date", "datediff(a, b)", ""},
	{"AGE (", "", "timestampdiff(YEAR, b, a)", "julianday(a) - julianday(b)"},
	{"DATE_ADD|DATE_SUB|ADDDATE|SUBDATE (", "d + interval '1 day'", "", "date(d, '+1 day')"},
	{"DATEADD|ADD_MONTHS (", "d + interval '1 month'", "d + INTERVAL 1 MONTH", "date(d, '+1 month')"},
	{"+|- INTERVAL", "", "", "date(d, '+1 day')"},
	{"LEN (", "length(s)", "char_length(s)", "length(s)"},
	{"CHAR_LENGTH (", "", "", "length(s)"},
	{"INSTR (", "strpos(s, part)", "", ""},
	{"LOCATE (", "strpos(s, part)", "", "instr(s, part)"},
	{"POSITION (", "", "", "instr(s, part)"},
	{"STRPOS (", "", "instr(s, part)", "instr(s, part)"},
	{"CHARINDEX (", "strpos(s, part)", "instr(s, part)", "instr(s, part)"},
	{"LEFT|RIGHT|MID (", "", "", "substr(s, start, length)"},
	{"LPAD|RPAD (", "", "", "printf('%05d', n) or printf('%-5s', s)"},
	{"SPLIT_PART (", "", "substring_index(s, ',', n)", "substr(s, 1, instr(s, ',') - 1)"},
	{"SUBSTRING_INDEX (", "split_part(s, ',', n)", "", "substr(s, 1, instr(s, ',') - 1)"},
	{"RAND (", "random()", "", "random()"},
	{"RANDOM (", "", "rand()", ""},
	{"TRUNC (", "", "truncate(x, 0)", ""},
	{"TRUNCATE (", "trunc(x, digits)", "", "trunc(x)"},
	{"STDDEV|STDDEV_POP|VARIANCE|VAR_POP (", "", "", "avg(x * x) - avg(x) * avg(x) for the variance, and its sqrt"},
	{"MEDIAN (", "percentile_cont(0.5) WITHIN GROUP (ORDER BY x)", "row_number() and count(*) over a window", "row_number() and count(*) over a window"},
	{"PERCENTILE_CONT|PERCENTILE_DISC (", "", "row_number() and count(*) over a window", "row_number() and count(*) over a window"},
	{"GENERATE_SERIES (", "", "WITH RECURSIVE", "WITH RECURSIVE"},
	{"ILIKE", "", "lower(s) LIKE lower(pattern)", "lower(s) LIKE lower(pattern)"},
	{"REGEXP|RLIKE", "s ~ pattern", "", "GLOB or LIKE"},
	{": :", "", "CAST(x AS type)", "CAST(x AS type)"},
	{"DISTINCT ON", "", "row_number() OVER (PARTITION BY x ORDER BY y)", "row_number() OVER (PARTITION BY x ORDER BY y)"},
	{"FILTER (", "", "sum(CASE WHEN c THEN x END)", ""},
	{"NULLS FIRST|LAST", "", "ORDER BY x IS NULL, x", ""},
	{"FULL OUTER? JOIN", "", "a LEFT JOIN UNION a RIGHT JOIN", ""},
	{"SELECT TOP", "LIMIT n", "LIMIT n", "LIMIT n"},
}

var equivalencePatterns = sync.OnceValue(func() []pattern {
	patterns := make([]pattern, len(equivalences))
	for i, e := range equivalences {
		patterns[i] = compile(e.constructs)
	}
	return patterns
})

// SuggestEquivalents says how d writes the functions and operators of other
// dialects that sql uses. It is for a statement that the engine has rejected,
// and returns "" if it finds none.
func (d *Dialect) SuggestEquivalents(sql string) string {
	const maxSuggestions = 4
	t := d.scanDefault(sql)
	defer t.release()
	var suggestions []string
	for n, p := range equivalencePatterns() {
		e := equivalences[n]
		replacement := map[*Dialect]string{Postgres: e.postgres, MySQL: e.mysql, SQLite: e.sqlite}[d]
		for i := 0; replacement != "" && i < len(t.tokens); i++ {
			if end, ok := t.match(i, p); ok {
				construct := strings.NewReplacer(" (", "()", ": :", "::").Replace(t.spell(i, end))
				suggestions = append(suggestions, "In place of "+construct+", use "+replacement+".")
				break
			}
		}
	}
	return strings.Join(suggestions[:min(len(suggestions), maxSuggestions)], " ")
}
