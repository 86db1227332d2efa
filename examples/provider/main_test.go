package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/maxcompute/maxcomputetest"
)

func TestGatewayConforms(t *testing.T) {
	gateway, stop, err := startSimulation()
	require.NoError(t, err)
	defer stop()
	maxcomputetest.Run(t, gateway)
}

func Example() {
	main()
	// Output:
	// {"jobId":"simulated000001","status":"success","scannedBytes":10737418200,"totalRows":2,"columns":["region","n"],"rows":[["east",50],["west",50]],"rowCount":2,"truncated":false}
	// {"error":{"code":"too_costly","message":"the call did not run: it would scan about 30.00 GiB, over the limit of 10.00 GiB","hint":"Filter on partition columns and select fewer columns; LIMIT does not reduce the scan. sluice_orders is partitioned by dt, region. The limit is 10 GB a query, and only the user can change it."}}
}
