package main

import (
	"fmt"
	"io"
	"log/slog"
	"os"
	"slices"
	"sync"

	"github.com/sluice/sluice/internal/visible"
	"github.com/sluice/sluice/tool"
)

// auditSettings is the audit key. It is not a section, as it names no source.
type auditSettings struct {
	File   nonEmpty `yaml:"file"`
	Values bool     `yaml:"values"`
}

// finish runs once every section is open. It refuses two tools with one name,
// drops those that are withheld, and puts any audit log around the rest.
func (h *host) finish() error {
	seen := map[string]bool{}
	for _, name := range h.tools.Names() {
		if seen[name] {
			return fmt.Errorf("two tools have the name %q; change the saved query's name or the source's prefix", name)
		}
		seen[name] = true
	}
	h.tools = slices.DeleteFunc(h.tools, func(t tool.Tool) bool { return slices.Contains(h.withheld, t.Schema().Name) })
	h.tools = h.tools.With(h.audit...)
	return nil
}

// openAudit runs before the sections open, so that a layer's SQL is logged too.
func (h *host) openAudit(audit *auditSettings) error {
	if audit == nil {
		return nil
	}
	log := &auditLog{to: os.Stderr}
	if audit.File != "" {
		file, err := os.OpenFile(h.path(string(audit.File)), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
		if err != nil {
			return fmt.Errorf("audit.file: %w", err)
		}
		log.to, h.closers = file, append(h.closers, file)
	}
	h.audit = append(h.audit, tool.Audit(slog.New(slog.NewJSONHandler(log, nil)), &tool.AuditOptions{Values: audit.Values}))
	return nil
}

// auditLog takes one record a write. It spells out invisible characters, and
// says so when records are being lost, which slog would keep quiet about.
type auditLog struct {
	to     io.Writer
	warned sync.Once
}

func (l *auditLog) Write(record []byte) (int, error) {
	_, err := io.WriteString(l.to, visible.Line(string(record[:len(record)-1]))+"\n")
	if err != nil {
		l.warned.Do(func() { say(os.Stderr, "sluice: audit records are being lost: %v", err) })
	}
	return len(record), err
}
