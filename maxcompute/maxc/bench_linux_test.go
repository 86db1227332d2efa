package maxc_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/maxctest"
	"github.com/sluice/sluice/maxcompute"
	"github.com/sluice/sluice/maxcompute/maxc"
)

// usage returns the CPU time and the peak memory of this process alone.
func usage(b *testing.B) (cpu time.Duration, peakMiB float64) {
	var u syscall.Rusage
	require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &u))
	return time.Duration(u.Utime.Nano() + u.Stime.Nano()), float64(u.Maxrss) / 1024
}

// BenchmarkExport pages a million rows through real processes. Its peak is that
// of the whole test binary so far, so run it alone.
func BenchmarkExport(b *testing.B) {
	for _, name := range []string{"a.csv", "a.jsonl"} {
		b.Run(filepath.Ext(name)[1:], func(b *testing.B) {
			dir := b.TempDir()
			r := newRig(b, maxc.Options{}, &maxcompute.Options{ExportDir: dir})
			before, _ := usage(b)
			for b.Loop() {
				result, err := r.tools.Invoke(b.Context(), "mc_job_result", fmt.Appendf(nil, `{"jobId":%q,"exportFile":%q}`, maxctest.SyntheticJob(1_000_000), name))
				require.NoError(b, err)
				require.Contains(b, result.String(), `"exportedRows":1000000`)
				require.NoError(b, os.Remove(filepath.Join(dir, name)))
			}
			cpu, peak := usage(b)
			b.ReportMetric((cpu-before).Seconds()/float64(b.N), "cpu-s/op")
			b.ReportMetric(peak, "peak-MiB")
		})
	}
}

// BenchmarkProcess sets a call through the tools beside os/exec alone.
func BenchmarkProcess(b *testing.B) {
	bin := filepath.Join(b.TempDir(), "maxc")
	require.NoError(b, maxctest.WriteScript(bin, "#!/bin/sh\n[ \"$1\" = --version ] && exec echo maxc 0.9.9\necho '{\"status\":\"pending\"}'\n"))
	p, err := maxc.New(&maxc.Options{Bin: bin})
	require.NoError(b, err)
	tools, err := maxcompute.Tools(p, nil)
	require.NoError(b, err)
	var bare, whole time.Duration
	for b.Loop() {
		start := time.Now()
		_, bareErr := exec.Command(bin, "job", "status", "j", "--json").Output()
		middle := time.Now()
		_, err := tools.Invoke(b.Context(), "mc_job_status", []byte(`{"jobId":"j"}`))
		bare, whole = bare+middle.Sub(start), whole+time.Since(middle)
		require.NoError(b, bareErr)
		require.NoError(b, err)
	}
	b.ReportMetric(float64((whole-bare).Microseconds())/float64(b.N), "added-µs/op")
}
