package dbsql

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/lazy"
	"github.com/sluice/sluice/internal/sqltext"
	"github.com/sluice/sluice/sqlx"
	"github.com/sluice/sluice/tool"
)

// numeral captures the sign, the integer digits without leading zeros, the fraction and the exponent.
var numeral = lazy.Regexp(`^(?:\+|(-))?0*(\d*)(\.\d*)?([eE][-+]?\d+)?$`)

// codeSpelling matches the start of a numeral that is likelier a postcode or a telephone number.
var codeSpelling = lazy.Regexp(`^(-?0\d|\+)`)

// ParseNumeral returns an SQL numeric literal, such as +007.5, as a JSON number.
func ParseNumeral(text string) (number string, ok bool) {
	match := numeral().FindStringSubmatch(text)
	if match == nil || !strings.ContainsAny(strings.TrimSuffix(text, match[4]), "0123456789") {
		return "", false
	}
	if match[2] == "" {
		match[2] = "0"
	}
	if match[3] == "." {
		match[3] = ".0"
	}
	return strings.Join(match[1:], ""), true
}

// ParamTyper gives each untyped string the type that its literal would need.
type ParamTyper struct {
	Dialect *sqltext.Dialect
	// ListColumns returns the columns of a table or view, and none if there is no
	// such table. If it is nil, the server itself types a string by the operand beside it.
	ListColumns func(sqltext.TableName) ([]sqltext.Column, error)
	// ComparesAsFloat says that the server converts text to a float to compare it with a number.
	ComparesAsFloat bool
	// NumberCast and TextCast are the types that a hint offers for CAST.
	NumberCast, TextCast string
}

// maxFloatDigits is how many decimal digits always survive conversion to a float64.
const maxFloatDigits = 15

// Resolve returns params, in which an untyped string that spells a number or a
// boolean has become one if sql needs that. It fails if the type is undecidable.
func (t ParamTyper) Resolve(sql string, params []sqlx.Param) (_ []sqlx.Param, err error) {
	options := sqltext.InferenceOptions{
		Slots: make([]bool, len(params)), TextSlots: make([]bool, len(params)),
		ServerInfersTypes: t.ListColumns == nil, ServerComparesAsNumber: t.ComparesAsFloat,
	}
	typed := slices.Clone(params)
	for i, p := range params {
		if !p.Untyped {
			continue
		}
		if number, ok := ParseNumeral(p.Text); ok {
			options.Slots[i], typed[i] = true, sqlx.Param{Kind: sqlx.NumberParam, Text: number}
			options.TextSlots[i] = codeSpelling().MatchString(p.Text)
			options.ServerComparesAsNumber = options.ServerComparesAsNumber && len(number) <= maxFloatDigits
		} else if word := strings.ToLower(p.Text); (word == "true" || word == "false") && !options.ServerInfersTypes {
			options.Slots[i], typed[i] = true, sqlx.Param{Kind: sqlx.BoolParam, Text: word}
			options.ServerComparesAsNumber = false
		}
	}
	if !slices.Contains(options.Slots, true) {
		return params, nil
	}
	options.ListColumns = func(table sqltext.TableName) (columns []sqltext.Column) {
		if err == nil {
			columns, err = t.ListColumns(table)
		}
		return columns
	}
	types := t.Dialect.InferParamTypes(sql, options)
	if err != nil {
		return nil, err
	}
	for i, valueType := range types {
		switch valueType {
		case sqltext.NumberType:
		case sqltext.UnknownType:
			return nil, t.newUndecidableError(typed[i])
		default:
			typed[i] = params[i]
		}
	}
	return typed, nil
}

func (t ParamTyper) newUndecidableError(p sqlx.Param) error {
	kind, advice := "a number", fmt.Sprintf("write its placeholder as CAST(placeholder AS %s)", t.NumberCast)
	if p.Kind == sqlx.BoolParam {
		kind, advice = "a boolean", "write TRUE or FALSE in the SQL"
	}
	return &sqlx.Error{
		Code:    tool.InvalidArgument,
		Message: fmt.Sprintf("the parameter %.100q could be %s or text, and the statement does not show which", p.Text, kind),
		Hint:    fmt.Sprintf("For %s, %s, or send it without quotes. For text, write CAST(placeholder AS %s).", kind, advice, t.TextCast),
	}
}
