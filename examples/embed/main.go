// Embed is the smallest host: it turns a connection string into safe tools, and
// makes the calls that a model might.
//
//	go run ./examples/embed [SQLITE-FILE]
//
// For a server, use postgres.Open or mysql.Open and its URL.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"

	"github.com/sluice/sluice/sqlx"
	"github.com/sluice/sluice/sqlx/sqlite"
	"github.com/sluice/sluice/tool"
)

func main() {
	flag.Parse()
	if err := run(context.Background(), flag.Arg(0)); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, url string) error {
	db, err := sqlite.Open(sqlx.Settings{URL: url})
	if err != nil {
		return err
	}
	defer db.Close()
	tools, err := sqlx.Tools(db, nil)
	if err != nil {
		return err
	}

	// Give the model each tool's Schema. Pass each call that it makes to Invoke,
	// and send back the text from Render. This host asks nobody for approval, so
	// it cannot write; tools.With(guard.Ask(...)) would change that.
	fmt.Println(tools.Names())
	for _, call := range []struct{ name, args string }{
		{"sql_query", `{"sql":"SELECT count(*) AS tables FROM sqlite_schema WHERE type = 'table'"}`},
		{"sql_exec", `{"sql":"CREATE TABLE notes (text)"}`},
	} {
		text, _ := tool.Render(tools.Invoke(ctx, call.name, []byte(call.args)))
		fmt.Println(text)
	}
	return nil
}
