package sqlx

import (
	"cmp"
	"errors"
	"time"

	"github.com/sluice/sluice/internal/setting"
)

// Options sets the limits of the tools. Nil, and each zero field, gives the default.
type Options struct {
	// MaxRows caps the rows of a result: 1 to 10,000, by default 1,000.
	MaxRows int
	// MaxResultChars caps a whole result, in code points: 1,000 to 1,000,000,
	// by default 50,000.
	MaxResultChars int
	// QueryTimeout limits each read, with any wait for a connection: 5 seconds
	// to 10 minutes, by default 1 minute.
	QueryTimeout time.Duration
	// ExecTimeout limits each script: 5 seconds to 10 minutes, by default 2 minutes.
	ExecTimeout time.Duration
	// ReadOnly leaves sql_exec out.
	ReadOnly bool
	// SkipApproval lets sql_exec write without anybody's approval.
	SkipApproval bool
}

func (o *Options) withDefaults() (Options, error) {
	var out Options
	if o != nil {
		out = *o
	}
	out.MaxRows = cmp.Or(out.MaxRows, 1000)
	out.MaxResultChars = cmp.Or(out.MaxResultChars, 50_000)
	out.QueryTimeout = cmp.Or(out.QueryTimeout, time.Minute)
	out.ExecTimeout = cmp.Or(out.ExecTimeout, 2*time.Minute)
	return out, errors.Join(
		setting.InRange("maxRows", out.MaxRows, 1, 10_000),
		setting.InRange("maxResultChars", out.MaxResultChars, 1000, 1_000_000),
		setting.InRange("queryTimeoutMs", out.QueryTimeout.Milliseconds(), 5000, 600_000),
		setting.InRange("execTimeoutMs", out.ExecTimeout.Milliseconds(), 5000, 600_000),
	)
}
