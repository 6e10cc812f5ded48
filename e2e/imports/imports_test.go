// Package imports holds the public packages to their dependencies.
package imports

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/testenv"
)

const module = "github.com/warcmill/warcmill/"

func list(t *testing.T, field, pkg string) []string {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), testenv.Program(t, "go"), "list", "-f", "{{join ."+field+` " "}}`, module+pkg).Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.Fields(string(out))
}

func TestImportsRunOneWay(t *testing.T) {
	layers := [][]string{{"warc"}, {"wat", "wet"}, {"page", "cdxindex"}, {"mapreduce"}, {"jobs"}, {"cmd"}}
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
			if strings.Contains(dep, "aws-sdk") || strings.Contains(dep, "arrow-go") || strings.Contains(dep, "cobra") {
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
