package sqltext

// explanation is the opening of a statement that explains another.
type explanation struct {
	// statement is the first token of what is explained, or -1 if that is a
	// table or a connection.
	statement int
	// runs means that the statement may be carried out too.
	runs bool
}

var (
	postgresOptions   = compile("ANALYZE|ANALYSE? VERBOSE?")
	postgresAnalyze   = compile("analyze|analyse")
	postgresNoAnalyze = compile("_ FALSE|OFF")
)

func explainPostgres(t *text, i int) (explanation, bool) {
	if !t.is(i, "EXPLAIN") {
		return explanation{}, false
	}
	i++
	if !t.isSymbol(i, '(') || t.startsQuery(i) {
		return explanation{t.skip(i, postgresOptions), t.matches(i, postgresAnalyze)}, true
	}
	e := explanation{statement: t.next(i)}
	for option := i + 1; option < e.statement; option++ {
		e.runs = e.runs || t.matches(option, postgresAnalyze) && !t.matches(option, postgresNoAnalyze)
	}
	return e, true
}

var (
	mysqlOptions    = compileAll("ANALYZE", "EXTENDED|PARTITIONS ALL?", "FORMAT = _", "INTO @", "FOR SCHEMA|DATABASE _")
	mysqlConnection = compile("FOR CONNECTION _ $")
	mysqlExplained  = compile("SELECT|WITH|VALUES|INSERT|REPLACE|UPDATE|DELETE|(")
)

func explainMySQL(t *text, i int) (explanation, bool) {
	analyze := t.is(i, "ANALYZE") // MariaDB's form of EXPLAIN ANALYZE
	if !analyze && !t.isAny(i, "EXPLAIN", "DESCRIBE", "DESC") {
		return explanation{}, false
	}
	i++
	if !analyze && t.isName(i) && !t.matches(i, mysqlExplained) && !t.is(i, "TABLE") {
		// A table, and perhaps a column or a pattern.
		if end, _ := t.skipName(t.skipNames(i, '.')); t.ends(end) {
			return explanation{statement: -1}, true
		}
	}
	e := explanation{statement: i, runs: analyze || t.is(i, "ANALYZE")}
	for _, option := range mysqlOptions {
		e.statement = t.skip(e.statement, option)
	}
	if analyze {
		return e, t.matches(e.statement, mysqlExplained)
	}
	if t.matches(e.statement, mysqlConnection) {
		e.statement = -1
	}
	return e, true
}

var sqliteOptions = compile("QUERY PLAN")

func explainSQLite(t *text, i int) (explanation, bool) {
	if !t.is(i, "EXPLAIN") {
		return explanation{}, false
	}
	i = t.skip(i+1, sqliteOptions)
	// Many pragmas take effect as they are compiled.
	return explanation{i, t.is(i, "PRAGMA")}, true
}
