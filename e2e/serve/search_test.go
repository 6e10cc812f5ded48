package serve_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/clitest"
	"github.com/warcmill/warcmill/internal/testkit/fixture"
)

// bakery has 25 pages on rye in English from 2025, and 5 in German from 2024.
func bakery() (pages []fixture.Page) {
	for i := range 25 {
		body := fmt.Sprintf(`<html lang=en><title>Loaf %d</title><p>Mix the Rye flour with %s water.`, i, strings.Repeat("more ", i))
		pages = append(pages, fixture.Page{URL: fmt.Sprint("http://bread.test/", i), Body: body, Date: "2025-03-01T10:00:00Z", Header: "X-Oven: hot\r\n"})
	}
	for i := range 5 {
		body := `<html lang=de><title>Brot</title><p>Roggen heißt auf Englisch rye, und das Mehl ist dunkel.`
		pages = append(pages, fixture.Page{URL: fmt.Sprint("http://www.brot.test/", i), Body: body, Date: "2024-06-01T10:00:00Z"})
	}
	return pages
}

// indexed returns a shell with warcs/in.warc.gz and its index.
func indexed(t *testing.T, pages ...fixture.Page) *clitest.Shell {
	t.Helper()
	sh := clitest.New(t)
	sh.Write("warcs/in.warc.gz", fixture.Archive(pages...))
	sh.Run(0, words("run fulltext warcs/in.warc.gz -o index --append")...)
	return sh
}

func TestPagesOfHitsAreThoseOfSearch(t *testing.T) {
	t.Parallel()
	sh := indexed(t, bakery()...)
	sh.Write("ranks.csv", []byte("url,pagerank\nhttp://bread.test/24,0.9\nhttp://bread.test/3,0.001\n"))
	var orders [][]string
	for _, flags := range []string{"", "--ranks ranks.csv"} {
		want := urlsOf(clitest.Rows[capture](t, sh.Run(0, words("search index rye --limit 0 --fields url "+flags)...).Stdout))
		a := serve(t, sh, "index "+flags)
		var got []string
		for path := "/dirs/index/search?q=rye&limit=7"; path != ""; {
			found := a.ask(path)
			if shown := a.page(200, path).Find("#hits li").Length(); found.Total != 30 || found.Pages != 5 || shown != len(found.Hits) {
				t.Fatalf("%s has %d hits on %d pages, and shows %d", path, found.Total, found.Pages, shown)
			}
			got = append(got, urlsOf(found.Hits)...)
			path = found.Next
		}
		if !slices.Equal(got, want) {
			t.Errorf("with %q the hits are %q, want %q", flags, got, want)
		}
		orders = append(orders, got)
	}
	if slices.Equal(orders[0], orders[1]) {
		t.Error("the ranks make no difference")
	}
}

func TestFiltersAndWrongParameters(t *testing.T) {
	t.Parallel()
	sh := indexed(t, bakery()...)
	sh.Write("sites.txt", []byte("bread.test\n"))
	a := serve(t, sh, "index")
	if got := a.do("GET", "/").header.Get("Location"); got != "/dirs/index/search" {
		t.Errorf("the only index is not the start, but %q", got)
	}
	const search = "/dirs/index/search?q=rye&"
	for params, want := range map[string]int{
		"site=brot.test": 5, "site=Brot.test,+bread.test": 30, "lang=de": 5, "lang=eng": 25, "lang=fra": 0,
		"since=2025": 25, "until=2024-06-01": 5, "site=bread.test&until=2024": 0, "site=&lang=&since=&until=": 30,
	} {
		if got := a.ask(search + params).Total; got != want {
			t.Errorf("%s has %d hits, want %d", params, got, want)
		}
	}
	if got := a.decode(a.do("GET", "/api"+search+"site=sites.txt").body); got.Total > 0 {
		t.Error("a parameter was read as a file")
	}
	page := a.page(200, search+"lang=de")
	if page.Find(".snippet mark").First().Text() != "rye" || page.Find("option[selected]").Text() != "deu (5)" {
		t.Errorf("the match or the language is not marked in %s", page.Text())
	}
	if got := a.page(200, search+"lang=fra").Find("#empty").Text(); !strings.Contains(got, "without the filters") {
		t.Errorf("without hits the page says %q", got)
	}
	for params, want := range map[string]string{
		"since=May": "since", "until=2024-13": "until", "since=2025&until=2024": "until", "lang=no+such": "lang", "site=a+b": "site",
		"page=0": "page", "page=99999999999999999999": "page", "limit=100000": "limit", "site=%zz": "",
	} {
		if got := a.refuses(search+params, 400, "bad-parameter").Parameter; got != want {
			t.Errorf("%s blames %q", params, got)
		}
	}
	if got := a.page(400, search+"since=May").Find("[aria-invalid]").AttrOr("value", ""); got != "May" {
		t.Errorf("the form has kept %q", got)
	}
	a.refuses("/dirs/index/search?q="+strings.Repeat("a+", 2000), 400, "bad-parameter")
	a.refuses(search+"page=1000000000000000", 404, "not-found")
	if last := a.page(404, search+"page=4").Find("#problem a").AttrOr("href", ""); len(a.ask(last).Hits) != 10 {
		t.Errorf("%s is not the last page", last)
	}
	for _, path := range words("/nothing /dirs/other/search /dirs/index/rows /dirs/index/page?id=30 /dirs/index/page?url=http://no.test/") {
		a.refuses(path, 404, "not-found")
	}
}

