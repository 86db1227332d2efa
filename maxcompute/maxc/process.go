package maxc

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"strings"
	"time"

	"github.com/sluice/sluice/maxcompute"
	"github.com/sluice/sluice/maxcompute/internal/safe"
	"github.com/sluice/sluice/tool"
)

const (
	maxStdout = 64 << 20
	maxStderr = 8 << 10
	// pipeDelay is how long a child of maxc may keep its output open.
	pipeDelay = time.Second
)

// output is what a process left, whatever its exit code.
type output struct {
	stdout, stderr []byte
	exit           int
}

// complaint ends a message with the last line of stderr, where Python puts the
// cause.
func (o output) complaint() string {
	text := strings.TrimSpace(string(o.stderr))
	end := fmt.Sprintf(" (exit code %d)", o.exit)
	if o.exit < 0 {
		end = " (it was killed, perhaps for lack of memory)"
	}
	if text == "" {
		return end
	}
	return fmt.Sprintf("%s: %.500s", end, safe.Redact(text[strings.LastIndexByte(text, '\n')+1:]))
}

func (o Options) execute(parent context.Context, args []string, stdin string) (output, error) {
	ctx, cancel := context.WithTimeout(parent, o.Timeout)
	defer cancel()
	stdout, stderr := &headBuffer{onFull: cancel}, &tailBuffer{}
	cmd := exec.CommandContext(ctx, o.Bin, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = o.Dir, stdout, stderr, pipeDelay
	// Python would otherwise read the SQL in the locale's encoding.
	cmd.Env = append(cmd.Environ(), "PYTHONIOENCODING=utf-8", "PYTHONUTF8=1")
	// Without SQL stdin is the null device. It is never a terminal, on which maxc
	// would start a login.
	if stdin != "" {
		cmd.Stdin = strings.NewReader(stdin)
	}
	isolate(cmd)
	cmd.Cancel = func() error { return killTree(cmd.Process) }

	err := cmd.Run()
	if cmd.Process != nil {
		sweep(cmd.Process)
	}
	out := output{stdout: stdout.bytes(), stderr: stderr.data, exit: cmd.ProcessState.ExitCode()}
	switch {
	case stdout.full:
		return output{}, &tool.Error{Code: tool.TooLarge, Message: fmt.Sprintf("maxc printed more than %d MiB", maxStdout>>20), Hint: "Ask for fewer rows or columns."}
	case err == nil:
		return out, nil
	case parent.Err() != nil:
		return out, parent.Err()
	case ctx.Err() != nil:
		return out, &tool.Error{Code: tool.Timeout, Message: fmt.Sprintf("maxc was stopped after %v (timeoutMs)", o.Timeout), Err: ctx.Err()}
	case cmd.Process == nil:
		return out, o.startError(err)
	}
	return out, nil
}

func (o Options) startError(err error) error {
	e := &tool.Error{Code: tool.Unavailable, Message: "maxc could not be started: " + err.Error(), Hint: hintInstall, Err: errors.Join(err, maxcompute.ErrNotSent)}
	switch {
	case !isDir(o.Dir):
		e.Message, e.Hint = fmt.Sprintf("maxc's working directory %s does not exist", o.Dir), "Create it, or correct workDir."
	case errors.Is(err, exec.ErrNotFound), errors.Is(err, fs.ErrNotExist):
		e.Message = fmt.Sprintf("maxc is not installed: %q was not found", o.Bin)
	}
	return e
}

// headBuffer keeps up to maxStdout bytes. It holds them in blocks, so that a
// large page is copied once and not each time that the buffer grows.
type headBuffer struct {
	blocks [][]byte
	size   int
	full   bool
	onFull func()
}

func (b *headBuffer) Write(p []byte) (int, error) {
	if b.size += len(p); b.size > maxStdout {
		b.blocks, b.full = nil, true
		b.onFull()
		return len(p), nil
	}
	b.blocks = append(b.blocks, bytes.Clone(p))
	return len(p), nil
}

func (b *headBuffer) bytes() []byte { return bytes.Join(b.blocks, nil) }

// tailBuffer keeps the last maxStderr bytes.
type tailBuffer struct{ data []byte }

func (b *tailBuffer) Write(p []byte) (int, error) {
	b.data = append(b.data, p...)
	b.data = b.data[max(len(b.data)-maxStderr, 0):]
	return len(p), nil
}
