package source

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/sluice/sluice/internal/jsonx"
	"github.com/sluice/sluice/xiwen/semantic/internal/dialect"
	"github.com/sluice/sluice/xiwen/semantic/internal/layer"
)

// Limits on the values of one column.
const (
	MaxValues     = 100_000
	maxValueChars = 200
)

// Values returns a column's distinct values in order, leaving out long ones,
// and whether there were more than [MaxValues].
func (s *Source) Values(ctx context.Context, c *layer.Column) (values []string, more bool, err error) {
	rows, err := s.Query(ctx, s.valuesSQL(c, nil, nil))
	if err != nil || len(rows.Rows) == 0 {
		return nil, false, err
	}
	// Unless it is told where to end, each page sorts all the values that are left.
	var ends Rows
	if rows.Truncated && !s.Billed() {
		ends, err = s.Query(ctx, fmt.Sprintf("SELECT v FROM (SELECT v, ROW_NUMBER() OVER (ORDER BY v) AS n FROM (%s) found) numbered WHERE n %% %d = 0 AND n > %[2]d ORDER BY v",
			s.valuesSQL(c, nil, nil), len(rows.Rows)))
	}
	var last, end json.RawMessage
	for err == nil {
		for _, last = range rows.Rows {
			text, _ := textOf(last)
			values = append(values, text)
		}
		switch {
		case len(values) > MaxValues:
			return values[:MaxValues], true, nil
		case !rows.Truncated && end == nil:
			return values, false, nil
		case rows.Truncated && (len(rows.Rows) == 0 || s.Billed() && rows.NextCursor == ""):
			return values, true, nil
		case s.Billed():
			rows, err = s.rows(ctx, "mc_job_result", arguments{JobID: rows.JobID, Cursor: rows.NextCursor})
		default:
			if end = nil; len(ends.Rows) > 0 {
				end, ends.Rows = ends.Rows[0], ends.Rows[1:]
			}
			rows, err = s.Query(ctx, s.valuesSQL(c, last, end))
		}
	}
	return values, false, err
}

// valuesSQL selects the values after one row's and up to another's. Either row may be nil.
func (s *Source) valuesSQL(c *layer.Column, after, end json.RawMessage) string {
	name, length := s.Dialect.Column(c), "LENGTH"
	if s.Dialect == dialect.MySQL {
		length = "CHAR_LENGTH"
	}
	var within string
	if after != nil {
		within = name + " > " + s.literal(after) + " AND "
	}
	if end != nil {
		within += name + " <= " + s.literal(end) + " AND "
	}
	return fmt.Sprintf("SELECT DISTINCT %s AS v FROM %s WHERE %s%s(%s) BETWEEN 1 AND %d ORDER BY v LIMIT %d",
		name, s.Dialect.Table(c.Table), within, length, s.Dialect.Text(name), maxValueChars, MaxValues+1)
}

// textOf returns the only cell of a row, and whether it is a string.
func textOf(row json.RawMessage) (string, bool) {
	cell := row[1 : len(row)-1]
	if text, quoted := jsonx.Unquote(cell); quoted {
		return text, true
	}
	return string(cell), false
}

func (s *Source) literal(row json.RawMessage) string {
	text, quoted := textOf(row)
	if quoted || !dialect.IsNumber(text) {
		return s.Dialect.String(text)
	}
	return text
}
