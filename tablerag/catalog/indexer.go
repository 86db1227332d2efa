package catalog

import (
	"context"
	"database/sql"
	"encoding/binary"
	"fmt"
	"slices"

	jsqlx "github.com/jmoiron/sqlx"

	"github.com/sluice/sluice/internal/textindex"
	"github.com/sluice/sluice/tablerag/sheet"
)

// chunk is some rows of a table. The first chunk also stands for its margin.
type chunk struct {
	id       int64
	table    *sheet.Table
	from, to int
}

// doc is a document of the index of rows: a row of a table or of its margin.
type doc struct {
	table, row uint32
	inMargin   bool
}

// docBytes is the size of a document in sluice_segments: its table, its row
// doubled and plus one if it is in the margin, and its length.
const docBytes = 10

func encodeDocs(docs []doc, lengths []uint16) []byte {
	data := make([]byte, 0, docBytes*len(docs))
	for i, d := range docs {
		row := d.row << 1
		if d.inMargin {
			row++
		}
		data = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(data, d.table), row)
		data = binary.LittleEndian.AppendUint16(data, lengths[i])
	}
	return data
}

// segment is a stored [textindex.Segment], without its blocks.
type segment struct {
	id      int64
	blocks  int
	docs    []doc
	lengths []uint16
}

func readSegments(ctx context.Context, db *jsqlx.DB) (segments []segment, err error) {
	err = forEachRow(ctx, db, "SELECT id, blocks, docs FROM sluice_segments", func(stored *segmentRow) error {
		s, data := segment{id: stored.ID, blocks: stored.BlockCount}, stored.Docs
		s.docs, s.lengths = make([]doc, len(data)/docBytes), make([]uint16, len(data)/docBytes)
		for i := range s.docs {
			entry := data[i*docBytes:]
			row := binary.LittleEndian.Uint32(entry[4:])
			s.docs[i], s.lengths[i] = doc{binary.LittleEndian.Uint32(entry), row >> 1, row&1 == 1}, binary.LittleEndian.Uint16(entry[8:])
		}
		segments = append(segments, s)
		return nil
	})
	return segments, err
}

// indexer turns chunks into segments. Several work at once, each on its own.
type indexer struct {
	conn    *sql.Conn
	builder textindex.Builder
	docs    []doc
}

func (x *indexer) run(ctx context.Context, chunks <-chan chunk) error {
	for c := range chunks {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := x.add(c); err != nil {
			return err
		}
	}
	return x.flush()
}

func (x *indexer) add(c chunk) error {
	if c.from == 0 {
		for row, lines := range marginRows(c.table) {
			for _, l := range lines {
				for _, cell := range l.Cells {
					x.builder.Add(cell.Value.String())
				}
			}
			if err := x.end(doc{uint32(c.id), uint32(row), true}); err != nil {
				return err
			}
		}
	}
	var row sheet.Row
	for i := c.from; i < c.to; i++ {
		row = c.table.Row(i, row.Values)
		for _, v := range row.Values {
			if v.Kind != sheet.Empty {
				x.builder.Add(v.String())
			}
		}
		if err := x.end(doc{uint32(c.id), uint32(row.Number), false}); err != nil {
			return err
		}
	}
	return nil
}

func (x *indexer) end(d doc) error {
	if x.docs = append(x.docs, d); x.builder.EndDocument() {
		return x.flush()
	}
	return nil
}

func (x *indexer) flush() error {
	if len(x.docs) == 0 {
		return nil
	}
	ctx := context.Background()
	s := x.builder.Build()
	result, err := x.conn.ExecContext(ctx, "INSERT INTO sluice_segments VALUES (NULL, ?, ?)", len(s.Blocks), encodeDocs(x.docs, s.Lengths))
	if x.docs = x.docs[:0]; err != nil {
		return err
	}
	id, err := result.LastInsertId()
	if err != nil {
		return err
	}
	insert, err := x.conn.PrepareContext(ctx, "INSERT INTO sluice_blocks VALUES (?, ?)")
	if err != nil {
		return err
	}
	defer insert.Close()
	for i, block := range s.Blocks {
		if _, err := insert.Exec(blockID(id, i), block); err != nil {
			return err
		}
	}
	return nil
}

// salvage takes apart the segments that have rows of dropped tables, and the
// small ones, which would otherwise pile up. It keeps the rows that remain.
func (x *indexer) salvage(ctx context.Context, p plan) error {
	const smallSegment = 4096
	dropped := map[uint32]bool{}
	for _, f := range p.drop {
		for _, t := range f.tables {
			dropped[uint32(t.id)] = true
		}
	}
	isDropped := func(d doc) bool { return dropped[d.table] }
	segments, err := readSegments(ctx, p.base.db)
	if err != nil {
		return err
	}
	for _, s := range segments {
		if len(s.docs) >= smallSegment && !slices.ContainsFunc(s.docs, isDropped) {
			continue
		}
		where := fmt.Sprintf("FROM sluice_blocks WHERE id >= %d AND id < %d", blockID(s.id, 0), blockID(s.id+1, 0))
		if _, err := x.conn.ExecContext(context.Background(), "DELETE "+where+"; DELETE FROM sluice_segments WHERE id = ?", s.id); err != nil {
			return err
		}
		keep := make([]bool, len(s.docs))
		for i, d := range s.docs {
			keep[i] = !isDropped(d)
		}
		if !slices.Contains(keep, true) {
			continue
		}
		old := textindex.Segment{Lengths: s.lengths}
		err := forEachRow(ctx, p.base.db, "SELECT data "+where, func(block *blockRow) error {
			old.Blocks = append(old.Blocks, block.Data)
			return nil
		})
		kept := slices.DeleteFunc(s.docs, isDropped)
		if err == nil && !x.builder.Fits(len(kept)) {
			err = x.flush()
		}
		if err != nil {
			return err
		}
		x.builder.Merge(old, keep)
		if x.docs = append(x.docs, kept...); !x.builder.Fits(0) {
			if err := x.flush(); err != nil {
				return err
			}
		}
	}
	return nil
}
