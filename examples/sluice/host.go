package main

import (
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sluice/sluice/sqlx"
	"github.com/sluice/sluice/tool"
	"github.com/sluice/sluice/xiwen/semantic"
)

// host is the open sources. Each section of the configuration adds to it.
type host struct {
	// dir is where relative paths start.
	dir string
	// readOnly forbids writes, whatever a section says.
	readOnly bool

	tools tool.Set
	// withheld names tools that later sections may use, but that are not offered.
	withheld []string
	// connections are those of the sql section, for later sections to use.
	connections []sqlx.Connection
	// sheets is the catalog of the tablerag section, if it has one.
	sheets *sheets
	// engine is the semantic layer of the xiwen section, if it has one.
	engine *semantic.Engine
	// routes are served beside MCP under serve --http, by their ServeMux patterns.
	routes map[string]http.Handler
	// audit is the audit log, if there is one, for routes that call no tool.
	audit []tool.Middleware
	// checks are what doctor runs.
	checks  []func(context.Context) []finding
	closers []io.Closer
}

// path resolves a path from the configuration. An empty one stays empty.
func (h *host) path(name string) string {
	if name = expandHome(name); name == "" || filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(h.dir, name)
}

// expandHome does for ~/ what a shell would, as an MCP client runs none.
func expandHome(path string) string {
	rest, found := strings.CutPrefix(path, "~/")
	if home, err := os.UserHomeDir(); found && err == nil {
		return filepath.Join(home, rest)
	}
	return path
}

func (h *host) close() {
	for _, c := range slices.Backward(h.closers) {
		_ = c.Close() // every call has had its answer
	}
}

// sourceFlags are the flags that choose the sources.
type sourceFlags struct {
	config, db, sheets, layer flagText
	readOnly                  bool
}

// flagText refuses an empty value, which is most often a variable that was not
// set and would otherwise mean the empty database in memory. It also refuses a
// second value, which would drop the first. It expands ~/.
type flagText string

func (f *flagText) String() string { return string(*f) }
func (f *flagText) Type() string   { return "string" }

func (f *flagText) Set(value string) error {
	switch value = expandHome(value); {
	case value == "":
		return errors.New("it is empty")
	case *f != "" && *f != flagText(value): // completion parses the flags twice
		return errors.New("it is given twice")
	}
	*f = flagText(value)
	return nil
}

// withHost gives cmd the source flags, and makes it run f on those sources.
func (a *app) withHost(cmd *cobra.Command, f func(ctx context.Context, h *host, args []string) error) *cobra.Command {
	flags := cmd.Flags()
	flags.Var(&a.sources.config, "config", "read the sources from this YAML `file`")
	flags.Var(&a.sources.db, "db", "use one database: a postgres:// or mysql:// `URL`, or a SQLite file")
	flags.Var(&a.sources.sheets, "sheets", "use a folder of spreadsheets, or one, at this `path`")
	flags.Var(&a.sources.layer, "layer", "answer business questions on --db with this semantic layer `file`")
	flags.BoolVar(&a.sources.readOnly, "read-only", false, "offer no tool that writes")
	_ = cmd.MarkFlagFilename("config", "yaml", "yml", "json") // the flag exists
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		h, err := a.sources.open(cmd.Context())
		if err != nil {
			return err
		}
		defer h.close()
		return f(cmd.Context(), h, args)
	}
	return cmd
}

// load returns the configuration that the flags stand for.
func (f sourceFlags) load() (*config, error) {
	c := &config{TableRAG: tableragFrom(f.sheets)}
	if f.db != "" {
		c.SQL = &sqlSection{Connections: []sqlConnection{{URL: nonEmpty(f.db)}}}
	}
	if f.layer != "" {
		c.Xiwen = &xiwenSection{Layer: nonEmpty(f.layer)}
	}
	if f.config == "" {
		return c, nil
	}
	if len(c.sections()) > 0 {
		return nil, errors.New("--config cannot be used with a flag that names a source; put the source in the file")
	}
	return readConfig(string(f.config))
}

func (f sourceFlags) open(ctx context.Context) (*host, error) {
	c, err := f.load()
	if err != nil {
		return nil, err
	}
	if len(c.sections()) == 0 {
		c.TableRAG = tableragFromEnvironment()
	}
	if len(c.sections()) == 0 {
		c.SQL = &sqlSection{}
	}
	h := &host{dir: filepath.Dir(string(f.config)), readOnly: f.readOnly, routes: map[string]http.Handler{}}
	if err := h.openAudit(c.Audit); err != nil {
		return nil, err
	}
	for _, s := range c.sections() {
		if err := s.open(ctx, h); err != nil {
			h.close()
			return nil, err
		}
	}
	if err := h.finish(); err != nil {
		h.close()
		return nil, err
	}
	return h, nil
}
