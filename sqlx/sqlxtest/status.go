package sqlxtest

import (
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/guard"
	"github.com/sluice/sluice/tool"
)

var statusRules = []rule{
	{"stats count tables and estimate rows", func(c *client) {
		c.numbers(500)
		c.exec("CREATE TABLE " + c.quote(`a "b`) + " (n integer); CREATE VIEW v AS SELECT 1 AS n; ANALYZE" + c.pick(" numbers", " TABLE numbers", ""))
		got := call[struct {
			TableCount, ViewCount, SizeBytes int
			Errors                           []string
			Tables                           []struct {
				Name, Error string
				RowCount    int
			}
		}](c, "sql_stats", args{})
		assert.Equal(c, []int{2, 1}, []int{got.TableCount, got.ViewCount})
		assert.Positive(c, got.SizeBytes)
		assert.Empty(c, got.Errors)
		require.Len(c, got.Tables, 2)
		assert.Equal(c, "numbers", got.Tables[0].Name)
		assert.InEpsilon(c, 500, got.Tables[0].RowCount, 0.5)
		assert.Empty(c, got.Tables[1].Error)
	}},
	{"health shows the version and the right to write", func(c *client) {
		got := call[struct {
			OK          bool
			Connections [1]struct {
				Engine       tool.Dialect
				Version      string
				ExcessRights []string
			}
		}](c, "sql_health", args{})
		assert.True(c, got.OK)
		assert.Equal(c, c.dialect, got.Connections[0].Engine)
		assert.Regexp(c, `^\w+ \d+`, got.Connections[0].Version)
		if c.dialect != guard.SQLite {
			assert.NotEmpty(c, got.Connections[0].ExcessRights)
		}
	}},
}
