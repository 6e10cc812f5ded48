package commoncrawl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/input/lookup"
	"github.com/warcmill/warcmill/internal/input/records"
	"github.com/warcmill/warcmill/internal/store"
	"github.com/warcmill/warcmill/page"
	"github.com/warcmill/warcmill/warc"
)

// Page is a capture that was fetched, with all the methods that a job has for it, such as Title,
// MainText and Links. It stays valid, unless its record has over 64 MiB: that one can be streamed
// once, before the next is yielded.
type Page struct {
	*page.Page
	// Capture is the one that was asked for.
	Capture Capture
	// Record is what [warc.Writer.Copy] takes. A revisit has the payload of its original.
	Record *warc.Record
}

// maxKept is the size of the largest record that gets memory of its own.
const maxKept = 64 << 20

// FetchError is about one capture. An iterator goes on after it.
type FetchError struct {
	Capture Capture
	// Damaged says that the bytes have arrived, and do not make the capture that was listed.
	// Otherwise the file could not be read in spite of retries. If it is missing, Err has fs.ErrNotExist.
	Damaged bool
	Err     error
}

func (e *FetchError) Error() string {
	place := fmt.Sprintf("%s at offset %d", store.Redact(e.Capture.File), e.Capture.Offset)
	if e.Capture.URL != "" {
		place = fmt.Sprintf("%q in %s", e.Capture.URL, place)
	}
	return place + ": " + e.Err.Error()
}

// Unwrap returns Err.
func (e *FetchError) Unwrap() error { return e.Err }

// Pages is [Client.FetchAll] for the captures that q finds. It first completes the search, and fetches
// nothing if that fails, has [ErrIncomplete], or finds over ten million.
func (c *Client) Pages(ctx context.Context, q Query) iter.Seq2[*Page, error] {
	return func(yield func(*Page, error) bool) {
		var found []Capture
		err := c.search(ctx, q, lookup.ForCopying, func(capture Capture) bool {
			found = append(found, capture)
			return len(found) <= records.MaxRecords
		})
		if errors.Is(err, errStopped) {
			err = account.Usage(records.ErrTooMany)
		}
		if err == nil {
			search := q.search()
			search.Filter = q.Filter.spec()
			err = c.fetchAll(ctx, found, search.TakesRawRevisits(), yield)
		}
		if err != nil {
			yield(nil, err)
		}
	}
}

// FetchAll fetches several captures at once, and yields a Page or a [*FetchError] for each. They come
// in the order of their files, in which neighbours share a request. Any other error is the last thing
// that it yields, as after 16 files in a row have failed.
func (c *Client) FetchAll(ctx context.Context, captures []Capture) iter.Seq2[*Page, error] {
	return func(yield func(*Page, error) bool) {
		if err := c.fetchAll(ctx, slices.Clone(captures), false, yield); err != nil {
			yield(nil, err)
		}
	}
}

// Fetch returns the page of one capture. For more than a few, [Client.FetchAll] is much faster.
func (c *Client) Fetch(ctx context.Context, capture Capture) (*Page, error) {
	for p, err := range c.FetchAll(ctx, []Capture{capture}) {
		return p, err
	}
	return nil, errors.New("the capture was not fetched")
}

// fetchAll sorts captures.
func (c *Client) fetchAll(ctx context.Context, captures []Capture, rawRevisits bool, yield func(*Page, error) bool) error {
	env, err := c.newEnv(ctx)
	if err != nil {
		return err
	}
	slices.SortStableFunc(captures, func(a, b Capture) int {
		return cmp.Or(strings.Compare(a.File, b.File), cmp.Compare(a.Offset, b.Offset))
	})
	locations, err := locate(ctx, env, captures, rawRevisits)
	if err != nil {
		return err
	}
	var reader warc.Reader
	failures := records.NewFailures(account.Silent{})
	for stored := range env.Fetcher().Stored(ctx, locations) {
		rec, err := stored.Resolved(ctx, &reader)
		if ctx.Err() != nil {
			break
		}
		if giveUp := failures.Note(stored.File, err); giveUp != nil {
			return giveUp
		}
		var p *Page
		if err == nil {
			p, err = pageOf(stored, rec, rawRevisits)
		}
		if err != nil {
			err = fetchError(captures[stored.Index], err)
		} else {
			p.Capture = captures[stored.Index]
		}
		if !yield(p, err) {
			return nil
		}
	}
	return ctx.Err()
}

func locate(ctx context.Context, env *input.Env, captures []Capture, rawRevisits bool) ([]records.Location, error) {
	locations := make([]records.Location, len(captures))
	for i, capture := range captures {
		if err := capture.Validate(); err != nil {
			return nil, err
		}
		locations[i] = capture.location()
	}
	if err := env.Locate(locations); err != nil || rawRevisits {
		return locations, err
	}
	return locations, env.Finder.FindOriginals(ctx, locations, nil)
}

// pageOf takes any fault for one of the record.
func pageOf(stored *records.Stored, rec *warc.Record, rawRevisits bool) (*Page, error) {
	p := &Page{Record: rec}
	_, err := stored.Reject(nil, rec, rawRevisits) // Without a filter, it only refuses a revisit that lacks its original.
	if err == nil && rec.Size() <= maxKept {
		p.Record, err = rec.Keep()
	}
	if err == nil {
		p.Page, err = page.FromRecord(p.Record, &page.RecordOptions{Languages: strings.Split(stored.Languages, ",")})
	}
	if err != nil {
		return nil, &records.BadRecordError{Location: stored.Location, Err: err}
	}
	return p, nil
}

func fetchError(capture Capture, cause error) *FetchError {
	if bad, ok := errors.AsType[*records.BadRecordError](cause); ok {
		return &FetchError{Capture: capture, Damaged: true, Err: bad.Err}
	}
	return &FetchError{Capture: capture, Err: cause}
}
