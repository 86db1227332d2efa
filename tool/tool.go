// Package tool is the contract between an agent host and the things that its
// model may call.
//
// A [Tool] has a [Schema] and is invoked with the JSON that the model wrote.
// [New] makes one from a typed function, [Intercept] makes [Middleware], and
// [Render] turns any outcome into the text that the model reads.
package tool

import (
	"context"
	"encoding/json"
)

// Tool is something that a model can call. It must be safe for concurrent use.
type Tool interface {
	// Schema describes the tool. It returns the same value each time.
	Schema() Schema
	// Invoke runs the tool on a JSON object of arguments. It should return
	// soon after ctx ends.
	Invoke(ctx context.Context, args json.RawMessage) (Result, error)
}

// Schema describes a tool to hosts, models and guards.
type Schema struct {
	// Name is up to 64 letters, digits, underscores and hyphens.
	Name string
	// Description tells the model what the tool does and when to use it.
	Description string
	// Input is the JSON Schema of the arguments, which are an object.
	Input json.RawMessage
	// Output is the JSON Schema of a rendered result. It is optional.
	Output json.RawMessage
	// Effect is the most that a call can do. The zero value is [Write].
	Effect Effect
	// RunsSQL says that calls carry SQL, so guards refuse those whose SQL
	// they cannot see.
	RunsSQL bool
}

// Effect is what a call can do to the system behind a tool.
type Effect uint8

const (
	// Write may change something. It is the zero value, so a tool that says
	// nothing is treated with the most care.
	Write Effect = iota
	// Read changes nothing.
	Read
	// BySQL does whatever its SQL says, with nothing in the system behind to
	// hold it to reading.
	BySQL
)

// String returns "write", "read" or "by SQL".
func (e Effect) String() string {
	switch e {
	case Read:
		return "read"
	case BySQL:
		return "by SQL"
	default:
		return "write"
	}
}

// Dialect names a kind of SQL. Package guard lists those that it can judge.
type Dialect string
