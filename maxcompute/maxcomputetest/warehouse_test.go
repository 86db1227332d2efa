package maxcomputetest_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/sluice/sluice/maxcompute"
	"github.com/sluice/sluice/maxcompute/maxcomputetest"
	"github.com/sluice/sluice/tool"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func open(t *testing.T) *maxcomputetest.Warehouse {
	t.Helper()
	w, err := maxcomputetest.New(nil, maxcomputetest.Fixture()...)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, w.Close()) })
	return w
}

func TestWarehouseConforms(t *testing.T) { maxcomputetest.Run(t, open(t)) }

func TestEstimatePrunesPartitions(t *testing.T) {
	const row = (30 << 30) / 300
	w := open(t)
	for sql, rows := range map[string]int64{
		"SELECT * FROM sluice_orders LIMIT 1":                                                                           300,
		"SELECT * FROM sluice_orders WHERE id = 1":                                                                      300,
		"SELECT * FROM sluice_orders WHERE dt = '20260819' OR id = 1":                                                   300,
		"SELECT * FROM odps_demo.default.sluice_orders WHERE id = 1 AND dt = MAX_PT('odps_demo.sluice_orders')":         100,
		"SELECT 1 FROM sluice_orders o WHERE (o.dt BETWEEN \"20260818\" AND '20260819' AND id > 0) AND region = 'east'": 100,
		"WITH a AS (SELECT * FROM sluice_orders WHERE dt IN ('20260817')) SELECT * FROM a, `sluice_orders` AS b":        400,
		"SELECT id FROM sluice_orders WHERE dt = '1' UNION ALL SELECT id FROM sluice_orders WHERE region = 'west'":      150,
		"EXPLAIN SELECT * FROM sluice_orders":                                                                           0,
	} {
		e, err := w.Estimate(t.Context(), maxcompute.Query{SQL: sql})
		require.NoError(t, err, sql)
		assert.Equal(t, maxcompute.Estimate{Bytes: rows * row, Known: true}, e, sql)
	}
}

func TestWarehouseReadsMaxComputeSQL(t *testing.T) {
	tools, err := maxcompute.Tools(open(t), nil)
	require.NoError(t, err)
	for sql, want := range map[string]string{
		`SELECT 'it\\'s' \"a\\\\b\", 'x''y', 1 / 2, NVL(NULL, 2), CAST(3 AS STRING), NULL <=> NULL`:                                        `["it'sa\\b","xy",0.5,2,"3",1]`,
		`SELECT DATEADD(DATE'2024-03-31', -1, 'mm'), TO_CHAR(DATETRUNC('2026-08-20', 'q'), 'yyyy-mm-dd'), YEAR(NULL), WEEKDAY('20260820')`: `["2024-02-29 00:00:00","2026-07-01",null,3]`,
		`SHOW TABLES`:                   `["sluice_external"]`,
		`SHOW PARTITIONS sluice_orders`: `["dt='20260817',region='east'"]`,
		`DESC odps_demo.sluice_orders`:  `["id","BIGINT","订单号"]`,
	} {
		result, err := tools.Invoke(t.Context(), "mc_run_sql", []byte(`{"sql":"`+sql+`"}`))
		require.NoError(t, err, sql)
		assert.Equal(t, want, string(result.Rows[0]), sql)
	}
}

func TestNewNamesABadTable(t *testing.T) {
	_, err := maxcomputetest.New(nil, maxcomputetest.Table{Name: "t", Columns: []maxcompute.Column{{Name: "a", Type: "STRING"}}, Rows: [][]any{{1, 2}}})
	assert.EqualError(t, err, "table t: row 1 has 2 values for 1 columns")
}

// careless makes the mistakes that cost most.
type careless struct{ maxcompute.Provider }

func (c careless) Estimate(ctx context.Context, q maxcompute.Query) (maxcompute.Estimate, error) {
	e, err := c.Provider.Estimate(ctx, q)
	e.Known = true
	return e, err
}

func (c careless) Submit(ctx context.Context, q maxcompute.Query) (maxcompute.Job, error) {
	q.Write = true
	return c.Provider.Submit(ctx, q)
}

func (c careless) Result(ctx context.Context, r maxcompute.ResultRequest) (maxcompute.Page, error) {
	page, err := c.Provider.Result(ctx, r)
	page.More = false
	if page.Job.State == maxcompute.Failure {
		return page, tool.Failed
	}
	return page, err
}

func TestCheckFindsMistakes(t *testing.T) {
	err := maxcomputetest.Check(t.Context(), careless{open(t)}, "paging")
	for _, rule := range []string{"no estimate:", "unmarked write:", "failed job:"} {
		assert.ErrorContains(t, err, rule)
	}
	assert.NotContains(t, err.Error(), "paging:")
	assert.ErrorContains(t, maxcomputetest.Check(t.Context(), careless{open(t)}), "paging: a provider must return each row once")
}
