package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
)

const harnessProfile = `
- id: theme
  config: {color: !!js process.env.COLOR}
- id: sql
  name: 'dsh-sql'
  config:
    connections:
      - name: local
        engine: sqlite
        file: E:\data\app.db   # the laptop's copy
      - {name: prod, engine: postgres, host: db.internal, database: app, password: !!js process.env.PROD}
      - {name: legacy, engine: mysql, port: 3306, user: root, password: s3cret, database: legacy}
    maxRows: 500
- insert:
    - id: maxcompute-core
    - id: maxcompute-maxc
      config: {project: old}
    - id: maxcompute-tools
      config: {readonly: true, dryRunScanGBThreshold: 2.5, maxPreviewRows: 20}
    - id: mcp-tablerag
      name: '@deepseek-ai/dsh-mcp-client'
      config:
        serverName: tablerag
        command: !!js process.env.TABLERAG_EXECUTABLE
        args: [mcp, --project, !!js process.env.TABLERAG_PROJECT]
    - {id: xiwen, disabled: true}
`

// migrated runs migrate on layers, and returns the outcome and the path of its file.
func migrated(t *testing.T, layers ...string) (outcome, string) {
	out := filepath.Join(t.TempDir(), "sluice.yaml")
	args := []string{"migrate", "--out", out, "-"}
	for _, layer := range layers[1:] {
		args = append(args, configFile(t, layer))
	}
	return runWith(t.Context(), console{in: strings.NewReader(layers[0])}, args...), out
}

func TestMigrateKeepsSettings(t *testing.T) {
	t.Setenv("TABLERAG_PROJECT", "/data/project.yaml")
	t.Setenv("TABLERAG_EXECUTABLE", "/opt/table-rag")
	got, out := migrated(t, harnessProfile, "- {id: maxcompute-maxc, config: {project: new, timeoutMs: 300000}}")
	require.Zero(t, got.status, got.err)
	text, err := os.ReadFile(out)
	require.NoError(t, err)
	assert.YAMLEq(t, `
sql:
  connections:
    - {name: local, engine: sqlite, file: 'E:\data\app.db'}
    - {name: prod, engine: postgres, host: db.internal, database: app}
    - {name: legacy, engine: mysql, port: 3306, user: root, password: s3cret, database: legacy}
  maxRows: 500
maxcompute: {project: new, timeoutMs: 300000, readonly: true, dryRunScanGBThreshold: 2.5, maxPreviewRows: 20}
tablerag: {project: /data/project.yaml, executable: /opt/table-rag, args: [mcp, --project, '{project}']}
`, string(text))
	assert.Contains(t, string(text), "# the laptop's copy")
	for _, note := range []string{"sql.connections[1].password is a JavaScript", "xiwen is disabled", "cannot be asked"} {
		assert.Contains(t, got.err, note)
	}
	assert.NotContains(t, got.out+got.err, "s3cret")

	var rows []harnessRow
	require.NoError(t, yaml.Unmarshal([]byte(got.out), &rows))
	var row struct {
		Args    []string
		Env     map[string]string
		Timeout int `yaml:"toolCallTimeoutMs"`
	}
	require.NoError(t, rows[0].Insert[0].Config.Decode(&row))
	assert.Equal(t, []string{"serve", "--config", out}, row.Args)
	assert.Equal(t, map[string]string{"DSH_SQL_PASSWORD_PROD": "process.env.DSH_SQL_PASSWORD_PROD ?? ''"}, row.Env)
	assert.Equal(t, 310_000, row.Timeout)

	again := sluice(t, "migrate", "--out", out, configFile(t, "- id: sql"))
	assert.Contains(t, again.err, "exists")
}

func TestMigrateWritesNothingFromAFaultyProfile(t *testing.T) {
	t.Setenv("TABLERAG_PROJECT", "")
	for profile, want := range map[string]string{
		"sql: {password: s3cret}":                           "not a YAML list",
		"- &self {group: true, config: [*self]}":            "not a YAML list",
		"- id: theme":                                       "no active row",
		"- {id: sql, config: {readOnly: !!js true}}":        "sql.readOnly is a JavaScript expression",
		"- {id: sql, disabled: !!js process.env.OFF}":       "disabled must be",
		"- {id: sql, config: s3cret}":                       "config must be",
		"- {id: sql}\n- {id: second, name: dsh-sql}":        "more than one row",
		"- id: sql\n  config:\n    connection: s3cret":      "line 3: unknown key sql.connection",
		"- {id: mcp-tablerag, config: {command: tablerag}}": "set TABLERAG_PROJECT",
	} {
		got, out := migrated(t, profile)
		assert.Contains(t, got.err, want)
		assert.NotContains(t, got.err, "s3cret")
		assert.NoFileExists(t, out)
	}
}

func TestMigratedXiwenSettingsLoad(t *testing.T) {
	got, out := migrated(t, `
- id: xiwen
  config: {baseUrl: 'https://xiwen.invalid/', apiToken: s3cret, timeoutMs: 200000, maxRows: 200, maxResultChars: 50000, includeProgressSummary: true}`)
	require.Zero(t, got.status, got.err)
	assert.Contains(t, got.out, "toolCallTimeoutMs: 210000")
	assert.Contains(t, sluice(t, "tools", "--config", out).out, "xiwen_query")
}

func TestMigrateCarriesOverOnlyWhatHarnessRuns(t *testing.T) {
	const (
		base  = "- {id: xiwen, name: '@kaiwangleo/dsh-xiwen', config: {maxRows: 1}}\n"
		group = "- {id: data, group: true, config: [{id: sql, config: {maxRows: 2}}, {id: theme, config: !!js process.env.THEME}]}\n"
	)
	for rows, want := range map[string]string{
		group: "sql: {maxRows: 2}",
		group + "- {id: sql, config: {readOnly: true}}":                                           "sql: {readOnly: true}",
		group + "- {id: data, disabled: true}":                                                    "",
		group + "- {id: data, config: [{id: maxcompute-tools}]}":                                  "maxcompute: {}",
		group + "- {id: data, insert: [{id: maxcompute-tools}]}":                                  "sql: {maxRows: 2}\nmaxcompute: {}",
		"- {id: off, group: true, disabled: true}\n- {id: off, insert: [{id: sql}]}":              "",
		"- {id: maxcompute-maxc, config: {project: p}}\n- {id: maxcompute-tools, disabled: true}": "",
		"- {id: xiwen, name: another, config: {maxRows: 3}}":                                      "",
	} {
		got, out := migrated(t, base+rows)
		require.Zero(t, got.status, got.err)
		text, err := os.ReadFile(out)
		require.NoError(t, err)
		assert.YAMLEq(t, "xiwen: {maxRows: 1}\n"+want, string(text), rows)
	}
}
