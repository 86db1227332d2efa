// Package decoded calls tools for frameworks that have already decoded the
// arguments, with every number as a float64.
package decoded

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/sluice/sluice/tool"
)

// Exact refuses a call with a number that the framework may have rounded. An
// id that is off by one would read, or change, the wrong row.
func Exact(t tool.Tool) tool.Tool {
	return tool.Intercept(func(ctx context.Context, call tool.Call) (tool.Result, error) {
		var args any
		if err := json.Unmarshal(call.Args, &args); err != nil {
			return tool.Result{}, &tool.Error{Code: tool.InvalidArgument, Message: "a number is out of range"}
		}
		if n, found := rounded(args); found {
			return tool.Result{}, &tool.Error{
				Code:    tool.InvalidArgument,
				Message: fmt.Sprintf("nothing ran, because a number near %.6g has more digits than this host keeps", n),
				Hint:    "Send that number as a string.",
			}
		}
		return call.Run(ctx)
	})(t)
}

func rounded(value any) (float64, bool) {
	switch v := value.(type) {
	case float64:
		digits, _, _ := strings.Cut(strconv.FormatFloat(math.Abs(v), 'e', -1, 64), "e")
		return v, math.Abs(v) >= 1<<53 || v != math.Trunc(v) && len(digits) > len("1.23456789012345")
	case map[string]any:
		return rounded(slices.Collect(maps.Values(v)))
	case []any:
		for _, item := range v {
			if n, found := rounded(item); found {
				return n, true
			}
		}
	}
	return 0, false
}
