// Package sheet finds the tables in xlsx, xlsm, csv and tsv files.
//
// [Read] takes sheets as people make them, with titles, notes, blank rows,
// merged headers, totals and several tables to a sheet. Every cell that holds
// something ends up in a table's rows or in its margin, and whatever needed a
// judgement is told in a warning.
package sheet

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
)

// Options adjusts [Read]. Nil and the zero value give the defaults.
type Options struct {
	// Encoding is that of a csv or tsv file that is not UTF-8 and has no
	// byte-order mark, such as "gb18030" or "windows-1252".
	Encoding string
	// Hidden also reads hidden sheets.
	Hidden bool
}

// Validate returns an error if the encoding is unknown.
func (o *Options) Validate() error {
	_, err := o.encoding()
	return err
}

func (o *Options) encoding() (encoding.Encoding, error) {
	if o == nil || o.Encoding == "" {
		return encoding.Nop, nil
	}
	e, err := htmlindex.Get(o.Encoding)
	if err != nil {
		return nil, fmt.Errorf("encoding %q is unknown; use a name such as gb18030, big5, shift_jis, euc-kr or windows-1252", o.Encoding)
	}
	return e, nil
}

// Workbook is what one file holds.
type Workbook struct {
	// Tables are in the order of the sheets, and then from top to bottom.
	Tables []*Table
	// Skipped lists the sheets that were not read.
	Skipped []Skipped
}

// Skipped is a sheet that was left out.
type Skipped struct {
	Sheet, Reason string
}

// The first bytes of the containers that spreadsheets come in.
var (
	zipMagic      = []byte("PK\x03\x04")
	compoundMagic = []byte("\xD0\xCF\x11\xE0")
)

// IsSpreadsheet reports whether name has the extension of a spreadsheet, which
// includes the formats that [Read] refuses by name, and is not a lock file.
func IsSpreadsheet(name string) bool {
	base := filepath.Base(name)
	if strings.HasPrefix(base, "~$") || strings.HasPrefix(base, ".~lock.") || strings.HasPrefix(base, "._") {
		return false
	}
	switch strings.ToLower(filepath.Ext(base)) {
	case ".xlsx", ".xlsm", ".csv", ".tsv", ".xls", ".xlsb", ".ods", ".numbers", ".et":
		return true
	}
	return false
}

// Read finds the tables in the file at path, which it never changes. An error
// says why the file cannot be read, in words for its owner.
func Read(ctx context.Context, path string, options *Options) (*Workbook, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	return read(ctx, filepath.Base(path), io.NewSectionReader(file, 0, info.Size()), cmp.Or(options, &Options{}))
}

func read(ctx context.Context, name string, file *io.SectionReader, options *Options) (*Workbook, error) {
	magic := make([]byte, len(zipMagic))
	if _, err := file.ReadAt(magic, 0); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	extension := strings.ToLower(filepath.Ext(name))
	isText := extension == ".csv" || extension == ".tsv"
	switch {
	case !isText && extension != ".xlsx" && extension != ".xlsm":
		return nil, fmt.Errorf("the %s format is not read; save the file as .xlsx or .csv", cmp.Or(extension, "unnamed"))
	case file.Size() == 0:
		return nil, errEmpty
	case file.Size() > maxFileBytes:
		return nil, tooLarge("it has more than %d MiB", maxFileBytes>>20)
	case bytes.Equal(magic, compoundMagic):
		return nil, errors.New("the file is encrypted, or is an .xls under another name; save it as .xlsx with no password")
	case isText && !bytes.Equal(magic, zipMagic):
		return readText(ctx, name, file, options)
	default:
		return readWorkbook(ctx, file, options)
	}
}

var errEmpty = errors.New("the file is empty")
