package maxcompute

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/sluice/sluice/internal/setting"
)

// gb is the unit that MaxCompute bills by.
const gb = 1 << 30

// Options sets the limits of the tools. Nil, and each zero field, gives the default.
type Options struct {
	// AllowWrites lets mc_run_sql run more than reads. Each write still needs
	// approval and still passes the cost gate.
	AllowWrites bool
	// MaxScanGB is the most that one query may be estimated to scan, in units of
	// 2^30 bytes. The default is 10.
	MaxScanGB float64
	// TotalScanGB is the most that all queries of the tool set may be estimated
	// to scan together. By default there is no such limit.
	TotalScanGB float64
	// MaxPreviewRows caps the rows of a call that gives no maxRows: 1 to 10,000,
	// by default 50.
	MaxPreviewRows int
	// MaxRows caps what a call may ask for: MaxPreviewRows to 10,000, by default
	// 1,000 or MaxPreviewRows if that is more.
	MaxRows int
	// MaxResultChars caps a whole result, in code points: 1,000 to 1,000,000,
	// by default 50,000.
	MaxResultChars int
	// Timeout limits each call, and each page of an export: up to 24 hours, by
	// default 10 minutes.
	Timeout time.Duration
	// ExportDir is the folder that mc_job_result may write in. It is created when
	// first needed. Without one, exports are refused.
	ExportDir string
}

func (o *Options) withDefaults() (Options, error) {
	var out Options
	if o != nil {
		out = *o
	}
	out.MaxScanGB = cmp.Or(out.MaxScanGB, 10)
	out.MaxPreviewRows = cmp.Or(out.MaxPreviewRows, 50)
	preview := min(max(out.MaxPreviewRows, 1), 10_000)
	out.MaxRows = cmp.Or(out.MaxRows, max(1000, preview))
	out.MaxResultChars = cmp.Or(out.MaxResultChars, 50_000)
	out.Timeout = cmp.Or(out.Timeout, 10*time.Minute)
	var err error
	if out.ExportDir != "" {
		out.ExportDir, err = filepath.Abs(out.ExportDir)
	}
	return out, errors.Join(err,
		checkGB("dryRunScanGBThreshold", out.MaxScanGB),
		checkGB("totalScanGBBudget", out.TotalScanGB),
		setting.InRange("maxPreviewRows", out.MaxPreviewRows, 1, 10_000),
		setting.InRange("maxRows", out.MaxRows, preview, 10_000),
		setting.InRange("maxResultChars", out.MaxResultChars, 1000, 1_000_000),
		setting.InRange("timeoutMs", out.Timeout.Milliseconds(), 1, (24*time.Hour).Milliseconds()),
	)
}

// checkGB keeps a limit from rounding to no bytes, which would mean no limit.
func checkGB(key string, n float64) error {
	if n == 0 || n*gb >= 1 && n <= 1e9 {
		return nil
	}
	return fmt.Errorf("%s must be from 0.000000001 to 1000000000, not %v", key, n)
}
