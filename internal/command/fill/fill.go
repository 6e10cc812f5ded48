// Package fill turns a list of URLs into one dataset: it copies the captures
// that an archive has, and leaves the rest to a crawl.
package fill

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/crawl"
	"github.com/warcmill/warcmill/internal/crawl/crawldir"
	"github.com/warcmill/warcmill/internal/crawl/frontier"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/input/records"
	"github.com/warcmill/warcmill/warc"
)

// batchSize is how many URLs or sites one search asks for.
func (f *filler) batchSize() int {
	if f.Sites {
		return 50_000 // The sites and their pages take memory too.
	}
	return 200_000
}

// filler takes URLs from an archive, or queues them in dir for a crawl.
type filler struct {
	*input.Env
	Options
	maxAge time.Duration // 0 if a capture of any age will do
	agent  string
	list   []crawl.Seed
	// sites stand in for list, with Options.Sites.
	sites []*site
	// bare holds the listed URLs that may be crawled on either scheme.
	bare map[string]bool
	dir  *crawldir.Dir
	// partition is nil on a single machine.
	partition *crawl.Partition
	// mayBeUnderWay says that a URL which the state lacks may be on its way to a partition.
	mayBeUnderWay bool

	lookedUp atomic.Int64
	failures *records.Failures
	tally    Tally
	// crawlsPinned says that Query names its crawls, so that all searches ask the same.
	crawlsPinned bool
}

// begin takes from the archive all that it can before any crawling.
func (f *filler) begin(ctx context.Context) error {
	if f.Sites {
		return f.beginSites(ctx)
	}
	return f.resolve(ctx, f.list)
}

// resolve looks up each listed URL that has no state yet, and then where the
// archived redirects lead. A lookup that failed in an earlier run is repeated.
func (f *filler) resolve(ctx context.Context, list []crawl.Seed) error {
	f.lookedUp.Store(0)
	defer f.Track(func() account.Progress {
		return account.Progress{Activity: "looking up", Done: f.lookedUp.Load(), Detail: account.Count(int64(len(list)), "URL")}
	})()
	if err := f.dir.Checkpoint(); err != nil {
		return err
	}
	tried := map[string]bool{}
	for {
		var open []string
		f.dir.Lock()
		for _, url := range list {
			if end, known := f.follow(url.Spelling(f.dir.State), isArchived); (!known || end.State == frontier.LookupFailed) && !tried[end.URL] {
				tried[end.URL] = true
				if !f.sendAway(end.URL) {
					open = append(open, end.URL)
				}
			}
		}
		f.dir.Unlock()
		if len(open) == 0 {
			return f.dir.Checkpoint()
		}
		slices.Sort(open) // a batch then needs few parts of the index
		for batch := range slices.Chunk(open, f.batchSize()) {
			if err := f.resolveBatch(ctx, batch); err != nil {
				return err
			}
		}
	}
}

func isArchived(e *frontier.Entry) bool { return e.State == frontier.Archived }

// follow returns where the redirects from url end, going on from each entry for
// which through holds. If there are too many, the entry returned is still a redirect.
func (f *filler) follow(url string, through func(*frontier.Entry) bool) (e frontier.Entry, known bool) {
	for range crawl.MaxRedirects + 1 {
		e, known = f.dir.State.Entry(url)
		e.URL = url
		if !known || e.Redirect == "" || !through(&e) {
			break
		}
		url = e.Redirect
	}
	return e, known
}

func (f *filler) resolveBatch(ctx context.Context, urls []string) error {
	wants, err := f.search(ctx, urls)
	if err != nil {
		return err
	}
	var found []*wantedURL
	for _, w := range wants {
		switch {
		case w.best != nil && !f.DryRun:
			found = append(found, w)
		case w.best != nil && f.closesLoop(w, crawl.Redirect(w.best.URL, w.best.Status, w.best.Redirect)):
			err = f.putUncopied(frontier.Queued, gapLoop, w)
		case w.best != nil:
			err = f.dir.Update(func() { f.put(w.archived(w.best.Status, w.best.Redirect, frontier.Place{})) })
		case w.failure != nil:
			err = f.putUncopied(frontier.LookupFailed, account.WithFlags(w.failure), w)
		default:
			err = f.putUncopied(frontier.Queued, cmp.Or(w.gap, "not in the archive"), w)
		}
		if err != nil {
			return err
		}
	}
	if err := f.copyAll(ctx, found); err != nil {
		return err
	}
	return f.dir.Checkpoint()
}

