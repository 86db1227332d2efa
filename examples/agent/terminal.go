package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strings"
	"sync"
	"unicode"

	"github.com/sluice/sluice/guard"
)

// terminal is shared by calls that run in parallel.
type terminal struct {
	// attended says that a person reads err and types into in.
	attended bool

	// mu is held while a question is open, so that nothing is printed over it.
	mu       sync.Mutex
	in       *bufio.Reader
	out, err io.Writer
}

func newTerminal(in io.Reader, out, err io.Writer) *terminal {
	return &terminal{in: bufio.NewReader(in), out: out, err: err}
}

// show prints the model's words.
func (t *terminal) show(text string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for line := range strings.Lines(text) {
		fmt.Fprintln(t.out, printable(strings.TrimRight(line, "\r\n")))
	}
}

// note prints one line about the work.
func (t *terminal) note(format string, args ...any) {
	t.mu.Lock()
	defer t.mu.Unlock()
	fmt.Fprintln(t.err, printable(fmt.Sprintf(format, args...)))
}

// printable keeps a model's text from moving the cursor or reordering the line.
func printable(line string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) || r == '\t' {
			return r
		}
		return ' '
	}, line)
}

func (t *terminal) approve(ctx context.Context, request *guard.Request) (bool, error) {
	answer, err := t.prompt(ctx, request.String()+"\nRun it? [y/N] ")
	return strings.EqualFold(answer, "y") || strings.EqualFold(answer, "yes"), err
}

// prompt returns the next line of input. If ctx ends first it abandons the
// read, so the terminal must not be used with another context afterwards.
func (t *terminal) prompt(ctx context.Context, text string) (string, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if err := ctx.Err(); err != nil {
		return "", err
	}
	if t.attended {
		fmt.Fprint(t.err, text)
	}
	var line string
	done := make(chan error, 1)
	go func() {
		var err error
		if line, err = t.in.ReadString('\n'); line != "" {
			err = nil // the last line may have no ending
		}
		done <- err
	}()
	select {
	case err := <-done:
		return strings.TrimSpace(line), err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}
