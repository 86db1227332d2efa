package main

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/testdb"
)

func TestDoctorOnSQLite(t *testing.T) {
	got := sluice(t, "doctor", "--db", shopFile(t), "--read-only")
	assert.Zero(t, got.status)
	assert.Regexp(t, `^ok    sql default: SQLite .*shop\.db, read-only\n$`, got.out)

	got = sluice(t, "doctor", "--db", writeFile(t, t.TempDir(), "notes.txt", "This is not a database of any kind."))
	assert.Equal(t, 1, got.status)
	assert.Contains(t, got.out, "not a database")

	got = sluice(t, "doctor", "--config", configFile(t, "sql: {writeApproval: false}"))
	assert.Zero(t, got.status, "warnings are not failures")
	assert.Contains(t, got.out, "warn  sql default: this database is in memory")
	assert.Contains(t, got.out, "warn  sql default: a model can write without")
}

func TestDoctorWarnsOfPlainTextOnlyOverANetwork(t *testing.T) {
	for host, want := range map[string]int{"db.example": 2, "localhost": 1, "::1": 1} {
		assert.Len(t, sqlStatus{Host: host, OK: true, Encrypted: new(false)}.findings(false), want, host)
	}
}

func TestRealServers(t *testing.T) {
	for _, engine := range testdb.Engines() {
		t.Run(string(engine), func(t *testing.T) {
			db := testdb.New(t, engine)
			got := sluice(t, "call", "sql_exec", sqlArgs("CREATE TABLE t (n int); INSERT INTO t VALUES (7)"), "--yes", "--db", db.URL)
			require.Zero(t, got.status, got.out)
			assert.Contains(t, sluice(t, "doctor", "--db", db.URL).out, "can do more than read")

			reader := db.Reader(t)
			config := configFile(t, connections(fmt.Sprintf("name: prod, engine: %s, host: %s, port: %d, user: %s, database: %s",
				engine, reader.Host, reader.Port, reader.User, reader.Name)))
			t.Setenv("DSH_SQL_PASSWORD_PROD", reader.Password)
			assert.Contains(t, sluice(t, "call", "sql_query", sqlArgs("SELECT n FROM t"), "--config", config).out, `"rows":[[7]]`)
			assert.Regexp(t, `^ok    sql prod: .*\n$`, sluice(t, "doctor", "--config", config).out)

			t.Setenv("DSH_SQL_PASSWORD_PROD", "s3cret")
			got = sluice(t, "doctor", "--config", config)
			assert.Equal(t, 1, got.status)
			assert.Contains(t, got.out, "DSH_SQL_PASSWORD_PROD")
			assert.NotContains(t, got.out, "s3cret")
		})
	}
}
