package sqlxtest

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/stretchr/testify/assert"

	"github.com/sluice/sluice/guard"
	"github.com/sluice/sluice/tool"
)

// stored is a column type, a literal to store in it, and the JSON that it must read as.
type stored struct{ columnType, literal, want string }

var commonValues = []stored{
	{"bigint", "9007199254740991", "9007199254740991"},
	{"bigint", "9007199254740992", `"9007199254740992"`},
	{"bigint", "-9007199254740991", "-9007199254740991"},
	{"bigint", "-9223372036854775807", `"-9223372036854775807"`},
	{"integer", "NULL", "null"},
	{"double precision", "0.30000000000000004", "0.30000000000000004"},
	{"double precision", "-1.5e300", "-1.5e+300"},
	{"varchar(50)", "''", `""`},
	{"varchar(50)", `'<a> & "b" 李雷 😀'`, `"<a> & \"b\" 李雷 😀"`},
	{"text", "'007'", `"007"`},
	{"text", `'{"a": 1}'`, `"{\"a\": 1}"`},
	{"date", "'2024-03-01'", `"2024-03-01"`},
	{"time", "'23:59:58'", `"23:59:58"`},
}

var dialectValues = map[tool.Dialect][]stored{
	guard.Postgres: {
		{"numeric(40,10)", "123456789012345678901234567890.1", `"123456789012345678901234567890.1000000000"`},
		{"numeric", "'NaN'", `"NaN"`},
		{"float8", "'NaN'", `"NaN"`},
		{"float8", "'-Infinity'", `"-Infinity"`},
		{"real", "0.1", "0.1"},
		{"boolean", "false", "false"},
		{"timestamp", "'2024-03-10 02:30:00.000123'", `"2024-03-10 02:30:00.000123"`},
		{"date", "'infinity'", `"infinity"`},
		{"interval", "'1 year 2 days 03:04:05'", `"1 year 2 days 03:04:05"`},
		{"uuid", "'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'", `"a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"`},
		{"bytea", `'\x00ff61'`, `"0x00ff61"`},
		{"bytea", "''", `"0x"`},
		{"jsonb", `'{"n": 12345678901234567890.10, "s": "<&>"}'`, `{"n":12345678901234567890.10,"s":"<&>"}`},
		{"json", `'[1e400, {"a": 1, "a": 2}]'`, `[1e400,{"a":1,"a":2}]`},
		{"bigint[]", "'{{1,NULL},{9007199254740993,-4}}'", `[[1,null],["9007199254740993",-4]]`},
		{"integer[]", "'[0:1]={5,6}'", "[5,6]"},
		{"text[]", `ARRAY['a,b', 'NULL', NULL, '', '"\', '{}']`, `["a,b","NULL",null,"","\"\\","{}"]`},
		{"text[]", "'{}'", "[]"},
		{"numeric[]", "'{1.10}'", `["1.10"]`},
		{"bytea[]", `ARRAY['\x01'::bytea]`, `["0x01"]`},
		{"jsonb[]", `ARRAY['{"a": [1]}'::jsonb]`, `[{"a":[1]}]`},
		{"box[]", "ARRAY[box '(1,1),(0,0)', box '(2,2),(0,0)']", `["(1,1),(0,0)","(2,2),(0,0)"]`},
		{"point", "'(1,2)'", `"(1,2)"`},
		{"mood", "'so so'", `"so so"`},
		{"mood[]", `'{glad,"so so"}'`, `["glad","so so"]`},
		{"amount[]", "'{7}'", "[7]"},
		{"amounts", "'{7,8}'", "[7,8]"},
		{"amounts[]", `'{"{7,8}","{}"}'`, "[[7,8],[]]"},
	},
	guard.MySQL: {
		{"decimal(40,10)", "123456789012345678901234567890.1", `"123456789012345678901234567890.1000000000"`},
		{"bigint unsigned", "18446744073709551615", `"18446744073709551615"`},
		{"bigint unsigned", "7", "7"},
		{"int(5) zerofill", "42", "42"},
		{"float", "0.1", "0.1"},
		{"tinyint(1)", "2", "2"},
		{"year", "2024", "2024"},
		{"datetime", "'2024-03-01 00:30:00'", `"2024-03-01 00:30:00"`},
		{"datetime(3)", "'2024-03-01 00:30:00.120'", `"2024-03-01 00:30:00.120"`},
		{"timestamp NULL", "'2024-03-01 00:30:00'", `"2024-03-01 00:30:00"`},
		{"time", "'-838:59:59'", `"-838:59:59"`},
		{"blob", "x'00ff61'", `"0x00ff61"`},
		{"varbinary(9)", "'abc'", `"0x616263"`},
		{"bit(9)", "b'100000001'", `"0x0101"`},
		{"text COLLATE utf8mb4_bin", "'abc'", `"abc"`},
		{"varchar(9) CHARACTER SET gbk", "'李雷'", `"李雷"`},
		{"enum('a','b')", "'b'", `"b"`},
	},
	guard.SQLite: {
		{"real", "9e999", `"Infinity"`},
		{"date", "20240301", "20240301"},
		{"date", "'soon'", `"soon"`},
		{"datetime", "'2024-03-01T00:30:00+08:00'", `"2024-03-01T00:30:00+08:00"`},
		{"timestamp", "'2024-03-01 00:30:00'", `"2024-03-01 00:30:00"`},
		{"boolean", "-1", "-1"},
		{"integer", "'many'", `"many"`},
		{"blob", "x'00ff61'", `"0x00ff61"`},
		{"blob", "x''", `"0x"`},
		{"text", "CAST(x'61ff' AS text)", `"0x61ff"`},
		{"text", "CAST(x'610062' AS text)", `"a\u0000b"`},
		{"json", `'{"n": 12345678901234567890.10}'`, `{"n":12345678901234567890.10}`},
		{"json", "'not json'", `"not json"`},
	},
}

