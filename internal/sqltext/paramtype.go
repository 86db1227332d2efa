package sqltext

import (
	"slices"
)

// ValueType is the type of literal that a column holds or a placeholder needs.
type ValueType uint8

// The value types. A boolean is a number.
const (
	UnknownType ValueType = iota
	NumberType
	TextType
	// MixedType is a column that stores text that spells a number as one, and other text as it is.
	MixedType
)

// TableName is a name without its quotes. Schema is empty if it has no qualifier.
type TableName struct{ Schema, Name string }

// Column is a column of a table or view that a statement names.
type Column struct {
	Name string
	// Position counts from 1 the columns that an INSERT with no column list
	// fills. It is 0 for any other column.
	Position int
	Type     ValueType
}

// InferenceOptions gives [Dialect.InferParamTypes] what the SQL text lacks.
type InferenceOptions struct {
	// Slots marks the bind slots to infer. The others get TextType.
	Slots []bool
	// TextSlots marks those among them that are spelled as a code is, such as 007.
	// They are text unless they are directly an operand of something numeric.
	TextSlots []bool
	// ListColumns is called only if a column's type matters, and at most once for each table.
	ListColumns func(TableName) []Column
	// ServerInfersTypes says that the server gives text the type of the operand beside it.
	ServerInfersTypes bool
	// ServerComparesAsNumber says that the server converts text with no loss to
	// compare it with a number.
	ServerComparesAsNumber bool
}

// InferParamTypes decides, for each bind slot of one statement, whether a
// string that spells a number must be bound as a number or as text. It gives
// UnknownType if the choice affects the result and the statement does not settle it.
func (d *Dialect) InferParamTypes(sql string, options InferenceOptions) []ValueType {
	types := slices.Repeat([]ValueType{TextType}, len(options.Slots))
	t := d.scanDefault(sql)
	defer t.release()
	parser := newExpressionParser(t, options.ServerInfersTypes)
	parser.parseList(0, len(t.tokens))

	r := typeResolver{InferenceOptions: options, parser: parser}
	requirements := make([]requirement, len(types))
	for _, use := range parser.uses {
		if use.slot >= 0 && use.slot < len(types) && options.Slots[use.slot] {
			required := r.resolveUse(use)
			if options.TextSlots[use.slot] && (required == undecidable || !use.isNumericOperand && !use.isCompared) {
				required = 0
			}
			requirements[use.slot] |= required
		}
	}
	for slot, required := range requirements {
		conflicts := required&needsNumber != 0 && required&needsText != 0
		switch {
		case conflicts && options.ServerInfersTypes:
		case conflicts, required&undecidable != 0:
			types[slot] = UnknownType
		case required&needsText == 0 && required != 0:
			types[slot] = NumberType
		}
	}
	return types
}

// requirement is what one occurrence of a placeholder demands of its value.
type requirement uint8

const (
	needsNumber   requirement = 1 << iota
	needsText                 // also on a server that infers types: the value must reach it untyped
	prefersNumber             // the engine would convert text, but not "true", and perhaps with loss
	undecidable
)

// evidence is a set of facts about the type of an expression.
type evidence uint16

const (
	isNumber       evidence = 1 << iota // from an operator, a function or a declared type
	isText                              // likewise
	suggestsNumber                      // from a literal, which an engine may convert
	suggestsText                        // likewise
	isOpaque                            // it has one type, which the text does not show
	isDynamic                           // it may have any type, as a JSON value does
	isOrdered                           // it is sorted, or compared for order
	isJSONText                          // it is the text of a JSON value, which may be a number
	isAssigned                          // never stored: it tells compareOperands of an assignment
	hasColumn                           // it has the type of a column or an alias
)

// typeVariable is a node of a union-find forest. Expressions that must have the
// same type share a root, which holds the evidence for all of them.
type typeVariable struct {
	parent   *typeVariable
	evidence evidence
}

func (v *typeVariable) findRoot() *typeVariable {
	for v.parent != nil {
		if v.parent.parent != nil {
			v.parent = v.parent.parent
		}
		v = v.parent
	}
	return v
}

func (v *typeVariable) addEvidence(e evidence) { v.findRoot().evidence |= e }

func unifyVariables(a, b *typeVariable) {
	if a, b = a.findRoot(), b.findRoot(); a != b {
		a.evidence, b.parent = a.evidence|b.evidence, a
	}
}

// placeholderUse is one occurrence of a placeholder.
type placeholderUse struct {
	slot     int
	variable *typeVariable
	// isCompared says that it is a whole operand of a comparison or an assignment,
	// whose other operand is not a placeholder. column is that operand, if it is one.
	isCompared, isAssigned bool
	column                 *columnReference
	// isNumericOperand says that it is a whole operand of arithmetic, or the like.
	isNumericOperand bool
}

// typeResolver combines a parsed statement with the types of its columns.
type typeResolver struct {
	InferenceOptions
	parser *expressionParser
	// guesses binds names without asking for any table's columns.
	guesses  nameResolver
	bindings map[*columnReference]binding // nil until bindReferences
}

// bindReferences gives each column reference the type of what it names.
func (r *typeResolver) bindReferences() {
	if r.bindings != nil {
		return
	}
	r.bindings = map[*columnReference]binding{}
	names := nameResolver{tables: map[TableName]map[columnKey]evidence{}}
	if !r.ServerInfersTypes {
		names.listColumns = r.ListColumns
	}
	for _, ref := range r.parser.references {
		if r.bindings[ref] = names.bindReference(ref); r.bindings[ref].variable == nil {
			ref.variable.addEvidence(isOpaque)
		} else {
			unifyVariables(ref.variable, r.bindings[ref].variable)
		}
	}
}

// resolveBesideColumn applies the rule that every engine converts a value to the
// declared type of the column beside it. It reports false if that does not decide.
func (r *typeResolver) resolveBesideColumn(use *placeholderUse) (_ requirement, isDecided bool) {
	if r.ServerInfersTypes || r.ServerComparesAsNumber && !use.isAssigned {
		if r.guesses.bindReference(use.column).isTableColumn {
			return needsText, true
		}
	}
	r.bindReferences()
	switch b := r.bindings[use.column]; {
	case b.variable == nil:
		return 0, true // rowid, or a name that the engine will report
	case !b.isTableColumn, b.declared == isDynamic:
		return 0, false
	case b.declared == isNumber:
		return prefersNumber, true
	}
	return needsText, true
}

func (r *typeResolver) resolveUse(use *placeholderUse) requirement {
	if use.column != nil {
		if required, isDecided := r.resolveBesideColumn(use); isDecided {
			return required
		}
	}
	// A column, or a reference to the placeholder's alias, may add evidence.
	if e := use.variable.findRoot().evidence; e&(isNumber|isText) == 0 || e&hasColumn != 0 {
		r.bindReferences()
	}
	e := use.variable.findRoot().evidence
	switch declared, suggested := e&(isNumber|isText), e&(suggestsNumber|suggestsText); {
	case declared == isNumber:
		return needsNumber
	case declared == isText, r.ServerInfersTypes && (declared != 0 || e&isOpaque != 0):
		return needsText
	case declared != 0:
		return undecidable
	case suggested == suggestsNumber:
		return needsNumber
	case suggested == suggestsText:
		return needsText
	case e&(isDynamic|isJSONText) == 0 && use.isCompared && r.ServerComparesAsNumber:
		return 0
	case suggested != 0, e&(isOpaque|isDynamic|isOrdered) != 0:
		return undecidable
	}
	return 0
}
