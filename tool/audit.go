package tool

import (
	"cmp"
	"context"
	"log/slog"
	"strconv"
	"time"

	"github.com/sluice/sluice/internal/jsonx"
	"github.com/sluice/sluice/tool/internal/redact"
)

// AuditOptions adjusts [Audit]. Nil and the zero value give the defaults.
type AuditOptions struct {
	// Values also logs each call's arguments and error message. Both may hold
	// parameter values, and a message may quote a row.
	Values bool
}

// Audit logs one record for each call that [Observe] sees, with the keys tool,
// target, sql, decision, duration, rows, truncated, changes and error, where
// they apply. The level is Info, or Warn for a call that failed or was refused.
// A nil logger means [slog.Default].
//
// It logs no rows and, by default, no parameter values. SQL is logged with its
// literals, except for those of a statement that sets an account's password.
func Audit(logger *slog.Logger, opts *AuditOptions) Middleware {
	values := cmp.Or(opts, &AuditOptions{}).Values
	return Observe(func(ctx context.Context, call Call) (context.Context, func(Outcome)) {
		start := time.Now()
		return ctx, func(o Outcome) {
			took, logger, level := time.Since(start), cmp.Or(logger, slog.Default()), slog.LevelInfo
			if o.Err != nil && o.Decision != Pending {
				level = slog.LevelWarn
			}
			if !logger.Enabled(ctx, level) {
				return
			}
			attrs := append(callAttrs(call), slog.String("decision", string(o.Decision)), slog.Duration("duration", took))
			attrs = appendOutcome(attrs, call, o)
			if values {
				attrs = append(attrs, slog.String("args", string(call.Args)))
				if o.Err != nil {
					attrs = append(attrs, slog.String("message", AsError(o.Err).Message))
				}
			}
			logger.LogAttrs(ctx, level, "tool call", attrs...)
		}
	})
}

func callAttrs(call Call) []slog.Attr {
	if call.rejected { // what was asked for is all there is
		call.SQL, _ = jsonx.Unquote(member(call.Args, "sql"))
		call.Target, _ = jsonx.Unquote(member(call.Args, "connection"))
	}
	attrs := append(make([]slog.Attr, 0, 8), slog.String("tool", call.Tool))
	if call.Target != "" {
		attrs = append(attrs, slog.String("target", call.Target))
	}
	if call.SQL != "" {
		attrs = append(attrs, slog.String("sql", redact.SQL(string(call.Dialect), call.SQL)))
	}
	return attrs
}

func appendOutcome(attrs []slog.Attr, call Call, o Outcome) []slog.Attr {
	if o.Err != nil {
		return append(attrs, slog.String("error", string(AsError(o.Err).Code)))
	}
	if o.Result.Rows != nil {
		attrs = append(attrs, slog.Int("rows", len(o.Result.Rows)))
	}
	if o.Result.Truncated {
		attrs = append(attrs, slog.Bool("truncated", true))
	}
	if call.Effect != Read {
		if n, err := strconv.ParseInt(string(member(o.Result.Body, "changes")), 10, 64); err == nil {
			attrs = append(attrs, slog.Int64("changes", n))
		}
	}
	return attrs
}
