package sqlx_test

import (
	"encoding/json"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/sqlx"
	"github.com/sluice/sluice/tool"
)

func TestReturnedRowsLeaveRoomForEveryStatement(t *testing.T) {
	f := newFixture(t, sqliteEngine)
	f.createLog()
	f = f.reopen(f.settings, sqlx.Options{MaxResultChars: 1000})
	for _, first := range []string{
		"INSERT INTO log SELECT n FROM " + series(3) + " RETURNING n, n",
		"INSERT INTO log VALUES (1) RETURNING hex(zeroblob(5000)), hex(zeroblob(5000))",
	} {
		text := f.text("sql_exec", string(sqlArgs(first+"; SELECT * FROM log; DELETE FROM log WHERE n = 1")))
		var got struct {
			Truncated  bool
			Statements []struct {
				Changes  int
				Returned struct {
					Rows     [][]json.RawMessage
					RowCount int
				}
			}
		}
		require.NoError(t, json.Unmarshal([]byte(text), &got))
		assert.LessOrEqual(t, utf8.RuneCountInString(text), 1000)
		assert.True(t, got.Truncated)
		assert.Contains(t, text, "Do not repeat the write")
		require.Len(t, got.Statements, 3)
		assert.Equal(t, 1, got.Statements[2].Changes)
		returned := got.Statements[0].Returned
		require.Len(t, returned.Rows, returned.RowCount)
		assert.Len(t, returned.Rows[returned.RowCount-1], 2)
	}
}

func TestALongErrorStillGivesTheOutcome(t *testing.T) {
	f := newFixture(t, sqliteEngine)
	f.createLog()
	for _, chars := range []int{1000, 50_000} {
		f := f.reopen(f.settings, sqlx.Options{MaxResultChars: chars})
		text, failed := tool.Render(f.run("sql_exec", "INSERT INTO log VALUES (1); VACUUM; SELECT json_extract('{}', hex(zeroblob(50000)))"))
		require.True(t, failed)
		assert.Contains(t, text, "…[clipped]. Applied and committed: statements 1 to 2.")
		assert.LessOrEqual(t, utf8.RuneCountInString(text), chars)
	}
}
