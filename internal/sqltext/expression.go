package sqltext

import (
	"strings"
)

// expressionParser collects type evidence from the expressions of a statement.
// It validates nothing, and skips any token that it does not understand.
type expressionParser struct {
	*text
	serverInfersTypes bool

	// index is the next token, and limit ends the list that is being parsed.
	index, limit int
	depth        int
	// slots has the bind slot of each placeholder, by the index of its token.
	slots      map[int]int
	uses       []*placeholderUse
	references []*columnReference
	scope      *scope
	inOrderBy  bool
}

func newExpressionParser(t *text, serverInfersTypes bool) *expressionParser {
	p := &expressionParser{text: t, serverInfersTypes: serverInfersTypes, slots: map[int]int{}}
	var numbers numbering
	for i, token := range t.tokens {
		if token.kind == tokParam {
			p.slots[i] = numbers.number(t.raw(i), t.params) - 1
		}
	}
	return p
}

// operand is a parsed expression.
type operand struct {
	variable *typeVariable
	// use is set for a placeholder, and column for a column.
	use    *placeholderUse
	column *columnReference
	// name is that of a column of a subquery, and scope that of the subquery's first SELECT.
	name  string
	scope *scope
	// items are the members of a parenthesized list, or the columns of a subquery.
	items   []operand
	isQuery bool
}

func newOperand(e evidence) operand { return operand{variable: &typeVariable{evidence: e}} }

func (p *expressionParser) newColumn(ref *columnReference) operand {
	ref.variable = &typeVariable{evidence: hasColumn}
	p.references = append(p.references, ref)
	return operand{variable: ref.variable, column: ref}
}

// requireNumber records an operand of arithmetic. An engine converts a text column for that.
func requireNumber(o operand) {
	if o.use != nil {
		o.use.isNumericOperand = true
	}
	if o.column != nil {
		o.variable.addEvidence(suggestsNumber)
	} else {
		o.variable.addEvidence(isNumber)
	}
}

// requireCondition records an operand that is tested for truth.
func (p *expressionParser) requireCondition(o operand) {
	if o.use != nil && !p.serverInfersTypes {
		requireNumber(o)
	}
}

// compareOperands records a comparison or an assignment, of rows member by member.
func compareOperands(a, b operand, e evidence) {
	if len(a.items) > 1 && len(b.items) > 1 {
		for i := range min(len(a.items), len(b.items)) {
			compareOperands(a.items[i], b.items[i], e)
		}
		return
	}
	unifyVariables(a.variable, b.variable)
	if a.use != nil && b.use != nil {
		e |= isOrdered // even equality depends on the type: 10 is 10.0 only as a number
	}
	a.variable.addEvidence(e &^ isAssigned)
	for _, pair := range [...][2]operand{{a, b}, {b, a}} {
		if use, other := pair[0].use, pair[1]; use != nil && other.use == nil {
			use.isCompared, use.isAssigned, use.column = true, e&isAssigned != 0, other.column
		}
	}
}

func (p *expressionParser) peekKeyword(keywords ...string) bool {
	return p.index < p.limit && p.isClause(p.index, keywords...)
}

func (p *expressionParser) acceptKeyword(keywords ...string) bool {
	found := p.peekKeyword(keywords...)
	if found {
		p.index++
	}
	return found
}

var (
	clauseKeywords = newNameList(`select from where group having order limit offset fetch union intersect except on join using
		set values insert replace into update delete returning with window partition`)
	otherKeywords = newNameList(`by all distinct as recursive when then else end and or xor is in between like ilike escape
		asc desc do for ignore`)
)

func (p *expressionParser) startsOperand() bool {
	switch kind := p.kind(p.index); {
	case p.index >= p.limit, kind == tokSemicolon, kind == tokClose:
		return false
	case kind == tokSymbol:
		return strings.ContainsAny(p.raw(p.index), "+-~!")
	case kind == tokWord && !p.tokens[p.index].label:
		return !clauseKeywords.has(p.raw(p.index)) && !otherKeywords.has(p.raw(p.index))
	}
	return true
}

