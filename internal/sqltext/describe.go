package sqltext

import (
	"slices"
	"strings"
	"unicode"
)

// class gives the kind of the statements that start with a pattern.
type class struct {
	pattern pattern
	kind    Kind
	session bool
}

func plain(kind Kind, source string) class { return class{compile(source), kind, false} }

// sticky is a class that leaves state on the connection.
func sticky(kind Kind, source string) class { return class{compile(source), kind, true} }

var (
	// modifiers stand between CREATE, ALTER or DROP and the sort of object.
	modifiers = compileAll(
		"OR REPLACE", "ALGORITHM = _", "SQL SECURITY _", "DEFINER = CURRENT_USER|CURRENT_ROLE ( )", "DEFINER = _ @?",
		"GLOBAL|LOCAL|TEMP|TEMPORARY|UNLOGGED|UNIQUE|FULLTEXT|VECTOR|VIRTUAL|RECURSIVE|CONSTRAINT|TRUSTED|PROCEDURAL|ONLINE|IGNORE|UNDO",
	)
	qualifiedObject = compileAll("SPATIAL INDEX", "AGGREGATE FUNCTION", "DEFAULT CONVERSION")
	longObjects     = compileAll(
		"MATERIALIZED VIEW", "FOREIGN TABLE", "FOREIGN DATA WRAPPER", "ACCESS METHOD", "DEFAULT PRIVILEGES", "LARGE OBJECT",
		"OPERATOR CLASS|FAMILY", "USER MAPPING", "EVENT TRIGGER", "RESOURCE|LOGFILE GROUP", "SPATIAL REFERENCE SYSTEM",
		"TEXT SEARCH CONFIGURATION|DICTIONARY|PARSER|TEMPLATE",
	)
	longVerbs = compileAll(
		"START TRANSACTION", "PREPARE TRANSACTION", "COMMIT|ROLLBACK PREPARED", "RENAME TABLE|USER", "LOAD DATA|XML",
		"LOCK|UNLOCK TABLES", "REFRESH MATERIALIZED VIEW",
	)
	// setStatement is MariaDB's way to run one statement under other settings.
	setStatement = compile("SET STATEMENT _ = ... FOR")
)

// object returns the token that names the sort of object, if the statement at
// i creates, alters or drops one.
func (t *text) object(i int) (int, bool) {
	if !t.isAny(i, "CREATE", "ALTER", "DROP") {
		return i, false
	}
	for i++; ; {
		before := i
		for _, modifier := range modifiers {
			i = t.skip(i, modifier)
		}
		if t.raw(i-1) == "@" && (t.kind(i) == tokString || t.kind(i) == tokQuoted) {
			i++ // a definer's quoted host
		}
		if i == before {
			break
		}
	}
	if t.firstMatch(i, qualifiedObject) > i {
		i++
	}
	// Warnings repeat the word to a person, so it may hold nothing invisible.
	return i, t.kind(i) == tokWord && !strings.ContainsFunc(t.raw(i), func(r rune) bool { return r > unicode.MaxASCII })
}

// verb names the statement whose first word is token i.
func (t *text) verb(i int) string {
	if object, ok := t.object(i); ok {
		return t.spell(i, i+1) + " " + shorten(t.spell(object, max(object+1, t.firstMatch(object, longObjects))))
	}
	if t.kind(i) != tokWord {
		return ""
	}
	return shorten(t.spell(i, max(i+1, t.firstMatch(i, longVerbs))))
}

// describe fills in what the statement in tokens from to to-1 does.
func (t *text) describe(s *Statement, from, to int) {
	from = t.skipSettings(from)
	s.Verb = t.verb(t.mainVerb(from))
	if block, ok := t.inlineBlock(from); ok {
		t.describeBlock(s, block)
		s.Uncounted = true
		return
	}
	t.describeSimple(s, from, to)
	if body, ok := t.eventBody(from); ok {
		// Unlike other stored code, an event runs without being asked.
		var inner Statement
		t.describeBlock(&inner, body)
		s.warn(inner.Warnings...)
	}
}

func (t *text) skipSettings(i int) int {
	for t.blocks && t.matches(i, setStatement) {
		i = t.skip(i, setStatement)
	}
	return i
}

func (t *text) describeBlock(s *Statement, block int) {
	t.walkBlock(block, func(from, to int) {
		var inner Statement
		t.describeSimple(&inner, t.skipSettings(from), to)
		if inner.Kind != Transactional {
			s.Kind = Standalone
		}
		s.absorb(&inner)
	})
}

func (t *text) describeSimple(s *Statement, from, to int) {
	if e, ok := t.explain(t, from); ok {
		if !e.runs || e.statement < 0 {
			return
		}
		from = e.statement
		s.Uncounted = t.changesRows(t.mainVerb(from))
	}
	t.classify(s, from)
	if t.storesCode(from) {
		return
	}
	s.Uncounted = s.Uncounted || t.isAny(from, "TRUNCATE", "DO", "CALL", "EXECUTE")
	for i := from; i < to && !s.Session; i++ {
		s.Session = t.firstMatch(i, t.sessionMarks) > i
	}
	t.warnOf(s, from, to)
}

func (t *text) changesRows(i int) bool { return t.isAny(i, "INSERT", "UPDATE", "DELETE", "MERGE") }

func (t *text) classify(s *Statement, i int) {
	if t.pragmas && t.is(i, "PRAGMA") && t.checkPragma(i) == nil {
		return
	}
	for _, c := range t.classes {
		if t.matches(i, c.pattern) {
			s.Kind, s.Session = c.kind, c.session
			return
		}
	}
}

// storesCode reports whether the statement at i defines code without running it.
func (t *text) storesCode(i int) bool {
	object, ok := t.object(i)
	return ok && t.is(i, "CREATE") && t.isAny(object, "FUNCTION", "PROCEDURE", "TRIGGER", "EVENT", "RULE")
}

// absorb adds the warnings and the state of a statement that may run as part of s.
func (s *Statement) absorb(other *Statement) {
	s.Session = s.Session || other.Session
	s.warn(other.Warnings...)
}

func (s *Statement) warn(warnings ...string) {
	const most = 16
	for _, warning := range warnings {
		if len(s.Warnings) < most && !slices.Contains(s.Warnings, warning) {
			s.Warnings = append(s.Warnings, warning)
		}
	}
}
