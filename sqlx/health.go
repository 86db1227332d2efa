package sqlx

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/sluice/sluice/tool"
)

// probeTimeout is below the shortest query timeout, so that a database that
// hangs is reported beside the others.
const probeTimeout = 3500 * time.Millisecond

type healthResult struct {
	// OK says that every connection answered.
	OK          bool     `json:"ok"`
	Connections []status `json:"connections"`
	Settings    safety   `json:"settings"`
}

type status struct {
	Name string `json:"name"`
	Info
	ReadOnly bool   `json:"readOnly"`
	OK       bool   `json:"ok"`
	Error    string `json:"error,omitempty"`
	Hint     string `json:"hint,omitempty"`
	// ExcessRights is empty for an account that can only read, and absent for
	// one that did not answer.
	ExcessRights []string `json:"excessRights,omitzero"`

	// Only sql_health gives these.
	Version   string  `json:"version,omitempty"`
	User      string  `json:"user,omitempty"`
	Encrypted *bool   `json:"encrypted,omitempty"`
	LatencyMs float64 `json:"latencyMs,omitempty"`
}

type safety struct {
	ReadOnly       bool  `json:"readOnly"`
	WriteApproval  bool  `json:"writeApproval"`
	MaxRows        int   `json:"maxRows"`
	MaxResultChars int   `json:"maxResultChars"`
	QueryTimeoutMs int64 `json:"queryTimeoutMs"`
	ExecTimeoutMs  int64 `json:"execTimeoutMs"`
}

func (a *adapter) listTool() tool.Tool {
	return a.probeTool("sql_list", "List the database connections: the name and engine of each, whether it is read-only, and whether it answers now.", false)
}

func (a *adapter) healthTool() tool.Tool {
	return a.probeTool("sql_health", "Diagnose the database connections: version, latency, encryption, the safety settings, "+
		"and any rights that the account has beyond reading.", true)
}

func (a *adapter) probeTool(name, description string, detailed bool) tool.Tool {
	type args struct {
		Connection string `json:"connection,omitempty" jsonschema:"One connection's name. Defaults to all."`
	}
	schema := tool.Schema{Name: name, Description: description, Effect: tool.Read}
	return tool.New(schema, func(ctx context.Context, in args) (healthResult, error) {
		databases := a.databases
		if in.Connection != "" {
			db, err := a.find(in.Connection)
			if err != nil {
				return healthResult{}, err
			}
			databases = []*database{db}
		}
		out := healthResult{OK: true, Connections: make([]status, len(databases)), Settings: safety{
			a.ReadOnly, !a.SkipApproval, a.MaxRows, a.MaxResultChars, a.QueryTimeout.Milliseconds(), a.ExecTimeout.Milliseconds(),
		}}
		var probes sync.WaitGroup
		for i, db := range databases {
			probes.Go(func() { out.Connections[i] = db.probe(ctx, detailed) })
		}
		probes.Wait()
		for _, s := range out.Connections {
			out.OK = out.OK && s.OK
		}
		return out, ctx.Err()
	})
}

func (db *database) probe(ctx context.Context, detailed bool) (s status) {
	s = status{Name: db.Name, Info: db.info, ReadOnly: db.ReadOnly}
	defer func() {
		// This goroutine is out of reach of the tool's own recovery.
		if recover() != nil {
			s.Error = "the provider panicked"
		}
	}()
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	start := time.Now()
	probe, err := db.Provider.Probe(ctx)
	if err != nil {
		if s.Error = err.Error(); errors.Is(err, context.DeadlineExceeded) {
			s.Error = fmt.Sprintf("no answer in %v", probeTimeout)
			s.Hint = "Check the host, the port and any firewall, and whether the server is overloaded."
		} else if e, ok := errors.AsType[*Error](err); ok {
			s.Hint = e.Hint
		}
		return s
	}
	s.OK, s.ExcessRights = true, append([]string{}, probe.ExcessRights...)
	if detailed {
		s.Version, s.User, s.LatencyMs = probe.Version, probe.User, float64(time.Since(start).Microseconds())/1000
		if probe.User != "" {
			s.Encrypted = &probe.Encrypted
		}
	}
	return s
}
