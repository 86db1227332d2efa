package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/tool/tooltest"
)

func TestOfferedToolsKeepTheContract(t *testing.T) {
	h, err := sourceFlags{db: flagText(shopFile(t))}.open(t.Context())
	require.NoError(t, err)
	defer h.close()
	examples := map[string][]string{
		"sql_query":  {sqlArgs("SELECT * FROM orders LIMIT 40")},
		"sql_exec":   {sqlArgs("UPDATE products SET cents = cents + 1 WHERE id < 3 RETURNING *")},
		"sql_schema": {`{}`, `{"table":"orders"}`, `{"detail":"full"}`, `{"search":"city"}`},
	}
	for _, offered := range h.tools {
		name := offered.Schema().Name
		t.Run(name, func(t *testing.T) { tooltest.Run(t, offered, examples[name]...) })
	}
}
