package mcptool

import (
	"context"
	"errors"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sluice/sluice/tool"
)

// callKey marks the context of a call that holds one of a site's slots.
type callKey struct{}

// receive counts the site's calls and sessions.
func (s *site) receive(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		if ctx.Value(ownerKey{}) != s {
			return next(ctx, method, req)
		}
		limit := s.aborted
		if session, ok := req.GetSession().(*mcp.ServerSession); ok && session.ID() != "" {
			limit = s.sessions.touch(s.aborted, session)
		}
		if _, isCall := req.(*mcp.CallToolRequest); !isCall {
			return next(ctx, method, req)
		}
		if !s.calls.take() {
			return textReply(tool.Render(tool.Result{}, &tool.Error{
				Code:    tool.Unavailable,
				Message: "nothing ran, because the server is running as many calls as it may",
				Hint:    "Try again in a moment, with fewer calls at once.",
			})), nil
		}
		defer s.calls.release()
		ctx, cancel := until(context.WithValue(ctx, callKey{}, s), limit)
		defer cancel()
		return next(ctx, method, req)
	}
}

// send frees a call's slot while a client with a session asks its user. The
// wait ends at shutdown, since the answer could no longer arrive.
func (s *site) send(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		if method != methodElicit || ctx.Value(callKey{}) != s {
			return next(ctx, method, req)
		}
		s.calls.release()
		defer s.calls.held.Add(1)
		ctx, cancel := context.WithCancelCause(ctx)
		defer cancel(nil)
		defer context.AfterFunc(s.draining, func() { cancel(errors.New("the server shut down")) })()
		return next(ctx, method, req)
	}
}

// until returns a context that also ends when limit does.
func until(parent, limit context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(parent)
	stop := context.AfterFunc(limit, cancel)
	return ctx, func() {
		stop()
		cancel()
	}
}

// sessions holds up to maxSessions, and then closes the one unused for longest.
// None expires by time, as many clients do not reconnect after a quiet night.
type sessions struct {
	mu       sync.Mutex
	open     map[string]*session
	clock    uint64
	closed   bool
	watchers sync.WaitGroup
}

type session struct {
	*mcp.ServerSession
	lastUsed uint64
	// calls is the context that limits the session's calls, and cancel ends it.
	calls  context.Context
	cancel context.CancelFunc
}

// touch records a use, and returns a child of parent that ends with the session.
func (s *sessions) touch(parent context.Context, used *mcp.ServerSession) context.Context {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed { // it began as the shutdown ended
		go used.Close()
		return parent
	}
	s.clock++
	if known := s.open[used.ID()]; known != nil {
		known.lastUsed = s.clock
		return known.calls
	}
	added := &session{ServerSession: used, lastUsed: s.clock}
	added.calls, added.cancel = context.WithCancel(parent)
	s.open[used.ID()] = added
	s.watchers.Go(func() {
		_ = used.Wait() // however it ended
		added.cancel()
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.open, used.ID())
	})
	if len(s.open) > maxSessions {
		oldest := added
		for _, other := range s.open {
			if other.lastUsed < oldest.lastUsed {
				oldest = other
			}
		}
		s.close(oldest)
	}
	return added.calls
}

// cancelCalls is for a session that its client is ending. The SDK would wait
// for the calls, whose answers nobody will read.
func (s *sessions) cancelCalls(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if ending := s.open[id]; ending != nil {
		ending.cancel()
	}
}

// close does not wait, as a session closes only when its calls have returned.
func (s *sessions) close(old *session) {
	delete(s.open, old.ID())
	s.watchers.Go(func() { _ = old.Close() })
}

func (s *sessions) closeAll() {
	s.mu.Lock()
	s.closed = true
	for _, open := range s.open {
		s.close(open)
	}
	s.mu.Unlock()
	s.watchers.Wait()
}
