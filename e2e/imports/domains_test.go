package imports

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

// order holds the domains of internal/ among the public packages. Each may import
// only itself and those before it. docs/internals/architecture.md draws the same.
var order = []string{
	"internal/account", "internal/safetext", "internal/console", "internal/store", "internal/ordered", "internal/decode",
	"warc", "internal/content", "wat", "wet", "page", "cdxindex", "document",
	"internal/table", "internal/input", "commoncrawl", "internal/run", "mapreduce", "jobs",
	"internal/crawl", "crawl", "internal/command", "cmd", "internal/testkit",
}

// onlyFor names the one importer of some domains.
var onlyFor = map[string]string{"internal/console": "cmd", "internal/command": "cmd"}

const maxDomains = 14

// placeOf returns the index in order of the domain that holds pkg, or -1.
func placeOf(pkg string) int {
	return slices.IndexFunc(order, func(domain string) bool { return strings.HasPrefix(pkg+"/", module+domain+"/") })
}

func TestEveryDomainHasAPlaceAndADoc(t *testing.T) {
	entries, err := os.ReadDir(filepath.Join(testenv.Root(), "internal"))
	if err != nil || len(entries) > maxDomains {
		t.Fatalf("internal/ has %d entries: %v", len(entries), err)
	}
	architecture, err := os.ReadFile(filepath.Join(testenv.Root(), "docs", "internals", "architecture.md"))
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		name := entry.Name()
		if !slices.Contains(order, "internal/"+name) || !strings.Contains(string(architecture), "`"+name+"`") {
			t.Errorf("internal/%s is not in the order of the domains, or not in docs/internals/architecture.md", name)
		}
		doc, err := os.ReadFile(filepath.Join(testenv.Root(), "internal", name, "doc.go"))
		if err != nil || !strings.Contains(string(doc), " import") {
			t.Errorf("internal/%s has no doc.go that says what it may import: %v", name, err)
		}
	}
}

func TestDomainsImportOnlyThoseBelow(t *testing.T) {
	for _, edge := range goList(t, `{{$from := .ImportPath}}{{range .Imports}}{{$from}}>{{.}} {{end}}`, "...") {
		from, to, _ := strings.Cut(edge, ">")
		importer, imported := placeOf(from), placeOf(to)
		if importer < 0 || imported < 0 || importer == imported {
			continue
		}
		if imported > importer {
			t.Errorf("%s imports %s, which is above it", from, to)
		}
		if only := onlyFor[order[imported]]; only != "" && order[importer] != only {
			t.Errorf("%s imports %s, which is only for %s", from, to, only)
		}
	}
}

var flagInError = regexp.MustCompile(`(errors\.New|Errorf|Usagef|refusef)\("([^"]* )?(--[a-z][a-z-]+|-o)\b`)

// An error names an option as {name}, which account.Errorf spells for its reader.
func TestOnlyTheCommandLineSpellsFlagsInErrors(t *testing.T) {
	for _, pattern := range []string{"internal/...", "commoncrawl", "mapreduce/...", "crawl"} {
		for _, name := range goList(t, `{{$dir := .Dir}}{{range .GoFiles}}{{$dir}}/{{.}} {{end}}`, pattern) {
			code, err := os.ReadFile(name)
			if err != nil {
				t.Fatal(err)
			}
			for _, match := range flagInError.FindAllSubmatch(code, -1) {
				if flag := string(match[3]); flag != "--long" { // That one is of the zstd program.
					t.Errorf("%s has %s in an error", name, flag)
				}
			}
		}
	}
}
