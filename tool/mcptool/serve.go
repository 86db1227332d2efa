package mcptool

import (
	"context"
	"io"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Serve runs server on a pair of streams that carry one message a line, as
// os.Stdin and os.Stdout do for a stdio server. When in or ctx ends, it cancels
// the calls in progress, waits for them and returns nil. It closes neither
// stream, so a read of in may still be pending.
//
// It takes the place of [mcp.Server.Run] on an [mcp.StdioTransport]. It costs
// less for each call, above all for large results, and answers a line that it
// cannot read with an error instead of ending the session. It does not accept
// JSON-RPC batches, which only protocol version 2025-03-26 had.
//
// Add any middleware to server first.
func Serve(ctx context.Context, server *mcp.Server, in io.Reader, out io.Writer) error {
	s := newStream(in, out)
	server.AddReceivingMiddleware(flatten(s))
	// Until the client sets a log level, it gets warnings, such as the outcome of a canceled write.
	options := &mcp.ServerSessionOptions{State: &mcp.ServerSessionState{LogLevel: "warning"}}
	session, err := server.Connect(context.WithValue(ctx, ownerKey{}, s), s, options)
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { _ = s.Close() })()
	return session.Wait()
}

// ownerKey marks the requests of one stream or site, as a server may have others.
type ownerKey struct{}

// firstStateless is the protocol version that dropped sessions and made
// resultType required.
const firstStateless = "2026-07-28"

// textResult encodes as an [mcp.CallToolResult] with one text does. Having no
// MarshalJSON at any level spares encoding/json two more passes over the text.
type textResult struct {
	mcp.ResultBase
	Content    [1]textContent `json:"content"`
	IsError    bool           `json:"isError,omitempty"`
	ResultType string         `json:"resultType,omitempty"`
}

type textContent struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

// flatten swaps each of owner's tool results that is only text for a textResult.
func flatten[T *stream | *site](owner T) mcp.Middleware {
	return func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
			result, err := next(ctx, method, req)
			call, isCall := req.(*mcp.CallToolRequest)
			full, _ := result.(*mcp.CallToolResult)
			text, isText := onlyText(full)
			if mine, _ := ctx.Value(ownerKey{}).(T); err != nil || !isCall || !isText || mine != owner {
				return result, err
			}
			flat := &textResult{Content: [1]textContent{{"text", text}}, IsError: full.IsError}
			flat.Meta = full.Meta
			if call.ProtocolVersion() >= firstStateless {
				flat.ResultType = "complete"
			}
			return flat, nil
		}
	}
}

func onlyText(r *mcp.CallToolResult) (string, bool) {
	if r == nil || len(r.Content) != 1 || r.StructuredContent != nil || r.RequestState != "" {
		return "", false
	}
	content, ok := r.Content[0].(*mcp.TextContent)
	if !ok || content.Meta != nil || content.Annotations != nil {
		return "", false
	}
	return content.Text, true
}
