package sqltext

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestNames(t *testing.T) {
	for _, c := range []struct {
		d         *Dialect
		sql, want string
	}{
		{Postgres, `SELECT "A""b", U&"\0063", 'no', $$no$$, $1, 2 /* no */ FROM s.订单 -- no`, `A"b FROM SELECT c s 订单`},
		{SQLite, "SELECT [a], `b`, :no FROM t", "FROM SELECT a b t"},
		{MySQL, "SELECT `a``b`, \"c\", @no, 1st FROM db.2nd # no", "1st 2nd FROM SELECT a`b c db"},
		{MySQL, "SELECT /*!99999 f() */ /*M! g() */ /* no */ 1", "SELECT f g"},
		{MySQL, `SELECT 'a\', f() -- '`, "SELECT f"},
		{MySQL, `SELECT 'it\'s no'`, "SELECT"},
	} {
		assert.Equal(t, strings.Fields(c.want), slices.Compact(slices.Sorted(c.d.Names(c.sql))), c.sql)
	}
}

func TestNamesStopsEarly(t *testing.T) {
	for name := range MySQL.Names("SELECT /*M! a */ b") {
		if name == "a" {
			return
		}
	}
	t.Fatal("the name was not yielded")
}
