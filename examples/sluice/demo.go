package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sluice/sluice/guard"
	"github.com/sluice/sluice/internal/jsonx"
	"github.com/sluice/sluice/tool"
)

// demoParts run in order. Each creates its own data and plays its scenes.
var demoParts = []func(context.Context, *stage) error{
	demoSQL,
	demoMaxCompute,
	demoXiwen,
	demoTableRAG,
}

func (a *app) demoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "demo",
		Short: "Make real tool calls on data that it creates, with no network or key",
		Args:  arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if lacksCgo() {
				return errNoCgo
			}
			s := &stage{out: a.out}
			say(a.out, "These are real tool calls. After > is what a model sends, and below it is the JSON that it reads.")
			for _, part := range demoParts {
				if err := part(cmd.Context(), s); err != nil {
					return err
				}
			}
			say(a.out, `
Now on your own data, with a postgres:// or mysql:// URL or a SQLite file:

   sluice doctor --db URL
   sluice call sql_schema --db URL
   sluice serve --db URL        (as the command of an MCP client)
   sluice serve --sheets DIR    (for a folder of spreadsheets)`)
			return nil
		},
	}
}

// scene is one call of the demo.
type scene struct {
	title, tool, args string
	// fails is the error that the scene is meant to show, if any.
	fails tool.Code
}

// stage prints scenes and numbers them.
type stage struct {
	out    io.Writer
	played int
}

// play makes each call, approving any that ask. It stops at an outcome other
// than the one that the scene is meant to show.
func (s *stage) play(ctx context.Context, tools tool.Set, scenes ...scene) error {
	tools = tools.With(guard.Ask(func(_ context.Context, request *guard.Request) (bool, error) {
		s.indented("\n" + request.String() + "\nRun it? [y/N] y   (the demo answers for you)\n")
		return true, nil
	}))
	for _, sc := range scenes {
		s.played++
		say(s.out, "\n%d. %s\n\n   > %s %s", s.played, sc.title, sc.tool, sc.args)
		result, err := tools.Invoke(ctx, sc.tool, []byte(sc.args))
		text, _ := tool.Render(result, err)
		s.indented(layOut([]byte(text), ""))
		if got := cmp.Or(tool.AsError(err), &tool.Error{}).Code; got != sc.fails {
			return fmt.Errorf("step %d of the demo did not go as it should", s.played)
		}
	}
	return nil
}

func (s *stage) indented(text string) {
	for line := range strings.SplitSeq(text, "\n") {
		say(s.out, "%s", strings.TrimRight("   "+line, " "))
	}
}

// layOut breaks JSON into lines, keeping on one line whatever fits there.
func layOut(value []byte, indent string) string {
	const width = 84
	names, members, err := jsonx.Split(value)
	if err != nil || len(indent)+jsonx.Chars(value) <= width {
		return string(value)
	}
	lines := make([]string, len(members))
	for i, member := range members {
		lines[i] = indent + "  "
		if names != nil {
			lines[i] += string(names[i]) + ": "
		}
		lines[i] += layOut(member, indent+"  ")
	}
	return fmt.Sprintf("%c\n%s\n%s%c", value[0], strings.Join(lines, ",\n"), indent, value[len(value)-1])
}
