package compile

import (
	"context"
	"slices"
	"strings"

	"github.com/sluice/sluice/xiwen/semantic/internal/layer"
)

// route returns the one chain of many-to-one joins from a metric's table to a column's.
func (c Compiler) route(ctx context.Context, m *layer.Metric, from *layer.Table, to *layer.Column) ([]*layer.Join, error) {
	var distrusted []*layer.Join
	for {
		path := shortest(from, to.Table, distrusted)
		switch {
		case path == nil && distrusted == nil:
			return nil, Refuse("%s is computed on %s, and no many-to-one join leads from there to %s", m.Name, from.Name, to)
		case path == nil:
			j := distrusted[0]
			return nil, Refuse("%s cannot reach %s: the join %s (line %d) is not many-to-one, since its target has repeated values", m.Name, to, j, j.Line)
		}
		// Any other chain lacks at least one of this one's joins.
		var other []*layer.Join
		for i := 0; i < len(path) && other == nil; i++ {
			other = shortest(from, to.Table, append(slices.Clip(distrusted), path[i]))
		}
		bad, err := c.firstDistrusted(ctx, slices.Concat(path, other))
		switch {
		case err != nil:
			return nil, err
		case bad != nil:
			distrusted = append(distrusted, bad)
		case other != nil:
			return nil, Refuse("%s reaches %s in two ways, by %s and by %s", m.Name, to, chain(path), chain(other))
		default:
			return path, nil
		}
	}
}

func (c Compiler) firstDistrusted(ctx context.Context, joins []*layer.Join) (*layer.Join, error) {
	for _, j := range joins {
		if unique, err := c.Database.Unique(ctx, j); err != nil || !unique {
			return j, err
		}
	}
	return nil, nil
}

// shortest returns nil if there is no chain, and an empty one from a table to itself.
func shortest(from, to *layer.Table, avoid []*layer.Join) []*layer.Join {
	arrival := map[*layer.Table]*layer.Join{from: nil}
	for queue := []*layer.Table{from}; len(queue) > 0; queue = queue[1:] {
		if queue[0] == to {
			path := []*layer.Join{}
			for j := arrival[to]; j != nil; j = arrival[j.Source()] {
				path = append(path, j)
			}
			slices.Reverse(path)
			return path
		}
		for _, j := range queue[0].Out {
			if _, seen := arrival[j.Target()]; !seen && !slices.Contains(avoid, j) {
				arrival[j.Target()], queue = j, append(queue, j.Target())
			}
		}
	}
	return nil
}

func chain(path []*layer.Join) string {
	steps := make([]string, len(path))
	for i, j := range path {
		steps[i] = layer.List(j.From)
	}
	return strings.Join(steps, " then ")
}
