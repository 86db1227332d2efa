package sqltext

import "strings"

// signature says how a built-in function treats types. Each byte of arguments
// describes one argument, and the last describes any further ones:
//
//	n  a number
//	c  a condition
//	=  of the same type as the result
//	<  likewise, and compared for order
//	?  of any type, which changes the result
//	.  converted by the function
type signature struct {
	arguments string
	result    evidence
}

var signatures = indexSignatures(map[signature]string{
	{"n", isNumber}: `sum total avg median abs round ceil ceiling floor trunc truncate sign mod div sqrt cbrt pow power exp ln log log2 log10
		sin cos tan cot asin acos atan atan2 sinh cosh tanh asinh acosh atanh degrees radians pi width_bucket ntile
		std stddev stddev_pop stddev_samp variance var_pop var_samp`,
	{".", isNumber}: `count row_number rank dense_rank percent_rank cume_dist random rand
		length char_length character_length octet_length instr locate position strpos find_in_set unicode ascii
		julianday unixepoch unix_timestamp datediff timestampdiff to_days time_to_sec extract date_part
		year quarter month week day dayofmonth dayofweek dayofyear weekday hour minute second
		json_array_length json_length json_valid exists changes last_insert_rowid`,
	{".", isText}: `lower upper trim ltrim rtrim replace reverse lpad rpad concat concat_ws group_concat string_agg substring_index
		char printf soundex json_type strftime date time datetime timediff date_format to_char`,
	{".n", isText}:    "substr substring mid left right",
	{"?", isText}:     "typeof hex quote json_array json_object json_group_array json_group_object json_arrayagg json_objectagg jsonb_array jsonb_object",
	{"..?", isText}:   "json_set json_insert json_replace json_array_append json_array_insert jsonb_insert jsonb_replace",
	{".", isDynamic}:  "json_extract jsonb_extract",
	{".", isJSONText}: "json_value json_unquote",
	{"n.", isText}:    "format",
	{"n", isOpaque}:   "generate_series from_unixtime",
	{"=", 0}:          "coalesce ifnull nvl nullif any_value first_value last_value likely unlikely any all some values",
	{"<", 0}:          "min max greatest least",
	{"c=", 0}:         "if iif",
	{"=n=", 0}:        "lag lead nth_value",
})

func indexSignatures(names map[signature]string) map[string]signature {
	byName := map[string]signature{}
	for s, list := range names {
		for name := range strings.FieldsSeq(list) {
			byName[name] = s
		}
	}
	return byName
}

// parseCall parses the parenthesis after the name of a function.
func (p *expressionParser) parseCall(name string) operand {
	if name = strings.ToLower(name); name == "cast" || name == "convert" {
		return p.parseCast()
	}
	arguments := p.parsePrimary()
	if name == "row" {
		return arguments
	}
	s, isKnown := signatures[name]
	if !isKnown || p.serverInfersTypes && strings.HasPrefix(name, "json") {
		return newOperand(isOpaque)
	}
	result := newOperand(s.result)
	if s.result == isNumber {
		result = p.newNumericResult()
	}
	for i, argument := range arguments.items {
		switch s.arguments[min(i, len(s.arguments)-1)] {
		case 'n':
			requireNumber(argument)
		case 'c':
			p.requireCondition(argument)
		case '<':
			argument.variable.addEvidence(isOrdered)
			fallthrough
		case '=':
			unifyVariables(result.variable, argument.variable)
		case '?':
			if argument.use != nil {
				argument.variable.addEvidence(isDynamic)
			}
		}
	}
	return result
}

// parseCast parses (value AS type) or (value, type).
func (p *expressionParser) parseCast() operand {
	outerLimit, end := p.limit, p.next(p.index)
	p.index, p.limit = p.index+1, end-1
	value := p.parseExpression()
	for p.index < p.limit && !p.acceptKeyword("AS", "USING") && !p.isSymbol(p.index, ',') {
		start := p.index // of syntax that parseExpression does not know
		if p.parseExpression(); p.index == start {
			p.index++
		}
	}
	if p.isSymbol(p.index, ',') {
		p.index++
	}
	result := p.parseCastType(value)
	p.index, p.limit = end, outerLimit
	return result
}

// parseCastType parses the first word of the type that value is cast to, with any precision.
func (p *expressionParser) parseCastType(value operand) operand {
	if p.index >= p.limit || !p.isName(p.index) {
		return newOperand(isOpaque)
	}
	isNumeric := IsNumericType(p.name(p.index))
	if p.index++; p.index < p.limit && p.isSymbol(p.index, '(') {
		p.index = p.next(p.index)
	}
	if value.use != nil && (p.serverInfersTypes || !isNumeric) {
		value.variable.addEvidence(isText)
	} else if value.use != nil {
		requireNumber(value)
	}
	switch {
	case p.serverInfersTypes:
		return newOperand(isOpaque)
	case isNumeric:
		return newOperand(isNumber)
	}
	return newOperand(isText)
}

var numericTypes = newNameList(`int int2 int4 int8 integer tinyint smallint mediumint bigint signed unsigned bit bool boolean
	num number numeric dec decimal money real float double`)

// IsNumericType reports whether a declared type, such as DECIMAL(10,2), holds numbers or booleans.
func IsNumericType(declaredType string) bool {
	if end := strings.IndexAny(declaredType, "( "); end >= 0 {
		declaredType = declaredType[:end]
	}
	return numericTypes.has(declaredType)
}
