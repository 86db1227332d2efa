package maxc

import (
	"cmp"
	"context"
	"strings"

	"github.com/sluice/sluice/maxcompute"
	"github.com/sluice/sluice/maxcompute/internal/safe"
	"github.com/sluice/sluice/tool"
)

const (
	hintInstall = "Install it with: pip install maxc-cli. If it is installed outside PATH, set maxcBin."
	hintUpgrade = "Upgrade it with: pip install --upgrade maxc-cli"
	hintLogin   = "Log in with: maxc auth login --oauth (or maxc auth login --from-env)"
	hintReads   = "Without approval maxc runs only SQL that starts with SELECT, WITH, SHOW, DESC or EXPLAIN, so rewrite a read that starts with FROM or a parenthesis."
)

// failures classifies maxc's codes. Any other is [tool.Failed].
var failures = map[string]tool.Error{
	"ARGUMENT_ERROR":                 {Code: tool.InvalidArgument, Hint: "If the call is right, maxc's commands have changed, so tell the user."},
	"VALIDATION_ERROR":               {Code: tool.InvalidArgument},
	"COLUMN_NOT_FOUND":               {Code: tool.NotFound, Hint: "mc_describe_table gives a table's columns."},
	"TABLE_NOT_FOUND":                {Code: tool.NotFound, Hint: "mc_list_tables gives the names."},
	"SCHEMA_NOT_FOUND":               {Code: tool.NotFound},
	"NOT_FOUND":                      {Code: tool.NotFound, Hint: "Check the name or the job id, and the project."},
	"PERMISSION_DENIED":              {Code: tool.Denied, Hint: "The account lacks this right in MaxCompute. Tell the user."},
	"READ_ONLY_VIOLATION":            {Code: tool.Denied},
	"WRITE_OPERATION_REQUIRES_FORCE": {Code: tool.Denied, Hint: hintReads},
	"UNSUPPORTED_SQL_OPERATION":      {Code: tool.Denied, Hint: hintReads},
	"COST_LIMIT_EXCEEDED":            {Code: tool.TooCostly},
	"QUOTA_EXCEEDED":                 {Code: tool.Unavailable},
	"BACKEND_CONNECTION_ERROR":       {Code: tool.Unavailable},
	"AUTHENTICATION_ERROR":           {Code: tool.Unavailable, Hint: hintLogin},
	"INTERNAL_ERROR":                 {Code: tool.Failed, Hint: "maxc may fail on a decimal, date or binary value inside an ARRAY, MAP or STRUCT. TO_JSON avoids that."},
}

// failure returns the error in a reply, if it has one. Missing credentials have
// no code of their own, so for the codes that they may have, whoami is asked.
func (p *Provider) failure(ctx context.Context, r *reply, askWho bool) error {
	// A reply on a job that failed is a failure only in name.
	if r.Status != "failure" || r.Data.Job.State == maxcompute.Failure || r.Data.Job.State == maxcompute.Cancelled {
		return nil
	}
	code := r.Error.Code
	e := failures[code]
	e.Code = cmp.Or(e.Code, tool.Failed)
	e.Message = safe.Redact(cmp.Or(r.Error.Message, code, "maxc failed and gave no reason"))
	switch {
	// These are MaxCompute's codes for SQL that does not compile.
	case code == "SQL_ERROR" && strings.Contains(e.Message, "ODPS-0130"):
		e.Code = tool.InvalidArgument
	case code == "WRITE_OPERATION_REQUIRES_FORCE":
		e.Message = "maxc took the statement for a write, and refused it" // its own words suggest --force
	case askWho && r.jobID() == "" && (code == "VALIDATION_ERROR" || code == "PERMISSION_DENIED"):
		if who, err := p.call(ctx, "", "auth", "whoami"); err == nil && !who.Data.Identity.Authenticated {
			return loggedOut(who.Data.Identity.ValidationStatus)
		}
	}
	return &e
}

func loggedOut(status string) error {
	message := "maxc is not logged in"
	if status == "failed" {
		message = "maxc could not verify its credentials, which may have expired"
	}
	return &tool.Error{Code: tool.Unavailable, Message: message, Hint: hintLogin, Err: maxcompute.ErrNotSent}
}
