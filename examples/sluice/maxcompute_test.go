package main

import (
	"context"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/maxctest"
	"github.com/sluice/sluice/maxcompute/maxcomputetest"
)

// maxComputeConfig writes a file beside a stand-in for maxc, and returns its flag.
func maxComputeConfig(t *testing.T, settings string) (*maxctest.Server, string) {
	t.Helper()
	warehouse, err := maxcomputetest.New(nil, maxcomputetest.Fixture()...)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, warehouse.Close()) })
	server := maxctest.Start(t, warehouse)
	return server, "--config=" + writeFile(t, filepath.Dir(server.Bin), "sluice.yaml", "maxcompute: {maxcBin: ./maxc, "+settings+"}")
}

func TestMaxComputeQueryAndExport(t *testing.T) {
	server, _ := maxComputeConfig(t, "project: odps_demo, dryRunScanGBThreshold: 12.5, maxPreviewRows: 2")
	t.Chdir(filepath.Dir(server.Bin))
	const config = "--config=sluice.yaml"
	assert.Contains(t, sluice(t, "call", "mc_run_sql", sqlArgs("SELECT id FROM sluice_orders"), config).out, "over the limit of 12.50 GiB")
	assert.Contains(t, sluice(t, "call", "mc_run_sql", sqlArgs("SELECT id FROM sluice_orders WHERE dt = '20260817'"), config).out, `"rows":[[1],[4]]`)
	assert.Contains(t, sluice(t, "call", "mc_job_result", `{"jobId":"simulated000001","exportFile":"a.csv"}`, config).out, `"exportedRows":100`)
	assert.FileExists(t, filepath.Join("exports", "a.csv"))
}

func TestMaxComputeWrites(t *testing.T) {
	write := []string{"call", "mc_run_sql", sqlArgs("DROP TABLE sluice_values")}
	_, readOnly := maxComputeConfig(t, "")
	assert.Contains(t, sluice(t, append(write, readOnly, "--yes")...).out, `"denied"`)
	_, config := maxComputeConfig(t, "readonly: false")
	assert.Contains(t, sluice(t, append(write, config, "--yes", "--read-only")...).out, `"denied"`)
	assert.Contains(t, sluice(t, append(write, config)...).out, `"needs_approval"`)
	assert.Contains(t, sluice(t, append(write, config, "--yes")...).out, `"success"`)
}

func TestMaxComputeSettingsAreChecked(t *testing.T) {
	for _, setting := range [][2]string{
		{"dryRunScanGBThreshold", "0"}, {"dryRunScanGBThreshold", "-1"}, {"dryRunScanGBThreshold", ".inf"}, {"totalScanGBBudget", "0"},
		{"totalScanGBBudget", ".nan"}, {"maxPreviewRows", "10001"}, {"timeoutMs", "0"}, {"project", "a b"}, {"readOnly", "false"},
	} {
		got := sluice(t, "tools", "--config", configFile(t, "maxcompute: {"+setting[0]+": "+setting[1]+"}"))
		assert.Equal(t, 1, got.status, setting)
		assert.Contains(t, got.err, setting[0])
	}
}

func TestMaxComputeDoctor(t *testing.T) {
	server, config := maxComputeConfig(t, "")
	assert.Equal(t, outcome{out: "ok    maxcompute: maxc 0.9.9, logged in as tester, read-only\nok    maxcompute: project odps_demo gives estimates\n"}, sluice(t, "doctor", config))
	server.Intercept(func(_ context.Context, run maxctest.Run, usual func() maxctest.Reply) maxctest.Reply {
		if run.Is("auth") {
			return maxctest.Reply{Stdout: `{"status":"success","data":{"identity":{"authenticated":false}}}`}
		}
		return usual()
	})
	_, wrongProject := maxComputeConfig(t, "project: other")
	for want, config := range map[string]string{
		"maxc auth login":      config,
		"Check project":        wrongProject,
		"pip install maxc-cli": "--config=" + configFile(t, "maxcompute: {maxcBin: ./absent}"),
	} {
		got := sluice(t, "doctor", config)
		assert.Equal(t, 1, got.status)
		assert.Contains(t, got.out, want)
	}
}

func TestDemoOfMaxCompute(t *testing.T) {
	assert.Regexp(t, `(?s)simulated on SQLite.*dwd_trade_detail.*"estimatedGB": ?2\.3,.*\[\[1234567\.89\]\].*too_costly.*partitioned by dt`, sluice(t, "demo").out)
}
