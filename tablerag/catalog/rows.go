package catalog

import (
	"cmp"
	"context"

	jsqlx "github.com/jmoiron/sqlx"
)

// The rows of the catalog's own tables. A query fills only the fields that it selects.
type (
	fileRow struct {
		ID         int64  `db:"id"`
		Name       string `db:"name"`
		Stamp      string `db:"stamp"`
		Unreadable bool   `db:"unreadable"`
		Skipped    []byte `db:"skipped"`
	}
	tableRow struct {
		ID          int64  `db:"id"`
		FileID      int64  `db:"file"`
		Name        string `db:"name"`
		TotalsName  string `db:"totals_name"`
		Sheet       string `db:"sheet"`
		Title       string `db:"title"`
		Area        string `db:"area"`
		RecordCount int    `db:"records"`
		Header      string `db:"header"`
		Notes       string `db:"notes"`
	}
	segmentRow struct {
		ID         int64    `db:"id"`
		BlockCount int      `db:"blocks"`
		Docs       ownBytes `db:"docs"`
	}
	blockRow struct {
		ID   int64    `db:"id"`
		Data ownBytes `db:"data"`
	}
)

// ownBytes takes a blob without a second copy: the driver makes one for each row.
type ownBytes []byte

func (b *ownBytes) Scan(value any) error {
	*b, _ = value.([]byte)
	return nil
}

// each calls f for each row of one of the catalog's own quick queries. It does
// not hand ctx on, since the driver would start a goroutine for every row.
func each(ctx context.Context, db *jsqlx.DB, query string, f func(*jsqlx.Rows) error, args ...any) error {
	rows, err := db.QueryxContext(context.WithoutCancel(ctx), query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := cmp.Or(ctx.Err(), f(rows)); err != nil {
			return err
		}
	}
	return rows.Err()
}

// forEachRow is [each] for rows that scan into a struct, which the next row overwrites.
func forEachRow[T any](ctx context.Context, db *jsqlx.DB, query string, f func(*T) error, args ...any) error {
	var row T
	return each(ctx, db, query, func(rows *jsqlx.Rows) error {
		if err := rows.StructScan(&row); err != nil {
			return err
		}
		return f(&row)
	}, args...)
}

// insertRow runs an INSERT whose :names are fields of row, and returns the new row's id.
func insertRow[T fileRow | tableRow](b *builder, insert string, row T) (id int64, err error) {
	query, args, err := jsqlx.Named(insert, row)
	if err != nil {
		return 0, err
	}
	return b.exec(query, args...)
}
