package serve_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/clitest"
	"github.com/warcmill/warcmill/internal/testkit/storetest"
)

// startSite serves /last only after release is called. reached is closed when it is asked for.
func startSite(t *testing.T) (url string, reached chan struct{}, release func()) {
	reached = make(chan struct{})
	released := make(chan struct{})
	reach := sync.OnceFunc(func() { close(reached) })
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Oven", "hot")
		switch r.URL.Path {
		case "/robots.txt":
			http.NotFound(w, r)
		case "/":
			_, _ = io.WriteString(w, `<html><title>Mill</title><a href=/docs/a>a</a><a href=/docs/b>b</a><a href=/logo.svg>c</a><a href=/last>d</a>`)
		case "/logo.svg":
			w.Header().Set("Content-Type", "image/svg+xml")
			_, _ = io.WriteString(w, `<svg xmlns="http://www.w3.org/2000/svg"><script>x</script></svg>`)
		case "/last":
			reach()
			<-released
			fallthrough
		default:
			_, _ = fmt.Fprintf(w, "<html><p>Rye flour at %s", r.URL.Path)
		}
	}))
	release = sync.OnceFunc(func() { close(released) })
	t.Cleanup(site.Close)
	t.Cleanup(release)
	return site.URL, reached, release
}

func crawl(url, flags string) []string {
	return words("crawl " + url + "/ --contact me@example.com --delay 0 --allow-private " + flags)
}

func TestACrawlFromItsStartToItsRevisits(t *testing.T) {
	t.Parallel()
	url, reached, release := startSite(t)
	sh := clitest.New(t)
	wait := sh.Start(sh.Command(crawl(url, "-o may")...))
	<-reached
	a := serve(t, sh, "may")
	if got := a.ask("/dirs/may/report"); got.State != "running" || !got.Live {
		t.Errorf("the crawl is %s", got.State)
	}
	a.refuses("/dirs/may/pages", 409, "unfinished")
	release()
	wait()
	a.await("/dirs/may/report", func(got answer) bool { return got.State == "complete" && !got.Live })

	docs := a.ask("/dirs/may/pages?url=" + url + "/docs/")
	if got := urlsOf(docs.Captures); !slices.Equal(got, []string{url + "/docs/a", url + "/docs/b"}) {
		t.Fatalf("the prefix has %q", got)
	}
	a.hasRecord(docs.Captures[0].Link)
	if got := a.ask("/dirs/may/pages?limit=1&page=2&url=" + url + "/docs/*"); got.Total != 2 || got.Captures[0].URL != url+"/docs/b" {
		t.Errorf("the second page is %+v", got.Captures)
	}
	if got := a.ask("/dirs/may/page?url=" + url + "/"); got.Title != "Mill" || got.Status != 200 {
		t.Errorf("the seed is %+v", got.capture)
	}
	if got := a.page(200, "/dirs/may/pages?url=none.test").Find("#empty").Length(); got != 1 {
		t.Error("an empty list says nothing")
	}
	a.get(404, "/dirs/may/html?url="+url+"/logo.svg")
	a.refuses("/dirs/may/pages?url=a.test:x", 400, "bad-parameter")
	a.refuses("/dirs/may/page", 400, "bad-parameter")

	sh.Run(0, crawl(url, "-o june --previous may")...)
	sh.Run(0, words("run fulltext --index may --index june --url * -o index")...)
	revisit := "/dirs/june/page?url=" + url + "/docs/a"
	if got := serve(t, sh, "june").ask(revisit); !got.Revisit || got.HTMLError.Code != "no-html" {
		t.Errorf("a revisit without its original has %+v", got)
	}
	all := serve(t, sh, "index may june")
	if got := all.ask(revisit); got.Text != "Rye flour at /docs/a" || !slices.Contains(got.WARCHeaders, field{"WARC-Type", "revisit"}) {
		t.Errorf("a revisit with its original has %+v", got)
	}
	captures := all.ask("/dirs/index/page?url=" + url + "/docs/a").Captures
	all.hasRecord(captures[0].Link)
	if got := all.ask(captures[1].Link); !got.Revisit || !strings.Contains(all.decode(all.get(200, got.HTML)).HTML, "Rye flour") {
		t.Errorf("a revisit in an index has %+v", got)
	}

	index := sh.Read("may/index.cdxj")
	sh.Write("may/index.cdxj", []byte(index[:len(index)-20]))
	if len(a.ask("/dirs/may/pages").Warnings) == 0 {
		t.Error("a cut index is not named")
	}
	must(t, os.Rename(sh.Path("june/_crawl"), sh.Path("state")))
	must(t, os.Symlink(sh.Path("state"), sh.Path("june/_crawl")))
	all.await("/dirs/june/report", func(got answer) bool { return strings.Contains(got.Error.Message, "outside the directories") })
}

func TestDirectoriesInS3(t *testing.T) {
	t.Parallel()
	minio := storetest.StartMinIO(t)
	bucket := minio.Bucket(t)
	url, _, release := startSite(t)
	release()
	sh := clitest.New(t)
	sh.Env = append(sh.Env, minio.Env()...)
	sh.Run(0, crawl(url, "-o local --upload "+bucket+"/site")...)
	sh.Run(0, words("run fulltext "+bucket+"/site -o "+bucket+"/index")...)
	sh.Run(0, words("plan text "+bucket+"/site -o "+bucket+"/text")...)
	sh.Run(2, "serve", bucket+"/nothing").Says("is no index, run or crawl")

	a := serve(t, sh, bucket+"/index/ "+bucket+"/site "+bucket+"/text")
	a.hasRecord(a.ask("/dirs/index/search?q=rye").Hits[0].Link)
	a.hasRecord(a.ask("/dirs/site/pages?url=" + url + "/docs").Captures[0].Link)
	a.refuses("/dirs/site/report", 404, "not-found")
	a.refuses("/dirs/text/rows", 409, "unfinished")
	sh.Run(0, words("run text "+bucket+"/site -o "+bucket+"/text")...)
	a.await("/dirs/text/rows", func(got answer) bool { return got.Total == 4 })
}
