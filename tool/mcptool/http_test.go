package mcptool_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// overHTTP serves server, and returns a function that connects to it as a user.
func overHTTP(t *testing.T, server *mcp.Server, stateless bool) func(user string, opts *mcp.ClientOptions) *mcp.ClientSession {
	identify := func(_ context.Context, token string, _ *http.Request) (*auth.TokenInfo, error) {
		return &auth.TokenInfo{UserID: token}, nil
	}
	handler := auth.RequireBearerToken(identify, &auth.RequireBearerTokenOptions{AllowMissingExpiration: true})(
		mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: stateless}))
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Header.Set("Authorization", "Bearer "+r.URL.Query().Get("user"))
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(site.Close)
	return func(user string, opts *mcp.ClientOptions) *mcp.ClientSession {
		transport := &mcp.StreamableClientTransport{Endpoint: site.URL + "?user=" + user, HTTPClient: site.Client()}
		session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, opts).Connect(t.Context(), transport, nil)
		require.NoError(t, err)
		t.Cleanup(func() { _ = session.Close() })
		return session
	}
}

func TestApprovalOverHTTP(t *testing.T) {
	accepts := &mcp.ClientOptions{ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
		return &mcp.ElicitResult{Action: "accept"}, nil
	}}
	for _, stateless := range []bool{false, true} {
		var runs atomic.Int32
		connect := overHTTP(t, newServer(t, nil, writer("write", &runs)), stateless)
		assert.Contains(t, textOf(t, call(t, connect("ada", nil), "write", args)), "needs_approval")
		assert.False(t, call(t, connect("ada", accepts), "write", args).IsError)
		assert.EqualValues(t, 1, runs.Load())
	}
}

func TestTokenIsBoundToItsUser(t *testing.T) {
	connect := overHTTP(t, newServer(t, nil, writer("write", new(atomic.Int32))), true)
	ada, bob := &manual{t: t, session: connect("ada", repeatsItself)}, &manual{t: t, session: connect("bob", repeatsItself)}
	assert.False(t, bob.accept("write", args, ada.token()))
	assert.True(t, ada.accept("write", args, ada.token()))
}
