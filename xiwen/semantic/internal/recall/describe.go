package recall

import (
	"slices"

	"github.com/sluice/sluice/xiwen"
	"github.com/sluice/sluice/xiwen/semantic/internal/layer"
)

const maxExamples = 5

// describe puts the chosen tables and columns in the form of the result.
func (x *Index) describe(e evidence, tables []scored[*layer.Table], columns []*layer.Column) xiwen.Context {
	var out xiwen.Context
	place := map[*layer.Table]int{}
	for _, ranked := range tables {
		t := ranked.item
		if !slices.ContainsFunc(columns, func(c *layer.Column) bool { return c.Table == t }) {
			continue
		}
		table := xiwen.Table{Name: t.Name, Role: t.Role, Description: t.Description}
		if t.Time != nil {
			table.Time = t.Time.String()
		}
		place[t], out.Tables = len(out.Tables), append(out.Tables, table)
	}
	for _, c := range columns {
		table, values := &out.Tables[place[c.Table]], x.values.Of[c]
		table.Columns = append(table.Columns, xiwen.Column{
			Name: c.Name, Role: c.Role, Description: c.Description, Alias: slices.Clone(c.Alias),
			Examples: slices.Clone(values[:min(len(values), maxExamples)]),
		})
	}
	shown := func(t *layer.Table) bool { _, ok := place[t]; return ok }
	for _, t := range tables {
		for _, j := range t.item.Out {
			if shown(j.Source()) && shown(j.Target()) {
				out.Joins = append(out.Joins, xiwen.Join{From: layer.List(j.From), To: layer.List(j.To)})
			}
		}
	}
	for _, v := range e.values {
		if shown(v.item.Column.Table) {
			out.Values = append(out.Values, xiwen.ColumnValue{Column: v.item.Column.String(), Value: v.item.Text})
		}
	}
	for _, m := range x.metricsFor(e, shown) {
		metric := xiwen.Metric{Name: m.Name, Description: m.Description, Alias: slices.Clone(m.Alias), Expr: m.Expr, Filter: m.Filter}
		for _, c := range m.Columns {
			metric.Columns = append(metric.Columns, c.String())
		}
		out.Metrics = append(out.Metrics, metric)
	}
	return out
}

// metricsFor adds to the metrics that matched those of the tables shown, since
// a question may call a metric by a word that the layer lacks.
func (x *Index) metricsFor(e evidence, shown func(*layer.Table) bool) []*layer.Metric {
	var metrics []*layer.Metric
	for _, m := range e.metrics {
		metrics = append(metrics, m.item)
	}
	for _, m := range x.layer.Metrics {
		if len(metrics) < maxMetrics && shown(m.Columns[0].Table) && !slices.Contains(metrics, m) {
			metrics = append(metrics, m)
		}
	}
	return metrics
}
