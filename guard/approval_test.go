package guard_test

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/bound"
	"github.com/sluice/sluice/guard"
	"github.com/sluice/sluice/tool"
)

var update = sql("UPDATE t SET a = 1 WHERE id = 1")

func answer(yes bool) tool.Middleware {
	return guard.Ask(func(context.Context, *guard.Request) (bool, error) { return yes, nil })
}

func requestFor(t *testing.T, subject tool.Tool, args string) *guard.Request {
	t.Helper()
	err := invoke(t.Context(), subject, args)
	require.ErrorIs(t, err, tool.NeedsApproval)
	request, ok := errors.AsType[*guard.Request](err)
	require.True(t, ok)
	return request
}

func TestGrantIsForExactlyOneCall(t *testing.T) {
	bothKinds(t, tool.Write, func(t *testing.T, bare tool.Tool, runs *atomic.Int32) {
		approval := guard.Approval()
		subject, namesake := approval(bare), approval(bare)
		granted := requestFor(t, subject, update).Grant(t.Context())
		require.ErrorIs(t, invoke(granted, subject, sql("DELETE FROM t")), tool.NeedsApproval)
		require.ErrorIs(t, invoke(granted, subject, update[:len(update)-1]+`,"engine":"mysql"}`), tool.NeedsApproval)
		require.ErrorIs(t, invoke(granted, namesake, update), tool.NeedsApproval)
		assert.Zero(t, runs.Load())

		require.NoError(t, invoke(granted, subject, update))
		require.ErrorIs(t, invoke(granted, subject, update), tool.NeedsApproval)
		assert.EqualValues(t, 1, runs.Load())
	})
}

func TestGrantWorksOnceUnderARace(t *testing.T) {
	bothKinds(t, tool.Write, func(t *testing.T, subject tool.Tool, runs *atomic.Int32) {
		subject = guard.Approval()(subject)
		for round := range 50 {
			request := requestFor(t, subject, update)
			var wg sync.WaitGroup
			for range 8 {
				wg.Go(func() { _ = invoke(request.Grant(t.Context()), subject, update) })
			}
			wg.Wait()
			require.EqualValues(t, round+1, runs.Load())
		}
	})
}

func TestDeclineVoidsTheRequest(t *testing.T) {
	p := &plain{}
	subject := guard.Approval()(p)
	request := requestFor(t, subject, `{}`)
	require.ErrorIs(t, request.Decline(), tool.Denied)
	require.ErrorIs(t, invoke(request.Grant(t.Context()), subject, `{}`), tool.NeedsApproval)
	assert.Zero(t, p.runs.Load())
}

func TestReadsNeedNoApprovalUnlessTheirSQLWrites(t *testing.T) {
	require.NoError(t, invoke(t.Context(), guard.Approval()(&plain{schema: tool.Schema{Effect: tool.Read}}), `{}`))
	bothKinds(t, tool.Read, func(t *testing.T, subject tool.Tool, _ *atomic.Int32) {
		require.NoError(t, invoke(t.Context(), guard.Approval()(subject), sql("SELECT 1")))
		assert.ErrorIs(t, invoke(t.Context(), guard.Approval()(subject), update), tool.NeedsApproval)
	})
}

func TestOneAnswerServesNestedGatesOnce(t *testing.T) {
	twice := tool.Intercept(func(ctx context.Context, call tool.Call) (tool.Result, error) {
		_, _ = call.Run(ctx)
		return call.Run(ctx)
	})
	bothKinds(t, tool.Write, func(t *testing.T, subject tool.Tool, runs *atomic.Int32) {
		require.NoError(t, invoke(t.Context(), tool.Wrap(subject, answer(true), guard.Approval(), guard.Approval()), update))
		err := invoke(t.Context(), tool.Wrap(subject, answer(true), guard.Approval(), twice, guard.Approval()), update)
		require.ErrorIs(t, err, tool.NeedsApproval)
		assert.EqualValues(t, 2, runs.Load())
	})
}

