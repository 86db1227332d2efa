package catalog

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/sluice/sluice/internal/jsonx"
	"github.com/sluice/sluice/tablerag"
	"github.com/sluice/sluice/tablerag/internal/sqlname"
	"github.com/sluice/sluice/tablerag/sheet"
	"github.com/sluice/sluice/tool"
)

// builder writes one draft. Readers parse the files ahead of it, it stores their
// tables in order, and indexers tokenize the rows meanwhile.
type builder struct {
	conn     *sql.Conn
	prepared map[string]*sql.Stmt
	names    sqlname.Set
	// created counts the tables that are listed in sqlite_schema.
	created int
	chunks  chan chunk

	progress    *progress
	done, total int64 // bytes of source
}

// parsed is a file that has been read, or could not be.
type parsed struct {
	sourceFile
	book *sheet.Workbook
	err  error
}

func build(ctx context.Context, path string, p plan, progress *progress) error {
	// The draft is thrown away on any failure, so it needs no journal.
	db, err := openDB(path, "_journal=OFF&_sync=OFF&_locking=EXCLUSIVE&_mutex=no")
	if err != nil {
		return err
	}
	defer db.Close()
	conn, err := db.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	b := &builder{conn: conn, prepared: map[string]*sql.Stmt{}, names: sqlname.Set{}, chunks: make(chan chunk, 64), progress: progress}
	defer func() {
		for _, statement := range b.prepared {
			statement.Close()
		}
	}()
	if err := b.begin(p); err != nil {
		return err
	}

	workers := min(runtime.GOMAXPROCS(0), 4)
	group, ctx := errgroup.WithContext(ctx)
	for i := range workers {
		group.Go(func() error {
			x := &indexer{conn: conn}
			if i == 0 && p.base != nil {
				if err := x.salvage(ctx, p); err != nil {
					return err
				}
			}
			return x.run(ctx, b.chunks)
		})
	}
	group.Go(func() error {
		defer close(b.chunks)
		return b.storeFiles(ctx, group, p.read, workers)
	})
	if err := group.Wait(); err != nil {
		return err
	}
	return b.commit()
}

func (b *builder) begin(p plan) error {
	for _, f := range p.read {
		b.total += weight(f)
	}
	script := "PRAGMA temp_store = MEMORY; PRAGMA secure_delete = ON; BEGIN; CREATE TEMP TABLE parked (type, name, tbl_name, rootpage, sql);"
	if p.base == nil {
		return b.script(fmt.Sprintf("%s PRAGMA application_id = %d; PRAGMA user_version = %d; %s", script, applicationID, formatVersion, schema))
	}
	if err := b.script(script); err != nil {
		return err
	}
	for _, t := range p.base.tables {
		b.names[strings.ToLower(t.name())], b.names[strings.ToLower(t.totals)] = 1, 1
	}
	for _, f := range p.drop {
		if err := b.dropFile(f); err != nil {
			return err
		}
	}
	return b.park()
}

// park takes the spreadsheets' tables out of sqlite_schema until the commit.
// SQLite scans that list for every CREATE TABLE, so ten times the files would
// take a hundred times as long. Nothing else has the draft open.
func (b *builder) park() error {
	const theirs = ` FROM main.sqlite_schema WHERE name NOT LIKE 'sluice\_%' ESCAPE '\';`
	b.created = 0
	return b.script("PRAGMA writable_schema = ON; INSERT INTO temp.parked SELECT *" + theirs + "DELETE" + theirs + "PRAGMA writable_schema = RESET")
}

func (b *builder) commit() error {
	return b.script("PRAGMA writable_schema = ON; INSERT INTO main.sqlite_schema SELECT * FROM temp.parked; PRAGMA writable_schema = OFF; COMMIT")
}

func (b *builder) script(sql string) error {
	_, err := b.conn.ExecContext(context.Background(), sql)
	return err
}

// exec runs a statement that will run again, and returns the last row's id.
func (b *builder) exec(query string, args ...any) (id int64, err error) {
	statement := b.prepared[query]
	if statement == nil {
		if statement, err = b.conn.PrepareContext(context.Background(), query); err != nil {
			return 0, err
		}
		b.prepared[query] = statement
	}
	result, err := statement.Exec(args...)
	if err != nil {
		return 0, err
	}
	return result.LastInsertId()
}

