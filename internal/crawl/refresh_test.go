package crawl

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/warcmill/warcmill/internal/content/weburl"
	"github.com/warcmill/warcmill/internal/crawl/frontier"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/testkit/crawltest"
	"github.com/warcmill/warcmill/internal/testkit/testenv"
	"github.com/warcmill/warcmill/warc"
)

var monday = time.Date(2030, 1, 7, 0, 0, 0, 0, time.UTC)

// fakeClock stands still, but for a tick at each look, until someone sleeps.
type fakeClock struct{ elapsed atomic.Int64 }

func (c *fakeClock) Now() time.Time {
	return monday.Add(time.Duration(c.elapsed.Add(int64(time.Microsecond))))
}

func (c *fakeClock) SleepUntil(_ context.Context, t time.Time) error {
	c.elapsed.Store(max(c.elapsed.Load(), int64(t.Sub(monday))))
	return nil
}

// follow runs a crawl of site on a fake clock, and returns its directory. site gets one request at a time.
func follow(t *testing.T, refresh, length time.Duration, site func(w http.ResponseWriter, r *http.Request, now time.Time)) (string, Status) {
	clock := new(fakeClock)
	var serving sync.Mutex
	web := crawltest.NewWeb(func(w http.ResponseWriter, r *http.Request) {
		serving.Lock()
		defer serving.Unlock()
		w.Header().Set("Content-Type", "text/html")
		site(w, r, clock.Now())
	})
	defer web.Close()
	home, err := web.Listen("127.0.0.1", nil)
	if err != nil {
		t.Fatal(err)
	}
	cfg := Defaults()
	cfg.Dir, cfg.Contact, cfg.AllowPrivate, cfg.Proxy, cfg.Hosts = t.TempDir(), "me@example.com", true, "none", 2
	cfg.Delay, cfg.Backoff, cfg.Refresh, cfg.Follow, cfg.TimeLimit, cfg.clock = 0, 0, refresh, true, length, clock
	env, err := input.NewEnv(input.Options{})
	if err != nil {
		t.Fatal(err)
	}
	status, err := FromSeeds(t.Context(), env, cfg, []string{home})
	if err != nil {
		t.Fatal(err)
	}
	return cfg.Dir, status
}

// A story is never corrected or withdrawn if that time is zero.
type story struct {
	path                            string
	published, corrected, withdrawn time.Time
}

func hasCome(t, now time.Time) bool { return !t.IsZero() && !t.After(now) }

func (s *story) modified(now time.Time) time.Time {
	if hasCome(s.corrected, now) {
		return s.corrected
	}
	return s.published
}

// newspaper has a front page, three sections, a feed of its last 20 stories and a sitemap
// of all. No page has a validator but the stories.
type newspaper struct {
	stories []*story
	// sent is the version that each story was last sent in.
	sent                       map[string]time.Time
	requests, unchangedStories int
}

func (n *newspaper) serve(w http.ResponseWriter, r *http.Request, now time.Time) {
	n.requests++
	var live []*story
	for _, s := range slices.Backward(n.stories) {
		if hasCome(s.published, now) && !hasCome(s.withdrawn, now) {
			live = append(live, s)
		}
	}
	list := func(format string, count int) {
		for _, s := range live[:min(count, len(live))] {
			fmt.Fprintf(w, format, s.path, s.published.Format(time.RFC1123Z), s.modified(now).Format(time.RFC3339))
		}
	}
	switch r.URL.Path {
	case "/robots.txt":
		fmt.Fprintf(w, "Sitemap: http://%s/sitemap.xml", r.Host)
	case "/", "/town", "/sport", "/arts":
		fmt.Fprint(w, `<html><link rel=alternate type=application/rss+xml href=/latest><a href=/town>.</a><a href=/sport>.</a><a href=/arts>.</a>`)
		list(`<a href=%s title=%q>%s</a>`, 3)
	case "/latest":
		fmt.Fprint(w, "<rss><channel>")
		list("<item><link>%s</link><pubDate>%s</pubDate><!-- %s --></item>", 20)
	case "/sitemap.xml":
		fmt.Fprint(w, "<urlset>")
		list("<url><loc>%s</loc><!-- %s --><lastmod>%s</lastmod></url>", len(live))
	default:
		i := slices.IndexFunc(live, func(s *story) bool { return s.path == r.URL.Path })
		if i < 0 {
			http.NotFound(w, r)
			return
		}
		version := live[i].modified(now)
		if n.sent[r.URL.Path].Equal(version) {
			n.unchangedStories++
		}
		n.sent[r.URL.Path] = version
		http.ServeContent(w, r, "", version, strings.NewReader(fmt.Sprint("<html><p>As of ", version)))
	}
}

