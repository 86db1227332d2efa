package maxcompute

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/sluice/sluice/maxcompute/internal/safe"
	"github.com/sluice/sluice/tool"
)

// onTable is the arguments that name a table.
type onTable struct {
	Table string `json:"table" jsonschema:"The table: name, project.name, schema.name or project.schema.name."`
	inProject
}

// meanings lists the tables that the arguments may name, the likeliest first.
// In a.b, a is a project or a schema, and only the service knows which.
func (in onTable) meanings() ([]TableName, error) {
	if err := safe.Name("project", in.Project); err != nil {
		return nil, err
	}
	parts := strings.SplitN(strings.TrimSpace(in.Table), ".", 4)
	for i, part := range parts {
		if len(part) > 2 && part[0] == '`' && part[len(part)-1] == '`' {
			parts[i] = part[1 : len(part)-1]
		}
		if part == "" || len(parts) > 3 || safe.Name("table", parts[i]) != nil {
			return nil, &tool.Error{
				Code:    tool.InvalidArgument,
				Message: fmt.Sprintf("table must be one to three names of letters, digits and underscores, joined by dots, not %.100q", in.Table),
				Hint:    "mc_list_tables gives the names.",
			}
		}
	}
	switch {
	case len(parts) == 1:
		return []TableName{{Project: in.Project, Name: parts[0]}}, nil
	case len(parts) == 3:
		return []TableName{{Project: parts[0], Schema: parts[1], Name: parts[2]}}, nil
	}
	inProject, inSchema := TableName{Project: parts[0], Name: parts[1]}, TableName{Project: in.Project, Schema: parts[0], Name: parts[1]}
	if in.Project != "" && !strings.EqualFold(in.Project, parts[0]) {
		return []TableName{inSchema, inProject}, nil
	}
	return []TableName{inProject, inSchema}, nil
}

// resolve calls read with each meaning until one exists. If none does, the
// error is the first that says more than that.
func resolve[T any](meanings []TableName, read func(TableName) (T, error)) (out T, name TableName, err error) {
	var first, telling error
	for _, name = range meanings {
		if out, err = read(name); err == nil {
			return out, name, nil
		}
		switch tool.AsError(err).Code {
		case tool.Timeout, tool.Canceled, tool.Unavailable:
			return out, name, err
		case tool.NotFound:
			first = cmp.Or(first, err)
		default:
			telling = cmp.Or(telling, err)
		}
	}
	if err = cmp.Or(telling, first); errors.Is(err, tool.NotFound) {
		e := tool.AsError(err)
		e.Hint = "mc_list_tables gives the names. Check the project too."
		return out, name, e
	}
	return out, name, err
}
