package guard

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/sluice/sluice/internal/jsonx"
	"github.com/sluice/sluice/tool"
)

// Declare shows guards the SQL of someone else's tool: the string in the named
// argument. Put it inside the guards that need it.
//
// A tool that can write becomes [tool.BySQL]: [ReadOnly] lets its reads pass,
// and [Approval] still asks about every call. Keys that a lenient decoder
// could take for the argument, such as "SQL" beside "sql", are refused.
func Declare(argument string, dialect tool.Dialect) tool.Middleware {
	return func(t tool.Tool) tool.Tool {
		// A tool that knows its own effect on SQL keeps it.
		bySQL := t.Schema().Effect == tool.Write && !t.Schema().RunsSQL
		return tool.Annotate(func(call tool.Call) (tool.Call, error) {
			if call.Dialect != "" {
				return call, nil
			}
			if _, err := lookUp(dialect); err != nil {
				return call, err
			}
			sql, err := stringArgument(call.Args, argument)
			call.SQL, call.Dialect = sql, dialect
			if bySQL {
				call.Effect = tool.BySQL
			}
			return call, err
		})(t)
	}
}

var withoutSeparators = strings.NewReplacer("_", "", "-", "")

func stringArgument(args json.RawMessage, argument string) (string, error) {
	names, values, err := jsonx.Split(args)
	if err != nil {
		return "", err
	}
	var text *string
	for i := range names {
		name, _ := jsonx.Unquote(names[i])
		if name == argument {
			if s, ok := jsonx.Unquote(values[i]); ok {
				text = &s
			}
		} else if strings.EqualFold(withoutSeparators.Replace(name), withoutSeparators.Replace(argument)) {
			return "", &tool.Error{
				Code:    tool.InvalidArgument,
				Message: fmt.Sprintf("argument %.100q could be taken for %q", name, argument),
				Hint:    fmt.Sprintf("Give the SQL once, in %q.", argument),
			}
		}
	}
	if text == nil {
		return "", &tool.Error{Code: tool.InvalidArgument, Message: fmt.Sprintf("argument %q must be a string of SQL", argument)}
	}
	return *text, nil
}
