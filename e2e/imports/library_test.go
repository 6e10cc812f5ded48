package imports

import (
	"cmp"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/commoncrawl"
	"github.com/warcmill/warcmill/crawl"
	"github.com/warcmill/warcmill/internal/testkit/testenv"
	"github.com/warcmill/warcmill/jobs"
	"github.com/warcmill/warcmill/mapreduce"
)

func TestTheCommandLineStandsOnTheLibrary(t *testing.T) {
	imported := list(t, "Imports", "cmd")
	for _, pkg := range []string{"commoncrawl", "mapreduce", "crawl", "jobs"} {
		if !slices.Contains(imported, module+pkg) {
			t.Errorf("cmd does not import %s", pkg)
		}
	}
	// With these, a flag could choose input or rule a crawl in a way that the library lacks.
	for _, pkg := range []string{"input/commoncrawl", "input/lookup", "input/filter", "crawl/scope", "crawl/session", "crawl/wire", "crawl/discover"} {
		if slices.Contains(imported, module+"internal/"+pkg) {
			t.Errorf("cmd imports internal/%s", pkg)
		}
	}
}

func TestExamplesImportNothingInternal(t *testing.T) {
	for _, imported := range goList(t, `{{join .Imports " "}}`, "examples/...") {
		if strings.HasPrefix(imported, module+"internal/") {
			t.Errorf("an example imports %s", imported)
		}
	}
}

func TestOnlyTheCrawlerLinksPebble(t *testing.T) {
	for pkg, want := range map[string]bool{"crawl": true, "commoncrawl": false, "mapreduce": false, "jobs": false} {
		if got := slices.ContainsFunc(list(t, "Deps", pkg), func(dep string) bool { return strings.Contains(dep, "pebble") }); got != want {
			t.Errorf("%s links Pebble: %v", pkg, got)
		}
	}
}

func readFromRoot(t *testing.T, name string) string {
	text, err := os.ReadFile(filepath.Join(testenv.Root(), name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func fieldsOf(types ...reflect.Type) (names []string) {
	for _, t := range types {
		for field := range t.Fields() {
			names = append(names, strings.ToLower(field.Name))
		}
	}
	return names
}

// renamed has the fields whose names are not those of their flags.
var renamed = map[string]string{
	"url": "patterns", "urls": "patternlists", "index": "indexes", "domain": "domains", "exclude-domain": "excludedomains",
	"exclude-url": "excludeurls", "status": "statuses", "mime": "mediatypes", "lang": "languages", "tmp-dir": "tempdir",
}

// These are about the terminal, about the process, or about a fleet's scheduler.
var onlyOnTheCommandLine = strings.Fields(`help quiet dry-run cpuprofile memprofile mutexprofile blockprofile
	engine master spark-conf spark-arg spark-log shards env spot grace`)

func TestEveryFlagHasItsField(t *testing.T) {
	surface := readFromRoot(t, "e2e/compat/surface.txt")
	input := fieldsOf(reflect.TypeFor[commoncrawl.Client](), reflect.TypeFor[commoncrawl.Files](), reflect.TypeFor[commoncrawl.Query](), reflect.TypeFor[commoncrawl.Filter]())
	printing := strings.Fields("output format fields rawcells overwrite strict count paths")
	for command, fields := range map[string][]string{
		"run anchors": slices.Concat(input, fieldsOf(reflect.TypeFor[mapreduce.Config](), reflect.TypeFor[jobs.AnchorsOptions]())),
		"query":       slices.Concat(input, printing),
		"catalog":     slices.Concat(input, printing),
		"download":    slices.Concat(input, printing),
		"crawl":       slices.Concat(fieldsOf(reflect.TypeFor[crawl.Crawler]()), strings.Fields("partitions rounds lease checkpoint workers tempdir")),
	} {
		flags := regexp.MustCompile(`(?m)^warcmill `+command+`: flag --(\S+)`).FindAllStringSubmatch(surface, -1)
		if len(flags) == 0 {
			t.Errorf("%s has no flags", command)
		}
		for _, match := range flags {
			flag := match[1]
			if !slices.Contains(onlyOnTheCommandLine, flag) && !slices.Contains(fields, cmp.Or(renamed[flag], strings.ReplaceAll(flag, "-", ""))) {
				t.Errorf("the library has no field for %s --%s", command, flag)
			}
		}
	}
}

func TestTheManualHasACallForEveryCommand(t *testing.T) {
	_, table, _ := strings.Cut(readFromRoot(t, "docs/reference/library.md"), "## The call for each command")
	table, _, _ = strings.Cut(table, "\n## ")
	commands := regexp.MustCompile(`(?m)^warcmill (\w+): flag`).FindAllStringSubmatch(readFromRoot(t, "e2e/compat/surface.txt"), -1)
	if len(commands) == 0 {
		t.Error("no command is known")
	}
	for _, match := range commands {
		if !regexp.MustCompile("(?m)^\\| [^|]*`" + match[1] + "[` ]").MatchString(table) {
			t.Fatalf("docs/reference/library.md has no row for %s", match[1])
		}
	}
}
