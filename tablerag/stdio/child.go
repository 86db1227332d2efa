package stdio

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// grace is how long a child has for each step of a polite exit.
const grace = time.Second

// child is one run of the server.
type child struct {
	cmd     *exec.Cmd
	stdin   io.Closer
	session *mcp.ClientSession
	stderr  tail
	secrets []string
	started time.Time
	// exited is closed when the process has ended, and gone once its session has too.
	exited, gone chan struct{}
	stop         func()
}

// launch starts the program and greets it. The child outlives ctx.
func launch(ctx context.Context, s Settings) (*child, error) {
	c := &child{cmd: exec.Command(s.Executable, s.Args...), started: time.Now(), exited: make(chan struct{}), gone: make(chan struct{})}
	c.cmd.Dir, c.cmd.Stderr, c.cmd.WaitDelay = s.Cwd, &c.stderr, grace
	c.cmd.Env, c.secrets = s.environment()
	isolate(c.cmd)
	// With StdoutPipe, Wait would close the pipe on a last answer not yet read.
	stdout, childOut, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	c.cmd.Stdout = childOut
	stdin, err := c.cmd.StdinPipe()
	if err == nil {
		started := make(chan error)
		go c.run(started)
		err = <-started
	}
	if childOut.Close(); err != nil {
		stdout.Close()
		return nil, fmt.Errorf("executable cannot be run: %w", err)
	}
	c.stdin, c.stop = stdin, sync.OnceFunc(func() { c.end(); stdout.Close() })

	unwatch := context.AfterFunc(ctx, c.stop)
	defer unwatch()
	client := mcp.NewClient(&mcp.Implementation{Name: "sluice", Version: "1"}, &mcp.ClientOptions{Capabilities: &mcp.ClientCapabilities{}})
	if c.session, err = client.Connect(ctx, &mcp.IOTransport{Reader: stdout, Writer: stdin}, nil); err != nil {
		close(c.gone)
		return nil, c.fail(ctx, "the server did not start", err)
	}
	go func() {
		_ = c.session.Wait() // the calls that it ends report why
		c.stop()
		close(c.gone)
	}()
	return c, nil
}

// run starts the process and waits for it. It keeps its thread, since Linux ends
// the child with the thread that started it.
func (c *child) run(started chan<- error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	err := c.cmd.Start()
	if started <- err; err != nil {
		return
	}
	_ = c.cmd.Wait()               // its state is in cmd
	terminate(c.cmd.Process, true) // what it started would hold the pipe open
	close(c.exited)
}

// end closes the child's input, then asks it to stop, and then kills it.
func (c *child) end() {
	c.stdin.Close()
	for _, force := range [...]bool{false, true} {
		select {
		case <-c.exited:
			return
		case <-time.After(grace):
			terminate(c.cmd.Process, force)
		}
	}
	<-c.exited
}

func (c *child) close() {
	c.stop()
	<-c.gone
}

func (c *child) isDead() bool { return isClosed(c.exited) || isClosed(c.gone) }

// fail ends the child, and explains with how it ended and its last words.
func (c *child) fail(ctx context.Context, what string, err error) error {
	c.close()
	message := fmt.Sprintf("%s: %v", what, err)
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		message = what + " in time"
	} else if state := c.cmd.ProcessState; state != nil && !state.Success() {
		message += fmt.Sprintf(" (%v)", state)
	}
	if lines := c.stderr.lines(); lines != "" {
		message += "\nIts last lines of standard error:\n" + lines
	}
	return errors.New(c.redact(message))
}

func (c *child) redact(text string) string {
	for _, secret := range c.secrets {
		text = strings.ReplaceAll(text, secret, "[hidden]")
	}
	return text
}

// tail keeps the end of what is written to it.
type tail struct {
	mu   sync.Mutex
	data []byte
	cut  bool
}

func (t *tail) Write(p []byte) (int, error) {
	const kept = 3000
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.data = append(t.data, p...); len(t.data) > kept {
		t.data, t.cut = t.data[:copy(t.data, t.data[len(t.data)-kept:])], true
	}
	return len(p), nil
}

func (t *tail) lines() string {
	const most = 10
	t.mu.Lock()
	defer t.mu.Unlock()
	text := string(t.data)
	if t.cut {
		// A word that was cut may be the end of a secret.
		text = text[max(strings.IndexAny(text, " \n"), 0):]
	}
	lines := strings.FieldsFunc(strings.ToValidUTF8(strings.TrimSpace(text), "?"), func(r rune) bool { return r == '\n' || r == '\r' })
	return strings.Join(lines[max(len(lines)-most, 0):], "\n")
}
