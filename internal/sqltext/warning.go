package sqltext

var (
	replacesData = compile("CREATE OR REPLACE TEMPORARY? TABLE|DATABASE|SCHEMA|SEQUENCE")
	dropPrepared = compile("DROP PREPARE")
	prepareAs    = compile("PREPARE _ ... AS")
	alterEmpties = compile("ALTER ... TRUNCATE PARTITION")
)

// warnOf flags what the statement in tokens from to to-1 may destroy.
func (t *text) warnOf(s *Statement, from, to int) {
	switch {
	case t.is(from, "DROP") && !t.matches(from, dropPrepared):
		s.warn(t.verb(from) + " removes the object and all that it holds.")
	case t.is(from, "TRUNCATE"):
		s.warn("TRUNCATE removes every row.")
	case t.is(from, "ALTER"):
		if _, ok := t.find(from, "DROP"); ok {
			s.warn(t.verb(from) + " ... DROP removes a part of the object.")
		}
		if t.matches(from, alterEmpties) {
			s.warn(t.verb(from) + " ... TRUNCATE removes every row of a partition.")
		}
	case t.matches(from, replacesData):
		s.warn("CREATE OR REPLACE will DROP an object of that name, and all that it holds.")
	case t.isAny(from, "DO", "CALL", "EXECUTE"):
		s.warn(t.verb(from) + " runs code whose effects cannot be checked.")
	case t.is(from, "COPY") && t.isSymbol(from+1, '('):
		t.warnOfRows(s, from+2)
	}
	t.warnOfRows(s, t.skip(from, prepareAs))

	// A WITH may follow INSERT or CREATE TABLE AS too. Each level is walked
	// once, which keeps the time linear.
	for i := from; i < to; i++ {
		if t.hive && t.isInsert(i) && t.is(i+1, "OVERWRITE") {
			s.warn("INSERT OVERWRITE replaces every row of the table or partition.")
		}
		if t.kind(i) == tokOpen && t.is(i+1, "WITH") {
			t.warnOfWith(s, i+1)
		}
	}
	for i := from; !t.ends(i); i = t.next(i) {
		if t.is(i, "WITH") {
			i = t.warnOfWith(s, i) - 1
		}
	}
}

// warnOfWith returns the token up to which the WITH at i has been judged.
func (t *text) warnOfWith(s *Statement, i int) int {
	main, ok := t.with(i, func(body int) {
		s.Uncounted = s.Uncounted || t.changesRows(body)
		t.warnOfRows(s, body)
	})
	if !ok || !t.isAny(main, "UPDATE", "DELETE") {
		return main
	}
	t.warnOfRows(s, main)
	return t.end(main)
}

func (t *text) warnOfRows(s *Statement, i int) {
	if !t.isAny(i, "UPDATE", "DELETE") {
		return
	}
	if _, ok := t.find(i, "WHERE"); ok {
		return
	}
	if t.is(i, "UPDATE") {
		s.warn("UPDATE has no WHERE, so it can change every row.")
	} else {
		s.warn("DELETE has no WHERE, so it can remove every row.")
	}
}
