package compat

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/clitest"
	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

var update = flag.Bool("update", false, "rewrite docs/reference/commands.md, and add what is new to surface.txt")

const (
	updateCommand = "go test ./e2e/compat -update"
	surfaceFile   = "e2e/compat/surface.txt"
)

func TestCommandLine(t *testing.T) {
	t.Parallel()
	root := readHelp(t, clitest.New(t), "", "")
	t.Run("surface is kept", func(t *testing.T) { checkSurface(t, root) })
	t.Run("help fits a screen", func(t *testing.T) { checkBriefHelp(t, clitest.New(t), root) })
	t.Run("commands page is current", func(t *testing.T) { checkCommandsPage(t, root) })
}

// Each line of the list is a promise. -update adds lines and removes none, so a
// break takes an edit by hand.
func checkSurface(t *testing.T, root command) {
	present := slices.Concat(surfaceOf(root), exitCodes(root), printedColumns(t, clitest.New(t)))
	promised := strings.FieldsFunc(readInRepository(t, surfaceFile), func(r rune) bool { return r == '\n' })
	for _, line := range without(promised, present) {
		t.Errorf("a break: %q is gone or has changed", line)
	}
	added := without(present, promised)
	if *update {
		writeInRepository(t, surfaceFile, strings.Join(slices.Compact(slices.Sorted(slices.Values(append(promised, added...)))), "\n")+"\n")
	} else if len(added) > 0 {
		t.Errorf("these are new; %s adds them to %s, for good:\n%s", updateCommand, surfaceFile, strings.Join(added, "\n"))
	}
}

func without(lines, others []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(others, line) })
}

// surfaceOf leaves out wording, and the names that help gives to values.
func surfaceOf(c command) (lines []string) {
	name := strings.TrimSpace("warcmill " + c.name)
	lines = append(lines, name)
	for _, g := range c.groups {
		lines = append(lines, flagLines(name, g)...)
	}
	for _, column := range c.columns {
		lines = append(lines, fmt.Sprintf("%s: column %s %s", name, column.name, column.kind))
	}
	for _, sub := range c.subcommands {
		if !c.takesJob() {
			lines = append(lines, surfaceOf(sub)...)
			continue
		}
		for _, g := range sub.commonFlags() {
			lines = append(lines, flagLines(name+" JOB", g)...)
		}
		if c.name == "run" {
			sub.groups = sub.ownFlags()
			lines = append(lines, surfaceOf(sub)...)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(lines)))
}

func flagLines(name string, g group) (lines []string) {
	for _, o := range g.options {
		line := name + ": flag " + o.long
		if o.short != "" {
			lines = append(lines, line+" as "+o.short)
		}
		if o.value != "" {
			line += " VALUE"
		}
		lines = append(lines, line)
	}
	return lines
}

var exitCode = regexp.MustCompile(`\d+`)

func exitCodes(root command) (lines []string) {
	_, list, _ := strings.Cut(root.description, "Exit codes:")
	for _, code := range exitCode.FindAllString(list, -1) {
		lines = append(lines, "warcmill: exit "+code)
	}
	return lines
}

var placeholder = regexp.MustCompile(`[A-Z]+`)

// printedColumns runs what has columns that help does not list. Each is a
// command as the list names it, and its arguments.
func printedColumns(t *testing.T, sh *clitest.Shell) (lines []string) {
	sh.Write("in.warc.gz", []byte(readInRepository(t, "examples/sample.warc.gz")))
	sh.Write("collinfo.json", []byte(`[{"id": "CC-MAIN-2025-05"}]`))
	sh.Write("crawl-data/CC-MAIN-2025-05/warc.paths.gz", []byte("crawl-data/CC-MAIN-2025-05/segments/1.2/warc/a.warc.gz\n"))
	sh.Env = append(sh.Env, "WARCMILL_DATA_URL="+sh.Dir, "WARCMILL_INDEX_URL="+sh.Dir)
	for _, command := range []string{
		"index in.warc.gz -o in.cdxj", "run hostgraph in.warc.gz -o graph", "run fulltext in.warc.gz -o fulltext", "plan anchors in.warc.gz -o planned",
		"fill https://mill.example/ --index in.cdxj -o filled --contact me@example.com --resolve *=127.0.0.1",
	} {
		sh.Run(0, strings.Fields(command)...)
	}
	for _, c := range [][2]string{
		{"catalog"},
		{"catalog CRAWL", "CC-MAIN-2025-05"},
		{"check", "in.warc.gz"},
		{"fill --dry-run", "https://mill.example/ --index in.cdxj"},
		{"index", "in.warc.gz"},
		{"jobs"},
		{"query", "mill.example --index in.cdxj"},
		{"rank", "graph"},
		{"run anchors --by-target", "in.warc.gz"},
		{"run contacts --per-page", "in.warc.gz"},
		{"run count --by host --distinct url", "in.warc.gz"},
		{"search", "fulltext rye"},
		{"status RUN", "planned"},
		{"status CRAWL", "filled"},
		{"status CRAWL --by-host", "filled"},
		{"status CRAWL --url", "https://mill.example/ filled"},
	} {
		args := strings.Fields(placeholder.ReplaceAllString(c[0], "") + " " + c[1] + " --format csv")
		header, _, _ := strings.Cut(sh.Run(0, args...).Stdout, "\n")
		for name := range strings.SplitSeq(header, ",") {
			lines = append(lines, fmt.Sprintf("warcmill %s: column %s", c[0], name))
		}
	}
	return lines
}

func readInRepository(t *testing.T, name string) string {
	data, err := os.ReadFile(filepath.Join(testenv.Root(), name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func writeInRepository(t *testing.T, name, text string) {
	if err := os.WriteFile(filepath.Join(testenv.Root(), name), []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}
