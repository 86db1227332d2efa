// Sluice gives an AI agent guarded, bounded tools on your data.
//
// Usage:
//
//	sluice demo                  make real tool calls on a shop that it creates
//	sluice tools                 list the tools
//	sluice call TOOL ['JSON']    print what a model would read
//	sluice serve [--http ADDR]   serve the tools over MCP, on stdio or HTTP
//	sluice migrate FILE          carry over the settings of DeepSeek Harness's plugins
//	sluice doctor                check every source and say how to fix it
//	sluice ask QUESTION          answer a business question as a table
//	sluice layer init|check      draft or check a semantic layer
//	sluice index                 build the spreadsheet catalog
//
// Sources come from --config FILE, or --db URL-or-file and --sheets PATH. The
// command is only wiring: whatever it does, a program that imports the library
// can do.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"regexp"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/sluice/sluice/internal/visible"
)

func main() {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	// Closing the terminal must cancel a running job too, except under nohup.
	if !signal.Ignored(syscall.SIGHUP) {
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	interactive := term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stderr.Fd()))
	os.Exit(run(ctx, os.Args[1:], console{os.Stdin, os.Stdout, os.Stderr, interactive}))
}

// console is a process's standard streams.
type console struct {
	in       io.Reader
	out, err io.Writer
	// interactive says that a person reads err and types into in.
	interactive bool
}

// app is what the commands share.
type app struct {
	console
	sources sourceFlags
}

const examples = `  sluice demo
  sluice doctor --db postgres://agent@db.internal/app
  sluice call sql_query '{"sql":"SELECT count(*) FROM orders"}' --db shop.db
  sluice serve --config sluice.yaml`

// errReported fails a command that has already said why.
var errReported = errors.New("failed")

// run runs one command line and returns its exit status.
func run(ctx context.Context, args []string, c console) int {
	a := &app{console: c}
	root := &cobra.Command{
		Use:           "sluice",
		Short:         "Guarded, bounded data tools for AI agents",
		Example:       examples,
		Version:       versionLine(),
		Args:          arguments(0, 0),
		RunE:          func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(
		a.demoCommand(),
		a.migrateCommand(),
		a.toolsCommand(),
		a.callCommand(),
		a.serveCommand(),
		a.doctorCommand(),
		a.indexCommand(),
		a.askCommand(),
		a.layerCommand(),
	)
	root.SetFlagErrorFunc(flagError)
	root.SetArgs(append([]string{}, args...)) // nil would mean os.Args
	root.SetIn(c.in)
	root.SetOut(c.out)
	root.SetErr(c.err)

	err := root.ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	if !errors.Is(err, errReported) {
		say(c.err, "sluice: %v", err)
	}
	return 1
}

var refusedValue = regexp.MustCompile(`^invalid argument ".*" for "([^"]+)" flag:`)

// flagError words a mistake in the flags. It quotes no value of a flag that may
// take a URL with a password.
func flagError(cmd *cobra.Command, err error) error {
	problem, _, _ := strings.Cut(err.Error(), " in -") // what follows may be -db=URL
	if strings.HasPrefix(err.Error(), "invalid argument") {
		problem = refusedValue.ReplaceAllString(err.Error(), "$1:")
	}
	if strings.HasPrefix(problem, "unknown flag") && !cmd.HasParent() {
		problem += "; flags go with a command, as in 'sluice serve --db shop.db'"
	}
	return fmt.Errorf("%s; see '%s --help'", problem, cmd.CommandPath())
}

// arguments is [cobra.RangeArgs] with an error that quotes none of them, since a
// stray one is often a URL with a password.
func arguments(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) >= least && len(args) <= most:
			return nil
		case cmd.HasSubCommands():
			var names []string
			for _, sub := range cmd.Commands() {
				if sub.IsAvailableCommand() {
					names = append(names, sub.Name())
				}
			}
			return fmt.Errorf("unknown command; the commands are %s; see '%s --help'", strings.Join(names, ", "), cmd.CommandPath())
		default:
			return fmt.Errorf("usage: %s", cmd.UseLine())
		}
	}
}

// say prints whole lines, with any control characters spelled out. All text for
// people goes through it, since most of it comes from a model or a database.
func say(w io.Writer, format string, args ...any) {
	for line := range strings.SplitSeq(fmt.Sprintf(format, args...), "\n") {
		fmt.Fprintln(w, visible.Line(line))
	}
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
