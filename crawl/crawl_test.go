package crawl_test

import (
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/warcmill/warcmill/crawl"
	"github.com/warcmill/warcmill/internal/testkit/crawltest"
	"github.com/warcmill/warcmill/warc"
)

// site serves pages by "host/path", under any host name. In them, PORT stands for its port.
type site struct {
	*crawltest.Web
	port, dir string
}

func serve(t *testing.T, pages map[string]string) *site {
	t.Parallel()
	s := &site{dir: t.TempDir()}
	s.Web = crawltest.NewWeb(func(w http.ResponseWriter, r *http.Request) {
		host, port, _ := strings.Cut(r.Host, ":")
		body, known := pages[host+r.RequestURI]
		body = strings.ReplaceAll(body, "PORT", port)
		w.Header().Set("Content-Type", "text/html")
		switch target, isRedirect := strings.CutPrefix(body, "->"); {
		case isRedirect:
			http.Redirect(w, r, target, http.StatusFound)
		case !known:
			http.NotFound(w, r)
		case strings.HasSuffix(r.RequestURI, "?gzip"):
			w.Header().Set("Content-Encoding", "gzip")
			packed := gzip.NewWriter(w)
			_, _ = io.WriteString(packed, body)
			_ = packed.Close()
		default:
			_, _ = io.WriteString(w, body)
		}
	})
	t.Cleanup(s.Close)
	url, err := s.Listen("127.0.0.1", nil)
	if err != nil {
		t.Fatal(err)
	}
	s.port = url[strings.LastIndexByte(url, ':'):]
	return s
}

func newCrawler(dir string) *crawl.Crawler {
	c := crawl.New(dir, "me@example.com")
	c.AllowPrivate, c.Proxy, c.Resolve, c.Delay, c.Backoff = true, "none", []string{"*=127.0.0.1"}, 0, time.Millisecond
	return c
}

func (s *site) seed(name, data string) crawl.Seed {
	return crawl.Seed{URL: "http://" + strings.Replace(name, "/", s.port+"/", 1), Data: data}
}

func (s *site) short(url string) string {
	return strings.Replace(strings.TrimPrefix(url, "http://"), s.port, "", 1)
}

// asked lists the requests for pages, in order.
func (s *site) asked() string {
	var names []string
	for _, hit := range s.Hits() {
		if hit.Target != "/robots.txt" {
			names = append(names, hit.Host+hit.Target)
		}
	}
	return strings.Join(names, " ")
}

func (s *site) outcomes(t *testing.T) map[string]crawl.Outcome {
	all := map[string]crawl.Outcome{}
	for outcome, err := range crawl.URLs(t.Context(), s.dir) {
		if err != nil {
			t.Fatal(err)
		}
		all[s.short(outcome.URL)] = outcome
	}
	return all
}

func run(t *testing.T, c *crawl.Crawler, seeds ...crawl.Seed) crawl.Status {
	t.Helper()
	status, err := c.Run(t.Context(), seeds...)
	if err != nil {
		t.Fatal(err)
	}
	return status
}

func link(hrefs ...string) (html string) {
	for _, href := range hrefs {
		html += `<a href="` + href + `">to ` + href + `</a>`
	}
	return html
}

