package postgres

import (
	"bytes"
	"context"
	"math"
	"unicode/utf8"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/sluice/sluice/internal/sqltext"
	"github.com/sluice/sluice/sqlx"
)

// Query runs one statement in a read-only transaction.
func (p *Provider) Query(ctx context.Context, sql string, params []sqlx.Param, w *sqlx.RowWriter) error {
	return runWithParams(sql, params, func(params []sqlx.Param) error { return p.query(ctx, sql, params, w) })
}

func (p *Provider) query(ctx context.Context, sql string, params []sqlx.Param, w *sqlx.RowWriter) error {
	r := receiver{provider: p, w: w}
	statement := step{sql: sql, params: params, columns: r.columns, row: r.row}
	// A row limit on the portal turns parallel query off, so a statement normally
	// has none, and is canceled once the writer is full. For one that is likely to
	// return a whole table, it is quicker to ask whether its plan needs workers.
	if rowLimit := w.Budget().Rows + 1; sqltext.Postgres.IsUnfilteredQuery(sql, rowLimit) && p.hasSerialPlan(ctx, sql, params) {
		statement.limit = uint32(min(rowLimit, math.MaxInt32))
	}
	if err := p.read(ctx, p.statelessNames.FindUnknown(sqltext.Postgres.Names(sql)), statement); err != nil {
		return err
	}
	return r.finish(ctx, func(ctx context.Context, steps ...step) error { return p.read(ctx, nil, steps...) })
}

// hasSerialPlan is false after an error, which the statement itself will repeat.
func (p *Provider) hasSerialPlan(ctx context.Context, sql string, params []sqlx.Param) bool {
	isSerial := true
	err := p.read(ctx, nil, each("EXPLAIN (COSTS OFF) "+sql, params, func(cells [][]byte) {
		isSerial = isSerial && !bytes.Contains(cells[0], []byte("Workers Planned"))
	}))
	return err == nil && isSerial
}

// receiver passes rows to a writer. If a column has a type that it has not met,
// it holds them until the connection is free to ask whether that is an array.
type receiver struct {
	provider *Provider
	w        *sqlx.RowWriter
	oids     []uint32
	types    []*valueType // nil while any is unknown
	held     [][][]byte
	size     int  // of the held rows
	full     bool // no more rows are wanted
	scratch  []byte
}

func (r *receiver) columns(fields []pgproto3.FieldDescription) {
	names := make([]string, len(fields))
	r.oids = make([]uint32, len(fields))
	for i, f := range fields {
		names[i], r.oids[i] = string(f.Name), f.DataTypeOID
	}
	r.w.Columns(names)
	r.types = r.provider.known(r.oids)
}

func (r *receiver) row(cells [][]byte) bool {
	if r.full {
		return false
	}
	if r.types != nil {
		r.full = !r.write(cells)
		return !r.full
	}
	if budget := r.w.Budget(); len(r.held) > budget.Rows || r.size > utf8.UTFMax*budget.Chars {
		r.w.Truncate()
		r.full = true
		return false
	}
	row := make([][]byte, len(cells))
	for i, cell := range cells {
		row[i] = bytes.Clone(cell)
		r.size += len(cell) + len(",")
	}
	r.held = append(r.held, row)
	return true
}

func (r *receiver) write(cells [][]byte) (more bool) {
	for i, cell := range cells {
		r.types[i].write(r, cell)
	}
	return r.w.EndRow()
}

// finish writes the held rows, looking their types up through run.
func (r *receiver) finish(ctx context.Context, run func(context.Context, ...step) error) error {
	if len(r.held) == 0 {
		return nil
	}
	var err error
	if r.types, err = r.provider.learn(ctx, r.oids, run); err != nil {
		return err
	}
	for _, row := range r.held {
		if !r.write(row) {
			break
		}
	}
	return nil
}
