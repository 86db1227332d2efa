package tool_test

import (
	"bytes"
	"context"
	"encoding/json"
	"log/slog"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/guard"
	"github.com/sluice/sluice/tool"
)

type statement struct {
	SQL    string   `json:"sql"`
	Params []string `json:"params,omitempty"`
}

func sqlTool(name string, effect tool.Effect) tool.Tool {
	return tool.Define(tool.Schema{Name: name, Effect: effect}, func(in statement) (tool.Call, error) {
		return tool.Call{Target: "shop", SQL: in.SQL, Dialect: guard.Postgres, Run: func(context.Context) (tool.Result, error) {
			switch {
			case strings.Contains(in.SQL, "broken"):
				return tool.Result{}, &tool.Error{Code: tool.Failed, Message: "the key private exists"}
			case effect == tool.Read:
				return tool.Result{Rows: []json.RawMessage{[]byte(`["private"]`)}, Truncated: true}, nil
			}
			return tool.Result{Body: []byte(`{"changes":3}`)}, nil
		}}, nil
	})
}

var shop = tool.Set{tool.Wrap(sqlTool("read", tool.Read), guard.ReadOnly()), tool.Wrap(sqlTool("write", tool.Write), guard.Approval())}

// audited returns audit middleware that writes its records, without times, to a buffer.
func audited(opts *tool.AuditOptions) (tool.Middleware, *bytes.Buffer) {
	var log bytes.Buffer
	return tool.Audit(slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{ReplaceAttr: withoutTimes})), opts), &log
}

func withoutTimes(_ []string, a slog.Attr) slog.Attr {
	if a.Key == slog.TimeKey || a.Key == "duration" {
		return slog.Attr{}
	}
	return a
}

func TestAuditRecordsEachKindOfEnd(t *testing.T) {
	for _, c := range []struct{ name, args, want string }{
		{"read", `{"sql":"SELECT $1","params":["private"]}`, `INFO msg="tool call" tool=read target=shop sql="SELECT $1" decision=allowed rows=1 truncated=true`},
		{"read", `{"sql":"TABLE broken"}`, `WARN msg="tool call" tool=read target=shop sql="TABLE broken" decision=allowed error=failed`},
		{"read", `{"sql":"DROP TABLE t"}`, `WARN msg="tool call" tool=read target=shop sql="DROP TABLE t" decision=refused error=denied`},
		{"read", `{"sql":"SELECT 1","x":"private"}`, `WARN msg="tool call" tool=read sql="SELECT 1" decision=refused error=invalid_argument`},
		{"read", `private`, `WARN msg="tool call" tool=read decision=refused error=invalid_argument`},
		{"write", `{"sql":"ALTER ROLE a PASSWORD 'private'"}`, `INFO msg="tool call" tool=write target=shop sql="ALTER ROLE a PASSWORD [redacted] (ALTER ROLE)" decision=pending error=needs_approval`},
	} {
		audit, log := audited(nil)
		want, _ := tool.Render(shop.Invoke(t.Context(), c.name, []byte(c.args)))
		got, _ := tool.Render(shop.With(audit).Invoke(t.Context(), c.name, []byte(c.args)))
		assert.Equal(t, want, got)
		assert.Equal(t, "level="+c.want+"\n", log.String())
	}
}

func TestAuditRecordsAnswersOnEitherSideOfAsk(t *testing.T) {
	for answer, want := range map[bool]string{true: "decision=approved changes=3", false: "decision=declined error=denied"} {
		outer, outerLog := audited(nil)
		inner, innerLog := audited(nil)
		ask := guard.Ask(func(context.Context, *guard.Request) (bool, error) { return answer, nil })
		_, err := shop.With(outer, ask, inner).Invoke(t.Context(), "write", []byte(`{"sql":"DELETE FROM t"}`))
		assert.Equal(t, answer, err == nil)
		assert.Regexp(t, `^.* sql="DELETE FROM t" `+want+`\n$`, outerLog.String())
		assert.Regexp(t, `^.* decision=pending .*\n.* sql="DELETE FROM t" `+want+`\n$`, innerLog.String())
	}
}

func TestAuditLogsValuesOnRequest(t *testing.T) {
	audit, log := audited(&tool.AuditOptions{Values: true})
	_, err := shop.With(audit).Invoke(t.Context(), "read", []byte(`{"sql":"TABLE broken","params":["7"]}`))
	require.Error(t, err)
	assert.Contains(t, log.String(), `\"params\":[\"7\"]}" message="the key private exists"`)
}

func TestRejectedCallsReachOnlyObservers(t *testing.T) {
	outer, outerLog := audited(nil)
	inner, innerLog := audited(nil)
	never := tool.Intercept(func(context.Context, tool.Call) (tool.Result, error) { panic("intercepted") })
	wrapped := tool.Wrap(shop[1], never, outer, never, guard.Declare("sql", guard.Postgres), inner)
	_, err := wrapped.Invoke(t.Context(), []byte(`{}`))
	require.ErrorIs(t, err, tool.InvalidArgument)
	_, err = tool.Prepare(wrapped, []byte(`{}`))
	require.ErrorIs(t, err, tool.InvalidArgument)
	assert.Equal(t, 2, strings.Count(outerLog.String(), "decision=refused"))
	assert.Equal(t, outerLog.String(), innerLog.String())
}

func BenchmarkAudit(b *testing.B) {
	audit, log := audited(nil)
	for name, tools := range map[string]tool.Set{"without": shop, "with": shop.With(audit)} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				log.Reset()
				_, _ = tools.Invoke(b.Context(), "read", []byte(`{"sql":"SELECT a FROM t WHERE id = 1"}`))
			}
		})
	}
}
