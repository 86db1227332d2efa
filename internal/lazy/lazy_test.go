package lazy

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAPatternIsCompiledOnce(t *testing.T) {
	digits := Regexp(`\d+`)
	assert.Equal(t, "42", digits().FindString("a42"))
	assert.Same(t, digits(), digits())
}

// A fault in a pattern would otherwise wait for the first input that needs it.
func TestEveryLiteralPatternCompiles(t *testing.T) {
	count := 0
	check := func(node ast.Node) {
		call, ok := node.(*ast.CallExpr)
		if !ok || len(call.Args) != 1 {
			return
		}
		function, isSelector := call.Fun.(*ast.SelectorExpr)
		literal, isLiteral := call.Args[0].(*ast.BasicLit)
		if isSelector && isLiteral && function.Sel.Name == "Regexp" {
			expr, err := strconv.Unquote(literal.Value)
			require.NoError(t, err)
			_, err = regexp.Compile(expr)
			require.NoError(t, err)
			count++
		}
	}
	require.NoError(t, filepath.WalkDir("../..", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".go" {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		require.NoError(t, err)
		for node := range ast.Preorder(file) {
			check(node)
		}
		return nil
	}))
	assert.NotZero(t, count)
}
