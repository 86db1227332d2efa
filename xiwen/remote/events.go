package remote

import (
	"encoding/json"
	"encoding/json/jsontext"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/tmaxmax/go-sse"

	"github.com/sluice/sluice/internal/jsonx"
	"github.com/sluice/sluice/internal/lazy"
	"github.com/sluice/sluice/internal/value"
	"github.com/sluice/sluice/tool"
	"github.com/sluice/sluice/xiwen"
	"github.com/sluice/sluice/xiwen/internal/endpoint"
	"github.com/sluice/sluice/xiwen/internal/units"
)

// readEvents succeeds only if the stream ends cleanly after one result or chat event.
func (p *Provider) readEvents(body io.Reader, report func(xiwen.Step)) (xiwen.Answer, error) {
	var answer xiwen.Answer
	answered := false
	for frame, err := range sse.Read(newFrames(body), &sse.ReadConfig{MaxEventSize: 2 * maxStreamBytes}) {
		if err != nil {
			return xiwen.Answer{}, err
		}
		if answered {
			return xiwen.Answer{}, malformed("an event after its answer")
		}
		var e event
		if json.Unmarshal([]byte(frame.Data), &e) != nil || e == nil {
			return xiwen.Answer{}, malformed("an event that is not a JSON object")
		}
		switch kind, _ := e.text("type"); kind {
		case "progress":
			var step xiwen.Step
			if step, err = e.progress(p.token()); err == nil {
				report(step)
			}
		case "result":
			answer, err = e.result()
			answered = true
		case "chat":
			answer, err = e.chat()
			answered = true
		case "error":
			err = e.failure(p.token())
		default:
			err = malformed("an event of an unknown type")
		}
		if err != nil {
			return xiwen.Answer{}, err
		}
	}
	if !answered {
		return xiwen.Answer{}, &tool.Error{
			Code:    tool.Failed,
			Message: "Xiwen's stream ended without a result",
			Hint:    "Tell the user to look in the service's log, and at the buffering and timeouts of any proxy.",
		}
	}
	answer.Message = endpoint.Redact(answer.Message, p.token())
	return answer, nil
}

func malformed(what string) error {
	return &tool.Error{Code: tool.Failed, Message: "Xiwen sent " + what, Hint: "Tell the user that the service does not follow Xiwen's protocol."}
}

// event is the fields of one event, still encoded.
type event map[string]json.RawMessage

func (e event) text(field string) (text string, ok bool) {
	if raw := e[field]; len(raw) > 0 && raw[0] == '"' {
		ok = json.Unmarshal(raw, &text) == nil
	}
	return text, ok
}

func (e event) progress(token string) (xiwen.Step, error) {
	name, named := e.text("step")
	status, _ := e.text("status")
	description, _ := e.text("desc")
	if !named || !slices.Contains([]xiwen.Status{xiwen.Running, xiwen.Succeeded, xiwen.Failed}, xiwen.Status(status)) {
		return xiwen.Step{}, malformed("an invalid progress event")
	}
	return xiwen.Step{Name: endpoint.Redact(name, token), Status: xiwen.Status(status), Description: endpoint.Redact(description, token)}, nil
}

func (e event) chat() (xiwen.Answer, error) {
	message, ok := e.text("message")
	if !ok {
		return xiwen.Answer{}, malformed("an invalid chat event")
	}
	return xiwen.Answer{Message: message}, nil
}

func (e event) result() (xiwen.Answer, error) {
	invalid := func(why string) (xiwen.Answer, error) {
		return xiwen.Answer{}, malformed("an invalid result event: " + why)
	}
	sql, ok := e.text("sql")
	if !ok {
		return invalid("sql is not a string")
	}
	truncated := string(e["truncated"])
	if truncated != "true" && truncated != "false" {
		return invalid("truncated is not a boolean")
	}
	// This drops spacing and needless escapes, and leaves numbers as they are.
	data, err := jsontext.AppendFormat(nil, []byte(e["data"]), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if err != nil || data[0] != '[' {
		return invalid("data is not an array")
	}
	_, rows, _ := jsonx.Split(data)
	if count, err := strconv.ParseFloat(string(e["rowCount"]), 64); err != nil || count != float64(len(rows)) {
		return invalid("rowCount is not the number of rows")
	}
	answer := xiwen.Answer{SQL: sql, Rows: make([]json.RawMessage, len(rows)), Truncated: truncated == "true"}
	answer.Message, _ = e.text("message")
	for i, row := range rows {
		if row[0] != '{' {
			return invalid("a row is not an object")
		}
		answer.Rows[i] = quoteLargeIntegers(row)
	}
	return answer, nil
}

// quoteLargeIntegers turns into strings the cells whose digits a JavaScript host would lose.
func quoteLargeIntegers(row []byte) []byte {
	names, cells, _ := jsonx.Split(row)
	for i, cell := range cells {
		if jsontext.Value(cell).Kind() == '0' && !strings.ContainsAny(string(cell), ".eE") {
			cells[i] = value.AppendIntText(nil, cell)
		}
	}
	return jsonx.Join('{', names, cells)
}

var (
	errorCode = lazy.Regexp(`^[A-Z][A-Z0-9_]{0,63}$`)
	controls  = lazy.Regexp(`\p{Cc}+`)
)

func (e event) failure(token string) error {
	const maxMessage = 500
	code, _ := e.text("code")
	if !errorCode().MatchString(code) || code == token {
		code = "QUERY_FAILED"
	}
	failure := &tool.Error{
		Code:    tool.Failed,
		Message: fmt.Sprintf("the Xiwen query failed (%s)", code),
		Hint:    "Word the question differently. The cause is in the service's log.",
	}
	message, _ := e.text("message")
	if message = strings.TrimSpace(controls().ReplaceAllString(endpoint.Redact(message, token), " ")); message != "" {
		failure.Message += ": " + units.Cut(message, maxMessage)
	}
	if code == "QUERY_TIMEOUT" {
		failure.Code, failure.Hint = tool.Timeout, ""
	}
	return failure
}
