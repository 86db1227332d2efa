package sqlxtest_test

import (
	"fmt"
	"testing"

	"github.com/sluice/sluice/sqlx"
	"github.com/sluice/sluice/sqlx/sqlite"
	"github.com/sluice/sluice/sqlx/sqlxtest"
)

// open gives each rule an empty database. Put your own provider here.
func open(t *testing.T) sqlxtest.Database {
	provider, err := sqlite.Open(sqlx.Settings{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = provider.Close() })
	return sqlxtest.Database{Provider: provider}
}

func TestProvider(t *testing.T) { sqlxtest.Run(t, open) }

func Example() {
	// TestProvider, above, is the whole test. It has a subtest for each rule.
	fmt.Println(sqlxtest.Rules()[0])
	// Output: values are exact, with and without parameters
}
