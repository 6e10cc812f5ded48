package fetch

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/warcmill/warcmill/commoncrawl"
	"github.com/warcmill/warcmill/internal/testkit/mirror"
	"github.com/warcmill/warcmill/jobs"
	"github.com/warcmill/warcmill/mapreduce"
)

func (w *world) client() *commoncrawl.Client {
	w.t.Setenv("WARCMILL_PATIENCE", "50ms")
	w.t.Setenv("WARCMILL_BACKOFF", "1ms")
	return &commoncrawl.Client{DataURL: w.data.URL, IndexURL: w.data.URL, CacheDir: w.t.TempDir()}
}

var siteOne = commoncrawl.Query{Patterns: []string{"*.site1.test"}}

func (w *world) captures(cc *commoncrawl.Client) (found []commoncrawl.Capture) {
	for c, err := range cc.Query(w.t.Context(), siteOne) {
		found = append(found, must(c, err))
	}
	return found
}

func TestTheLibraryFetchesPagesThroughFaults(t *testing.T) {
	w := newWorld(t, mirror.Options{}, 3, 3)
	cc := w.client()
	var warnings sync.Map
	cc.OnWarning = func(err error) { warnings.Store(err.Error(), true) }
	w.data.Inject(mirror.Fault{Key: w.keys[1], Times: 1, Status: 503})
	var urls []string
	for p, err := range cc.Pages(t.Context(), siteOne) {
		urls = append(urls, must(p, err).URL())
		if got := must(p.Languages()); !slices.Equal(got, []string{"isl", "eng"}) || must(p.Text()) == "" {
			t.Errorf("%s is in %v", p.URL(), got)
		}
	}
	warned := false
	for range warnings.Range {
		warned = true
	}
	if !slices.Equal(urls, urlsOf(1, 3)) || !warned {
		t.Errorf("got %v, and a warning: %v", urls, warned)
	}

	found := w.captures(cc)
	var twice []*commoncrawl.Page
	for p, err := range cc.FetchAll(t.Context(), []commoncrawl.Capture{found[0], found[1], found[0]}) {
		twice = append(twice, must(p, err))
	}
	if len(twice) != 3 || must(twice[0].HTML()) != must(twice[1].HTML()) {
		t.Errorf("%d pages for three captures", len(twice))
	}
	for p, err := range cc.FetchAll(t.Context(), nil) {
		t.Errorf("no captures give %v and %v", p, err)
	}
	first, second := must(cc.Fetch(t.Context(), found[0])), must(cc.Fetch(t.Context(), found[1]))
	if first.URL() != found[0].URL || must(first.HTML()) == must(second.HTML()) {
		t.Errorf("a page has not outlasted the next: %s", must(first.HTML()))
	}
}

func TestTheLibraryGoesOnAfterACaptureThatFails(t *testing.T) {
	w := newWorld(t, mirror.Options{}, 3, 3)
	cc := w.client()
	found := w.captures(cc)
	found[0].Digest = strings.Repeat("A", 32)
	w.data.Remove(w.keys[1])
	var outcomes []string
	for p, err := range cc.FetchAll(t.Context(), append(found, commoncrawl.Capture{File: w.keys[2], Offset: found[2].Offset})) {
		switch failure, failed := errors.AsType[*commoncrawl.FetchError](err); {
		case failed && failure.Damaged:
			outcomes = append(outcomes, "damaged "+failure.Capture.URL)
		case failed:
			outcomes = append(outcomes, "unread "+failure.Capture.URL)
		default:
			outcomes = append(outcomes, must(p, err).Record.URL()+" from "+p.Capture.Crawl)
		}
	}
	if want := []string{found[2].URL + " from ", "damaged " + found[0].URL, "unread " + found[1].URL, found[2].URL + " from " + crawl}; !slices.Equal(outcomes, want) {
		t.Errorf("got %v, want %v", outcomes, want)
	}

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var last error
	for _, last = range cc.FetchAll(ctx, found) {
		cancel()
	}
	if !errors.Is(last, context.Canceled) {
		t.Errorf("a cancelled fetch ends with %v", last)
	}
}

func TestRunsAndQueriesShareTheClientsBudget(t *testing.T) {
	const rate = 40
	w := newWorld(t, mirror.Options{}, 20, 2)
	cc := w.client()
	cc.Rate = rate
	started := time.Now()
	var all sync.WaitGroup
	for range 3 {
		all.Go(func() {
			config := mapreduce.Config{Client: cc, Files: commoncrawl.Files{Crawl: crawl, Kind: "warc"}}
			if _, result, err := mapreduce.Collect[struct{ URL string }](t.Context(), jobs.Text(jobs.TextOptions{}), config); err != nil || result.Pages != 40 {
				t.Errorf("%d pages: %v", result.Pages, err)
			}
		})
	}
	w.captures(cc)
	all.Wait()
	// Each alone would be within the rate for a third of this time.
	requests := len(w.data.Requests(""))
	if least := time.Duration(requests-rate/2) * time.Second / rate; requests < 60 || time.Since(started) < least {
		t.Errorf("%d requests took %v", requests, time.Since(started))
	}
}

func TestARunTakesAQueryOrLocations(t *testing.T) {
	w := newWorld(t, mirror.Options{}, 3, 3)
	cc := w.client()
	w.run(0, "query *.site1.test -o rows.csv")
	domain := mapreduce.Filter{Domains: []string{"site1.test"}}
	for name, config := range map[string]mapreduce.Config{
		"patterns":  {Query: &siteOne},
		"domains":   {Query: &commoncrawl.Query{Crawl: crawl}, Filter: domain},
		"captures":  {Captures: w.captures(cc), Output: w.Path("out")},
		"locations": {Locations: []string{w.Path("rows.csv")}},
	} {
		config.Client = cc
		w.archiveRequests()
		rows, result, err := mapreduce.Collect[struct{ URL string }](t.Context(), jobs.Text(jobs.TextOptions{}), config)
		isSame := func(row struct{ URL string }, url string) bool { return row.URL == url }
		if err != nil || !slices.EqualFunc(rows, urlsOf(1, 3), isSame) || result.Records != 3 {
			t.Errorf("%s: %v from %d records: %v", name, rows, result.Records, err)
		}
	}
	done, err := cc.Download(t.Context(), commoncrawl.Files{Crawl: crawl, MaxFiles: 2}, w.Path("mirror"))
	copied := &commoncrawl.Client{DataURL: w.Path("mirror"), CacheDir: cc.CacheDir}
	if files := must(copied.Files(t.Context(), commoncrawl.Files{Crawl: crawl})); err != nil || done.Fetched != 2 || len(files) != 3 {
		t.Errorf("%+v of %v: %v", done, files, err)
	}
}