func (p *expressionParser) parseExpression() operand {
	left := p.parseComparison()
	for p.acceptKeyword("AND", "OR", "XOR") {
		p.requireCondition(left)
		p.requireCondition(p.parseComparison())
		left = p.newNumericResult()
	}
	return left
}

// newNumericResult is the result of a condition or of arithmetic. On a server with
// strict types it may be a boolean, a date, an interval or money.
func (p *expressionParser) newNumericResult() operand {
	if p.serverInfersTypes {
		return newOperand(isOpaque)
	}
	return newOperand(isNumber)
}

func (p *expressionParser) parseComparison() operand {
	isNegated := false
	for p.acceptKeyword("NOT") {
		isNegated = true
	}
	left := p.parseArithmetic()
	for {
		p.acceptKeyword("NOT")
		switch {
		case p.acceptOperator("=", "==", "<>", "!=", "<=>"):
			compareOperands(left, p.parseArithmetic(), 0)
		case p.acceptOperator("<", ">", "<=", ">="):
			compareOperands(left, p.parseArithmetic(), isOrdered)
		case p.acceptKeyword("IS"):
			if p.acceptKeyword("NOT"); p.acceptKeyword("DISTINCT") {
				p.acceptKeyword("FROM")
			}
			if !p.acceptKeyword("NULL") {
				compareOperands(left, p.parseArithmetic(), 0)
			}
		case p.acceptKeyword("BETWEEN"):
			if compareOperands(left, p.parseArithmetic(), isOrdered); p.acceptKeyword("AND") {
				compareOperands(left, p.parseArithmetic(), isOrdered)
			}
		case p.acceptKeyword("IN"):
			list := p.parsePrimary()
			if list.isQuery {
				list.items = []operand{list}
			}
			for _, member := range list.items {
				compareOperands(left, member, 0)
			}
		case p.acceptKeyword("LIKE", "ILIKE", "GLOB", "REGEXP", "RLIKE", "MATCH", "ESCAPE"):
			p.parseArithmetic()
		case isNegated:
			p.requireCondition(left)
			return p.newNumericResult()
		default:
			return left
		}
		left = p.newNumericResult()
	}
}

// peekOperator returns the operator at the next token, whose every byte is a token.
func (p *expressionParser) peekOperator() string {
	const maxOperatorBytes = 3
	end := p.index
	for end < min(p.limit, p.index+maxOperatorBytes) && p.kind(end) == tokSymbol && len(p.raw(end)) == 1 && !strings.ContainsAny(p.raw(end), ",.") &&
		(end == p.index || p.tokens[end].start == p.tokens[end-1].end && !strings.ContainsAny(p.raw(end), "+-")) {
		end++
	}
	if end == p.index {
		return ""
	}
	return p.sql[p.tokens[p.index].start:p.tokens[end-1].end]
}

func (p *expressionParser) acceptOperator(operators ...string) bool {
	next := p.peekOperator()
	for _, operator := range operators {
		if next == operator {
			p.index += len(operator)
			return true
		}
	}
	return false
}

func (p *expressionParser) parseArithmetic() operand {
	left := p.parseConcatenation()
	for p.acceptOperator("+", "-", "*", "/", "%", "^", "&", "|", "<<", ">>") || p.acceptKeyword("DIV", "MOD") {
		requireNumber(left)
		requireNumber(p.parseConcatenation())
		left = p.newNumericResult()
	}
	return left
}

func (p *expressionParser) parseConcatenation() operand {
	left := p.parseTerm()
	for {
		switch {
		case p.acceptOperator("||"):
			p.parseTerm()
			left = newOperand(isText)
		case p.Dialect == MySQL && p.acceptOperator("->>"):
			p.parseTerm()
			left = newOperand(isJSONText)
		case p.acceptOperator("->", "->>"):
			p.parseTerm().variable.addEvidence(isDynamic) // a key or an index
			left = p.newDynamicValue()
		case p.acceptOperator("~", "~*", "!~", "!~*", "@>", "<@", "&&", "?", "@@", "#>", "#>>"):
			p.parseTerm()
			left = newOperand(isOpaque)
		default:
			return left
		}
	}
}

// newDynamicValue is a value from a JSON document.
func (p *expressionParser) newDynamicValue() operand {
	if p.serverInfersTypes {
		return newOperand(isOpaque)
	}
	return newOperand(isDynamic)
}

