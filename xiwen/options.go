package xiwen

import (
	"cmp"
	"errors"
	"math"
	"time"

	"github.com/sluice/sluice/internal/setting"
)

// Options sets the limits of the tools. Nil, and each zero field, gives the default.
type Options struct {
	// Timeout limits a whole call: 1 to 2,147,483,647 milliseconds, by default 2 minutes.
	Timeout time.Duration
	// MaxRows caps the rows of an answer: 1 to 10,000, by default 200.
	MaxRows int
	// MaxResultChars caps the array of rows, as compact JSON in UTF-16 units:
	// 1,000 to 1,000,000, by default 50,000.
	MaxResultChars int
	// IncludeProgressSummary adds the last state of each step to the message of
	// an answer that has a table.
	IncludeProgressSummary bool
}

func (o *Options) withDefaults() (Options, error) {
	out := *cmp.Or(o, &Options{})
	out.Timeout = cmp.Or(out.Timeout, 2*time.Minute)
	out.MaxRows = cmp.Or(out.MaxRows, 200)
	out.MaxResultChars = cmp.Or(out.MaxResultChars, 50_000)
	return out, errors.Join(
		setting.InRange("timeoutMs", out.Timeout.Milliseconds(), 1, math.MaxInt32),
		setting.InRange("maxRows", out.MaxRows, 1, 10_000),
		setting.InRange("maxResultChars", out.MaxResultChars, 1000, 1_000_000),
	)
}
