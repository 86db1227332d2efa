package bound

import (
	"bytes"
	"context"
	"encoding/json"

	"github.com/sluice/sluice/internal/jsonx"
	"github.com/sluice/sluice/tool"
)

// Collector gathers the rows of a table until the context's budget is spent,
// so that a provider can stop fetching. It is not safe for concurrent use.
type Collector struct {
	budget Budget
	result tool.Result
	chars  int    // of the rendered result, less the digits of rowCount
	block  []byte // holds the latest rows, to allocate for many at once
	err    error
}

// NewCollector starts a table whose other fields are the JSON object body.
func NewCollector(ctx context.Context, body json.RawMessage) *Collector {
	return newCollector(BudgetOf(ctx), body)
}

func newCollector(b Budget, body json.RawMessage) *Collector {
	c := &Collector{budget: b, result: tool.Result{Body: body, Rows: []json.RawMessage{}}}
	c.chars = jsonx.Chars([]byte(c.result.String())) - len("0")
	if c.chars+len("0") > b.Chars {
		c.result.Truncated, c.err = true, tooLarge(b.Chars)
	}
	return c
}

// Add copies one encoded row and reports whether to go on. It returns false
// at the first row that does not fit, so reaching the row limit takes one row
// more than the limit: that is how a full result is told from a cut one.
func (c *Collector) Add(row json.RawMessage) (more bool) {
	count := len(c.result.Rows)
	if c.result.Truncated || count == c.budget.Rows {
		c.result.Truncated = true
		return false
	}
	size := jsonx.Chars(row) + min(count, len(","))
	room := c.budget.Chars - c.chars - digits(count+1)
	if size <= room {
		c.chars += size
		c.keep(row)
		return true
	}
	c.result.Truncated = true
	if count == 0 {
		if clipped, ok := clipRow(bytes.TrimSpace(row), room); ok {
			c.keep(clipped)
		} else {
			c.err = tooLarge(c.budget.Chars)
		}
	}
	return false
}

func (c *Collector) keep(row []byte) {
	const maxBlock = 32 << 10
	if len(row) > cap(c.block)-len(c.block) {
		c.block = make([]byte, 0, max(len(row), min(4*cap(c.block), maxBlock)))
	}
	start := len(c.block)
	c.block = append(c.block, row...)
	c.result.Rows = append(c.result.Rows, c.block[start:len(c.block):len(c.block)])
}

// Result returns the table. It fails with [tool.TooLarge] when the budget
// cannot hold the body and one clipped row.
func (c *Collector) Result() (tool.Result, error) {
	if c.err != nil {
		return tool.Result{}, c.err
	}
	return c.result, nil
}

func digits(n int) int {
	count := 1
	for ; n >= 10; n /= 10 {
		count++
	}
	return count
}
