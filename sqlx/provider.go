package sqlx

import (
	"context"

	"github.com/sluice/sluice/tool"
)

// Provider talks to one database. Package sqlxtest checks that one is right.
//
// Its methods are safe for concurrent use. When a context ends they stop their
// work on the server and return the context's error soon after. They report
// what the engine said as an [*Error], and no error holds a password.
type Provider interface {
	// Info describes the database without contacting it.
	Info() Info
	// Query runs one statement in the engine's read-only mode and gives its
	// columns and rows to w. When w wants no more, it stops the server. It
	// never rewrites the statement, and leaves no state for the next call.
	Query(ctx context.Context, sql string, params []Param, w *RowWriter) error
	// Session reserves a connection for a script that may write. If stateful
	// is true, the script may leave settings, locks or temporary objects on the
	// connection, which must then never be used again.
	Session(ctx context.Context, stateful bool) (Session, error)
	// Schemas lists the schemas that hold users' tables.
	Schemas(ctx context.Context) ([]string, error)
	// Tables lists the tables and views that match f, in any order, filling in
	// only the fields that [Table] says.
	Tables(ctx context.Context, f Filter) ([]Table, error)
	// Describe fills in the rest of tables that came from Tables, to the given
	// depth. A table that cannot be read gets a Problem and does not fail the rest.
	Describe(ctx context.Context, tables []Table, depth Depth) error
	// Stats measures the tables that the zero [Filter] lists, but not the views.
	Stats(ctx context.Context) (Stats, error)
	// Probe contacts the database and reports on the account.
	Probe(ctx context.Context) (Probe, error)
}

// Info says where a database is. Fields that do not apply, or that a borrowed
// pool does not reveal, are zero.
type Info struct {
	Dialect  tool.Dialect `json:"engine"`
	Host     string       `json:"host,omitempty"`
	Port     int          `json:"port,omitempty"`
	Database string       `json:"database,omitempty"`
	File     string       `json:"file,omitempty"`
}

// Session is one connection that may write. Nothing on it is ever retried.
type Session interface {
	// Begin starts a transaction.
	Begin(ctx context.Context) error
	// Exec runs one statement to its end and returns how many rows it changed.
	// Any rows that it returns go to w, for as long as w wants them.
	Exec(ctx context.Context, s Statement, w *RowWriter) (changes int64, err error)
	// Commit ends the transaction. After an [*Error] that is not Lost, nothing
	// of the transaction may remain once Close has returned.
	Commit(ctx context.Context) error
	// Rollback undoes the transaction, also one whose connection was lost. It
	// returns [ErrPartlyApplied] if some changes stay, and any other error if
	// it cannot tell.
	Rollback(ctx context.Context) error
	// Close gives up the connection.
	Close()
}

// Statement is one statement of a script.
type Statement struct {
	SQL string
	// Verb is its leading keywords in upper case, such as UPDATE or DROP TABLE.
	Verb string
	// Params has a value for each placeholder. A numbered one that the
	// statement skips has a Param of the kind [Unused].
	Params []Param
}

// Stats is the size of a database.
type Stats struct {
	// Bytes is the size of the whole, or nil if it is unknown.
	Bytes  *int64
	Tables []TableStats
	// Problems says which figures could not be had, and why.
	Problems []string
}

// TableStats is the size of one table. A figure that is unknown is nil.
type TableStats struct {
	TableName
	Rows *int64
	// Exact says that Rows was counted and not estimated.
	Exact bool
	// Bytes includes the indexes.
	Bytes *int64
	// Problem says why a figure is missing.
	Problem string
}

// Probe is what a live connection shows.
type Probe struct {
	// Version is the engine's name and version.
	Version string
	// User is the account, if the engine has accounts.
	User string
	// Encrypted says that the connection uses TLS.
	Encrypted bool
	// ExcessRights lists what the account may do beyond reading.
	ExcessRights []string
}
