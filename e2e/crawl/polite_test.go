package crawl_test

import (
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/warcmill/warcmill/internal/testkit/clitest"
	"github.com/warcmill/warcmill/internal/testkit/crawltest"
)

func TestRobotsAtEveryHop(t *testing.T) {
	w := serve(t, routes{
		"a.test/robots.txt": text("User-agent: *\nDisallow: /\n\nUser-agent: warcmill\nDisallow: /no"),
		"a.test/":           links("/no", "/hop", "/away"),
		"a.test/hop":        moved("/no2"),
		"a.test/away":       moved("//b.test:PORT/secret"),
		"b.test/robots.txt": moved("//c.test:PORT/rules"),
		"c.test/rules":      text("User-agent: *\nDisallow: /secret"),
		"d.test/robots.txt": reply(503, ""),
		"e.test/robots.txt": reply(403, ""),
		"f.test/robots.txt": moved("//g.test:PORT/robots.txt"),
		"g.test/robots.txt": moved("//f.test:PORT/robots.txt"),
	})
	sh := clitest.New(t)
	sh.Run(0, command("crawl -o out --scope any --delay 20ms %s", w.urls("a.test/ d.test/ e.test/ f.test/ g.test/"))...).Says("3 robots-denied")
	w.mustHaveAsked(t, "a.test/ a.test/hop a.test/away c.test/rules e.test/ f.test/ g.test/")
	mustBe(t, sh, w.url("b.test/secret"), "robots-denied", "robots.txt")
	mustBe(t, sh, w.url("d.test/"), "failed", "robots.txt is unreachable: HTTP 503")
	if early := crawltest.TooEarly(w.Hits(), 20*time.Millisecond); len(early) > 0 {
		t.Errorf("too early: %+v", early)
	}
	if agent := w.Hits()[0].Header.Get("User-Agent"); !strings.HasPrefix(agent, "warcmill/") || !strings.HasSuffix(agent, "(+me@example.com)") {
		t.Errorf("the User-Agent is %q", agent)
	}
}

func TestRulesAreOfOnePort(t *testing.T) {
	closed := serve(t, routes{"a.test/robots.txt": text("User-agent: *\nDisallow: /")})
	open := crawltest.NewWeb(routes{"a.test/": links()}.serve)
	defer open.Close()
	url, err := open.Listen("127.0.0.1", nil)
	must(t, err)
	clitest.New(t).Run(0, command("crawl -o out %s %s", closed.url("a.test/"), strings.Replace(url, "127.0.0.1", "a.test", 1))...).Says("1 fetched, 1 robots-denied")
	closed.mustHaveAsked(t, "")
}

func TestPausesThatHostsAskFor(t *testing.T) {
	var tries atomic.Int64
	w := serve(t, routes{
		"slow.test/robots.txt": text("User-agent: *\nCrawl-delay: 0.3"),
		"slow.test/":           links("/1", "/2"),
		"busy.test/": func(w http.ResponseWriter, r *http.Request) {
			map[bool]http.HandlerFunc{true: reply(429, "", "Retry-After", "1"), false: links()}[tries.Add(1) == 1](w, r)
		},
		"never.test/robots.txt": text("User-agent: *\nCrawl-delay: 86400"),
		"later.test/":           reply(503, "", "Retry-After", "86400"),
	})
	sh, line := clitest.New(t), command("crawl -o out %s", w.urls("slow.test/ busy.test/ never.test/ later.test/ later.test/2"))
	sh.Run(0, line...)
	sh.Run(0, append(line, "--retry-failed")...) // a new run does not forget them
	w.mustHaveAsked(t, "slow.test/ slow.test/1 slow.test/2 busy.test/ busy.test/ later.test/")
	for host, delay := range map[string]time.Duration{"slow.test": 300 * time.Millisecond, "busy.test": time.Second} {
		hits := slices.DeleteFunc(w.Hits(), func(h crawltest.Hit) bool { return h.Host != host || host == "busy.test" && h.Target != "/" })
		if early := crawltest.TooEarly(hits, delay); len(early) > 0 {
			t.Errorf("too early: %+v", early)
		}
	}
	mustBe(t, sh, w.url("never.test/"), "failed", "Crawl-delay")
	mustBe(t, sh, w.url("later.test/2"), "failed", "--max-delay")
	if resp, err := captures(t, sh, "out")[w.url("busy.test/")].Response(); err != nil || resp.Status() != 200 {
		t.Errorf("the retry is not what is stored: %v", err)
	}
}

