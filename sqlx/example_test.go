package sqlx_test

import (
	"context"
	"fmt"
	"log"

	"github.com/sluice/sluice/guard"
	"github.com/sluice/sluice/sqlx"
	"github.com/sluice/sluice/sqlx/sqlite"
	"github.com/sluice/sluice/tool"
)

func Example() {
	db, err := sqlite.Open(sqlx.Settings{File: ":memory:"})
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()
	tools, err := sqlx.Tools(db, nil)
	if err != nil {
		log.Panic(err)
	}
	tools = tools.With(guard.Ask(func(_ context.Context, request *guard.Request) (bool, error) {
		fmt.Println(request) // A real host asks its user here.
		return true, nil
	}))

	call := func(name, args string) {
		text, _ := tool.Render(tools.Invoke(context.Background(), name, []byte(args)))
		fmt.Println(text)
	}
	call("sql_exec", `{"sql": "CREATE TABLE ids AS SELECT 9007199254740993 AS id"}`)
	call("sql_query", `{"sql": "SELECT id FROM ids WHERE id > ?", "params": [7]}`)
	// Output:
	// sql_exec wants to run on "default":
	// Statement 1 of 1:
	//   | CREATE TABLE ids AS SELECT 9007199254740993 AS id
	// {"connection":"default","changes":0,"statements":[{"verb":"CREATE TABLE","changes":0}]}
	// {"connection":"default","columns":["id"],"rows":[["9007199254740993"]],"rowCount":1,"truncated":false}
}

func ExampleRowWriter() {
	w := sqlx.NewRowWriter(context.Background())
	w.Columns([]string{"id", "price", "tags"})
	w.Cell(sqlx.Integer, []byte("7"))
	w.Cell(sqlx.Text, []byte("19.90"))
	w.BeginArray()
	w.Cell(sqlx.Binary, []byte{0xca, 0xfe})
	w.Cell(sqlx.Binary, nil)
	w.EndArray()
	w.EndRow()
	fmt.Println(w.Result())
	// Output: {"columns":["id","price","tags"],"rows":[[7,"19.90",["0xcafe",null]]],"rowCount":1,"truncated":false} <nil>
}
