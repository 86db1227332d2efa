package main

import (
	"errors"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A go block that starts with a package clause must compile as it is. Any other
// is a fragment: declarations or statements, with no imports. A fragment may use
// ctx, tools and err, name things of the reader's that it does not declare,
// leave variables unused and return anything. All else must type-check.
const (
	fragmentPrelude = "var (\nctx context.Context\ntools tool.Set\nerr error\n)\n"
	module          = "github.com/sluice/sluice"
)

var (
	forgiven  = regexp.MustCompile(`^undefined: \w+$|and not used|return values`)
	qualifier = regexp.MustCompile(`\b([a-z]\w*)\.[A-Z]`)

	// outside are the packages that a fragment may use besides the repository's.
	outside = []string{
		"bufio", "bytes", "context", "database/sql", "encoding/json", "errors", "fmt", "io", "log", "log/slog", "net", "net/http",
		"os", "os/signal", "slices", "strconv", "strings", "sync", "testing", "time",
		"github.com/jackc/pgx/v5/pgxpool", "github.com/modelcontextprotocol/go-sdk/mcp", "github.com/openai/openai-go/v3",
		"github.com/cloudwego/eino/compose", "github.com/cloudwego/eino/flow/agent/react",
		"github.com/firebase/genkit/go/ai", "github.com/firebase/genkit/go/genkit", "github.com/anthropics/anthropic-sdk-go/v2",
	}
	// bridges are in modules of their own, where a block that names one is compiled.
	bridges = map[string]string{
		"einotool": "examples/frameworks", "genkittool": "examples/frameworks", "anthropictool": "examples/frameworks/anthropictool",
	}
)

// goList returns the pairs that go list prints in a folder of the repository.
func goList(t *testing.T, dir string, args ...string) map[string]string {
	cmd := exec.CommandContext(t.Context(), "go", append([]string{"list", "-e"}, args...)...)
	cmd.Dir, cmd.Stderr = filepath.Join(repository, dir), t.Output()
	out, err := cmd.Output()
	require.NoError(t, err)
	pairs := map[string]string{}
	for line := range strings.Lines(string(out)) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), " ")
		pairs[key] = value
	}
	return pairs
}

// packagesByName returns the import path of each package that a fragment may use.
func packagesByName(t *testing.T) map[string]string {
	paths := goList(t, ".", "-f", "{{.Name}} {{.ImportPath}}", "./...")
	maps.DeleteFunc(paths, func(name, path string) bool { return name == "main" || strings.Contains(path, "/internal/") })
	for _, p := range outside {
		name, _, _ := strings.Cut(path.Base(strings.TrimSuffix(strings.TrimSuffix(p, "/v2"), "/v3")), "-")
		paths[name] = p
	}
	for name := range bridges {
		paths[name] = module + "/examples/frameworks/" + name
	}
	return paths
}

func parseSnippet(fset *token.FileSet, text string, paths map[string]string) (file *ast.File, whole bool, err error) {
	if _, err := parser.ParseFile(fset, "", text, parser.PackageClauseOnly); err == nil {
		file, err = parser.ParseFile(fset, "", text, 0)
		return file, true, err
	}
	imports := map[string]bool{}
	for _, match := range qualifier.FindAllStringSubmatch(fragmentPrelude+text, -1) {
		if p := paths[match[1]]; p != "" && !strings.Contains(text, `"`+p+`"`) {
			imports[fmt.Sprintf("import %q;", p)] = true
		}
	}
	head := "package p;" + strings.Join(slices.Collect(maps.Keys(imports)), "")
	if file, err = parser.ParseFile(fset, "", head+text+fragmentPrelude, 0); err != nil {
		file, err = parser.ParseFile(fset, "", head+"func _() error {"+text+"return nil\n}\n"+fragmentPrelude, 0)
	}
	return file, false, err
}

func compileSnippet(t *testing.T, text string, paths map[string]string) error {
	fset := token.NewFileSet()
	file, whole, err := parseSnippet(fset, text, paths)
	if err != nil {
		return err
	}
	dir, args := ".", []string{"-export", "-f", "{{.ImportPath}} {{.Export}}"}
	for _, spec := range file.Imports {
		p := strings.Trim(spec.Path.Value, `"`)
		if args = append(args, p); bridges[path.Base(p)] != "" {
			dir = bridges[path.Base(p)]
		}
	}
	if _, err := os.Stat(filepath.Join(repository, dir)); err != nil {
		t.Skip("a module's zip leaves out the modules within it")
	}
	exports := goList(t, dir, args...)
	var faults []error
	checker := types.Config{
		Importer: importer.ForCompiler(fset, "gc", func(p string) (io.ReadCloser, error) { return os.Open(exports[p]) }),
		Error: func(err error) {
			if e, _ := errors.AsType[types.Error](err); whole || !forgiven.MatchString(e.Msg) {
				faults = append(faults, err)
			}
		},
	}
	_, _ = checker.Check("p", fset, []*ast.File{file}, nil) // Error has had every fault
	return errors.Join(faults...)
}

func TestDocsGoCompiles(t *testing.T) {
	paths := packagesByName(t)
	for _, s := range samples(t, "go") {
		t.Run(s.place, func(t *testing.T) {
			t.Parallel()
			assert.NoError(t, compileSnippet(t, s.text, paths))
		})
	}
	for text, want := range map[string]string{
		"tools, err := sqlx.Tool(db, nil)\n":       "undefined: sqlx.Tool",
		"o := sqlx.Options{Rows: 1}\n":             "unknown field Rows",
		"tools.Invoke(ctx, 1, nil)\n":              "cannot use 1",
		"package main\nfunc main() { absent() }\n": "undefined: absent",
	} {
		assert.ErrorContains(t, compileSnippet(t, text, paths), want)
	}
}