func TestFailingHostIsGivenUp(t *testing.T) {
	var well atomic.Bool
	page := func(w http.ResponseWriter, r *http.Request) {
		reply(map[bool]int{true: 200, false: 503}[well.Load()], "")(w, r)
	}
	w := serve(t, routes{"a.test/1": page, "a.test/2": page, "a.test/3": page, "a.test/4": page})
	sh, line := clitest.New(t), command("crawl -o out --max-failures 3 --backoff 50ms %s", w.urls("a.test/1 a.test/2 a.test/3 a.test/4"))
	sh.Run(1, line...).Says("nothing was fetched", "given up after 3 failures")
	sh.Run(1, line...).Says("an earlier run gave up", "add --retry-failed")
	if hits := w.Hits()[1:]; len(hits) != 3 || len(crawltest.TooEarly(hits, 50*time.Millisecond))+len(crawltest.TooEarly(hits[1:], 100*time.Millisecond)) > 0 {
		t.Errorf("no backing off: %+v", hits)
	}
	well.Store(true)
	sh.Run(0, append(line, "--retry-failed")...).Says("4 fetched")
}

func TestStoredErrorIsRetriedOnRequest(t *testing.T) {
	w := serve(t, routes{"a.test/": reply(500, "")})
	sh, line := clitest.New(t), command("crawl -o out %s", w.urls("a.test/ a.test/404"))
	sh.Run(0, line...)
	sh.Run(0, line...)
	sh.Run(0, append(line, "--retry-failed")...)
	w.mustHaveAsked(t, "a.test/ a.test/404 a.test/")
}

func TestRobotsTags(t *testing.T) {
	w := serve(t, routes{
		"a.test/":       links("/meta", "/header", "/hidden", "/other"),
		"a.test/meta":   reply(200, `<a href=/no>x</a><meta name=robots content=nofollow>`),
		"a.test/header": reply(200, `<a href=/no>x</a>`, "X-Robots-Tag", "warcmill: nofollow, noarchive"),
		"a.test/hidden": reply(200, `<meta name=warcmill content=noindex><a href=/1>x</a>`),
		"a.test/other":  reply(200, `<a href=/2>x</a>`, "X-Robots-Tag", "otherbot: none"),
	})
	sh := clitest.New(t)
	sh.Run(0, command("crawl -o out %s", w.url("a.test/"))...)
	w.mustHaveAsked(t, "a.test/ a.test/meta a.test/header a.test/hidden a.test/other a.test/1 a.test/2")
	mustBe(t, sh, w.url("a.test/hidden"), "robots-denied", "noindex")
	if stored := captures(t, sh, "out"); len(stored) != 5 || stored[w.url("a.test/header")] != nil {
		t.Errorf("stored: %v", stored)
	}
	sh.Run(0, command("crawl -o all --keep-noindex %s", w.url("a.test/"))...).Says("6 fetched, 1 robots-denied")
}

func TestSlowHostHoldsUpNobody(t *testing.T) {
	finished := make(chan struct{})
	w := serve(t, routes{
		"slow.test/":  func(http.ResponseWriter, *http.Request) { <-finished },
		"fast.test/":  links("/1"),
		"fast.test/1": links("/2"),
		"fast.test/2": func(http.ResponseWriter, *http.Request) { close(finished) },
	})
	clitest.New(t).Run(0, command("crawl -o out --retries 0 %s", w.urls("slow.test/ fast.test/"))...).Says("4 fetched")
	peers := map[string]bool{}
	for _, hit := range w.Hits() {
		peers[hit.Peer] = true
	}
	if len(peers) != 2 {
		t.Errorf("%d connections to two hosts", len(peers))
	}
}

func TestPrivateAddressesNeedTheFlag(t *testing.T) {
	w := serve(t, nil)
	sh := clitest.New(t)
	seeds := w.urls("a.test/ 127.0.0.1/ 2130706433/x")
	sh.Run(1, strings.Fields("crawl -o out --contact me@example.com --resolve *=127.0.0.1 --delay 0s "+seeds)...).Says("3 failed", "needs --allow-private")
	if w.Count() > 0 {
		t.Errorf("asked: %+v", w.Hits())
	}
}
