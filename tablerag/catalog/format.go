package catalog

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	jsqlx "github.com/jmoiron/sqlx"
	_ "github.com/mattn/go-sqlite3" // the driver "sqlite3"
)

const (
	// applicationID marks a SQLite file as a catalog. It is "SlTR".
	applicationID = 0x536C5452
	// formatVersion goes up with any change to the tables below, to the keys of
	// package textindex or to what package sheet reads from a file. A catalog
	// holds nothing that its sources do not, so an older one is built anew.
	formatVersion = 3
)

// The spreadsheets' own tables stand beside these, each under its name and with
// the sheet's row numbers as its rowids.
const schema = `
CREATE TABLE sluice_files (
	id INTEGER PRIMARY KEY,
	name TEXT, stamp TEXT,
	unreadable INTEGER, -- opening it failed, which may pass with no change to it
	skipped TEXT        -- JSON, or NULL for nothing
);
CREATE TABLE sluice_tables (
	id INTEGER PRIMARY KEY, file INTEGER,
	name TEXT, totals_name TEXT, sheet TEXT, title TEXT, area TEXT, records INTEGER,
	header TEXT, notes TEXT -- for search
);
CREATE TABLE sluice_details (id INTEGER PRIMARY KEY, detail TEXT); -- JSON, by table
CREATE TABLE sluice_margins (id INTEGER PRIMARY KEY, lines TEXT);  -- JSON, by table << 32 | row
CREATE TABLE sluice_segments (id INTEGER PRIMARY KEY, blocks INTEGER, docs BLOB);
CREATE TABLE sluice_blocks (id INTEGER PRIMARY KEY, data BLOB);    -- by segment << 16 | block
`

func marginID(table int64, row int) int64 { return table<<32 | int64(row) }

func blockID(segment int64, block int) int64 { return segment<<16 | int64(block) }

// inspect reports whether path holds a catalog of this version. It fails if
// what is there must not be replaced. SQLite is not asked, as it might write.
func inspect(path string) (isCurrent bool, err error) {
	info, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, fmt.Errorf("catalog: %w", err)
	}
	const versionAt, idAt = 60, 68
	header := make([]byte, idAt+4)
	if info.Mode().IsRegular() && info.Size() >= int64(len(header)) {
		file, err := os.Open(path)
		if err != nil {
			return false, fmt.Errorf("catalog: %w", err)
		}
		defer file.Close()
		if _, err := io.ReadFull(file, header); err != nil {
			return false, fmt.Errorf("catalog: %w", err)
		}
	}
	switch version := binary.BigEndian.Uint32(header[versionAt:]); {
	case !bytes.HasPrefix(header, []byte("SQLite format 3\x00")) || binary.BigEndian.Uint32(header[idAt:]) != applicationID:
		return false, fmt.Errorf("catalog: %s is not a Sluice catalog, so it is left as it is; set catalog to another path", path)
	case version > formatVersion:
		return false, fmt.Errorf("catalog: %s is from a later release of Sluice (format %d, not %d); upgrade, delete it, or set catalog to another path", path, version, formatVersion)
	default:
		return version == formatVersion, nil
	}
}

func openDB(path, parameters string) (*jsqlx.DB, error) {
	// A Windows path starts with its drive, which would be taken for a host.
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: parameters}
	return jsqlx.Open("sqlite3", uri.String())
}

var errDamaged = errors.New("the catalog is damaged")

// isCorrupt reads the message, since the driver has its codes only with cgo.
func isCorrupt(err error) bool {
	if err == nil {
		return false
	}
	for _, start := range [...]string{"database disk image is malformed", "malformed database schema", "file is not a database"} {
		if strings.HasPrefix(err.Error(), start) {
			return true
		}
	}
	return errors.Is(err, errDamaged)
}

func quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }
