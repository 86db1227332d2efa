package testdb

import (
	"io"
	"net"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// proxied returns a proxy, and a function that gives both ends of a new connection through it.
func proxied(t *testing.T) (*Proxy, func() (client, server net.Conn)) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	proxy := NewProxy(t, listener.Addr().String())
	return proxy, func() (net.Conn, net.Conn) {
		client, err := net.Dial("tcp", proxy.Addr)
		require.NoError(t, err)
		server, err := listener.Accept()
		require.NoError(t, err)
		for _, conn := range []net.Conn{client, server} {
			require.NoError(t, conn.SetDeadline(time.Now().Add(time.Minute)))
			t.Cleanup(func() { _ = conn.Close() })
		}
		return client, server
	}
}

func requireDelivered(t *testing.T, from, to net.Conn, text string) {
	t.Helper()
	_, err := io.WriteString(from, text)
	require.NoError(t, err)
	got := make([]byte, len(text))
	_, err = io.ReadFull(to, got)
	require.NoError(t, err)
	require.Equal(t, text, string(got))
}

func assertDropped(t *testing.T, conn net.Conn) {
	t.Helper()
	got, err := io.ReadAll(conn)
	assert.NotErrorIs(t, err, os.ErrDeadlineExceeded)
	assert.Empty(t, got)
}

func TestProxyCut(t *testing.T) {
	proxy, dial := proxied(t)
	for range 2 {
		client, server := dial()
		requireDelivered(t, client, server, "ping")
		requireDelivered(t, server, client, "pong")
		proxy.Cut()
		assertDropped(t, client)
		assertDropped(t, server)
	}
}

func TestProxyCutAfter(t *testing.T) {
	for name, reply := range map[string]string{"prompt server": "done", "silent server": ""} {
		t.Run(name, func(t *testing.T) {
			proxy, dial := proxied(t)
			client, server := dial()
			proxy.CutAfter("COMMIT")
			requireDelivered(t, client, server, "BEGIN; COM")
			requireDelivered(t, server, client, "ok")
			requireDelivered(t, client, server, "MIT")
			_, _ = io.WriteString(server, reply)
			assertDropped(t, client)

			client, server = dial()
			requireDelivered(t, client, server, "COMMIT")
			requireDelivered(t, server, client, "done")
		})
	}
}

func TestProxyStall(t *testing.T) {
	proxy, dial := proxied(t)
	client, server := dial()
	proxy.Stall()
	_, err := io.WriteString(client, "ping")
	require.NoError(t, err)
	require.NoError(t, server.SetReadDeadline(time.Now().Add(50*time.Millisecond)))
	_, err = server.Read(make([]byte, 1))
	require.ErrorIs(t, err, os.ErrDeadlineExceeded)

	proxy.Cut()
	assertDropped(t, client)
	client, server = dial()
	requireDelivered(t, client, server, "ping")
}
