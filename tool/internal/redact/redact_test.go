package redact

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestPasswordsAreCut(t *testing.T) {
	for dialect, scripts := range map[string][]string{
		"postgres": {
			"CREATE ROLE a LOGIN PASSWORD 's3cret'",
			"alter user a with encrypted password $x$s3cret$x$",
			"CREATE USER MAPPING FOR a SERVER b OPTIONS (password 's3cret')",
			"CREATE SUBSCRIPTION s CONNECTION 'host=h password=s3cret' PUBLICATION p",
			"CREATE SUBSCRIPTION s CONNECTION 'postgres://a:s3cret@h/d' PUBLICATION p",
			"CREATE ROLE a PASSWORD 's3cret",
		},
		"mysql": {
			`CREATE USER 'a'@'%' IDENTIFIED BY "s3cret"`,
			"ALTER USER a IDENTIFIED WITH caching_sha2_password BY 's3cret'",
			"CREATE OR REPLACE USER a IDENTIFIED BY 's3cret'",
			"SET PASSWORD FOR a = 's3cret'",
			"GRANT SELECT ON *.* TO a IDENTIFIED BY 's3cret'",
			"CHANGE MASTER TO MASTER_PASSWORD='s3cret'",
		},
		"": {"CREATE ROLE a PASSWORD 's3cret'"},
	} {
		for _, sql := range scripts {
			got := SQL(dialect, sql)
			assert.NotContains(t, got, "s3cret")
			assert.Contains(t, got, mark)
		}
	}
}

func TestOtherStatementsStayWhole(t *testing.T) {
	for _, sql := range []string{"SELECT password FROM t WHERE a = 'b'", "/* password ' */ DROP TABLE t"} {
		assert.Equal(t, sql, SQL("postgres", sql))
	}
	assert.Equal(t, "ALTER ROLE a PASSWORD [redacted] (ALTER ROLE)\n;\nDROP TABLE t", SQL("postgres", "ALTER ROLE a PASSWORD 's3cret'; DROP TABLE t"))
}
