package maxc

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/sluice/sluice/maxcompute"
	"github.com/sluice/sluice/maxcompute/internal/safe"
	"github.com/sluice/sluice/tool"
)

const (
	tablesPerPage = 20_000
	// maxTables ends a listing that would go on for ever.
	maxTables = 2_000_000
)

// Tables follows every page of the listing.
func (p *Provider) Tables(ctx context.Context, project, schema string) (maxcompute.Listing, error) {
	flags, err := p.scope(project, schema)
	if err != nil {
		return maxcompute.Listing{}, err
	}
	first := slices.Concat([]string{"meta", "list-tables"}, flags, []string{count("--limit", tablesPerPage)})
	var listing maxcompute.Listing
	for args, seen := first, map[string]bool{"": true}; ; {
		r, err := p.call(ctx, "", args...)
		if err != nil {
			return maxcompute.Listing{}, err
		}
		listing.Project = r.Metadata.Project
		if r.Metadata.CacheStale {
			listing.Notes = []string{"This list is from maxc's cache, which is stale. The user can refresh it with: maxc cache build"}
		}
		for _, t := range r.Data.Tables {
			listing.Tables = append(listing.Tables, maxcompute.TableName{Schema: t.Schema, Name: t.Name}.String())
		}
		page := r.Data.Pagination
		if !page.HasMore {
			return listing, nil
		}
		if seen[page.Next] || len(listing.Tables) > maxTables {
			return maxcompute.Listing{}, errors.New("maxc's list of tables does not come to an end")
		}
		seen[page.Next], args = true, append(slices.Clip(first), "--cursor="+page.Next)
	}
}

// onTable runs a command whose argument is a table.
func (p *Provider) onTable(ctx context.Context, group, command string, name maxcompute.TableName, more ...string) (*reply, error) {
	flags, err := p.scope(name.Project, name.Schema)
	if err = cmp.Or(err, safe.Name("table", name.Name)); err != nil {
		return nil, err
	}
	if name.Name == "" {
		return nil, &tool.Error{Code: tool.InvalidArgument, Message: "table must not be empty"}
	}
	return p.call(ctx, "", slices.Concat([]string{group, command, name.Name}, flags, more)...)
}

// Describe leaves out the unmasked rows that maxc adds to a description.
func (p *Provider) Describe(ctx context.Context, name maxcompute.TableName) (maxcompute.Table, error) {
	r, err := p.onTable(ctx, "meta", "describe", name)
	if err != nil {
		return maxcompute.Table{}, err
	}
	t := r.Data.Table
	partitions := func(c maxcompute.Column) bool {
		return slices.ContainsFunc(t.PartitionColumns, func(key maxcompute.Column) bool { return strings.EqualFold(key.Name, c.Name) })
	}
	return maxcompute.Table{
		Project: cmp.Or(r.Metadata.Project, name.Project), Schema: cmp.Or(t.Schema, name.Schema), Name: cmp.Or(t.Name, name.Name),
		View:             t.Type == "VIRTUAL_VIEW",
		Comment:          t.Comment,
		Columns:          slices.DeleteFunc(t.Columns, partitions),
		PartitionColumns: t.PartitionColumns,
		Bytes:            int64(math.Round(t.MiB * (1 << 20))),
		LifecycleDays:    max(t.Extra.Lifecycle, 0),
		Created:          t.Created,
		Updated:          t.Updated,
	}, nil
}

// Partitions asks for one too many, since maxc has no flag for a cut list. A
// warning that names a partition which is not listed shows a cut too.
func (p *Provider) Partitions(ctx context.Context, name maxcompute.TableName, limit int) (partitions []string, more bool, err error) {
	limit = max(limit, 1)
	r, err := p.onTable(ctx, "meta", "partitions", name, count("--limit", limit+1))
	if err != nil || len(r.Data.Partitions) == 0 {
		return nil, false, err
	}
	all := r.Data.Partitions
	key, _, _ := strings.Cut(all[0], "=")
	namesAnother := func(warning string) bool {
		return strings.Contains(warning, key+"=") && !slices.ContainsFunc(all, func(listed string) bool { return strings.Contains(warning, listed) })
	}
	return all[:min(len(all), limit)], len(all) > limit || slices.ContainsFunc(r.Hints.Warnings, namesAnother), nil
}

// Sample reads through Tunnel, which is not billed as a scan.
func (p *Provider) Sample(ctx context.Context, name maxcompute.TableName, partition string, limit int) (maxcompute.Sample, error) {
	if err := safe.Line("partition", partition); err != nil {
		return maxcompute.Sample{}, err
	}
	flags := []string{count("--rows", limit)}
	if partition != "" {
		flags = append(flags, "--partition="+partition)
	}
	r, err := p.onTable(ctx, "data", "sample", name, flags...)
	if err != nil {
		return maxcompute.Sample{}, err
	}
	if r.Data.Sample == nil {
		return maxcompute.Sample{}, errors.New("maxc returned no sample")
	}
	data, err := r.data(r.Data.Sample)
	restoreBinary(&data, fromLatin1)
	return maxcompute.Sample{Data: data, Partition: r.Data.Sample.Partition}, err
}
