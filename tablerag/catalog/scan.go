package catalog

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sluice/sluice/tablerag/sheet"
	"github.com/sluice/sluice/tool"
)

const (
	maxFiles = 50_000
	// fewEntries is as many as can be looked at for less than a call costs.
	fewEntries = 250
)

// sourceFile is a spreadsheet as a look at its folder finds it.
type sourceFile struct {
	// name is what results call the file, and is unique.
	name, path string
	source     *Source
	size       int64
	modified   time.Time
	// stamp differs whenever reading the file might give something else.
	stamp string
	// problem says why the file will not be opened.
	problem string
}

// scan lists the sources' spreadsheets.
type scan struct {
	ctx   context.Context
	files []sourceFile // by name
	// watcher may be nil.
	watcher *watcher
	// seen has the paths of the files from earlier sources, which may overlap.
	seen map[string]bool
	// entries counts everything that was looked at.
	entries int
	// folders has when each last gained or lost an entry.
	folders []folderTime
}

type folderTime struct {
	path     string
	modified time.Time
}

func scanSources(ctx context.Context, sources []Source, w *watcher) (*scan, error) {
	s := &scan{ctx: ctx, watcher: w, seen: map[string]bool{}}
	for i := range sources {
		source := &sources[i]
		s.watch(source.Path)
		for _, f := range s.files[len(s.seen):] {
			s.seen[f.path] = true
		}
		if info, err := os.Stat(source.Path); err != nil || !info.IsDir() {
			s.add(source, source.Path, info, err)
		} else if err := s.folder(source, source.Path); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(s.files, func(a, b sourceFile) int { return strings.Compare(a.name, b.name) })
	return s, nil
}

// watch comes before the look at path, so that no change falls between the two.
func (s *scan) watch(path string) {
	if s.watcher != nil {
		s.watcher.add(path)
	}
}

func (s *scan) folder(source *Source, folder string) error {
	s.watch(folder)
	if info, err := os.Stat(folder); err == nil {
		s.folders = append(s.folders, folderTime{folder, info.ModTime()})
	}
	entries, err := os.ReadDir(folder)
	if err != nil {
		s.add(source, folder, nil, err)
	}
	s.entries += len(entries)
	s.files = slices.Grow(s.files, min(len(entries), maxFiles))
	for _, entry := range entries {
		switch name := entry.Name(); {
		case entry.IsDir() && (strings.HasPrefix(name, ".") || name == "__MACOSX"):
		case entry.IsDir():
			if err := s.folder(source, filepath.Join(folder, name)); err != nil {
				return err
			}
		case entry.Type()&fs.ModeSymlink != 0:
			s.link(source, filepath.Join(folder, name))
		case sheet.IsSpreadsheet(name):
			if info, err := entry.Info(); !errors.Is(err, fs.ErrNotExist) {
				s.add(source, filepath.Join(folder, name), info, err)
			}
		}
		if len(s.files) > maxFiles {
			return &tool.Error{
				Code:    tool.TooLarge,
				Message: fmt.Sprintf("the sources hold more than %d spreadsheets", maxFiles),
				Hint:    "Tell the user to name a narrower folder.",
			}
		}
	}
	return s.ctx.Err()
}

// link follows a link to a file inside the source. Whoever can put a file in the
// folder should not thereby publish one from elsewhere.
func (s *scan) link(source *Source, path string) {
	info, err := os.Stat(path)
	isFolder := err == nil && info.IsDir()
	if !isFolder && !sheet.IsSpreadsheet(path) {
		return
	}
	target, _ := filepath.EvalSymlinks(path) // a broken link has failed already
	inside, _ := filepath.EvalSymlinks(source.Path)
	if err == nil && (inside == "" || !isWithin(inside, target)) {
		s.add(source, path, nil, errors.New("it is a link that leads out of the folder; add it as a source to read it"))
	} else if !isFolder {
		s.add(source, path, info, err)
	}
}

func (s *scan) add(source *Source, path string, info fs.FileInfo, err error) {
	if !s.seen[path] {
		s.files = append(s.files, newSourceFile(source, path, info, err))
	}
}

func newSourceFile(source *Source, path string, info fs.FileInfo, err error) sourceFile {
	f := sourceFile{name: path, path: path, source: source}
	if path == source.root {
		f.name = filepath.Base(path)
	} else if isWithin(source.root, path) {
		f.name = strings.TrimLeft(filepath.ToSlash(path[len(source.root):]), "/")
	}
	stamp := make([]byte, 0, 256)
	switch {
	case err != nil:
		f.problem = reason(err)
	case !info.Mode().IsRegular():
		f.problem = "it is not an ordinary file"
	default:
		f.size, f.modified = info.Size(), info.ModTime()
		for _, n := range [...]int64{f.size, f.modified.UnixNano(), changeTime(info)} {
			stamp = append(strconv.AppendInt(stamp, n, 16), ' ')
		}
		stamp = append(strconv.AppendBool(stamp, source.IncludeHidden), source.Encoding...)
	}
	f.stamp = string(stamp) + " " + path + f.problem
	return f
}

// stampNow looks again at one of the files.
func (s *scan) stampNow(name string) string {
	i, found := slices.BinarySearchFunc(s.files, name, func(f sourceFile, name string) int { return strings.Compare(f.name, name) })
	if !found {
		return ""
	}
	info, err := os.Stat(s.files[i].path)
	return newSourceFile(s.files[i].source, s.files[i].path, info, err).stamp
}

// foldersChanged reports whether a file has been added, removed or replaced. It
// looks only at as many folders as a call can afford.
func (s *scan) foldersChanged() bool {
	return slices.ContainsFunc(s.folders[:min(len(s.folders), fewEntries)], func(f folderTime) bool {
		info, err := os.Stat(f.path)
		return err != nil || !info.ModTime().Equal(f.modified)
	})
}

// reason drops the path from an error, since it is listed beside the file's name.
func reason(err error) string {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return "it cannot be read: " + e.Err.Error()
	}
	return err.Error()
}
