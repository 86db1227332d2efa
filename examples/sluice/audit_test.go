package main

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const savedConfig = `
sql:
  connections: [{file: shop.db}]
  onlySaved: true
  queries:
    - name: order_status
      description: Looks up an order.
      sql: SELECT id FROM orders WHERE id = :id
      params: [{name: id, type: integer, default: 7}]
    - name: set_status
      description: Sets an order's status.
      write: true
      sql: UPDATE orders SET status = :status WHERE id = :id
      params: [{name: id, type: integer}, {name: status, enum: [paid, refunded]}]
audit: {file: audit.log}
`

func TestSavedQueriesAreAuditedOverMCP(t *testing.T) {
	for _, version := range []string{"2025-06-18", "2026-07-28"} {
		dir, answers := filepath.Dir(shopFile(t)), make(chan string, 2)
		answers <- "decline"
		answers <- "accept"
		session := connect(t, version, &mcp.ClientOptions{
			ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
				return &mcp.ElicitResult{Action: <-answers}, nil
			},
		}, "--config", writeFile(t, dir, "sluice.yaml", savedConfig))
		list, err := session.ListTools(t.Context(), nil)
		require.NoError(t, err)
		assert.Len(t, list.Tools, 2)
		assert.Contains(t, callOverMCP(t, session, "order_status", `{}`), `"rows":[[7]]`)
		assert.Contains(t, callOverMCP(t, session, "set_status", `{"id":7,"status":"lost"}`), "invalid_argument")
		assert.Contains(t, callOverMCP(t, session, "set_status", `{"id":7,"status":"paid"}`), "declined")
		assert.Contains(t, callOverMCP(t, session, "set_status", `{"id":7,"status":"paid"}`), `"changes":1`)

		log, err := os.ReadFile(filepath.Join(dir, "audit.log"))
		require.NoError(t, err)
		assert.Regexp(t, `^.*"allowed".*"rows":1}\n.*"refused".*\n.*"pending".*\n.*"declined".*\n.*"pending".*\n.*"sql":"UPDATE.*"approved".*"changes":1}\n$`, string(log))
		assert.NotContains(t, string(log), "paid")
	}
}

func TestOnlySavedLeavesALayerItsDatabase(t *testing.T) {
	dir := filepath.Dir(shopFile(t))
	draft := sluice(t, "layer", "init", "--db", filepath.Join(dir, "shop.db"))
	require.Zero(t, draft.status, draft.err)
	writeFile(t, dir, "layer.yaml", draft.out)
	got := sluice(t, "tools", "--config", writeFile(t, dir, "sluice.yaml", savedConfig+"xiwen: {layer: layer.yaml}"))
	assert.Contains(t, got.out, "xiwen_query", got.err)
	assert.NotRegexp(t, "(?m)^sql_", got.out)
}

func TestFaultySavedQueriesAndAuditStopTheStart(t *testing.T) {
	for text, want := range map[string]string{
		"sql: {onlySaved: true}": "no queries",
		"sql: {queries: [{name: sql_query, description: Mine., sql: SELECT 1}]}": `two tools have the name "sql_query"`,
		"sql: {queries: [{name: purge, description: Mine., sql: DROP TABLE t}]}": `sql: queries: query "purge": sql is not one plain read`,
		"audit: {file: absent/audit.log}":                                        "audit.file: ",
	} {
		got := sluice(t, "tools", "--config", configFile(t, text))
		assert.Equal(t, 1, got.status)
		assert.Contains(t, got.err, want)
	}
}
