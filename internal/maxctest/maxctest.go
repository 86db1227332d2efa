// Package maxctest is a stand-in for the maxc command, for tests.
//
// It follows the documented behaviour of maxc 0.9.9, traps included, and has
// never been compared with a live service. The executable is the test binary
// behind a script. It hands each run to a [Server] in the test's process,
// which keeps the state that the service and ~/.maxc would.
package maxctest

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/sluice/sluice/maxcompute"
)

// Token is in every Logview link that the stand-in prints.
const Token = "LOGVIEW-SECRET"

// Run is one run of the executable.
type Run struct {
	Args  []string
	Stdin string
	Dir   string
}

// Is reports whether the arguments start with a command such as "job submit".
func (r Run) Is(command string) bool { return strings.HasPrefix(strings.Join(r.Args, " "), command) }

// Reply is what a run prints, and its exit code.
type Reply struct {
	Stdout string
	Exit   int
}

// Server answers the runs of one executable.
type Server struct {
	// Bin is the path of the executable.
	Bin string

	service maxcompute.Provider
	mu      sync.Mutex
	runs    []Run
	hook    Hook
}

// Hook may change, delay or replace the reply that usual makes. Its context ends
// if the process does.
type Hook func(ctx context.Context, run Run, usual func() Reply) Reply

// Start installs an executable whose service is played by a provider.
func Start(tb testing.TB, service maxcompute.Provider) *Server {
	tb.Helper()
	if runtime.GOOS == "windows" {
		tb.Skip("the stand-in is started by a shell script")
	}
	s := &Server{Bin: filepath.Join(tb.TempDir(), "maxc"), service: service}
	listener := httptest.NewServer(http.HandlerFunc(s.serve))
	tb.Cleanup(listener.Close)
	self, err := os.Executable()
	if err == nil {
		// Without GORACE, a process built with -race lingers for a second.
		script := fmt.Sprintf("#!/bin/sh\nGORACE=atexit_sleep_ms=0 %s=%s exec '%s' \"$@\"\n", addressVariable, listener.URL, self)
		err = WriteScript(s.Bin, script)
	}
	if err != nil {
		tb.Fatal(err)
	}
	return s
}

// WriteScript creates an executable. It holds off forks meanwhile, since a child
// that inherited the open file would make running it fail with ETXTBSY.
func WriteScript(path, script string) error {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return os.WriteFile(path, []byte(script), 0o700)
}

// Intercept passes every later run through hook.
func (s *Server) Intercept(hook Hook) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.hook = hook
}

// Runs returns the runs of a command so far, or all for "".
func (s *Server) Runs(command string) []Run {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.runs), func(r Run) bool { return !r.Is(command) })
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	var run Run
	body, _ := io.ReadAll(r.Body) // a short body does not parse
	if err := json.Unmarshal(body, &run); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	s.mu.Lock()
	s.runs = append(s.runs, run)
	hook := s.hook
	s.mu.Unlock()
	if hook == nil {
		hook = func(_ context.Context, _ Run, usual func() Reply) Reply { return usual() }
	}
	reply := hook(r.Context(), run, func() Reply { return s.answer(r.Context(), run) })
	w.Header().Set(exitHeader, strconv.Itoa(reply.Exit))
	_, _ = io.WriteString(w, reply.Stdout) // the process may have been killed
}

const (
	addressVariable = "SLUICE_TEST_MAXC"
	exitHeader      = "Exit-Code"
)

// init turns a test binary into the stand-in before it reads its own flags.
func init() {
	if address := os.Getenv(addressVariable); address != "" {
		exit, err := forward(address)
		if err != nil {
			fmt.Fprintln(os.Stderr, err)
		}
		os.Exit(exit)
	}
}

func forward(address string) (exit int, err error) {
	fmt.Fprintln(os.Stderr, "UserWarning: stderr is not part of the reply")
	if printSynthetic(os.Args[1:]) {
		return 0, nil
	}
	stdin, err := io.ReadAll(os.Stdin)
	if err != nil {
		return 1, err
	}
	dir, _ := os.Getwd() // a test of it fails on its own
	body, err := json.Marshal(Run{Args: os.Args[1:], Stdin: string(stdin), Dir: dir})
	if err != nil {
		return 1, err
	}
	response, err := http.Post(address, "application/json", bytes.NewReader(body))
	if err != nil {
		return 1, err
	}
	defer response.Body.Close()
	if _, err := io.Copy(os.Stdout, response.Body); err != nil {
		return 1, err
	}
	return strconv.Atoi(response.Header.Get(exitHeader))
}
