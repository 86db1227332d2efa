package maxc_test

import (
	"context"
	"fmt"
	"log"

	"github.com/sluice/sluice/maxcompute"
	"github.com/sluice/sluice/maxcompute/maxc"
	"github.com/sluice/sluice/tool"
)

// A write is refused before maxc is even started.
func ExampleNew() {
	provider, err := maxc.New(&maxc.Options{Project: "odps_demo"})
	if err != nil {
		log.Fatal(err)
	}
	tools, err := maxcompute.Tools(provider, nil)
	if err != nil {
		log.Fatal(err)
	}
	_, err = tools.Invoke(context.Background(), "mc_run_sql", []byte(`{"sql":"FROM a INSERT OVERWRITE TABLE b SELECT *"}`))
	fmt.Println(tool.AsError(err).Message)
	// Output: INSERT OVERWRITE at line 1, column 8 changes data
}
