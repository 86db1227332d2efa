package maxcompute

import (
	"errors"

	"github.com/sluice/sluice/guard"
	"github.com/sluice/sluice/internal/sqltext"
	"github.com/sluice/sluice/maxcompute/internal/safe"
	"github.com/sluice/sluice/tool"
)

// sqlArgs is the arguments of the tools that take SQL.
type sqlArgs struct {
	SQL string `json:"sql" jsonschema:"One MaxCompute SQL statement."`
	inProject
}

// statement is SQL that was examined.
type statement struct {
	Query
	sqltext.Job
}

// examine refuses SQL that is not one job, which is all that can be estimated.
func examine(project, sql string) (statement, error) {
	job, err := sqltext.ExamineJob(sql)
	if refusal, ok := errors.AsType[*sqltext.Refusal](err); ok {
		err = &tool.Error{Code: tool.Denied, Message: refusal.Error(), Hint: refusal.Hint}
	}
	return statement{Query{Project: project, SQL: sql, Write: job.Writes}, job}, err
}

// prepare describes a call with SQL to the guards. The read-only guard words its
// own refusals, so SQL that it will see is left to it.
func (a *adapter) prepare(in sqlArgs) (statement, tool.Call, error) {
	if err := safe.Name("project", in.Project); err != nil {
		return statement{}, tool.Call{}, err
	}
	s, err := examine(in.Project, in.SQL)
	if !a.AllowWrites {
		s.Write, err = false, nil
	}
	return s, tool.Call{Target: in.Project, SQL: in.SQL, Dialect: guard.MaxCompute, Interruptible: true}, err
}