func TestAnIndexIsFollowedThroughItsLife(t *testing.T) {
	t.Parallel()
	sh := clitest.New(t)
	sh.Write("a.warc.gz", fixture.Archive(bakery()...))
	sh.Write("b.warc.gz", fixture.Archive(fixture.Page{URL: "http://a.test/", Body: "rye whisky"}))
	sh.Run(0, words("plan fulltext a.warc.gz -o index --append")...)
	a := serve(t, sh, "index")
	const search = "/dirs/index/search?q=rye"
	isLive := func(status int, path string) bool { return a.page(status, path).Find("body[data-live]").Length() > 0 }
	hasHits := func(n int) func(answer) bool { return func(got answer) bool { return got.Total == n } }

	a.refuses(search, 409, "unfinished")
	if !isLive(409, search) || !isLive(200, "/dirs/index/report") || !isLive(200, "/dirs") {
		t.Error("the pages of an unfinished index are not live")
	}
	sh.Run(0, words("run fulltext a.warc.gz -o index --append")...)
	a.await(search, hasHits(30))
	if isLive(200, "/dirs/index/report") || isLive(200, "/dirs") || a.ask("/dirs/index/report").Report.Verdict != "Complete" {
		t.Error("the report has not ended")
	}
	bookmark := a.ask(search).Hits[0]

	sh.Run(0, words("plan fulltext a.warc.gz b.warc.gz -o index --append")...)
	a.await("/dirs/index/report", func(got answer) bool { return got.Live })
	if got := a.ask(search).Total; got != 30 {
		t.Errorf("during an append there are %d hits", got)
	}
	sh.Run(0, words("run fulltext a.warc.gz b.warc.gz -o index --append")...)
	a.await(search, hasHits(31))
	if got := a.ask(bookmark.Link).URL; got != bookmark.URL {
		t.Errorf("the link to %s now leads to %s", bookmark.URL, got)
	}

	sh.Run(0, words("run fulltext b.warc.gz -o index --overwrite")...)
	a.await(search, hasHits(1))

	const part = "index/part-00000.sqlite"
	whole := sh.Read(part)
	must(t, os.Truncate(sh.Path(part), 100))
	a.await(search, func(got answer) bool { return got.Error.Status == 500 })
	if got := a.refuses(search, 500, "unreadable").Message; !strings.Contains(got, "part-00000") {
		t.Errorf("the damaged part is not named in %q", got)
	}
	sh.Write(part, []byte(whole))
	a.await(search, hasHits(1))

	sh.Run(0, words("run text a.warc.gz -o index --overwrite")...)
	a.await("/dirs/index/rows", hasHits(30))
}

func TestDamageWithinAPartIsNamed(t *testing.T) {
	t.Parallel()
	sh := indexed(t, bakery()...)
	const part = "index/part-00000.sqlite"
	sh.Write(part, make([]byte, len(sh.Read(part))))
	if got := serve(t, sh, "index").refuses("/dirs/index/search?q=rye", 500, "unreadable").Message; !strings.Contains(got, "part-00000") {
		t.Errorf("the damaged part is not named in %q", got)
	}
}
