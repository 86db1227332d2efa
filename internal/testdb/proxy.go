package testdb

import (
	"bytes"
	"context"
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// replyGrace is how long CutAfter lets the server work on the last bytes.
const replyGrace = 500 * time.Millisecond

// Proxy forwards TCP connections to a server and breaks them on demand.
type Proxy struct {
	// Addr is the loopback host:port that clients connect to.
	Addr string

	target  string
	stalled atomic.Bool
	trigger atomic.Pointer[[]byte]
	workers sync.WaitGroup

	mu  sync.Mutex
	era context.Context // ends the connections accepted since the last Cut
	end context.CancelFunc
}

// NewProxy starts a proxy to the server at addr, and stops it when the test ends.
func NewProxy(tb testing.TB, addr string) *Proxy {
	tb.Helper()
	return NewProxyOn(tb, "127.0.0.1", addr)
}

// NewProxyOn is [NewProxy] on another loopback address.
func NewProxyOn(tb testing.TB, host, addr string) *Proxy {
	tb.Helper()
	listener, err := net.Listen("tcp", net.JoinHostPort(host, "0"))
	require.NoError(tb, err)
	p := &Proxy{Addr: listener.Addr().String(), target: addr}
	p.era, p.end = context.WithCancel(context.Background())

	var accepting sync.WaitGroup
	accepting.Go(func() { p.accept(listener) })
	tb.Cleanup(func() {
		_ = listener.Close()
		accepting.Wait()
		p.Cut()
	})
	return p
}

// Cut drops every open connection and ends a Stall. New connections are served.
func (p *Proxy) Cut() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.end()
	p.workers.Wait()
	p.stalled.Store(false)
	p.era, p.end = context.WithCancel(context.Background())
}

// CutAfter makes the next connection whose client sends substring lose its
// reply: the server gets the bytes, and the connection drops when the server
// answers or after half a second. The client must not use TLS.
func (p *Proxy) CutAfter(substring string) {
	trigger := []byte(substring)
	p.trigger.Store(&trigger)
}

// Stall stops forwarding on open and new connections, without closing them,
// until the next Cut.
func (p *Proxy) Stall() { p.stalled.Store(true) }

func (p *Proxy) accept(listener net.Listener) {
	for {
		client, err := listener.Accept()
		if err != nil {
			return
		}
		p.mu.Lock()
		era := p.era
		p.workers.Go(func() { p.serve(era, client) })
		p.mu.Unlock()
	}
}

func (p *Proxy) serve(era context.Context, client net.Conn) {
	ctx, drop := context.WithCancel(era)
	defer drop()
	server, err := new(net.Dialer).DialContext(ctx, "tcp", p.target)
	if err != nil {
		_ = client.Close()
		return
	}

	var (
		pumps  sync.WaitGroup
		doomed atomic.Bool
	)
	pumps.Go(func() {
		defer drop()
		var tail []byte
		p.pump(ctx, server, client, func(chunk []byte) bool {
			if p.triggered(&tail, chunk) {
				doomed.Store(true)
				_ = server.SetReadDeadline(time.Now().Add(replyGrace))
			}
			return true
		})
	})
	pumps.Go(func() {
		defer drop()
		p.pump(ctx, client, server, func([]byte) bool { return !doomed.Load() })
	})
	<-ctx.Done()
	_ = client.Close()
	_ = server.Close()
	pumps.Wait()
}

// pump copies from src to dst until either fails or pass refuses a chunk.
func (p *Proxy) pump(ctx context.Context, dst, src net.Conn, pass func([]byte) bool) {
	buffer := make([]byte, 32<<10)
	for {
		n, err := src.Read(buffer)
		if p.stalled.Load() {
			<-ctx.Done()
			return
		}
		if err != nil || !pass(buffer[:n]) {
			return
		}
		if _, err := dst.Write(buffer[:n]); err != nil {
			return
		}
	}
}

// triggered reports whether chunk completes the CutAfter substring, and if so
// uses it up. tail carries the bytes that may begin a match in the next chunk.
func (p *Proxy) triggered(tail *[]byte, chunk []byte) bool {
	trigger := p.trigger.Load()
	if trigger == nil {
		*tail = nil
		return false
	}
	*tail = append(*tail, chunk...)
	if bytes.Contains(*tail, *trigger) {
		return p.trigger.CompareAndSwap(trigger, nil)
	}
	*tail = (*tail)[max(0, len(*tail)-len(*trigger)+1):]
	return false
}