func TestDataFollowsLinksRedirectsAndSitemapsAcrossRuns(t *testing.T) {
	s := serve(t, map[string]string{
		"a.test/robots.txt": "Sitemap: http://a.test:PORT/map.xml",
		"a.test/map.xml":    "<urlset><url><loc>http://a.test:PORT/listed</loc></url></urlset>",
		"a.test/":           link("/old", "/marked"), "a.test/old": "->/new", "a.test/new": "", "a.test/listed": "", "a.test/marked": "",
		"b.test/": link("/b"), "b.test/b": "",
	})
	var visits sync.Map
	for _, budget := range []int64{2, 0} {
		c := newCrawler(s.dir)
		c.MaxPages = budget
		c.Visit = func(_ context.Context, p *crawl.Page) error {
			visits.Store(s.short(p.URL()), p.Data)
			return nil
		}
		c.Choose = func(_ context.Context, _ *crawl.Page, links []*crawl.Link) ([]*crawl.Link, error) {
			for _, link := range links {
				if link.Text == "to /marked" {
					link.Data += "+"
				}
			}
			return links, nil
		}
		if status := run(t, c, s.seed("a.test/", "A"), s.seed("b.test/", "B")); status.Complete != (budget == 0) {
			t.Errorf("with a budget of %d: %+v", budget, status)
		}
	}
	got := map[string]string{}
	for url, data := range visits.Range {
		got[url.(string)] = data.(string)
	}
	want := map[string]string{"a.test/": "A", "a.test/new": "A", "a.test/listed": "A", "a.test/marked": "A+", "b.test/": "B", "b.test/b": "B"}
	if !maps.Equal(got, want) || s.outcomes(t)["a.test/old"].Data != "A" {
		t.Errorf("visited %v, want %v", got, want)
	}
}

func TestPriorityOrdersPagesAndHosts(t *testing.T) {
	s := serve(t, map[string]string{
		"a.test/":   link("/0", "/5", "/no", "http://b.test:PORT/7", "/9999", "/1"),
		"a.test/5":  link("/0?again", "/3"),
		"b.test/7":  "",
		"a.test/no": "",
	})
	c := newCrawler(s.dir)
	c.Scope, c.Hosts = "any", 1
	c.Choose = func(_ context.Context, _ *crawl.Page, links []*crawl.Link) ([]*crawl.Link, error) {
		slices.Reverse(links)
		for _, link := range links {
			_, err := fmt.Sscan(link.URL[strings.LastIndexByte(link.URL, '/')+1:], &link.Priority)
			if strings.HasSuffix(link.URL, "again") && err == nil {
				link.Priority = -4
			}
		}
		return slices.DeleteFunc(links, func(link *crawl.Link) bool { return link.Text == "to /no" }), nil
	}
	status := run(t, c, s.seed("a.test/", ""))
	if want := "a.test/ a.test/9999 b.test/7 a.test/5 a.test/3 a.test/1 a.test/0 a.test/0?again"; s.asked() != want || status.Skipped["not chosen"] != 1 {
		t.Errorf("asked for %s\nnot       %s\nand skipped %v", s.asked(), want, status.Skipped)
	}
}

func TestAFailingHookCostsOneURL(t *testing.T) {
	s := serve(t, map[string]string{
		"a.test/":      link("/visit", "/choose", "/prepare", "/agent", "/moved", "/fine"),
		"a.test/visit": link("/behind"), "a.test/choose": link("/behind"), "a.test/fine": "", "a.test/behind": "",
	})
	var warnings []string
	c := newCrawler(s.dir)
	c.OnWarning = func(err error) { warnings = append(warnings, err.Error()) }
	c.Observe = func(context.Context, crawl.Trace) { panic("in Observe") }
	c.Prepare = func(_ context.Context, r *crawl.Request) error {
		switch s.short(r.URL) {
		case "a.test/prepare":
			return errors.New("no token")
		case "a.test/agent":
			r.Header.Set("User-Agent", "Browser")
		case "a.test/moved":
			r.URL = "http://169.254.0.1/"
		}
		return nil
	}
	c.Visit = func(_ context.Context, p *crawl.Page) error {
		if strings.HasSuffix(p.URL(), "/visit") {
			panic("in Visit")
		}
		return nil
	}
	c.Choose = func(_ context.Context, p *crawl.Page, links []*crawl.Link) ([]*crawl.Link, error) {
		if p.Depth > 0 {
			links[7].Priority = 1
		}
		return links, nil
	}
	status := run(t, c, s.seed("a.test/", ""))
	outcomes := s.outcomes(t)
	for name, reason := range map[string]string{
		"visit": "Visit: panic: in Visit", "choose": "Choose: panic: runtime error", "prepare": "Prepare: no token",
		"agent": "sets User-Agent", "moved": "cannot be changed",
	} {
		if o := outcomes["a.test/"+name]; o.State != "failed" || !strings.Contains(o.Reason, reason) || o.File != "" {
			t.Errorf("%s: %+v", name, o)
		}
	}
	all := strings.Join(warnings, "\n")
	if status.Fetched != 2 || s.asked() != "a.test/ a.test/visit a.test/choose a.test/fine" || !strings.Contains(all, "crawl_test.go") || !strings.Contains(all, "in Observe") {
		t.Errorf("%+v after %s, with the warnings\n%s", status, s.asked(), all)
	}

	again := newCrawler(s.dir)
	again.RetryFailed = true
	if status := run(t, again); status.Failed != 0 || s.outcomes(t)["a.test/behind"].State != crawl.Fetched {
		t.Errorf("%+v", status)
	}
}

