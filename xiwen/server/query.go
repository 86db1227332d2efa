package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/sluice/sluice/bound"
	"github.com/sluice/sluice/internal/jsonx"
	"github.com/sluice/sluice/tool"
	"github.com/sluice/sluice/xiwen"
)

// slowClient is how long a client may take to send its request or take an event.
const slowClient = 30 * time.Second

// The events.
type (
	progressEvent struct {
		Type   string       `json:"type"`
		Step   string       `json:"step"`
		Status xiwen.Status `json:"status"`
		Desc   string       `json:"desc,omitempty"`
	}
	resultEvent struct {
		Type      string            `json:"type"`
		Data      []json.RawMessage `json:"data"`
		SQL       string            `json:"sql"`
		RowCount  int               `json:"rowCount"`
		Truncated bool              `json:"truncated"`
		// Message is an addition to the protocol.
		Message string `json:"message,omitempty"`
	}
	textEvent struct {
		Type    string `json:"type"`
		Code    string `json:"code,omitempty"`
		Message string `json:"message"`
	}
)

func (s *server) query(w http.ResponseWriter, r *http.Request) {
	question, ok := s.question(w, r)
	if !ok {
		return
	}
	w.Header().Set("Content-Type", "text/event-stream; charset=utf-8")
	w.Header().Set("Cache-Control", "no-cache")
	w.Header().Set("X-Accel-Buffering", "no")
	_ = http.NewResponseController(w).Flush()

	ctx, cancel := context.WithTimeout(bound.Tighten(r.Context(), bound.Budget{Rows: s.MaxRows}), s.QueryTimeout)
	defer cancel()
	answer, err := s.provider.Ask(ctx, question, func(step xiwen.Step) {
		if send(w, progressEvent{"progress", step.Name, step.Status, step.Description}) != nil {
			cancel()
		}
	})
	switch {
	case err == nil && answer.SQL == "":
		err = send(w, textEvent{Type: "chat", Message: answer.Message})
	case err == nil:
		rows := answer.Rows[:min(len(answer.Rows), s.MaxRows)]
		err = send(w, resultEvent{"result", rows, answer.SQL, len(rows), answer.Truncated || len(rows) < len(answer.Rows), answer.Message})
	case errors.Is(ctx.Err(), context.DeadlineExceeded) || tool.AsError(err).Code == tool.Timeout:
		_ = send(w, textEvent{"error", "QUERY_TIMEOUT", "查询用时过长，请缩小范围后再试。"})
	default:
		_ = send(w, textEvent{"error", "QUERY_FAILED", "查询未能完成，原因见服务日志。"})
	}
	if err != nil && r.Context().Err() == nil {
		s.Logger.ErrorContext(ctx, "xiwen query failed", "error", err)
	}
}

func send[T any](w http.ResponseWriter, event T) error {
	data, err := jsonx.Marshal(event)
	if err != nil {
		return err
	}
	controller := http.NewResponseController(w)
	_ = controller.SetWriteDeadline(time.Now().Add(slowClient))
	defer func() { _ = controller.SetWriteDeadline(time.Time{}) }()
	if _, err := fmt.Fprintf(w, "data: %s\n\n", data); err != nil {
		return err
	}
	if err := controller.Flush(); !errors.Is(err, http.ErrNotSupported) {
		return err
	}
	return nil
}

// question reads the request, or else refuses it.
func (s *server) question(w http.ResponseWriter, r *http.Request) (string, bool) {
	if length := r.Header.Get("Content-Length"); length != "" {
		if _, err := strconv.ParseUint(length, 10, 63); err != nil {
			reply(w, http.StatusBadRequest, problem{"Content-Length is not a number.", "INVALID_CONTENT_LENGTH"})
			return "", false
		}
	}
	controller := http.NewResponseController(w)
	_ = controller.SetReadDeadline(time.Now().Add(slowClient))
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, int64(s.MaxRequestBytes)))
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		reply(w, http.StatusRequestEntityTooLarge, problem{fmt.Sprintf("The body is over %d bytes.", s.MaxRequestBytes), "REQUEST_BODY_TOO_LARGE"})
		return "", false
	} else if err != nil {
		reply(w, http.StatusBadRequest, problem{"The body ended early.", "INVALID_CONTENT_LENGTH"})
		return "", false
	}
	_ = controller.SetReadDeadline(time.Time{})

	var fields map[string]json.RawMessage
	if json.Unmarshal(body, &fields) != nil {
		return "", invalid(w, "json_invalid", "The body must be a JSON object.", "body")
	}
	if fields["query"] == nil {
		return "", invalid(w, "missing", "The field is required.", "body", "query")
	}
	question, isString := jsonx.Unquote(fields["query"])
	if !isString {
		return "", invalid(w, "string_type", "The field must be a string.", "body", "query")
	}
	if question = strings.TrimSpace(question); question == "" || utf8.RuneCountInString(question) > s.MaxQueryChars {
		reply(w, http.StatusUnprocessableEntity, problem{Detail: fmt.Sprintf("The query must have 1 to %d characters.", s.MaxQueryChars)})
		return "", false
	}
	return question, true
}

// invalid refuses a body of the wrong shape, and returns false.
func invalid(w http.ResponseWriter, kind, message string, place ...string) bool {
	type fault struct {
		Type string   `json:"type"`
		Loc  []string `json:"loc"`
		Msg  string   `json:"msg"`
	}
	reply(w, http.StatusUnprocessableEntity, map[string][]fault{"detail": {{kind, place, message}}})
	return false
}
