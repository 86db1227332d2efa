package catalog

import (
	"context"
	"path"
	"strconv"
	"strings"

	jsqlx "github.com/jmoiron/sqlx"

	"github.com/sluice/sluice/internal/textindex"
)

// How far a word counts in each field of a table, where a cell counts 1.
const (
	fileWeight   = 6
	sheetWeight  = 6
	titleWeight  = 10
	headerWeight = 3
	notesWeight  = 0.5
	cellsWeight  = 1
)

// index is the part of the search that stays in memory. The postings of the
// rows stay in the file.
type index struct {
	// tables has a document for each of the snapshot's tables, in their order.
	tables *textindex.Index
	// titles has the pairs of words in their names and titles.
	titles textindex.Pairs
	// tokens counts those in the rows of each table.
	tokens   []int
	segments []searchSegment
	docs     int
}

type searchSegment struct {
	segment
	// places has the place of each document's table in the snapshot.
	places []int32
	// once is what a term that occurs once scores in each document.
	once       []float32
	meanLength float64
}

func (s *snapshot) loadIndex(ctx context.Context) (*index, error) {
	x := &index{tables: textindex.New(fileWeight, sheetWeight, titleWeight, headerWeight, notesWeight), tokens: make([]int, len(s.tables))}
	places := make(map[uint32]int32, len(s.tables))
	texts := make(map[int64][2]string, len(s.tables))
	err := forEachRow(ctx, s.db, "SELECT id, header, notes FROM sluice_tables", func(row *tableRow) error {
		texts[row.ID] = [2]string{row.Header, row.Notes}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for _, t := range s.tables {
		file, sheet := strings.TrimSuffix(t.File, path.Ext(t.File)), t.Sheet
		if sheet == path.Base(file) {
			sheet = ""
		}
		x.tables.Add(file, sheet, t.Title, texts[t.id][0], texts[t.id][1])
		x.titles.Add(file, sheet, t.Title)
		places[uint32(t.id)] = int32(t.place)
	}
	segments, err := readSegments(ctx, s.db)
	if err != nil {
		return nil, err
	}
	tokens := 1
	for _, stored := range segments {
		seg := searchSegment{segment: stored, places: make([]int32, len(stored.docs)), once: make([]float32, len(stored.docs))}
		for i, d := range seg.docs {
			place, ok := places[d.table]
			if !ok {
				return nil, errDamaged
			}
			seg.places[i] = place
			if tokens += int(seg.lengths[i]); !d.inMargin {
				x.tokens[place] += int(seg.lengths[i])
			}
		}
		x.segments, x.docs = append(x.segments, seg), x.docs+len(seg.docs)
	}
	for i := range x.segments {
		seg := &x.segments[i]
		seg.meanLength = float64(tokens) / float64(x.docs)
		for doc := range seg.once {
			seg.once[doc] = seg.score(doc, 1)
		}
	}
	return x, nil
}

func (s *searchSegment) score(doc, count int) float32 {
	var f textindex.Frequency
	f.Add(float64(count), 1, float64(s.lengths[doc]), s.meanLength)
	return float32(f.Score())
}

// term is a term of a query, with its postings in each segment.
type term struct {
	textindex.Term
	postings []textindex.Postings
	// weight includes how rare the term is among rows.
	weight float32
}

// terms reads the postings of a query's terms.
func (x *index) terms(ctx context.Context, db *jsqlx.DB, query string) ([]term, error) {
	type want struct{ term, segment int }
	wants := map[int64][]want{}
	ids := []byte{'['}
	var terms []term
	for i, t := range textindex.Terms(query) {
		terms = append(terms, term{Term: t, postings: make([]textindex.Postings, len(x.segments))})
		for j, s := range x.segments {
			id := blockID(s.id, t.Key.Block(s.blocks))
			wants[id], ids = append(wants[id], want{i, j}), append(strconv.AppendInt(ids, id, 10), ',')
		}
	}
	err := forEachRow(ctx, db, "SELECT id, data FROM sluice_blocks WHERE id IN (SELECT value FROM json_each(?))", func(block *blockRow) error {
		for _, w := range wants[block.ID] {
			terms[w.term].postings[w.segment] = textindex.Find(block.Data, terms[w.term].Key)
		}
		return nil
	}, string(ids)+"-1]")
	for i, t := range terms {
		matching := 0
		for _, list := range t.postings {
			matching += list.Docs
		}
		terms[i].weight = float32(t.Weight * textindex.IDF(float64(min(matching, x.docs)), float64(x.docs)))
	}
	return terms, err
}

// eachRow calls f with the score of every row that has a term other than a minor one.
func (x *index) eachRow(terms []term, f func(s *searchSegment, doc int, score float32)) {
	var scores []float32
	for i := range x.segments {
		s := &x.segments[i]
		scores = append(scores[:0], make([]float32, len(s.docs))...)
		for _, t := range terms {
			for doc, count := range t.postings[i].All(len(scores)) {
				switch {
				case t.Minor && scores[doc] == 0:
				case count == 1:
					scores[doc] += t.weight * s.once[doc]
				default:
					scores[doc] += t.weight * s.score(doc, count)
				}
			}
		}
		for doc, score := range scores {
			if score > 0 {
				f(s, doc, score)
			}
		}
	}
}

// cells returns the cells of the tables as a field for these terms.
func (x *index) cells(terms []term) textindex.Stored {
	field := textindex.Stored{Weight: cellsWeight, Lengths: x.tokens, Counts: map[textindex.Key][]int{}}
	for _, t := range terms {
		counts := make([]int, len(x.tokens))
		for i := range x.segments {
			s := &x.segments[i]
			for doc, count := range t.postings[i].All(len(s.docs)) {
				if !s.docs[doc].inMargin {
					counts[s.places[doc]] += count
				}
			}
		}
		field.Counts[t.Key] = counts
	}
	return field
}
