package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/rivo/uniseg"
	"github.com/spf13/cobra"

	"github.com/sluice/sluice/internal/jsonx"
	"github.com/sluice/sluice/internal/visible"
	"github.com/sluice/sluice/tool"
)

func (a *app) askCommand() *cobra.Command {
	return a.withHost(&cobra.Command{
		Use:     "ask QUESTION",
		Short:   "Answer a business question as a table",
		Long:    "Answer a business question as a table. The exit status is 1 if it is not answered.",
		Example: "  sluice ask 统计 2025 年各地区的销售总额 --config sluice.yaml\n  sluice ask 'revenue by month in 2025' --db shop.db --layer layer.yaml",
		Args:    arguments(1, math.MaxInt),
	}, func(ctx context.Context, h *host, args []string) error {
		if _, ok := h.tools.Get("xiwen_query"); !ok {
			return errors.New("there is nothing to ask; pass --db and --layer, or put a xiwen section in the file of --config")
		}
		text, answered, err := ask(ctx, h.tools, strings.Join(args, " "))
		if err != nil {
			return err
		}
		if say(a.out, "%s", text); !answered {
			return errReported
		}
		return nil
	})
}

// ask returns the answer as a person reads it: the message, the SQL and the table.
func ask(ctx context.Context, tools tool.Set, question string) (text string, answered bool, err error) {
	result, err := tools.Invoke(ctx, "xiwen_query", append(jsonx.AppendString([]byte(`{"query":`), question), '}'))
	if err != nil {
		return "", false, err
	}
	var answer struct{ SQL, Message string }
	if err := json.Unmarshal(result.Body, &answer); err != nil || answer.SQL == "" {
		return answer.Message, false, err
	}
	parts := []string{answer.Message, answer.SQL, drawTable(result.Rows)}
	if result.Truncated {
		parts = append(parts, fmt.Sprintf("There is more than this (%s). Ask a narrower question.", counted(len(result.Rows), "row")))
	}
	return strings.TrimSpace(strings.Join(parts, "\n\n")), true, nil
}

// tableColumn is a heading and the cells under it.
type tableColumn struct {
	name  string
	cells []string
	// numbers has each cell's value, and is nil if one is not a number or null.
	numbers []float64
}

func columnsOf(rows []json.RawMessage) []*tableColumn {
	var columns []*tableColumn
	for r, row := range rows {
		names, cells, _ := jsonx.Split(row) // the tool returns only objects
		for i, cell := range cells {
			name, _ := jsonx.Unquote(names[i])
			at := slices.IndexFunc(columns, func(c *tableColumn) bool { return c.name == name })
			if at < 0 {
				at, columns = len(columns), append(columns, &tableColumn{name, make([]string, len(rows)), make([]float64, len(rows))})
			}
			c := columns[at]
			text, quoted := jsonx.Unquote(cell)
			if !quoted {
				text = string(cell)
			}
			if c.cells[r] = text; string(cell) == "null" || c.numbers == nil {
				continue
			}
			if n, err := strconv.ParseFloat(text, 64); err == nil && json.Valid([]byte(text)) {
				c.numbers[r] = n
			} else {
				c.numbers = nil
			}
		}
	}
	return columns
}

// drawTable aligns by the width on a terminal, where a Chinese character takes two places.
func drawTable(rows []json.RawMessage) string {
	columns := columnsOf(rows)
	if len(columns) == 0 {
		return "(no rows)"
	}
	lines := make([]string, len(rows)+2)
	for _, c := range columns {
		texts, width := append([]string{c.name, ""}, c.cells...), 0
		for i, text := range texts {
			texts[i] = strings.ReplaceAll(visible.Line(text), "\t", " ")
			width = max(width, uniseg.StringWidth(texts[i]))
		}
		texts[1] = strings.Repeat("-", width)
		for i, text := range texts {
			if pad := strings.Repeat(" ", width-uniseg.StringWidth(text)); c.numbers != nil {
				lines[i] += pad + text + "  "
			} else {
				lines[i] += text + pad + "  "
			}
		}
	}
	// A single series is one column of labels and one of figures.
	if len(columns) == 2 && len(rows) > 1 && columns[1].numbers != nil {
		for i, bar := range bars(columns[1].numbers) {
			lines[i+2] += bar
		}
	}
	for i := range lines {
		lines[i] = strings.TrimRight(lines[i], " ")
	}
	return strings.Join(lines, "\n")
}

// bars draws to one scale from zero, with negative figures in a lighter block.
func bars(numbers []float64) []string {
	const longest = 30
	drawn, most := make([]string, len(numbers)), max(slices.Max(numbers), -slices.Min(numbers))
	for i, n := range numbers {
		block := "█"
		if n < 0 {
			block = "░"
		}
		if n != 0 {
			drawn[i] = strings.Repeat(block, max(int(math.Round(math.Abs(n)/most*longest)), 1))
		}
	}
	return drawn
}
