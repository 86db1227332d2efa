package compile

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/sluice/sluice/xiwen"
	"github.com/sluice/sluice/xiwen/semantic/internal/dialect"
	"github.com/sluice/sluice/xiwen/semantic/internal/layer"
)

var operators = map[xiwen.Operator]struct {
	sql, words  string
	least, most int
}{
	xiwen.In: {"IN", "is", 1, maxValues}, xiwen.NotIn: {"NOT IN", "is not", 1, maxValues},
	xiwen.Greater: {">", ">", 1, 1}, xiwen.AtLeast: {">=", ">=", 1, 1}, xiwen.Less: {"<", "<", 1, 1}, xiwen.AtMost: {"<=", "<=", 1, 1},
	xiwen.Contains: {"", "contains", 1, 1}, xiwen.IsNull: {"IS NULL", "is null", 0, 0}, xiwen.NotNull: {"IS NOT NULL", "is not null", 0, 0},
}

// condition selects rows before they are aggregated.
type condition struct {
	column     *layer.Column
	sql, words string
	// valued says that it names values, as a test for null does not.
	valued bool
}

// threshold selects groups by an output.
type threshold struct {
	output int
	// test follows the output's value, in SQL and in words alike.
	test string
}

func (r *request) addThreshold(output int, operator xiwen.Operator, values []string) error {
	if operator == xiwen.Contains || slices.ContainsFunc(values, func(v string) bool { return !dialect.IsNumber(v) }) {
		return Refuse("%s can be compared only with numbers", r.outputs[output].name)
	}
	operand := strings.Join(values, ", ")
	if operator == xiwen.In || operator == xiwen.NotIn {
		operand = "(" + operand + ")"
	}
	r.thresholds = append(r.thresholds, threshold{output, strings.TrimSpace(operators[operator].sql + " " + operand)})
	return nil
}

func (r *request) addCondition(ctx context.Context, c *layer.Column, operator xiwen.Operator, values []string) error {
	listed := operator == xiwen.In || operator == xiwen.NotIn
	if listed && r.Value != nil {
		for i, v := range values {
			var err error
			if values[i], err = r.Value(ctx, c, v); err != nil {
				return err
			}
		}
	}
	sql, err := r.Test(ctx, c, operator, values)
	words := strings.TrimSpace(c.String() + " " + operators[operator].words + " " + strings.Join(values, " or "))
	r.conditions = append(r.conditions, condition{c, sql, words, len(values) > 0})
	return err
}

// Test writes a condition on a column, with each value in the form that its type needs.
func (c Compiler) Test(ctx context.Context, column *layer.Column, operator xiwen.Operator, values []string) (string, error) {
	name, op := c.Dialect.Column(column), operators[operator].sql
	switch {
	case len(values) == 0:
		return name + " " + op, nil
	case operator == xiwen.Contains:
		return c.Dialect.Contains(name, values[0]), nil
	}
	kind, err := c.Database.Kind(ctx, column)
	if err != nil {
		return "", err
	}
	listed := operator == xiwen.In || operator == xiwen.NotIn
	var test string
	if kind == Temporal || column.Dated {
		if test, err = c.dateTest(ctx, column, operator, values); err != nil {
			return "", err
		}
	} else {
		single, err := c.Database.Single(ctx, column)
		if err != nil {
			return "", err
		}
		var literals []string
		for _, v := range values {
			forms := c.literals(kind, v)
			if forms == nil || kind == Number && !listed && !dialect.IsNumber(v) {
				return "", Refuse("%.100q is not a value of the type of %s", v, column)
			}
			if single && dialect.IsNumber(v) {
				forms[0] = "CAST(" + v + " AS " + c.Dialect.Single() + ")" // a stored 4.1 is less than the exact one
			}
			if !listed {
				return name + " " + op + " " + forms[0], nil
			}
			literals = append(literals, forms...)
		}
		if test = name + " IN (" + strings.Join(literals, ", ") + ")"; len(literals) == 1 {
			test = name + " = " + literals[0]
		}
	}
	if operator == xiwen.NotIn {
		return "(NOT (" + test + ") OR " + name + " IS NULL)", nil
	}
	return test, nil
}

// literals returns the ways in which a column may store a value, or nil if it cannot.
func (c Compiler) literals(kind Kind, v string) []string {
	truth, err := strconv.ParseBool(v)
	isTruth, isNumber := err == nil && len(v) > 1, dialect.IsNumber(v)
	switch {
	case kind == Boolean && err == nil && c.Dialect == dialect.SQLite:
		return []string{strings.ToUpper(strconv.FormatBool(truth)), c.Dialect.String(v)}
	case kind == Boolean && err == nil, kind == Number && isTruth && c.Dialect != dialect.Postgres:
		return []string{strings.ToUpper(strconv.FormatBool(truth))}
	case kind == Number && isNumber:
		return []string{v}
	case (kind == Number || kind == Boolean) && c.Dialect != dialect.SQLite:
		return nil // MySQL would read it as zero
	case kind == Untyped && isNumber && c.Dialect == dialect.SQLite:
		return []string{v, c.Dialect.String(v)}
	default:
		return []string{c.Dialect.String(v)}
	}
}