// putUncopied records why the archive has not supplied these URLs.
func (f *filler) putUncopied(state frontier.State, why string, wants ...*wantedURL) error {
	return f.dir.Update(func() {
		for _, w := range wants {
			f.put(frontier.Entry{URL: w.url, State: state, Why: why, Details: frontier.Details{Bare: f.bare[w.url]}})
		}
	})
}

const gapLoop = "the archived redirects form a loop"

// closesLoop reports whether the archived redirects from target lead back to w.
func (f *filler) closesLoop(w *wantedURL, target string) bool {
	f.dir.Lock()
	defer f.dir.Unlock()
	end, _ := f.follow(target, isArchived)
	return end.URL == w.url
}

func (f *filler) put(e frontier.Entry) {
	f.dir.State.Put(e)
	f.lookedUp.Add(1)
}

func (w *wantedURL) archived(status int, location string, place frontier.Place) frontier.Entry {
	return frontier.Entry{
		URL: w.url, State: frontier.Archived, Why: "captured in " + cmp.Or(w.best.Crawl, w.best.Index), Status: status,
		Via: w.best.URL, Date: w.best.Time(), Redirect: crawl.Redirect(w.best.URL, status, location), Record: place,
	}
}

// copyAll fetches each record once, however many spellings of a URL want it.
func (f *filler) copyAll(ctx context.Context, found []*wantedURL) error {
	slices.SortFunc(found, func(a, b *wantedURL) int {
		return records.Compare(a.location, b.location)
	})
	var locations []records.Location
	var wanted [][]*wantedURL
	for _, w := range found {
		if n := len(locations); n == 0 || records.Compare(locations[n-1], w.location) != 0 {
			locations = append(locations, w.location)
			wanted = append(wanted, nil)
		}
		wanted[len(wanted)-1] = append(wanted[len(wanted)-1], w)
	}
	saved := time.Now()
	for result := range f.Fetcher().Records(ctx, locations) {
		if ctx.Err() != nil {
			break
		}
		err := f.copy(wanted[result.Index], result)
		if err == nil {
			err = f.failures.Note(locations[result.Index].File, result.Err)
		}
		if err == nil && time.Since(saved) > time.Second {
			err = f.dir.Checkpoint()
			saved = time.Now()
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (f *filler) copy(wants []*wantedURL, result records.Fetched) error {
	var resp *warc.Response
	err := result.Err
	if err == nil {
		resp, err = result.Record.Response()
	}
	switch {
	case errors.Is(err, warc.ErrNotHTTP):
		return f.putUncopied(frontier.Queued, "the capture is no HTTP response", wants...)
	case records.IsBadRecord(err):
		return f.putUncopied(frontier.Queued, "the archived record is damaged", wants...)
	case err != nil:
		return f.putUncopied(frontier.LookupFailed, "the archived record could not be read: "+account.WithFlags(err), wants...)
	case resp.Status()/100 == 2 && resp.Truncated():
		return f.putUncopied(frontier.Queued, gapTruncated, wants...)
	}
	status, location := resp.Status(), resp.Header().Get("Location")
	switch target := crawl.Redirect(result.Record.URL(), status, location); {
	case target == "" && status/100 != 2, status == http.StatusPartialContent:
		return f.putUncopied(frontier.Queued, gapStatus(status), wants...)
	case target != "" && slices.ContainsFunc(wants, func(w *wantedURL) bool { return f.closesLoop(w, target) }):
		return f.putUncopied(frontier.Queued, gapLoop, wants...)
	}
	recordKey := result.Record.ID() + result.Record.URL()
	note := func(place frontier.Place) {
		for _, w := range wants {
			f.put(w.archived(status, location, place))
		}
		f.dir.State.Set(frontier.Copied, recordKey, []byte(wants[0].url))
	}
	// An earlier round may have copied it for another spelling.
	f.dir.Lock()
	holder, _ := f.dir.State.Get(frontier.Copied, recordKey)
	copied, _ := f.dir.State.Entry(string(holder))
	f.dir.Unlock()
	if copied.State == frontier.Archived {
		return f.dir.Update(func() { note(copied.Record) })
	}
	return f.dir.Write(crawldir.RecordGroup{Copy: result.Record, Status: status, Header: resp.Header()}, note)
}
