package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/sluice/sluice/sqlx"
)

// sqlStatus is one connection in the result of sql_health.
type sqlStatus struct {
	sqlx.Info
	Name, Version, User, Error, Hint string
	OK, ReadOnly                     bool
	Encrypted                        *bool
	ExcessRights                     []string
}

func checkSQL(ctx context.Context, connections []sqlx.Connection, options sqlx.Options) []finding {
	statuses, err := sqlHealth(ctx, connections, options)
	if err != nil {
		return []finding{{level: failed, source: "sql", summary: err.Error()}}
	}
	var findings []finding
	for _, s := range statuses {
		findings = append(findings, s.findings(options.SkipApproval)...)
	}
	return findings
}

func sqlHealth(ctx context.Context, connections []sqlx.Connection, options sqlx.Options) ([]sqlStatus, error) {
	options.MaxResultChars = 1_000_000 // a model's budget must not hide a connection
	tools, err := sqlx.ToolsFor(connections, &options)
	if err != nil {
		return nil, err
	}
	result, err := tools.Invoke(ctx, "sql_health", nil)
	if err != nil {
		return nil, err
	}
	var health struct{ Connections []sqlStatus }
	err = json.Unmarshal(result.Body, &health)
	return health.Connections, err
}

func (s sqlStatus) findings(skipApproval bool) (all []finding) {
	add := func(l level, summary, fix string) { all = append(all, finding{l, "sql " + s.Name, summary, fix}) }
	where := cmp.Or(s.File, net.JoinHostPort(s.Host, strconv.Itoa(s.Port))+"/"+s.Database)
	if !s.OK {
		add(failed, where+": "+s.Error, s.fix())
		return all
	}
	writes := "writes need approval"
	if s.ReadOnly {
		writes = "read-only"
	} else if skipApproval {
		writes = "writable"
	}
	add(passed, fmt.Sprintf("%s at %s, %s", s.Version, where, writes), "")
	if s.File == inMemory {
		add(warned, "this database is in memory, starts empty and is lost at exit", "To use your own, pass --db or --config.")
	}
	if skipApproval && !s.ReadOnly {
		add(warned, "a model can write without anybody's approval", "Set writeApproval to true, or readOnly to true.")
	}
	if s.Encrypted != nil && !*s.Encrypted && !isLocal(s.Host) {
		add(warned, "the connection is not encrypted", "Enable TLS on the server, and set tls to verify.")
	}
	if len(s.ExcessRights) > 0 && s.User != "" {
		add(warned, fmt.Sprintf("the account %s can do more than read: %s", s.User, strings.Join(s.ExcessRights, ", ")),
			"Give the account only the rights that the agent needs.")
	}
	return all
}

// fix rewords the hint, which was written for a model, for the user.
func (s sqlStatus) fix() string {
	fix := cmp.Or(s.Hint, "Check the connection's settings.")
	if _, rest, ok := strings.Cut(fix, "ell the user to "); ok && rest != "" {
		fix = strings.ToUpper(rest[:1]) + rest[1:]
	}
	return strings.Replace(fix, sqlx.PasswordVariable(""), sqlx.PasswordVariable(s.Name), 1)
}

func isLocal(host string) bool {
	return host == "localhost" || filepath.IsAbs(host) || net.ParseIP(host).IsLoopback()
}
