package semantic

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/sluice/sluice/xiwen/semantic/internal/layer"
	"github.com/sluice/sluice/xiwen/semantic/internal/recall"
)

// VectorIndex finds texts by meaning. [InMemory] makes one from an [Embedder],
// and a vector database can stand behind another. It is safe for concurrent use.
type VectorIndex interface {
	// Index replaces what the index holds with the documents.
	Index(ctx context.Context, documents []Document) error
	// Search returns at most limit documents, the closest first.
	Search(ctx context.Context, query string, limit int) ([]Match, error)
}

// Document is the names and description of a table, a column or a metric.
type Document struct {
	// ID stays the same from run to run, as in "column:orders.channel".
	ID, Text string
}

// Match is a document that is close to a query.
type Match struct {
	ID string
	// Similarity is the cosine between the two.
	Similarity float64
}

// Embedder turns texts into vectors of one length. Package openai has one.
type Embedder interface {
	Embed(ctx context.Context, texts []string) ([][]float32, error)
}

// InMemory returns an index that compares a query with every document.
func InMemory(embedder Embedder) VectorIndex { return &memoryIndex{embedder: embedder} }

type memoryIndex struct {
	embedder Embedder
	points   atomic.Pointer[[]point]
}

type point struct {
	id     string
	vector []float32
}

var errVectors = errors.New("the embedder did not return one vector, of one length, for each text")

func (m *memoryIndex) Index(ctx context.Context, documents []Document) error {
	const batchSize = 32 // the least that common services allow
	points := make([]point, 0, len(documents))
	for batch := range slices.Chunk(documents, batchSize) {
		texts := make([]string, len(batch))
		for i, d := range batch {
			texts[i] = d.Text
		}
		vectors, err := m.embedder.Embed(ctx, texts)
		if err != nil || len(vectors) != len(batch) {
			return cmp.Or(err, errVectors)
		}
		for i, d := range batch {
			points = append(points, point{d.ID, vectors[i]})
		}
	}
	m.points.Store(&points)
	return nil
}

func (m *memoryIndex) Search(ctx context.Context, query string, limit int) ([]Match, error) {
	vectors, err := m.embedder.Embed(ctx, []string{query})
	if err != nil || len(vectors) != 1 {
		return nil, cmp.Or(err, errVectors)
	}
	var matches []Match
	for _, p := range *cmp.Or(m.points.Load(), new([]point)) {
		if len(p.vector) != len(vectors[0]) {
			return nil, errVectors
		}
		var dot, own, other float64
		for i, x := range p.vector {
			a, b := float64(x), float64(vectors[0][i])
			dot, own, other = dot+a*b, own+a*a, other+b*b
		}
		if dot > 0 {
			matches = append(matches, Match{p.id, dot / math.Sqrt(own*other)})
		}
	}
	slices.SortStableFunc(matches, func(a, b Match) int { return cmp.Compare(b.Similarity, a.Similarity) })
	return matches[:min(len(matches), max(limit, 0))], nil
}

// vectorStore fills an index from a layer when it is first needed.
type vectorStore struct {
	index     VectorIndex
	documents []Document
	things    map[string]recall.Similar
	job       job
	filled    atomic.Bool
}

func newVectorStore(l *layer.Layer, index VectorIndex, work *background) *vectorStore {
	v := &vectorStore{index: index, things: map[string]recall.Similar{}, job: job{background: work}}
	add := func(id string, e layer.Entry, thing recall.Similar) {
		v.documents = append(v.documents, Document{id, strings.TrimSpace(strings.Join(e.Names(), ", ") + "\n" + e.Description)})
		v.things[id] = thing
	}
	for _, t := range l.Tables {
		add("table:"+t.Name, t.Entry, recall.Similar{Table: t})
		for _, c := range t.Columns {
			add("column:"+c.String(), c.Entry, recall.Similar{Column: c})
		}
	}
	for _, m := range l.Metrics {
		add("metric:"+m.Name, m.Entry, recall.Similar{Metric: m})
	}
	return v
}

// similar waits only so long, since recall can do without. A nil store finds nothing.
func (v *vectorStore) similar(ctx context.Context, query string) ([]recall.Similar, error) {
	const patience, limit = 10 * time.Second, 10
	if v == nil {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if !v.filled.Load() {
		if err := v.job.start(v.fill).wait(ctx); err != nil {
			return nil, err
		}
	}
	matches, err := v.index.Search(ctx, query, limit)
	var similar []recall.Similar
	for rank, m := range matches {
		// Models differ in their range of cosines, so the rank counts too.
		if thing, ok := v.things[m.ID]; ok && m.Similarity > 0 {
			thing.Score = min(m.Similarity, 1) / (1 + float64(rank)/3)
			similar = append(similar, thing)
		}
	}
	return similar, err
}

func (v *vectorStore) fill(ctx context.Context) error {
	if v.filled.Load() {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Minute)
	defer cancel()
	err := v.index.Index(ctx, v.documents)
	v.filled.Store(err == nil)
	return err
}
