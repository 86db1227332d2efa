package maxcompute

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"
)

// Provider talks to MaxCompute. Package maxcomputetest checks that one is right.
//
// Its methods are safe for concurrent use, and return the context's error soon
// after it ends. An empty project means the provider's default. A failure that
// the provider can classify is a tool.Error: NotFound for a project, table or
// job that does not exist, Denied for a lack of rights, InvalidArgument for SQL
// that does not compile, and Unavailable when the service cannot be reached.
type Provider interface {
	// Tables lists every table and view of a project, or of one schema in it.
	Tables(ctx context.Context, project, schema string) (Listing, error)
	// Describe returns a table's definition, and none of its rows.
	Describe(ctx context.Context, name TableName) (Table, error)
	// Partitions returns the first limit partitions in the service's order, each
	// like dt='20260819',region='east', and says whether more follow. A table
	// without any gives none.
	Partitions(ctx context.Context, name TableName, limit int) (partitions []string, more bool, err error)
	// Sample reads up to limit rows without running SQL. An empty partition
	// means the newest that has rows.
	Sample(ctx context.Context, name TableName, partition string, limit int) (Sample, error)
	// Estimate says how much q would scan, and does not run it.
	Estimate(ctx context.Context, q Query) (Estimate, error)
	// Submit starts q once, without waiting for it and without retrying. If a job
	// was created, its ID is returned even with an error.
	Submit(ctx context.Context, q Query) (Job, error)
	// Status reports on a job. That the job failed is a state and not an error.
	Status(ctx context.Context, jobID string) (Job, error)
	// Result returns a job's state, with a page of rows if it has succeeded.
	Result(ctx context.Context, r ResultRequest) (Page, error)
	// Cancel asks for a job to be stopped and returns its state, which may still
	// be Running. A job that has ended is left as it is.
	Cancel(ctx context.Context, jobID string) (Job, error)
	// Probe checks that the service can be used, and says by whom.
	Probe(ctx context.Context) (Probe, error)
}

// ErrNotSent in the chain of an error says that the request never left, as when
// there are no credentials. After other faults in Submit, the model is told that
// a job may have started.
var ErrNotSent = errors.New("nothing was sent to MaxCompute")

// TableName names a table. Project and Schema are optional.
type TableName struct{ Project, Schema, Name string }

// String joins the parts that are set with dots.
func (n TableName) String() string {
	return strings.Join(slices.DeleteFunc([]string{n.Project, n.Schema, n.Name}, func(s string) bool { return s == "" }), ".")
}

// Listing is the tables of a project.
type Listing struct {
	Project string
	// Tables holds names in any order, as schema.table where there are schemas.
	Tables []string
	// Notes are sentences for the model, such as that the list may be stale.
	Notes []string
}

// Column is a column of a table or a result.
type Column struct {
	Name string `json:"name"`
	// Type is the MaxCompute type, such as BIGINT or ARRAY<STRING>.
	Type    string `json:"type"`
	Comment string `json:"comment,omitempty"`
}

// Table is the definition of a table or view. A field that is unknown is zero.
type Table struct {
	TableName
	View    bool
	Comment string
	// Columns leaves out the PartitionColumns.
	Columns, PartitionColumns []Column
	// Bytes is the stored size, which may be rounded.
	Bytes int64
	// LifecycleDays is how long unchanged data is kept.
	LifecycleDays int
	// Created and Updated are the service's text.
	Created, Updated string
}

// Value is one cell. The tools encode it by the type of its column.
type Value struct {
	// Text has every digit of a number, or NaN, Infinity or -Infinity. It is true
	// or false for BOOLEAN, the bytes themselves for BINARY, and JSON for ARRAY,
	// MAP, STRUCT and JSON.
	Text string
	Null bool
}

// Data is rows with their columns.
type Data struct {
	Columns []Column
	// Rows has one value for each column in each row.
	Rows [][]Value
	// Notes are sentences for the model, such as that values were masked.
	Notes []string
}

// Sample is some rows of a table.
type Sample struct {
	Data
	// Partition is the one that was read, if the table has any.
	Partition string
}

// Query is SQL to estimate or run.
type Query struct {
	Project string
	SQL     string
	// Write is set if the statement, after any SET statements, is not a plain read.
	// Without it the provider refuses a write with tool.Denied, which is the second
	// wall behind the guard.
	Write bool
}

// Estimate is what a query would scan.
type Estimate struct {
	Bytes int64
	// Known is false if the service gave no figure. That must never pass for zero.
	Known bool
}

// State is how far a job has come.
type State string

// The states of a job. Any other counts as unfinished.
const (
	Pending   State = "pending"
	Running   State = "running"
	Success   State = "success"
	Failure   State = "failure"
	Cancelled State = "cancelled"
)

// Ended reports whether the state is final.
func (s State) Ended() bool { return s == Success || s == Failure || s == Cancelled }

// Job is a query that was submitted.
type Job struct {
	ID    string
	State State
	// Progress is from 0 to 100.
	Progress int
	// Reason says why the job failed.
	Reason string
	// Logview is the job's page in the console. The tools remove its token.
	Logview string
	// ScannedBytes is what the job read, or zero if that is unknown.
	ScannedBytes int64
}

// ResultRequest asks for a page of a job's rows.
type ResultRequest struct {
	JobID string
	// Cursor is the Next of an earlier page, or empty for the first row.
	Cursor string
	// Limit is the most rows to return. It is at least 1.
	Limit int
	// Wait is how long the provider may wait for the job to end. It need not.
	Wait time.Duration
}

// Page is a part of a job's result. Only a job that succeeded has Data.
type Page struct {
	Job Job
	Data
	// More says that rows follow this page.
	More bool
	// Next is the cursor of those rows. A provider without one leaves it empty,
	// fills each page to its limit, and is asked again with a larger limit.
	Next string
	// Total counts the rows of all pages, or is zero if that is unknown.
	Total int64
	// Capped says that the service withholds rows beyond the last page.
	Capped bool
}

// Probe is what a working provider says of itself.
type Probe struct {
	// Version names the client or gateway and its version.
	Version string
	// User is the account, and Project the default project.
	User, Project string
}
