package main

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/sluice/sluice/tool"
	"github.com/sluice/sluice/xiwen/remote"
	"github.com/sluice/sluice/xiwen/semantic"
)

func checkXiwenService(ctx context.Context, p *remote.Provider) []finding {
	// The service gives each of its probes five seconds.
	ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	health, err := p.Health(ctx)
	if e := tool.AsError(err); e != nil {
		return []finding{{failed, "xiwen", e.Message, "Check baseUrl and apiToken, and that the service is running."}}
	}
	if health.OK {
		return []finding{{passed, "xiwen", p.URL() + " is healthy; only a question tests apiToken", ""}}
	}
	down := slices.DeleteFunc(slices.Sorted(maps.Keys(health.Dependencies)), func(name string) bool { return health.Dependencies[name] })
	return []finding{{failed, "xiwen", fmt.Sprintf("%s is degraded; unavailable: %s", p.URL(), strings.Join(down, ", ")), "Start or configure those on the service's side."}}
}

// check gives the worst of what layer check would list.
func (s *xiwenSection) check(ctx context.Context, engine *semantic.Engine, layer *semantic.Layer) []finding {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	problems, err := engine.Check(ctx)
	if e := tool.AsError(err); e != nil {
		return []finding{{failed, "xiwen", "the layer could not be checked: " + e.Message, "Mend its database first, and then run: sluice layer check"}}
	}
	if len(problems) == 0 {
		model := "no model"
		if s.LLM != nil {
			model = fmt.Sprintf("the model %s was not contacted", s.LLM.Model)
		}
		return []finding{{passed, "xiwen", fmt.Sprintf("%s agrees with its database (%s); %s", s.Layer, layer, model), ""}}
	}
	worst := problems[max(slices.IndexFunc(problems, func(p semantic.Problem) bool { return !p.Warning }), 0)]
	fix := fmt.Sprintf("Edit the layer. It has %s, which sluice layer check lists.", counted(len(problems), "problem"))
	return []finding{{levelOf(worst), "xiwen", fmt.Sprintf("%s: %s", s.Layer, worst), fix}}
}

func levelOf(p semantic.Problem) level {
	if p.Warning {
		return warned
	}
	return failed
}
