package remote

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/sluice/sluice/tool"
)

// maxStreamBytes is the most that is read in answer to one question.
const maxStreamBytes = 32 << 20

// frames hands the SSE parser one whole event at a time, and only events that
// have data. Left to itself, the parser rescans a long event after every read,
// drops a last event that lacks its blank line, and cannot tell an empty data
// line from none.
type frames struct {
	lines   *bufio.Reader
	read    int
	pending bytes.Buffer
	err     error
}

func newFrames(body io.Reader) *frames {
	return &frames{lines: bufio.NewReader(io.LimitReader(body, maxStreamBytes+1))}
}

func (f *frames) Read(p []byte) (int, error) {
	for f.pending.Len() == 0 {
		if f.err != nil {
			return 0, f.err
		}
		if f.err = f.fill(); f.err != nil && !errors.Is(f.err, io.EOF) {
			f.pending.Reset()
		} else if f.pending.Len() > 0 {
			f.pending.WriteByte('\n')
		}
	}
	return f.pending.Read(p)
}

// fill collects the data lines up to the next blank line.
func (f *frames) fill() error {
	for {
		line, err := f.lines.ReadBytes('\n')
		first := f.read == 0
		if f.read += len(line); f.read > maxStreamBytes {
			return &tool.Error{
				Code:    tool.TooLarge,
				Message: fmt.Sprintf("Xiwen's stream is over the limit of %d MiB", maxStreamBytes>>20),
				Hint:    "Ask for fewer rows or columns.",
			}
		}
		if first {
			line = bytes.TrimPrefix(line, []byte("\uFEFF"))
		}
		line = bytes.TrimSuffix(bytes.TrimSuffix(line, []byte("\n")), []byte("\r"))
		if bytes.ContainsRune(line, '\r') {
			return malformed("a line that ends in a bare carriage return")
		}
		if field, _, _ := bytes.Cut(line, []byte(":")); string(field) == "data" {
			f.pending.Write(line)
			f.pending.WriteByte('\n')
		}
		if err != nil || len(line) == 0 {
			return err
		}
	}
}
