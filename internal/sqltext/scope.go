package sqltext

import "strings"

// scope holds the names that one statement or SELECT defines. All are in lower case.
type scope struct {
	parent  *scope
	sources []*source
	// namedQueries are those of WITH, and aliases those of the select list.
	namedQueries map[string]operand
	aliases      map[string]*typeVariable
	// hasStar says that the select list passes on the columns of the sources.
	hasStar bool
}

// source is an item of a FROM clause, or the target of a write.
type source struct {
	alias string
	// table is empty for a subquery or a named query, whose columns are in query.
	table TableName
	query operand
	// variables has those of the table's columns that the statement uses.
	variables map[columnKey]*typeVariable
}

// columnKey identifies a column by its name, or by its position in an INSERT.
type columnKey struct {
	name     string
	position int
}

// columnReference is one occurrence of a column's name.
type columnReference struct {
	columnKey
	qualifier string
	scope     *scope
	// prefersAlias is true in ORDER BY. Elsewhere a table's column hides an alias.
	prefersAlias bool
	variable     *typeVariable
}

// binding is what a column reference means.
type binding struct {
	// variable is nil if nothing has the name.
	variable *typeVariable
	// isTableColumn says that it is a column of a table or view, of the declared type.
	isTableColumn bool
	declared      evidence
}

// nameResolver binds column references.
type nameResolver struct {
	// listColumns may be nil, and then any table is assumed to have any column.
	listColumns func(TableName) []Column
	tables      map[TableName]map[columnKey]evidence
	stepCount   int
}

// maxResolutionSteps keeps time linear. Past it, names stay unbound.
const maxResolutionSteps = 1 << 20

func (r *nameResolver) bindReference(ref *columnReference) binding {
	// A qualifier that names no source stands for the target of an upsert, as excluded does.
	for _, qualifier := range []string{ref.qualifier, ""} {
		for s := ref.scope; s != nil && r.stepCount < maxResolutionSteps; s = s.parent {
			r.stepCount++
			var alias *typeVariable
			if ref.qualifier == "" {
				alias = s.aliases[ref.name]
			}
			if alias == nil || !ref.prefersAlias {
				if b := r.findInSources(s, qualifier, ref.columnKey, 0); b.variable != nil {
					return b
				}
			}
			if alias != nil {
				return binding{variable: alias}
			}
		}
	}
	return binding{}
}

func (r *nameResolver) findInSources(s *scope, qualifier string, key columnKey, depth int) (fallback binding) {
	for _, src := range s.sources {
		if r.stepCount += 1 + len(src.query.items); r.stepCount > maxResolutionSteps || depth > maxDepth {
			break
		}
		if qualifier != "" && qualifier != src.alias {
			continue
		}
		b := r.findInSource(src, key, depth)
		if b.variable != nil && (r.listColumns != nil || !b.isTableColumn) {
			return b
		} else if fallback.variable == nil {
			fallback = b // which is only assumed
		}
	}
	return fallback
}

func (r *nameResolver) findInSource(src *source, key columnKey, depth int) binding {
	if src.table.Name == "" {
		for _, column := range src.query.items {
			if column.name == key.name {
				return binding{variable: column.variable}
			}
		}
		if inner := src.query.scope; inner != nil && inner.hasStar {
			return r.findInSources(inner, "", key, depth+1)
		}
		if strings.ContainsAny(key.name, "(+-*/") { // an expression with no alias is named by its text
			return binding{variable: &typeVariable{evidence: isDynamic}}
		}
		return binding{}
	}
	if r.listColumns == nil {
		return binding{&typeVariable{evidence: isOpaque}, true, isOpaque}
	}
	declared := r.loadTable(src.table)[key]
	if declared == 0 {
		return binding{}
	}
	if src.variables[key] == nil {
		src.variables[key] = &typeVariable{evidence: declared}
	}
	return binding{src.variables[key], true, declared}
}

func (r *nameResolver) loadTable(table TableName) map[columnKey]evidence {
	if r.tables[table] == nil {
		r.tables[table] = map[columnKey]evidence{}
		for _, c := range r.listColumns(table) {
			e := [...]evidence{UnknownType: isDynamic, NumberType: isNumber, TextType: isText, MixedType: isOpaque}[c.Type]
			r.tables[table][columnKey{name: strings.ToLower(c.Name)}] = e
			r.tables[table][columnKey{position: c.Position}] = e
		}
	}
	return r.tables[table]
}
