package main

import (
	"context"
	"slices"
	"sync"

	"github.com/spf13/cobra"

	"github.com/sluice/sluice/internal/visible"
)

// finding is one line of doctor's report.
type finding struct {
	level   level
	source  string
	summary string
	// fix says what to do. A finding that passed has none.
	fix string
}

type level string

const (
	passed level = "ok"
	warned level = "warn"
	failed level = "FAIL"
)

func (a *app) doctorCommand() *cobra.Command {
	return a.withHost(&cobra.Command{
		Use:     "doctor",
		Short:   "Check every source and say how to fix it",
		Long:    "Check every source and say how to fix it. The exit status is 1 if one fails; warnings leave it 0.",
		Example: "  sluice doctor --db postgres://agent@db.internal/app\n  sluice doctor --config sluice.yaml",
		Args:    arguments(0, 0),
	}, a.doctor)
}

func (a *app) doctor(ctx context.Context, h *host, _ []string) (err error) {
	findings := make([][]finding, len(h.checks))
	var wg sync.WaitGroup
	for i, check := range h.checks {
		wg.Go(func() { findings[i] = check(ctx) })
	}
	wg.Wait()
	for _, f := range slices.Concat(findings...) {
		say(a.out, "%-4s  %s", f.level, visible.Line(f.source+": "+f.summary))
		if f.fix != "" {
			say(a.out, "      %s", visible.Line(f.fix))
		}
		if f.level == failed {
			err = errReported
		}
	}
	return err
}
