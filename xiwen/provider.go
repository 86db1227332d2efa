package xiwen

import (
	"context"
	"encoding/json"
	"strings"
)

// Provider answers business questions. Its methods are safe for concurrent
// use, return soon after their context ends, and put no secret in an error.
// Package xiwentest checks one.
type Provider interface {
	// Ask answers a question that is not blank. It calls report, which is never
	// nil, from one goroutine at a time and only before it returns.
	Ask(ctx context.Context, question string, report func(Step)) (Answer, error)
	// Health reports on what the provider depends on. An error means that not
	// even that could be learned.
	Health(ctx context.Context) (Health, error)
}

// Semantic is a [Provider] that also opens its semantic layer to the model.
type Semantic interface {
	Provider
	// Recall returns the part of the layer that bears on a question.
	Recall(ctx context.Context, r Recall) (Context, error)
	// Metrics answers a structured query.
	Metrics(ctx context.Context, q MetricQuery) (Answer, error)
}

// Answer is a table and the SQL behind it, or only a message.
type Answer struct {
	// SQL is empty when nothing was run.
	SQL string
	// Rows holds compact JSON objects, with their keys in column order.
	Rows []json.RawMessage
	// Truncated says that there were more rows.
	Truncated bool
	// Message says how the question was read, or why there is no table.
	Message string
}

// Status is the state of a [Step].
type Status string

// The states of a step. Work may go on after one has failed.
const (
	Running   Status = "running"
	Succeeded Status = "success"
	Failed    Status = "error"
)

// Step is news of one stage of an answer.
type Step struct {
	// Name identifies the stage in all its reports.
	Name   string
	Status Status
	// Description is optional, and is shown in place of Name.
	Description string
}

// String returns the step as "label (status)".
func (s Step) String() string {
	label := strings.TrimSpace(s.Description)
	if label == "" {
		label = s.Name
	}
	return label + " (" + string(s.Status) + ")"
}

// Health is the state of a provider.
type Health struct {
	// OK says that questions can be answered.
	OK bool
	// Dependencies says whether each thing that the provider uses is available.
	Dependencies map[string]bool
}
