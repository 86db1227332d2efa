package stdio

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"go.uber.org/goleak"
)

// TestMain also makes this binary a stand-in for table-rag, whose project file
// says how to behave.
func TestMain(m *testing.M) {
	if len(os.Args) == 4 && os.Args[1] == "serve" && os.Args[2] == "--project" {
		serve(os.Args[3])
		return
	}
	goleak.VerifyTestMain(m)
}

func serve(project string) {
	data, _ := os.ReadFile(project)
	mode := strings.TrimSpace(string(data))
	switch mode {
	case "crash":
		fmt.Fprint(os.Stderr, strings.Repeat("noise\n", 5000), "no index; key ", os.Getenv("TABLERAG_KEY"), "\n")
		os.Exit(3)
	case "mute":
		time.Sleep(time.Hour)
	case "stubborn":
		signal.Ignore(syscall.SIGTERM)
		defer time.Sleep(time.Hour)
	case "launcher":
		_ = os.WriteFile(project, []byte("stubborn"), 0o600)
		cmd := exec.Command(os.Args[0], os.Args[1:]...)
		cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
		_ = cmd.Run()
		return
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "stand-in"}, &mcp.ServerOptions{PageSize: 2, Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}}})
	if mode != "empty" {
		addTools(server, project, mode)
	}
	_ = server.Run(context.Background(), &mcp.StdioTransport{})
}

func addTools(server *mcp.Server, project, mode string) {
	add := func(name string, hints *mcp.ToolAnnotations, f func(context.Context, json.RawMessage) (string, error)) {
		server.AddTool(&mcp.Tool{Name: name, InputSchema: json.RawMessage(`{"type":"object"}`), Annotations: hints},
			func(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
				text, err := f(ctx, req.Params.Arguments)
				if err != nil {
					text = err.Error()
				}
				return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}, IsError: err != nil}, nil
			})
	}
	add("get_project", nil, func(context.Context, json.RawMessage) (string, error) {
		if mode == "unbuilt" {
			return "", errors.New("the index has not been built")
		}
		dir, _ := os.Getwd()
		facts, err := json.Marshal(facts{os.Getpid(), dir, os.Environ()})
		return string(facts), err
	})
	add("say", &mcp.ToolAnnotations{ReadOnlyHint: true}, func(_ context.Context, args json.RawMessage) (string, error) {
		var in struct{ Text, Error string }
		if err := json.Unmarshal(args, &in); err != nil || in.Error != "" {
			return "", errors.Join(err, errors.New(in.Error))
		}
		return in.Text, nil
	})
	add("echo.args", nil, func(_ context.Context, args json.RawMessage) (string, error) { return string(args), nil })
	add("wait", nil, func(ctx context.Context, _ json.RawMessage) (string, error) {
		_ = os.WriteFile(project+".waiting", nil, 0o600)
		<-ctx.Done()
		return "", os.WriteFile(project+".canceled", nil, 0o600)
	})
	add("die", nil, func(context.Context, json.RawMessage) (string, error) {
		fmt.Fprintln(os.Stderr, "out of memory")
		os.Exit(9)
		return "", nil
	})
	add("rebuild", &mcp.ToolAnnotations{DestructiveHint: new(true)}, func(context.Context, json.RawMessage) (string, error) { return "done", nil })
	server.AddResource(&mcp.Resource{URI: catalogURI, Name: "catalog"}, func(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
		return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{URI: catalogURI, Text: `{"tables": 3}`}}}, nil
	})
}

type facts struct {
	PID int
	Dir string
	Env []string
}
