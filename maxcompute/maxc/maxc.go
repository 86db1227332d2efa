// Package maxc is a [maxcompute.Provider] that runs the maxc command, version
// 0.9.1 or later (pip install maxc-cli).
//
// maxc keeps its own credentials, and this package never reads them. It runs
// with no shell, gets SQL on its standard input, and is ended with all its
// children when a call is cancelled or takes too long.
package maxc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/sluice/sluice/internal/lazy"
	"github.com/sluice/sluice/maxcompute"
	"github.com/sluice/sluice/maxcompute/internal/safe"
	"github.com/sluice/sluice/tool"
)

// Options says how to run maxc. Nil, and each zero field, gives the default.
type Options struct {
	// Bin is the command: a path, or a name to look up in PATH. The default is maxc.
	Bin string
	// Project is the default project. Without it, maxc's own default applies.
	Project string
	// Timeout limits each process: up to 24 hours, by default 10 minutes.
	Timeout time.Duration
	// Dir is maxc's working directory, where a .maxc file overrides the user's
	// configuration. The default is the user's home, so that it does not matter
	// where the host was started.
	Dir string
}

// Provider runs maxc once for each request. It holds nothing to close.
type Provider struct {
	options Options
	// execute runs one process. Benchmarks replace it to time the rest.
	execute func(ctx context.Context, args []string, stdin string) (output, error)
	// version is set once maxc is known to be new enough.
	version atomic.Pointer[string]
}

var _ maxcompute.Provider = (*Provider)(nil)

// New checks the options. It does not run maxc, which may be installed later.
func New(options *Options) (*Provider, error) {
	var o Options
	if options != nil {
		o = *options
	}
	o.Bin, o.Timeout = cmp.Or(o.Bin, "maxc"), cmp.Or(o.Timeout, 10*time.Minute)
	if err := safe.Name("project", o.Project); err != nil {
		return nil, errors.New(tool.AsError(err).Message)
	}
	if most := 24 * time.Hour; o.Timeout < time.Millisecond || o.Timeout > most {
		return nil, fmt.Errorf("timeoutMs must be from 1 to %d, not %d", most.Milliseconds(), o.Timeout.Milliseconds())
	}
	var err error
	if o.Dir, err = filepath.Abs(cmp.Or(o.Dir, homeOrRoot())); err != nil {
		return nil, fmt.Errorf("workDir: %w", err)
	}
	if filepath.Base(o.Bin) != o.Bin {
		if o.Bin, err = filepath.Abs(o.Bin); err != nil {
			return nil, fmt.Errorf("maxcBin: %w", err)
		}
	}
	return &Provider{options: o, execute: o.execute}, nil
}

// homeOrRoot allows for a service account, which may have no home.
func homeOrRoot() string {
	if home, err := os.UserHomeDir(); err == nil && isDir(home) {
		return home
	}
	return string(filepath.Separator)
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// Probe checks that maxc is installed, new enough and logged in.
func (p *Provider) Probe(ctx context.Context) (maxcompute.Probe, error) {
	p.version.Store(nil)
	version, err := p.checkVersion(ctx)
	if err != nil {
		return maxcompute.Probe{}, err
	}
	r, err := p.call(ctx, "", "auth", "whoami")
	if err != nil {
		return maxcompute.Probe{}, err
	}
	who := r.Data.Identity
	if !who.Authenticated {
		return maxcompute.Probe{}, loggedOut(who.ValidationStatus)
	}
	return maxcompute.Probe{Version: "maxc " + version, User: who.Principal, Project: cmp.Or(p.options.Project, who.Project)}, nil
}

// oldest is the first version that tells a missing estimate from zero.
var oldest = []int{0, 9, 1}

var versionLine = lazy.Regexp(`(?m)^\S*maxc\S*,? (?:version )?v?((\d{1,6})\.(\d{1,6})(?:\.(\d{1,6}))?([.-]?(?:a|b|rc|dev)\w*)?)`)

// checkVersion remembers only success, so an upgrade needs no restart.
func (p *Provider) checkVersion(ctx context.Context) (string, error) {
	if version := p.version.Load(); version != nil {
		return *version, nil
	}
	out, err := p.execute(ctx, []string{"--version"}, "")
	if err != nil {
		return "", err
	}
	found := versionLine().FindStringSubmatch(string(out.stdout))
	if found == nil {
		return "", &tool.Error{Code: tool.Unavailable, Message: p.options.Bin + " --version did not print a version of maxc" + out.complaint(), Hint: hintUpgrade}
	}
	numbers := make([]int, len(oldest))
	for i := range numbers {
		numbers[i], _ = strconv.Atoi(found[2+i]) // a missing number is zero
	}
	if order, prerelease := slices.Compare(numbers, oldest), found[5] != ""; order < 0 || order == 0 && prerelease {
		return "", &tool.Error{
			Code:    tool.Unavailable,
			Message: "maxc " + found[1] + " is too old: before 0.9.1 it reports a missing estimate as zero, which would let any query past the cost gate",
			Hint:    hintUpgrade,
		}
	}
	p.version.Store(&found[1])
	return found[1], nil
}

// call runs a command. The reply is never nil, since a failure may hold a job.
func (p *Provider) call(ctx context.Context, stdin string, args ...string) (*reply, error) {
	if _, err := p.checkVersion(ctx); err != nil {
		return &reply{}, errors.Join(err, maxcompute.ErrNotSent)
	}
	out, runErr := p.execute(ctx, append(slices.Clip(args), "--json"), stdin)
	r, err := decode(out)
	switch {
	case runErr != nil:
		return r, runErr
	case err != nil:
		return r, err
	}
	return r, p.failure(ctx, r, args[0] != "auth")
}

// scope returns the flags that choose a project and a schema.
func (p *Provider) scope(project, schema string) (flags []string, err error) {
	if project = cmp.Or(project, p.options.Project); project != "" {
		flags = append(flags, "--project="+project)
	}
	if schema != "" {
		flags = append(flags, "--schema="+schema)
	}
	return flags, cmp.Or(safe.Name("project", project), safe.Name("schema", schema))
}

func count(flag string, n int) string { return flag + "=" + strconv.Itoa(max(n, 1)) }