func TestAHookThatEndsItsGoroutineEndsTheRun(t *testing.T) {
	s := serve(t, map[string]string{"a.test/": ""})
	c := newCrawler(s.dir)
	c.Visit = func(context.Context, *crawl.Page) error {
		runtime.Goexit()
		return nil
	}
	if status, err := c.Run(t.Context(), s.seed("a.test/", "")); err == nil || status.Queued != 1 {
		t.Errorf("%+v: %v", status, err)
	}
}

func TestAPageIsVisitedAgainIfItsHookWasInterrupted(t *testing.T) {
	s := serve(t, map[string]string{"a.test/": link("/1", "/2"), "a.test/1": "", "a.test/2": ""})
	var visits []string
	for _, stopsAt := range []string{"a.test/1", ""} {
		ctx, cancel := context.WithCancel(t.Context())
		c := newCrawler(s.dir)
		c.Visit = func(ctx context.Context, p *crawl.Page) error {
			visits = append(visits, s.short(p.URL()))
			if s.short(p.URL()) == stopsAt {
				cancel()
			}
			return ctx.Err()
		}
		status, err := c.Run(ctx, s.seed("a.test/", ""))
		cancel()
		if errors.Is(err, context.Canceled) != (stopsAt != "") || status.Failed > 0 {
			t.Errorf("%+v: %v", status, err)
		}
	}
	if got := strings.Join(visits, " "); got != "a.test/ a.test/1 a.test/1 a.test/2" {
		t.Errorf("visited %s", got)
	}
}

func TestHooksPassNeitherRobotsNorTheGuard(t *testing.T) {
	s := serve(t, map[string]string{"a.test/robots.txt": "User-agent: *\nDisallow: /private", "a.test/": link("/private/1", "http://b.test:PORT/")})
	c := newCrawler(s.dir)
	c.Prepare = func(_ context.Context, r *crawl.Request) error {
		r.Header.Set("Authorization", "Bearer open-sesame")
		r.Header.Set("Accept-Language", "de")
		return nil
	}
	c.Choose = func(_ context.Context, _ *crawl.Page, links []*crawl.Link) ([]*crawl.Link, error) {
		for _, link := range links {
			link.Priority = crawl.MaxPriority
		}
		return links, c.Add(s.seed("a.test/private/2", ""))
	}
	status := run(t, c, s.seed("a.test/", ""))
	hits := s.Hits()
	if s.asked() != "a.test/" || status.Denied != 2 || hits[0].Header.Get("Authorization") != "" || hits[1].Header.Get("Authorization") != "Bearer open-sesame" {
		t.Errorf("%+v after %+v", status, hits)
	}
	if stored := requestsIn(t, s.dir); strings.Contains(stored, "sesame") || !strings.Contains(stored, "Accept-Language: de") {
		t.Errorf("the stored requests are\n%s", stored)
	}

	guarded := newCrawler(t.TempDir())
	guarded.AllowPrivate = false
	if err := guarded.Add(s.seed("c.test/", "")); err != nil {
		t.Fatal(err)
	}
	if _, err := guarded.Run(t.Context()); err == nil || s.Count() != len(hits) {
		t.Errorf("a seed on loopback gives %v", err)
	}
}

