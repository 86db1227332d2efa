package semantic

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/sluice/sluice/internal/jsonx"
	"github.com/sluice/sluice/tool"
	"github.com/sluice/sluice/xiwen"
	"github.com/sluice/sluice/xiwen/semantic/internal/calendar"
	"github.com/sluice/sluice/xiwen/semantic/internal/compile"
	"github.com/sluice/sluice/xiwen/semantic/internal/layer"
	"github.com/sluice/sluice/xiwen/semantic/internal/phrase"
	"github.com/sluice/sluice/xiwen/semantic/internal/source"
)

// Metrics compiles a query and runs it. One that the layer cannot answer
// exactly is an invalid-argument error that gives the reason.
func (e *Engine) Metrics(ctx context.Context, q xiwen.MetricQuery) (xiwen.Answer, error) {
	plan, err := e.compiler().Compile(ctx, q)
	if err != nil {
		return xiwen.Answer{}, err
	}
	return e.runPlan(ctx, plan, "Computed ")
}

// SQL returns what [Engine.Metrics] would run. It may still ask the database
// about types, keys and values.
func (e *Engine) SQL(ctx context.Context, q xiwen.MetricQuery) (string, error) {
	plan, err := e.compiler().Compile(ctx, q)
	return plan.SQL, err
}

func (e *Engine) compiler() compile.Compiler {
	return compile.Compiler{Layer: e.layer, Dialect: e.source.Dialect, Database: e.source, Value: e.storedValue, Today: calendar.DayOf(e.now())}
}

// storedValue reads 浙江 as 浙江省, and refuses a value that a synced column
// does not have, since leaving out a misspelt one would leave out nothing.
func (e *Engine) storedValue(ctx context.Context, c *layer.Column, text string) (string, error) {
	if !c.Sync && c.ValueAlias == nil {
		return text, nil
	}
	values, err := e.values.current(ctx)
	if err != nil {
		return "", err
	}
	var alike []string
	for _, v := range values.Lookup(phrase.Key(text)) {
		if v.Column == c {
			alike = append(alike, v.Text)
		}
	}
	if slices.Contains(alike, text) {
		return text, nil
	}
	test, err := e.compiler().Test(ctx, c, xiwen.In, []string{text})
	exists := false
	if err == nil && c.Sync && (len(alike) != 1 || !e.source.Billed()) {
		exists, err = e.source.Exists(ctx, c.Table, test)
	}
	switch {
	case len(alike) == 1 && !exists && !source.IsOutage(err):
		return alike[0], nil
	case err != nil || exists || !c.Sync:
		return text, err
	case alike == nil:
		alike = values.Of[c]
	}
	return "", compile.Refuse("%s has no value %.100q; it has %s", c, text, some(alike, 10))
}

// some lists the first few items.
func some(items []string, n int) string {
	if len(items) == 0 {
		return "none"
	}
	if len(items) > n {
		return strings.Join(items[:n], ", ") + " and " + strconv.Itoa(len(items)-n) + " more"
	}
	return strings.Join(items, ", ")
}

func (e *Engine) runPlan(ctx context.Context, plan compile.Plan, lead string) (xiwen.Answer, error) {
	sql, message := plan.SQL, lead+plan.Reading
	if plan.Limit > 0 {
		sql = plan.Probe
	}
	rows, err := e.source.Query(ctx, sql)
	if err != nil {
		if failure := tool.AsError(err); failure.Code == tool.InvalidArgument || failure.Code == tool.NotFound {
			failure.Hint = "The SQL was written from the layer. If no filter's value is to blame, tell the user to check the layer against its database."
			err = failure
		}
		return xiwen.Answer{}, err
	}
	// Looking afterwards also finds a key that was repeated just as the statement began.
	if err := e.source.Confirm(ctx, plan.Joins); err != nil {
		return xiwen.Answer{}, err
	}
	if rows.Columns = plan.Columns; plan.Limit > 0 && len(rows.Rows) > plan.Limit {
		last, next := rows.Cells(plan.Limit-1), rows.Cells(plan.Limit)
		if !slices.ContainsFunc(plan.Ranked, func(i int) bool { return !bytes.Equal(last[i], next[i]) }) {
			message += " The last place is tied with at least one group that is not shown."
		}
	}
	if plan.Limit > 0 && len(rows.Rows) >= plan.Limit && (len(rows.Rows) > 1 || !bytes.Contains(rows.Rows[0], []byte(jsonx.Mark))) {
		rows.Rows, rows.Truncated = rows.Rows[:plan.Limit], false
	}
	return answerOf(plan.SQL, rows, message), nil
}

// answerOf turns each row into an object, with a number after any name that repeats.
func answerOf(sql string, rows source.Rows, message string) xiwen.Answer {
	names, taken := make([][]byte, len(rows.Columns)), map[string]bool{}
	for i, name := range rows.Columns {
		unique := name
		for n := 2; taken[unique]; n++ {
			unique = name + "_" + strconv.Itoa(n)
		}
		names[i], taken[unique] = jsonx.AppendString(nil, unique), true
	}
	answer := xiwen.Answer{SQL: sql, Rows: make([]json.RawMessage, len(rows.Rows)), Truncated: rows.Truncated, Message: message}
	for i := range rows.Rows {
		answer.Rows[i] = jsonx.Join('{', names, rows.Cells(i))
	}
	return answer
}
