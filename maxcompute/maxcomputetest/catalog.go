package maxcomputetest

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sluice/sluice/maxcompute"
)

// Tables also lists those that SQL created.
func (w *Warehouse) Tables(ctx context.Context, project, schema string) (maxcompute.Listing, error) {
	if err := w.checkScope(ctx, project, schema); err != nil {
		return maxcompute.Listing{}, err
	}
	names, err := w.texts(ctx, "SELECT name FROM sqlite_schema WHERE type IN ('table', 'view') ORDER BY 1")
	return maxcompute.Listing{Project: w.options.Project, Tables: names}, err
}

// lookUp finds a table. One that SQL created has no partitions.
func (w *Warehouse) lookUp(ctx context.Context, name maxcompute.TableName) (Table, error) {
	if err := w.checkScope(ctx, name.Project, name.Schema); err != nil {
		return Table{}, err
	}
	found, err := w.query(ctx, "SELECT name, type FROM pragma_table_info("+quoteText(name.Name)+")")
	if err != nil {
		return Table{}, err
	}
	if len(found.Rows) == 0 {
		return Table{}, notFound("table", name.Name)
	}
	if t, ok := w.tables[strings.ToLower(name.Name)]; ok {
		return t, nil
	}
	t := Table{Name: name.Name}
	for _, row := range found.Rows {
		t.Columns = append(t.Columns, maxcompute.Column{Name: row[0].Text, Type: w.typeOf(row[1].Text)})
	}
	return t, nil
}

// Describe gives the size that the table pretends to have.
func (w *Warehouse) Describe(ctx context.Context, name maxcompute.TableName) (maxcompute.Table, error) {
	t, err := w.lookUp(ctx, name)
	if err != nil {
		return maxcompute.Table{}, err
	}
	views, err := w.texts(ctx, "SELECT name FROM sqlite_schema WHERE type = 'view' AND lower(name) = lower("+quoteText(t.Name)+")")
	if err != nil {
		return maxcompute.Table{}, err
	}
	bytes, err := w.size(ctx, t, t.Name, nil)
	return maxcompute.Table{
		Project: w.options.Project, Name: t.Name, View: len(views) > 0, Comment: t.Comment,
		Columns: slices.Clone(t.Columns), PartitionColumns: slices.Clone(t.PartitionColumns), Bytes: bytes,
	}, err
}

// size measures the rows of t, under an alias, that meet every condition.
func (w *Warehouse) size(ctx context.Context, t Table, alias string, conditions []string) (int64, error) {
	var each strings.Builder
	each.WriteString(strconv.FormatInt(t.Bytes, 10))
	if t.Bytes == 0 {
		for _, c := range t.allColumns() {
			fmt.Fprintf(&each, " + ifnull(octet_length(%s), 0)", quoteName(c.Name))
		}
	}
	where := strings.Join(append([]string{"1"}, conditions...), ") AND (")
	sum, err := w.texts(ctx, fmt.Sprintf("SELECT ifnull(sum(%s), 0) FROM %s AS %s WHERE (%s)", each.String(), quoteName(t.Name), quoteName(alias), where))
	if err != nil {
		return 0, err
	}
	return strconv.ParseInt(sum[0], 10, 64)
}

// Partitions are those that have rows.
func (w *Warehouse) Partitions(ctx context.Context, name maxcompute.TableName, limit int) (partitions []string, more bool, err error) {
	t, err := w.lookUp(ctx, name)
	if err != nil || len(t.PartitionColumns) == 0 {
		return nil, false, err
	}
	all, err := w.texts(ctx, t.listPartitions())
	return all[:min(len(all), max(limit, 1))], len(all) > max(limit, 1), err
}

func (t Table) listPartitions() string {
	return fmt.Sprintf("SELECT DISTINCT %s AS `partition` FROM %s ORDER BY 1", t.spec(), quoteName(t.Name))
}

// spec is an expression for the partition of a row.
func (t Table) spec() string {
	parts := make([]string, len(t.PartitionColumns))
	for i, c := range t.PartitionColumns {
		parts[i] = fmt.Sprintf("%s || %s || ''''", quoteText(c.Name+"='"), quoteName(c.Name))
	}
	return strings.Join(parts, " || ',' || ")
}

// Sample takes a partition with or without quotes, and with commas or slashes.
func (w *Warehouse) Sample(ctx context.Context, name maxcompute.TableName, partition string, limit int) (maxcompute.Sample, error) {
	t, err := w.lookUp(ctx, name)
	if err != nil {
		return maxcompute.Sample{}, err
	}
	var sample maxcompute.Sample
	where := "1"
	if len(t.PartitionColumns) > 0 {
		all, err := w.texts(ctx, t.listPartitions())
		if err != nil {
			return maxcompute.Sample{}, err
		}
		bare := strings.NewReplacer("'", "", `"`, "", " ", "", "/", ",").Replace
		for _, p := range all {
			if partition == "" || bare(p) == bare(partition) {
				sample.Partition, where = p, t.spec()+" = "+quoteText(p)
			}
		}
	}
	if partition != "" && sample.Partition == "" {
		return maxcompute.Sample{}, invalid("table %s has no partition %s", t.Name, partition)
	}
	sample.Data, err = w.query(ctx, fmt.Sprintf("SELECT * FROM %s WHERE %s LIMIT %d", quoteName(t.Name), where, limit))
	return sample, err
}
