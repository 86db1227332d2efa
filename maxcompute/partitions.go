package maxcompute

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sluice/sluice/tool"
)

const (
	// The service lists from the oldest, so far more are fetched than are shown.
	partitionsFetched = 10_000
	partitionsShown   = 100
)

type partitionsResult struct {
	Table string `json:"table"`
	// Partitions is in ascending order.
	Partitions []string `json:"partitions"`
	// Total is left out if there are too many to count.
	Total  *int     `json:"total,omitempty"`
	Newest string   `json:"newest,omitempty"`
	Notes  []string `json:"notes,omitempty"`
}

func (a *adapter) partitionsTool() tool.Tool {
	return tool.Define(tool.Schema{
		Name:        "mc_list_partitions",
		Description: fmt.Sprintf("List the last %d partitions of a MaxCompute table in ascending order, and name the newest. It costs nothing.", partitionsShown),
		Output:      tool.OutputOf[partitionsResult](),
		Effect:      tool.Read,
	}, func(in onTable) (tool.Call, error) {
		meanings, err := in.meanings()
		return tool.Call{Target: in.Project, Interruptible: true, Run: func(ctx context.Context) (tool.Result, error) { return a.partitions(ctx, meanings) }}, err
	})
}

func (a *adapter) partitions(ctx context.Context, meanings []TableName) (tool.Result, error) {
	var more bool
	all, name, err := resolve(meanings, func(name TableName) (all []string, err error) {
		all, more, err = a.provider.Partitions(ctx, name, partitionsFetched)
		return all, err
	})
	if err != nil {
		return tool.Result{}, err
	}
	out := partitionsResult{Table: name.String(), Total: new(len(all))}
	if len(all) == 0 {
		out.Notes = []string{"The table is not partitioned, or has no partitions yet."}
		return finish(out, false)
	}
	newestFirst := sortNewestFirst(all)
	key, _, _ := strings.Cut(all[0], "=")
	advice := fmt.Sprintf("WHERE %s = MAX_PT('%s') selects the highest %[1]s that has rows, and SHOW PARTITIONS %[2]s lists them all.", key, name)
	if more {
		out.Total = nil
		out.Notes = []string{fmt.Sprintf("The table has over %d partitions, and later ones than these exist. %s", len(all), advice)}
		if sample, err := a.provider.Sample(ctx, name, "", 1); err == nil { // without it, the advice still holds
			out.Newest = sample.Partition
		}
	} else {
		out.Newest, out.Notes = newestFirst[0], []string{"Earlier partitions are left out. " + advice}
	}
	out.Partitions = newestFirst[:fitting(ctx, out, newestFirst[:min(len(all), partitionsShown)])]
	slices.Reverse(out.Partitions)
	cut := more || len(out.Partitions) < len(all)
	if !cut {
		out.Notes = nil
	}
	return finish(out, cut)
}

// sortNewestFirst goes by the first key that holds dates, if one does. So neither
// an earlier key, such as a region, nor a value that is no date, such as
// __HIVE_DEFAULT_PARTITION__, makes a partition the newest.
func sortNewestFirst(all []string) []string {
	key := dateKey(all)
	fromDate := func(partition string) string {
		if rest := fromValue(partition, key); key >= 0 && leadingDigits(rest) != "" {
			return rest
		}
		return ""
	}
	return slices.SortedFunc(slices.Values(all), func(a, b string) int {
		return cmp.Or(compareNaturally(fromDate(b), fromDate(a)), compareNaturally(b, a))
	})
}

// dateKey returns the index of the first key whose numbers are mostly dates, or -1.
func dateKey(all []string) int {
	for key := range strings.Count(all[0], "=") {
		lead := 0
		for _, partition := range all {
			if digits := leadingDigits(fromValue(partition, key)); isDate(digits) {
				lead++
			} else if digits != "" {
				lead--
			}
		}
		if lead > 0 {
			return key
		}
	}
	return -1
}

// fromValue returns a partition from the value of one key on.
func fromValue(partition string, key int) string {
	for range key + 1 {
		_, partition, _ = strings.Cut(partition, "=")
	}
	return strings.TrimPrefix(partition, "'")
}

// isDate accepts the digits of a year, alone or with smaller units after it.
func isDate(digits string) bool {
	return len(digits) >= 4 && len(digits)%2 == 0 && (digits[:2] == "19" || digits[:2] == "20")
}

// compareNaturally orders runs of digits by value, so that month 9 is before 10.
func compareNaturally(a, b string) int {
	for a != "" && b != "" {
		x, y := leadingDigits(a), leadingDigits(b)
		if x == "" || y == "" {
			x, y = a[:1], b[:1]
			if x != y {
				return strings.Compare(x, y)
			}
		} else if m, n := strings.TrimLeft(x, "0"), strings.TrimLeft(y, "0"); m != n {
			return cmp.Or(cmp.Compare(len(m), len(n)), strings.Compare(m, n))
		}
		a, b = a[len(x):], b[len(y):]
	}
	return cmp.Compare(len(a), len(b))
}

func leadingDigits(s string) string {
	n := 0
	for n < len(s) && '0' <= s[n] && s[n] <= '9' {
		n++
	}
	return s[:n]
}
