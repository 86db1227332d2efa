package stdio

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sluice/sluice/bound"
	"github.com/sluice/sluice/guard"
	"github.com/sluice/sluice/internal/jsonx"
	"github.com/sluice/sluice/internal/lazy"
	"github.com/sluice/sluice/internal/value"
	"github.com/sluice/sluice/tablerag"
	"github.com/sluice/sluice/tool"
)

// Tools returns the server's tools, and read_catalog if it has the resource
// tablerag://catalog. The default prefix is mcp__NAME__.
//
// TableRAG only reads, so a tool with no annotations counts as a read. One that
// is annotated as anything else needs approval.
func (s *Server) Tools(options *tablerag.Options) (tool.Set, error) {
	o := *cmp.Or(options, &tablerag.Options{})
	o.Prefix = cmp.Or(o.Prefix, "mcp__"+s.Name()+"__")
	o, err := o.Resolve()
	if err != nil {
		return nil, err
	}
	var tools tool.Set
	for _, listed := range s.listed {
		schema := tool.Schema{Name: toolName(o.Prefix, listed.Name), Description: cmp.Or(listed.Description, listed.Title, listed.Name)}
		if schema.Input, err = inputOf(listed); err != nil {
			return nil, err
		}
		if _, taken := tools.Get(schema.Name); taken {
			return nil, fmt.Errorf("the server lists the tool %.100q twice", listed.Name)
		}
		if reads(listed) {
			schema.Effect = tool.Read
			tools = append(tools, &remote{s, listed.Name, schema})
		} else {
			tools = append(tools, tool.Wrap(&remote{s, listed.Name, schema}, guard.Approval()))
		}
	}
	if _, taken := tools.Get(o.Prefix + "read_catalog"); s.hasCatalog && !taken {
		tools = append(tools, tool.New(tool.Schema{
			Name:        o.Prefix + "read_catalog",
			Description: "Read the overview of the TableRAG catalog: its project and tables.",
			Effect:      tool.Read,
		}, s.readCatalog))
	}
	return tools.With(bound.Timeout(o.Timeout), bound.Chars(o.MaxResultChars), bound.Rows(o.MaxRows)), nil
}

func reads(t *mcp.Tool) bool { return t.Annotations == nil || t.Annotations.ReadOnlyHint }

func inputOf(t *mcp.Tool) (json.RawMessage, error) {
	keywords, _ := t.InputSchema.(map[string]any)
	if len(keywords) == 0 {
		return json.RawMessage(`{"type":"object","properties":{}}`), nil
	}
	if keywords["type"] != "object" {
		return nil, fmt.Errorf("the arguments of the server's tool %.100q are not an object", t.Name)
	}
	return jsonx.Marshal(keywords)
}

var notInName = lazy.Regexp(`[^A-Za-z0-9_-]`)

// toolName gives a name that every model provider accepts. One that had to be
// changed ends in a hash, so that it stays distinct and the same at each start.
func toolName(prefix, name string) string {
	const longest, hashBytes = 64, 4
	plain := prefix + notInName().ReplaceAllString(name, "_")
	if plain == prefix+name && len(plain) <= longest {
		return plain
	}
	hash := sha256.Sum256([]byte(name))
	return fmt.Sprintf("%.*s_%x", longest-1-2*hashBytes, plain, hash[:hashBytes])
}

// remote is one of the server's tools.
type remote struct {
	server *Server
	name   string
	schema tool.Schema
}

func (r *remote) Schema() tool.Schema { return r.schema }

func (r *remote) Invoke(ctx context.Context, args json.RawMessage) (tool.Result, error) {
	c, err := r.server.live(ctx)
	if err != nil {
		return tool.Result{}, err
	}
	reply, err := c.session.CallTool(ctx, &mcp.CallToolParams{Name: r.name, Arguments: args})
	if err != nil {
		return tool.Result{}, c.explain(ctx, err)
	}
	return c.result(reply)
}

func (s *Server) readCatalog(ctx context.Context, _ struct{}) (tool.Result, error) {
	c, err := s.live(ctx)
	if err != nil {
		return tool.Result{}, err
	}
	reply, err := c.session.ReadResource(ctx, &mcp.ReadResourceParams{URI: catalogURI})
	if err != nil {
		return tool.Result{}, c.explain(ctx, err)
	}
	var texts []string
	for _, part := range reply.Contents {
		texts = append(texts, part.Text+string(part.Blob))
	}
	return resultOf(texts), nil
}

// explain tells a refusal by the server from the loss of it. A call is never
// repeated, as it may be what killed the child.
func (c *child) explain(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	refusal, ok := errors.AsType[*jsonrpc.Error](err)
	if !ok || errors.Is(err, mcp.ErrConnectionClosed) {
		return unavailable(c.fail(ctx, "the server stopped during the call", err))
	}
	code := tool.Failed
	if refusal.Code == jsonrpc.CodeInvalidParams {
		code = tool.InvalidArgument
	}
	return &tool.Error{Code: code, Message: c.redact(refusal.Message)}
}

// result prefers the text of a reply, in which long numbers are still exact.
func (c *child) result(reply *mcp.CallToolResult) (tool.Result, error) {
	var texts []string
	lost := false
	for _, part := range reply.Content {
		if text, ok := part.(*mcp.TextContent); ok {
			texts = append(texts, text.Text)
		} else if embedded, ok := part.(*mcp.EmbeddedResource); ok && embedded.Resource != nil && embedded.Resource.Text != "" {
			texts = append(texts, embedded.Resource.Text)
		} else {
			lost = true
		}
	}
	if reply.IsError {
		text := c.redact(strings.Join(texts, "\n"))
		var taught struct{ Error tool.Error }
		if json.Unmarshal([]byte(text), &taught) == nil && taught.Error.Message != "" && taught.Error.Code != tool.NeedsApproval {
			return tool.Result{}, tool.AsError(&taught.Error)
		}
		return tool.Result{}, &tool.Error{Code: tool.Failed, Message: cmp.Or(text, "the server gave no reason")}
	}
	if len(texts) == 0 && reply.StructuredContent != nil {
		return tool.NewResult(reply.StructuredContent)
	}
	result := resultOf(texts)
	result.Truncated = lost
	return result, nil
}

// resultOf embeds the texts that are JSON, so that bounds can cut them by rows.
// Several are a list, which is how Python's SDK sends one.
func resultOf(texts []string) tool.Result {
	values := make([]json.RawMessage, len(texts))
	for i, text := range texts {
		values[i] = value.AppendJSON(nil, text)
	}
	if len(values) != 1 {
		return tool.Result{Rows: values}
	}
	key := "result"
	switch values[0][0] {
	case '{':
		return tool.Result{Body: values[0]}
	case '[':
		key = "rows"
	}
	return tool.Result{Body: fmt.Appendf(nil, `{%q:%s}`, key, values[0])}
}
