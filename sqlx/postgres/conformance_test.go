package postgres_test

import (
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/testdb"
	"github.com/sluice/sluice/sqlx"
	"github.com/sluice/sluice/sqlx/postgres"
	"github.com/sluice/sluice/sqlx/sqlxtest"
)

func open(t *testing.T, s sqlx.Settings) *postgres.Provider {
	t.Helper()
	p, err := postgres.Open(s)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, p.Close()) })
	return p
}

func TestConformance(t *testing.T) {
	for name, provide := range map[string]func(*testing.T, *testdb.Database) sqlx.Provider{
		"Open": func(t *testing.T, db *testdb.Database) sqlx.Provider { return open(t, sqlx.Settings{URL: db.URL}) },
		// A host's pool may have any settings, some of which change how values are written.
		"FromPool": func(t *testing.T, db *testdb.Database) sqlx.Provider {
			config, err := pgxpool.ParseConfig(db.URL)
			require.NoError(t, err)
			config.ConnConfig.RuntimeParams = map[string]string{
				"bytea_output": "escape", "extra_float_digits": "0", "TimeZone": "America/New_York", "client_encoding": "LATIN1",
			}
			pool, err := pgxpool.NewWithConfig(t.Context(), config)
			require.NoError(t, err)
			t.Cleanup(pool.Close)
			return postgres.FromPool(pool)
		},
		"FromDB": func(t *testing.T, db *testdb.Database) sqlx.Provider { return postgres.FromDB(openHostPool(t, db.URL)) },
		"PgBouncer": func(t *testing.T, db *testdb.Database) sqlx.Provider {
			return open(t, sqlx.Settings{URL: db.StartPgBouncer(t, 3).URL})
		},
		"FromDBOnPgBouncer": func(t *testing.T, db *testdb.Database) sqlx.Provider {
			return postgres.FromDB(openHostPool(t, db.StartPgBouncer(t, 3).URL))
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			sqlxtest.Run(t, func(t *testing.T) sqlxtest.Database {
				db := testdb.New(t, testdb.Postgres)
				return sqlxtest.Database{Provider: provide(t, db), Running: func(marker string) int { return db.Running(t, marker) }}
			})
		})
	}
}
