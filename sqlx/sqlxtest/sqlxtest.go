// Package sqlxtest checks that a [sqlx.Provider] keeps its contract, by using
// it through the tools as a model would.
package sqlxtest

import (
	"slices"
	"testing"

	"github.com/sluice/sluice/sqlx"
)

// Database is an empty database that the suite may write to.
type Database struct {
	// Provider reaches it with an account that can create tables, views,
	// functions and schemas.
	Provider sqlx.Provider
	// Running counts the statements on the server whose text holds marker. It
	// is nil for an engine in the same process.
	Running func(marker string) int
}

// rule is one part of the contract.
type rule struct {
	name  string
	check func(*client)
}

var rules = slices.Concat(valueRules, queryRules, execRules, schemaRules, statusRules)

// Rules returns the contract in sentences, which are the names of Run's subtests.
func Rules() []string {
	names := make([]string, len(rules))
	for i, r := range rules {
		names[i] = r.name
	}
	return names
}

// Run checks a provider, with a subtest for each rule. Each calls open for a
// database of its own, and open arranges to clean it up.
func Run(t *testing.T, open func(*testing.T) Database) {
	for _, r := range rules {
		t.Run(r.name, func(t *testing.T) { r.check(newClient(t, open(t))) })
	}
}
