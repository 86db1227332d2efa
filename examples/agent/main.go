// Agent is a whole tool-calling loop on an OpenAI-compatible endpoint, such as
// DeepSeek, OpenAI or a local server.
//
//	export OPENAI_API_KEY=...
//	go run ./examples/agent -url https://api.deepseek.com -model deepseek-chat -db shop.db "Who buys the most?"
//
// With no question, it holds a conversation on standard input. The answers go
// to standard output, and calls, progress and approvals to standard error.
package main

import (
	"context"
	"errors"
	"flag"
	"io"
	"os"
	"os/signal"
	"strings"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"golang.org/x/term"

	"github.com/sluice/sluice/guard"
	"github.com/sluice/sluice/sqlx"
	"github.com/sluice/sluice/sqlx/mysql"
	"github.com/sluice/sluice/sqlx/postgres"
	"github.com/sluice/sluice/sqlx/sqlite"
)

type settings struct {
	url, key, model, db, question string
	strict                        bool
	maxTurns                      int
}

func main() {
	s := settings{key: os.Getenv("OPENAI_API_KEY")}
	flag.StringVar(&s.url, "url", os.Getenv("OPENAI_BASE_URL"), "the endpoint's base `URL`")
	flag.StringVar(&s.model, "model", "", "the model's `name`")
	flag.StringVar(&s.db, "db", "", "a postgres:// or mysql:// `URL`, or a SQLite file")
	flag.BoolVar(&s.strict, "strict", false, "use the endpoint's strict mode for tools")
	flag.IntVar(&s.maxTurns, "max-turns", 20, "give up on a question after this many replies")
	flag.Parse()
	s.question = strings.Join(flag.Args(), " ")

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	t := newTerminal(os.Stdin, os.Stdout, os.Stderr)
	t.attended = term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stderr.Fd()))
	err := run(ctx, s, t)
	stop()
	if err != nil {
		t.note("agent: %v", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, s settings, t *terminal) error {
	if s.url == "" || s.model == "" || s.db == "" {
		return errors.New("-url, -model and -db are required; see -help")
	}
	db, err := open(s.db)
	if err != nil {
		return err
	}
	defer db.Close()
	tools, err := sqlx.Tools(db, nil)
	if err != nil {
		return err
	}
	if t.attended { // otherwise nobody can be asked, so nothing is written
		tools = tools.With(guard.Ask(t.approve))
	}
	chat := openai.NewChatCompletionService(option.WithBaseURL(s.url), option.WithAPIKey(s.key))
	a := &agent{chat: chat, terminal: t, maxTurns: s.maxTurns}
	if err := a.start(s.model, tools, s.strict); err != nil {
		return err
	}
	if s.question != "" {
		return a.answer(ctx, s.question)
	}
	return a.converse(ctx)
}

type database interface {
	sqlx.Provider
	io.Closer
}

func open(url string) (database, error) {
	switch dialect, err := sqlx.DialectOf(url); {
	case err != nil:
		return nil, err
	case dialect == guard.Postgres:
		return postgres.Open(sqlx.Settings{URL: url})
	case dialect == guard.MySQL:
		return mysql.Open(sqlx.Settings{URL: url})
	default:
		return sqlite.Open(sqlx.Settings{URL: url})
	}
}
