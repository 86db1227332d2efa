package sqltext

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// listState is the progress of parseList.
type listState struct {
	operand
	// base is the scope of WITH and of a write's target. Each SELECT has another inside it.
	base *scope
	// clause is the last clause keyword, in upper case.
	clause string
	// position is the index of the next member of a select list, or -1 after a *.
	position int
	// starPosition is the index of a * that has yet to be expanded, or -1.
	starPosition int
	// isInsert says that the rows fill insertColumns or, if there are none, every column.
	isInsert      bool
	insertColumns []operand
}

// parseList parses tokens from to to-1: a statement, a subquery or a list of expressions.
func (p *expressionParser) parseList(from, to int) operand {
	outerLimit, outerScope, outerInOrderBy := p.limit, p.scope, p.inOrderBy
	list := listState{base: &scope{parent: p.scope}, starPosition: -1}
	p.index, p.limit, p.scope = from, to, list.base
	for p.index < to {
		switch word := p.raw(p.index); {
		case p.kind(p.index) == tokWord && clauseKeywords.has(word) && (!p.is(p.index, "REPLACE") || p.kind(p.index+1) != tokOpen):
			p.startClause(&list, strings.ToUpper(word))
			p.index++
		case p.startsOperand():
			p.parseListMember(&list)
		default:
			if word == "*" && list.clause == "SELECT" {
				p.addStar(&list)
			}
			p.index++
		}
	}
	p.expandStar(&list)
	p.index, p.limit, p.scope, p.inOrderBy = to, outerLimit, outerScope, outerInOrderBy
	if len(list.items) != 1 {
		list.variable = new(typeVariable)
		return list.operand
	}
	if !list.isQuery && list.items[0].items == nil {
		list.use, list.column = list.items[0].use, list.items[0].column
	}
	list.variable = list.items[0].variable
	return list.operand
}

func (p *expressionParser) startClause(list *listState, keyword string) {
	switch keyword {
	case "FROM":
		if list.clause == "" {
			return // it separates the arguments of SUBSTRING or EXTRACT
		}
	case "SELECT":
		p.expandStar(list)
		p.scope = &scope{parent: list.base, aliases: map[string]*typeVariable{}}
		list.isQuery, list.scope = true, cmp.Or(list.scope, p.scope)
	case "UPDATE", "RETURNING":
		p.expandStar(list)
		p.scope = list.base
	}
	list.clause, list.position, p.inOrderBy = keyword, 0, keyword == "ORDER" && list.isQuery
}

func (p *expressionParser) parseListMember(list *listState) {
	switch list.clause {
	case "INSERT", "REPLACE", "INTO":
		p.parseInsertTarget(list)
	case "UPDATE", "SET":
		if list.clause == "UPDATE" && !list.isInsert {
			p.parseSource()
		} else if target := p.parseArithmetic(); p.acceptOperator("=") {
			compareOperands(target, p.parseExpression(), isAssigned)
		}
	case "WITH":
		p.parseNamedQuery()
	case "FROM", "JOIN", "USING":
		p.parseSource()
	case "SELECT":
		p.parseSelectMember(list)
	default:
		p.parseClauseMember(list)
	}
}

func (p *expressionParser) parseClauseMember(list *listState) {
	member := p.parseExpression()
	switch list.clause {
	case "":
		list.items = append(list.items, member)
	case "VALUES":
		for i := range member.items {
			member.items[i].name = "column" + strconv.Itoa(i+1)
		}
		p.addRow(list, 0, member.items)
	case "UNION", "INTERSECT", "EXCEPT":
		p.addRow(list, 0, member.items)
	case "WHERE", "HAVING", "ON":
		p.requireCondition(member)
		if list.clause == "ON" && p.isSymbol(p.index, ',') {
			list.clause = "FROM"
		}
	case "ORDER":
		member.variable.addEvidence(isOrdered)
	case "LIMIT", "OFFSET", "FETCH":
		requireNumber(member)
	}
}

func (p *expressionParser) parseInsertTarget(list *listState) {
	if list.isInsert && p.acceptKeyword("VALUE") {
		list.clause = "VALUES"
	} else if p.isName(p.index) {
		list.isInsert = true
		p.addSource(&source{table: p.parseTableName()})
	} else if columns := p.parsePrimary(); columns.isQuery {
		p.addRow(list, 0, columns.items)
	} else {
		list.insertColumns = columns.items
	}
}

func (p *expressionParser) parseTableName() TableName {
	start := p.index
	if p.index = min(p.skipNames(start, '.'), p.limit); p.index-start >= len("a.b") {
		return TableName{p.name(p.index - 3), p.name(p.index - 1)}
	}
	return TableName{Name: p.name(start)}
}

