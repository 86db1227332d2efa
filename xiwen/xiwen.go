// Package xiwen lets a model ask business questions of a semantic layer, with
// the tool xiwen_query.
//
// A [Provider] answers them. Package remote calls a Xiwen service, and package
// semantic is an engine in the same process, which adds the tools xiwen_context
// and xiwen_metrics. Package server puts either behind Xiwen's HTTP protocol.
package xiwen

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/sluice/sluice/bound"
	"github.com/sluice/sluice/internal/setting"
	"github.com/sluice/sluice/tool"
)

// Tools returns xiwen_query and, for a provider that is [Semantic],
// xiwen_context and xiwen_metrics. Nothing is contacted until a call needs it.
func Tools(p Provider, options *Options) (tool.Set, error) {
	o, err := options.withDefaults()
	if err != nil {
		return nil, err
	}
	if p == nil {
		return nil, errors.New("there is no provider")
	}
	tools := tool.Set{o.queryTool(p)}
	if s, ok := p.(Semantic); ok {
		tools = append(tools, tool.Wrap(contextTool(s), bound.Chars(o.MaxResultChars)), o.metricsTool(s))
	}
	return tools.With(nameDeadline(o.Timeout), bound.Timeout(o.Timeout)), nil
}

// nameDeadline tells the caller's cancellation from the tools' own deadline,
// whatever error the provider made of either.
func nameDeadline(limit time.Duration) tool.Middleware {
	return tool.Intercept(func(ctx context.Context, call tool.Call) (tool.Result, error) {
		start := time.Now()
		result, err := call.Run(ctx)
		switch {
		case err == nil:
			return result, nil
		case ctx.Err() != nil:
			return tool.Result{}, tool.AsError(ctx.Err())
		case time.Since(start) >= limit:
			return tool.Result{}, &tool.Error{
				Code:    tool.Timeout,
				Message: fmt.Sprintf("the Xiwen query timed out after %d ms", limit.Milliseconds()),
				Hint:    "Ask about a shorter period or fewer groups, or try again later.",
				Err:     err,
			}
		default:
			return tool.Result{}, err
		}
	})
}

type queryArgs struct {
	Query string `json:"query" jsonschema:"One complete business question in Chinese or English, such as 统计 2025 年各地区的销售总额."`
}

func (o Options) queryTool(p Provider) tool.Tool {
	return tool.New(tool.Schema{
		Name: "xiwen_query",
		Description: "Answer a business question about metrics, dimensions and dates from a curated semantic layer, and get the SQL and its rows. " +
			"Earlier questions are not remembered. Read message: when sql is null, nothing was run and it says why. " +
			"If truncated is true, ask a narrower question.",
		Output: tool.OutputOf[shape](),
		Effect: tool.Read,
	}, func(ctx context.Context, in queryArgs) (tool.Result, error) {
		question, err := trimmed(in.Query)
		if err != nil {
			return tool.Result{}, err
		}
		var steps summary
		answer, err := p.Ask(o.budget(ctx), question, func(s Step) {
			if o.IncludeProgressSummary {
				steps.add(s)
			}
			tool.Report(ctx, tool.Progress{Message: s.String()})
		})
		if err != nil {
			return tool.Result{}, err
		}
		if text := steps.String(); text != "" && answer.SQL != "" {
			answer.Message = strings.TrimPrefix(answer.Message+"\n"+text, "\n")
		}
		return o.result(answer), nil
	})
}

func (o Options) metricsTool(s Semantic) tool.Tool {
	return tool.New(tool.Schema{
		Name: "xiwen_metrics",
		Description: "Compute metrics of the semantic layer by dimensions, filters and dates. The SQL is written for you, so that no row counts twice. " +
			"Use it when xiwen_query does not understand a question, with names from xiwen_context.",
		Output: tool.OutputOf[shape](),
		Effect: tool.Read,
	}, func(ctx context.Context, q MetricQuery) (tool.Result, error) {
		answer, err := s.Metrics(o.budget(ctx), q)
		if err != nil {
			return tool.Result{}, err
		}
		return o.result(answer), nil
	})
}

func contextTool(s Semantic) tool.Tool {
	return tool.New(tool.Schema{
		Name:        "xiwen_context",
		Description: "Find the tables, columns, metrics, stored values and joins of the semantic layer that bear on a question, the best first.",
		Effect:      tool.Read,
	}, func(ctx context.Context, r Recall) (found Context, err error) {
		if r.Query, err = trimmed(r.Query); err != nil {
			return Context{}, err
		}
		if err := cmp.Or(
			setting.InRange("maxTables", int64(cmp.Or(r.MaxTables, 1)), 1, 100),
			setting.InRange("maxColumns", int64(cmp.Or(r.MaxColumns, 1)), 1, 1000),
		); err != nil {
			return Context{}, &tool.Error{Code: tool.InvalidArgument, Message: err.Error()}
		}
		return s.Recall(ctx, r)
	})
}

func trimmed(query string) (string, error) {
	if query = strings.TrimSpace(query); query == "" {
		return "", &tool.Error{Code: tool.InvalidArgument, Message: `argument "query" must not be empty`}
	}
	return query, nil
}
