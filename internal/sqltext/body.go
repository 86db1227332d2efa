package sqltext

var (
	beginAtomic  = compile("CREATE ... BEGIN ATOMIC")
	triggerStart = compile("EXPLAIN? QUERY? PLAN? CREATE TEMP|TEMPORARY? TRIGGER")
)

// bodyPostgres keeps BEGIN ATOMIC whole. Dollar quotes and the parentheses of
// a rule need no help.
func bodyPostgres(t *text, i int) int {
	if object, ok := t.object(i); !ok || !t.isAny(object, "FUNCTION", "PROCEDURE") {
		return i
	}
	if first, ok := t.match(i, beginAtomic); ok {
		return t.closingEnd(first)
	}
	return i
}

func bodySQLite(t *text, i int) int {
	if !t.matches(i, triggerStart) {
		return i
	}
	return t.closingEnd(i)
}

// closingEnd returns the first END that stands where a statement would start,
// or -1. The END of a CASE never does.
func (t *text) closingEnd(i int) int {
	for ; i < len(t.tokens); i = t.end(i) + 1 {
		if t.is(i, "END") {
			return i
		}
	}
	return -1
}

var (
	blockStart      = compileAll("BEGIN NOT ATOMIC", "IF|CASE|LOOP|WHILE|REPEAT|FOR")
	blockLabel      = compile("_ :")
	notAtomic       = compile("NOT ATOMIC")
	eachRow         = compile("... FOR EACH ROW")
	triggerOrder    = compile("FOLLOWS|PRECEDES _")
	eventDo         = compile("EVENT IF? NOT? EXISTS? _ ... DO")
	characteristics = compileAll("COMMENT|LANGUAGE _", "NOT|DETERMINISTIC|CONTAINS|NO|READS|MODIFIES|SQL|DATA|SECURITY|DEFINER|INVOKER")
	handlerStart    = compile("DECLARE _ HANDLER FOR")
	conditions      = compileAll("SQLSTATE VALUE? _", "NOT FOUND", "_")
	untilEnd        = compile("UNTIL ... END REPEAT")
)

func bodyMySQL(t *text, i int) int {
	start := t.skipSettings(i)
	body, ok := t.inlineBlock(start)
	if !ok {
		body, ok = t.eventBody(start)
	}
	if !ok {
		body, ok = t.routineBody(start)
	}
	if !ok {
		return i
	}
	return t.walkBlock(body, func(int, int) {})
}

// inlineBlock recognises the compound statements that MariaDB runs directly.
func (t *text) inlineBlock(i int) (int, bool) {
	first := t.skip(i, blockLabel)
	return i, t.blocks && t.firstMatch(first, blockStart) > first
}

// eventBody returns the first token of the body of a MySQL event.
func (t *text) eventBody(i int) (int, bool) {
	object, ok := t.object(i)
	if !ok || !t.blocks {
		return i, false
	}
	return t.match(object, eventDo)
}

// routineBody returns the first token of the body of a MySQL trigger,
// procedure or function.
func (t *text) routineBody(i int) (int, bool) {
	if !t.storesCode(i) {
		return i, false
	}
	object, _ := t.object(i)
	if t.is(object, "TRIGGER") {
		body, ok := t.match(object, eachRow)
		return t.skip(body, triggerOrder), ok
	}
	for i = object; !t.isSymbol(i, '('); i++ {
		if t.ends(i) {
			return i, false
		}
	}
	i = t.next(i)
	if t.is(object, "FUNCTION") {
		// The return type has no fixed form, but the body is RETURN or a block.
		return t.find(i, "RETURN", "BEGIN", "IF", "CASE", "LOOP", "WHILE", "REPEAT", "FOR")
	}
	for after := t.firstMatch(i, characteristics); after > i && !t.matches(i, blockLabel); after = t.firstMatch(i, characteristics) {
		i = after
	}
	return i, true
}

// walkBlock passes the MySQL statement at token i, compound or not, and calls
// visit for each simple statement in it. It returns the token that ends the
// statement, or -1. Keywords count only where a statement starts, since BEGIN
// and END are legal names, and IF, CASE and REPEAT also occur in expressions.
func (t *text) walkBlock(i int, visit func(from, to int)) int {
	for depth := 0; i < len(t.tokens); {
		switch {
		case t.matches(i, blockLabel):
			i = t.skip(i, blockLabel)
		case t.isAny(i, "BEGIN", "LOOP", "REPEAT"):
			depth++
			i = t.skip(i+1, notAtomic)
		case t.isAny(i, "IF", "CASE"):
			depth++
			i = t.afterCondition(i+1, "THEN")
		case t.isAny(i, "WHILE", "FOR"):
			depth++
			i = t.afterCondition(i+1, "DO")
		case t.isAny(i, "ELSEIF", "WHEN"):
			i = t.afterCondition(i+1, "THEN")
		case t.is(i, "ELSE"):
			i++
		case t.matches(i, handlerStart):
			i = t.firstMatch(t.skip(i, handlerStart), conditions)
			for t.isSymbol(i, ',') {
				i = t.firstMatch(i+1, conditions)
			}
		default:
			end := t.end(i)
			if t.is(i, "END") || t.matches(i, untilEnd) {
				depth--
			} else {
				visit(i, end)
			}
			if depth <= 0 {
				return end
			}
			i = end + 1
		}
	}
	return -1
}

// afterCondition returns the token after the keyword that ends the condition
// at i, passing over any CASE expression in it.
func (t *text) afterCondition(i int, keyword string) int {
	for cases := 0; !t.ends(i); i = t.next(i) {
		switch {
		case t.is(i, "CASE"):
			cases++
		case cases > 0 && t.is(i, "END") && t.endsOperand(i-1):
			cases--
		case cases == 0 && t.is(i, keyword) && t.endsOperand(i-1):
			return i + 1
		}
	}
	return i
}

// endsOperand reports whether an expression can end at token i. If it cannot,
// an END or DO after it is a column.
func (t *text) endsOperand(i int) bool {
	return t.kind(i) != tokSymbol &&
		!t.isAny(i, "CASE", "WHEN", "THEN", "ELSE", "WHILE", "AND", "OR", "XOR", "NOT", "BETWEEN", "LIKE", "DIV", "MOD")
}
