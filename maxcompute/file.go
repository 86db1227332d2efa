package maxcompute

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/sluice/sluice/tool"
)

const fileHint = "Give a new name such as orders.csv or reports/orders.jsonl."

// checkFileName accepts the same names on every system.
func checkFileName(name string) error {
	refuse := func(reason string) error {
		return &tool.Error{Code: tool.InvalidArgument, Message: fmt.Sprintf("exportFile %.100q %s", name, reason), Hint: fileHint}
	}
	unfit := func(r rune) bool { return !unicode.IsGraphic(r) || strings.ContainsRune(`\:*?"<>|`, r) }
	switch {
	case !filepath.IsLocal(name) || !fs.ValidPath(strings.TrimPrefix(name, "./")) || name[0] == '~':
		return refuse("must be a relative path inside the export folder, without ..")
	case len(name) > 255 || strings.ContainsFunc(name, unfit):
		return refuse(`must have at most 255 bytes, and no control character or any of \:*?"<>|`)
	case strings.Contains("/"+strings.TrimPrefix(name, "./"), "/."):
		return refuse("must not name a hidden file or folder")
	case formatOf(name) == nil:
		return refuse("must end in .csv, .jsonl or .ndjson")
	}
	return nil
}

// checkVacant fails early for a name that createFile would fail for at its end.
func checkVacant(dir, name string) error {
	root, err := os.OpenRoot(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return fmt.Errorf("exportDir cannot be used: %w", err)
	}
	defer root.Close()
	if _, err = root.Lstat(name); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return nameError(name, cmp.Or(err, fs.ErrExist))
}

func nameError(name string, err error) error {
	message := fmt.Sprintf("exportFile %q cannot be written inside the export folder: %v", name, err)
	if errors.Is(err, fs.ErrExist) {
		message = fmt.Sprintf("exportFile %q already exists, and files are never overwritten", name)
	}
	return &tool.Error{Code: tool.InvalidArgument, Message: message, Hint: fileHint, Err: err}
}

// createFile gives name to what write wrote only once that is whole. Every step
// goes through an [os.Root], so no symbolic link leads out of dir.
func createFile(dir, name string, write func(io.Writer) error) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	const exclusive = os.O_WRONLY | os.O_CREATE | os.O_EXCL
	draft := "." + rand.Text() + ".partial"
	file, err := root.OpenFile(draft, exclusive, 0o600)
	if err != nil {
		return err
	}
	defer func() {
		_ = file.Close()
		_ = root.Remove(draft) // on success it is already gone
	}()
	if err := write(file); err != nil {
		return err
	}
	if err := cmp.Or(file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := root.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return nameError(name, err)
	}
	// Renaming replaces a file, so the name is first claimed with an empty one.
	claim, err := root.OpenFile(name, exclusive, 0o600)
	if err != nil {
		return nameError(name, err)
	}
	if err := cmp.Or(claim.Close(), root.Rename(draft, name)); err != nil {
		return errors.Join(err, root.Remove(name))
	}
	return nil
}
