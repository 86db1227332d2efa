package main

import (
	"errors"
	"runtime/debug"
	"slices"
)

var errNoCgo = errors.New("this sluice was built without cgo, so it lacks SQLite, which the demo, the spreadsheet catalog and " +
	"the default database in memory also need. PostgreSQL and MySQL work, with --db or --config. " +
	"For the rest, install a C compiler and build again with CGO_ENABLED=1")

// lacksCgo is a variable for the sake of tests, which need cgo themselves.
var lacksCgo = func() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "CGO_ENABLED", Value: "0"})
}

// versionLine is what --version prints after the name.
func versionLine() string {
	if lacksCgo() {
		return version() + " (built without cgo: no SQLite or spreadsheets)"
	}
	return version()
}