func requestsIn(t *testing.T, dir string) string {
	names, _ := filepath.Glob(filepath.Join(dir, "*.warc.gz"))
	file, err := os.Open(names[0])
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	var text []byte
	for rec, err := range warc.NewReader(file, nil).All() {
		if err == nil && rec.Type() == warc.TypeRequest {
			text, err = rec.AppendBlock(text)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return string(text)
}

func TestSeedsAreAddedWhileItRuns(t *testing.T) {
	for _, follows := range []bool{false, true} {
		t.Run(fmt.Sprint(follows), func(t *testing.T) {
			s := serve(t, map[string]string{"a.test/": "", "b.test/": link("/more"), "b.test/more": ""})
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			c := newCrawler(s.dir)
			if c.Follow = follows; follows {
				c.Refresh = time.Hour
			}
			visited := make(chan string, 9)
			c.Visit = func(_ context.Context, p *crawl.Page) error {
				visited <- p.Data + s.short(p.URL())
				return nil
			}
			release, ended := c.KeepOpen(), make(chan error, 1)
			go func() {
				_, err := c.Run(ctx)
				ended <- err
			}()
			for name, want := range map[string][]string{"a.test/": {"1a.test/"}, "b.test/": {"1b.test/", "1b.test/more"}} {
				time.Sleep(50 * time.Millisecond) // The crawl may now be idle.
				if err := c.Add(s.seed(name, "1")); err != nil {
					t.Fatal(err)
				}
				for _, page := range want {
					if got := <-visited; got != page {
						t.Errorf("visited %s, not %s", got, page)
					}
				}
			}
			if release(); follows {
				cancel()
			}
			if err := <-ended; (err != nil) != follows {
				t.Error(err)
			}
			if err := c.Add(s.seed("c.test/", "")); !errors.Is(err, crawl.ErrEnded) {
				t.Errorf("a late seed gives %v", err)
			}
		})
	}
}

func TestWiderSettingsAskChooseAgain(t *testing.T) {
	s := serve(t, map[string]string{"a.test/": link("/1"), "a.test/1": "<title>One</title>" + link("/yes", "/no")})
	var titles []string
	for depth := 1; depth <= 2; depth++ {
		c := newCrawler(s.dir)
		c.Depth = depth
		c.Choose = func(_ context.Context, p *crawl.Page, links []*crawl.Link) ([]*crawl.Link, error) {
			title, err := p.Title()
			titles = append(titles, title)
			return links[:1], err
		}
		run(t, c, s.seed("a.test/", ""))
	}
	if s.asked() != "a.test/ a.test/1 a.test/yes" || !slices.Contains(titles, "One") {
		t.Errorf("asked for %s, and chose among the links of %q", s.asked(), titles)
	}
}

func TestALargePageIsWholeAndCanBeKept(t *testing.T) {
	body := "<title>Large</title>" + strings.Repeat("<p>word", 1_500_000)
	s := serve(t, map[string]string{"a.test/": body, "a.test/?gzip": body})
	var pages []*crawl.Page
	c := newCrawler(s.dir)
	c.Visit = func(_ context.Context, p *crawl.Page) error {
		pages = append(pages, p)
		return nil
	}
	run(t, c, s.seed("a.test/", ""), s.seed("a.test/?gzip", ""))
	for _, kept := range pages[:2] {
		if html, err := kept.HTML(); err != nil || html != body || kept.Status() != 200 || kept.IP() != "127.0.0.1" || kept.Date().IsZero() {
			t.Errorf("%d bytes of %d from %q: %v", len(html), len(body), kept.IP(), err)
		}
	}
}

func TestWhatIsLeftUnusedGivesAWarning(t *testing.T) {
	s := serve(t, map[string]string{"a.test/": ""})
	var warnings string
	c := newCrawler(s.dir)
	c.Header = []string{"X-Key: 1234"}
	c.OnWarning = func(err error) { warnings += err.Error() }
	if err := c.Add(s.seed("a.test/", "first"), s.seed("a.test/", "second")); err != nil {
		t.Fatal(err)
	}
	run(t, c)
	if !strings.Contains(warnings, "Data of 1 seed") || !strings.Contains(warnings, "Header without a HOST") || s.outcomes(t)["a.test/"].Data != "first" {
		t.Errorf("the warnings are %q", warnings)
	}
}

func TestWrongUsage(t *testing.T) {
	runs := func(change func(*crawl.Crawler), seeds ...crawl.Seed) error {
		c := newCrawler(t.TempDir())
		change(c)
		_, err := c.Run(t.Context(), seeds...)
		return err
	}
	seed, asItIs := crawl.Seed{URL: "a.test"}, func(*crawl.Crawler) {}
	_, literal := (&crawl.Crawler{Output: t.TempDir(), Contact: "me@example.com"}).Run(t.Context(), seed)
	for cause, err := range map[string]error{
		"from New":    literal,
		"no URLs":     runs(asItIs),
		"not an http": runs(asItIs, crawl.Seed{URL: "ftp://a.test/"}),
		"the limit":   runs(asItIs, crawl.Seed{URL: "a.test", Data: strings.Repeat("x", 5000)}),
		"Contact":     runs(func(c *crawl.Crawler) { c.Contact = "" }, seed),
		"Scope":       runs(func(c *crawl.Crawler) { c.Scope = "web" }, seed),
		"credentials": newCrawler("unused").Add(crawl.Seed{URL: "http://me:secret@a.test/"}),
	} {
		if !errors.Is(err, crawl.ErrUsage) || !strings.Contains(err.Error(), cause) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: got %v", cause, err)
		}
	}
}

// One hook waits for all other hosts, which it could not if it held anything that they need.
func TestSlowAndPanickingHooksOnAFarm(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has all of 127/8 on loopback")
	}
	const hosts, pages, waiting = 30, 10, 12
	farm := &crawltest.Farm{Hosts: hosts, Pages: pages, Fanout: 2, PageSize: 2000}
	if err := farm.Start(); err != nil {
		t.Fatal(err)
	}
	defer farm.Close()
	var seeds []crawl.Seed
	for i, url := range farm.Seeds {
		seeds = append(seeds, crawl.Seed{URL: url, Data: fmt.Sprint(i < waiting)})
	}
	c := newCrawler(t.TempDir())
	c.Resolve, c.Delay, c.FileSize = nil, 5*time.Millisecond, 100_000
	var others sync.WaitGroup
	others.Add((hosts - waiting) * pages)
	var traced, untimed atomic.Int64
	c.Observe = func(_ context.Context, trace crawl.Trace) {
		traced.Add(1)
		if trace.FirstByte <= 0 || trace.End.Sub(trace.Start) < trace.Connect+trace.FirstByte+trace.Body || trace.Status != 200 || trace.Reused == (trace.Connect > 0) {
			untimed.Add(1)
		}
	}
	c.Prepare = func(context.Context, *crawl.Request) error {
		_, err := crawl.ReadStatus(t.Context(), c.Output)
		return err
	}
	c.Visit = func(_ context.Context, p *crawl.Page) error {
		if p.Data == "true" {
			others.Wait()
		} else {
			others.Done()
		}
		if strings.HasSuffix(p.URL(), "/7") {
			panic("seven")
		}
		return nil
	}
	c.Choose = func(_ context.Context, p *crawl.Page, links []*crawl.Link) ([]*crawl.Link, error) {
		time.Sleep(time.Millisecond)
		links[len(links)-1].Priority = p.Depth + 1
		return links, nil
	}
	status := run(t, c, seeds...)
	if did := farm.Judge(c.Delay); did != (crawltest.Conduct{Pages: hosts * pages}) || status.Failed != hosts || status.Fetched != hosts*(pages-1) {
		t.Errorf("the log shows %+v, and the state %+v", did, status)
	}
	if int(traced.Load()) != farm.Count() || untimed.Load() > 0 {
		t.Errorf("%d traces of %d requests, %d of them wrong", traced.Load(), farm.Count(), untimed.Load())
	}
}