// parseTerm parses a primary expression with its prefixes and suffixes.
func (p *expressionParser) parseTerm() operand {
	isSigned := false
	for p.startsOperand() && p.kind(p.index) == tokSymbol {
		isSigned = true
		p.index++
	}
	term := p.parsePrimary()
	for {
		switch {
		case p.acceptOperator("::"):
			term = p.parseCastType(term)
		case p.acceptKeyword("COLLATE"):
			p.index = min(p.index+1, p.limit)
		case p.peekKeyword("OVER") || p.peekKeyword("FILTER") && p.kind(p.index+1) == tokOpen:
			p.index++
			p.parsePrimary()
		case p.index < p.limit && p.isSymbol(p.index, '['):
			p.parsePrimary()
			term = newOperand(isOpaque)
		case isSigned && term.variable.findRoot().evidence != suggestsNumber, !p.serverInfersTypes && p.peekKeyword("PRECEDING", "FOLLOWING"):
			requireNumber(term)
			return newOperand(isNumber)
		default:
			return term
		}
	}
}

// parsePrimary consumes nothing if no operand starts at the next token.
func (p *expressionParser) parsePrimary() operand {
	start := p.index
	isCall := start+1 < p.limit && p.kind(start) == tokWord && p.isSymbol(start+1, '(')
	if !p.startsOperand() && !isCall {
		return newOperand(isOpaque)
	}
	p.depth++
	defer func() { p.depth-- }()
	p.index = p.next(start)
	switch kind := p.kind(start); {
	case p.depth > 2*maxDepth:
		return newOperand(isOpaque)
	case kind == tokParam:
		o := newOperand(0)
		o.use = &placeholderUse{slot: p.slots[start], variable: o.variable}
		p.uses = append(p.uses, o.use)
		return o
	case kind == tokOpen:
		list := p.parseList(start+1, p.index-1)
		p.index++
		return list
	case kind == tokNumber, p.isAny(start, "TRUE", "FALSE") && !p.serverInfersTypes:
		return newOperand(suggestsNumber)
	case p.raw(start) == "''", p.is(start, "NULL"): // columns of any type are compared with these
		return newOperand(0)
	case kind == tokString:
		return newOperand(suggestsText)
	case p.is(start, "CASE"):
		return p.parseCase()
	case p.is(start, "INTERVAL") && p.startsOperand():
		if amount := p.parseArithmetic(); amount.use != nil {
			requireNumber(amount)
		}
		if p.startsOperand() && p.kind(p.index) == tokWord {
			p.index++ // the unit
		}
		return newOperand(isOpaque)
	case !p.isName(start):
		return newOperand(isOpaque)
	}
	p.index = min(p.skipNames(start, '.'), p.limit)
	name := p.name(p.index - 1)
	switch {
	case p.index < p.limit && p.isSymbol(p.index, '('):
		return p.parseCall(name)
	case p.index < p.limit && p.isSymbol(p.index-1, '.'): // table.*
		p.index = p.next(p.index)
		return newOperand(isOpaque)
	case p.index < p.limit && p.kind(p.index) == tokString: // DATE '2026-01-31'
		p.index++
		return newOperand(isText)
	}
	ref := &columnReference{name: strings.ToLower(name), scope: p.scope, prefersAlias: p.inOrderBy}
	if p.index-start > 1 {
		ref.qualifier = strings.ToLower(p.name(p.index - 3))
	}
	return p.newColumn(ref)
}

func (p *expressionParser) parseCase() operand {
	result, hasSubject := newOperand(0), p.startsOperand()
	subject := p.parseExpression()
	for p.acceptKeyword("WHEN") {
		if condition := p.parseExpression(); hasSubject {
			compareOperands(subject, condition, 0)
		} else {
			p.requireCondition(condition)
		}
		if p.acceptKeyword("THEN") {
			unifyVariables(result.variable, p.parseExpression().variable)
		}
	}
	if p.acceptKeyword("ELSE") {
		unifyVariables(result.variable, p.parseExpression().variable)
	}
	p.acceptKeyword("END")
	return result
}
