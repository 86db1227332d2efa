package sqltext

func newMaxCompute() *Dialect {
	return &Dialect{
		name:     "maxcompute",
		lineEnds: "\r\n", relayed: true,
		escapes:     []escapes{{single: true, double: true}},
		parsesWhole: true,

		reports: []string{"SHOW", "DESC", "DESCRIBE"},
		explain: explainMaxCompute,
		hive:    true,
		phrases: newPhraseIndex(map[string]*rule{"INTO": ruleInto, "FOR UPDATE": ruleLocks}),

		body: func(_ *text, i int) int { return i },
	}
}

var (
	ruleCDATA = &rule{
		reason: "would break the XML that carries the SQL, or change the SQL in it",
		hint:   "Put a space before the >. In a string, write CONCAT(']]', '>').",
	}
	ruleProgram = &rule{reason: "runs an external program", hint: "Use built-in functions instead. JOIN ... USING (column) is allowed."}
	ruleFrom    = &rule{reason: "starts a statement that has no SELECT", hint: "Write SELECT ... FROM ..."}
)

var maxComputeOptions = compile("EXTENDED|FORMATTED|DEPENDENCY|LOGICAL|AUTHORIZATION|CODEGEN|ANALYZE")

func explainMaxCompute(t *text, i int) (explanation, bool) {
	if !t.is(i, "EXPLAIN") {
		return explanation{}, false
	}
	e := explanation{statement: i + 1}
	for ; t.matches(e.statement, maxComputeOptions); e.statement++ {
		e.runs = e.runs || t.is(e.statement, "ANALYZE")
	}
	return e, true
}

// checkPairs finds the writes that may follow a read's first words. Their
// keywords double as names, so only a pair of tokens tells.
func (t *text) checkPairs(from, to int) *fault {
	for i := from; i < to; i++ {
		switch {
		case t.isInsert(i):
			return ruleWrites.at(t.offset(i), "INSERT "+t.spell(i+1, i+2))
		case t.mayEndIn(i, "USING") && (t.kind(i+1) == tokString || t.kind(i+1) == tokWord && t.kind(i+2) == tokString):
			return ruleProgram.at(t.offset(i), "USING with a command")
		case t.isSymbol(i, '(') && t.is(i+1, "BEGIN") && t.isAny(i+2, "SELECT", "WITH", "FROM"):
			return ruleScript.at(t.offset(i+1), "BEGIN")
		}
	}
	return nil
}

func (t *text) isInsert(i int) bool {
	return t.mayEndIn(i, "INSERT") && t.isAny(i+1, "INTO", "OVERWRITE")
}

// mayEndIn reports whether the server might find the keyword at the end of word
// i: after a dot, a number's suffix as in 1.5BD, or a letter that it does not
// take into names.
func (t *text) mayEndIn(i int, keyword string) bool {
	word := t.raw(i)
	start := len(word) - len(keyword)
	if kind := t.kind(i); kind != tokWord && kind != tokField || start < 0 || !equalUpper(word[start:], keyword) {
		return false
	}
	return start == 0 || word[start-1] >= 0x80 || t.kind(i-1) == tokNumber && t.tokens[i-1].end == t.tokens[i].start
}

// checkFromFirst judges a statement such as FROM t SELECT a.
func (t *text) checkFromFirst(from int) *fault {
	selects := false
	for i := from; !t.ends(i); i = t.next(i) {
		if t.isInsert(i) {
			return t.checkPairs(i, i+1)
		}
		if !selects && t.isClause(i, "UPDATE", "DELETE", "MERGE") && t.isAny(i+1, "FROM", "INTO") {
			return t.checkVerb(i)
		}
		selects = selects || t.isClause(i, "SELECT")
	}
	if !selects {
		return ruleFrom.at(t.offset(from), "FROM")
	}
	return nil
}
