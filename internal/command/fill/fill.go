// Package fill turns a list of URLs into one dataset: it copies the captures
// that an archive has, and leaves the rest to a crawl.
package fill

import (
	"cmp"
	"context"
	"errors"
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

// batchSize is how many URLs one search asks for.
const batchSize = 200_000

// Filler takes URLs from an archive, or queues them in Dir for a crawl.
type Filler struct {
	*input.Env
	Options
	Dir *crawldir.Dir
	// Done counts the URLs that have been looked up.
	Done atomic.Int64

	maxAge   time.Duration // 0 if a capture of any age will do
	failures *records.Failures
	pinned   bool
}

// Resolve looks up each canonical URL that is not settled, and then where the
// archived redirects lead. A lookup that failed in an earlier run is repeated.
func (f *Filler) Resolve(ctx context.Context, urls []string) error {
	if err := f.Dir.Checkpoint(); err != nil {
		return err
	}
	tried := map[string]bool{}
	for {
		var open []string
		f.Dir.Lock()
		for _, url := range urls {
			if end, known := f.follow(url, isArchived); (!known || end.State == frontier.LookupFailed) && !tried[end.URL] {
				open, tried[end.URL] = append(open, end.URL), true
			}
		}
		f.Dir.Unlock()
		if len(open) == 0 {
			return f.Dir.Checkpoint()
		}
		slices.Sort(open) // a batch then needs few parts of the index
		for batch := range slices.Chunk(open, batchSize) {
			if err := f.settle(ctx, batch); err != nil {
				return err
			}
		}
	}
}

func isArchived(e *frontier.Entry) bool { return e.State == frontier.Archived }

// follow returns where the redirects from url end, going on from each entry for
// which through holds. After too many, that is a redirect itself.
func (f *Filler) follow(url string, through func(*frontier.Entry) bool) (e frontier.Entry, known bool) {
	for range crawl.MaxRedirects + 1 {
		e, known = f.Dir.State.Entry(url)
		if e.URL = url; !known || e.Redirect == "" || !through(&e) {
			break
		}
		url = e.Redirect
	}
	return e, known
}

func (f *Filler) settle(ctx context.Context, urls []string) error {
	wants, err := f.search(ctx, urls)
	if err != nil {
		return err
	}
	var found []*want
	for _, w := range wants {
		switch {
		case w.best != nil && !f.DryRun:
			found = append(found, w)
		case w.best != nil && f.closesLoop(w, crawl.Redirect(w.best.URL, w.best.Status, w.best.Redirect)):
			err = f.note(w, frontier.Queued, gapLoop)
		case w.best != nil:
			err = f.Dir.Update(func() { f.put(w.archived(w.best.Status, w.best.Redirect, frontier.Place{})) })
		case w.failure != nil:
			err = f.note(w, frontier.LookupFailed, account.WithFlags(w.failure))
		default:
			err = f.note(w, frontier.Queued, cmp.Or(w.gap, "not in the archive"))
		}
		if err != nil {
			return err
		}
	}
	return cmp.Or(f.copyAll(ctx, found), f.Dir.Checkpoint())
}

func (f *Filler) note(w *want, state frontier.State, why string) error {
	return f.Dir.Update(func() { f.put(frontier.Entry{URL: w.url, State: state, Why: why}) })
}

const gapLoop = "the archived redirects form a loop"

// closesLoop reports whether the archived redirects from target lead back to w.
func (f *Filler) closesLoop(w *want, target string) bool {
	f.Dir.Lock()
	defer f.Dir.Unlock()
	end, _ := f.follow(target, isArchived)
	return end.URL == w.url
}

func (f *Filler) put(e frontier.Entry) {
	f.Dir.State.Put(e)
	f.Done.Add(1)
}

func (w *want) archived(status int, location string, place frontier.Place) frontier.Entry {
	return frontier.Entry{
		URL: w.url, State: frontier.Archived, Why: "captured in " + cmp.Or(w.best.Crawl, w.best.Index), Status: status,
		Via: w.best.URL, Date: w.best.Time(), Redirect: crawl.Redirect(w.best.URL, status, location), Record: place,
	}
}

// copyAll fetches each record once, however many spellings of a URL want it.
func (f *Filler) copyAll(ctx context.Context, found []*want) error {
	slices.SortFunc(found, func(a, b *want) int {
		return records.Compare(a.location, b.location)
	})
	var locations []records.Location
	var wanted [][]*want
	for _, w := range found {
		if n := len(locations); n == 0 || locations[n-1] != w.location {
			locations, wanted = append(locations, w.location), append(wanted, nil)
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
			err, saved = f.Dir.Checkpoint(), time.Now()
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (f *Filler) copy(wants []*want, result records.Fetched) error {
	each := func(state frontier.State, why string) (err error) {
		for _, w := range wants {
			err = cmp.Or(err, f.note(w, state, why))
		}
		return err
	}
	var resp *warc.Response
	err := result.Err
	if err == nil {
		resp, err = result.Record.Response()
	}
	switch {
	case records.IsBadRecord(err) || errors.Is(err, warc.ErrNotHTTP):
		return each(frontier.Queued, "the archived record is damaged")
	case err != nil:
		return each(frontier.LookupFailed, "the archived record could not be read: "+account.WithFlags(err))
	case resp.Status()/100 == 2 && resp.Truncated():
		return each(frontier.Queued, gapTruncated)
	}
	status, location := resp.Status(), resp.Header().Get("Location")
	switch target := crawl.Redirect(result.Record.URL(), status, location); {
	case target == "" && status/100 != 2:
		return each(frontier.Queued, gapStatus(status))
	case target != "" && slices.ContainsFunc(wants, func(w *want) bool { return f.closesLoop(w, target) }):
		return each(frontier.Queued, gapLoop)
	}
	source := result.Record.ID() + result.Record.URL()
	note := func(place frontier.Place) {
		for _, w := range wants {
			f.put(w.archived(status, location, place))
		}
		f.Dir.State.Set(frontier.Copied, source, []byte(wants[0].url))
	}
	// An earlier round may have copied it for another spelling.
	f.Dir.Lock()
	holder, _ := f.Dir.State.Get(frontier.Copied, source)
	copied, _ := f.Dir.State.Entry(string(holder))
	f.Dir.Unlock()
	if copied.State == frontier.Archived {
		return f.Dir.Update(func() { note(copied.Record) })
	}
	return f.Dir.Write(crawldir.Capture{Copy: result.Record, Status: status, Header: resp.Header()}, note)
}
