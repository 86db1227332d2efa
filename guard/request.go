package guard

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sluice/sluice/internal/jsonx"
	"github.com/sluice/sluice/internal/visible"
	"github.com/sluice/sluice/tool"
)

// Request asks a person to approve one call. Its fields hold a model's text as
// written; [Request.String] is the form that is safe to show.
type Request struct {
	// Tool is the tool's name.
	Tool string
	// Target is what the call acts on, such as a connection.
	Target string
	// Statements is the call's SQL, if it has any.
	Statements []Statement
	// Args is a JSON object of the arguments other than the SQL.
	Args json.RawMessage
	// Notes are the tool's own remarks on the call.
	Notes []string

	grant    *grant
	declined func() // tells the call's observers
}

// Statement is one statement of a [Request].
type Statement struct {
	SQL string
	// Warnings flags DROP, TRUNCATE, and UPDATE or DELETE with no WHERE.
	Warnings []string
}

func newRequest(call tool.Call, g *grant) (*Request, error) {
	r := &Request{Tool: call.Tool, Target: call.Target, Args: g.args, Notes: call.Notes, grant: g}
	if call.Dialect == "" {
		return r, nil
	}
	dialect, err := lookUp(call.Dialect)
	if err != nil {
		return nil, err
	}
	statements, err := dialect.Split(call.SQL)
	if err != nil {
		return nil, denial(err)
	}
	for _, s := range statements {
		r.Statements = append(r.Statements, Statement{SQL: s.Text, Warnings: s.Warnings})
	}
	names, values, err := jsonx.Split(call.Args)
	isSQL := func(value []byte) bool { text, ok := jsonx.Unquote(value); return ok && text == call.SQL }
	if i := slices.IndexFunc(values, isSQL); i >= 0 {
		r.Args = jsonx.Join('{', slices.Delete(names, i, i+1), slices.Delete(values, i, i+1))
	}
	return r, err
}

// Grant returns a context under which the requested call runs, once. However
// many contexts are made from one request, only one call gets through.
func (r *Request) Grant(ctx context.Context) context.Context {
	return context.WithValue(ctx, grantKey{}, r.grant)
}

// Decline voids the request and returns the error to give the model.
func (r *Request) Decline() error {
	if !r.grant.used.Swap(true) {
		r.declined()
	}
	return &tool.Error{
		Code:    tool.Denied,
		Message: "the user declined this call, and nothing ran",
		Hint:    "Do not send it again. Ask the user what they would like instead.",
	}
}

// Error makes a request an error, so that errors.As finds it. It is the same
// text as [Request.String].
func (r *Request) Error() string { return r.String() }

// String describes the call in full. Control and invisible characters are
// spelled out, and each line of the model's text is behind a bar, so that it
// cannot pass for the words around it. Warnings come last, by the question.
func (r *Request) String() string {
	var b strings.Builder
	b.WriteString(visible.Line(r.Tool) + " wants to run")
	if r.Target != "" {
		b.WriteString(" on " + visible.Line(strconv.Quote(r.Target)))
	}
	b.WriteString(":")
	for i, s := range r.Statements {
		fmt.Fprintf(&b, "\nStatement %d of %d:", i+1, len(r.Statements))
		quote(&b, s.SQL)
	}
	if string(r.Args) != "{}" || r.Statements == nil {
		b.WriteString("\nArguments:")
		quote(&b, string(r.Args))
	}
	for _, note := range r.Notes {
		b.WriteString("\nNote: " + visible.Line(note))
	}
	for i, s := range r.Statements {
		for _, warning := range s.Warnings {
			fmt.Fprintf(&b, "\nWARNING: statement %d: %s", i+1, visible.Line(warning))
		}
	}
	return b.String()
}

// quote folds runs of blank lines, which could push a statement out of sight.
func quote(b *strings.Builder, text string) {
	blank := 0
	for line := range strings.SplitSeq(text, "\n") {
		if strings.Trim(line, " \t\r") == "" {
			blank++
			continue
		}
		switch {
		case blank == 1:
			b.WriteString("\n  |")
		case blank > 1:
			fmt.Fprintf(b, "\n  (%d blank lines)", blank)
		}
		blank = 0
		b.WriteString("\n  | " + visible.Line(strings.TrimSuffix(line, "\r")))
	}
}
