package semantic

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/sluice/sluice/tool"
)

// background runs work that many calls wait for, and that so belongs to none of them.
type background struct {
	ctx     context.Context
	cancel  context.CancelFunc
	mu      sync.Mutex
	running sync.WaitGroup
}

func newBackground() *background {
	b := &background{}
	b.ctx, b.cancel = context.WithCancel(context.Background())
	return b
}

func (b *background) stop() {
	b.mu.Lock()
	b.cancel()
	b.mu.Unlock()
	b.running.Wait()
}

// job is one piece of background work, of which only one run goes on at a time.
type job struct {
	*background
	current *run
}

type run struct {
	began time.Time
	done  chan struct{}
	err   error
}

// start returns the run that is going on, or else a new one of f.
func (j *job) start(f func(context.Context) error) *run {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.current != nil {
		return j.current
	}
	r := &run{began: time.Now(), done: make(chan struct{})}
	if j.ctx.Err() != nil {
		r.err = errors.New("the engine is closed")
		close(r.done)
		return r
	}
	j.current = r
	j.running.Go(func() {
		defer func() {
			if v := recover(); v != nil {
				r.err = &tool.Error{Code: tool.Failed, Message: "background work panicked", Err: fmt.Errorf("panic: %v", v)}
			}
			j.mu.Lock()
			j.current = nil
			j.mu.Unlock()
			close(r.done)
		}()
		r.err = f(j.ctx)
	})
	return r
}

// settle waits for any run that is going on, whose findings may already be old.
func (j *job) settle(ctx context.Context) {
	j.mu.Lock()
	r := j.current
	j.mu.Unlock()
	if r != nil {
		_ = r.wait(ctx) // its own callers get its error
	}
}

func (r *run) wait(ctx context.Context) error {
	select {
	case <-r.done:
		return r.err
	case <-ctx.Done():
		return ctx.Err()
	}
}
