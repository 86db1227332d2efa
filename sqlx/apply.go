package sqlx

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/sluice/sluice/bound"
	"github.com/sluice/sluice/internal/jsonx"
	"github.com/sluice/sluice/tool"
)

// lingerTime is how long a commit or rollback may outlast its call, since
// cutting one short would leave the outcome unknown.
const lingerTime = 5 * time.Second

var returnedRowsNotes = []string{"Only the returned rows were cut. Do not repeat the write; read the rest with a query."}

// run is the progress of a script through a session.
type run struct {
	script
	session Session
	out     execResult
	// budget is what is left for the rows that statements return.
	budget    bound.Budget
	truncated bool
	// kept counts the steps that are committed.
	kept int
	open bool // a transaction is
}

// failure is where a run stopped, and what became of its last steps.
type failure struct {
	err error
	// step is the one that failed, or nil for a commit.
	step *step
	// outcome is nil if the steps that were not committed left nothing behind.
	outcome error
}

// apply runs a script in as few transactions as the engine allows.
func (db *database) apply(ctx context.Context, s script, maxRows int) (tool.Result, error) {
	session, err := db.Provider.Session(ctx, s.stateful)
	if err != nil {
		e := db.explain(ctx, err, "")
		e.Message += ". Nothing was changed"
		return tool.Result{}, e
	}
	r := &run{script: s, session: session, out: execResult{Connection: db.Name}, budget: bound.BudgetOf(ctx)}
	r.budget.Rows = min(r.budget.Rows, maxRows)
	r.budget.Chars -= r.countsSize()
	if f := r.all(ctx); f != nil {
		return tool.Result{}, r.report(ctx, db, f)
	}
	if r.truncated {
		r.out.Notes = returnedRowsNotes
	}
	result, err := tool.NewResult(r.out)
	result.Truncated = r.truncated
	return result, err
}

// countsSize is the most characters that the result takes apart from returned
// rows, which must never crowd out a statement's count or be cut a second time.
func (r *run) countsSize() int {
	size := charsOf(execResult{Connection: r.out.Connection, Changes: math.MaxInt64, Notes: returnedRowsNotes}) + len(`,"truncated":true,"returned":`)
	for _, s := range r.steps {
		size += charsOf(statementResult{Verb: s.Verb, Changes: math.MaxInt64, Uncounted: s.uncounted}) + len(",")
	}
	return size
}

func (r *run) all(ctx context.Context) *failure {
	defer r.session.Close()
	for i := range r.steps {
		s := &r.steps[i]
		if s.standalone {
			if f := r.commit(ctx); f != nil {
				return f
			}
		}
		if f := r.one(ctx, s); f != nil {
			return f
		}
	}
	return r.commit(ctx)
}

func (r *run) one(ctx context.Context, s *step) *failure {
	if err := ctx.Err(); err != nil {
		return &failure{err, s, r.rollback(ctx)}
	}
	if !s.standalone && !r.open {
		if err := r.session.Begin(ctx); err != nil {
			return &failure{err, s, nil}
		}
		r.open = true
	}
	w := NewRowWriter(bound.Tighten(ctx, bound.Budget{Rows: r.budget.Rows, Chars: max(r.budget.Chars, 1)}))
	changes, err := r.session.Exec(ctx, s.Statement, w)
	switch {
	case err != nil && s.standalone && !answered(err):
		return &failure{err, s, ErrUnknownOutcome}
	case err != nil:
		return &failure{err, s, r.rollback(ctx)}
	case s.standalone:
		r.kept++
	}
	r.out.Changes += changes
	r.out.Statements = append(r.out.Statements, statementResult{s.Verb, changes, s.uncounted, r.returned(w)})
	return nil
}

// returned renders the rows of a statement. Having no room for them must not
// fail a write.
func (r *run) returned(w *RowWriter) []byte {
	if w.collector == nil {
		return nil
	}
	rows, err := w.Result()
	r.truncated = r.truncated || rows.Truncated || err != nil
	if err != nil {
		return nil
	}
	text := []byte(rows.String())
	r.budget.Chars -= jsonx.Chars(text) + len(`,"returned":`)
	return text
}

func (r *run) commit(ctx context.Context) *failure {
	if !r.open {
		return nil
	}
	if err := ctx.Err(); err != nil {
		return &failure{err, nil, r.rollback(ctx)}
	}
	ctx, stop := linger(ctx)
	defer stop()
	switch err := r.session.Commit(ctx); {
	case err == nil:
		r.open, r.kept = false, len(r.out.Statements)
		return nil
	case answered(err):
		return &failure{err, nil, nil}
	default:
		return &failure{err, nil, ErrUnknownOutcome}
	}
}

func (r *run) rollback(ctx context.Context) error {
	if !r.open {
		return nil
	}
	ctx, stop := linger(ctx)
	defer stop()
	err := r.session.Rollback(ctx)
	if err == nil || errors.Is(err, ErrPartlyApplied) {
		return err
	}
	return fmt.Errorf("%w: %w", ErrUnknownOutcome, err)
}

// answered reports whether err is the engine's own refusal, and not silence.
func answered(err error) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && !e.Lost
}

// linger returns a context that ends lingerTime after ctx does.
func linger(ctx context.Context) (context.Context, context.CancelFunc) {
	longer, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(lingerTime, cancel) })
	return longer, func() { stop(); cancel() }
}

// report says what failed and what the database holds now.
func (r *run) report(ctx context.Context, db *database, f *failure) error {
	sql, where, last := "", "the commit failed: ", len(r.out.Statements)
	if f.step != nil {
		sql, where, last = f.step.SQL, "", last+1
		if r.total > 1 {
			where = fmt.Sprintf("statement %d of %d failed: ", f.step.number, r.total)
		}
	}
	e := db.explain(ctx, f.err, sql)
	e.Message = where + e.Message + ". "
	outcome := f.outcome
	if r.kept > 0 {
		e.Message += "Applied and committed: " + r.span(0, r.kept) + ". "
		outcome = errors.Join(outcome, ErrPartlyApplied)
	}
	switch {
	case f.outcome != nil:
		e.Message += "For " + r.span(r.kept, last) + ", " + f.outcome.Error()
		if last < len(r.steps) {
			e.Message += ". The rest did not run"
		}
	case f.step != nil && f.step.standalone:
		e.Message += "The failed statement ran outside a transaction, so the engine undid it only as far as it can. Nothing else was changed"
	case r.kept > 0:
		e.Message += "Nothing else was changed"
	default:
		e.Message += "Nothing was changed"
	}
	if outcome != nil {
		// Any other code would invite the model, or a host, to try again.
		e.Code, e.Err = tool.Failed, errors.Join(outcome, f.err)
		e.Hint = "Do not run the script again as it is. Check with sql_query what the database holds now, and tell the user."
	}
	return e
}

// span names the steps from index start up to end.
func (r *run) span(start, end int) string {
	if first, last := r.steps[start].number, r.steps[end-1].number; first != last {
		return fmt.Sprintf("statements %d to %d", first, last)
	}
	return fmt.Sprintf("statement %d", r.steps[start].number)
}
