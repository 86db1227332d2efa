//go:build unix

package main

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/sluice/sluice/internal/testdb"
)

const (
	account      = "sluice"
	startTimeout = 3 * time.Minute
	stopTimeout  = 10 * time.Second
	portAttempts = 3
	nobody       = 65534
)

// server is one throwaway database server.
type server struct {
	installation
	engine testdb.Engine

	dir      string
	owner    *syscall.Credential // nil for the current user
	password string
	port     int
	version  string

	process *os.Process
	exited  chan struct{}
}

// start creates the server's files in dir and returns once it answers queries.
func (s *server) start(ctx context.Context, dir string, certs certificates) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	s.dir, s.password = dir, rand.Text()
	if s.engine == testdb.Postgres && os.Geteuid() == 0 {
		// PostgreSQL refuses to run as root.
		s.owner = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	if err := s.writeFiles(certs); err != nil {
		return err
	}
	if err := execute(s.command(ctx, s.initializer, s.initializeArgs())); err != nil {
		return err
	}
	for attempt := 1; ; attempt++ {
		var err error
		if s.port, err = testdb.FindFreePort(); err != nil {
			return err
		}
		if err := s.launch(); err != nil {
			return err
		}
		if err = s.await(ctx); err == nil {
			return nil
		}
		s.stop()
		// Another process can take the port between our choosing it and the bind.
		output, _ := os.ReadFile(s.path(logFile))
		if attempt == portAttempts || !bytes.Contains(output, []byte("already in use")) {
			return fmt.Errorf("%w\n%s", err, lastLines(output))
		}
	}
}

func (s *server) path(name string) string { return filepath.Join(s.dir, name) }

func (s *server) url() *url.URL {
	u := &url.URL{
		Scheme: "mysql",
		User:   url.UserPassword(account, s.password),
		Host:   net.JoinHostPort(loopback, strconv.Itoa(s.port)),
		Path:   "/mysql",
	}
	if s.engine == testdb.Postgres {
		u.Scheme, u.Path = "postgres", "/postgres"
	}
	return u
}

func (s *server) writeFiles(certs certificates) error {
	if err := errors.Join(os.Mkdir(s.dir, 0o700), s.own(s.dir)); err != nil {
		return err
	}
	for name, content := range map[string][]byte{
		caFile:      certs.ca,
		certFile:    certs.cert,
		keyFile:     certs.key,
		accountFile: []byte(s.accountSetup()),
	} {
		if err := errors.Join(os.WriteFile(s.path(name), content, 0o600), s.own(s.path(name))); err != nil {
			return err
		}
	}
	return nil
}

func (s *server) own(path string) error {
	if s.owner == nil {
		return nil
	}
	return os.Chown(path, int(s.owner.Uid), int(s.owner.Gid))
}

// command runs in its own process group, so that it can be ended with its children.
func (s *server) command(ctx context.Context, program string, args []string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = s.dir
	cmd.Env = append(s.environ(), "TMPDIR="+s.dir, "LC_ALL=C")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Credential: s.owner}
	dieWithParent(cmd.SysProcAttr)
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd
}

func (s *server) launch() error {
	output, err := os.Create(s.path(logFile))
	if err != nil {
		return err
	}
	defer output.Close()
	cmd := s.command(context.Background(), s.daemon, s.serveArgs())
	cmd.Stdout, cmd.Stderr = output, output
	if err := cmd.Start(); err != nil {
		return err
	}
	exited := make(chan struct{})
	s.process, s.exited = cmd.Process, exited
	go func() {
		_ = cmd.Wait()
		close(exited)
	}()
	return nil
}

func (s *server) await(ctx context.Context) error {
	db, err := s.engine.Open(s.url())
	if err != nil {
		return err
	}
	defer db.Close()
	query := "SELECT version()"
	if s.engine == testdb.Postgres {
		query = "SHOW server_version"
	}
	for {
		err := db.QueryRowContext(ctx, query).Scan(&s.version)
		if err == nil {
			return nil
		}
		select {
		case <-s.exited:
			return errors.New("the server exited")
		case <-ctx.Done():
			return fmt.Errorf("the server did not answer: %w", err)
		case <-time.After(50 * time.Millisecond):
		}
	}
}

// stop ends the server without saving anything.
func (s *server) stop() {
	if s.process == nil {
		return
	}
	sig := syscall.SIGKILL
	if s.engine == testdb.Postgres {
		// An immediate shutdown also ends the backends and frees shared memory.
		sig = syscall.SIGQUIT
	}
	_ = s.process.Signal(sig)
	select {
	case <-s.exited:
	case <-time.After(stopTimeout):
		_ = s.process.Kill()
		<-s.exited
	}
	s.process = nil
}

// execute runs cmd quietly, and puts the end of its output in any error.
func execute(cmd *exec.Cmd) error {
	output, err := cmd.CombinedOutput()
	if err != nil {
		return fmt.Errorf("%s: %w\n%s", filepath.Base(cmd.Path), err, lastLines(output))
	}
	return nil
}

func lastLines(output []byte) string {
	lines := strings.Split(strings.TrimSpace(string(output)), "\n")
	return strings.Join(lines[max(0, len(lines)-40):], "\n")
}
