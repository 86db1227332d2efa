package catalog

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	jsqlx "github.com/jmoiron/sqlx"

	"github.com/sluice/sluice/sqlx"
	"github.com/sluice/sluice/sqlx/sqlite"
	"github.com/sluice/sluice/tablerag"
	"github.com/sluice/sluice/tool"
)

// snapshot is one catalog file, which never changes once it is in place.
type snapshot struct {
	path string
	info fs.FileInfo
	db   *jsqlx.DB
	// sql runs the model's statements.
	sql             *sqlite.Provider
	closed, damaged atomic.Bool

	files  map[string]*storedFile // by name
	tables []*storedTable         // by file, and then as they stand in it
	byName map[string]*storedTable
	index  func() (*index, error)
}

type storedFile struct {
	id          int64
	name, stamp string
	unreadable  bool
	skipped     []tablerag.Skipped
	tables      []*storedTable
}

type storedTable struct {
	tablerag.Table
	id     int64
	totals string
	// place is the table's index in snapshot.tables.
	place  int
	detail atomic.Pointer[detail]
}

func openSnapshot(ctx context.Context, path string) (_ *snapshot, err error) {
	s := &snapshot{path: path}
	if s.info, err = os.Stat(path); err != nil {
		return nil, err
	}
	if s.sql, err = sqlite.Open(sqlx.Settings{File: path}); err != nil {
		return nil, err
	}
	if s.db, err = openDB(path, "mode=ro&immutable=1&_mutex=no"); err != nil {
		return nil, errors.Join(err, s.sql.Close())
	}
	size := max(4, runtime.GOMAXPROCS(0))
	s.db.SetMaxOpenConns(size)
	s.db.SetMaxIdleConns(size)
	if runtime.GOOS == "windows" {
		s.db.SetConnMaxIdleTime(time.Second) // an open file cannot be replaced there
	}
	if err := s.load(ctx); err != nil {
		return nil, errors.Join(err, s.close())
	}
	s.index = retrying(func() (*index, error) { return s.loadIndex(context.WithoutCancel(ctx)) })
	return s, nil
}

// retrying is [sync.OnceValues] that does not remember a failure.
func retrying[T any](f func() (*T, error)) func() (*T, error) {
	var mu sync.Mutex
	var kept *T
	return func() (_ *T, err error) {
		mu.Lock()
		defer mu.Unlock()
		if kept == nil {
			kept, err = f()
		}
		return kept, err
	}
}

func (s *snapshot) load(ctx context.Context) error {
	var counts struct {
		Files  int `db:"files"`
		Tables int `db:"tables"`
	}
	if err := s.db.GetContext(ctx, &counts, "SELECT (SELECT count(*) FROM sluice_files) AS files, (SELECT count(*) FROM sluice_tables) AS tables"); err != nil {
		return err
	}
	s.files, s.byName, s.tables = make(map[string]*storedFile, counts.Files), make(map[string]*storedTable, counts.Tables), make([]*storedTable, 0, counts.Tables)
	byID := make(map[int64]*storedFile, counts.Files)
	err := forEachRow(ctx, s.db, "SELECT id, name, stamp, unreadable, skipped FROM sluice_files", func(row *fileRow) error {
		f := &storedFile{id: row.ID, name: row.Name, stamp: row.Stamp, unreadable: row.Unreadable}
		if s.files[f.name], byID[f.id] = f, f; row.Skipped == nil {
			return nil
		}
		return decode(row.Skipped, &f.skipped)
	})
	if err != nil {
		return err
	}
	err = forEachRow(ctx, s.db, "SELECT id, file, name, totals_name, sheet, title, area, records FROM sluice_tables", func(row *tableRow) error {
		t := &storedTable{id: row.ID, totals: row.TotalsName}
		t.Source.Table, t.Sheet, t.Title, t.Range, t.Records = row.Name, row.Sheet, row.Title, row.Area, row.RecordCount
		f := byID[row.FileID]
		if f == nil {
			return errDamaged
		}
		t.File, f.tables, s.tables = f.name, append(f.tables, t), append(s.tables, t)
		if s.byName[strings.ToLower(t.name())] = t; t.totals != "" {
			s.byName[strings.ToLower(t.totals)] = t // they are among its rows everywhere but in SQL
		}
		return nil
	})
	slices.SortFunc(s.tables, func(a, b *storedTable) int { return cmp.Or(strings.Compare(a.File, b.File), cmp.Compare(a.id, b.id)) })
	for i, t := range s.tables {
		t.place = i
	}
	return err
}

func (t *storedTable) name() string { return t.Source.Table }

func (s *snapshot) close() error {
	s.closed.Store(true)
	return errors.Join(s.db.Close(), s.sql.Close())
}

// isInPlace reports whether the path still leads to this file.
func (s *snapshot) isInPlace() bool {
	now, err := os.Stat(s.path)
	return err == nil && os.SameFile(s.info, now) && now.ModTime().Equal(s.info.ModTime()) && now.Size() == s.info.Size()
}

func (s *snapshot) table(name string) (*storedTable, error) {
	if t := s.byName[strings.ToLower(strings.Trim(name, `" `))]; t != nil {
		return t, nil
	}
	return nil, &tool.Error{Code: tool.NotFound, Message: fmt.Sprintf("there is no table %.100q", name), Err: tablerag.ErrNoTable}
}

func (s *snapshot) detail(ctx context.Context, t *storedTable) (*detail, error) {
	if d := t.detail.Load(); d != nil {
		return d, nil
	}
	d := &detail{}
	var data []byte
	if err := s.db.GetContext(ctx, &data, "SELECT detail FROM sluice_details WHERE id = ?", t.id); err != nil {
		return nil, err
	}
	if err := decode(data, d); err != nil {
		return nil, err
	}
	t.detail.Store(d)
	return d, nil
}

func decode[T any](data []byte, into *T) error {
	if err := json.Unmarshal(data, into); err != nil {
		return fmt.Errorf("%w: %w", errDamaged, err)
	}
	return nil
}
