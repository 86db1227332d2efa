// Package semantic is a [xiwen.Provider] that runs in process, on a [Layer]
// and the tools of package sqlx or package maxcompute.
//
// A question is answered by the first of three tiers that can:
//
//  1. A verified question, or rules that account for every word of it.
//  2. A [Model], if there is one, whose answer is checked before it runs.
//  3. A message that says what was not understood and what can be asked.
//
// All SQL goes through the tools, so their guards, bounds and cost gate apply.
// To log it, give [New] tools that are wrapped in [tool.Audit].
package semantic

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/sluice/sluice/tool"
	"github.com/sluice/sluice/xiwen"
	"github.com/sluice/sluice/xiwen/semantic/internal/layer"
	"github.com/sluice/sluice/xiwen/semantic/internal/lexicon"
	"github.com/sluice/sluice/xiwen/semantic/internal/source"
)

// Options adjusts an [Engine]. Nil, and each zero field, gives the default.
type Options struct {
	// Connection names one of sql_query's connections. The default is the first.
	Connection string
	// Model answers what the rules cannot. By default there is none.
	Model Model
	// Vectors adds recall by meaning. By default recall goes by words alone.
	Vectors VectorIndex
	// Refresh is how long values and catalog facts are used before they are
	// read again: by default 5 minutes, or 24 hours on MaxCompute, where
	// reading costs money.
	Refresh time.Duration
	// Now gives the time that relative dates start from, in the zone of the
	// data. The default is [time.Now].
	Now func() time.Time
}

// Engine answers questions. It is safe for concurrent use.
type Engine struct {
	layer    *layer.Layer
	source   *source.Source
	names    func() lexicon.Names
	verified map[string]layer.Verified
	values   *valueStore
	vectors  *vectorStore
	model    Model
	now      func() time.Time
	work     *background
}

var _ xiwen.Semantic = (*Engine)(nil)

// New returns an engine that runs its SQL with sql_query or, if tools lacks
// that, with mc_run_sql. It does not contact the database. Close it after use.
func New(l *Layer, tools tool.Set, options *Options) (*Engine, error) {
	o := *cmp.Or(options, &Options{})
	if l == nil || l.model == nil {
		return nil, errors.New("there is no layer")
	}
	if o.Refresh < 0 {
		return nil, errors.New("refreshMs must be positive")
	}
	s, err := source.New(tools, o.Connection)
	if err != nil {
		return nil, err
	}
	if s.Keep = cmp.Or(o.Refresh, 5*time.Minute); s.Billed() {
		s.Keep = cmp.Or(o.Refresh, 24*time.Hour)
	}
	e := &Engine{
		layer: l.model, source: s, model: o.Model, now: o.Now, work: newBackground(), verified: map[string]layer.Verified{},
		names: sync.OnceValue(func() lexicon.Names { return lexicon.NewNames(l.model) }),
	}
	if e.now == nil {
		e.now = time.Now
	}
	e.values = &valueStore{layer: l.model, source: s, job: job{background: e.work}}
	if o.Vectors != nil {
		e.vectors = newVectorStore(l.model, o.Vectors, e.work)
	}
	for _, v := range l.model.Verified {
		for _, question := range v.Questions {
			e.verified[layer.QuestionKey(question)] = v
		}
	}
	return e, nil
}

// Close stops any reading in the background, and waits for it.
func (e *Engine) Close() error {
	e.work.stop()
	return nil
}

// Refresh reads the values of the synced columns now, and forgets all else
// that was learned of the database. Call it at the start to spare the first
// question the wait, or after loading data.
func (e *Engine) Refresh(ctx context.Context) error {
	e.source.Forget()
	e.values.job.settle(ctx)
	_, err := e.values.reload(ctx)
	return err
}

// Health reports on the database, as "warehouse". A model is never contacted.
func (e *Engine) Health(ctx context.Context) (xiwen.Health, error) {
	up := e.source.Ping(ctx) == nil
	return xiwen.Health{OK: up, Dependencies: map[string]bool{"warehouse": up}}, nil
}

// Recall returns the part of the layer that bears on a question. If the
// database or the vector index is down, it does without and says so.
func (e *Engine) Recall(ctx context.Context, r xiwen.Recall) (xiwen.Context, error) {
	values, err := e.values.current(ctx)
	if ctx.Err() != nil {
		return xiwen.Context{}, ctx.Err()
	}
	notes := values.notes()
	if err != nil {
		notes = append(notes, "Values could not be read: "+tool.AsError(err).Message)
	}
	similar, err := e.vectors.similar(ctx, r.Query)
	if err != nil {
		notes = append(notes, "Recall went by words alone: "+tool.AsError(err).Message)
	}
	found := values.index().Search(r.Query, similar, cmp.Or(max(r.MaxTables, 0), 8), cmp.Or(max(r.MaxColumns, 0), 60))
	found.Notes = notes
	return found, ctx.Err()
}
