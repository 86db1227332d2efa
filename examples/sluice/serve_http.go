package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/sluice/sluice/tool/mcptool"
)

// tokenVariable holds the bearer token. No flag does, since other users of a
// machine can read its command lines.
const tokenVariable = "SLUICE_TOKEN"

// httpFlags are the flags of serve --http.
type httpFlags struct {
	address, tokenFile flagText
	options            mcptool.HTTPOptions
}

func (f *httpFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.Var(&f.address, "http", "listen on this `address`: HOST:PORT, or a port of 127.0.0.1")
	flags.Var(&f.tokenFile, "token-file", "read the bearer token from this `file`, and not from "+tokenVariable)
	flags.StringSliceVar(&f.options.Hosts, "allow-host", nil, "accept requests for this host `name`; it may be repeated")
	flags.IntVar(&f.options.MaxCalls, "max-calls", 128, "run at most this `number` of calls at once over HTTP")
	flags.DurationVar(&f.options.Grace, "grace", mcptool.DefaultGrace, "at shutdown, give calls over HTTP this `time` to finish")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		for _, name := range []string{"token-file", "allow-host", "max-calls", "grace"} {
			if flags.Changed(name) && f.address == "" {
				return fmt.Errorf("--%s needs --http", name)
			}
		}
		if f.options.MaxCalls < 1 || f.options.Grace <= 0 {
			return errors.New("--max-calls and --grace must be above zero")
		}
		return nil
	}
}

// hostAndPort takes an address with no host to mean loopback, not every interface.
func (f *httpFlags) hostAndPort() (host, port string, err error) {
	address := string(f.address)
	if !strings.Contains(address, ":") {
		address = ":" + address
	}
	host, port, _ = net.SplitHostPort(address)
	if _, err := strconv.ParseUint(port, 10, 16); err != nil || strings.ContainsAny(host, "/@") {
		return "", "", errors.New("--http takes a port or HOST:PORT, such as 8080 or 0.0.0.0:8080")
	}
	return cmp.Or(host, "127.0.0.1"), port, nil
}

// token refuses one that is set but empty, which would otherwise mean none.
func (f *httpFlags) token() (string, error) {
	source := tokenVariable
	text, given := os.LookupEnv(tokenVariable)
	if f.tokenFile != "" {
		data, err := os.ReadFile(string(f.tokenFile))
		if err != nil {
			return "", fmt.Errorf("--token-file cannot be read: %w", errors.Unwrap(err)) // the name may be the token itself
		}
		source, text, given = "--token-file", string(data), true
	}
	if text = strings.TrimSpace(text); given && text == "" {
		return "", fmt.Errorf("the token in %s is empty", source)
	}
	return text, nil
}

func (a *app) serveHTTP(ctx context.Context, server *mcp.Server, h *host, f httpFlags) error {
	name, port, err := f.hostAndPort()
	if err != nil {
		return err
	}
	options := f.options
	if options.Token, err = f.token(); err != nil {
		return err
	}
	if !isLocal(name) && net.ParseIP(name) == nil {
		options.Hosts = append(options.Hosts, name)
	}
	if options.Token == "" && (!isLocal(name) || len(options.Hosts) > 0) {
		return fmt.Errorf("%w; put 16 or more random characters in %s, or in a file for --token-file", mcptool.ErrNoToken, tokenVariable)
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort(name, port))
	if err != nil {
		return err
	}
	options.Routes = h.routes
	options.Ready = func() {
		say(a.err, "sluice: serving MCP at http://%s/mcp", listener.Addr())
		if !isLocal(name) {
			say(a.err, "sluice: this is plain HTTP, so put a TLS proxy in front of it on a network that you do not trust")
		}
	}
	return mcptool.ServeHTTP(ctx, server, listener, &options)
}
