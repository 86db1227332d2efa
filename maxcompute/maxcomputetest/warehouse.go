package maxcomputetest

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/sluice/sluice/maxcompute"
	"github.com/sluice/sluice/tool"
)

// Table is a table for a [Warehouse] to hold.
type Table struct {
	Name, Comment string
	// Columns leaves out the PartitionColumns.
	Columns, PartitionColumns []maxcompute.Column
	// Rows holds the values of Columns and then of PartitionColumns, as database/sql
	// takes them. Write decimals, dates and NaN as strings, and ARRAY, MAP and
	// STRUCT as JSON.
	Rows [][]any
	// Bytes is the size to pretend, which is spread evenly over the rows. By
	// default it is the size of the values.
	Bytes int64
	// ScanTime is how long a job that reads the table stays running.
	ScanTime time.Duration
	// NoEstimate leaves a query on the table without an estimate.
	NoEstimate bool
}

// Options describes a [Warehouse]. Nil, and each zero field, gives the default.
type Options struct {
	// Project is the name of its only project, by default odps_demo.
	Project string
	// ResultCap is the most rows that a result keeps, as in a protected project.
	// By default it keeps all.
	ResultCap int
}

// Warehouse is a [maxcompute.Provider] that runs SQL on SQLite in a temporary
// folder, and so needs cgo.
//
// It reads MaxCompute's strings, qualified names, MAX_PT, SHOW TABLES, SHOW
// PARTITIONS, DESC and a few common functions. All other SQL, and all
// arithmetic, is SQLite's. A query is estimated at the size of the partitions
// that its WHERE clauses select, whichever columns it reads.
type Warehouse struct {
	options        Options
	dir            string
	reader, writer *sql.DB
	running        sync.WaitGroup

	mu     sync.Mutex
	tables map[string]Table
	// types lists MaxCompute's types, to which SQLite's declarations refer by index.
	types   []string
	jobs    map[string]*job
	queries []maxcompute.Query
	closed  bool
}

var _ maxcompute.Provider = (*Warehouse)(nil)

// New returns a warehouse that holds tables. Close it after use.
func New(options *Options, tables ...Table) (*Warehouse, error) {
	w := &Warehouse{options: *cmp.Or(options, &Options{}), tables: map[string]Table{}, jobs: map[string]*job{}}
	w.options.Project = cmp.Or(w.options.Project, "odps_demo")
	var err error
	if w.dir, err = os.MkdirTemp("", "maxcomputetest"); err != nil {
		return nil, err
	}
	file := url.URL{Path: filepath.ToSlash(filepath.Join(w.dir, "warehouse.db"))}
	dsn := "file:" + file.EscapedPath() + "?_journal=WAL&_sync=OFF&_cslike=1"
	w.writer, w.reader = sql.OpenDB(connector(dsn)), sql.OpenDB(connector(dsn+"&_query_only=1"))
	w.writer.SetMaxOpenConns(1)
	err = w.writer.Ping()
	for _, t := range tables {
		if err == nil {
			err = w.create(t)
		}
	}
	if err != nil {
		return nil, errors.Join(err, w.Close())
	}
	return w, nil
}

// Close stops the jobs and removes the data.
func (w *Warehouse) Close() error {
	w.mu.Lock()
	w.closed = true
	for _, j := range w.jobs {
		j.stop()
	}
	w.mu.Unlock()
	w.running.Wait()
	return errors.Join(w.reader.Close(), w.writer.Close(), os.RemoveAll(w.dir))
}

func (w *Warehouse) create(t Table) (err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("table %s: %w", t.Name, err)
		}
	}()
	columns := t.allColumns()
	definitions := make([]string, len(columns))
	for i, c := range columns {
		definitions[i] = quoteName(c.Name) + " " + w.declare(c.Type)
	}
	tx, err := w.writer.Begin()
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // a no-op after Commit
	if _, err := tx.Exec(fmt.Sprintf("CREATE TABLE %s (%s)", quoteName(t.Name), strings.Join(definitions, ", "))); err != nil {
		return err
	}
	insert, err := tx.Prepare(fmt.Sprintf("INSERT INTO %s VALUES (?%s)", quoteName(t.Name), strings.Repeat(", ?", len(columns)-1)))
	if err != nil {
		return err
	}
	defer insert.Close()
	for n, row := range t.Rows {
		if len(row) != len(columns) {
			return fmt.Errorf("row %d has %d values for %d columns", n+1, len(row), len(columns))
		}
		if _, err := insert.Exec(stored(columns, row)...); err != nil {
			return fmt.Errorf("row %d: %w", n+1, err)
		}
	}
	t.Bytes /= int64(max(len(t.Rows), 1)) // from here on, the size of a row
	t.Rows = nil
	w.tables[strings.ToLower(t.Name)] = t
	return tx.Commit()
}

func (t Table) allColumns() []maxcompute.Column {
	return append(t.Columns[:len(t.Columns):len(t.Columns)], t.PartitionColumns...)
}

// Probe reports the project.
func (w *Warehouse) Probe(ctx context.Context) (maxcompute.Probe, error) {
	return maxcompute.Probe{Version: "simulated on SQLite", User: "tester", Project: w.options.Project}, ctx.Err()
}

func (w *Warehouse) checkScope(ctx context.Context, project, schema string) error {
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case project != "" && !strings.EqualFold(project, w.options.Project):
		return notFound("project", project)
	case schema != "" && !strings.EqualFold(schema, "default"):
		return notFound("schema", schema)
	}
	return nil
}

func notFound(what, name string) error {
	return &tool.Error{Code: tool.NotFound, Message: fmt.Sprintf("there is no %s %q", what, name)}
}

func invalid(format string, args ...any) error {
	return &tool.Error{Code: tool.InvalidArgument, Message: fmt.Sprintf(format, args...)}
}

func quoteName(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

func quoteText(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
