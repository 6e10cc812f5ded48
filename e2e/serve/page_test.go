package serve_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/clitest"
	"github.com/warcmill/warcmill/internal/testkit/fixture"
)

const loaf = "/dirs/index/page?url=http://bread.test/0"

func (a app) hasRecord(path string) {
	a.t.Helper()
	if got := a.ask(path + "&show=headers"); !slices.Contains(got.HTTPHeaders, field{"X-Oven", "hot"}) || !slices.Contains(got.WARCHeaders, field{"WARC-Type", "response"}) {
		a.t.Errorf("%s has the headers %v and %v: %+v", path, got.HTTPHeaders, got.WARCHeaders, got.RecordError)
	}
}

// lacksRecord requires the text all the same.
func (a app) lacksRecord(path, code string) problem {
	a.t.Helper()
	got := a.ask(path)
	if got.RecordError.Code != code || got.HTTPHeaders != nil || !strings.Contains(got.Text, "Rye flour") {
		a.t.Errorf("%s has the text %q and %+v, want %s", path, got.Text, got.RecordError, code)
	}
	if shown := a.page(200, path+"&show=html").Find("#problem").Text(); !strings.Contains(shown, got.RecordError.Message) {
		a.t.Errorf("the page says %q", shown)
	}
	a.get(got.RecordError.Status, strings.Replace(path, "/page?", "/html?", 1))
	return got.RecordError
}

func TestArchivesAreOpenedOnlyWhereTheUserSaysSo(t *testing.T) {
	t.Parallel()
	sh := indexed(t, bakery()...)
	advice := serve(t, sh, "index").lacksRecord(loaf, "archive-not-served").Command
	a := serve(t, sh, strings.TrimPrefix(advice, "warcmill serve "))
	a.hasRecord(loaf)

	// The archive's name is relative to the directory in which the index was made.
	elsewhere := clitest.New(t)
	serve(t, elsewhere, sh.Path("index")+" --archives "+sh.Dir).hasRecord(loaf)

	must(t, os.Rename(sh.Path("warcs/in.warc.gz"), elsewhere.Path("in.warc.gz")))
	a.lacksRecord(loaf, "archive-missing")
	sh.Write("decoy/in.warc.gz", fixture.Archive(fixture.Site(1, 3)...))
	serve(t, sh, "index --archives decoy --archives "+elsewhere.Dir).hasRecord(loaf)

	must(t, os.Symlink(elsewhere.Path("in.warc.gz"), sh.Path("warcs/in.warc.gz")))
	a.lacksRecord(loaf, "archive-not-served")

	must(t, os.Remove(sh.Path("warcs/in.warc.gz")))
	sh.Write("warcs/in.warc.gz", []byte(elsewhere.Read("in.warc.gz")[:50]))
	a.lacksRecord(loaf, "unreadable")
}

func TestLocationsInRowsLeadNowhereElse(t *testing.T) {
	t.Parallel()
	sh := clitest.New(t)
	archive := fixture.Archive(bakery()[0])
	sh.Write("private/in.warc.gz", archive)
	sh.Write("warcs/other", nil)
	var strays atomic.Int64
	mirror := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasPrefix(r.URL.Path, "/pub/") || strings.Contains(r.URL.Path, "..") {
			strays.Add(1)
		}
		if r.URL.Path != "/pub/crawl-data/in.warc.gz" {
			http.NotFound(w, r)
			return
		}
		http.ServeFile(w, r, sh.Path("private/in.warc.gz"))
	}))
	defer mirror.Close()
	refused := []string{sh.Path("private/in.warc.gz"), "warcs/../private/in.warc.gz", mirror.URL + "/private/in.warc.gz", mirror.URL + "/pub/../in.warc.gz", "$(x) y/in.warc.gz"}
	allowed := []string{mirror.URL + "/pub/crawl-data/in.warc.gz", "crawl-data/in.warc.gz", "s3://elsewhere/crawl-data/in.warc.gz"}
	var rows string
	for i, file := range slices.Concat(refused, allowed, []string{""}) {
		name, err := json.Marshal(file)
		must(t, err)
		rows += fmt.Sprintf(`{"url":"http://bread.test/0","date":"%d-01-01T00:00:00Z","text":"Rye flour","file":%s,"offset":0,"length":%d}`+"\n", 2000+i, name, len(archive))
	}
	sh.Write("rows.jsonl", []byte(rows))
	sh.Run(0, words("run fulltext rows.jsonl -o index")...)
	a := serve(t, sh, "index --archives warcs --archives "+mirror.URL+"/pub")
	path := func(i int) string { return fmt.Sprintf("%s&time=%d0101000000", loaf, 2000+i) }
	for i := range refused {
		if advice := a.lacksRecord(path(i), "archive-not-served").Command; strings.Contains(advice, "$") && !strings.HasSuffix(advice, "$(x) y'") {
			t.Errorf("a name is not quoted in %s", advice)
		}
	}
	for i := range allowed {
		a.hasRecord(path(len(refused) + i))
	}
	a.lacksRecord(path(len(refused)+len(allowed)), "no-archive")
	if strays.Load() > 0 {
		t.Error("the server has asked outside the prefix")
	}
}

