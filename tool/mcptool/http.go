package mcptool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// HTTPOptions adjusts [ServeHTTP]. Nil and the zero value give the defaults.
type HTTPOptions struct {
	// Token is the bearer token that every request but the health check must
	// carry: 16 or more visible ASCII characters. It is required, unless the
	// listener is on a loopback address and Hosts is empty.
	Token string
	// Hosts are the names, without ports, by which clients reach the server.
	// Localhost and loopback addresses are always accepted, and with a Token so
	// is any IP address.
	Hosts []string
	// Routes are served beside MCP, by their [http.ServeMux] patterns, behind
	// the same checks and limits. Each request counts as a call.
	Routes map[string]http.Handler
	// MaxCalls is how many calls run at once, by default 128. More are refused.
	// A call that waits for approval does not count.
	MaxCalls int
	// Grace is how long calls may go on once the context has ended. The default
	// is [DefaultGrace].
	Grace time.Duration
	// Ready, if set, is called once the options are accepted.
	Ready func()
}

// DefaultGrace outlasts the default timeout of a SQL write.
const DefaultGrace = 130 * time.Second

// Limits that hold whatever the options say.
const (
	maxBody     = 4 << 20
	maxRequests = 1024 // open at once, besides calls and streams that only listen
	maxSessions = 1024
	// lastWords is the time that canceled calls get to say so.
	lastWords = 5 * time.Second
)

// ServeHTTP serves MCP's Streamable HTTP at /mcp, and a health check at
// /healthz, until ctx ends. It then closes the listener, ends the waits for
// approval, lets running calls finish and returns nil.
//
// Clients on protocol version 2026-07-28 are served without sessions and older
// ones with them, so both can be asked for approval. Requests from web pages of
// another origin, or for an unknown host name, are refused.
//
// Add any middleware to server first. For TLS, pass a [crypto/tls] listener.
func ServeHTTP(ctx context.Context, server *mcp.Server, listener net.Listener, opts *HTTPOptions) error {
	defer listener.Close()
	opts = cmp.Or(opts, &HTTPOptions{})
	if opts.MaxCalls < 0 || opts.Grace < 0 {
		return errors.New("mcptool: MaxCalls or Grace is negative")
	}
	d, err := newDoor(listener.Addr(), opts)
	if err != nil {
		return fmt.Errorf("mcptool: %w", err)
	}
	draining, drain := context.WithCancel(ctx)
	defer drain()
	base := context.WithoutCancel(ctx)
	aborted, abort := context.WithCancel(base)
	defer abort()
	s := &site{draining: draining, aborted: aborted, calls: counter{limit: int64(cmp.Or(opts.MaxCalls, 128))}}
	s.sessions.open = map[string]*session{}
	s.requests.limit = s.calls.limit + maxRequests
	server.AddReceivingMiddleware(s.receive, flatten(s))
	server.AddSendingMiddleware(s.send)

	web := &http.Server{
		Handler:           d.sameOrigin(s.routes(server, d, opts.Routes)),
		BaseContext:       func(net.Listener) context.Context { return context.WithValue(base, ownerKey{}, s) },
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       time.Minute,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
	}
	if opts.Ready != nil {
		opts.Ready()
	}
	failed := make(chan error, 1)
	go func() { failed <- web.Serve(listener) }()
	select {
	case err = <-failed:
		drain()
	case <-draining.Done():
	}
	grace := cmp.Or(opts.Grace, DefaultGrace)
	defer time.AfterFunc(grace, abort).Stop()
	patience, cancel := context.WithTimeout(base, grace+lastWords)
	defer cancel()
	if web.Shutdown(patience) != nil {
		_ = web.Close() // the listener is closed already
	}
	abort() // the calls whose clients have gone
	s.sessions.closeAll()
	return err
}

// site is the state of one [ServeHTTP].
type site struct {
	// draining ends when the shutdown begins, and aborted when its grace is over.
	draining, aborted context.Context
	calls, requests   counter
	sessions          sessions
}

func (s *site) routes(server *mcp.Server, d *door, extra map[string]http.Handler) http.Handler {
	inner := http.NewServeMux()
	inner.Handle("/mcp", s.protocol(server))
	for pattern, handler := range extra {
		inner.Handle(pattern, s.calls.limited(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			ctx, cancel := until(r.Context(), s.aborted)
			defer cancel()
			handler.ServeHTTP(w, r.WithContext(ctx))
		})))
	}
	outer := http.NewServeMux()
	outer.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, `{"status":"ok"}`+"\n")
	})
	outer.Handle("/", d.authorized(smallBody(inner)))
	return outer
}

// protocol picks the SDK's handler for each request. The one with sessions
// cannot speak the new version, and the other cannot ask an old client anything.
func (s *site) protocol(server *mcp.Server) http.Handler {
	handler := func(stateless bool) http.Handler {
		return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{
			Stateless:                    stateless,
			PropagateRequestCancellation: true,
			DisableLocalhostProtection:   true, // the door has checked Host
		})
	}
	stateful, without := handler(false), handler(true)
	var withSessions http.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodDelete {
			s.sessions.cancelCalls(r.Header.Get("Mcp-Session-Id"))
		}
		stateful.ServeHTTP(w, r)
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		next := withSessions
		if r.Header.Get("Mcp-Protocol-Version") >= firstStateless && r.Header.Get("Mcp-Session-Id") == "" {
			next = without
		}
		if r.Method == http.MethodGet || r.Header.Get("Mcp-Method") == "subscriptions/listen" {
			// A stream that only listens would never let the shutdown end.
			ctx, cancel := until(r.Context(), s.draining)
			defer cancel()
			r = r.WithContext(ctx)
		}
		if r.Method != http.MethodGet { // of which each session has at most one
			next = s.requests.limited(next)
		}
		next.ServeHTTP(w, r)
	})
}

func smallBody(next http.Handler) http.Handler {
	next = http.MaxBytesHandler(next, maxBody)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.ContentLength > maxBody {
			http.Error(w, "the request is over the limit of 4 MiB", http.StatusRequestEntityTooLarge)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// counter admits up to limit holders at once.
type counter struct {
	held  atomic.Int64
	limit int64
}

func (c *counter) take() bool {
	if c.held.Add(1) > c.limit {
		c.release()
		return false
	}
	return true
}

func (c *counter) release() { c.held.Add(-1) }

func (c *counter) limited(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !c.take() {
			w.Header().Set("Retry-After", "1")
			http.Error(w, "the server is busy", http.StatusServiceUnavailable)
			return
		}
		defer c.release()
		next.ServeHTTP(w, r)
	})
}
