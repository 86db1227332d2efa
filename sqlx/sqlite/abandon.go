package sqlite

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/sluice/sluice/internal/stack"
	"github.com/sluice/sluice/sqlx"
	"github.com/sluice/sluice/tool"
)

// interruptTimeout is how long a statement has to stop after its context ends.
const interruptTimeout = 250 * time.Millisecond

// output guards a writer, which a statement must not use once its call may have returned.
type output struct {
	mu sync.Mutex
	w  *sqlx.RowWriter
}

// write calls f with the writer unless ctx has ended.
func (o *output) write(ctx context.Context, f func(*sqlx.RowWriter)) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	err := ctx.Err()
	if err == nil {
		f(o.w)
	}
	return err
}

// runOrAbandon calls f on another goroutine, and stops waiting for it shortly after
// ctx ends: SQLite sees an interrupt only between its instructions, and one call
// of a function such as instr can take hours. In that case it returns a channel
// that is closed when f has returned.
func (p *Provider) runOrAbandon(ctx context.Context, w *sqlx.RowWriter, f func(*output) error) (abandoned <-chan struct{}, _ error) {
	out, done := &output{w: w}, make(chan struct{})
	var err error
	go func() {
		stack.Grow(0)
		defer close(done)
		defer func() {
			if recovered := recover(); recovered != nil { // out of reach of the tool's own recovery
				err = &sqlx.Error{Code: tool.Failed, Message: "the provider panicked", Err: fmt.Errorf("panic: %v", recovered)}
			}
		}()
		err = f(out)
	}()
	select {
	case <-done:
		return nil, err
	case <-ctx.Done():
	}
	select {
	case <-done:
		return nil, err
	case <-time.After(interruptTimeout):
		p.addAbandoned(1)
		go func() {
			<-done
			p.addAbandoned(-1)
		}()
		return done, out.write(ctx, nil) // which waits for a row that is being written
	}
}

// maxExtraConnections is how many abandoned reads the pool makes up for. Each keeps a core busy.
const maxExtraConnections = 12

// addAbandoned changes the count of abandoned statements, and resizes the read pool to match.
func (p *Provider) addAbandoned(delta int) {
	p.abandonedMu.Lock()
	defer p.abandonedMu.Unlock()
	if p.abandonedCount += delta; !p.borrowed {
		p.reads.SetMaxOpenConns(readPoolSize + min(p.abandonedCount, maxExtraConnections))
	}
}

func (p *Provider) hasAbandonedStatements() bool {
	p.abandonedMu.Lock()
	defer p.abandonedMu.Unlock()
	return p.abandonedCount > 0
}

// explainWait is classify for a wait for a connection or a lock, which an abandoned statement may hold.
func (p *Provider) explainWait(ctx context.Context, err error) error {
	if err == nil || !isBusy(err) && !errors.Is(err, context.DeadlineExceeded) || !p.hasAbandonedStatements() {
		return classify(ctx, err)
	}
	return &sqlx.Error{
		Code:    tool.Unavailable,
		Message: "an earlier statement that timed out is still inside a function that SQLite cannot interrupt, and holds a connection or a lock",
		Hint:    "Try again later. If it persists, tell the user to restart the host.",
		Err:     err,
	}
}
