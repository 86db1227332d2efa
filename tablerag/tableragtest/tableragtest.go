// Package tableragtest checks that a [tablerag.Provider] keeps the contract
// that the tools rely on.
package tableragtest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sluice/sluice/sqlx"
	"github.com/sluice/sluice/tablerag"
	"github.com/sluice/sluice/tool"
)

var files = map[string]string{
	"stock.csv": "Stock in March\n\ncode,item,units\nK-01,Kettle 水壶,12\n007,Mug,30\nTotal,,42\n\nCounted by hand\n",
	"staff.csv": "name,city\nAnn,Oslo\nBo,Oslo\n",
	"old.xls":   "not a workbook",
}

// call is a call of a tool, and what its rendered outcome must contain.
type call struct{ tool, args, want string }

// rules are checked in order. Each explanation completes "a provider must".
var rules = []struct {
	explanation string
	calls       []call
}{
	{"count what it read and list what it skipped", []call{{"get_project", `{}`, `"tables":2,"rows":4},"skipped":[{"file":"old.xls"`}}},
	{"list tables by pages", []call{{"find_tables", `{"limit":1}`, `"rowCount":1,"truncated":true`}, {"find_tables", `{"offset":2}`, `"total":2,"rows":[]`}}},
	{"find a table by its title, with its range", []call{{"find_tables", `{"query":"march"}`, `"title":"Stock in March","range":"A3:C6"`}}},
	{"profile columns without totals", []call{{"describe_table", `{"table":"STOCK"}`, `"type":"integer","nulls":0,"distinct":2,"min":12,"max":30`}}},
	{"name the cells that match", []call{{"search_knowledge", `{"query":"壶"}`, `"row":4,"matched":["B4"]`}, {"search_knowledge", `{"query":"counted"}`, `"kind":"note"`}}},
	{"keep a search to one table", []call{{"search_knowledge", `{"query":"mug","table":"staff"}`, `"rows":[]`}}},
	{"give exact values by row", []call{{"get_record", `{"table":"stock","row":5}`, `{"cell":"A5","column":"code","value":"007"}`}}},
	{"count the rows that have a value", []call{{"get_record", `{"table":"staff","column":"City","value":"Oslo"}`, `"matches":2,"otherRows":[3]`}}},
	{"keep totals out of sums", []call{{"query", `{"sql":"SELECT sum(units) FROM stock"}`, `"rows":[[42]]`}}},
	{"say what does not exist", []call{
		{"describe_table", `{"table":"nothing"}`, `"not_found"`},
		{"get_record", `{"table":"stock","row":99}`, `"not_found"`},
		{"get_record", `{"table":"stock","column":"nothing","value":"1"}`, `"not_found"`},
		{"query", `{"sql":"SELECT sum(\"nothing\") FROM stock"}`, `"not_found"`},
	}},
}

// Open returns a provider on a folder of spreadsheets, whose tables it names
// after their files. Closing it is the caller's job.
type Open func(folder string) (tablerag.Provider, error)

// Run fails t for each rule that the provider breaks.
func Run(t *testing.T, open Open) {
	t.Helper()
	if err := Check(t.Context(), t.TempDir(), open); err != nil {
		t.Error(err)
	}
}

// Check is [Run] without a test. It writes spreadsheets to folder, which must be empty.
func Check(ctx context.Context, folder string, open Open) error {
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			return err
		}
	}
	p, err := open(folder)
	if err != nil {
		return err
	}
	tools, err := tablerag.Tools(p, nil)
	if err != nil {
		return err
	}
	var errs []error
	check := func(explanation string, calls ...call) {
		for _, c := range calls {
			if got, _ := tool.Render(tools.Invoke(ctx, "tablerag_"+c.tool, []byte(c.args))); !strings.Contains(got, c.want) {
				errs = append(errs, fmt.Errorf("a provider must %s: %s %s gave %s, without %s", explanation, c.tool, c.args, got, c.want))
			}
		}
	}
	for _, rule := range rules {
		check(rule.explanation, rule.calls...)
	}
	if _, err := p.Query(ctx, "DELETE FROM staff", sqlx.NewRowWriter(ctx)); err == nil {
		errs = append(errs, errors.New("a provider must refuse a write that no guard stopped"))
	}
	errs = append(errs, os.WriteFile(filepath.Join(folder, "staff.csv"), []byte("name,city\nCy,Rome\n"), 0o600))
	check("answer from the files as they are now", call{"query", `{"sql":"SELECT name FROM staff"}`, `[["Cy"]]`})
	return errors.Join(errs...)
}
