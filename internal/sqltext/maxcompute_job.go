package sqltext

import (
	"slices"
	"strings"
)

// Job describes MaxCompute SQL that runs as one job: a statement, after any
// number of SET statements.
type Job struct {
	// Statement is the text after the settings, with no terminator.
	Statement string
	// Reads means that the whole text passes [Dialect.CheckRead].
	Reads bool
	// Writes means that Statement does not.
	Writes bool
	// ScansNothing is true of SHOW, DESC and an EXPLAIN that runs nothing.
	ScansNothing bool
	// Tables holds the names after FROM and JOIN, dotted and without quotes.
	Tables []string
}

var (
	ruleOneJob = &rule{
		reason: "makes a script, whose cost cannot be estimated",
		hint:   "Send each statement in a call of its own. Only SET statements may come before it.",
	}
	ruleSetAlone = &rule{reason: "applies only to a statement that follows it", hint: "Send the settings and the statement in one call."}
	ruleSetEnd   = &rule{reason: "would end elsewhere for maxc, which ignores quotes in it", hint: "Write SET key=value; with no other semicolon, backslash or comment."}
)

// ExamineJob describes MaxCompute SQL. The error is a [*Refusal].
func ExamineJob(sql string) (Job, error) {
	t := MaxCompute.newText(sql)
	defer t.release()
	from, to, f := t.findJob()
	if f != nil {
		return Job{}, f.refusal(sql)
	}
	job := Job{Statement: sql[t.offset(from):t.tokens[to-1].end], Writes: t.checkStatement(from, to) != nil, Tables: t.tableNames(from, to)}
	job.Reads = !job.Writes && from == t.skipSemicolons(0)
	if e, ok := t.explain(t, from); ok {
		job.ScansNothing = !job.Writes && !e.runs
	} else if t.isAny(from, t.reports...) {
		job.ScansNothing = !job.Writes && !slices.ContainsFunc(t.tokens[from:to], func(k token) bool {
			return k.kind == tokWord && equalUpper(sql[k.start:k.end], "SELECT")
		})
	}
	return job, nil
}

// findJob scans the text and returns the tokens of the statement after its settings.
func (t *text) findJob() (from, to int, f *fault) {
	if f := checkBytes(t.sql); f != nil {
		return 0, 0, f
	}
	if f := t.scan(t.defaultReading()); f != nil {
		return 0, 0, f
	}
	if from = t.skipSemicolons(0); from == len(t.tokens) {
		return 0, 0, ruleEmpty.at(0, "the text")
	}
	for t.is(from, "SET") {
		end := t.end(from)
		next, setting := t.skipSemicolons(end), t.sql[t.offset(from):t.offset(end)]
		if next == len(t.tokens) {
			return 0, 0, ruleSetAlone.at(t.offset(from), "SET")
		}
		if t.raw(end) != ";" || strings.ContainsAny(setting, `;\`) || strings.Contains(setting, "--") || strings.Contains(setting, "/*") {
			return 0, 0, ruleSetEnd.at(t.offset(from), "SET")
		}
		from = next
	}
	to = t.end(from)
	for i := from; i < len(t.tokens); i++ {
		if (t.kind(i) == tokSemicolon) != (i >= to) {
			return 0, 0, ruleOneJob.at(t.offset(i), "a second statement")
		}
	}
	return from, to, nil
}

// tableNames leaves out functions and the names that WITH defines.
func (t *text) tableNames(from, to int) (names []string) {
	skip := map[string]bool{}
	for i := from; i < to; i++ {
		if t.is(i+1, "AS") && t.isSymbol(i+2, '(') {
			skip[strings.ToLower(t.name(i))] = true
		}
	}
	t.sources(from, to, func(i int) bool {
		end := t.skipNames(i, '.')
		if !t.isName(i) || t.isAny(i, "LATERAL", "VALUES", "WITH") || t.isSymbol(end, '(') ||
			t.isAny(int(t.tokens[i].link)-1, "EXTRACT", "TRIM", "SUBSTRING") {
			return true
		}
		var parts []string
		for ; i < end; i += 2 {
			parts = append(parts, t.name(i))
		}
		if name := strings.Join(parts, "."); !skip[strings.ToLower(name)] {
			names, skip[strings.ToLower(name)] = append(names, name), true
		}
		return true
	})
	return names
}

// TerminateJob ends MaxCompute SQL with a semicolon if the one that PyODPS adds
// could be lost in a comment. Other text is returned as it is.
func TerminateJob(sql string) string {
	if !strings.Contains(sql, "--") {
		return sql
	}
	t := MaxCompute.newText(sql)
	defer t.release()
	if _, to, f := t.findJob(); f != nil || to < len(t.tokens) || !strings.Contains(sql[t.tokens[to-1].end:], "--") {
		return sql
	}
	return sql + "\n;"
}