func TestCapturesAndArchivedHTML(t *testing.T) {
	t.Parallel()
	sh := indexed(t,
		fixture.Page{URL: "https://a.test/", Date: "2025-01-01T00:00:00Z", Type: "text/html; charset=koi8-r", Body: "<meta charset=koi8-r><p onclick=x>\xd2\xcf\xd6\xd8<script>x</script>"},
		fixture.Page{URL: "http://a.test/", Date: "2023-01-01T00:00:00Z", Body: "old"},
		fixture.Page{URL: "http://a.test/notes", Type: "text/plain", Body: "<b>notes</b> \u202e\x1b"},
		fixture.Page{URL: "javascript:alert(1)", Body: "<title>&lt;h2>odd</title>odd"},
	)
	a := serve(t, sh, "index --archives warcs")
	latest := a.ask("/dirs/index/page?url=https://a.test/&show=captures")
	if got := urlsOf(latest.Captures); !slices.Equal(got, words("http://a.test/ https://a.test/")) || !latest.Captures[1].Current || latest.Text != "рожь" {
		t.Fatalf("the page has the text %q and the captures %+v", latest.Text, latest.Captures)
	}
	if got := a.ask(latest.Captures[0].Link).Text; got != "old" {
		t.Errorf("the earlier capture has the text %q", got)
	}

	frame := a.page(200, "/dirs/index/page?url=https://a.test/&show=html").Find(`iframe[sandbox=""]`).AttrOr("src", "")
	got := a.do("GET", frame, "Sec-Fetch-Dest: iframe")
	if !strings.HasSuffix(got.body, "<body><p>рожь</p></body></html>") || !strings.HasPrefix(got.header.Get("Content-Security-Policy"), "sandbox; default-src 'none';") {
		t.Errorf("the frame has %q, with %v", got.body, got.header)
	}
	if got := a.do("GET", frame, "Sec-Fetch-Dest: document"); !strings.HasPrefix(got.header.Get("Location"), "/dirs/index/page?") {
		t.Errorf("outside its frame the HTML has the status %d", got.status)
	}
	if got := a.decode(a.get(200, latest.HTML)).HTML; !strings.HasSuffix(got, "рожь<script>x</script>") {
		t.Errorf("the source is %q", got)
	}

	const notes = "/dirs/index/page?url=http://a.test/notes"
	if got := a.page(200, notes).Find("#text").Text(); !strings.HasPrefix(got, "<b>notes</b>") || strings.ContainsAny(got, "\u202e\x1b") {
		t.Errorf("plain text is shown as %q", got)
	}
	if a.ask(notes).HTMLError.Code != "no-html" || strings.Contains(a.get(404, "/dirs/index/html?url=http://a.test/notes"), "notes") {
		t.Error("plain text is rendered")
	}
	odd := a.page(200, a.ask("/dirs/index/search?q=odd").Hits[0].Link)
	if odd.Find("h1").Text() != "<h2>odd" || odd.Find(".url a").Length() > 0 {
		t.Errorf("a title or a URL has become markup in %s", odd.Text())
	}
}
