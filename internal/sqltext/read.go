package sqltext

// CheckRead returns nil if sql is exactly one statement that only reads, and
// otherwise a [*Refusal]. Text that is a read by default is also refused if
// some server setting or version would make it do more.
func (d *Dialect) CheckRead(sql string) error {
	if f := checkBytes(sql); f != nil {
		return f.refusal(sql)
	}
	t := d.newText(sql)
	defer t.release()
	if f := t.checkDefault(); f != nil {
		return f.refusal(sql)
	}
	others, f := d.otherReadings(sql)
	if f != nil {
		return f.refusal(sql)
	}
	for _, r := range others {
		if f := t.checkOther(r); f != nil {
			refusal := f.refusal(sql)
			refusal.Reason += r.condition()
			refusal.Hint += " If that text is meant as data or a comment, avoid versioned comments and backslashes before quotes, or pass it as a parameter."
			return refusal
		}
	}
	return nil
}

func (t *text) checkDefault() *fault {
	if f := t.scan(t.defaultReading()); f != nil {
		return f
	}
	first := t.skipSemicolons(0)
	if first == len(t.tokens) {
		return ruleEmpty.at(0, "the text")
	}
	end := t.end(first)
	if f := t.checkStatement(first, end); f != nil {
		return f
	}
	if second := t.skipSemicolons(end); second < len(t.tokens) {
		return ruleSecond.at(t.offset(second), "a second statement ("+shorten(t.spell(second, second+1))+")")
	}
	return t.checkHints()
}

// checkOther looks for harm under a reading that is not the default. What the
// server would reject as a syntax error does none, and nothing after it runs.
func (t *text) checkOther(r reading) *fault {
	if f := t.scan(r); f != nil {
		if !f.syntax {
			return f
		}
		if t.parsesWhole || len(t.tokens) == 0 {
			return nil
		}
	}
	first := t.skipSemicolons(0)
	for i := first; i < len(t.tokens); {
		end := t.end(i)
		if f := t.checkStatement(i, end); f != nil {
			// An unknown verb is a stray word, unless a real server would meet
			// it first: then it may be a statement newer than this package.
			if f.syntax || f.rule == ruleNotRead && (i > first || r.version == stripped) {
				break
			}
			return f
		}
		i = t.skipSemicolons(end)
	}
	return t.checkHints()
}

func (t *text) skipSemicolons(i int) int {
	for t.kind(i) == tokSemicolon {
		i++
	}
	return i
}

// checkStatement judges the statement in tokens from to to-1.
func (t *text) checkStatement(from, to int) *fault {
	head := from
	if e, ok := t.explain(t, from); ok {
		head = e.statement
	}
	switch {
	case head < 0 || t.isAny(head, t.reports...):
	case t.pragmas && t.is(head, "PRAGMA"):
		if f := t.checkPragma(head); f != nil {
			return f
		}
	default:
		if f := t.checkQuery(head); f != nil {
			return f
		}
	}
	if t.hive {
		if f := t.checkPairs(from, to); f != nil {
			return f
		}
	}
	if f := t.checkTokens(from, to); f != nil {
		return f
	}
	return t.checkTables(from, to)
}

// checkQuery requires a query at token i, and in each part of its WITH. It
// recurses only into parentheses, so maxDepth bounds it.
func (t *text) checkQuery(i int) *fault {
	for t.isSymbol(i, '(') {
		i++
	}
	if !t.is(i, "WITH") {
		return t.checkVerb(i)
	}
	var f *fault
	main, ok := t.with(i, func(body int) {
		if f == nil {
			f = t.checkQuery(body)
		}
	})
	switch {
	case f != nil:
		return f
	case !ok:
		return ruleWith.at(t.offset(i), "WITH")
	case t.isSymbol(main, '('):
		return t.checkQuery(main)
	}
	return t.checkVerb(main)
}

func (t *text) checkVerb(i int) *fault {
	switch {
	case t.isAny(i, "SELECT", "VALUES") || !t.hive && t.is(i, "TABLE"):
		return nil
	case t.hive && t.is(i, "FROM"):
		return t.checkFromFirst(i)
	case i >= len(t.tokens):
		return ruleNoVerb.at(len(t.sql), "the end of the text")
	case t.kind(i) != tokWord:
		return ruleNoVerb.at(t.offset(i), t.raw(i))
	}
	if verb, ok := verbRules.lookUp(t.raw(i)); ok {
		return verb.rule.at(t.offset(i), t.verb(i))
	}
	return ruleNotRead.at(t.offset(i), t.verb(i))
}

// checkTokens looks for what is refused wherever it stands.
func (t *text) checkTokens(from, to int) *fault {
	calls := callChecker{text: t, from: from, to: to}
	for i := from; i < to; i++ {
		var f *fault
		switch t.tokens[i].kind {
		case tokWord:
			if f = t.checkPhrases(i); f == nil && t.kind(i+1) == tokOpen {
				f = calls.check(i)
			}
		case tokField, tokQuoted, tokUnicode:
			f = calls.check(i)
		case tokSymbol:
			f = t.checkPhrases(i)
		case tokOpen:
			f = t.checkInnerWith(i + 1)
		case tokSemicolon:
			f = ruleSecond.at(t.offset(i), "a semicolon inside parentheses")
		default:
		}
		if f != nil {
			return f
		}
	}
	return nil
}

// checkInnerWith refuses a write in the WITH of a subquery. Engines reject one
// there today, so this judges only verbs that it knows.
func (t *text) checkInnerWith(i int) *fault {
	if !t.is(i, "WITH") {
		return nil
	}
	write := -1
	note := func(verb int) {
		if write < 0 && t.isAny(verb, "INSERT", "UPDATE", "DELETE", "MERGE", "REPLACE") {
			write = verb
		}
	}
	if main, ok := t.with(i, note); ok {
		note(main)
	}
	if write < 0 {
		return nil
	}
	return t.checkVerb(write)
}

func (t *text) checkPhrases(i int) *fault {
	for _, p := range t.phrases.startingWith(t.sql[t.tokens[i].start]) {
		if len(p.pattern[0][0].choices[0].upper) != len(t.raw(i)) || t.tokens[i].label {
			continue
		}
		if end, ok := t.match(i, p.pattern); ok && (p.rule != ruleLocks || !t.isLength(i)) {
			return p.rule.at(t.offset(i), t.spell(i, end))
		}
	}
	return nil
}

// isLength reports whether token i is the FOR in SUBSTRING(s FROM 1 FOR share).
func (t *text) isLength(i int) bool {
	open := int(t.tokens[i].link)
	return t.isClause(open-1, "SUBSTRING", "SUBSTR", "MID", "OVERLAY") &&
		(!t.startsQuery(open) || t.isSymbol(open+1, '(') && t.isAny(t.next(open+1), "FROM", "PLACING"))
}
