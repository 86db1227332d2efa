package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"go.yaml.in/yaml/v3"

	"github.com/sluice/sluice/guard"
	"github.com/sluice/sluice/internal/jsonx"
	"github.com/sluice/sluice/sqlx"
)

func (a *app) migrateCommand() *cobra.Command {
	var out flagText
	cmd := &cobra.Command{
		Use:   "migrate FILE...",
		Short: "Carry over the settings of DeepSeek Harness's data plugins",
		Long: "Write the settings of dsh-sql, dsh-maxcompute, dsh-xiwen and dsh-tablerag to a new configuration file,\n" +
			"and print the profile row that starts Sluice with it. Later files override earlier ones, and - is standard input.",
		Example: "  sluice migrate cordis.patch.yml\n  dsh --profile web --dump-config | sluice migrate -",
		Args:    arguments(1, 100),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.migrate(cmd.Context(), args, cmp.Or(string(out), "sluice.yaml"))
		},
	}
	cmd.Flags().Var(&out, "out", "write this `file`, which must not exist (default sluice.yaml)")
	return cmd
}

func (a *app) migrate(ctx context.Context, layers []string, out string) error {
	var p profile
	for _, name := range layers {
		data, err := unlessCanceled(ctx, func() ([]byte, error) {
			if name == "-" {
				return io.ReadAll(a.in)
			}
			return os.ReadFile(name)
		})
		if err != nil {
			return err
		}
		if err := p.apply(data); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	settings, err := p.convert()
	if err != nil {
		return err
	}
	var text bytes.Buffer
	var c config
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	if err := errors.Join(encoder.Encode(settings), encoder.Close(), decodeYAML(text.Bytes(), &c)); err != nil {
		return err
	}
	if out, err = filepath.Abs(out); err != nil {
		return err
	}
	if err := writeNew(out, text.Bytes()); errors.Is(err, os.ErrExist) {
		return fmt.Errorf("%s exists; name a new file with --out", out)
	} else if err != nil {
		return err
	}
	if s := c.SQL; s != nil && !s.ReadOnly && (s.WriteApproval == nil || *s.WriteApproval) {
		p.notes = append(p.notes, "Harness cannot be asked for approval over MCP, so sql_exec will refuse to write.")
	}
	say(a.err, "Wrote %s. Relative paths in it start at its folder; 'sluice doctor --config' checks them.", out)
	for _, note := range p.notes {
		say(a.err, "%s", note)
	}
	say(a.err, "Remove the old plugins, and add this to the profile's cordis.patch.yml:\n")
	return printRow(a.out, &c, longestTimeout(settings), out)
}

// writeNew keeps the file from other users, since it may hold passwords.
func writeNew(path string, data []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}

const rowTemplate = `- insert:
    - id: mcp-sluice
      name: '@deepseek-ai/dsh-mcp-client'
      config:
        serverName: sluice
        transport: stdio
        command: %s
        args: [serve, --config, %s]
        toolCallTimeoutMs: %d
        failOnStartupError: true%s`

func printRow(w io.Writer, c *config, longest int, path string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	env := ""
	if s := c.SQL; s != nil {
		for _, connection := range s.Connections {
			// Harness removes these from the environment unless the row names them.
			if dialect, _ := connection.dialect(); dialect != guard.SQLite && connection.Password == "" {
				variable := sqlx.PasswordVariable(cmp.Or(string(connection.Name), "default"))
				env = cmp.Or(env, "\n        env:") + strings.ReplaceAll("\n          X: !!js process.env.X ?? ''", "X", variable)
			}
		}
	}
	say(w, rowTemplate, jsonx.AppendString(nil, self), jsonx.AppendString(nil, path), longest+10_000, env)
	return nil
}

// longestTimeout is the most milliseconds that a call may take, which Harness must outwait.
func longestTimeout(settings *yaml.Node) int {
	var sections map[string]struct {
		Whole int `yaml:"timeoutMs"`
		Query int `yaml:"queryTimeoutMs"`
		Exec  int `yaml:"execTimeoutMs"`
	}
	_ = settings.Decode(&sections) // they have been checked
	longest := 120_000
	for name, s := range sections {
		if name == "maxcompute" {
			s.Whole = cmp.Or(s.Whole, 600_000)
		}
		longest = max(longest, s.Whole, s.Query, s.Exec)
	}
	return longest
}
