// Package stdio offers the tools of an external TableRAG server, which it runs
// as a child process and speaks MCP to.
//
// [Start] fails, with the cause and the child's last lines of standard error,
// rather than offer a server that cannot answer. A child that dies later is
// started again by the next call, after a wait that grows if it keeps dying.
package stdio

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sluice/sluice/tool"
)

const (
	catalogURI = "tablerag://catalog"
	maxTools   = 1000

	firstDelay, longestDelay = 100 * time.Millisecond, 30 * time.Second
	// longestWait is how much of a delay a call sits out. With more left, it fails.
	longestWait = 2 * time.Second
	// steady is how long a child must live for its death to count as the first.
	steady = time.Minute
)

// Server is a running TableRAG server. It is safe for concurrent use.
type Server struct {
	settings   Settings
	listed     []*mcp.Tool
	hasCatalog bool

	life     context.Context
	end      context.CancelFunc
	restarts sync.WaitGroup

	mu    sync.Mutex
	child *child
	// restart is the latest attempt to replace a dead child.
	restart *restart
	delay   time.Duration
}

type restart struct {
	due  time.Time
	done chan struct{}
	err  error
}

// Start runs the server and discovers its tools.
func Start(ctx context.Context, settings Settings) (*Server, error) {
	settings, err := settings.resolve()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, settings.StartTimeout)
	defer cancel()
	s := &Server{settings: settings}
	if s.child, err = launch(ctx, settings); err != nil {
		return nil, err
	}
	if err := s.discover(ctx); err != nil {
		return nil, s.child.fail(ctx, "the server's tools could not be listed", err)
	}
	if err := s.probe(ctx, s.child); err != nil {
		return nil, s.child.fail(ctx, "the server did not open its project and index", err)
	}
	s.life, s.end = context.WithCancel(context.Background())
	return s, nil
}

func (s *Server) discover(ctx context.Context) error {
	session := s.child.session
	for t, err := range session.Tools(ctx, nil) {
		if err != nil {
			return err
		}
		if s.listed = append(s.listed, t); len(s.listed) > maxTools {
			return fmt.Errorf("it has more than %d", maxTools)
		}
	}
	if len(s.listed) == 0 {
		return errors.New("it has none")
	}
	if offers := session.InitializeResult().Capabilities; offers != nil && offers.Resources != nil {
		// The resource is optional, and so is any trouble in listing it.
		for r, err := range session.Resources(ctx, nil) {
			if s.hasCatalog = err == nil && r.URI == catalogURI; err != nil || s.hasCatalog {
				break
			}
		}
	}
	return ctx.Err()
}

// probe calls get_project, since a server may list its tools with no index to answer from.
func (s *Server) probe(ctx context.Context, c *child) error {
	i := slices.IndexFunc(s.listed, func(t *mcp.Tool) bool { return strings.HasSuffix("_"+t.Name, "_get_project") && reads(t) })
	if i < 0 {
		return nil
	}
	reply, err := c.session.CallTool(ctx, &mcp.CallToolParams{Name: s.listed[i].Name})
	if err != nil {
		return err
	}
	_, err = c.result(reply)
	return err
}

// Name returns the name that the catalog's tools are under.
func (s *Server) Name() string { return s.settings.Name }

// Close ends the child, and any call that is waiting for it.
func (s *Server) Close() error {
	s.mu.Lock()
	s.end()
	s.mu.Unlock()
	s.restarts.Wait()
	s.child.close()
	return nil
}

// live returns a child that is running, starting one if need be.
func (s *Server) live(ctx context.Context) (*child, error) {
	s.mu.Lock()
	c, r := s.child, s.restart
	switch {
	case s.life.Err() != nil:
		s.mu.Unlock()
		return nil, unavailable(errors.New("the bridge is closed"))
	case !c.isDead():
		s.mu.Unlock()
		return c, nil
	case r == nil || isClosed(r.done):
		if (r == nil || r.err == nil) && time.Since(c.started) > steady {
			s.delay = 0
		}
		r = &restart{due: time.Now().Add(s.delay), done: make(chan struct{})}
		s.restart, s.delay = r, min(max(2*s.delay, firstDelay), longestDelay)
		s.restarts.Go(func() { s.replace(c, r) })
	}
	s.mu.Unlock()

	if wait := time.Until(r.due); wait > longestWait {
		return nil, unavailable(c.fail(ctx, "the server keeps stopping", fmt.Errorf("the next start is in %v", wait.Round(time.Second))))
	}
	select {
	case <-r.done:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if r.err != nil {
		return nil, unavailable(r.err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.child, nil
}

func (s *Server) replace(dead *child, r *restart) {
	defer close(r.done)
	dead.close()
	select {
	case <-time.After(time.Until(r.due)):
	case <-s.life.Done():
		r.err = errors.New("the bridge is closed")
		return
	}
	ctx, cancel := context.WithTimeout(s.life, s.settings.StartTimeout)
	defer cancel()
	var next *child
	if next, r.err = launch(ctx, s.settings); r.err == nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.child = next
	}
}

func isClosed(c chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

func unavailable(err error) error {
	return &tool.Error{Code: tool.Unavailable, Message: err.Error(), Hint: "A later call starts the server again. Tell the user if this persists.", Err: err}
}
