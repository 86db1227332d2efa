package postgres

import (
	"maps"
	"slices"
	"strconv"

	"github.com/sluice/sluice/sqlx"
)

// A pooler in transaction mode lends a backend for one transaction, so closing
// our connection does not end that backend's session. Two of its rules replace
// that: it keeps the backend with us while a transaction is open or a reply is
// due, and it closes or resets a backend whose client leaves inside a transaction.

// poolerConfig is what Open knows about a pooler before it connects.
type poolerConfig struct {
	// isDeclared says that the URL has pgbouncer=true.
	isDeclared bool
	// settings are the URL's. A pooler may ignore them, and forgets them at DISCARD ALL.
	settings map[string]string
}

// listSettingSteps returns the steps that apply the URL's settings behind a
// pooler, for the transaction or for the backend's session.
func (l *link) listSettingSteps(s *state, isLocal bool) (steps []step) {
	if !s.isPooled {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(s.poolerSettings)) {
		if value := s.poolerSettings[name]; value == "" || value != l.pg.ParameterStatus(name) {
			params := []sqlx.Param{{Text: name}, {Text: value}, {Text: strconv.FormatBool(isLocal)}}
			steps = append(steps, step{sql: "SELECT pg_catalog.set_config($1, $2, $3)", params: params})
		}
	}
	return steps
}

// appendPinSteps follows steps that end a transaction with the start of another.
// The steps after the Sync run also if an earlier one fails.
func appendPinSteps(steps ...step) []step {
	return append(steps, step{sql: "BEGIN"}, step{isSync: true}, step{sql: "COMMIT"}, step{sql: "BEGIN"})
}
