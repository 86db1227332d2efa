package stdio

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/sluice/sluice/internal/lazy"
)

// The variables that fill in what [Settings] leaves out.
const (
	ProjectVariable    = "TABLERAG_PROJECT"
	executableVariable = "TABLERAG_EXECUTABLE"
	cwdVariable        = "TABLERAG_CWD"
)

const projectPlaceholder = "{project}"

// Settings says how to start a server.
type Settings struct {
	// Name tells this catalog from others, as in mcp__NAME__get_project. The
	// default is "tablerag".
	Name string
	// Project is the project's file, by default $TABLERAG_PROJECT.
	Project string
	// Executable is by default $TABLERAG_EXECUTABLE, or else table-rag on the PATH.
	Executable string
	// Args are the program's arguments, in which {project} stands for the
	// project's absolute path. Nil means serve --project {project}, which has
	// not been confirmed against TableRAG itself.
	Args []string
	// Cwd is where the program runs: by default $TABLERAG_CWD, or else the
	// project's folder.
	Cwd string
	// PassEnv names more variables for the program to inherit. Otherwise it gets
	// only those that any program needs, and those that start with TABLERAG_.
	PassEnv []string
	// StartTimeout limits each start, with discovery. The default is 1 minute.
	StartTimeout time.Duration
}

var validName = lazy.Regexp(`^[A-Za-z0-9_-]{1,32}$`)

func (s Settings) resolve() (_ Settings, err error) {
	if s.Name = cmp.Or(s.Name, "tablerag"); !validName().MatchString(s.Name) {
		return s, errors.New("name must be up to 32 letters, digits, underscores and hyphens")
	}
	if s.StartTimeout = cmp.Or(s.StartTimeout, time.Minute); s.StartTimeout < 0 {
		return s, errors.New("startTimeoutMs must be positive")
	}
	if slices.ContainsFunc(s.PassEnv, func(name string) bool { return strings.Contains(name, "=") }) {
		return s, errors.New("passEnv takes the names of variables, and not their values")
	}
	if s.Project = cmp.Or(s.Project, os.Getenv(ProjectVariable)); s.Project == "" {
		return s, errors.New("project is not set, and neither is " + ProjectVariable)
	}
	if s.Project, err = existing("project", s.Project, false); err != nil {
		return s, err
	}
	if s.Cwd, err = existing("cwd", cmp.Or(s.Cwd, os.Getenv(cwdVariable), filepath.Dir(s.Project)), true); err != nil {
		return s, err
	}
	if s.Executable, err = exec.LookPath(cmp.Or(s.Executable, os.Getenv(executableVariable), "table-rag")); err != nil {
		return s, fmt.Errorf("executable cannot be run; install TableRAG, or set executable or %s to its path: %w", executableVariable, err)
	}
	if s.Args == nil {
		s.Args = []string{"serve", "--project", projectPlaceholder}
	}
	s.Args = slices.Clone(s.Args)
	for i, arg := range s.Args {
		s.Args[i] = strings.ReplaceAll(arg, projectPlaceholder, s.Project)
	}
	s.Executable, err = filepath.Abs(s.Executable)
	return s, err
}

func existing(key, path string, wantFolder bool) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", fmt.Errorf("%s: %w", key, err)
	}
	switch info, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist):
		return "", fmt.Errorf("%s: %s does not exist", key, path)
	case err != nil:
		return "", fmt.Errorf("%s: %w", key, err)
	case wantFolder && !info.IsDir():
		return "", fmt.Errorf("%s: %s is not a folder", key, path)
	case !wantFolder && info.IsDir():
		return "", fmt.Errorf("%s: %s is a folder, and not the project's file", key, path)
	}
	return path, nil
}

// ordinary matches the variables that say where things are and hold no secret.
var ordinary = lazy.Regexp(`(?i)^(PATH|PATHEXT|HOME|USER|LOGNAME|SHELL|TERM|TZ|LANG|LANGUAGE|LC_[A-Z]+|TMPDIR|TMP|TEMP|XDG_[A-Z]+_(HOME|DIRS?)|` +
	`VIRTUAL_ENV|CONDA_PREFIX|PYTHON(PATH|HOME|UTF8|IOENCODING)|(DY)?LD_LIBRARY_PATH|SSL_CERT_(FILE|DIR)|` +
	`SYSTEMROOT|SYSTEMDRIVE|WINDIR|COMSPEC|USERNAME|USERPROFILE|HOMEDRIVE|HOMEPATH|APPDATA|LOCALAPPDATA|PROGRAMDATA|PROGRAMFILES|PROCESSOR_ARCHITECTURE)$`)

// environment returns the child's variables, and the values to keep out of errors.
// The three that start a bridge are left out, or a Sluice child would start its own.
func (s Settings) environment() (variables, secrets []string) {
	const shortestSecret = 6
	variables = []string{}
	for _, variable := range os.Environ() {
		switch name, value, _ := strings.Cut(variable, "="); {
		case ordinary().MatchString(name):
			variables = append(variables, variable)
		case name == ProjectVariable || name == executableVariable || name == cwdVariable:
			if slices.Contains(s.PassEnv, name) {
				variables = append(variables, variable)
			}
		case strings.HasPrefix(name, "TABLERAG_") || slices.Contains(s.PassEnv, name):
			if variables = append(variables, variable); len(value) >= shortestSecret {
				secrets = append(secrets, value)
			}
		}
	}
	return variables, secrets
}
