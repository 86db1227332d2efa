package tool_test

import (
	"context"
	"fmt"
	"log/slog"
	"os"

	"github.com/sluice/sluice/tool"
)

func Example() {
	type args struct {
		SKU string `json:"sku" jsonschema:"the product's code"`
	}
	type stock struct {
		Units int `json:"units"`
	}
	tools := tool.Set{tool.New(
		tool.Schema{Name: "stock", Description: "Counts the units of a product.", Effect: tool.Read},
		func(context.Context, args) (stock, error) { return stock{Units: 12}, nil },
	)}

	for _, written := range []string{`{"sku":"A-1"}`, `{"product":"A-1"}`} {
		text, _ := tool.Render(tools.Invoke(context.Background(), "stock", []byte(written)))
		fmt.Println(text)
	}
	// Output:
	// {"units":12}
	// {"error":{"code":"invalid_argument","message":"unknown argument \"product\"","hint":"The arguments are: sku."}}
}

func ExampleIntercept() {
	logged := tool.Intercept(func(ctx context.Context, call tool.Call) (tool.Result, error) {
		fmt.Printf("%s (%s) %s\n", call.Tool, call.Effect, call.Args)
		return call.Run(ctx)
	})
	ping := tool.New(tool.Schema{Name: "ping", Effect: tool.Read},
		func(context.Context, struct{}) (string, error) { return "pong", nil })

	fmt.Println(tool.Wrap(ping, logged).Invoke(context.Background(), nil))
	// Output:
	// ping (read) {}
	// {"result":"pong"} <nil>
}

func ExampleAudit() {
	logger := slog.New(slog.NewTextHandler(os.Stdout, &slog.HandlerOptions{ReplaceAttr: withoutTimes}))
	tools := shop.With(tool.Audit(logger, nil))
	_, _ = tools.Invoke(context.Background(), "read", []byte(`{"sql":"DELETE FROM orders"}`))
	// Output: level=WARN msg="tool call" tool=read target=shop sql="DELETE FROM orders" decision=refused error=denied
}