func TestAWeekOfNews(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	const interval, week = 30 * time.Minute, 7 * day
	random, paper := rand.New(rand.NewPCG(2, 3)), &newspaper{sent: map[string]time.Time{}}
	minutes := func(least, spread int) time.Duration { return time.Duration(least+random.IntN(spread)) * time.Minute }
	var corrections, withdrawals int64
	for at := monday; at.Before(monday.Add(week - 6*time.Hour)); at = at.Add(minutes(1, 60)) {
		s := &story{path: fmt.Sprint("/story/", len(paper.stories)), published: at}
		switch random.IntN(20) {
		case 0, 1:
			s.corrected = at.Add(minutes(40, 200))
			corrections++
		case 2:
			s.withdrawn = at.Add(minutes(40, 200))
			withdrawals++
		}
		paper.stories = append(paper.stories, s)
	}
	dir, status := follow(t, interval, week, paper.serve)

	copies := storedCopies(t, dir)
	var slowest time.Duration
	for _, s := range paper.stories {
		versions := slices.DeleteFunc([]time.Time{s.published, s.corrected}, time.Time.IsZero)
		if len(copies[s.path]) != len(versions) {
			t.Errorf("%s has %d versions, and was stored at %v", s.path, len(versions), copies[s.path])
			continue
		}
		for i, version := range versions {
			slowest = max(slowest, copies[s.path][i].Sub(version))
		}
	}
	t.Logf("%d stories, %d corrected and %d withdrawn; the slowest was stored after %s; %d of %d requests were for unchanged stories; %s",
		len(paper.stories), corrections, withdrawals, slowest.Round(time.Second), paper.unchangedStories, paper.requests, status.Changes)
	if slowest > interval || 10*paper.unchangedStories >= paper.requests || status.Changes.Of[frontier.Gone] != withdrawals {
		t.Fail()
	}
}

// storedCopies returns when each path was stored with its content.
func storedCopies(t *testing.T, dir string) map[string][]time.Time {
	copies := map[string][]time.Time{}
	files, _ := filepath.Glob(filepath.Join(dir, "*.warc.gz"))
	for _, name := range files {
		data, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		for rec, err := range warc.NewReader(bytes.NewReader(data), nil).All() {
			if err != nil {
				t.Fatal(err)
			}
			if rec.Type() != warc.TypeResponse {
				continue
			}
			if resp, err := rec.Response(); err == nil && resp.Status() == http.StatusOK {
				_, path := weburl.Split(rec.URL())
				date := rec.Date()
				copies[path] = append(copies[path], date)
			}
		}
	}
	return copies
}

func TestIntervalsFollowTheChanges(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	asked := map[string][]int{}
	follow(t, time.Hour, 80*time.Hour, func(w http.ResponseWriter, r *http.Request, now time.Time) {
		hour := int(now.Sub(monday).Hours())
		asked[r.URL.Path] = append(asked[r.URL.Path], hour)
		switch r.URL.Path {
		case "/robots.txt":
			fmt.Fprintf(w, "Sitemap: http://%s/map", r.Host)
		case "/map":
			fmt.Fprintf(w, "<urlset><url><loc>/misdated</loc><lastmod>%s</lastmod></url></urlset>", now.Format(time.RFC3339))
		case "/":
			fmt.Fprint(w, "<a href=/still></a><a href=/token></a><a href=/waking></a><a href=/down></a>")
		case "/token":
			fmt.Fprintf(w, "<input type=hidden value=%d>Log in", hour)
		case "/waking":
			fmt.Fprint(w, "<p>", min(max(hour, 10), 32))
		case "/down":
			if hour < 2 {
				panic(http.ErrAbortHandler)
			}
		}
	})
	for path, want := range map[string][]int{
		"/robots.txt": {0, 24, 48, 72},
		"/still":      {0, 1, 3, 7, 15, 31, 63},
		"/token":      {0, 1, 3, 7, 15, 31, 63},
		"/misdated":   {0, 1, 3, 7, 15, 31, 63},
		"/waking":     {0, 1, 3, 7, 15, 19, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 35, 39, 47, 63},
		"/down":       {0, 2, 3, 5, 9, 17, 33, 65},
	} {
		if got := slices.Compact(asked[path]); !slices.Equal(got, want) {
			t.Errorf("%s was asked in the hours %v", path, got)
		}
	}
	if len(asked["/"]) != 80 || len(asked["/map"]) != 80 {
		t.Errorf("the seed was asked %d times, and the sitemap %d", len(asked["/"]), len(asked["/map"]))
	}
}

func TestWhatIsPolled(t *testing.T) {
	t.Parallel()
	asked := map[string][]int{}
	follow(t, 6*time.Hour, 4*day, func(w http.ResponseWriter, r *http.Request, now time.Time) {
		round := int(now.Sub(monday).Hours()) / 6
		asked[r.URL.Path] = append(asked[r.URL.Path], round)
		switch r.URL.Path {
		case "/":
			http.Redirect(w, r, fmt.Sprint("/edition/", round/4), http.StatusFound)
		case "/linked-feed":
			if round/4 == 1 {
				http.NotFound(w, r)
			} else {
				fmt.Fprint(w, "<rss><item><link>/dated</link><pubDate>2030-01-07</pubDate></item><item><link>/walled</link></item></rss>")
			}
		case "/walled":
			if round == 0 {
				http.Redirect(w, r, "/dated", http.StatusFound)
			}
		default:
			fmt.Fprint(w, "<a href=/linked-feed></a>")
		}
	})
	for path, want := range map[string][]int{
		"/linked-feed": {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15},
		"/edition/0":   {0, 1, 2, 3, 4},
		"/dated":       {0, 6},
		"/walled":      {0, 1},
	} {
		if !slices.Equal(asked[path], want) {
			t.Errorf("%s was asked in the rounds %v", path, asked[path])
		}
	}
}
