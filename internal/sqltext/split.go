package sqltext

import "strings"

// Statement is one statement of a script.
type Statement struct {
	// Text is the statement with its comments, but with no terminator and no
	// blank space around it.
	Text string
	// Verb says what it does, in upper case, such as "UPDATE" or "CREATE TABLE".
	// For WITH it is the main statement's verb.
	Verb string
	// Kind says how it relates to transactions.
	Kind Kind
	// Session is true if it leaves state on the connection.
	Session bool
	// Uncounted is true if it may change rows that the engine's count leaves out.
	Uncounted bool
	// Warnings are sentences for the person who approves it.
	Warnings []string
	// Params gives, for each of its bind slots, an index into the parameters of
	// the whole script, or -1 for a slot that it does not use.
	Params []int
}

// Kind says how a statement relates to transactions.
type Kind uint8

// The kinds of statement.
const (
	// Transactional runs inside a transaction. So do SAVEPOINT, RELEASE and
	// ROLLBACK TO.
	Transactional Kind = iota
	// Standalone cannot run inside a transaction, or commits it.
	Standalone
	// Begin is a plain BEGIN or START TRANSACTION.
	Begin
	// Commit is a plain COMMIT or END.
	Commit
	// Control is any other transaction control.
	Control
)

// Split divides a script into statements as the engine does by default, and
// drops the empty ones. A statement that holds others, such as a trigger,
// stays whole. The error is a [*Refusal].
func (d *Dialect) Split(sql string) ([]Statement, error) {
	t := d.newText(sql)
	defer t.release()
	statements, f := t.split()
	if f != nil {
		return nil, f.refusal(sql)
	}
	return statements, nil
}

func (t *text) split() ([]Statement, *fault) {
	if f := checkBytes(t.sql); f != nil {
		return nil, f
	}
	r := t.defaultReading()
	r.script = true
	if f := t.scan(r); f != nil {
		return nil, f
	}
	var (
		statements []Statement
		slots      binder
	)
	for from, start := 0, 0; from <= len(t.tokens); {
		to, f := t.statementEnd(from)
		if f != nil {
			return nil, f
		}
		source := strings.TrimLeft(t.sql[start:t.offset(to)], blanks)
		s := Statement{Text: strings.TrimRight(source, blanks)}
		if from < to {
			t.describe(&s, from, to)
			if s.Params, f = slots.bind(t, from, to, s.Verb); f != nil {
				return nil, f
			}
		}
		live, f := t.describeVersions(&s)
		if f != nil {
			f.offset += t.offset(to) - len(source)
			return nil, f
		}
		if from < to || live {
			statements = append(statements, s)
		}
		from, start = to+1, t.offset(to)+len(t.raw(to))
	}
	return statements, nil
}

// statementEnd returns the semicolon that ends the statement at token i, or
// the number of tokens.
func (t *text) statementEnd(i int) (int, *fault) {
	if t.is(i, "DELIMITER") {
		return 0, ruleDelimiter.at(t.offset(i), "DELIMITER")
	}
	end := t.body(t, i)
	if end < 0 {
		return 0, ruleNoEnd.at(t.offset(i), t.verb(i))
	}
	// Cutting inside an executable comment would leave it open.
	for end = t.end(end); end < len(t.tokens) && t.tokens[end].active; {
		end = t.end(end + 1)
	}
	return end, nil
}

// describeVersions adds to s what it does on servers that run other executable
// comments, and reports whether it is a statement on any of them.
func (d *Dialect) describeVersions(s *Statement) (live bool, f *fault) {
	readings, f := d.versionReadings(s.Text)
	if f != nil || len(readings) == 0 {
		return false, f
	}
	t := d.newText(s.Text)
	defer t.release()
	for _, r := range readings {
		r.script = true
		if r.version != stripped && t.scan(r) == nil {
			live = t.describeAlso(s) || live
		}
	}
	return live, nil
}

// describeAlso adds every statement of the text to s, and reports whether there
// is any.
func (t *text) describeAlso(s *Statement) (found bool) {
	for from := t.skipSemicolons(0); from < len(t.tokens); found = true {
		end := t.body(t, from)
		if end < 0 {
			break
		}
		to := t.end(end)
		var other Statement
		t.describe(&other, from, to)
		switch {
		case s.Verb == "":
			s.Verb, s.Kind = other.Verb, other.Kind
		case other.Kind != s.Kind && verbRules.has(t.raw(t.mainVerb(from))):
			s.Kind = eitherKind(s.Kind, other.Kind)
		}
		s.absorb(&other)
		from = t.skipSemicolons(to)
	}
	return found
}

// eitherKind is the kind of a statement that may be of two different kinds.
func eitherKind(a, b Kind) Kind {
	if max(a, b) == Standalone {
		return Standalone
	}
	return Control
}
