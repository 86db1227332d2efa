package sqltext

// RefusesFunction reports whether a read may never call name, in any case of
// letters. It is false for a function that is refused only with some arguments.
func (d *Dialect) RefusesFunction(name string) bool {
	entry, ok := d.functions.lookUp(name)
	return ok && entry.arguments == 0
}

// callChecker judges the calls of one statement.
type callChecker struct {
	*text
	from, to int
	// searched and scalars cache the result of hasScalarSource.
	searched, scalars bool
	// chainEnd is the last name seen after a dot, and onValue tells whether its
	// chain of dots starts at a value rather than at a name.
	chainEnd int
	onValue  bool
}

// check judges the name at token i.
func (c *callChecker) check(i int) *fault {
	if c.kind(i) == tokUnicode {
		if _, known := c.unicodeEscape(i); !known {
			return ruleUescape.at(c.offset(i), c.raw(i))
		}
	}
	after, _ := c.skipName(i)
	called := c.isSymbol(after, '(')
	field := c.fieldCalls && c.isSymbol(i-1, '.')
	if field {
		c.onValue = c.kind(i-2) == tokClose || c.kind(i-2) == tokParam || c.onValue && c.chainEnd == i-2
		c.chainEnd = after - 1
	}
	if !called && !field {
		return nil
	}
	name := c.name(i)
	entry, ok := c.functions.lookUp(name)
	switch {
	case !ok:
		return nil
	case called && (c.namesColumns(i, after) || entry.arguments > 0 && entry.arguments != c.countArguments(after)):
		return nil
	case !called && (entry.arguments > 1 || !c.onValue && !c.hasScalarSource()):
		return nil
	}
	return entry.rule.at(c.offset(i), name+"()")
}

// namesColumns reports whether the name at i and the parenthesis at open are an
// alias or the head of a WITH query, and so no call.
func (t *text) namesColumns(i, open int) bool {
	if t.isClause(i-1, "AS") {
		return true
	}
	body, ok := t.match(t.next(open), materialized)
	return ok && t.startsQuery(body)
}

func (t *text) countArguments(open int) int {
	if t.ends(open + 1) {
		return 0
	}
	n := 1
	for i := open + 1; !t.ends(i); i = t.next(i) {
		if t.isSymbol(i, ',') {
			n++
		}
	}
	return n
}

// hasScalarSource reports whether the statement may have a function in a FROM
// clause. Only the alias of one stands for a plain value, so without any,
// alias.name cannot pass a value to a refused function and is a column.
func (c *callChecker) hasScalarSource() bool {
	if !c.searched {
		c.searched = true
		c.sources(c.from, c.to, func(i int) bool {
			c.scalars = !c.isAny(i, "LATERAL", "ONLY") && c.isSymbol(c.skipNames(i, '.'), '(') ||
				c.isAny(i, "ROWS", "COLLATION", "USER", "CURRENT_USER", "SESSION_USER", "SYSTEM_USER", "CURRENT_ROLE",
					"CURRENT_CATALOG", "CURRENT_SCHEMA", "CURRENT_DATE", "CURRENT_TIME", "CURRENT_TIMESTAMP", "LOCALTIME", "LOCALTIMESTAMP")
			return !c.scalars
		})
	}
	return c.scalars
}

// checkTables refuses the functions that run when they are named as a table.
func (t *text) checkTables(from, to int) (f *fault) {
	if t.tables.exact == nil {
		return nil
	}
	check := func(i int) bool {
		if t.isSymbol(i+1, '.') {
			i += 2
		}
		if entry, ok := t.tables.lookUp(t.name(i)); ok {
			f = entry.rule.at(t.offset(i), t.name(i))
		}
		return f == nil
	}
	t.sources(from, to, check)
	for i := from; i < to && f == nil; i++ {
		if t.is(i, "IN") {
			check(i + 1)
		}
	}
	return f
}
