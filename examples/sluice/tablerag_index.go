package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"github.com/sluice/sluice/internal/visible"
	"github.com/sluice/sluice/tablerag"
	"github.com/sluice/sluice/tablerag/catalog"
	"github.com/sluice/sluice/tool"
)

// sheets is the embedded catalog and its tools. A host with none has nil.
type sheets struct {
	*catalog.Catalog
	tools tool.Set
}

func (a *app) indexCommand() *cobra.Command {
	return a.withHost(&cobra.Command{
		Use:   "index",
		Short: "Build the spreadsheet catalog",
		Long: "Build the spreadsheet catalog, rereading only the files that have changed, and list what was skipped.\n" +
			"The other commands also do this when they need to. The exit status is 1 if no table was found.",
		Example: "  sluice index --sheets reports",
		Args:    arguments(0, 0),
	}, a.index)
}

func (a *app) index(ctx context.Context, h *host, _ []string) error {
	if h.sheets == nil {
		return errors.New("there are no spreadsheets to index; pass --sheets PATH, or set tablerag.sources in the file of --config")
	}
	start := time.Now()
	changes, err := h.sheets.refresh(ctx, a.console)
	if err != nil {
		return errors.New(tool.AsError(err).Message)
	}
	project, err := h.sheets.Project(ctx)
	if err != nil {
		return err
	}
	for _, s := range project.Skipped {
		say(a.out, "Skipped %s", visible.Line(skippedName(s)+": "+s.Reason))
	}
	say(a.out, "Indexed %s.", contents(project.Statistics))
	say(a.out, "Files: %d read, %d unchanged, %d removed, in %v.", changes.Read, changes.Unchanged, changes.Removed, time.Since(start).Round(time.Millisecond))
	say(a.out, "Catalog: %s", visible.Line(h.sheets.Path()))
	if project.Statistics.Tables == 0 {
		return errors.New(noTables)
	}
	return nil
}

const noTables = "no table was found: the sources hold no xlsx, xlsm, csv or tsv file, or each was skipped"

// refresh brings the catalog up to date, with a progress bar if a person is watching.
func (s *sheets) refresh(ctx context.Context, c console) (catalog.Changes, error) {
	if !c.interactive {
		return s.Refresh(ctx)
	}
	var bar *progressbar.ProgressBar
	changes, err := s.Refresh(tool.WithProgress(ctx, func(p tool.Progress) {
		if bar == nil {
			bar = newBar(c.err)
		}
		bar.Describe(fmt.Sprintf("%-40.40s", visible.Line(p.Message)))
		_ = bar.Set(100 * p.Done / (p.Total + 1)) // a bar that cannot be drawn stops nothing
	}))
	if bar != nil {
		_ = bar.Clear()
	}
	return changes, err
}

func newBar(w io.Writer) *progressbar.ProgressBar {
	return progressbar.NewOptions(100, progressbar.OptionSetWriter(w), progressbar.OptionSetWidth(20), progressbar.OptionSetPredictTime(false))
}

// warmUp starts a server's first build, so that it need not wait for the first
// call. That call reports any failure.
func (s *sheets) warmUp(ctx context.Context) {
	if s != nil {
		go func() { _, _ = s.Refresh(ctx) }()
	}
}

// prepareFor builds before a single call of the named tool. The call's timeout
// would end the process, and the build with it. The call reports any failure.
func (s *sheets) prepareFor(ctx context.Context, c console, name string) {
	if s == nil {
		return
	}
	if _, isOurs := s.tools.Get(name); isOurs {
		_, _ = s.refresh(ctx, c)
	}
}

func (s *sheets) check(ctx context.Context) []finding {
	const source = "tablerag"
	project, err := s.Project(ctx)
	if err != nil {
		return []finding{{failed, source, tool.AsError(err).Message, "Set tablerag.catalog to a path in a folder that can be written to and has room."}}
	}
	findings := []finding{{level: passed, source: source, summary: contents(project.Statistics) + ", in " + s.Path()}}
	if project.Statistics.Tables == 0 {
		findings[0] = finding{failed, source, noTables, "Check --sheets, or each path in tablerag.sources."}
	}
	for _, skipped := range project.Skipped {
		findings = append(findings, finding{warned, source, "skipped " + skippedName(skipped), skipped.Reason})
	}
	return findings
}

func skippedName(s tablerag.Skipped) string {
	if s.Sheet == "" {
		return s.File
	}
	return fmt.Sprintf("sheet %q of %s", s.Sheet, s.File)
}

func contents(s tablerag.Statistics) string {
	return fmt.Sprintf("%s with %s, from %s of %s", counted(s.Tables, "table"), counted(s.Rows, "row"), counted(s.Sheets, "sheet"), counted(s.Files, "file"))
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
