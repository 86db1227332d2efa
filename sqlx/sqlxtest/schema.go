package sqlxtest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/guard"
	"github.com/sluice/sluice/sqlx"
	"github.com/sluice/sluice/tool"
)

type listing struct {
	Schemas, Tables, Views []string
	TableDetails           []described
	Total, NextOffset      int
}

type described struct {
	Table, Kind, Comment, Definition, Error string
	Columns                                 []sqlx.Column
	PrimaryKey, Checks                      []string
	Indexes                                 []sqlx.Index
	ForeignKeys                             []foreignKey
	NextOffset                              int
}

type foreignKey struct {
	Columns, ReferencedColumns []string
	References, OnDelete       string
}

func (c *client) describe(name string) described {
	c.Helper()
	return call[described](c, "sql_schema", args{Table: name})
}

func (c *client) createShop() {
	c.Helper()
	const parent = "CREATE TABLE regions (country char(2), code integer, PRIMARY KEY (code, country));"
	const keys = "CHECK (total >= 0), FOREIGN KEY (code, country) REFERENCES regions (code, country) ON DELETE CASCADE"
	const rest = "; CREATE UNIQUE INDEX by_place ON t_01 (code, country, total); CREATE VIEW big AS SELECT id FROM t_01"
	c.exec(parent + c.pick(
		`CREATE TYPE state AS ENUM ('open', 'it''s paid');
		 CREATE TABLE t_01 (id bigint PRIMARY KEY, total numeric(12,2) NOT NULL DEFAULT 1.5, note varchar(20) DEFAULT 'it''s',
		   country char(2), code integer, status state, `+keys+`);
		 COMMENT ON TABLE t_01 IS '客户订单'; COMMENT ON COLUMN t_01.total IS 'amount invoiced'`,
		`CREATE TABLE t_01 (id bigint PRIMARY KEY, total decimal(12,2) NOT NULL DEFAULT 1.5 COMMENT 'amount invoiced', note varchar(20) DEFAULT 'it''s',
		   country char(2), code integer, status enum('open', 'it''s paid'), `+keys+`) COMMENT '客户订单'`,
		`CREATE TABLE t_01 ( -- 客户订单
		   id bigint PRIMARY KEY,
		   total decimal(12,2) NOT NULL DEFAULT 1.5, -- amount invoiced
		   note varchar(20) DEFAULT 'it''s', country char(2), code integer, status text, `+keys+`)`,
	) + rest)
}

