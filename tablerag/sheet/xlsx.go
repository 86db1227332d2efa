package sheet

import (
	"archive/zip"
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
	"sync"

	"github.com/klauspost/compress/flate"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// archive is an xlsx or xlsm file.
type archive struct {
	parts map[string]*zip.File // by name in lower case
	// size is that of the file, and expanded that of the parts opened so far.
	size, expanded uint64
	budget         *budget
	styles         []style
	date1904       bool
	// strings waits for the shared strings, which are read beside the first sheet.
	strings func() (*sharedStrings, error)
}

type workbookPart struct {
	XMLName    xml.Name `xml:"workbook"`
	Properties struct {
		Date1904 string `xml:"date1904,attr"`
	} `xml:"workbookPr"`
	Sheets []struct {
		Name  string `xml:"name,attr"`
		State string `xml:"state,attr"`
		ID    string `xml:"id,attr"`
	} `xml:"sheets>sheet"`
}

type relationship struct {
	ID     string `xml:"Id,attr"`
	Type   string `xml:"Type,attr"`
	Target string `xml:"Target,attr"`
}

func readWorkbook(ctx context.Context, file *io.SectionReader, options *Options) (*Workbook, error) {
	book, err := readArchive(ctx, file, options)
	switch {
	case err == nil:
		return book, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case errors.Is(err, ErrTooLarge):
		return nil, err
	default:
		return nil, fmt.Errorf("the file is damaged or is not a workbook: %w", err)
	}
}

func readArchive(ctx context.Context, file *io.SectionReader, options *Options) (*Workbook, error) {
	zipped, err := zip.NewReader(file, file.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // nothing is extracted
		return nil, err
	}
	zipped.RegisterDecompressor(zip.Deflate, flate.NewReader)
	var reading sync.WaitGroup
	defer reading.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	a := &archive{parts: map[string]*zip.File{}, size: uint64(file.Size()), budget: &budget{ctx: ctx}}
	for _, part := range zipped.File {
		a.parts[partKey(part.Name)] = part
	}

	links, err := a.relationships("")
	if err != nil {
		return nil, err
	}
	main := target(links, "officeDocument", "xl/workbook.xml")
	var book workbookPart
	if err := unmarshalPart(a, main, &book); err != nil {
		return nil, err
	}
	a.date1904 = isTrue(book.Properties.Date1904)
	if links, err = a.relationships(main); err != nil {
		return nil, err
	}
	if a.styles, err = a.readStyles(target(links, "styles", "xl/styles.xml")); err != nil {
		return nil, err
	}
	a.strings = func() (*sharedStrings, error) { return &sharedStrings{}, nil }
	if name := target(links, "sharedStrings", "xl/sharedStrings.xml"); a.has(name) {
		part, size, err := a.open(name)
		if err != nil {
			return nil, err
		}
		a.strings = sync.OnceValues(func() (*sharedStrings, error) {
			defer part.Close()
			return readSharedStrings(ctx, newTags(part, size))
		})
		reading.Go(func() { _, _ = a.strings() })
	}
	return a.readSheets(book, links, options.Hidden)
}

func (a *archive) readSheets(book workbookPart, links []relationship, hidden bool) (*Workbook, error) {
	byID := map[string]relationship{}
	for _, link := range links {
		byID[link.ID] = link
	}
	out := &Workbook{}
	for _, s := range book.Sheets {
		name, link := unescapeCodes(s.Name), byID[s.ID]
		if !hidden && cmp.Or(s.State, "visible") != "visible" {
			out.Skipped = append(out.Skipped, Skipped{name, "the sheet is hidden; set the source's includeHidden to read it"})
			continue
		}
		if link.Type != "" && path.Base(link.Type) != "worksheet" {
			out.Skipped = append(out.Skipped, Skipped{name, "the sheet is a chart, dialog or macro, and holds no table"})
			continue
		}
		tables, err := a.readSheet(name, link.Target)
		if err != nil {
			return nil, fmt.Errorf("sheet %q: %w", name, err)
		}
		out.Tables = append(out.Tables, tables...)
	}
	if len(out.Tables) == 0 && len(out.Skipped) == 0 {
		out.Skipped = []Skipped{{Reason: "no sheet has a value in it"}}
	}
	return out, nil
}

func (a *archive) readSheet(name, partName string) ([]*Table, error) {
	part, size, err := a.open(partName)
	if err != nil {
		return nil, err
	}
	defer part.Close()
	w := worksheet{archive: a, tags: newTags(part, size), grid: &grid{name: name}}
	if err := w.read(); err != nil {
		return nil, err
	}
	if err := a.declareTables(w.grid, partName); err != nil {
		return nil, err
	}
	tables, err := w.grid.tables(a.budget)
	if w.unsaved > 0 {
		for _, t := range tables {
			t.warn("The sheet has formulas with no saved result (%d), which are kept as their text. Save the file in a spreadsheet program to compute them.", w.unsaved)
		}
	}
	return tables, err
}

func (a *archive) declareTables(g *grid, sheetPart string) error {
	links, err := a.relationships(sheetPart)
	g.declared = map[int][]declaredTable{}
	for _, link := range links {
		if path.Base(link.Type) != "table" || !a.has(link.Target) {
			continue
		}
		var table struct {
			Ref     string `xml:"ref,attr"`
			Headers string `xml:"headerRowCount,attr"`
			Totals  string `xml:"totalsRowCount,attr"`
		}
		if err := unmarshalPart(a, link.Target, &table); err != nil {
			return err
		}
		if r, ok := parseRange(table.Ref); ok {
			g.declared[r.Top] = append(g.declared[r.Top], declaredTable{r, table.Headers != "0", cmp.Or(table.Totals, "0") != "0"})
		}
	}
	return err
}

// relationships returns the links from a part, or from the package for "",
// with their targets resolved.
func (a *archive) relationships(from string) ([]relationship, error) {
	folder, base := path.Split(from)
	name := folder + "_rels/" + base + ".rels"
	if !a.has(name) {
		return nil, nil
	}
	var part struct {
		Links []relationship `xml:"Relationship"`
	}
	err := unmarshalPart(a, name, &part)
	for i, link := range part.Links {
		if link.Target = strings.ReplaceAll(link.Target, `\`, "/"); !path.IsAbs(link.Target) {
			link.Target = path.Join(folder, link.Target)
		}
		part.Links[i] = link
	}
	return part.Links, err
}

func target(links []relationship, kind, usual string) string {
	for _, link := range links {
		if path.Base(link.Type) == kind {
			return link.Target
		}
	}
	return usual
}

func partKey(name string) string {
	return strings.ToLower(strings.TrimPrefix(strings.ReplaceAll(name, `\`, "/"), "/"))
}

func (a *archive) has(name string) bool { return a.parts[partKey(name)] != nil }

// open refuses a part by the size that it claims. Package zip fails one that
// then gives more.
func (a *archive) open(name string) (io.ReadCloser, uint64, error) {
	part := a.parts[partKey(name)]
	if part == nil {
		return nil, 0, fmt.Errorf("the part %q is missing", name)
	}
	size := part.UncompressedSize64
	if a.expanded += min(size, maxExpandedBytes+1); a.expanded > maxExpandedBytes {
		return nil, 0, tooLarge("it expands to more than %d GiB", maxExpandedBytes>>30)
	}
	if a.expanded > plainBytes && a.expanded/maxRatio > a.size {
		return nil, 0, tooLarge("it expands to more than %d times its size", maxRatio)
	}
	r, err := part.Open()
	return struct {
		io.Reader
		io.Closer
	}{transform.NewReader(r, unicode.BOMOverride(transform.Nop)), r}, size, err
}

// unmarshalPart reads one of the small parts.
func unmarshalPart[T any](a *archive, name string, into *T) error {
	part, size, err := a.open(name)
	if err != nil {
		return err
	}
	defer part.Close()
	if size > plainBytes {
		return tooLarge("its list of sheets or styles has more than %d MiB", plainBytes>>20)
	}
	decoder := xml.NewDecoder(part)
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	if err := decoder.Decode(into); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return a.budget.check()
}

func isTrue(attribute string) bool { return attribute == "1" || strings.EqualFold(attribute, "true") }
