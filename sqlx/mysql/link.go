package mysql

import (
	"context"
	"database/sql/driver"
	"fmt"
	"math"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sluice/sluice/internal/dbsql"
	"github.com/sluice/sluice/sqlx"
)

// link is a connection, with the session variables that it came with and those
// that we have changed.
type link struct {
	dbsql.Conn
	// socket is nil unless the connection is in our own pool for reads.
	socket net.Conn
	identity
	database, version string
	mariaDB           bool
	// readOnlyVariable is empty if the server has no read-only mode.
	readOnlyVariable string
	// collation is the one that the session must have.
	collation string
	found     map[string]string
	changed   map[string]string
	// rows and seconds are the limits in force, to skip setting them again.
	rows, seconds int64
	// hasResponded says that the server has sent a result in the current call.
	hasResponded bool
}

// identity tells a session from any other, also behind a load balancer.
type identity struct {
	id     int64
	server string
}

const identitySQL = "SELECT CONNECTION_ID(), CONCAT(@@hostname, ':', @@port), DATABASE(), VERSION() LIMIT 1"

// Each server has only one of each pair, or treats them as one.
const variablesSQL = `SHOW SESSION VARIABLES WHERE Variable_name IN ('transaction_read_only', 'tx_read_only',
  'max_execution_time', 'max_statement_time', 'sql_select_limit', 'autocommit', 'group_concat_max_len',
  'information_schema_stats_expiry', 'character_set_client', 'character_set_results', 'collation_connection', 'collation_server')`

func (p *Provider) newLink(ctx context.Context, c dbsql.Conn) (*link, error) {
	l := &link{Conn: c, found: map[string]string{}, changed: map[string]string{}}
	err := dbsql.Each(ctx, c, identitySQL, nil, func(r dbsql.Row) {
		l.identity, l.database, l.version = identity{r.Int(0), r.Text(1)}, r.Text(2), r.Text(3)
	})
	if err == nil {
		err = dbsql.Each(ctx, c, variablesSQL, nil, func(r dbsql.Row) { l.found[r.Text(0)] = r.Text(1) })
	}
	l.mariaDB = strings.Contains(l.version, "MariaDB")
	for _, name := range []string{"tx_read_only", "transaction_read_only"} {
		// TiDB rejects both variables or, with tidb_enable_noop_functions, ignores them.
		if l.found[name] != "" && !strings.Contains(l.version, "TiDB") {
			l.readOnlyVariable = name
		}
	}
	// The literals in a view have the collation of the session that created it, which is
	// likeliest to be the server's. Comparing them with those of another is an error.
	candidates := []string{l.found["collation_connection"], "utf8mb4_general_ci"}
	if p.usesServerCollation {
		candidates = slices.Insert(candidates, 0, l.found["collation_server"])
	}
	l.collation = candidates[slices.IndexFunc(candidates, func(name string) bool { return strings.HasPrefix(name, "utf8mb4") })]
	return l, err
}

// asFound stands for the row limit that a session came with.
const asFound = -1

// configure sets up the session for a call that reads up to rows rows, or for
// a script if rows is 0.
func (l *link) configure(ctx context.Context, rows int64) error {
	// The server's own timeout is past the deadline: it is for when KILL never arrives.
	var seconds int64
	if deadline, ok := ctx.Deadline(); ok {
		seconds = min(int64(max(time.Until(deadline), 0).Round(time.Second)/time.Second)+2, math.MaxInt32/1000)
	}
	if rows != 0 && rows == l.rows && seconds == l.seconds {
		return nil
	}
	want := map[string]string{
		"autocommit": "ON", "character_set_client": "utf8mb4", "character_set_results": "utf8mb4", "collation_connection": l.collation,
		"group_concat_max_len":            strconv.Itoa(sqlx.MaxValueBytes), // by default it cuts values, with only a warning
		"information_schema_stats_expiry": "0",
		"max_execution_time":              l.timeout("max_execution_time", seconds*1000),
		"max_statement_time":              l.timeout("max_statement_time", seconds),
	}
	if rows != 0 {
		want[l.readOnlyVariable], want["sql_select_limit"] = "ON", strconv.FormatInt(rows, 10)
	}
	if rows == asFound {
		want["sql_select_limit"] = l.found["sql_select_limit"]
	}
	l.rows, l.seconds = rows, seconds
	return l.set(ctx, want)
}

// timeout never raises a limit that the session came with.
func (l *link) timeout(name string, limit int64) string {
	if found, _ := strconv.ParseFloat(l.found[name], 64); limit == 0 || found > 0 && found < float64(limit) {
		return l.found[name]
	}
	return strconv.FormatInt(limit, 10)
}

// set gives the variables that the server has their values, in one statement.
func (l *link) set(ctx context.Context, values map[string]string) error {
	var assignments []string
	for name, value := range values {
		current, changed := l.changed[name]
		found, exists := l.found[name]
		if !changed {
			current = found
		}
		if !exists || current == value {
			continue
		}
		if l.changed[name] = value; value == "" {
			value = "NULL"
		}
		// Each value is ours or the server's own: a number, ON, OFF, or a character set.
		assignments = append(assignments, fmt.Sprintf("SESSION %s = %s", name, value))
	}
	if len(assignments) == 0 {
		return nil
	}
	return dbsql.Exec(ctx, l, "SET "+strings.Join(assignments, ", "))
}

// tidyTime limits the work on a connection after its call has ended.
const tidyTime = time.Second

// restore puts a borrowed connection back as it was, and reports whether it could.
func (l *link) restore() bool {
	ctx, cancel := context.WithTimeout(context.Background(), tidyTime)
	defer cancel()
	return dbsql.Exec(ctx, l, "ROLLBACK AND NO CHAIN NO RELEASE") == nil && l.set(ctx, l.found) == nil
}

// alive reports whether the driver can still use the connection.
func (l *link) alive() bool {
	validator, ok := l.Conn.(driver.Validator)
	return ok && validator.IsValid()
}

// kill ends a session that we have closed, whose statement would otherwise run on.
func (p *Provider) kill(target identity) {
	ctx, cancel := context.WithTimeout(context.Background(), tidyTime)
	defer cancel()
	// On any failure, the server's own timeout is the fallback.
	_ = dbsql.With(ctx, p.others, func(c dbsql.Conn) (bool, error) {
		var here identity
		err := dbsql.Each(ctx, c, identitySQL, nil, func(r dbsql.Row) { here = identity{r.Int(0), r.Text(1)} })
		if err == nil && here.server == target.server && here.id != target.id {
			err = dbsql.Exec(ctx, c, "KILL CONNECTION "+strconv.FormatInt(target.id, 10))
		}
		return ctx.Err() == nil, err
	})
}
