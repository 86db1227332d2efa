// Package mcptool serves tools over the Model Context Protocol.
//
// [Add] puts tools on a server from the official SDK, for any transport.
// [Serve] runs a server on standard input and output, or a like pair of streams,
// and [ServeHTTP] runs one on a network listener.
//
// A call that needs approval is put to the client's user by elicitation, on any
// protocol version. A client that cannot be asked gets the needs_approval
// error, and nothing runs.
package mcptool

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sluice/sluice/guard"
	"github.com/sluice/sluice/internal/lazy"
	"github.com/sluice/sluice/internal/stack"
	"github.com/sluice/sluice/tool"
)

// Options adjusts [Add]. Nil and the zero value give the defaults.
type Options struct {
	// Structured also lists output schemas and sends each result as
	// structuredContent, which doubles the size of a reply. Models read the
	// text content either way.
	Structured bool
	// ApprovalTimeout is how long a person has to answer. The default is 15
	// minutes.
	ApprovalTimeout time.Duration
}

// Add offers tools on server. If a name is invalid or repeated, or a schema
// does not describe an object, it returns an error and adds nothing. A tool
// replaces any of the same name that the server already has.
func Add(server *mcp.Server, tools tool.Set, opts *Options) error {
	opts = cmp.Or(opts, &Options{})
	if opts.ApprovalTimeout < 0 {
		return errors.New("mcptool: ApprovalTimeout is negative")
	}
	listings := make([]*mcp.Tool, len(tools))
	seen := make(map[string]bool, len(tools))
	for i, t := range tools {
		schema := t.Schema()
		listing, err := describe(schema, opts.Structured)
		if seen[schema.Name] {
			err = errors.New("the name is repeated")
		}
		if err != nil {
			return fmt.Errorf("mcptool: tool %q: %w", schema.Name, err)
		}
		listings[i], seen[schema.Name] = listing, true
	}
	waiting := &approvals{timeout: cmp.Or(opts.ApprovalTimeout, 15*time.Minute)}
	server.AddSendingMiddleware(waiting.await)
	for i, t := range tools {
		h := &handler{tool: t, structured: opts.Structured, approvals: waiting}
		server.AddTool(listings[i], h.handle)
	}
	return nil
}

var validName = lazy.Regexp(`^[A-Za-z0-9_-]+$`)

func describe(s tool.Schema, structured bool) (*mcp.Tool, error) {
	if len(s.Name) > 64 || !validName().MatchString(s.Name) {
		return nil, errors.New("the name must be 1 to 64 letters, digits, underscores and hyphens")
	}
	if !describesObject(s.Input) {
		return nil, errors.New(`the input schema must have the type "object"`)
	}
	reads := s.Effect == tool.Read
	listing := &mcp.Tool{
		Name:        s.Name,
		Description: s.Description,
		InputSchema: s.Input,
		Annotations: &mcp.ToolAnnotations{ReadOnlyHint: reads, IdempotentHint: reads, DestructiveHint: new(!reads)},
	}
	if structured && s.Output != nil {
		if !describesObject(s.Output) {
			return nil, errors.New(`the output schema must have the type "object"`)
		}
		listing.OutputSchema = s.Output
	}
	return listing, nil
}

func describesObject(schema json.RawMessage) bool {
	var keywords map[string]json.RawMessage
	return json.Unmarshal(schema, &keywords) == nil && string(keywords["type"]) == `"object"`
}

// handler answers the calls of one tool.
type handler struct {
	tool       tool.Tool
	structured bool
	approvals  *approvals
}

func (h *handler) handle(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	stack.Grow(len(req.Params.Name))
	if req.Params.GetProgressToken() != nil {
		var stop func()
		ctx, stop = forwardProgress(ctx, req)
		defer stop()
	}
	if req.Params.RequestState != "" {
		result, err := h.approvals.resume(ctx, req)
		h.logCanceledWrite(ctx, req, result, err)
		return h.reply(result, err), nil
	}
	// Unlike tool.Prepare, this shows rejected arguments to observers under ctx.
	var call tool.Call
	result, err := tool.Intercept(func(ctx context.Context, c tool.Call) (tool.Result, error) {
		call = c
		return c.Run(ctx)
	})(h.tool).Invoke(ctx, req.Params.Arguments)
	if request, ok := guard.Pending(call, err); ok && canAsk(req) {
		return h.approvals.ask(req, call, request), nil
	}
	h.logCanceledWrite(ctx, req, result, err)
	return h.reply(result, err), nil
}

// logCanceledWrite sends the outcome of a canceled write as a log message. The
// request gets no response, yet the write may have been committed.
func (h *handler) logCanceledWrite(ctx context.Context, req *mcp.CallToolRequest, result tool.Result, err error) {
	if ctx.Err() == nil || h.tool.Schema().Effect == tool.Read {
		return
	}
	outcome, _ := tool.Render(result, err)
	//nolint:staticcheck // logging is deprecated only from protocol 2026-07-28, and has no replacement
	_ = req.Session.Log(context.WithoutCancel(ctx), &mcp.LoggingMessageParams{ // it fails only if the session has ended
		Level: "warning", Logger: req.Params.Name, Data: "The call was canceled. Its outcome: " + outcome,
	})
}

func (h *handler) reply(result tool.Result, err error) *mcp.CallToolResult {
	text, isError := tool.Render(result, err)
	reply := textReply(text, isError)
	// Clients check any structured content against the output schema, which
	// an error does not satisfy.
	if h.structured && !isError {
		content := json.RawMessage(text)
		if !json.Valid(content) { // the SDK would send no reply at all
			return h.reply(tool.Result{}, errors.New("the call ran, but its result is not valid JSON"))
		}
		reply.StructuredContent = content
	}
	return reply
}

func textReply(text string, isError bool) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}, IsError: isError}
}
