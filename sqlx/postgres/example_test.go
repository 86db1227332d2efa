package postgres_test

import (
	"fmt"
	"log"

	"github.com/sluice/sluice/sqlx"
	"github.com/sluice/sluice/sqlx/postgres"
)

func Example() {
	// The password comes from DSH_SQL_PASSWORD_DEFAULT. Nothing connects until a tool is called.
	db, err := postgres.Open(sqlx.Settings{URL: "postgres://agent@db.example/shop", TLS: "verify"})
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()
	tools, err := sqlx.Tools(db, &sqlx.Options{ReadOnly: true})
	fmt.Println(tools.Names(), err)
	// Output: [sql_list sql_query sql_schema sql_stats sql_health] <nil>
}
