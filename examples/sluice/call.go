package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sluice/sluice/guard"
	"github.com/sluice/sluice/internal/visible"
	"github.com/sluice/sluice/tool"
)

func (a *app) callCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "call TOOL ['JSON' | -]",
		Short: "Call a tool and print what a model would read",
		Long: "Call a tool and print what a model would read. With -, the arguments come from standard input.\n" +
			"A write is put to you on a terminal, approved by --yes, or else refused. The exit status is 1 on a tool error.",
		Example: `  sluice call sql_schema --db shop.db
  sluice call sql_query '{"sql":"SELECT count(*) FROM orders"}' --db shop.db
  sluice call sql_exec - --yes --config sluice.yaml < arguments.json`,
		Args: arguments(1, 2),
	}
	cmd.ValidArgsFunction = a.completeTool
	yes := cmd.Flags().BoolP("yes", "y", false, "approve a write without asking")
	return a.withHost(cmd, func(ctx context.Context, h *host, args []string) error {
		input, err := a.callArguments(ctx, args[1:])
		if err != nil {
			return err
		}
		h.sheets.prepareFor(ctx, a.console, args[0])
		result, err := a.invoke(ctx, h.tools, *yes, args[0], input)
		text, isError := tool.Render(result, err)
		// Spelling out a character within a JSON string keeps its value.
		if _, err := fmt.Fprintln(a.out, visible.Line(oneLine.Replace(text))); err != nil {
			return err
		}
		if errors.Is(err, tool.NeedsApproval) {
			return errors.New("nobody can be asked to approve this call; run it on a terminal, or pass --yes")
		}
		if isError {
			return errReported
		}
		return nil
	})
}

// completeTool offers the shell the tools of the sources typed so far.
func (a *app) completeTool(cmd *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	h, err := a.sources.open(cmd.Context())
	if err != nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	defer h.close()
	return h.tools.Names(), cobra.ShellCompDirectiveNoFileComp
}

// oneLine applies to JSON, where a raw line break can only be spacing.
var oneLine = strings.NewReplacer("\n", "", "\r", "")

func (a *app) callArguments(ctx context.Context, args []string) ([]byte, error) {
	if text := strings.Join(args, ""); text != "-" {
		return []byte(text), nil
	}
	const enough = 2 << 20 // for the tool to see that they are over its limit
	return unlessCanceled(ctx, func() ([]byte, error) { return io.ReadAll(io.LimitReader(a.in, enough)) })
}

// invoke calls a tool on behalf of the person at the console.
func (a *app) invoke(ctx context.Context, tools tool.Set, yes bool, name string, args []byte) (tool.Result, error) {
	if a.interactive {
		ctx = tool.WithProgress(ctx, func(p tool.Progress) { say(a.err, "%s", visible.Line(p.Message)) })
	}
	if yes {
		tools = tools.With(guard.Ask(func(context.Context, *guard.Request) (bool, error) { return true, nil }))
	} else if a.interactive {
		tools = tools.With(guard.Ask(a.confirm))
	}
	return tools.Invoke(ctx, name, args)
}

func (a *app) confirm(ctx context.Context, request *guard.Request) (bool, error) {
	fmt.Fprintf(a.err, "%s\nRun it? [y/N] ", request)
	line, err := unlessCanceled(ctx, func() ([]byte, error) { return bufio.NewReader(a.in).ReadBytes('\n') })
	if err != nil {
		fmt.Fprintln(a.err)
		return false, err
	}
	answer := strings.ToLower(strings.TrimSpace(string(line)))
	return answer == "y" || answer == "yes", nil
}

// unlessCanceled abandons a read of standard input, which cannot be
// interrupted, when ctx ends.
func unlessCanceled(ctx context.Context, read func() ([]byte, error)) ([]byte, error) {
	var data []byte
	done := make(chan error, 1)
	go func() {
		var err error
		data, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return data, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