var valueRules = []rule{
	{"values are exact, with and without parameters", func(c *client) {
		values := append(append([]stored{}, commonValues...), dialectValues[c.dialect]...)
		if c.dialect == guard.Postgres {
			c.exec("CREATE TYPE mood AS ENUM ('glad', 'so so'); CREATE DOMAIN amount AS integer; CREATE DOMAIN amounts AS amount[]")
		} else if c.dialect == guard.MySQL && !c.isMariaDB() {
			values = append(values, stored{"json", `'{"n": 9007199254740993, "s": "<&>"}'`, `{"n":9007199254740993,"s":"<&>"}`})
		}
		var columns, literals []string
		for i, v := range values {
			columns, literals = append(columns, fmt.Sprintf("c%d %s", i, v.columnType)), append(literals, v.literal)
		}
		c.exec("CREATE TABLE t (" + strings.Join(columns, ", ") + "); INSERT INTO t VALUES (" + strings.Join(literals, ", ") + ")")
		for _, a := range []args{{SQL: "SELECT * FROM t"}, {SQL: c.bind("SELECT * FROM t WHERE 1 = ?"), Params: []byte("[1]")}} {
			row := call[struct{ Rows [1][]json.RawMessage }](c, "sql_query", a).Rows[0]
			for i, v := range values {
				assert.Equal(c, v.want, string(row[i]), "%s holding %s, from %s", v.columnType, v.literal, a.SQL)
			}
		}
	}},
	{"parameters are bound, with their digits", func(c *client) {
		c.exec("CREATE TABLE t (id bigint, name varchar(50), price decimal(30,2), ok boolean)")
		const text = `"'; DROP TABLE t; -- \\ ? $1"`
		insert := c.bind("INSERT INTO t VALUES (?, ?, ?, ?), (?, ?, ?, ?)")
		price := c.pick("12345678901234567890.01", "12345678901234567890.01", "1.01")
		call[executed](c, "sql_exec", args{SQL: insert, Params: []byte(`[9007199254740993, ` + text + `, ` + price + `, true, "9007199254740992", "", null, false]`)})
		rows := func(sql, params string) string {
			return string(call[table](c, "sql_query", args{SQL: c.bind(sql), Params: []byte(params)}).Rows)
		}
		assert.Equal(c, "[["+text+"]]", rows("SELECT name FROM t WHERE id = ?", "[9007199254740993]"))
		assert.Equal(c, `[["",null]]`, rows("SELECT name, price FROM t WHERE id = ?", `["9007199254740992"]`))
		assert.Equal(c, `[["9007199254740993"]]`, rows("SELECT id FROM t WHERE name = ? AND ok = ? AND price = ?", "["+text+", true, "+price+"]"))
		assert.Equal(c, "[]", rows("SELECT id FROM t WHERE price = ?", "["+price[:len(price)-1]+"2]"))
		assert.Equal(c, `[["9007199254740992"]]`, rows("SELECT id FROM t ORDER BY id LIMIT ?", "[1]"))
		assert.Equal(c, "[[10]]", rows("SELECT ? WHERE ? > ?", "[10, 10, 9]"), "numbers compare as numbers")
		assert.Equal(c, `[["9007199254740992"]]`, rows("SELECT id FROM t ORDER BY id LIMIT ?", `["1"]`))
	}},
	{"a wrong number of parameters is an error", func(c *client) {
		sql := c.bind("SELECT 1 WHERE 1 = ?")
		c.fail(tool.InvalidArgument, "sql_query", args{SQL: sql})
		c.fail(tool.InvalidArgument, "sql_query", args{SQL: sql, Params: []byte("[1, 2]")})
		c.fail(tool.InvalidArgument, "sql_exec", args{SQL: sql})
	}},
	{"long aggregates are whole", func(c *client) {
		c.numbers(1000)
		assert.Equal(c, "[[3892]]", c.rows("SELECT length("+c.pick("string_agg(n::text, ',')", "group_concat(n)", "group_concat(n)")+") FROM numbers"))
	}},
}
