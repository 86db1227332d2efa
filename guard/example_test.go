package guard_test

import (
	"context"
	"fmt"

	"github.com/sluice/sluice/guard"
	"github.com/sluice/sluice/tool"
)

// A tool that runs any SQL is held to reading.
func ExampleReadOnly() {
	type args struct {
		Query string `json:"query"`
	}
	runSQL := tool.New(tool.Schema{Name: "run_sql"}, func(context.Context, args) (string, error) { return "ran", nil })
	runSQL = tool.Wrap(runSQL, guard.ReadOnly(), guard.Declare("query", guard.Postgres))

	fmt.Println(runSQL.Invoke(context.Background(), []byte(`{"query":"SELECT 1"}`)))
	_, err := runSQL.Invoke(context.Background(), []byte(`{"query":"WITH d AS (DELETE FROM t) SELECT 1"}`))
	fmt.Println(tool.AsError(err).Code)
	// Output:
	// {"result":"ran"} <nil>
	// denied
}

func ExampleAsk() {
	type args struct {
		Order int `json:"order"`
	}
	refund := tool.New(tool.Schema{Name: "refund"}, func(context.Context, args) (string, error) { return "refunded", nil })
	ask := guard.Ask(func(_ context.Context, request *guard.Request) (bool, error) {
		fmt.Println(request) // a real host waits here for a person
		return true, nil
	})

	fmt.Println(tool.Wrap(refund, ask, guard.Approval()).Invoke(context.Background(), []byte(`{"order":42}`)))
	// Output:
	// refund wants to run:
	// Arguments:
	//   | {"order":42}
	// {"result":"refunded"} <nil>
}
