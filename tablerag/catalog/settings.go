package catalog

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sluice/sluice/tablerag/sheet"
)

// Settings says what to read and where to keep it.
type Settings struct {
	Sources []Source
	// Path is the catalog's file. By default it is in the user's cache folder,
	// under a name that follows from the sources.
	Path string
	// Name is the project's name, by default that of the sources' folder.
	Name string
}

// Source is a spreadsheet, or a folder of them to any depth. A file that is in
// two sources is read once, with the settings of the narrower.
type Source struct {
	Path string
	// Encoding is that of csv and tsv files that are not UTF-8 and have no
	// byte-order mark, such as "gb18030".
	Encoding string
	// IncludeHidden also reads hidden sheets.
	IncludeHidden bool

	// root is the folder from which files' names start.
	root string
}

func (s Source) options() *sheet.Options {
	return &sheet.Options{Encoding: s.Encoding, Hidden: s.IncludeHidden}
}

func (s Settings) resolve() (Settings, error) {
	if len(s.Sources) == 0 {
		return s, errors.New("sources must not be empty")
	}
	s.Sources = slices.Clone(s.Sources)
	root, identity := "", sha256.New()
	for i := range s.Sources {
		source := &s.Sources[i]
		folder, err := source.resolve()
		if err != nil {
			return s, fmt.Errorf("sources[%d]: %w", i, err)
		}
		root = commonFolder(cmp.Or(root, folder), folder)
		fmt.Fprintf(identity, "%q %q %t\n", source.Path, source.Encoding, source.IncludeHidden)
	}
	for i := range s.Sources {
		s.Sources[i].root = root
	}
	if s.Name == "" && len(s.Sources) == 1 {
		s.Name = filepath.Base(s.Sources[0].Path)
	}
	s.Name = cmp.Or(s.Name, filepath.Base(root))
	slices.SortStableFunc(s.Sources, func(a, b Source) int { return len(b.Path) - len(a.Path) })

	if s.Path == "" {
		cache, err := os.UserCacheDir()
		if err != nil {
			return s, fmt.Errorf("catalog must be set, since there is no cache folder: %w", err)
		}
		s.Path = filepath.Join(cache, "sluice", fmt.Sprintf("catalog-%x.db", identity.Sum(nil)[:8]))
	}
	path, err := filepath.Abs(s.Path)
	// A rename would replace a link, and not the file that it leads to.
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if s.Path = path; sheet.IsSpreadsheet(path) {
		return s, errors.New("catalog must not have the extension of a spreadsheet; use .db")
	}
	return s, err
}

// resolve makes the path absolute, and returns the folder that it is or is in.
func (s *Source) resolve() (folder string, err error) {
	if s.Path == "" {
		return "", errors.New("path must not be empty")
	}
	if err := s.options().Validate(); err != nil {
		return "", err
	}
	if s.Path, err = filepath.Abs(s.Path); err != nil {
		return "", err
	}
	switch info, err := os.Stat(s.Path); {
	case errors.Is(err, fs.ErrNotExist):
		return "", fmt.Errorf("the path %s does not exist", s.Path)
	case err != nil:
		return "", err
	case info.IsDir():
		return s.Path, nil
	case !sheet.IsSpreadsheet(s.Path):
		return "", fmt.Errorf("the path %s is not a folder or an xlsx, xlsm, csv or tsv file", s.Path)
	}
	return filepath.Dir(s.Path), nil
}

func commonFolder(a, b string) string {
	for !isWithin(a, b) && filepath.Dir(a) != a {
		a = filepath.Dir(a)
	}
	return a
}

func isWithin(folder, path string) bool {
	rest, ok := strings.CutPrefix(path, folder)
	return ok && (rest == "" || os.IsPathSeparator(rest[0]) || os.IsPathSeparator(folder[len(folder)-1]))
}
