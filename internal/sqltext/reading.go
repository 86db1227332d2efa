package sqltext

import (
	"slices"
	"strings"
)

// reading is one way in which a server may divide a text into tokens.
type reading struct {
	escapes escapes
	flavor  flavor
	// version is the newest version whose executable comments run.
	version int
	// script admits tokens that only definitions hold.
	script bool
}

// escapes says in which quotes a backslash escapes the next character.
type escapes struct {
	single, double bool
	// setting names what makes a server read so. It is empty for the default.
	setting string
}

// flavor is a family of servers that agree on executable comments.
type flavor uint8

const (
	flavorMySQL    flavor = iota
	flavorMariaDB         // runs /*M! */, and skips the comments meant for MySQL 5.7 and later
	flavorOldMySQL        // takes only five digits for a version
	flavorGalera          // MariaDB that also runs galeraVersion
)

const (
	// stripped is the version of a proxy that removes every comment.
	stripped = -1
	// oldestVersion is older than any server in use.
	oldestVersion = 50500
	// newestVersion is the default. By custom, 99999 marks what never runs.
	newestVersion = 99998
	galeraVersion = 99997
	// maxVersions bounds the number of readings, which keeps time linear.
	maxVersions = 8
)

// mark is the opening of an executable comment.
type mark struct {
	length, version int
	mariaDB         bool
}

// readMark reads the mark at the start of s, if this flavor sees one.
func (f flavor) readMark(s string) (m mark, ok bool) {
	maria := f == flavorMariaDB || f == flavorGalera
	switch {
	case strings.HasPrefix(s, "/*!"):
		m.length = len("/*!")
	case maria && strings.HasPrefix(s, "/*M!"):
		m.length, m.mariaDB = len("/*M!"), true
	default:
		return m, false
	}
	rest, digits := s[m.length:], 0
	for digits < min(6, len(rest)) && isDigit(rest[digits]) {
		digits++
	}
	if digits < 5 {
		return m, true
	}
	if spaced := len(rest) > 6 && isBlank(rest[6]); f == flavorOldMySQL || f == flavorMySQL && !spaced {
		digits = 5
	}
	for i := range digits {
		m.version = m.version*10 + int(rest[i]-'0')
	}
	m.length += digits
	return m, true
}

func (r reading) runs(m mark) bool {
	switch {
	case r.flavor == flavorGalera && m.version == galeraVersion:
		return true
	case (r.flavor == flavorMariaDB || r.flavor == flavorGalera) && !m.mariaDB && 50700 <= m.version && m.version <= 99999:
		return false
	}
	return m.version <= r.version
}

// condition says when the reading applies, to end a reason.
func (r reading) condition() string {
	if r.escapes.setting != "" {
		return " when the server has " + r.escapes.setting
	}
	return " on a server that runs or skips the versioned comments differently"
}

func (d *Dialect) defaultReading() reading {
	return reading{escapes: d.escapes[0], version: newestVersion}
}

// otherReadings lists the readings of sql that may differ from the default.
// Nearly every text has none.
func (d *Dialect) otherReadings(sql string) ([]reading, *fault) {
	readings, f := d.versionReadings(sql)
	if len(d.escapes) == 1 || strings.IndexByte(sql, '\\') < 0 || !strings.Contains(sql, `\'`) && !strings.Contains(sql, `\"`) {
		return readings, f
	}
	versions := len(readings)
	for _, e := range d.escapes[1:] {
		readings = append(readings, reading{escapes: e, version: newestVersion})
		for _, r := range readings[:versions] {
			r.escapes = e
			readings = append(readings, r)
		}
	}
	return readings, f
}

// versionReadings gives one reading for each server that would run a different
// set of the executable comments. It looks for marks in the raw text, since
// what is a string under one reading may be code under another.
func (d *Dialect) versionReadings(sql string) ([]reading, *fault) {
	if !d.activeComments || strings.IndexByte(sql, '!') < 0 {
		return nil, nil
	}
	marks, f := distinctMarks(sql)
	if len(marks) == 0 {
		return nil, nil
	}
	var readings []reading
	add := func(fl flavor, version int) {
		if r := (reading{escapes: d.escapes[0], flavor: fl, version: version}); r != d.defaultReading() && !slices.Contains(readings, r) {
			readings = append(readings, r)
		}
	}
	add(flavorMySQL, stripped)
	for _, fl := range flavorsFor(marks) {
		add(fl, oldestVersion)
		for _, s := range marks {
			if m, ok := fl.readMark(s); ok {
				add(fl, max(m.version, oldestVersion))
			}
		}
	}
	return readings, f
}

// distinctMarks returns the text from each mark that differs from earlier ones.
func distinctMarks(sql string) ([]string, *fault) {
	type views struct{ mysql, mariaDB mark }
	var (
		seen  []views
		marks []string
	)
	for i := 0; ; i += 2 {
		n := strings.Index(sql[i:], "/*")
		if n < 0 {
			return marks, nil
		}
		i += n
		maria, ok := flavorMariaDB.readMark(sql[i:])
		mysql, _ := flavorMySQL.readMark(sql[i:])
		if !ok || slices.Contains(seen, views{mysql, maria}) {
			continue
		}
		if len(marks) == maxVersions {
			return marks, ruleVersions.at(i, "the versioned comment")
		}
		seen, marks = append(seen, views{mysql, maria}), append(marks, sql[i:])
	}
}

func flavorsFor(marks []string) []flavor {
	flavors := []flavor{flavorMySQL, flavorMariaDB}
	for _, s := range marks {
		m, _ := flavorMariaDB.readMark(s)
		if !m.mariaDB && m.length == len("/*!123456") && !slices.Contains(flavors, flavorOldMySQL) {
			flavors = append(flavors, flavorOldMySQL)
		}
		if m.version == galeraVersion && !slices.Contains(flavors, flavorGalera) {
			flavors = append(flavors, flavorGalera)
		}
	}
	return flavors
}
