//go:build unix

package maxc_test

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/maxctest"
	"github.com/sluice/sluice/maxcompute/maxc"
	"github.com/sluice/sluice/tool"
)

// scripted is a provider whose maxc is a script that runs in dir.
func scripted(t *testing.T, dir, script string, timeout time.Duration) *maxc.Provider {
	t.Helper()
	bin := filepath.Join(dir, "maxc")
	require.NoError(t, maxctest.WriteScript(bin, "#!/bin/sh\n[ \"$1\" = --version ] && exec echo maxc 0.9.9\n"+script+"\n"))
	p, err := maxc.New(&maxc.Options{Bin: bin, Dir: dir, Timeout: timeout})
	require.NoError(t, err)
	return p
}

func TestChildrenEndWithTheProcess(t *testing.T) {
	for name, c := range map[string]struct {
		then    string
		timeout time.Duration
		want    error
	}{
		"timeout":     {"wait", 2 * time.Second, tool.Timeout},
		"cancel":      {"wait", time.Minute, context.Canceled},
		"crash":       {"exit 1", time.Minute, tool.Unavailable},
		"left behind": {`echo '{"status":"success"}'`, time.Minute, nil},
		"silent":      {`echo '{"status":"success"}'`, time.Minute, nil},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			require.NoError(t, syscall.Mkfifo(filepath.Join(dir, "alive"), 0o600))
			redirect := map[string]string{"silent": ">/dev/null 2>&1"}[name]
			p := scripted(t, dir, "exec 3>alive; (trap '' TERM; sleep 600) "+redirect+" &\n"+c.then, c.timeout)
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			done := make(chan error, 1)
			go func() {
				_, err := p.Tables(ctx, "", "")
				done <- err
			}()
			alive, err := os.Open(filepath.Join(dir, "alive"))
			require.NoError(t, err)
			defer alive.Close()
			if name == "cancel" {
				time.AfterFunc(100*time.Millisecond, cancel)
			}
			assert.ErrorIs(t, <-done, c.want)
			// The pipe ends when the last process that holds it has.
			_ = alive.SetDeadline(time.Now().Add(20 * time.Second)) // some systems have none for pipes
			_, err = io.ReadAll(alive)
			assert.NoError(t, err)
		})
	}
}

func TestEndlessOutputIsCutOff(t *testing.T) {
	_, err := scripted(t, t.TempDir(), "exec yes", time.Minute).Tables(t.Context(), "", "")
	assert.ErrorIs(t, err, tool.TooLarge)
}

func TestCrashIsReportedWithoutSecrets(t *testing.T) {
	script := `yes warning | head -c 1000000 >&2; echo "KeyError: access_key_secret='hunter2' for LTAI5tABCDEFGH12345678" >&2; exit 3`
	_, err := scripted(t, t.TempDir(), script, time.Minute).Tables(t.Context(), "", "")
	assert.EqualError(t, err, "unavailable: maxc gave no reply that can be read (exit code 3): KeyError: access_key_secret='***' for LTAI***")
}

func TestKilledProcessIsSaidToBeKilled(t *testing.T) {
	_, err := scripted(t, t.TempDir(), "kill -9 $$", time.Minute).Tables(t.Context(), "", "")
	assert.ErrorContains(t, err, "it was killed")
}
