package catalog

import (
	"cmp"
	"context"
	"slices"

	"github.com/sluice/sluice/internal/jsonx"
	"github.com/sluice/sluice/internal/textindex"
	"github.com/sluice/sluice/tablerag"
)

const (
	// bestRowShare is what a table gains from its best row, since words that
	// meet in one row say more than words that are scattered.
	bestRowShare = 0.25
	// contextShare is what a row gains from its table's file, sheet, title and header.
	contextShare = 0.5
)

// hit is a row, or a table by its best row.
type hit struct {
	score float32
	place int32
	doc   doc
}

// compareHits puts the best first, and equals in the order of the sheets.
func compareHits(a, b hit) int {
	return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.place, b.place), cmp.Compare(a.doc.row, b.doc.row))
}

// FindTables implements [tablerag.Provider].
func (c *Catalog) FindTables(ctx context.Context, query string, offset, limit int) (page []tablerag.Table, total int, err error) {
	page, err = read(ctx, c, func(s *reading) (page []tablerag.Table, err error) {
		hits, terms, err := s.rankTables(ctx, query)
		total = len(hits)
		hits = hits[min(offset, total):]
		for _, h := range hits[:min(limit, len(hits))] {
			t := s.cite(s.tables[h.place]).Table
			if h.doc.row > 0 && err == nil {
				t.Matched, err = s.bestCell(ctx, h, terms)
			}
			page = append(page, t)
		}
		return page, err
	})
	return page, total, err
}

func (s *snapshot) rankTables(ctx context.Context, query string) ([]hit, []term, error) {
	hits := make([]hit, len(s.tables))
	for i := range hits {
		hits[i].place = int32(i)
	}
	if query == "" {
		return hits, nil, nil
	}
	x, terms, err := s.prepare(ctx, query)
	if err != nil {
		return nil, nil, err
	}
	x.eachRow(terms, func(seg *searchSegment, doc int, score float32) {
		if best := &hits[seg.places[doc]]; score > best.score || score == best.score && seg.docs[doc].row < best.doc.row {
			best.score, best.doc = score, seg.docs[doc]
		}
	})
	for i := range hits {
		hits[i].score *= bestRowShare
	}
	for _, h := range slices.Concat(x.tables.SearchWith(query, x.cells(terms)), x.titles.Search(query)) {
		hits[h.Doc].score += float32(h.Score)
	}
	// Asking for a table by its name finds it, whatever words are in the name.
	if t, err := s.table(query); err == nil {
		hits[t.place].score += 1 + slices.MinFunc(hits, compareHits).score
	}
	hits = slices.DeleteFunc(hits, func(h hit) bool { return h.score == 0 })
	slices.SortFunc(hits, compareHits)
	return hits, terms, nil
}

func (s *snapshot) prepare(ctx context.Context, query string) (*index, []term, error) {
	x, err := s.index()
	if err != nil {
		return nil, nil, err
	}
	terms, err := x.terms(ctx, s.db, query)
	return x, terms, err
}

func (s *snapshot) bestCell(ctx context.Context, h hit, terms []term) (*tablerag.Cell, error) {
	r, err := s.evidence(ctx, h, terms)
	if err != nil || len(r.Matched) == 0 {
		return nil, err
	}
	return &r.Cells[slices.IndexFunc(r.Cells, func(c tablerag.Cell) bool { return c.Cell == r.Matched[0] })], nil
}

// Search implements [tablerag.Provider].
func (c *Catalog) Search(ctx context.Context, query, table string, limit int) ([]tablerag.Record, error) {
	return read(ctx, c, func(s *reading) (records []tablerag.Record, err error) {
		var only *storedTable
		if table != "" {
			if only, err = s.table(table); err != nil {
				return nil, err
			}
		}
		x, terms, err := s.prepare(ctx, query)
		if err != nil {
			return nil, err
		}
		for _, h := range s.rankRows(x, query, terms, only, limit) {
			s.cite(s.tables[h.place])
			r, err := s.evidence(ctx, h, terms)
			if err != nil {
				return nil, err
			}
			// Keys are hashes, so once in a great while a row has the key and not the word.
			if len(r.Matched) > 0 {
				records = append(records, r)
			}
		}
		return records, nil
	})
}

func (s *snapshot) rankRows(x *index, query string, terms []term, only *storedTable, limit int) []hit {
	if limit < 1 {
		return nil
	}
	context := make([]float32, len(s.tables))
	for _, h := range x.tables.Search(query) {
		context[h.Doc] = float32(contextShare * h.Score)
	}
	best := make([]hit, 0, limit+1)
	x.eachRow(terms, func(seg *searchSegment, doc int, score float32) {
		h := hit{score: score, place: seg.places[doc], doc: seg.docs[doc]}
		// The margin is that context, and would count it twice.
		if !h.doc.inMargin {
			h.score += context[h.place]
		}
		if len(best) == limit && h.score < best[limit-1].score || only != nil && only.place != int(h.place) {
			return
		}
		if len(best) < limit || compareHits(h, best[limit-1]) < 0 {
			at, _ := slices.BinarySearchFunc(best, h, compareHits)
			best = slices.Insert(best, at, h)
			best = best[:min(len(best), limit)]
		}
	})
	return best
}

// evidence reads the row of a hit, and names the cells in which the terms are.
func (s *snapshot) evidence(ctx context.Context, h hit, terms []term) (tablerag.Record, error) {
	r := tablerag.Record{Source: s.tables[h.place].Source, Row: int(h.doc.row)}
	fill := s.readRow
	if h.doc.inMargin {
		fill = s.readMargin
	}
	if err := fill(ctx, s.tables[h.place], &r); err != nil {
		return r, err
	}
	scores := map[string]float32{}
	var keys []textindex.Key
	for _, c := range r.Cells {
		text, ok := jsonx.Unquote(c.Value)
		if !ok {
			text = numberText(c.Value)
		}
		keys, _ = textindex.AppendKeys(keys[:0], text)
		for _, t := range terms {
			if !t.Minor && slices.Contains(keys, t.Key) {
				scores[c.Cell] += t.weight
			}
		}
		if scores[c.Cell] > 0 {
			r.Matched = append(r.Matched, c.Cell)
		}
	}
	slices.SortStableFunc(r.Matched, func(a, b string) int { return cmp.Compare(scores[b], scores[a]) })
	return r, nil
}
