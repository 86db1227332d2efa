package sqlite_test

import (
	"context"
	"fmt"
	"log"

	"github.com/sluice/sluice/sqlx"
	"github.com/sluice/sluice/sqlx/sqlite"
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
	fmt.Println(tools.Invoke(context.Background(), "sql_query", []byte(`{"sql": "SELECT 6 * 7 AS answer"}`)))
	// Output: {"connection":"default","columns":["answer"],"rows":[[42]],"rowCount":1,"truncated":false} <nil>
}
