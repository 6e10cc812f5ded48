package fetch

import (
	"bytes"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/cdxindex"
	"github.com/warcmill/warcmill/internal/testkit/clitest"
	"github.com/warcmill/warcmill/internal/testkit/fixture"
	"github.com/warcmill/warcmill/internal/testkit/mirror"
	"github.com/warcmill/warcmill/warc"
)

func TestMain(m *testing.M) { clitest.Main(m) }

const crawl = "CC-MAIN-2025-33"

var words = strings.Fields

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// world is a crawl with an index, which is also in the file all.cdxj.
type world struct {
	*clitest.Shell
	t    *testing.T
	data *mirror.Server
	keys []string
}

// newWorld has so many files. File i holds page i of each site, and site 1 is in
// Icelandic, which only the index says.
func newWorld(t *testing.T, options mirror.Options, files, sites int) *world {
	w := &world{Shell: clitest.New(t), t: t, data: mirror.New(t, options)}
	pages, archives := make([][]fixture.Page, files), make([][]byte, files)
	for site := range sites {
		for i, p := range fixture.Site(site, files) {
			pages[i] = append(pages[i], p)
		}
	}
	for i := range archives {
		archives[i] = fixture.Archive(pages[i]...)
	}
	w.keys = w.data.AddCrawl(crawl, mirror.WARC, archives)
	var lines []byte
	for i, archive := range archives {
		for rec, err := range warc.NewReader(bytes.NewReader(archive), nil).All() {
			c := must(cdxindex.CaptureOf(must(rec, err)))
			if c.Filename, c.Languages = w.keys[i], "eng"; strings.Contains(c.URL, "site1.test") {
				c.Languages = "isl,eng"
			}
			lines = c.AppendCDXJ(lines)
		}
	}
	w.Env = append(w.Env, "WARCMILL_DATA_URL="+w.data.URL, "WARCMILL_INDEX_URL="+w.data.URL, "WARCMILL_PATIENCE=50ms", "WARCMILL_BACKOFF=1ms")
	w.putIndex(lines)
	return w
}

func (w *world) putIndex(lines []byte) {
	sorted := strings.SplitAfter(string(lines), "\n")
	slices.Sort(sorted)
	w.Write("all.cdxj", []byte(strings.Join(sorted, "")))
	const dir = "cc-index/collections/" + crawl + "/indexes/"
	var cluster bytes.Buffer
	z := cdxindex.NewZipNumWriter(&cluster, func(name string) (io.WriteCloser, error) {
		w.data.PutFile(dir+name, w.Path(name))
		return os.Create(w.Path(name))
	}, &cdxindex.ZipNumWriterOptions{BlockLines: 50})
	for _, line := range sorted[1:] {
		must(0, z.WriteLine([]byte(line)))
	}
	must(0, z.Close())
	w.data.Put(dir+"cluster.idx", cluster.Bytes())
}

func (w *world) run(code int, command string) clitest.Output {
	w.t.Helper()
	return w.Run(code, words(command)...)
}

// archiveRequests counts those since the last call.
func (w *world) archiveRequests() int {
	defer w.data.Reset()
	return len(w.data.Requests(".warc.gz"))
}

// urlsIn returns the URL of each record of an archive that must be whole.
func urlsIn(archive string) (urls []string) {
	for rec, err := range warc.NewReader(strings.NewReader(archive), nil).All() {
		urls = append(urls, must(rec, err).URL())
	}
	return urls
}

func urlsOf(site, n int) (urls []string) {
	for _, p := range fixture.Site(site, n) {
		urls = append(urls, p.URL)
	}
	return urls
}

// tree returns a directory's files, but for those that differ between runs.
func tree(sh *clitest.Shell, dir string) map[string]string {
	files := map[string]string{}
	must(0, fs.WalkDir(os.DirFS(sh.Path(dir)), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.HasPrefix(name, "_run/") && name != "_manifest.json" {
			files[name] = sh.Read(filepath.Join(dir, name))
		}
		return err
	}))
	return files
}

func (w *world) mustMatch(a, b string) {
	w.t.Helper()
	if x, y := tree(w.Shell, a), tree(w.Shell, b); len(x) == 0 || !maps.Equal(x, y) {
		w.t.Errorf("%s has %d files, and differs from %s with %d", a, len(x), b, len(y))
	}
}

func (w *world) count(pattern string) int { return len(must(filepath.Glob(w.Path(pattern)))) }