// parseSource parses a table, a function or a subquery, with any alias and column names.
func (p *expressionParser) parseSource() {
	var src source
	if p.acceptKeyword("ONLY", "LATERAL", "LOW_PRIORITY", "ROLLBACK", "ABORT", "FAIL") || p.acceptJoinKeyword() {
		return
	}
	if p.isName(p.index) {
		src.table = p.parseTableName()
	}
	if src.table.Name == "" && p.kind(p.index) == tokOpen && !p.startsQuery(p.index) { // joins in parentheses
		p.index++
		return
	}
	if src.table.Name == "" || p.index < p.limit && p.kind(p.index) == tokOpen {
		src.query = p.parsePrimary()
	}
	if p.acceptKeyword("AS"); !p.acceptJoinKeyword() && p.startsOperand() && p.isName(p.index) {
		src.alias = strings.ToLower(p.name(p.index))
		p.index++
		src.query = p.renameColumns(src.query, p.parseColumnNames())
	}
	p.addSource(&src)
}

func (p *expressionParser) acceptJoinKeyword() bool {
	return p.acceptKeyword("LEFT", "RIGHT", "FULL", "INNER", "OUTER", "CROSS", "NATURAL", "STRAIGHT_JOIN")
}

func (p *expressionParser) addSource(src *source) {
	name := strings.ToLower(src.table.Name)
	src.alias, src.variables = cmp.Or(src.alias, name), map[columnKey]*typeVariable{}
	for s := p.scope; s != nil && src.table.Schema == "" && name != ""; s = s.parent {
		if query, ok := s.namedQueries[name]; ok {
			src.table, src.query = TableName{}, query
			break
		}
	}
	p.scope.sources = append(p.scope.sources, src)
}

// parseColumnNames parses a parenthesized list of names, if one is next.
func (p *expressionParser) parseColumnNames() (names []string) {
	if p.index >= p.limit || !p.isSymbol(p.index, '(') {
		return nil
	}
	start := p.index
	p.index = p.next(start)
	for i := start + 1; i < p.index-1; i = p.next(i) {
		if p.isName(i) && (i == start+1 || p.isSymbol(i-1, ',')) {
			names = append(names, strings.ToLower(p.name(i)))
		}
	}
	return names
}

func (p *expressionParser) renameColumns(query operand, names []string) operand {
	if len(names) == 0 {
		return query
	}
	query.items = slices.Clone(query.items)
	for i, name := range names {
		if i == len(query.items) { // from a *, or a query that is yet to be parsed
			query.items = append(query.items, newOperand(0))
		}
		query.items[i].name = name
	}
	return query
}

// parseNamedQuery parses name (columns) AS (query).
func (p *expressionParser) parseNamedQuery() {
	if !p.isName(p.index) {
		p.parseExpression()
		return
	}
	name := strings.ToLower(p.parseTableName().Name)
	names := p.parseColumnNames()
	body, ok := p.match(p.index, materialized)
	if !ok || body >= p.limit {
		return
	}
	if p.scope.namedQueries == nil {
		p.scope.namedQueries = map[string]operand{}
	}
	declared := p.renameColumns(operand{}, names)
	if len(names) > 0 {
		p.scope.namedQueries[name] = declared // for a recursive query to use
	}
	p.index = body
	query := p.renameColumns(p.parsePrimary(), names)
	for i, column := range declared.items {
		unifyVariables(column.variable, query.items[i].variable)
		if query.scope != nil && query.scope.hasStar {
			column.variable.addEvidence(isOpaque)
		}
	}
	p.scope.namedQueries[name] = query
}

func (p *expressionParser) parseSelectMember(list *listState) {
	member := p.parseExpression()
	if p.isSymbol(p.index-1, '*') { // table.*
		p.addStar(list)
		return
	}
	if member.name = ""; member.column != nil {
		member.name = member.column.name
	}
	if p.acceptKeyword("AS"); p.startsOperand() && (p.isName(p.index) || p.kind(p.index) == tokString) {
		member.name = strings.ToLower(p.name(p.index))
		p.scope.aliases[member.name] = member.variable
		p.index++
	}
	if list.position >= 0 {
		p.addRow(list, list.position, []operand{member})
		list.position++
	} else if !list.isInsert {
		list.items = append(list.items, operand{variable: member.variable, name: member.name})
	}
}

func (p *expressionParser) addStar(list *listState) {
	p.scope.hasStar = true
	if list.position >= 0 {
		list.starPosition, list.position = list.position, -1
	}
}

// expandStar gives an INSERT the columns of SELECT * FROM (query).
func (p *expressionParser) expandStar(list *listState) {
	if list.isInsert && list.starPosition >= 0 && len(p.scope.sources) > 0 && p.scope.sources[0].table.Name == "" {
		p.addRow(list, list.starPosition, p.scope.sources[0].query.items)
	}
	list.starPosition = -1
}

// addRow records members of a select list or a row of VALUES, the first of which is at start.
func (p *expressionParser) addRow(list *listState, start int, row []operand) {
	list.isQuery = true
	for i, member := range row {
		switch position := start + i; {
		case position < len(list.insertColumns):
			compareOperands(list.insertColumns[position], member, isAssigned)
		case list.isInsert:
			compareOperands(p.newColumn(&columnReference{position: position + 1, scope: list.base}), member, isAssigned)
		case position < len(list.items):
			unifyVariables(list.items[position].variable, member.variable)
		default:
			list.items = append(list.items, operand{variable: member.variable, name: member.name})
		}
	}
}
