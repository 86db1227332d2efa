package sheet

import (
	"bytes"
	"errors"
	"html"
	"io"
	"slices"
)

// tags walks the tags of a large XML part without allocating. It ignores
// namespaces and expands no entity that a document declares.
type tags struct {
	source io.Reader
	buffer []byte
	at     int
	err    error

	// These describe the current tag, and last until the next.
	kind       tagKind
	name       []byte // without its prefix
	attributes []byte // or the content of a CDATA section
	before     []byte // the text since the tag before, still escaped
}

type tagKind uint8

const (
	opening tagKind = iota
	closing
	selfClosing
	cdata
	ignored // a comment or declaration
)

func newTags(source io.Reader, size uint64) *tags {
	return &tags{source: source, buffer: make([]byte, 0, min(size+1, 128<<10))}
}

// next moves to the next tag. At the end of the input, err is io.EOF.
func (t *tags) next() bool {
	for {
		rest := t.buffer[t.at:]
		start := 0
		if len(rest) == 0 || rest[0] != '<' {
			start = bytes.IndexByte(rest, '<')
		}
		if start >= 0 {
			if size := t.parse(rest[start:]); size > 0 {
				t.before = rest[:start]
				t.at += start + size
				return true
			}
		}
		if !t.fill() {
			return false
		}
	}
}

func (t *tags) fill() bool {
	if t.err != nil {
		return false
	}
	kept := copy(t.buffer, t.buffer[t.at:])
	if kept > maxValueBytes {
		t.err = tooLarge("a cell or tag has more than %d MiB", maxValueBytes>>20)
		return false
	}
	t.buffer, t.at = slices.Grow(t.buffer[:kept], kept+1), 0
	for len(t.buffer) < cap(t.buffer) && t.err == nil {
		var n int
		n, t.err = t.source.Read(t.buffer[len(t.buffer):cap(t.buffer)])
		t.buffer = t.buffer[:len(t.buffer)+n]
	}
	return len(t.buffer) > kept
}

// parse reads the tag that data starts with and returns its size, or 0 if
// data ends first.
func (t *tags) parse(data []byte) int {
	if len(data) < len("<a>") {
		return 0
	}
	start := 1
	switch t.kind = opening; data[1] {
	case '/':
		t.kind, start = closing, 2
	case '!', '?':
		return t.parseSpecial(data)
	}
	i := start
	for ; i < len(data) && data[i] > ' ' && data[i] != '>' && data[i] != '/'; i++ {
		if data[i] == ':' {
			start = i + 1
		}
	}
	t.name = data[start:i]
	for start = i; i < len(data); i++ {
		switch b := data[i]; b {
		case '"', '\'':
			for i++; i < len(data) && data[i] != b; {
				i++
			}
		case '>':
			if t.attributes = data[start:i]; t.kind == opening && data[i-1] == '/' {
				t.kind = selfClosing
			}
			return i + 1
		}
	}
	return 0
}

func (t *tags) parseSpecial(data []byte) int {
	open, end := "<!", ">"
	switch t.kind, t.name = ignored, nil; {
	case bytes.HasPrefix(data, []byte("<![CDATA[")):
		t.kind, open, end = cdata, "<![CDATA[", "]]>"
	case bytes.HasPrefix(data, []byte("<!--")):
		open, end = "<!--", "-->"
	}
	n := bytes.Index(data[len(open):], []byte(end))
	if n < 0 {
		return 0
	}
	t.attributes = data[len(open) : len(open)+n]
	return len(open) + n + len(end)
}

func (t *tags) starts(name string) bool {
	return (t.kind == opening || t.kind == selfClosing) && string(t.name) == name
}

func (t *tags) ends(name string) bool { return t.kind == closing && string(t.name) == name }

// attribute takes the next attribute of the current tag. Its value is still escaped.
func (t *tags) attribute() (name, value []byte, ok bool) {
	data, i := t.attributes, 0
	for i < len(data) && data[i] <= ' ' {
		i++
	}
	start := i
	for i < len(data) && data[i] != '=' && data[i] > ' ' {
		i++
	}
	name = data[start:i]
	for i < len(data) && data[i] != '"' && data[i] != '\'' {
		i++
	}
	for start, i = i, i+1; i < len(data); i++ {
		if data[i] == data[start] {
			t.attributes = data[i+1:]
			return name, data[start+1 : i], true
		}
	}
	return nil, nil, false
}

// find returns the value of an attribute that has not been taken yet.
func (t *tags) find(wanted string) []byte {
	for {
		if name, value, ok := t.attribute(); !ok || string(name) == wanted {
			return value
		}
	}
}

// appendText appends the text of the current element, and moves to its end.
func (t *tags) appendText(dst []byte) []byte {
	for open := t.kind == opening; open && len(dst) <= maxValueBytes && t.next(); open = t.kind != closing {
		if dst = appendUnescaped(dst, t.before); t.kind == cdata {
			dst = append(dst, t.attributes...)
		}
	}
	return dst
}

func appendUnescaped(dst, text []byte) []byte {
	if !slices.ContainsFunc(text, func(b byte) bool { return b == '&' || b == '\r' }) {
		return append(dst, text...)
	}
	text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	return append(dst, html.UnescapeString(string(text))...)
}

// failure explains why the tags ended before the document did.
func (t *tags) failure() error {
	if t.err == nil || errors.Is(t.err, io.EOF) {
		return errors.New("its XML is cut short")
	}
	return t.err
}
