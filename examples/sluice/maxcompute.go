package main

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"time"

	"github.com/sluice/sluice/maxcompute"
	"github.com/sluice/sluice/maxcompute/maxc"
	"github.com/sluice/sluice/tool"
)

type maxComputeSection struct {
	MaxcBin        nonEmpty `yaml:"maxcBin"`
	Project        nonEmpty `yaml:"project"`
	WorkDir        nonEmpty `yaml:"workDir"`
	TimeoutMs      positive `yaml:"timeoutMs"`
	Readonly       *bool    `yaml:"readonly"`
	ScanGB         *float64 `yaml:"dryRunScanGBThreshold"`
	TotalScanGB    *float64 `yaml:"totalScanGBBudget"`
	MaxPreviewRows positive `yaml:"maxPreviewRows"`
	MaxRows        positive `yaml:"maxRows"`
	MaxResultChars positive `yaml:"maxResultChars"`
	ExportDir      nonEmpty `yaml:"exportDir"`
}

func (s *maxComputeSection) open(_ context.Context, h *host) (err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("maxcompute: %w", err)
		}
	}()
	// To the library a zero means the default, which is not what its writer meant.
	for key, gb := range map[string]*float64{"dryRunScanGBThreshold": s.ScanGB, "totalScanGBBudget": s.TotalScanGB} {
		if gb != nil && *gb == 0 {
			return fmt.Errorf("%s must be more than 0", key)
		}
	}
	bin := string(s.MaxcBin)
	if bin != "" && filepath.Base(bin) != bin {
		// Joined to ".", ./maxc would become a name to look up in PATH.
		if bin, err = filepath.Abs(h.path(bin)); err != nil {
			return err
		}
	}
	provider, err := maxc.New(&maxc.Options{Bin: bin, Project: string(s.Project), Timeout: s.TimeoutMs.milliseconds(), Dir: h.path(string(s.WorkDir))})
	if err != nil {
		return err
	}
	options := maxcompute.Options{
		AllowWrites:    s.Readonly != nil && !*s.Readonly && !h.readOnly,
		MaxScanGB:      *cmp.Or(s.ScanGB, new(0.0)),
		TotalScanGB:    *cmp.Or(s.TotalScanGB, new(0.0)),
		MaxPreviewRows: int(s.MaxPreviewRows),
		MaxRows:        int(s.MaxRows),
		MaxResultChars: int(s.MaxResultChars),
		Timeout:        s.TimeoutMs.milliseconds(),
		ExportDir:      h.path(cmp.Or(string(s.ExportDir), "exports")),
	}
	tools, err := maxcompute.Tools(provider, &options)
	if err != nil {
		return err
	}
	h.tools = append(h.tools, tools...)
	h.checks = append(h.checks, func(ctx context.Context) []finding { return checkMaxCompute(ctx, provider, options) })
	return nil
}

func checkMaxCompute(ctx context.Context, p maxcompute.Provider, options maxcompute.Options) []finding {
	const source = "maxcompute"
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	probe, err := p.Probe(ctx)
	if e := tool.AsError(err); e != nil {
		if e.Code != tool.Unavailable {
			e.Hint = "Check maxc with: maxc auth whoami"
		}
		return []finding{{failed, source, e.Message, e.Hint}}
	}
	writes := "read-only"
	if options.AllowWrites {
		writes = "writes need approval"
	}
	all := []finding{{passed, source, fmt.Sprintf("%s, logged in as %s, %s", probe.Version, probe.User, writes), ""}}
	if probe.Project == "" {
		return append(all, finding{warned, source, "there is no default project, so every call must name one", "Set project."})
	}
	// An estimate is free, and shows that the project exists and the gate can work.
	switch estimate, err := p.Estimate(ctx, maxcompute.Query{SQL: "SELECT 1"}); {
	case err != nil:
		return append(all, finding{failed, source, "project " + probe.Project + ": " + tool.AsError(err).Message, "Check project, and that the account may run SQL in it."})
	case !estimate.Known:
		return append(all, finding{warned, source, "project " + probe.Project + " gave no estimate for SELECT 1", "A query without one is refused. Try yours with mc_explain_sql."})
	}
	return append(all, finding{passed, source, "project " + probe.Project + " gives estimates", ""})
}
