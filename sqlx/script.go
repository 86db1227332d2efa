package sqlx

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sluice/sluice/internal/sqltext"
	"github.com/sluice/sluice/tool"
)

// script is the statements of one call to sql_exec, ready to run.
type script struct {
	steps []step
	// total counts the statements as written, with any BEGIN and COMMIT.
	total int
	// stateful says that a step may leave state on its connection.
	stateful bool
}

type step struct {
	Statement
	// number is the statement's place in the script as written, from 1.
	number int
	// standalone says that the engine cannot run it inside a transaction.
	standalone bool
	// uncounted says that it may change rows that the engine does not count.
	uncounted bool
}

// plan splits sql and gives each statement its parameters.
func plan(dialect *sqltext.Dialect, sql string, params []Param) (script, error) {
	statements, err := dialect.Split(sql)
	if refusal, ok := errors.AsType[*sqltext.Refusal](err); ok {
		return script{}, &tool.Error{Code: tool.Denied, Message: refusal.Error(), Hint: refusal.Hint}
	} else if err != nil {
		return script{}, err
	}
	if err := checkControl(statements); err != nil {
		return script{}, err
	}
	if err := checkParamCount(statements, len(params)); err != nil {
		return script{}, err
	}
	s := script{total: len(statements)}
	for i, statement := range statements {
		if statement.Kind == sqltext.Begin || statement.Kind == sqltext.Commit {
			continue
		}
		own := slots(statement, params)
		s.steps = append(s.steps, step{Statement{statement.Text, statement.Verb, own}, i + 1, statement.Kind == sqltext.Standalone, statement.Uncounted})
		s.stateful = s.stateful || mayLeaveState(dialect, statement)
	}
	if len(s.steps) == 0 {
		return script{}, &tool.Error{Code: tool.InvalidArgument, Message: "the script has no statement to run"}
	}
	return s, nil
}

// slots picks a statement's own parameters, in the order of its bind slots.
func slots(statement sqltext.Statement, params []Param) []Param {
	own := make([]Param, len(statement.Params))
	for slot, index := range statement.Params {
		if own[slot].Kind = Unused; index >= 0 {
			own[slot] = params[index]
		}
	}
	return own
}

// checkControl allows one BEGIN with its COMMIT, which ask for what a script
// gets anyway. Anything else would decide what is kept behind our back.
func checkControl(statements []sqltext.Statement) error {
	refuse := func(i int, reason string) error {
		return &tool.Error{
			Code:    tool.Denied,
			Message: fmt.Sprintf("nothing ran, because statement %d (%s) %s", i+1, statements[i].Verb, reason),
			Hint:    "A script already runs as one transaction, which ends with the call. Leave transaction control out, and make one call for each transaction.",
		}
	}
	begin, committed := -1, false
	for i, s := range statements {
		switch {
		case s.Kind == sqltext.Begin && begin < 0:
			begin = i
		case s.Kind == sqltext.Commit && begin >= 0 && !committed:
			committed = true
		case s.Kind == sqltext.Begin, s.Kind == sqltext.Commit, s.Kind == sqltext.Control:
			return refuse(i, "controls the transaction")
		}
	}
	if begin >= 0 && !committed {
		return refuse(begin, "has no COMMIT")
	}
	return nil
}

func checkParamCount(statements []sqltext.Statement, given int) error {
	wanted := 0
	for _, s := range statements {
		if len(s.Params) > 0 {
			wanted = max(wanted, slices.Max(s.Params)+1)
		}
	}
	if wanted == given {
		return nil
	}
	return &tool.Error{
		Code:    tool.InvalidArgument,
		Message: fmt.Sprintf("the SQL has %d placeholders, but params has %d values", wanted, given),
		Hint:    "Placeholders are $1, $2 on postgres, and ? on mysql and sqlite. They count through a whole script.",
	}
}

// mayLeaveState errs towards yes, which only costs a new connection.
func mayLeaveState(dialect *sqltext.Dialect, s sqltext.Statement) bool {
	if s.Session || dialect == sqltext.SQLite {
		return s.Session
	}
	verb, _, _ := strings.Cut(s.Verb, " ")
	switch verb {
	case "INSERT", "UPDATE", "DELETE", "REPLACE", "MERGE", "CREATE", "ALTER", "DROP", "TRUNCATE", "COMMENT":
	default:
		return true
	}
	for name := range dialect.Names(s.Text) {
		if dialect.RefusesFunction(name) {
			return true
		}
	}
	return dialect == sqltext.MySQL && strings.Contains(s.Text, ":=")
}

// notes warns whoever approves a script that it cannot be undone as a whole.
func (s script) notes() []string {
	var numbers []string
	for _, step := range s.steps {
		if step.standalone {
			numbers = append(numbers, strconv.Itoa(step.number))
		}
	}
	if len(numbers) == 0 || len(s.steps) == 1 {
		return nil
	}
	return []string{"This script is not one transaction. The engine commits at statement " + strings.Join(numbers, ", ") +
		", so a failure leaves earlier changes in place."}
}
