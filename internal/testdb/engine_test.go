package testdb

import (
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// verdict records how a helper ends a test.
type verdict struct {
	testing.TB
	outcome string
}

func (v *verdict) Skipf(string, ...any) {
	v.outcome = "skipped"
	runtime.Goexit()
}

func (v *verdict) Fatalf(string, ...any) {
	v.outcome = "failed"
	runtime.Goexit()
}

func TestMissingServer(t *testing.T) {
	t.Setenv(MySQL.Env(), "")
	for required, want := range map[string]string{"": "skipped", "1": "failed"} {
		t.Setenv(EnvRequire, required)
		v := &verdict{TB: t}
		var wg sync.WaitGroup
		wg.Go(func() { New(v, MySQL) })
		wg.Wait()
		assert.Equal(t, want, v.outcome)
	}
}

func TestParseURL(t *testing.T) {
	u, err := Postgres.parseURL("postgresql://me:secret@localhost/app?sslmode=disable")
	require.NoError(t, err)
	assert.Equal(t, "postgres://me:secret@localhost:5432/app?sslmode=disable", u.String())

	u, err = MariaDB.parseURL("mariadb://me@[::1]")
	require.NoError(t, err)
	assert.Equal(t, "mysql://me@[::1]:3306", u.String())

	for _, bad := range []string{"postgres://me:secret@localhost", "mysql://me:secret@localhost:x", "mysql:///secret"} {
		_, err := MySQL.parseURL(bad)
		require.Error(t, err, bad)
		assert.NotContains(t, err.Error(), "secret")
	}
}