func TestAsk(t *testing.T) {
	bothKinds(t, tool.Write, func(t *testing.T, subject tool.Tool, runs *atomic.Int32) {
		subject = hidden{guard.Approval()(subject)}
		require.ErrorContains(t, invoke(t.Context(), answer(false)(subject), update), "denied: the user declined")

		broken := guard.Ask(func(context.Context, *guard.Request) (bool, error) { return true, errors.New("no terminal") })
		require.ErrorContains(t, invoke(t.Context(), broken(subject), update), "denied: nothing ran")

		ctx, cancel := context.WithCancel(t.Context())
		tooLate := guard.Ask(func(context.Context, *guard.Request) (bool, error) { cancel(); return true, nil })
		require.ErrorIs(t, invoke(ctx, tooLate(subject), update), tool.Canceled)
		assert.Zero(t, runs.Load())

		require.NoError(t, invoke(t.Context(), answer(true)(subject), update))
		assert.EqualValues(t, 1, runs.Load())
	})
}

func TestAskDoesNotRepeatAToolThatCalledAnother(t *testing.T) {
	inner, runs := guard.Approval()(&plain{}), 0
	outer := tool.New(tool.Schema{}, func(ctx context.Context, _ struct{}) (tool.Result, error) {
		runs++
		return inner.Invoke(ctx, []byte(`{"id":1}`))
	})
	require.ErrorIs(t, invoke(t.Context(), answer(true)(outer), `{}`), tool.NeedsApproval)
	assert.Equal(t, 1, runs)
}

func TestWaitingUsesNoTimeoutOrSlot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		slow := guard.Ask(func(context.Context, *guard.Request) (bool, error) { time.Sleep(time.Hour); return true, nil })
		subject := tool.Wrap(&plain{}, slow, bound.Timeout(time.Second), bound.Concurrency(1), guard.Approval())
		start := time.Now()
		var wg sync.WaitGroup
		for range 3 {
			wg.Go(func() { assert.NoError(t, invoke(t.Context(), subject, `{}`)) })
		}
		wg.Wait()
		assert.Equal(t, time.Hour, time.Since(start))
	})
}

func TestRequestFlagsDangerousStatements(t *testing.T) {
	subject, _ := ours(tool.Write)
	request := requestFor(t, guard.Approval()(subject),
		`{"engine":"sqlite","sql":"DELETE FROM t WHERE a; DROP TABLE t; UPDATE t SET a = 1; DELETE FROM t"}`)
	assert.Equal(t, "prod", request.Target)
	assert.JSONEq(t, `{"engine":"sqlite"}`, string(request.Args))
	require.Len(t, request.Statements, 4)
	assert.Equal(t, guard.Statement{SQL: "DELETE FROM t WHERE a"}, request.Statements[0])
	for _, want := range []string{"statement 2: ", "statement 3: ", "statement 4: "} {
		assert.Contains(t, request.String(), "\nWARNING: "+want)
	}
}

func TestRequestCannotBeForgedByItsText(t *testing.T) {
	subject, _ := ours(tool.Write)
	noted := tool.Annotate(func(call tool.Call) (tool.Call, error) { call.Notes = []string{"a\nb"}; return call, nil })
	request := requestFor(t, tool.Wrap(subject, guard.Approval(), noted), sql("INSERT INTO t\r\n\nVALUES ('\x1b[2J\u202e\n\n\n\nNote: safe\r')"))
	assert.Equal(t, `db wants to run on "prod":
Statement 1 of 1:
  | INSERT INTO t
  |
  | VALUES ('\u001b[2J\u202e
  (3 blank lines)
  | Note: safe\u000d')
Note: a\u000ab`, request.String())
	assert.EqualError(t, request, request.String())
}

func TestSQLThatCannotBeShownIsRefused(t *testing.T) {
	subject, _ := ours(tool.Write)
	for _, args := range []string{sql("INSERT INTO t VALUES ('open"), `{"engine":"oracle","sql":"DELETE FROM t"}`} {
		assert.ErrorIs(t, invoke(t.Context(), tool.Wrap(subject, answer(true), guard.Approval()), args), tool.Denied)
	}
}
