// Package cookbook runs the commands that the README, the tutorial and the cookbook show.
package cookbook

import (
	"bufio"
	"bytes"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/clitest"
	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

func TestMain(m *testing.M) { clitest.Main(m) }

// needs tells from a recipe's text which other programs it runs.
var needs = map[string]string{"duckdb": "\nduckdb ", "python3": "```python", "go": "```go"}

// A block with a file's name is saved, an sh block is run, and the block after
// that is its output.
func TestRecipes(t *testing.T) {
	w := newWorld(t)
	// What a recipe's output does not show.
	checks := map[string]func(*testing.T, *clitest.Shell){
		"A site's PDFs as text, complete where the crawl cut them": w.checkPDFs,
	}
	for _, section := range strings.Split(readFile(t, "docs/guide/cookbook.md"), "\n## ")[1:] {
		title, _, _ := strings.Cut(section, "\n")
		check := checks[title]
		delete(checks, title)
		t.Run(title, func(t *testing.T) {
			t.Parallel()
			for program, sign := range needs {
				if strings.Contains(section, sign) {
					testenv.Program(t, program)
				}
			}
			if strings.Contains(section, needs["go"]) {
				downloadModules(t)
			}
			sh := w.shell(t)
			if w.follow(t, sh, blocksIn(section)); check != nil {
				check(t, sh)
			}
		})
	}
	for title := range checks {
		t.Errorf("no recipe is called %q", title)
	}
}

// downloadModules lets a recipe build offline. A workspace reads the go.mod of every
// dependency, also of those that building the tests has not needed.
func downloadModules(t *testing.T) {
	t.Helper()
	download := exec.CommandContext(t.Context(), "go", "mod", "download")
	download.Dir = testenv.Root()
	if said, err := download.CombinedOutput(); err != nil {
		t.Fatalf("go mod download: %v\n%s", err, said)
	}
}

func (w *world) follow(t *testing.T, sh *clitest.Shell, blocks []block) {
	if len(blocks) == 0 {
		t.Fatal("the recipe has no commands")
	}
	for len(blocks) > 0 {
		switch b := blocks[0]; {
		case b.file != "":
			sh.Write(b.file, []byte(b.text))
			blocks = blocks[1:]
		case b.language == "sh" && len(blocks) > 1 && blocks[1].language == "text":
			mustShow(t, strings.ReplaceAll(runScript(t, sh, b.text), w.port, ""), blocks[1].text)
			blocks = blocks[2:]
		default:
			t.Fatalf("this is neither a file, nor commands with their output:\n%s", b.text)
		}
	}
}

// runScript returns the standard output of commands that must all succeed.
func runScript(t *testing.T, sh *clitest.Shell, script string) string {
	t.Helper()
	c := exec.CommandContext(t.Context(), testenv.Program(t, "bash"), "-euo", "pipefail", "-c", script)
	var stderr bytes.Buffer
	c.Dir, c.Env, c.Stderr = sh.Dir, sh.Command().Env, &stderr
	out, err := c.Output()
	if err != nil {
		t.Fatalf("%s\n%v\n%s", script, err, &stderr)
	}
	return string(out)
}

func (w *world) checkPDFs(t *testing.T, sh *clitest.Shell) {
	for name, want := range map[string]string{"0000001-leaflet.pdf": shortPDF, "0000002-report.pdf": longPDF} {
		if got := sh.Read("pdfs/docs.example.org/" + name); got != want {
			t.Errorf("%s holds %q", name, got)
		}
	}
	var asked []string
	for _, hit := range w.web.Hits() {
		asked = append(asked, hit.Target)
	}
	if !slices.Equal(asked, []string{"/robots.txt", "/report.pdf"}) {
		t.Errorf("the site was asked for %v", asked)
	}
}

func TestTutorial(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	sh := w.shell(t)
	// It has to work offline.
	sh.Env = append(sh.Env, "WARCMILL_DATA_URL="+sh.Path("nowhere"), "WARCMILL_INDEX_URL="+sh.Path("nowhere"))
	w.follow(t, sh, blocksIn(readFile(t, "docs/guide/tutorial.md")))
}

var readmeCommand = regexp.MustCompile(`(?m)^warcmill (?:.*\\\n)*.*$`)

// The README's commands read the sample, the mirror and the world's web. The first one's
// output is shown as on a terminal.
func TestReadme(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	sh := w.shell(t)
	sh.Write("examples/sample.warc.gz", []byte(readFile(t, "examples/sample.warc.gz")))
	sh.Write("companies.csv", []byte("Company,Website\nThe Old Mill,mill.example\n"))
	blocks := blocksIn(readFile(t, "README.md"))
	mustShow(t, runScript(t, sh, readmeCommand.FindString(blocks[0].text)+" --format table"), blocks[1].text)
	var printed string
	for _, b := range blocks[2:] {
		for _, command := range readmeCommand.FindAllString(b.text, -1) {
			command = strings.ReplaceAll(command, "https://example.com/", "http://example.com"+w.port+"/")
			if args, isServer := strings.CutPrefix(command, "warcmill serve "); isServer {
				mustServe(t, sh, args)
			} else {
				printed += runScript(t, sh, command)
			}
		}
	}
	if found := sh.Read("contacts.csv"); !strings.Contains(found, "orders@mill.example") {
		t.Errorf("contacts.csv has\n%s", found)
	}
	if !sh.Exists("corpus/_SUCCESS") || !sh.Exists("corpus.html") || !strings.Contains(printed, "Our sourdough") {
		t.Errorf("the corpus is missing, or the search finds nothing:\n%s", printed)
	}
}

func mustServe(t *testing.T, sh *clitest.Shell, args string) {
	t.Helper()
	server := sh.Command(strings.Fields("serve --listen 127.0.0.1:0 --quiet " + args)...)
	out, err := server.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	wait := sh.Start(server)
	line, err := bufio.NewReader(out).ReadString('\n')
	_ = server.Process.Kill() // It may have failed already.
	if said := wait().Stderr; err != nil || !strings.Contains(line, "http://127.0.0.1:") {
		t.Errorf("serve printed %q and %q", line, said)
	}
}
