// Provider shows a fork that reaches MaxCompute through its own HTTP gateway
// instead of maxc.
//
// The part to copy is gateway.go, with the test that runs the conformance suite
// on it. So that the example runs anywhere, service.go simulates the gateway.
package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"log"
	"net/http/httptest"

	"github.com/sluice/sluice/maxcompute"
	"github.com/sluice/sluice/maxcompute/maxcomputetest"
	"github.com/sluice/sluice/tool"
)

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	gateway, stop, err := startSimulation()
	if err != nil {
		return err
	}
	defer stop()

	tools, err := maxcompute.Tools(gateway, nil)
	if err != nil {
		return err
	}
	for _, args := range []string{
		`{"sql":"SELECT region, COUNT(*) AS n FROM sluice_orders WHERE dt = MAX_PT('sluice_orders') GROUP BY region"}`,
		`{"sql":"SELECT * FROM sluice_orders"}`,
	} {
		text, _ := tool.Render(tools.Invoke(ctx, "mc_run_sql", []byte(args)))
		fmt.Println(text)
	}
	return nil
}

// startSimulation serves the conformance suite's tables on a local port.
func startSimulation() (_ Gateway, stop func(), _ error) {
	warehouse, err := maxcomputetest.New(nil, maxcomputetest.Fixture()...)
	if err != nil {
		return Gateway{}, nil, err
	}
	token := rand.Text()
	server := httptest.NewServer(simulate(warehouse, token))
	return Gateway{URL: server.URL, Token: token, Client: server.Client()}, func() {
		server.Close()
		_ = warehouse.Close() // its data is made up
	}, nil
}
