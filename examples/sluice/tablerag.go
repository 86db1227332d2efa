package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/sluice/sluice/tablerag"
	"github.com/sluice/sluice/tablerag/catalog"
	"github.com/sluice/sluice/tablerag/stdio"
	"github.com/sluice/sluice/tool"
)

type tableragSection struct {
	// The embedded catalog.
	Sources []sheetSource `yaml:"sources"`
	Catalog nonEmpty      `yaml:"catalog"`

	// One external server, or several under Servers.
	Project        nonEmpty         `yaml:"project"`
	Executable     nonEmpty         `yaml:"executable"`
	Args           []string         `yaml:"args"`
	Cwd            nonEmpty         `yaml:"cwd"`
	PassEnv        []string         `yaml:"passEnv"`
	StartTimeoutMs positive         `yaml:"startTimeoutMs"`
	Servers        []tableragServer `yaml:"servers"`

	// Name and Prefix are those of the embedded catalog, or else of the one server.
	Name           nonEmpty `yaml:"name"`
	Prefix         nonEmpty `yaml:"prefix"`
	MaxRows        positive `yaml:"maxRows"`
	MaxResultChars positive `yaml:"maxResultChars"`
	TimeoutMs      positive `yaml:"timeoutMs"`
}

type sheetSource struct {
	Path          nonEmpty `yaml:"path"`
	Encoding      nonEmpty `yaml:"encoding"`
	IncludeHidden bool     `yaml:"includeHidden"`
}

type tableragServer struct {
	Name       nonEmpty `yaml:"name"`
	Project    nonEmpty `yaml:"project"`
	Executable nonEmpty `yaml:"executable"`
	Args       []string `yaml:"args"`
	Cwd        nonEmpty `yaml:"cwd"`
	PassEnv    []string `yaml:"passEnv"`
	Prefix     nonEmpty `yaml:"prefix"`
}

// tableragFrom returns the section that --sheets stands for, or nil for none.
func tableragFrom(sheets flagText) *tableragSection {
	if sheets == "" {
		return nil
	}
	return &tableragSection{Sources: []sheetSource{{Path: nonEmpty(sheets)}}}
}

// tableragFromEnvironment lets TABLERAG_PROJECT stand for a host's only source.
func tableragFromEnvironment() *tableragSection {
	if os.Getenv(stdio.ProjectVariable) == "" {
		return nil
	}
	return &tableragSection{}
}

func (s *tableragSection) open(ctx context.Context, h *host) error {
	if err := s.openAll(ctx, h); err != nil {
		return fmt.Errorf("tablerag: %w", err)
	}
	return nil
}

func (s *tableragSection) openAll(ctx context.Context, h *host) error {
	one := tableragServer{s.Name, s.Project, s.Executable, s.Args, s.Cwd, s.PassEnv, s.Prefix}
	hasOne := s.Project != "" || s.Executable != "" || s.Args != nil || s.Cwd != "" || s.PassEnv != nil
	switch {
	case s.Sources != nil || s.Catalog != "":
		if err := s.openCatalog(h); err != nil {
			return err
		}
		one.Name, one.Prefix = "", ""
	case !hasOne && len(s.Servers) == 0:
		if hasOne = tableragFromEnvironment() != nil; !hasOne {
			return errors.New("set sources to read spreadsheets, or project or " + stdio.ProjectVariable + " to use a TableRAG server")
		}
	case !hasOne && s.Name+s.Prefix != "":
		return errors.New("name and prefix go in each entry of servers")
	}
	if hasOne {
		if err := s.openServer(ctx, h, one); err != nil {
			return err
		}
	}
	for i, server := range s.Servers {
		if err := s.openServer(ctx, h, server); err != nil {
			return fmt.Errorf("servers[%d]: %w", i, err)
		}
	}
	return nil
}

func (s *tableragSection) options(prefix nonEmpty) *tablerag.Options {
	return &tablerag.Options{Prefix: string(prefix), MaxRows: int(s.MaxRows), MaxResultChars: int(s.MaxResultChars), Timeout: s.TimeoutMs.milliseconds()}
}

func (s *tableragSection) openCatalog(h *host) error {
	if lacksCgo() {
		return errNoCgo
	}
	settings := catalog.Settings{Path: h.path(string(s.Catalog)), Name: string(s.Name)}
	for i, source := range s.Sources {
		if source.Path != "" && !isPath(string(source.Path)) {
			return fmt.Errorf("sources[%d]: path must be a file or folder", i)
		}
		settings.Sources = append(settings.Sources, catalog.Source{Path: h.path(string(source.Path)), Encoding: string(source.Encoding), IncludeHidden: source.IncludeHidden})
	}
	c, err := catalog.New(settings)
	if err != nil {
		return err
	}
	h.closers = append(h.closers, c)
	tools, err := tablerag.Tools(c, s.options(s.Prefix))
	if err != nil {
		return err
	}
	h.sheets = &sheets{c, tools}
	h.checks = append(h.checks, h.sheets.check)
	return addTools(h, tools)
}

func (s *tableragSection) openServer(ctx context.Context, h *host, server tableragServer) error {
	// A bare name is looked up on the PATH.
	executable := string(server.Executable)
	if filepath.Base(executable) != executable && executable != "" {
		executable, _ = filepath.Abs(h.path(executable)) // an empty one is the default
	}
	running, err := stdio.Start(ctx, stdio.Settings{
		Name: string(server.Name), Project: h.path(string(server.Project)), Executable: executable, Args: server.Args,
		Cwd: h.path(string(server.Cwd)), PassEnv: server.PassEnv, StartTimeout: s.StartTimeoutMs.milliseconds(),
	})
	if err != nil {
		return err
	}
	h.closers = append(h.closers, running)
	tools, err := running.Tools(s.options(server.Prefix))
	if err != nil {
		return err
	}
	if h.readOnly {
		tools = slices.DeleteFunc(tools, func(t tool.Tool) bool { return t.Schema().Effect != tool.Read })
	}
	h.checks = append(h.checks, func(context.Context) []finding {
		return []finding{{level: passed, source: running.Name(), summary: "the server started, and offers " + counted(len(tools), "tool")}}
	})
	return addTools(h, tools)
}

func addTools(h *host, tools tool.Set) error {
	for _, name := range tools.Names() {
		if _, taken := h.tools.Get(name); taken {
			return fmt.Errorf("two tools would be called %s; set another name or prefix", name)
		}
	}
	h.tools = append(h.tools, tools...)
	return nil
}
