package crawl_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/warcmill/warcmill/cdxindex"
	"github.com/warcmill/warcmill/internal/testkit/clitest"
	"github.com/warcmill/warcmill/internal/testkit/fixture"
	"github.com/warcmill/warcmill/internal/testkit/mirror"
	"github.com/warcmill/warcmill/warc"
)

const crawlID = "CC-MAIN-2025-05"

// publish serves pages as a crawl whose index has a shard for each line.
func publish(t *testing.T, sh *clitest.Shell, pages ...fixture.Page) *mirror.Server {
	const file, indexes = "crawl-data/" + crawlID + "/segments/1/warc/a.warc.gz", "cc-index/collections/" + crawlID + "/indexes/"
	m := mirror.New(t, mirror.Options{Dir: sh.Path("cc")})
	sh.Write("cc/"+file, fixture.Archive(pages...))
	var cluster bytes.Buffer
	sh.Write("cc/"+indexes+"cluster.idx", nil)
	index := cdxindex.NewZipNumWriter(&cluster, func(name string) (io.WriteCloser, error) { return os.Create(sh.Path("cc/" + indexes + name)) },
		&cdxindex.ZipNumWriterOptions{BlockLines: 1, ShardBlocks: 1})
	for line := range strings.Lines(sh.Run(0, "index", "cc/"+file, "--format", "cdxj").Stdout) {
		capture, err := cdxindex.ParseLine(line)
		must(t, err)
		capture.Filename = file
		must(t, index.WriteLine(capture.AppendCDXJ(nil)))
	}
	must(t, index.Close())
	sh.Write("cc/"+indexes+"cluster.idx", cluster.Bytes())
	sh.Env = append(sh.Env, "WARCMILL_DATA_URL="+m.URL, "WARCMILL_PATIENCE=1s")
	return m
}

func contact(name string) string {
	return `<a href="mailto:` + name + `@warcmill-shop.test">Write to us</a>`
}

func mustMatch(t *testing.T, w *web, rows []fate, want [][3]string) {
	t.Helper()
	if len(rows) != len(want) {
		t.Fatalf("rows are %+v", rows)
	}
	for i, row := range rows {
		if row.URL != w.url(want[i][0]) || row.Outcome != want[i][1] || !strings.Contains(row.Reason, want[i][2]) {
			t.Errorf("%+v is not %q", row, want[i])
		}
	}
}

func TestFillGivesEveryOutcome(t *testing.T) {
	live := reply(200, contact("live")+`<a href="/link">not followed</a>`)
	w := serve(t, routes{
		"b.test/missing": live, "b.test/old": live, "b.test/cut": live, "b.test/error": live, "b.test/Case": live, "b.test/loop1": live, "b.test/loop2": live,
		"b.test/new-home": live, "b.test/hop": moved("//a.test:PORT/good"), "c.test/robots.txt": text("User-agent: *\nDisallow: /"),
	})
	sh, recent := clitest.New(t), time.Now().UTC().Add(-time.Hour).Format(time.RFC3339)
	page := func(name string, status int, header string) fixture.Page {
		return fixture.Page{URL: w.url(name), Status: status, Header: header, Date: recent, Body: contact("archived")}
	}
	redirect := func(from, to string) fixture.Page { return page(from, 301, "Location: "+w.url(to)+"\r\n") }
	m := publish(t, sh, page("a.test/good", 200, ""), redirect("www.a.test/good", "a.test/good"), redirect("a.test/moved", "a.test/good"),
		redirect("a.test/gone", "b.test/new-home"), page("b.test/case", 200, ""), page("b.test/cut", 200, "Content-Length: 9999\r\n"),
		page("b.test/error", 503, ""), redirect("b.test/loop1", "b.test/loop2"), redirect("b.test/loop2", "b.test/loop1"),
		fixture.Page{URL: w.url("b.test/old"), Date: "2015-01-05T00:00:00Z"}, page("x.test/", 200, ""), page("z.test/", 200, ""))
	m.Inject(mirror.Fault{Key: "cdx-00011.gz", Status: http.StatusInternalServerError})
	want := [][3]string{
		{"a.test/good", "archived", crawlID}, {"www.a.test/good", "archived", ""}, {"a.test/moved", "archived", ""},
		{"a.test/gone", "fetched", "not in the archive"}, {"b.test/missing", "fetched", "not in the archive"}, {"b.test/Case", "fetched", "not in the archive"},
		{"b.test/old", "fetched", "2015-01-05 is too old"}, {"b.test/cut", "fetched", "truncated"}, {"b.test/error", "fetched", "HTTP 503"},
		{"b.test/loop1", "fetched", "loop"}, {"b.test/hop", "archived", ""},
		{"c.test/denied", "robots-denied", "robots.txt"}, {"b.test/404", "failed", "HTTP 404"}, {"z.test/", "lookup-failed", "500"},
	}
	var list string
	for _, row := range want {
		list += w.url(row[0]) + "\n"
	}
	sh.Write("urls.txt", []byte(list))

	dry := sh.Run(1, "fill", "urls.txt", "--crawl", crawlID, "--max-age", "1y", "--dry-run", "--resolve", "*=127.0.0.1").Says("4 archived, 1 lookup-failed, 9 to-crawl")
	if len(clitest.Rows[fate](t, dry.Stdout)) != len(want) || w.Count()+len(m.Requests(".warc.gz")) > 0 {
		t.Errorf("a dry run gave %s after %d requests to sites", dry.Stdout, w.Count())
	}

	line := command("fill urls.txt --crawl %s --max-age 1y -o out", crawlID)
	sh.Run(1, line...).Says("the lookup of 1 URL failed")
	mustMatch(t, w, clitest.Rows[fate](t, sh.Read("out/urls.jsonl")), want)
	m.Reset()
	sh.Run(0, line...).Says("5 archived, 7 fetched, 1 robots-denied, 1 failed")
	want[len(want)-1] = [3]string{"z.test/", "archived", crawlID}
	rows := clitest.Rows[fate](t, sh.Read("out/urls.jsonl"))
	mustMatch(t, w, rows, want)
	w.mustHaveAsked(t, "b.test/new-home b.test/missing b.test/Case b.test/old b.test/cut b.test/error b.test/loop2 b.test/hop b.test/404")

	stored := captures(t, sh, "out")
	for _, row := range rows {
		if row.Outcome == "robots-denied" {
			continue
		}
		rec, err := warc.ReadAt(strings.NewReader(sh.Read("out/"+row.File)), row.Offset)
		if err != nil || rec.ID() != stored[row.Final].ID() {
			t.Errorf("%+v does not lead to its record: %v", row, err)
		}
	}
	sh.Run(0, "fetch", "--locations", "out/urls.jsonl", "--strict", "-o", "listed.warc.gz")
	type found struct{ Site, Value string }
	got := fmt.Sprint(clitest.Rows[found](t, sh.Run(0, "run", "contacts", "out").Stdout))
	if want := "[{a.test archived@warcmill-shop.test} {b.test live@warcmill-shop.test} {z.test archived@warcmill-shop.test}]"; got != want {
		t.Errorf("contacts are %s", got)
	}
}

