package index

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/commoncrawl"
	"github.com/warcmill/warcmill/internal/testkit/mirror"
)

// client gives the library the servers and the settings that the world's commands have.
func (w *world) client(t *testing.T) *commoncrawl.Client {
	for _, variable := range w.Env {
		if name, value, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "WARCMILL_") && !strings.Contains(name, "TEST") {
			t.Setenv(name, value)
		}
	}
	return new(commoncrawl.Client)
}

func find(t *testing.T, cc *commoncrawl.Client, q commoncrawl.Query) (found []commoncrawl.Capture, last error) {
	for c, err := range cc.Query(t.Context(), q) {
		if last != nil {
			t.Fatalf("something was yielded after %v", last)
		}
		if last = err; err == nil {
			found = append(found, c)
		}
	}
	return found, last
}

func TestTheLibraryTakesEveryRoute(t *testing.T) {
	w := newWorld(t)
	cc := w.client(t)
	want := slices.DeleteFunc(captures(newCrawl), func(c capture) bool { return c.Languages != "isl" })
	for _, via := range []string{"", "zipnum", "server", "columnar"} {
		got, err := find(t, cc, commoncrawl.Query{Patterns: []string{"*.test"}, Via: via, Filter: commoncrawl.Filter{Languages: []string{"is"}}})
		isSame := func(got commoncrawl.Capture, want capture) bool {
			return got.URL == want.URL && got.Date.Equal(want.Time()) && got.File == w.data.URL+"/"+want.Filename && got.Offset == want.Offset &&
				got.Crawl == newCrawl && slices.Equal(got.Languages, []string{"isl"})
		}
		if err != nil || !slices.EqualFunc(got, want, isSame) {
			t.Errorf("via %q: %d captures of %d: %v", via, len(got), len(want), err)
		}
	}
	latest, err := find(t, cc, commoncrawl.Query{Crawl: "last:2", Latest: true, Filter: commoncrawl.Filter{Domains: []string{"site03.test"}}})
	if err != nil || len(latest) != 30 || slices.ContainsFunc(latest, func(c commoncrawl.Capture) bool { return c.Crawl != newCrawl }) {
		t.Errorf("%d latest captures: %v", len(latest), err)
	}
	crawls, err := cc.Crawls(t.Context())
	if err != nil || len(crawls) != 2 || crawls[0].ID != newCrawl {
		t.Errorf("the crawls are %v: %v", crawls, err)
	}
}

func TestTheLibrarySaysThatAnAnswerIsIncomplete(t *testing.T) {
	w := newWorld(t)
	w.data.Inject(mirror.Fault{Key: "cdx-00001", Status: 503})
	patterns := strings.Fields("*.site10.example *.site12.example *.site14.example *.site16.example *.site30.example")
	found, err := find(t, w.client(t), commoncrawl.Query{Patterns: patterns, Via: "zipnum"})
	if !errors.Is(err, commoncrawl.ErrIncomplete) || !strings.Contains(err.Error(), "cdx-00001") || len(found) == 0 {
		t.Errorf("%d captures, and %v", len(found), err)
	}
	for _, err := range w.client(t).Pages(t.Context(), commoncrawl.Query{Patterns: patterns, Via: "zipnum"}) {
		if !errors.Is(err, commoncrawl.ErrIncomplete) {
			t.Errorf("fetching gives %v", err)
		}
	}
}

func TestWrongUsageOfTheLibraryMakesNoRequest(t *testing.T) {
	w := newWorld(t)
	cc := w.client(t)
	site := []string{"a.test"}
	for cause, q := range map[string]commoncrawl.Query{
		"asks for nothing": {},
		"Via":              {Patterns: site, Via: "post"},
		"Closest":          {Patterns: site, Latest: true, Closest: "2024"},
		"Crawl":            {Patterns: site, Crawl: "yesterday"},
		"Since":            {Patterns: site, Filter: commoncrawl.Filter{Since: "soon"}},
	} {
		if _, err := find(t, cc, q); !errors.Is(err, commoncrawl.ErrUsage) || !strings.Contains(err.Error(), cause) {
			t.Errorf("%+v gives %v", q, err)
		}
	}
	if n := len(w.data.Requests("")) + int(w.serverRequests.Load()); n > 0 {
		t.Errorf("%d requests", n)
	}
}
