package semantic

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/sluice/sluice/tool"
	"github.com/sluice/sluice/xiwen/semantic/internal/layer"
	"github.com/sluice/sluice/xiwen/semantic/internal/lexicon"
	"github.com/sluice/sluice/xiwen/semantic/internal/recall"
	"github.com/sluice/sluice/xiwen/semantic/internal/source"
)

// snapshot is the values of the synced columns at one time.
type snapshot struct {
	*lexicon.Values
	index func() *recall.Index
	// gaps says why some columns' values are not all here.
	gaps  map[*layer.Column]string
	taken time.Time
	cost  time.Duration
}

func newSnapshot(l *layer.Layer, stored map[*layer.Column][]string) *snapshot {
	values := lexicon.NewValues(l, stored)
	return &snapshot{Values: values, index: sync.OnceValue(func() *recall.Index { return recall.New(l, values) })}
}

func (s *snapshot) notes() []string {
	var notes []string
	for c, gap := range s.gaps {
		notes = append(notes, fmt.Sprintf("%s %s.", c, gap))
	}
	slices.Sort(notes)
	return notes[:min(len(notes), 3)]
}

// valueStore reads values when they are first needed, and again when they are old.
type valueStore struct {
	layer  *layer.Layer
	source *source.Source
	job    job
	latest atomic.Pointer[snapshot]
}

// current returns the values, or with an error a snapshot that has none. When
// they are due to be read again, the old ones serve only if that is slow or fails.
func (v *valueStore) current(ctx context.Context) (*snapshot, error) {
	s := v.latest.Load()
	if s == nil {
		return v.reload(ctx)
	}
	if time.Since(s.taken) > v.source.Keep {
		// Callers share one deadline, so a slow reading holds up only those at its start.
		r := v.job.start(v.read)
		ctx, cancel := context.WithDeadline(ctx, r.began.Add(time.Second))
		defer cancel()
		_ = r.wait(ctx) // an outage will show when the question's own SQL runs
		s = v.latest.Load()
	}
	return s, nil
}

// afterMiss gives an unknown word the chance to be a value that is new. That
// takes at most a fiftieth of the database's time, however many words miss.
func (v *valueStore) afterMiss(ctx context.Context, s *snapshot) *snapshot {
	if age := time.Since(s.taken); age > v.source.Keep || !v.source.Billed() && s.cost < time.Second && age > 50*s.cost {
		if fresh, err := v.reload(ctx); err == nil {
			return fresh
		}
	}
	return s
}

func (v *valueStore) reload(ctx context.Context) (*snapshot, error) {
	if err := v.job.start(v.read).wait(ctx); err != nil {
		return newSnapshot(v.layer, nil), err
	}
	return v.latest.Load(), nil
}

// read keeps the old values of a column that cannot be read now.
func (v *valueStore) read(ctx context.Context) error {
	const parallel = 4
	start, old := time.Now(), v.latest.Load()
	stored, gaps := map[*layer.Column][]string{}, map[*layer.Column]string{}
	var mu sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallel)
	for _, t := range v.layer.Tables {
		for _, c := range t.Columns {
			if !c.Sync {
				continue
			}
			group.Go(func() error {
				values, more, err := v.source.Values(ctx, c)
				if source.IsOutage(err) && tool.AsError(err).Code != tool.Timeout {
					return err
				}
				mu.Lock()
				defer mu.Unlock()
				if stored[c] = values; more {
					gaps[c] = fmt.Sprintf("has more values than the %d that were read", len(values))
				} else if err != nil {
					if gaps[c] = "has values that could not be read: " + tool.AsError(err).Message; old != nil {
						stored[c] = old.Of[c]
					}
				}
				return nil
			})
		}
	}
	if err := group.Wait(); err != nil {
		return err
	}
	var s snapshot
	if old != nil && maps.EqualFunc(old.Of, stored, slices.Equal) {
		s = *old
	} else {
		s = *newSnapshot(v.layer, stored)
	}
	s.gaps, s.taken, s.cost = gaps, time.Now(), time.Since(start)
	v.latest.Store(&s)
	return nil
}
