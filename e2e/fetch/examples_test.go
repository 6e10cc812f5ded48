package fetch

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/crawltest"
	"github.com/warcmill/warcmill/internal/testkit/fixture"
	"github.com/warcmill/warcmill/internal/testkit/mirror"
	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

func readFromRoot(name string) string {
	return string(must(os.ReadFile(filepath.Join(testenv.Root(), name))))
}

func (w *world) program(name string, args ...string) string {
	w.t.Helper()
	c := exec.CommandContext(w.t.Context(), name, args...)
	c.Dir, c.Env = w.Dir, append(os.Environ(), w.Env...)
	out, err := c.CombinedOutput()
	if err != nil {
		w.t.Fatalf("%s %v: %v\n%s", name, args, err, out)
	}
	return string(out)
}

func serveTopics(out http.ResponseWriter, r *http.Request) {
	out.Header().Set("Content-Type", "text/html")
	_, _ = io.WriteString(out, map[string]string{
		"/":     `<a href="/sports">Sports</a> <a href="/a">More</a> <a href="/b">Baking</a> <a href="/rye">Flour</a>`,
		"/rye":  `<p>Rye, and more rye. <a href="/deep">Go on</a>`,
		"/deep": `<p>Nothing here. <a href="/deeper">Go on</a>`,
	}[r.URL.Path])
}

// Another module cannot import internal/, so building there also shows that no example does.
func TestExamplesWorkInAModuleOfTheirOwn(t *testing.T) {
	t.Parallel()
	w := newWorld(t, mirror.Options{}, 2, 2)
	w.data.Put(w.keys[0], fixture.Archive(
		fixture.Page{URL: "https://shop.test/", Body: "<title>Old</title>", Date: "2020-01-01"},
		fixture.Page{URL: "https://shop.test/", Body: "<title>Shop</title>"},
		fixture.Page{URL: "https://shop.test/gone", Body: "<title>Gone</title>", Status: 404}))
	index := w.run(0, "index --format cdxj "+w.data.URL+"/"+w.keys[0]).Stdout
	w.putIndex([]byte(strings.ReplaceAll(index, w.data.URL+"/", "")))
	const module = "github.com/warcmill/warcmill"
	_, requirements, _ := strings.Cut(readFromRoot("go.mod"), "\n")
	w.Write("go.mod", fmt.Appendf(nil, "module example.com/user\n%s\nrequire %s v0.0.0\nreplace %[2]s => %q\n", requirements, module, testenv.Root()))
	w.Write("go.sum", []byte(readFromRoot("go.sum")))
	manual := readFromRoot("docs/reference/library.md")
	for name, fewerLinesThan := range map[string]int{"titles/main.go": 30, "focused/main.go": 40, "custom/main.go": 30, "custom/main_test.go": 30} {
		source := readFromRoot("examples/" + name)
		w.Write(name, []byte(source))
		if lines := strings.Count(source, "\n"); lines >= fewerLinesThan {
			t.Errorf("%s has %d lines", name, lines)
		}
		if _, code, _ := strings.Cut(source, "\n)\n\n"); !strings.Contains(manual, code) {
			t.Errorf("docs/reference/library.md differs from examples/%s", name)
		}
	}
	goTool := testenv.Program(t, "go")
	w.program(goTool, "build", "-ldflags=-s", "-o", "bin/", "./titles", "./focused")
	w.program(goTool, "test", "-vet=off", "./custom")

	titles := w.program(w.Path("bin/titles"), "*.shop.test")
	if titles != `https://shop.test/ "Shop"`+"\n" {
		t.Errorf("the titles are\n%s", titles)
	}

	web := crawltest.NewWeb(serveTopics)
	defer web.Close()
	site := must(web.Listen("127.0.0.1", nil))
	got := w.program(w.Path("bin/focused"), "-private", "out", "me@example.com", site, "rye")
	if want := fmt.Sprintf("0 %s/\n2 %[1]s/rye\n0 %[1]s/deep\n", site); got != want {
		t.Errorf("the focused crawler printed\n%swant\n%s", got, want)
	}
}
