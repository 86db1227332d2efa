package sqltext

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// Refusal is the error type of CheckRead and Split.
type Refusal struct {
	// Construct names what was refused, such as "FOR UPDATE" or "pg_sleep()".
	Construct string
	// Reason completes a sentence whose subject is the construct.
	Reason string
	// Hint says what to try instead.
	Hint string
	// Line and Column give the construct's place, as [Position] does.
	Line, Column int
}

// Error names the construct, its position and the reason.
func (r *Refusal) Error() string {
	return fmt.Sprintf("%s at line %d, column %d %s", r.Construct, r.Line, r.Column, r.Reason)
}

// Position gives the 1-based line and code-point column of a byte offset.
func Position(sql string, offset int) (line, column int) {
	before := sql[:min(max(offset, 0), len(sql))]
	return 1 + strings.Count(before, "\n"), 1 + utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:])
}

// rule is a ground for refusal.
type rule struct {
	reason, hint string
	// syntax marks text that the engine would reject, so that it does no harm.
	syntax bool
}

// fault is a rule broken at a byte offset.
type fault struct {
	*rule
	construct string
	offset    int
}

func (r *rule) at(offset int, construct string) *fault {
	return &fault{rule: r, construct: construct, offset: offset}
}

func (f *fault) refusal(sql string) *Refusal {
	line, column := Position(sql, f.offset)
	return &Refusal{Construct: shorten(f.construct), Reason: f.reason, Hint: f.hint, Line: line, Column: column}
}

// shorten keeps a huge token out of a message.
func shorten(s string) string {
	const most = 80
	if len(s) > most {
		s = s[:most] + "..."
	}
	return strings.ToValidUTF8(s, "")
}

const (
	hintWrite = "Only reads are allowed here. Send a change to a tool that writes, if there is one."
	hintCall  = "Remove the call. If it is really needed, send it to a tool that writes, if there is one."
)

// Faults of form.
var (
	ruleEmpty     = &rule{"holds no statement", "Send one statement, such as a SELECT.", true}
	ruleUnclosed  = &rule{"is never closed", "Close it. Inside quotes, write the quote character twice.", true}
	ruleUnmatched = &rule{"has no partner", "Balance the parentheses and brackets.", true}
	ruleBackslash = &rule{"stands outside a string", "Client commands are not SQL. Inside a string, write a quote by doubling it.", true}
	ruleNoVerb    = &rule{"does not start a statement", "Start with SELECT, WITH or another word that reads.", true}
	ruleNoEnd     = &rule{"has a body that is never closed", "End each inner statement with a semicolon, and the body with END.", true}
	ruleDelimiter = &rule{"is a command of the mysql client, not SQL", "Remove it and end each statement with a semicolon. BEGIN ... END bodies are kept whole.", true}

	ruleNUL      = &rule{reason: "is not allowed in SQL text", hint: "Remove it, or pass the value as a parameter."}
	ruleTooLong  = &rule{reason: "is over the limit of 1 GiB", hint: "Send less text."}
	ruleTooDeep  = &rule{reason: "is over the limit of 1,000 levels", hint: "Flatten the statement."}
	ruleVersions = &rule{reason: "is over the limit of 8 different versions in one statement", hint: "Write the SQL without versioned comments."}
	ruleSecond   = &rule{reason: "is not allowed, because a read is one statement", hint: "Send each statement in a call of its own."}
	ruleWith     = &rule{reason: "is not followed by a list of named queries", hint: "Write WITH name AS (SELECT ...) SELECT ..."}
	ruleUescape  = &rule{reason: "has an escape character that cannot be checked", hint: "Write the name in plain double quotes."}
)

// Statements and clauses that do more than read.
var (
	ruleNotRead     = &rule{reason: "is not a statement that only reads", hint: "Check the spelling, and start with SELECT, WITH or EXPLAIN."}
	ruleWrites      = &rule{reason: "changes data", hint: hintWrite}
	ruleDefines     = &rule{reason: "changes the schema or rights", hint: hintWrite}
	ruleMaintains   = &rule{reason: "rewrites storage or statistics", hint: hintWrite}
	ruleAdministers = &rule{reason: "acts on the server", hint: hintWrite}
	ruleTransfers   = &rule{reason: "can reach files or load data or code", hint: "Use a SELECT on tables of this database. Its rows come back as the result."}
	ruleRunsCode    = &rule{reason: "runs code that cannot be checked", hint: "Write the query out as a SELECT."}
	ruleTransaction = &rule{reason: "controls the transaction", hint: "Send the query alone. Each read already has its own transaction."}
	ruleSession     = &rule{reason: "leaves state on the connection", hint: "Send one self-contained query, with qualified names and parameters for values."}
	ruleLocks       = &rule{reason: "takes locks", hint: "Read without locking."}
	ruleInto        = &rule{reason: "stores the result in a table, file or variable", hint: "Remove the INTO clause. The rows come back as the result."}
	ruleAssigns     = &rule{reason: "assigns a variable that outlives the query", hint: "Use a window function or a WITH query instead."}
	ruleHint        = &rule{reason: "can lift a limit that is set for this connection", hint: "Remove the hint. Hints that only shape the plan are allowed."}
	rulePragma      = &rule{reason: "is not a pragma that only reads", hint: "Use one that describes, such as table_info(name), or ask for a setting without giving a value."}
)

// Functions that do more than read.
var (
	ruleSequence    = &rule{reason: "moves a sequence", hint: "Select from the sequence or its catalog entry to see its value."}
	ruleDotNextval  = &rule{reason: "moves a sequence in MariaDB's ORACLE mode", hint: "If nextval is a column, name it without its table."}
	ruleNamedLock   = &rule{reason: "takes or releases a lock that outlives the query", hint: hintCall}
	ruleWaits       = &rule{reason: "holds the connection on purpose", hint: "Remove the call."}
	ruleFiles       = &rule{reason: "reaches the server's files", hint: "Read from tables and views instead."}
	ruleSQLText     = &rule{reason: "runs SQL from a string, which cannot be checked", hint: "Send the inner query itself. To pivot, use aggregates with CASE."}
	ruleOutside     = &rule{reason: "reaches outside the database", hint: hintCall}
	ruleSignals     = &rule{reason: "acts on the server or on other connections", hint: hintCall}
	ruleReplication = &rule{reason: "changes replication, backup or log state", hint: hintCall}
	ruleStores      = &rule{reason: "changes stored data or statistics", hint: hintCall}
	ruleSets        = &rule{reason: "changes a setting or other state of the connection", hint: hintCall}
)

// verbRules knows the words that start a statement which is not a read, in any
// dialect. It words refusals; a verb that is missing here is refused too.
var verbRules = newNameSet(map[*rule]string{
	ruleWrites:      "insert update delete merge replace truncate upsert",
	ruleDefines:     "create alter drop rename comment grant revoke deny reassign security refresh",
	ruleMaintains:   "analyze analyse vacuum reindex cluster repack optimize repair check cache",
	ruleAdministers: "checkpoint notify kill flush purge shutdown restart stop change clone binlog backup restore wait",
	ruleTransfers:   "copy load import attach detach install uninstall",
	ruleRunsCode:    "call do execute if case loop while repeat for",
	ruleTransaction: "begin start commit end rollback abort savepoint release xa",
	ruleSession:     "set reset use discard prepare deallocate declare fetch move close listen unlisten handler get signal resignal",
	ruleLocks:       "lock unlock",
})
