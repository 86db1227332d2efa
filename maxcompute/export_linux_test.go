package maxcompute_test

import (
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/maxcompute"
)

// A limit on the size of files stands in for a full disk.
func TestFullDiskLeavesNoExport(t *testing.T) {
	dir := t.TempDir()
	tools := toolsOn(t, numbered(5000, func(int) int { return 1000 }), maxcompute.Options{ExportDir: dir})
	var usual syscall.Rlimit
	require.NoError(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 3 << 20, Max: usual.Max}))
	_, err := invoke(t.Context(), tools, "mc_job_result", exportTo("a.csv"))
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual))
	require.ErrorContains(t, err, "file too large")
	assert.Empty(t, filesIn(t, dir))

	ask(t, tools, "mc_job_result", exportTo("a.csv"))
	assert.Equal(t, []string{"a.csv"}, filesIn(t, dir))
}
