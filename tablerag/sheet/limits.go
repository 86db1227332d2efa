package sheet

import (
	"context"
	"errors"
	"fmt"
)

// Limits of one file. They are far above real use, and keep a file that is
// small on disk from being endless in memory.
const (
	maxFileBytes = 1 << 30
	// maxExpandedBytes bounds a workbook's XML. Above plainBytes, that may be at
	// most maxRatio times the size of the file.
	maxExpandedBytes     = 4 << 30
	plainBytes, maxRatio = 64 << 20, 200
	// maxTextBytes bounds the text of all cells, which may share it in the file.
	maxTextBytes = 1 << 30
	// maxValueBytes bounds the text of one row, and one XML tag.
	maxValueBytes = 16 << 20
	maxCells      = 100_000_000
	// maxPlaces bounds the rows times the columns of all tables, blanks included.
	maxPlaces = 400_000_000
	maxTables = 10_000

	maxColumns      = 16_384
	maxWorkbookRows = 1_048_576
	maxTextRows     = 50_000_000
)

// ErrTooLarge is in the chain of the error for a file that is past a limit.
var ErrTooLarge = errors.New("the file is too large")

func tooLarge(format string, limit int64) error {
	return fmt.Errorf("%w: "+format, ErrTooLarge, limit)
}

// budget is what a file has used of its limits.
type budget struct {
	ctx                         context.Context
	cells, text, places, tables int64
}

// check returns an error once a limit is passed or the context has ended.
func (b *budget) check() error {
	switch {
	case b.cells > maxCells:
		return tooLarge("it has more than %d cells", maxCells)
	case b.text > maxTextBytes:
		return tooLarge("its cells hold more than %d GiB of text", maxTextBytes>>30)
	case b.places > maxPlaces:
		return tooLarge("its tables span more than %d cells", maxPlaces)
	case b.tables > maxTables:
		return tooLarge("it has more than %d tables", maxTables)
	}
	return b.ctx.Err()
}

func checkRow(l line) error {
	size := 0
	for _, c := range l.cells {
		if size += int(c.size); size > maxValueBytes {
			return tooLarge("a row has more than %d MiB of text", maxValueBytes>>20)
		}
	}
	return nil
}
