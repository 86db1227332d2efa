package testdb

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

// TestEveryServerIsConfigured tells someone who ran plain `go test ./...` which
// engines went untested.
func TestEveryServerIsConfigured(t *testing.T) {
	var missing []string
	for _, engine := range Engines() {
		if os.Getenv(engine.Env()) == "" {
			missing = append(missing, string(engine))
		}
	}
	if len(missing) == 0 {
		return
	}
	names := strings.Join(missing, ", ")
	if os.Getenv(EnvRequire) == "1" {
		t.Fatalf("no server for %s", names)
	}

	// A cached result would print nothing. The cache key covers the folders that
	// a test enters, and every run of the go command changes this one.
	t.Chdir(os.TempDir())
	notice := "skipped the tests that need a server for " + names + ": `make test` runs them"
	if console, err := openConsole(); err == nil {
		defer console.Close()
		fmt.Fprintln(console, "note:", notice)
	}
	t.Skip(notice)
}

// openConsole reaches the user past the go command, which hides the output of a
// package that passes. It opens that command's standard error where Linux
// allows, and otherwise the terminal.
func openConsole() (*os.File, error) {
	parent := fmt.Sprintf("/proc/%d/", os.Getppid())
	if name, _ := os.ReadFile(parent + "comm"); string(name) == "go\n" {
		stdout, _ := os.Stat(parent + "fd/1")
		stderr, err := os.Stat(parent + "fd/2")
		// In a file that also takes its output, the go command would write over us.
		if err == nil && (!stderr.Mode().IsRegular() || !os.SameFile(stdout, stderr)) {
			if console, err := os.OpenFile(parent+"fd/2", os.O_WRONLY|os.O_APPEND, 0); err == nil {
				return console, nil
			}
		}
	}
	return os.OpenFile("/dev/tty", os.O_WRONLY, 0)
}