func (b *builder) dropFile(f *storedFile) error {
	var script strings.Builder
	fmt.Fprintf(&script, "DELETE FROM sluice_files WHERE id = %d;", f.id)
	for _, t := range f.tables {
		fmt.Fprintf(&script, "DELETE FROM sluice_tables WHERE id = %[1]d; DELETE FROM sluice_details WHERE id = %[1]d;", t.id)
		fmt.Fprintf(&script, "DELETE FROM sluice_margins WHERE id >= %d AND id < %d;", marginID(t.id, 0), marginID(t.id+1, 0))
		for _, name := range [...]string{t.name(), t.totals} {
			if name != "" {
				delete(b.names, strings.ToLower(name))
				fmt.Fprintf(&script, "DROP TABLE main.%s;", quote(name))
			}
		}
	}
	return b.script(script.String())
}

// weight is a file's share of the work.
func weight(f sourceFile) int64 { return f.size + 1024 }

// storeFiles parses files on several cores and stores them in order.
func (b *builder) storeFiles(ctx context.Context, group *errgroup.Group, files []sourceFile, workers int) error {
	// A parsed file takes several times its size, so large ones go one at a time.
	const bytesAhead = 24 << 20
	room := semaphore.NewWeighted(bytesAhead)
	queue := make(chan chan parsed, 2*workers)
	group.Go(func() error {
		defer close(queue)
		for _, f := range files {
			if err := room.Acquire(ctx, min(f.size, bytesAhead)); err != nil {
				return err
			}
			result := make(chan parsed, 1)
			select {
			case queue <- result:
				group.Go(func() error { result <- parse(ctx, f); return nil })
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		return nil
	})
	next := 0
	for result := range queue {
		b.progress.set(tool.Progress{Message: "Reading " + files[next].name, Done: int(b.done), Total: int(b.total)})
		f := <-result
		next++
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := b.storeFile(ctx, f); err != nil {
			return err
		}
		room.Release(min(f.size, bytesAhead))
	}
	return nil
}

func parse(ctx context.Context, f sourceFile) (p parsed) {
	if p.sourceFile = f; f.problem != "" {
		p.err = errors.New(f.problem)
		return p
	}
	// One file must not take the host and every other file with it.
	defer func() {
		if v := recover(); v != nil {
			p.err = fmt.Errorf("reading it met a fault in Sluice: %v", v)
		}
	}()
	// File times move in ticks. A write in the same tick as the last would leave
	// the stamp as it is, so that tick has to be over before the file is read.
	const tick = 20 * time.Millisecond
	if age := time.Since(f.modified); age > -tick && age < tick {
		time.Sleep(tick - age)
	}
	p.book, p.err = sheet.Read(ctx, f.path, f.source.options())
	return p
}

func (b *builder) storeFile(ctx context.Context, f parsed) error {
	var skipped []tablerag.Skipped
	_, unreadable := errors.AsType[*fs.PathError](f.err)
	if f.err != nil {
		f.book, skipped = &sheet.Workbook{}, []tablerag.Skipped{{File: f.name, Reason: reason(f.err)}}
	}
	for _, s := range f.book.Skipped {
		skipped = append(skipped, tablerag.Skipped{File: f.name, Sheet: s.Sheet, Reason: s.Reason})
	}
	var encoded []byte
	if len(skipped) > 0 {
		var err error
		if encoded, err = jsonx.Marshal(skipped); err != nil {
			return err
		}
	}
	id, err := insertRow(b, "INSERT INTO sluice_files (name, stamp, unreadable, skipped) VALUES (:name, :stamp, :unreadable, :skipped)",
		fileRow{Name: f.name, Stamp: f.stamp, Unreadable: unreadable && !canRead(f.path), Skipped: encoded})
	if err != nil {
		return err
	}

	rows, stored := 1, 0
	for _, t := range f.book.Tables {
		rows += t.Len()
	}
	advance := func(n int) {
		stored += n
		done := b.done + weight(f.sourceFile)*int64(stored)/int64(rows)
		b.progress.set(tool.Progress{Message: "Indexing " + f.name, Done: int(done), Total: int(b.total)})
	}
	for i, name := range b.tableNames(f.name, f.book.Tables) {
		if err := b.storeTable(ctx, id, name, f.book.Tables[i], advance); err != nil {
			return err
		}
	}
	advance(1)
	b.done += weight(f.sourceFile)
	return nil
}
