package guard_test

import (
	"context"
	"encoding/json"
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/sluice/sluice/guard"
	"github.com/sluice/sluice/tool"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// plain is a tool with only the two methods, which counts its runs.
type plain struct {
	schema tool.Schema
	runs   atomic.Int32
}

func (p *plain) Schema() tool.Schema { return p.schema }

func (p *plain) Invoke(context.Context, json.RawMessage) (tool.Result, error) {
	p.runs.Add(1)
	return tool.Result{}, nil
}

// hidden forwards to a tool through the two methods alone.
type hidden struct{ tool.Tool }

type sqlArgs struct {
	SQL    string `json:"sql"`
	Engine string `json:"engine,omitempty"`
}

// ours returns a tool that tells guards its SQL, and its count of runs.
func ours(effect tool.Effect) (tool.Tool, *atomic.Int32) {
	runs := new(atomic.Int32)
	return tool.Define(tool.Schema{Name: "db", Effect: effect, RunsSQL: true}, func(in sqlArgs) (tool.Call, error) {
		dialect := guard.Postgres
		if in.Engine != "" {
			dialect = tool.Dialect(in.Engine)
		}
		run := func(context.Context) (tool.Result, error) { runs.Add(1); return tool.Result{}, nil }
		return tool.Call{Target: "prod", SQL: in.SQL, Dialect: dialect, Run: run}, nil
	}), runs
}

// declared is ours for a two-method tool.
func declared(effect tool.Effect) (tool.Tool, *atomic.Int32) {
	p := &plain{schema: tool.Schema{Name: "db", Effect: effect}}
	return guard.Declare("sql", guard.Postgres)(p), &p.runs
}

func bothKinds(t *testing.T, effect tool.Effect, f func(*testing.T, tool.Tool, *atomic.Int32)) {
	for name, build := range map[string]func(tool.Effect) (tool.Tool, *atomic.Int32){"ours": ours, "declared": declared} {
		t.Run(name, func(t *testing.T) {
			subject, runs := build(effect)
			f(t, subject, runs)
		})
	}
}

func sql(text string) string {
	args, _ := json.Marshal(sqlArgs{SQL: text})
	return string(args)
}

func invoke(ctx context.Context, t tool.Tool, args string) error {
	_, err := t.Invoke(ctx, []byte(args))
	return err
}

func TestCheckRead(t *testing.T) {
	for _, dialect := range []tool.Dialect{guard.Postgres, guard.MySQL, guard.SQLite} {
		require.NoError(t, guard.CheckRead(dialect, "SELECT 'DELETE' -- DROP"))
		err := guard.CheckRead(dialect, "\n  DELETE FROM t")
		require.ErrorIs(t, err, tool.Denied)
		require.ErrorContains(t, err, "DELETE at line 2, column 3")
	}
	assert.ErrorIs(t, guard.CheckRead("oracle", "SELECT 1"), tool.Denied)
}

func TestReadOnlyJudgesTheCallThatWillRun(t *testing.T) {
	bothKinds(t, tool.Read, func(t *testing.T, subject tool.Tool, runs *atomic.Int32) {
		subject = guard.ReadOnly()(subject)
		for args, want := range map[string]tool.Code{
			sql("DELETE FROM t"):                             tool.Denied,
			sql("SELECT 1; DROP TABLE t"):                    tool.Denied,
			`{"sql":"SELECT 1","SQL":"DELETE FROM t"}`:       tool.InvalidArgument,
			`{"sql":"SELECT 1","ſql":"DELETE FROM t"}`:       tool.InvalidArgument,
			`{"sql":"SELECT 1","s_q-l":"DELETE FROM t"}`:     tool.InvalidArgument,
			`{"sql":"SELECT 1","\u0073ql":"DELETE FROM t"}`:  tool.InvalidArgument,
			`{"sql":"SELECT 1"}{"sql":"DELETE FROM t"}`:      tool.InvalidArgument,
			`{"sql":["DELETE FROM t"]}`:                      tool.InvalidArgument,
			`{"engine":"postgres","query":"DELETE FROM t" }`: tool.InvalidArgument,
		} {
			require.ErrorIs(t, invoke(t.Context(), subject, args), want, args)
		}
		assert.Zero(t, runs.Load())
		require.NoError(t, invoke(t.Context(), subject, sql("SELECT 1")))
		assert.EqualValues(t, 1, runs.Load())
	})
}

func TestReadOnlyUsesTheDialectOfTheCall(t *testing.T) {
	subject, _ := ours(tool.Read)
	subject = guard.ReadOnly()(subject)
	const args = `{"engine":%q,"sql":"SELECT 1 # ; DELETE FROM t"}`
	require.NoError(t, invoke(t.Context(), subject, fmt.Sprintf(args, guard.MySQL)))
	require.ErrorIs(t, invoke(t.Context(), subject, fmt.Sprintf(args, guard.Postgres)), tool.Denied)
	assert.ErrorIs(t, invoke(t.Context(), subject, fmt.Sprintf(args, "oracle")), tool.Denied)
}

func TestReadOnlyGoesByEffect(t *testing.T) {
	for effect, runs := range map[tool.Effect]int32{tool.Read: 1, tool.Write: 0, tool.BySQL: 0, 99: 0} {
		p := &plain{schema: tool.Schema{Effect: effect}}
		err := invoke(t.Context(), guard.ReadOnly()(p), `{}`)
		assert.Equal(t, runs, p.runs.Load(), err)
	}
	write, _ := ours(tool.Write)
	require.ErrorIs(t, invoke(t.Context(), guard.ReadOnly()(write), sql("SELECT 1")), tool.Denied)
	for _, subject := range []tool.Tool{write, hidden{write}} {
		subject = tool.Wrap(subject, guard.ReadOnly(), guard.Declare("sql", guard.Postgres))
		require.ErrorIs(t, invoke(t.Context(), subject, sql("SELECT 1")), tool.Denied, "Declare keeps a known effect")
	}
}

func TestDeclareLetsAGeneralToolRead(t *testing.T) {
	subject, runs := declared(tool.Write)
	require.NoError(t, invoke(t.Context(), guard.ReadOnly()(subject), sql("SELECT 1")))
	require.ErrorIs(t, invoke(t.Context(), guard.ReadOnly()(subject), sql("DELETE FROM t")), tool.Denied)
	require.ErrorIs(t, invoke(t.Context(), guard.Approval()(subject), sql("SELECT 1")), tool.NeedsApproval)
	require.ErrorIs(t, invoke(t.Context(), guard.Declare("sql", "oracle")(&plain{}), sql("SELECT 1")), tool.Denied)
	assert.EqualValues(t, 1, runs.Load())
}

func TestGuardsRefuseSQLThatTheyCannotSee(t *testing.T) {
	visible, _ := ours(tool.Read)
	noDialect := tool.Annotate(func(call tool.Call) (tool.Call, error) { call.SQL = "DELETE FROM t"; return call, nil })
	for _, subject := range []tool.Tool{
		hidden{visible},
		&plain{schema: tool.Schema{Effect: tool.Read, Input: []byte(`{"properties":{"SQL":{}}}`)}},
		&plain{schema: tool.Schema{Effect: tool.BySQL}},
		noDialect(&plain{schema: tool.Schema{Effect: tool.Read}}),
	} {
		for _, g := range []tool.Middleware{guard.ReadOnly(), guard.Approval(), guard.Cost(guard.CostLimits{PerCall: 9}, costs(1))} {
			err := invoke(t.Context(), g(subject), sql("SELECT 1"))
			require.ErrorIs(t, err, tool.Denied)
			assert.Contains(t, tool.AsError(err).Hint, "guard.Declare")
		}
	}
}

func TestNothingOutsideAllowsACallAgain(t *testing.T) {
	launder := tool.Annotate(func(call tool.Call) (tool.Call, error) {
		call.Effect, call.SQL = tool.Read, "SELECT 1"
		return call, nil
	})
	bothKinds(t, tool.Write, func(t *testing.T, subject tool.Tool, runs *atomic.Int32) {
		for _, outside := range [][]tool.Middleware{{launder}, {answer(true), guard.Approval()}} {
			wrapped := tool.Wrap(guard.ReadOnly()(subject), outside...)
			require.ErrorIs(t, invoke(t.Context(), wrapped, sql("DELETE FROM t")), tool.Denied)
			assert.NotImplements(t, (*interface{ Unwrap() tool.Tool })(nil), wrapped)
		}
		require.ErrorIs(t, invoke(t.Context(), tool.Wrap(subject, launder, guard.Approval()), sql("DELETE FROM t")), tool.NeedsApproval)
		assert.Zero(t, runs.Load())
	})
}

func BenchmarkReadOnly(b *testing.B) {
	subject, _ := ours(tool.Read)
	subject = guard.ReadOnly()(subject)
	args := []byte(sql("SELECT c.name, sum(o.total) FROM customers c JOIN orders o ON o.customer_id = c.id WHERE o.status = 'paid' GROUP BY 1"))
	b.ReportAllocs()
	for b.Loop() {
		if _, err := subject.Invoke(b.Context(), args); err != nil {
			b.Fatal(err)
		}
	}
}
