package testdb

import (
	"fmt"
	"net"
	"os"
	osexec "os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// StartPgBouncer returns the same PostgreSQL database behind a PgBouncer in
// transaction mode, with backendCount backends. Admin still connects directly.
func (d *Database) StartPgBouncer(tb testing.TB, backendCount int) *Database {
	tb.Helper()
	program := os.Getenv(PgBouncer.Env())
	if program == "" {
		require.NotEqual(tb, "1", os.Getenv(EnvRequire), "%s is empty", PgBouncer.Env())
		tb.Skipf("no PgBouncer: run `make test`, or set %s to the program's path", PgBouncer.Env())
	}
	// Another process can take the port between our choosing it and the bind.
	const maxAttempts = 3
	for attempt := 1; ; attempt++ {
		port, err := FindFreePort()
		require.NoError(tb, err)
		pooled := *d
		pooled.Host, pooled.Port = "127.0.0.1", port
		pooled.url.Host = pooled.Addr()
		if err := runPgBouncer(tb, program, d, &pooled, backendCount); err == nil || attempt == maxAttempts {
			require.NoError(tb, err)
			return pooled.as(d.url.User)
		}
	}
}

func runPgBouncer(tb testing.TB, program string, server, pooled *Database, backendCount int) error {
	directory, err := os.MkdirTemp("", "sluice-pgbouncer-") //nolint:usetesting // another user must reach it
	require.NoError(tb, err)
	tb.Cleanup(func() { require.NoError(tb, os.RemoveAll(directory)) })
	require.NoError(tb, os.Chmod(directory, 0o755))
	for name, content := range map[string]string{
		"users.txt": strconv.Quote(server.User) + " " + strconv.Quote(server.Password) + "\n",
		"pgbouncer.ini": fmt.Sprintf("[databases]\n%s = host=%s port=%d\n[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = %d\nunix_socket_dir =\n"+
			"auth_type = trust\nauth_file = users.txt\npool_mode = transaction\ndefault_pool_size = %d\n", server.Name, server.Host, server.Port, pooled.Port, backendCount),
	} {
		require.NoError(tb, os.WriteFile(filepath.Join(directory, name), []byte(content), 0o644))
	}
	cmd := osexec.Command(program, "--quiet", "pgbouncer.ini")
	cmd.Dir, cmd.Env = directory, []string{"LD_LIBRARY_PATH=" + os.Getenv(EnvPgBouncerLibraries)}
	if os.Geteuid() == 0 { // as which it refuses to run
		cmd.Args = append(cmd.Args, "--user", "nobody")
	}
	require.NoError(tb, cmd.Start())
	exited := make(chan struct{})
	var exitErr error
	go func() {
		defer close(exited)
		exitErr = cmd.Wait()
	}()
	tb.Cleanup(func() {
		_ = cmd.Process.Kill() // it fails if the process has exited
		<-exited
	})
	for {
		select {
		case <-exited:
			return fmt.Errorf("PgBouncer exited: %w", exitErr)
		case <-time.After(10 * time.Millisecond):
		}
		if conn, err := net.Dial("tcp", pooled.Addr()); err == nil {
			return conn.Close()
		}
	}
}