func TestFillCrawlsNothingWithoutTheArchive(t *testing.T) {
	for name, key := range map[string]string{"index": "cluster.idx", "records": ".warc.gz"} {
		t.Run(name, func(t *testing.T) {
			w, sh := serve(t, nil), clitest.New(t)
			m := publish(t, sh, fixture.Page{URL: w.url("a.test/"), Body: "page"})
			m.Inject(mirror.Fault{Key: key, Status: http.StatusInternalServerError})
			line := command("fill %s --crawl %s -o out", w.url("a.test/"), crawlID)
			sh.Run(1, line...).Says("1 lookup-failed")
			m.Reset()
			if sh.Run(0, line...).Says("1 archived"); w.Count() > 0 {
				t.Errorf("asked: %+v", w.Hits())
			}
			sh.Run(2, append(line, "--max-age", "30d")...).Says("begun with --crawl " + crawlID)
			sh.Run(2, append(line, "--max-age", "6m")...).Says("--max-age")
		})
	}
}

func TestFillFromAnEarlierCrawlResumes(t *testing.T) {
	w := serve(t, routes{"a.test/1": text("one"), "a.test/2": text("two"), "a.test/3": text("three")})
	sh := clitest.New(t)
	sh.Run(0, command("crawl -o before %s", w.url("a.test/1"))...)
	line := command("fill --index before/index.cdxj -o out %s", w.urls("a.test/1 a.test/2 a.test/3"))
	sh.Run(0, append(line, "--max-pages", "1")...).Says("1 archived, 1 fetched, 1 failed", "1 URL untried")
	sh.Run(0, line...).Says("1 archived, 2 fetched;")
	w.mustHaveAsked(t, "a.test/1 a.test/2 a.test/3")
	if stored := captures(t, sh, "out"); len(stored) != 3 {
		t.Errorf("stored: %v", stored)
	}
}

func TestFillKilledWhileCrawling(t *testing.T) {
	var killed atomic.Bool
	w := serve(t, routes{"b.test/": func(_ http.ResponseWriter, r *http.Request) {
		if !killed.Load() {
			<-r.Context().Done()
		}
	}})
	sh := clitest.New(t)
	m := publish(t, sh, fixture.Page{URL: w.url("a.test/"), Body: "page"})
	line := command("fill %s --crawl %s -o out", w.urls("a.test/ b.test/"), crawlID)
	filler := sh.Command(line...)
	must(t, filler.Start())
	await(t, "the crawl", func() bool { return len(w.asked()) > 0 })
	_, _ = filler.Process.Kill(), filler.Wait()
	killed.Store(true)
	m.Inject(mirror.Fault{Status: http.StatusInternalServerError}) // its part is done
	sh.Run(0, line...).Says("1 archived, 1 fetched;")
	if stored := captures(t, sh, "out"); len(stored) != 2 {
		t.Errorf("stored: %v", stored)
	}
}
