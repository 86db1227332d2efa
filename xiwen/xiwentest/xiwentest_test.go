package xiwentest_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/sqlx"
	"github.com/sluice/sluice/sqlx/sqlite"
	"github.com/sluice/sluice/xiwen"
	"github.com/sluice/sluice/xiwen/remote"
	"github.com/sluice/sluice/xiwen/semantic"
	"github.com/sluice/sluice/xiwen/server"
	"github.com/sluice/sluice/xiwen/xiwentest"
)

func embedded(t *testing.T) *semantic.Engine {
	db, err := sqlite.Open(sqlx.Settings{})
	require.NoError(t, err)
	t.Cleanup(func() { _ = db.Close() })
	tools, err := sqlx.Tools(db, &sqlx.Options{SkipApproval: true})
	require.NoError(t, err)
	args, _ := json.Marshal(map[string]string{"sql": xiwentest.Data})
	_, err = tools.Invoke(t.Context(), "sql_exec", args)
	require.NoError(t, err)
	layer, err := semantic.ParseLayer([]byte(xiwentest.Layer))
	require.NoError(t, err)
	engine, err := semantic.New(layer, tools, nil)
	require.NoError(t, err)
	t.Cleanup(func() { _ = engine.Close() })
	return engine
}

func TestEmbedded(t *testing.T) { xiwentest.Run(t, embedded(t)) }

func TestRemote(t *testing.T) {
	handler, err := server.New(embedded(t), nil)
	require.NoError(t, err)
	service := httptest.NewServer(handler)
	defer service.Close()
	p, err := remote.New(&remote.Options{BaseURL: service.URL})
	require.NoError(t, err)
	xiwentest.Run(t, p)
}

// careless gets everything wrong.
type careless struct{}

func (careless) Ask(context.Context, string, func(xiwen.Step)) (xiwen.Answer, error) {
	return xiwen.Answer{SQL: "S", Rows: []json.RawMessage{[]byte(`{"n":30,"r":"华东"}`), []byte(`{"n":12,"r":"华南"}`)}}, nil
}
func (careless) Health(context.Context) (xiwen.Health, error) { return xiwen.Health{}, nil }
func (careless) Recall(context.Context, xiwen.Recall) (xiwen.Context, error) {
	return xiwen.Context{}, nil
}

func (careless) Metrics(context.Context, xiwen.MetricQuery) (xiwen.Answer, error) {
	return xiwen.Answer{}, nil
}

func TestEveryRuleCanFail(t *testing.T) {
	err := xiwentest.Check(t.Context(), careless{})
	for _, rule := range []string{"report that", "answer with", "decline", "leave the data", "fail once", "recall", "compute", "refuse"} {
		assert.ErrorContains(t, err, "a provider must "+rule)
	}
}

// eager is a provider that gives one table, whatever it is asked.
type eager struct{}

func (eager) Ask(ctx context.Context, _ string, _ func(xiwen.Step)) (xiwen.Answer, error) {
	rows := []json.RawMessage{[]byte(`{"region":"华东","revenue":30}`), []byte(`{"region":"华南","revenue":12}`)}
	return xiwen.Answer{SQL: "SELECT region, revenue FROM report", Rows: rows}, ctx.Err()
}

func (eager) Health(context.Context) (xiwen.Health, error) { return xiwen.Health{OK: true}, nil }

func ExampleCheck() {
	fmt.Printf("%.72s\n", xiwentest.Check(context.Background(), eager{}))
	// Output: a provider must decline what the layer lacks, with a message and no rows
}
