// Package imports holds the public packages to their dependencies, and to what
// their API may show.
package imports

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

const module = "github.com/warcmill/warcmill/"

const forTests = "mapreduce/mapreducetest"

// layers holds the public packages. Each may depend only on earlier layers.
var layers = [][]string{{"warc"}, {"wat", "wet"}, {"page", "cdxindex"}, {"commoncrawl", "document"}, {"mapreduce", "crawl"}, {"jobs", forTests}, {"cmd"}}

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

// parsers holds the internal packages that the helpers of jobs may use. They work
// on what a Page's public methods return, as a library of a user's choice could.
var parsers = []string{
	"account", "safetext", "decode/fieldvalue", "decode/inflate", "decode/sniff", "decode/unpack", "content/extract", "content/htmlscan",
	"content/htmltree", "content/fasttext", "content/fulltext", "content/langid", "content/langid/grams",
	"content/imageref", "content/jsonld", "content/langcode", "content/robots", "content/weburl", "input/filter", "input/sitelist", "input/stringset", "input/userlist",
}

func TestJobsUseOnlyWhatUsersCan(t *testing.T) {
	for _, imported := range internalImports(t, "jobs") {
		t.Errorf("jobs imports internal/%s", imported)
	}
	// The parsers are checked too, or one of them could pass on what it borrows.
	var importers []string
	for _, helper := range goList(t, "{{.ImportPath}}", "jobs/...") {
		importers = append(importers, strings.TrimPrefix(helper, module))
	}
	for _, parser := range parsers {
		importers = append(importers, "internal/"+parser)
	}
	for _, pkg := range importers {
		for _, imported := range internalImports(t, pkg) {
			if !slices.Contains(parsers, imported) {
				t.Errorf("%s imports internal/%s, which gives built-in jobs more than users' jobs have", pkg, imported)
			}
		}
	}
}

// internalImports returns the packages below internal/ that pkg imports directly.
func internalImports(t *testing.T, pkg string) (names []string) {
	t.Helper()
	for _, imported := range list(t, "Imports", pkg) {
		if name, ok := strings.CutPrefix(imported, module+"internal/"); ok {
			names = append(names, name)
		}
	}
	return names
}

func TestOnlyDocumentsLinkPDFium(t *testing.T) {
	for pkg, want := range map[string]bool{"document": true, "page": false, "cdxindex": false, "mapreduce": false} {
		if got := slices.ContainsFunc(list(t, "Deps", pkg), func(dep string) bool { return strings.Contains(dep, "pdfium") }); got != want {
			t.Errorf("%s links PDFium: %v", pkg, got)
		}
	}
}

func TestOnlyJobsLinkSQLite(t *testing.T) {
	for pkg, want := range map[string]bool{"jobs": true, "mapreduce": false, "document": false, "cdxindex": false} {
		if got := slices.ContainsFunc(list(t, "Deps", pkg), func(dep string) bool { return strings.Contains(dep, "sqlite") }); got != want {
			t.Errorf("%s links SQLite: %v", pkg, got)
		}
	}
}
