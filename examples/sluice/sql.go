package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/sluice/sluice/guard"
	"github.com/sluice/sluice/sqlx"
	"github.com/sluice/sluice/sqlx/mysql"
	"github.com/sluice/sluice/sqlx/postgres"
	"github.com/sluice/sluice/sqlx/sqlite"
	"github.com/sluice/sluice/tool"
)

const inMemory = ":memory:"

type sqlSection struct {
	Connections    []sqlConnection `yaml:"connections"`
	MaxRows        positive        `yaml:"maxRows"`
	MaxResultChars positive        `yaml:"maxResultChars"`
	QueryTimeoutMs positive        `yaml:"queryTimeoutMs"`
	ExecTimeoutMs  positive        `yaml:"execTimeoutMs"`
	ReadOnly       bool            `yaml:"readOnly"`
	WriteApproval  *bool           `yaml:"writeApproval"`
	Queries        []savedQuery    `yaml:"queries"`
	OnlySaved      bool            `yaml:"onlySaved"`
}

type sqlConnection struct {
	Name     nonEmpty `yaml:"name"`
	Engine   nonEmpty `yaml:"engine"`
	URL      nonEmpty `yaml:"url"`
	File     nonEmpty `yaml:"file"`
	Host     nonEmpty `yaml:"host"`
	Port     positive `yaml:"port"`
	User     string   `yaml:"user"`
	Password string   `yaml:"password"`
	Database nonEmpty `yaml:"database"`
	TLS      nonEmpty `yaml:"tls"`
	CA       nonEmpty `yaml:"ca"`
	Cert     nonEmpty `yaml:"cert"`
	Key      nonEmpty `yaml:"key"`
	ReadOnly bool     `yaml:"readOnly"`
}

func (s *sqlSection) open(_ context.Context, h *host) error {
	connections := s.Connections
	if len(connections) == 0 {
		connections = []sqlConnection{{File: inMemory}}
	}
	readers := map[string]string{} // the connection that reads each password variable
	for i, c := range connections {
		if err := c.open(h, readers); err != nil {
			if len(connections) == 1 && c.Name == "" {
				return err
			}
			return fmt.Errorf("sql.connections[%d]: %w", i, err)
		}
	}
	options := sqlx.Options{
		MaxRows:        int(s.MaxRows),
		MaxResultChars: int(s.MaxResultChars),
		QueryTimeout:   s.QueryTimeoutMs.milliseconds(),
		ExecTimeout:    s.ExecTimeoutMs.milliseconds(),
		ReadOnly:       s.ReadOnly || h.readOnly,
		SkipApproval:   s.WriteApproval != nil && !*s.WriteApproval,
	}
	tools, err := s.tools(h, &options)
	if err != nil {
		return fmt.Errorf("sql: %w", err)
	}
	h.tools = append(h.tools, tools...)
	h.checks = append(h.checks, func(ctx context.Context) []finding { return checkSQL(ctx, h.connections, options) })
	return nil
}

func (c sqlConnection) open(h *host, readers map[string]string) error {
	dialect, err := c.dialect()
	if err != nil {
		return err
	}
	s, err := sqlx.Settings{
		Name: string(c.Name), URL: string(c.URL), File: string(c.File), Host: string(c.Host), Port: int(c.Port),
		User: c.User, Password: c.Password, Database: string(c.Database), TLS: string(c.TLS), CA: string(c.CA),
		Cert: string(c.Cert), Key: string(c.Key),
	}.Resolve(dialect)
	if err != nil {
		return err
	}
	if variable := sqlx.PasswordVariable(s.Name); c.Password == "" && s.Password != "" && s.Password == os.Getenv(variable) {
		if other, taken := readers[variable]; taken {
			return fmt.Errorf("%q and %q would both take their password from %s; change the name of one", other, s.Name, variable)
		}
		readers[variable] = s.Name
	}
	if s.CA, s.Cert, s.Key = h.path(s.CA), h.path(s.Cert), h.path(s.Key); s.File != inMemory {
		s.File = h.path(s.File)
	}
	p, err := openProvider(dialect, s)
	if err != nil {
		return err
	}
	h.closers = append(h.closers, p)
	h.connections = append(h.connections, sqlx.Connection{Name: s.Name, Provider: p, ReadOnly: c.ReadOnly})
	return nil
}

var engines = map[string]tool.Dialect{
	"postgres": guard.Postgres, "postgresql": guard.Postgres,
	"mysql": guard.MySQL, "mariadb": guard.MySQL,
	"sqlite": guard.SQLite,
}

func (c sqlConnection) dialect() (tool.Dialect, error) {
	if dialect, ok := engines[strings.ToLower(string(c.Engine))]; ok {
		return dialect, nil
	}
	if where := cmp.Or(c.URL, c.File); c.Engine == "" && where != "" {
		return sqlx.DialectOf(string(where))
	}
	return "", errors.New("engine must be postgres, mysql, mariadb or sqlite")
}

type provider interface {
	sqlx.Provider
	io.Closer
}

func openProvider(dialect tool.Dialect, s sqlx.Settings) (provider, error) {
	switch dialect {
	case guard.Postgres:
		return postgres.Open(s)
	case guard.MySQL:
		return mysql.Open(s)
	}
	if lacksCgo() {
		return nil, errNoCgo
	}
	return sqlite.Open(s)
}

// isPath reports whether text is safe to quote as a path, and is not a
// connection string in the wrong place.
func isPath(text string) bool {
	dialect, err := sqlx.DialectOf(text)
	return err == nil && dialect == guard.SQLite
}
