package main

import (
	"context"
	"encoding/json"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/sluice/sluice/internal/jsonx"
	"github.com/sluice/sluice/tool"
)

func (a *app) toolsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "tools",
		Short:   "List the tools",
		Example: "  sluice tools --config sluice.yaml\n  sluice tools --json --db shop.db",
		Args:    arguments(0, 0),
	}
	asJSON := cmd.Flags().Bool("json", false, "print whole descriptions and schemas, as a JSON array")
	return a.withHost(cmd, func(_ context.Context, h *host, _ []string) error {
		if *asJSON {
			return a.printSchemas(h.tools)
		}
		table := tabwriter.NewWriter(a.out, 0, 0, 2, ' ', 0)
		for _, t := range h.tools {
			s := t.Schema()
			sentence, _, _ := strings.Cut(strings.Join(strings.Fields(s.Description), " "), ". ")
			say(table, "%s\t%s\t%s", s.Name, s.Effect, strings.TrimSuffix(sentence, "."))
		}
		return table.Flush()
	})
}

func (a *app) printSchemas(tools tool.Set) error {
	type listing struct {
		Name        string          `json:"name"`
		Description string          `json:"description"`
		Effect      string          `json:"effect"`
		Input       json.RawMessage `json:"inputSchema"`
		Output      json.RawMessage `json:"outputSchema,omitempty"`
	}
	var listings []listing
	for _, t := range tools {
		s := t.Schema()
		listings = append(listings, listing{s.Name, s.Description, s.Effect.String(), s.Input, s.Output})
	}
	data, err := jsonx.Marshal(listings)
	if err == nil {
		say(a.out, "%s", data)
	}
	return err
}
