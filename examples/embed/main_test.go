package main

import (
	"context"
	"log"
)

func Example() {
	if err := run(context.Background(), ":memory:"); err != nil {
		log.Fatal(err)
	}
	// Output:
	// [sql_list sql_query sql_exec sql_schema sql_stats sql_health]
	// {"connection":"default","columns":["tables"],"rows":[[0]],"rowCount":1,"truncated":false}
	// {"error":{"code":"needs_approval","message":"nothing ran, because nobody has approved this call.\nsql_exec wants to run on \"default\":\nStatement 1 of 1:\n  | CREATE TABLE notes (text)","hint":"Only a person can approve it, and this host has not asked one. Tell the user what you wanted to run."}}
}
