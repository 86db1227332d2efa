package main

import (
	"context"
	"runtime"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/sluice/sluice/tool"
	"github.com/sluice/sluice/tool/mcptool"
)

// headroom is allocated and never touched, so it takes no memory itself. It
// makes the collector wait for that much more garbage, since a heap this small
// would otherwise be collected every few large results.
const headroom = 3 << 20

func (a *app) serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve [--http ADDR]",
		Short: "Serve the tools over MCP, on standard input and output or on HTTP",
		Long: "Serve the tools over MCP, on standard input and output or, with --http, at /mcp.\n" +
			"An address other than loopback needs a bearer token, from " + tokenVariable + " or --token-file.",
		Example: `  sluice serve --db shop.db
  sluice serve --config sluice.yaml --http 8080
  sluice serve --config sluice.yaml --http 0.0.0.0:8080 --token-file token --allow-host mcp.example.com`,
		Args: arguments(0, 0),
	}
	var options mcptool.Options
	var web httpFlags
	cmd.Flags().BoolVar(&options.Structured, "structured", false, "also send structuredContent and output schemas, which doubles the bytes")
	web.register(cmd)
	return a.withHost(cmd, func(ctx context.Context, h *host, _ []string) error {
		h.sheets.warmUp(ctx)
		server, err := newServer(h.tools, &options)
		if err != nil {
			return err
		}
		defer runtime.KeepAlive(make([]byte, headroom))
		if web.address != "" {
			return a.serveHTTP(ctx, server, h, web)
		}
		if a.interactive {
			say(a.err, "sluice: waiting for an MCP client on standard input. To try a tool by hand, use 'sluice call'.")
		}
		in, restore := polled(a.in)
		defer restore()
		return mcptool.Serve(ctx, server, in, a.out)
	})
}

func newServer(tools tool.Set, options *mcptool.Options) (*mcp.Server, error) {
	server := mcp.NewServer(&mcp.Implementation{Name: "sluice", Version: version()}, &mcp.ServerOptions{
		//nolint:staticcheck // logging carries the outcome of a canceled write, and has no replacement
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}, Logging: &mcp.LoggingCapabilities{}},
	})
	return server, mcptool.Add(server, tools, options)
}
