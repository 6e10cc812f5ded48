package crawl

import (
	"cmp"
	"errors"
	"fmt"
	"iter"

	"github.com/warcmill/warcmill/internal/crawl/crawldir"
	"github.com/warcmill/warcmill/internal/crawl/frontier"
)

// Beside the names of the states, two more select URLs.
const (
	// StateGone is that of a fetched page which a refresh has found to be gone.
	StateGone = "gone"
	// StateBroken stands for the URLs that have failed, or have answered with an error.
	StateBroken = "broken"
)

// StateOf returns the name of an entry's state.
func StateOf(e *frontier.Entry) string {
	if e.State == frontier.Fetched && e.Watch.Change == frontier.Gone {
		return StateGone
	}
	return e.State.String()
}

// IsBroken reports whether a link to e leads to no page.
func IsBroken(e *frontier.Entry) bool {
	return e.State == frontier.Failed || e.State != frontier.Denied && e.Status >= 400
}

// ReasonOf explains an entry's state, or returns "".
func ReasonOf(e *frontier.Entry) string {
	if e.Reason == "" && e.Status >= 400 {
		return fmt.Sprint("HTTP ", e.Status)
	}
	return cmp.Or(e.Reason, e.Why)
}

// ReferrerOf returns the page, feed or sitemap that links to e, directly or through
// redirects. For a seed, and where one has moved, that is "".
func ReferrerOf(e *frontier.Entry) string {
	if e.Source == frontier.Redirected {
		return e.Referrer
	}
	if e.State == frontier.Archived {
		return ""
	}
	return e.Via
}

// URLs yields the entries of the crawl in dir in the order of their URLs, whether or
// not it is running. Each comes once, also if the crawl ends meanwhile.
func URLs(dir string) iter.Seq2[frontier.Entry, error] {
	return func(yield func(frontier.Entry, error) bool) {
		r := entryReader{path: dir}
		defer r.close()
		entriesOf(r.after)(yield)
	}
}

// URLsOf is URLs for an open directory.
func URLsOf(d *crawldir.Dir) iter.Seq2[frontier.Entry, error] { return entriesOf(d.EntriesAfter) }

type entryReader struct {
	path string
	// view is nil as long as a running crawl answers.
	view *crawldir.Dir
}

func (r *entryReader) after(url string) ([]frontier.Entry, error) {
	if r.view != nil {
		return r.view.EntriesAfter(url)
	}
	s, view, err := askOrView(r.path, StatusRequest{EntriesAfter: &url})
	switch {
	case err != nil:
		return nil, err
	case view != nil:
		r.view = view
		return view.EntriesAfter(url)
	case s.Fault != "":
		return nil, errors.New(s.Fault)
	case s.Entries == nil:
		return nil, OtherVersionError(r.path)
	}
	return s.Entries, nil
}

func (r *entryReader) close() {
	if r.view != nil {
		_ = r.view.Close() // Reading has reported any failure.
	}
}

// OtherVersionError is for a running crawl that has not understood a request.
func OtherVersionError(dir string) error {
	return fmt.Errorf("the crawl in %s runs under another version of warcmill; try again when it has stopped", dir)
}

// entriesOf joins the batches that after returns.
func entriesOf(after func(url string) ([]frontier.Entry, error)) iter.Seq2[frontier.Entry, error] {
	return func(yield func(frontier.Entry, error) bool) {
		var last string
		for {
			batch, err := after(last)
			if err != nil {
				yield(frontier.Entry{}, err)
			}
			if err != nil || len(batch) == 0 {
				return
			}
			for _, e := range batch {
				if !yield(e, nil) {
					return
				}
			}
			last = batch[len(batch)-1].URL
		}
	}
}
