package sqltext

var (
	materialized = compile("AS NOT? MATERIALIZED?")
	searchStart  = compile("SEARCH DEPTH|BREADTH FIRST BY")
	searchEnd    = compile("SET _")
	cycleEnd     = compile("USING _")
	queryStarts  = compileAll("( SELECT|WITH|TABLE|(", "( VALUES (|ROW")
)

// startsQuery reports whether token i opens a parenthesis around a query. VALUES
// alone is not enough, since PostgreSQL allows it as a name.
func (t *text) startsQuery(i int) bool { return t.firstMatch(i, queryStarts) > i }

// with walks the WITH clause at token i. It calls visit with the first token of
// each named query, and returns the first token of the main statement.
func (t *text) with(i int, visit func(body int)) (main int, ok bool) {
	i++
	if t.is(i, "RECURSIVE") && !t.is(i+1, "AS") && !t.isSymbol(i+1, '(') {
		i++
	}
	for {
		if i, ok = t.skipName(i); !ok {
			return i, false
		}
		if t.isSymbol(i, '(') {
			i = t.next(i)
		}
		if i, ok = t.match(i, materialized); !ok || !t.isSymbol(i, '(') {
			return i, false
		}
		visit(i + 1)
		i = t.skipCycle(t.skipSearch(t.next(i)))
		if !t.isSymbol(i, ',') {
			return i, true
		}
		i++
	}
}

// skipName returns the token after the name at i.
func (t *text) skipName(i int) (int, bool) {
	switch kind := t.kind(i); {
	case kind == tokUnicode && t.is(i+1, "UESCAPE") && t.kind(i+2) == tokString:
		return i + 3, true
	case t.isName(i) || kind == tokString:
		return i + 1, true
	}
	return i, false
}

// skipNames returns the token after the names that sep joins.
func (t *text) skipNames(i int, sep byte) int {
	i, ok := t.skipName(i)
	for ok && t.isSymbol(i, sep) {
		i, ok = t.skipName(i + 1)
	}
	return i
}

func (t *text) skipSearch(i int) int {
	if columns, ok := t.match(i, searchStart); ok {
		return t.skip(t.skipNames(columns, ','), searchEnd)
	}
	return i
}

func (t *text) skipCycle(i int) int {
	if !t.is(i, "CYCLE") {
		return i
	}
	i = t.skipNames(i+1, ',')
	if t.is(i, "RESTRICT") {
		return i + 1
	}
	using, _ := t.find(i, "USING")
	return t.skip(using, cycleEnd)
}

// mainVerb returns the word that says what the statement at i does, which
// comes after any parentheses and WITH.
func (t *text) mainVerb(i int) int {
	for {
		for t.isSymbol(i, '(') {
			i++
		}
		if !t.is(i, "WITH") {
			return i
		}
		main, ok := t.with(i, func(int) {})
		if !ok {
			return i
		}
		i = main
	}
}

// sources calls visit with each token between from and to that may start an
// item of a FROM clause, until visit returns false. It errs towards too many.
func (t *text) sources(from, to int, visit func(i int) bool) {
	var inFrom [maxDepth + 1]bool
	depth, starts := 0, false
	for i := from; i < to; i++ {
		first := starts
		starts = false
		switch kind := t.tokens[i].kind; {
		case kind == tokOpen:
			depth++
			inFrom[depth], starts = first, first
		case kind == tokClose:
			depth--
		case kind == tokSymbol:
			starts = inFrom[depth] && t.isSymbol(i, ',')
		case t.isClause(i, "FROM", "JOIN"):
			inFrom[depth], starts = true, true
		case t.isClause(i, "SELECT", "WHERE", "GROUP", "HAVING", "ORDER", "LIMIT"):
			inFrom[depth] = false
		case first:
			if !visit(i) {
				return
			}
			starts = t.is(i, "LATERAL")
		}
	}
}