var schemaRules = []rule{
	{"an empty database lists no tables", func(c *client) {
		got := call[listing](c, "sql_schema", args{})
		assert.Equal(c, []string{}, got.Tables)
		assert.NotEmpty(c, got.Schemas)
		c.fail(tool.NotFound, "sql_schema", args{Schema: "nowhere"})
	}},
	{"a table is described in full", func(c *client) {
		c.createShop()
		names := call[listing](c, "sql_schema", args{})
		assert.Equal(c, []string{"big", "regions", "t_01"}, names.Tables)
		assert.Equal(c, []string{"big"}, names.Views)

		got := c.describe("t_01")
		require.Len(c, got.Columns, 6)
		total, note, status := got.Columns[1], got.Columns[2], got.Columns[5]
		assert.Equal(c, "客户订单", got.Comment)
		assert.Equal(c, sqlx.Column{
			Name: "total", Type: c.pick("numeric", "decimal", "decimal") + "(12,2)", NotNull: true, Default: c.pick("1.5", "1.50", "1.5"), Comment: "amount invoiced",
		}, total)
		assert.Regexp(c, `^'it['\\]'s'`, note.Default)
		assert.Empty(c, status.Default)
		if c.dialect != guard.SQLite {
			assert.Equal(c, []string{"open", "it's paid"}, status.Enum)
		}
		assert.Equal(c, []string{"id"}, got.PrimaryKey)
		place := []string{"code", "country"}
		assert.Equal(c, []foreignKey{{place, place, "regions", "CASCADE"}}, got.ForeignKeys)
		assert.Contains(c, got.Indexes, sqlx.Index{Name: "by_place", Columns: []string{"code", "country", "total"}, Unique: true})
		assert.Contains(c, strings.Join(got.Checks, "")+got.Definition, ">= 0")
		assert.Equal(c, place, c.describe("regions").PrimaryKey)

		all := call[listing](c, "sql_schema", args{Detail: "full"}).TableDetails
		require.Len(c, all, 3)
		got.Definition = ""
		assert.Equal(c, got, all[2])
		assert.Equal(c, "view", all[0].Kind)
		assert.Equal(c, "id", all[0].Columns[0].Name)
	}},
	{"search reads names and comments in Chinese and English", func(c *client) {
		c.createShop()
		for query, want := range map[string]string{"订单": "t_01", "invoice amounts": "t_01", "Region": "regions"} {
			got := call[listing](c, "sql_schema", args{Search: query})
			require.NotEmpty(c, got.Tables, query)
			assert.Equal(c, want, got.Tables[0], query)
		}
		assert.Empty(c, call[listing](c, "sql_schema", args{Search: "zebra"}).Tables)
		assert.Len(c, call[listing](c, "sql_schema", args{Search: "订单", Detail: "full"}).TableDetails[0].Columns, 6)
	}},
	{"any legal name is listed and described", func(c *client) {
		names := []string{"订单", "order items", `it's "odd"`, "a.b", `"q"`, "x`y", "[z]", "Mixed", `back\slash`, "100%_", "t; DROP TABLE t", "select"}
		for i, name := range names {
			c.exec(fmt.Sprintf("CREATE TABLE %s (%s integer PRIMARY KEY, c%d integer)", c.quote(name), c.quote(name), i))
		}
		var described []string
		for _, shown := range call[listing](c, "sql_schema", args{}).Tables {
			got := c.describe(shown)
			assert.Equal(c, shown, got.Table)
			described = append(described, got.PrimaryKey...)
		}
		assert.ElementsMatch(c, names, described)
		for _, name := range names {
			assert.Equal(c, name, c.describe(name).Columns[0].Name)
			assert.Equal(c, name, c.describe(c.quote(name)).Columns[0].Name)
		}
		assert.Equal(c, "Mixed", c.describe("MIXED").Table)
		assert.Contains(c, c.fail(tool.NotFound, "sql_schema", args{Table: "order_item"}).Hint, "order items")
		for _, absent := range []string{"%", "x' OR '1'='1", "😀", strings.Repeat("n", 500), "no.where", `"`, "."} {
			c.fail(tool.NotFound, "sql_schema", args{Table: absent})
		}
	}},
	{"a schema qualifies a name", func(c *client) {
		c.numbers(1)
		own := strings.Trim(c.rows(c.pick("SELECT current_schema()", "SELECT DATABASE()", "SELECT 'main'")), `[]"`)
		assert.Equal(c, "numbers", c.describe(own+".numbers").Table)
		if c.dialect == guard.SQLite {
			return
		}
		other := newMarker()
		c.exec("CREATE SCHEMA " + other + "; CREATE TABLE " + other + ".numbers (elsewhere integer)")
		defer c.exec("DROP SCHEMA " + other + c.pick(" CASCADE", "", ""))
		assert.Equal(c, "n", c.describe("numbers").Columns[0].Name)
		assert.Equal(c, "elsewhere", c.describe(other + ".numbers").Columns[0].Name)
		assert.Equal(c, "elsewhere", c.describe(strings.ToUpper(other + ".numbers")).Columns[0].Name)
		assert.Equal(c, []string{other + ".numbers"}, call[listing](c, "sql_schema", args{Schema: other}).Tables)
		assert.Contains(c, call[listing](c, "sql_schema", args{}).Schemas, other)
	}},
	{"a change of schema shows at once", func(c *client) {
		c.numbers(1)
		assert.Len(c, c.describe("numbers").Columns, 1)
		c.exec("ALTER TABLE numbers ADD COLUMN added integer")
		assert.Len(c, c.describe("numbers").Columns, 2)
		assert.Equal(c, []string{"n", "added"}, c.query("SELECT * FROM numbers").Columns)
	}},
	{"a broken view hides nothing else", func(c *client) {
		if c.dialect == guard.Postgres {
			c.Skip("PostgreSQL lets no view break")
		}
		c.numbers(1)
		c.exec("CREATE TABLE gone (n integer); CREATE VIEW broken AS SELECT n FROM gone; DROP TABLE gone")
		all := call[listing](c, "sql_schema", args{Detail: "full"}).TableDetails
		require.Len(c, all, 2)
		assert.NotEmpty(c, all[0].Error)
		assert.Len(c, all[1].Columns, 1)
	}},
	{"pages leave nothing out", func(c *client) {
		var want, columns, script []string
		for i := range 24 {
			want = append(want, fmt.Sprintf("t%02d_%s", i, strings.Repeat("x", 50)))
			columns = append(columns, want[i]+" integer")
			script = append(script, "CREATE TABLE "+want[i]+" (n integer)")
		}
		c.exec(strings.Join(script, ";") + "; CREATE TABLE wide (" + strings.Join(columns, ",") + ")")
		c = c.with(sqlx.Options{MaxResultChars: 1000, MaxRows: 1})
		collect := func(page func(offset int) (names []string, next int)) (all []string) {
			for names, next := page(0); ; names, next = page(next) {
				if all = append(all, names...); next == 0 {
					assert.Less(c, len(names), len(all), "there should be several pages")
					return all
				}
			}
		}
		for _, detail := range []string{"names", "full"} {
			assert.Equal(c, append(slices.Clone(want), "wide"), collect(func(offset int) ([]string, int) {
				got := call[listing](c, "sql_schema", args{Detail: detail, Offset: offset})
				for _, t := range got.TableDetails {
					got.Tables = append(got.Tables, t.Table)
				}
				return got.Tables, got.NextOffset
			}), detail)
		}
		assert.Equal(c, want, collect(func(offset int) (names []string, next int) {
			got := call[described](c, "sql_schema", args{Table: "wide", Offset: offset})
			for _, column := range got.Columns {
				names = append(names, column.Name)
			}
			return names, got.NextOffset
		}))
	}},
}
