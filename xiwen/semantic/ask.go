package semantic

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sluice/sluice/internal/lazy"
	"github.com/sluice/sluice/tool"
	"github.com/sluice/sluice/xiwen"
	"github.com/sluice/sluice/xiwen/semantic/internal/calendar"
	"github.com/sluice/sluice/xiwen/semantic/internal/compile"
	"github.com/sluice/sluice/xiwen/semantic/internal/layer"
	"github.com/sluice/sluice/xiwen/semantic/internal/parse"
	"github.com/sluice/sluice/xiwen/semantic/internal/phrase"
)

// maxQuestion is Xiwen's limit, in code points.
const maxQuestion = 4000

var smallTalk = lazy.Regexp(`^(你好|您好|嗨|在吗|谢谢|谢谢你|多谢|帮助|你是谁|你能做什么|你可以做什么|hi|hello|hey|thanks|thank you|help|what can you do|what can i ask)$`)

// Ask answers a question, or says why it will not. Report may be nil.
func (e *Engine) Ask(ctx context.Context, question string, report func(xiwen.Step)) (xiwen.Answer, error) {
	if utf8.RuneCountInString(question) > maxQuestion {
		return xiwen.Answer{}, &tool.Error{Code: tool.TooLarge, Message: fmt.Sprintf("the question is over %d characters", maxQuestion), Hint: "Ask one short question."}
	}
	key := layer.QuestionKey(question)
	if v, ok := e.verified[key]; ok {
		return step(report, "run SQL", func() (xiwen.Answer, error) {
			return e.runSQL(ctx, v.SQL, fmt.Sprintf("Read as the verified question %q.", v.Questions[0]))
		})
	}
	if smallTalk().MatchString(key) {
		return xiwen.Answer{Message: e.menu(question, nil)}, nil
	}
	plan, err := step(report, "read the question", func() (compile.Plan, error) { return e.understand(ctx, question) })
	var answer xiwen.Answer
	if err == nil {
		answer, err = step(report, "run SQL", func() (xiwen.Answer, error) { return e.runPlan(ctx, plan, "Read as ") })
	}
	if !errors.Is(err, compile.Refusal{}) {
		return answer, err
	}
	reason := tool.AsError(err).Message
	if e.model != nil {
		answer, err := e.consult(ctx, question, reason, report)
		if !errors.Is(err, compile.Refusal{}) {
			return answer, err
		}
		reason += ". " + tool.AsError(err).Message
	}
	values, _ := e.values.current(ctx)
	parts := slices.Concat([]string{"Not answered: " + strings.TrimSuffix(reason, ".") + "."}, values.notes())
	return xiwen.Answer{Message: strings.Join(append(parts, e.menu(question, values)), " ")}, nil
}

// step reports the start and the outcome of f.
func step[T any](report func(xiwen.Step), name string, f func() (T, error)) (T, error) {
	if report == nil {
		return f()
	}
	report(xiwen.Step{Name: name, Status: xiwen.Running})
	result, err := f()
	status := xiwen.Succeeded
	if err != nil {
		status = xiwen.Failed
	}
	report(xiwen.Step{Name: name, Status: status})
	return result, err
}

// understand is the rules and the compiler. Declining is a [compile.Refusal].
func (e *Engine) understand(ctx context.Context, question string) (compile.Plan, error) {
	values, err := e.values.current(ctx)
	if err != nil {
		return compile.Plan{}, err
	}
	parser := parse.Parser{Names: e.names(), Values: values.Values, Today: calendar.DayOf(e.now())}
	parser.Kind = func(c *layer.Column) compile.Kind {
		kind, _ := e.source.Kind(ctx, c) // an outage will show when the question's own SQL runs
		return kind
	}
	q, declined := parser.Parse(question)
	if declined != nil && declined.Unknown {
		if fresh := e.values.afterMiss(ctx, values); fresh.Values != values.Values {
			parser.Values = fresh.Values
			q, declined = parser.Parse(question)
		}
	}
	if declined != nil {
		return compile.Plan{}, compile.Refuse("%s", declined.Reason)
	}
	return e.compiler().Compile(ctx, q)
}

func (e *Engine) runSQL(ctx context.Context, sql, message string) (xiwen.Answer, error) {
	rows, err := e.source.Query(ctx, sql)
	if err != nil {
		return xiwen.Answer{}, err
	}
	return answerOf(sql, rows, message), nil
}

// menu says what can be asked, under the names that are in the question's language.
func (e *Engine) menu(question string, values *snapshot) string {
	const shown = 12
	chinese := strings.ContainsFunc(question, func(r rune) bool { return phrase.IsHan(string(r)) })
	nameOf := func(entry layer.Entry) string {
		names := entry.Names()
		return names[max(slices.IndexFunc(names, func(name string) bool { return phrase.IsHan(name) == chinese && name != "name" }), 0)]
	}
	metrics := slices.Clone(e.layer.Metrics)
	if len(metrics) > shown && values != nil {
		for _, near := range slices.Backward(values.index().Search(question, nil, 3, 30).Metrics) {
			m := e.layer.MetricsCalled(near.Name)[0]
			metrics = slices.Insert(slices.DeleteFunc(metrics, func(other *layer.Metric) bool { return other == m }), 0, m)
		}
	}
	metrics = slices.DeleteFunc(metrics, func(m *layer.Metric) bool { return m.Formula == nil })
	var text string
	if len(metrics) == 0 {
		text = "No metric in the layer has an expr, so none can be computed without a model."
	} else {
		var names, groups []string
		for _, m := range metrics {
			names = append(names, nameOf(m.Entry))
		}
		reach := layer.ReachOf(metrics[:1])
		for _, t := range e.layer.Tables {
			for _, c := range t.Columns {
				if reach[t] && c.Role == layer.Dimension && c != t.Time && !slices.Contains(groups, nameOf(c.Entry)) {
					groups = append(groups, nameOf(c.Entry))
				}
			}
		}
		text = fmt.Sprintf("You can ask for a metric, by a dimension, for some values or dates. Metrics: %s. Dimensions: %s.", some(names, shown), some(groups, shown))
	}
	if v := e.layer.Verified; len(v) > 0 {
		text += fmt.Sprintf(" Verified questions, such as %q, can be asked as they are.", v[0].Questions[0])
	}
	return text
}
