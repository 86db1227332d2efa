//go:build unix

package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/sluice/sluice/internal/testdb"
)

// fleet is the set of throwaway servers and the folder that holds their files.
type fleet struct {
	dir     string
	servers []*server
}

// start runs a server for each engine that has none, and returns the variables
// that point tests at them. Call stop even if it fails.
func (f *fleet) start(ctx context.Context) ([]string, error) {
	// Installs run in turn, because apt takes a lock and sudo may prompt.
	for _, engine := range testdb.Engines() {
		if os.Getenv(engine.Env()) != "" {
			log.Printf("%s: using %s", engine, engine.Env())
			continue
		}
		installed, err := provide(ctx, engine)
		if err != nil {
			return nil, fmt.Errorf("%s: %w\nInstall the server, or set %s to the URL of one that is running", engine, err, engine.Env())
		}
		f.servers = append(f.servers, &server{engine: engine, installation: installed})
	}
	env := []string{testdb.EnvRequire + "=1"}
	if os.Getenv(testdb.PgBouncer.Env()) == "" {
		installed, err := provide(ctx, testdb.PgBouncer)
		if err != nil {
			return nil, fmt.Errorf("pgbouncer: %w\nInstall it, or set %s to its path", err, testdb.PgBouncer.Env())
		}
		env = append(env, testdb.PgBouncer.Env()+"="+installed.daemon, testdb.EnvPgBouncerLibraries+"="+strings.Join(installed.libraries, ":"))
	}
	if len(f.servers) == 0 {
		return env, nil
	}

	certs, err := f.prepare()
	if err != nil {
		return nil, err
	}
	group, ctx := errgroup.WithContext(ctx)
	for _, s := range f.servers {
		group.Go(func() error {
			began := time.Now()
			if err := s.start(ctx, filepath.Join(f.dir, string(s.engine)), certs); err != nil {
				return fmt.Errorf("%s: %w", s.engine, err)
			}
			log.Printf("%s: %s on %s after %.1fs", s.engine, s.version, s.url().Host, time.Since(began).Seconds())
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}

	for _, s := range f.servers {
		env = append(env, s.engine.Env()+"="+s.url().String())
	}
	ca, err := f.publishCA(certs.ca)
	if err != nil {
		return nil, err
	}
	if len(f.servers) == len(testdb.Engines()) {
		env = append(env, testdb.EnvSupervisor+"="+strconv.Itoa(os.Getpid()))
		clientCert := filepath.Join(f.dir, "client.pem")
		if err := os.WriteFile(clientCert, slices.Concat(certs.cert, certs.key), 0o600); err != nil {
			return nil, err
		}
		env = append(env, testdb.EnvClientCert+"="+clientCert)
	}
	return append(env, testdb.EnvCA+"="+ca), nil
}

// restartOnSignal crashes the servers at each SIGUSR1 and starts them again on
// the same ports, until the returned function is called.
func (f *fleet) restartOnSignal() (stop func()) {
	signals, done := make(chan os.Signal, 1), make(chan struct{})
	signal.Notify(signals, syscall.SIGUSR1)
	go func() {
		defer close(done)
		for range signals {
			for _, s := range f.servers {
				s.stop()
				if err := s.launch(); err != nil {
					log.Printf("%s: %v", s.engine, err)
				}
			}
		}
	}()
	return func() {
		signal.Stop(signals)
		close(signals)
		<-done
	}
}

func (f *fleet) prepare() (certificates, error) {
	var err error
	if f.dir, err = os.MkdirTemp("", "sluice-servers-"); err != nil {
		return certificates{}, err
	}
	// Under root, PostgreSQL runs as another user, who must reach its folder.
	if err := os.Chmod(f.dir, 0o711); err != nil {
		return certificates{}, err
	}
	return newCertificates()
}

// publishCA writes the file that verifies every server and returns its path,
// which is empty if the caller gave a server but not its authority.
func (f *fleet) publishCA(ca []byte) (string, error) {
	var theirs []byte
	if given := os.Getenv(testdb.EnvCA); given != "" {
		var err error
		if theirs, err = os.ReadFile(given); err != nil {
			return "", fmt.Errorf("%s: %w", testdb.EnvCA, err)
		}
	} else if len(f.servers) < len(testdb.Engines()) {
		log.Printf("tests that verify certificates are skipped: set %s for the servers you gave", testdb.EnvCA)
		return "", nil
	}
	path := filepath.Join(f.dir, "ca.pem")
	return path, os.WriteFile(path, append(ca, theirs...), 0o644)
}

func (f *fleet) stop() {
	for _, s := range f.servers {
		s.stop()
	}
	if err := os.RemoveAll(f.dir); err != nil {
		log.Print(err)
	}
}
