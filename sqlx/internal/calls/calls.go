// Package calls lets a provider's tests call the tools in one line.
package calls

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/sqlx"
)

// Try calls a tool that needs no approval and returns at most three rows.
func Try(t *testing.T, p sqlx.Provider, name, key, value string) (string, error) {
	t.Helper()
	return invoke(t, p, name, map[string]string{key: value})
}

// WithParams is [Try] for SQL and its params, given as the inside of a JSON array.
func WithParams(t *testing.T, p sqlx.Provider, name, sql, params string) (string, error) {
	t.Helper()
	return invoke(t, p, name, struct {
		SQL    string          `json:"sql"`
		Params json.RawMessage `json:"params"`
	}{sql, json.RawMessage("[" + params + "]")})
}

func invoke[T any](t *testing.T, p sqlx.Provider, name string, in T) (string, error) {
	t.Helper()
	tools, err := sqlx.Tools(p, &sqlx.Options{SkipApproval: true, MaxRows: 3})
	require.NoError(t, err)
	args, err := json.Marshal(in)
	require.NoError(t, err)
	result, err := tools.Invoke(t.Context(), name, args)
	return result.String(), err
}

// Must is [Try] for a call that must succeed.
func Must(t *testing.T, p sqlx.Provider, name, key, value string) string {
	t.Helper()
	text, err := Try(t, p, name, key, value)
	require.NoError(t, err)
	return text
}
