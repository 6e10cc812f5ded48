// Package imports holds the public packages to their dependencies, and to what
// their API may show.
package imports

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/testenv"
)

const module = "github.com/warcmill/warcmill/"

// layers holds the public packages. Each may depend only on earlier layers.
var layers = [][]string{{"warc"}, {"wat", "wet"}, {"page", "cdxindex"}, {"mapreduce"}, {"jobs"}, {"cmd"}}

func isHeavy(pkg string) bool {
	return strings.Contains(pkg, "github.com/aws/") || strings.Contains(pkg, "arrow-go") || strings.Contains(pkg, "github.com/spf13/")
}

// list returns a field of "go list" that is a list.
func list(t *testing.T, field, pkg string) []string {
	t.Helper()
	return goList(t, "{{join ."+field+` " "}}`, pkg)
}

func goList(t *testing.T, format, pkg string) []string {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), testenv.Program(t, "go"), "list", "-f", format, module+pkg).Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.Fields(string(out))
}

func TestEveryPublicPackageHasALayer(t *testing.T) {
	for _, pkg := range goList(t, `{{if and .GoFiles (ne .Name "main")}}{{.ImportPath}}{{end}}`, "...") {
		if !strings.Contains(pkg, "/internal/") && !slices.Contains(slices.Concat(layers...), strings.TrimPrefix(pkg, module)) {
			t.Errorf("%s can be imported by anyone; make it internal, or give it a layer", pkg)
		}
	}
}

func TestImportsRunOneWay(t *testing.T) {
	for i, layer := range layers {
		for _, pkg := range layer {
			deps := list(t, "Deps", pkg)
			for _, other := range slices.Concat(layers[i:]...) {
				if slices.Contains(deps, module+other) {
					t.Errorf("%s depends on %s", pkg, other)
				}
			}
		}
	}
}

func TestReadersStayLight(t *testing.T) {
	for _, pkg := range []string{"warc", "wat", "wet", "page", "cdxindex"} {
		for _, dep := range list(t, "Deps", pkg) {
			if isHeavy(dep) {
				t.Errorf("%s depends on %s", pkg, dep)
			}
		}
	}
}

func TestJobsUseOnlyWhatUsersCan(t *testing.T) {
	for _, imported := range list(t, "Imports", "jobs") {
		if strings.HasPrefix(imported, module+"internal/") {
			t.Errorf("jobs imports %s", imported)
		}
	}
}
