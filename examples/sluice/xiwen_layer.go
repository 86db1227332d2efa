package main

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/sluice/sluice/internal/visible"
	"github.com/sluice/sluice/xiwen/semantic"
)

func (a *app) layerCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "layer",
		Short: "Draft or check a semantic layer",
		Args:  arguments(0, 0),
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(a.layerInitCommand(), a.withHost(&cobra.Command{
		Use:     "check",
		Short:   "Test a layer against its database",
		Long:    "Test a layer against its database. The exit status is 1 if it has a fault; warnings leave it 0.",
		Example: "  sluice layer check --db shop.db --layer layer.yaml\n  sluice layer check --config sluice.yaml",
		Args:    arguments(0, 0),
	}, a.layerCheck))
	return cmd
}

func (a *app) layerInitCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "init",
		Short:   "Print a draft of a layer, from a database's catalog",
		Example: "  sluice layer init --db shop.db > layer.yaml",
		Args:    arguments(0, 0),
	}
	var options semantic.DraftOptions
	cmd.Flags().StringVar(&options.Connection, "connection", "", "describe the connection of this `name`, or maxcompute (default: xiwen.connection, or the first)")
	cmd.Flags().StringSliceVar(&options.Tables, "table", nil, "describe only this `table`; it may be repeated")
	// It takes the source flags, but opens only what a draft needs.
	a.withHost(cmd, nil).RunE = func(cmd *cobra.Command, _ []string) error { return a.layerInit(cmd.Context(), options) }
	return cmd
}

// layerInit does not open the layer, which may not be written yet, and uses
// the SQL tools even where onlySaved keeps them from a model.
func (a *app) layerInit(ctx context.Context, options semantic.DraftOptions) error {
	c, err := a.sources.load()
	if err != nil {
		return err
	}
	if c.Xiwen != nil {
		options.Connection = cmp.Or(options.Connection, string(c.Xiwen.Connection))
	}
	databases := (&config{SQL: c.SQL, MaxCompute: c.MaxCompute}).sections()
	if len(databases) == 0 {
		return errors.New("there is no database; pass --db, or put a sql or maxcompute section in the file of --config")
	}
	h := &host{dir: filepath.Dir(string(a.sources.config)), readOnly: a.sources.readOnly}
	defer h.close()
	for _, s := range databases {
		if err := s.open(ctx, h); err != nil {
			return err
		}
	}
	tools, err := h.layerTools(options.Connection)
	if err != nil {
		return err
	}
	draft, err := semantic.Draft(ctx, tools, &options)
	if err == nil {
		_, err = a.out.Write(draft) // YAML has escaped any control characters
	}
	return err
}

func (a *app) layerCheck(ctx context.Context, h *host, _ []string) error {
	if h.engine == nil {
		return errors.New("there is no layer; pass --db and --layer, or set xiwen.layer in the file of --config")
	}
	problems, err := h.engine.Check(ctx)
	if err == nil && len(problems) == 0 {
		say(a.out, "%-4s  the layer agrees with its database", passed)
	}
	for _, p := range problems {
		if say(a.out, "%-4s  %s", levelOf(p), visible.Line(p.String())); !p.Warning {
			err = errReported
		}
	}
	return err
}
