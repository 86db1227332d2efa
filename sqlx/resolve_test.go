package sqlx

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The name that sql_schema shows is always the likeliest reading of itself.
func FuzzShownNameResolves(f *testing.F) {
	for _, seed := range [][2]string{{"public", "t"}, {"a.b", `"`}, {" s", "[x]"}, {"`", "a."}, {"订单", `x"y`}} {
		f.Add(seed[0], seed[1])
	}
	f.Fuzz(func(t *testing.T, schema, name string) {
		if assert.NotEmpty(t, readings("", schema+"x"+name)); schema == "" || name == "" {
			return
		}
		assert.Equal(t, Filter{Schema: schema, Name: name}, readings("", TableName{schema, name, false}.String())[0])
		assert.Equal(t, Filter{Name: name}, readings("", TableName{schema, name, true}.String())[0])
	})
}

func TestChooseNeverGuesses(t *testing.T) {
	in := func(schema string, bare bool) Table { return Table{Name: TableName{schema, "t", bare}} }
	got, err := choose("t", []Table{in("a", false), in("public", true)})
	require.NoError(t, err)
	assert.Equal(t, "public", got.Name.Schema)
	_, err = choose("t", []Table{in("a", false), in("b", false)})
	assert.ErrorContains(t, err, "any of 2 tables")
}

func TestNearest(t *testing.T) {
	var candidates []candidate
	for _, name := range []string{"orders", "order_items", "Users", "id", "订单明细"} {
		candidates = append(candidates, candidate{name, name})
	}
	for missing, want := range map[string]string{
		"public.order": "Did you mean orders, order_items? ",
		"users":        "Did you mean Users? Letter case matters here, so quote the name. ",
		"订单":           "Did you mean 订单明细? ",
		"zz":           "The tables are: orders, order_items, Users, id, 订单明细. ",
	} {
		assert.Equal(t, want, hint(missing, candidates, "tables"))
	}
}
