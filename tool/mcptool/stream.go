package mcptool

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json/jsontext"
	jsonv2 "encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"runtime"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// stream is an [mcp.Transport], and its one connection, on lines of JSON.
type stream struct {
	in       *bufio.Reader
	messages chan jsonrpc.Message
	readErr  error // set before messages is closed

	mu    sync.Mutex
	out   io.Writer
	frame []byte

	// canceledIDs holds the jsonrpc.ID of each running request that the client has canceled.
	canceledIDs sync.Map

	closed chan struct{}
	once   sync.Once
}

func newStream(in io.Reader, out io.Writer) *stream {
	return &stream{in: bufio.NewReader(in), out: out, messages: make(chan jsonrpc.Message), closed: make(chan struct{})}
}

// Connect starts reading. That has a goroutine of its own because nothing
// portable interrupts a read of standard input.
func (s *stream) Connect(context.Context) (mcp.Connection, error) {
	go func() {
		defer close(s.messages)
		for {
			message, err := s.next()
			if err != nil {
				s.readErr = err
				return
			}
			select {
			case s.messages <- message:
				// The next read blocks this thread, and the message would wait for another to wake.
				runtime.Gosched()
			case <-s.closed:
				s.readErr = io.EOF
				return
			}
		}
	}()
	return s, nil
}

func (s *stream) SessionID() string { return "" }

func (s *stream) Close() error {
	s.once.Do(func() { close(s.closed) })
	return nil
}

func (s *stream) Read(ctx context.Context) (jsonrpc.Message, error) {
	select {
	case message, ok := <-s.messages:
		if !ok {
			return nil, s.readErr
		}
		return message, nil
	case <-s.closed:
		return nil, io.EOF
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// next returns the next message, having refused any bad lines before it.
func (s *stream) next() (jsonrpc.Message, error) {
	for {
		line, err := s.readLine()
		if len(bytes.TrimSpace(line)) == 0 {
			if err != nil {
				return nil, err
			}
			continue
		}
		message, refusal := decode(line)
		if refusal == nil {
			return message, nil
		}
		if err := s.write(refusal); err != nil {
			return nil, err
		}
	}
}

// readLine stops keeping a line once it is over the limit.
func (s *stream) readLine() (line []byte, err error) {
	for err = bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull); {
		var part []byte
		if part, err = s.in.ReadSlice('\n'); len(line) <= mcp.DefaultMaxLineLength {
			line = append(line, part...)
		}
	}
	return line, err
}

// lenient leaves faults within the arguments for the tool to explain.
var lenient = jsonv2.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// decode returns the message on a line, or else the response that refuses it.
// It reads requests itself, so that a refusal can name its cause and its request.
func decode(line []byte) (jsonrpc.Message, *jsonrpc.Response) {
	var wire struct {
		Version string         `json:"jsonrpc"`
		ID      jsontext.Value `json:"id"`
		Method  string         `json:"method"`
		Params  jsontext.Value `json:"params"`
	}
	err := jsonv2.Unmarshal(line, &wire, lenient)
	id, idErr := decodeID(wire.ID)
	refuse := func(code int64, message string) (jsonrpc.Message, *jsonrpc.Response) {
		return nil, &jsonrpc.Response{ID: id, Error: &jsonrpc.Error{Code: code, Message: message}}
	}
	switch _, unreadable := errors.AsType[*jsontext.SyntacticError](err); {
	case len(line) > mcp.DefaultMaxLineLength:
		return refuse(jsonrpc.CodeInvalidRequest, fmt.Sprintf("the message is over the limit of %d MiB", mcp.DefaultMaxLineLength>>20))
	case unreadable:
		return refuse(jsonrpc.CodeParseError, "the line is not valid JSON, or is nested too deeply")
	case err != nil || idErr != nil || wire.Version != "2.0":
		return refuse(jsonrpc.CodeInvalidRequest, "the line is not one JSON-RPC 2.0 message")
	case wire.Method == "notifications/cancelled":
		return &jsonrpc.Request{ID: id, Method: wire.Method, Params: convertCanceledID(wire.Params)}, nil
	case wire.Method != "":
		return &jsonrpc.Request{ID: id, Method: wire.Method, Params: wire.Params}, nil
	}
	message, err := jsonrpc.DecodeMessage(line)
	if err != nil {
		return refuse(jsonrpc.CodeInvalidRequest, "the line is neither a request nor a response")
	}
	return message, nil
}

func (s *stream) Write(ctx context.Context, message jsonrpc.Message) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if response, ok := message.(*jsonrpc.Response); ok {
		if _, canceled := s.canceledIDs.LoadAndDelete(response.ID); canceled {
			return nil
		}
	}
	return s.write(message)
}

// DropResponse is called by the SDK when the client cancels a running request,
// to which the protocol then allows no response.
func (s *stream) DropResponse(id jsonrpc.ID) { s.canceledIDs.Store(id, struct{}{}) }

func (s *stream) write(message jsonrpc.Message) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	var err error
	if s.frame, err = appendMessage(s.frame[:0], message); err != nil {
		return err
	}
	s.frame = append(s.frame, '\n')
	_, err = s.out.Write(s.frame)
	return err
}

// appendMessage copies a result as it is, since the SDK has just encoded it.
func appendMessage(dst []byte, message jsonrpc.Message) ([]byte, error) {
	response, ok := message.(*jsonrpc.Response)
	if !ok || !response.ID.IsValid() {
		data, err := jsonrpc.EncodeMessage(message)
		return append(dst, data...), err
	}
	id, err := encodeID(response.ID)
	if err != nil {
		return dst, err
	}
	dst = append(append(dst, `{"jsonrpc":"2.0","id":`...), id...)
	if response.Error != nil {
		data, err := jsonrpc.EncodeMessage(&jsonrpc.Response{Error: response.Error})
		_, errorObject, _ := bytes.Cut(data, []byte(`"error":`))
		return append(append(dst, `,"error":`...), errorObject...), err
	}
	return append(append(append(dst, `,"result":`...), response.Result...), '}'), nil
}
