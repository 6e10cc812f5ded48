package imports

import (
	"go/ast"
	"go/doc"
	"go/parser"
	"go/token"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// parse returns the files of a package that a field of "go list" names.
func parse(t *testing.T, field, pkg string) (files []*ast.File) {
	t.Helper()
	for _, name := range list(t, field, pkg) {
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join("../..", pkg, name), nil, parser.ParseComments)
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, file)
	}
	return files
}

func TestPublicPackagesAreDocumented(t *testing.T) {
	for _, pkg := range slices.Concat(layers...) {
		if !slices.ContainsFunc(parse(t, "GoFiles", pkg), func(f *ast.File) bool { return strings.HasPrefix(f.Doc.Text(), "Package "+path.Base(pkg)) }) {
			t.Errorf("%s has no doc comment", pkg)
		}
		examples := doc.Examples(parse(t, "XTestGoFiles", pkg)...)
		// An example has no testing.TB.
		if !slices.ContainsFunc(examples, func(e *doc.Example) bool { return e.Output != "" }) && pkg != forTests {
			t.Errorf("%s has no runnable example", pkg)
		}
	}
}

// Users can name neither an internal type nor an SDK's without importing it, and
// a change to one would be a change to the API.
func TestAPINamesNoHiddenPackage(t *testing.T) {
	for _, pkg := range slices.Concat(layers...) {
		for _, file := range parse(t, "GoFiles", pkg) {
			hidden := hiddenImports(file)
			ast.FileExports(file)
			ast.Inspect(file, func(node ast.Node) bool {
				if selector, ok := node.(*ast.SelectorExpr); ok {
					if name, ok := selector.X.(*ast.Ident); ok && slices.Contains(hidden, name.Name) {
						t.Errorf("the API of %s names %s.%s", pkg, name, selector.Sel)
					}
				}
				_, isBody := node.(*ast.BlockStmt)
				return !isBody
			})
		}
	}
}

func hiddenImports(file *ast.File) (names []string) {
	for _, spec := range file.Imports {
		imported, _ := strconv.Unquote(spec.Path.Value)
		switch {
		case !strings.Contains(imported, "/internal/") && !isHeavy(imported):
		case spec.Name != nil:
			names = append(names, spec.Name.Name)
		default:
			names = append(names, path.Base(imported))
		}
	}
	return names
}
