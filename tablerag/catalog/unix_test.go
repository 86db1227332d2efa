//go:build linux || darwin

package catalog

import (
	"os"
	"os/signal"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const withFullDisk = "SLUICE_TEST_FULL_DISK"

// limitFileSize makes writes fail past 200 KB, as they do on a full disk.
func limitFileSize() {
	if os.Getenv(withFullDisk) != "" {
		signal.Ignore(syscall.SIGXFSZ)
		if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 200_000, Max: 200_000}); err != nil {
			panic(err)
		}
	}
}

func TestFullDiskLeavesTheCatalogWhole(t *testing.T) {
	p := newProject(t, map[string]string{"a.csv": "w,n\napple,1"})
	changes(t, p.catalog())
	before := p.read("c.db")
	p.write("big.csv", manyRows(20_000))
	out, err := builderProcess(p, withFullDisk+"=1").Output()
	require.Error(t, err)
	assert.Contains(t, string(out), "cannot write the catalog")
	assert.Equal(t, before, p.read("c.db"))
	assert.NoFileExists(t, p.path("c.db.sluice-draft"))
}

func TestChangeThatKeepsSizeAndTimeIsSeen(t *testing.T) {
	p := newProject(t, map[string]string{"a.csv": "w,n\nx,1"})
	c := p.catalog()
	changes(t, c)
	was, err := os.Stat(p.path("a.csv"))
	require.NoError(t, err)
	p.write("a.csv", "w,n\nx,2")
	require.NoError(t, os.Chtimes(p.path("a.csv"), was.ModTime(), was.ModTime()))
	assert.Equal(t, "[[2]]", rowsOf(t, c, "SELECT n FROM a"))
}

func TestPipeIsNotOpened(t *testing.T) {
	p := newProject(t, nil)
	require.NoError(t, syscall.Mkfifo(p.path("a.csv"), 0o600))
	got, err := p.catalog().Project(t.Context())
	require.NoError(t, err)
	assert.Contains(t, got.Skipped[0].Reason, "not an ordinary file")
}
