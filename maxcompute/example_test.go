package maxcompute_test

import (
	"context"
	"fmt"
	"log"

	"github.com/sluice/sluice/maxcompute"
	"github.com/sluice/sluice/maxcompute/maxcomputetest"
	"github.com/sluice/sluice/tool"
)

func ExampleTools() {
	// On a real warehouse, the provider comes from maxc.New.
	provider, err := maxcomputetest.New(nil, maxcomputetest.Fixture()...)
	if err != nil {
		log.Fatal(err)
	}
	defer provider.Close()
	tools, err := maxcompute.Tools(provider, &maxcompute.Options{MaxScanGB: 20, TotalScanGB: 100})
	if err != nil {
		log.Panic(err)
	}

	ctx, args := context.Background(), []byte(`{"sql":"SELECT COUNT(*) AS n FROM sluice_orders WHERE dt = '20260819'"}`)
	fmt.Println(tool.Render(tools.Invoke(ctx, "mc_explain_sql", args)))
	fmt.Println(tool.Render(tools.Invoke(ctx, "mc_run_sql", args)))
	// Output:
	// {"estimatedBytes":10737418200,"estimatedGB":10,"limitGB":20,"budgetLeftGB":100,"wouldPass":true} false
	// {"jobId":"simulated000001","status":"success","scannedBytes":10737418200,"totalRows":1,"columns":["n"],"rows":[[100]],"rowCount":1,"truncated":false} false
}
