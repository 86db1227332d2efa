package mcptool_test

import (
	"context"
	"fmt"
	"log"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sluice/sluice/guard"
	"github.com/sluice/sluice/tool"
	"github.com/sluice/sluice/tool/mcptool"
)

func Example() {
	type order struct {
		ID int `json:"id"`
	}
	refund := tool.New(tool.Schema{Name: "refund", Description: "Refunds an order."},
		func(_ context.Context, in order) (string, error) { return fmt.Sprint("refunded ", in.ID), nil })

	server := mcp.NewServer(&mcp.Implementation{Name: "shop"}, nil)
	if err := mcptool.Add(server, tool.Set{refund}.With(guard.Approval()), nil); err != nil {
		log.Fatal(err)
	}

	// A real server would now call mcptool.Serve(ctx, server, os.Stdin, os.Stdout).
	ctx := context.Background()
	near, far := mcp.NewInMemoryTransports()
	if _, err := server.Connect(ctx, far, nil); err != nil {
		log.Fatal(err)
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "agent"}, &mcp.ClientOptions{
		ElicitationHandler: func(_ context.Context, req *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			fmt.Println(req.Params.Message)
			return &mcp.ElicitResult{Action: "accept"}, nil
		},
	}).Connect(ctx, near, nil)
	if err != nil {
		log.Fatal(err)
	}
	result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: "refund", Arguments: order{ID: 42}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Content[0].(*mcp.TextContent).Text)
	_ = session.Close()
	// Output:
	// refund wants to run:
	// Arguments:
	//   | {"id":42}
	// Accept to run it once.
	// {"result":"refunded 42"}
}
