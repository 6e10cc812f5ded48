package commoncrawl

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/input/records"
	"github.com/warcmill/warcmill/page"
	"github.com/warcmill/warcmill/warc"
)

// FetchError is about one capture. An iterator goes on after it.
type FetchError struct {
	// URL is empty if the list has none.
	URL    string
	File   string
	Offset int64
	// Damaged says that the bytes have arrived, and are not the record that was listed.
	// Otherwise the file could not be read in spite of retries, and a later try may do better.
	Damaged bool
	Err     error
}

func (e *FetchError) Error() string {
	if e.URL == "" {
		return fmt.Sprintf("%s: offset %d: %v", e.File, e.Offset, e.Err)
	}
	return fmt.Sprintf("%q in %s at offset %d: %v", e.URL, e.File, e.Offset, e.Err)
}

// Unwrap returns Err.
func (e *FetchError) Unwrap() error { return e.Err }

func fetchError(at *records.Location, cause error) *FetchError {
	e := &FetchError{URL: at.URL, File: at.Label(), Offset: at.Offset, Err: cause}
	if bad, ok := errors.AsType[*records.BadRecordError](cause); ok {
		e.Damaged = true
		e.Err = bad.Err
	}
	return e
}

// Pages fetches the captures that q chooses, several at once, and yields each as a page.
// The content of a page can be read until the next is yielded.
//
// It first completes the search, and fetches nothing if that fails or finds over ten million.
// The pages then come in the order of their files, in which neighbours share a request.
// An error is a [*FetchError], or else the last thing that is yielded.
func (c *Client) Pages(ctx context.Context, q Query) iter.Seq2[*page.Page, error] {
	return fetchEach(ctx, c, q, pageOf)
}

// Records is like [Client.Pages] for the records themselves, which [warc.Writer.Copy] takes.
// A revisit has the payload of its original, unless q.RawRevisits is set.
func (c *Client) Records(ctx context.Context, q Query) iter.Seq2[*warc.Record, error] {
	return fetchEach(ctx, c, q, func(rec *warc.Record, _ *records.Location) (*warc.Record, error) { return rec, nil })
}

// Fetch returns the page of one capture, which stays valid. For more than a few, give them
// to [Client.Pages] as Query.Captures, which is much faster.
func (c *Client) Fetch(ctx context.Context, capture Capture) (*page.Page, error) {
	keep := func(rec *warc.Record, at *records.Location) (*page.Page, error) {
		kept, err := rec.Keep()
		if err != nil {
			return nil, err
		}
		return pageOf(kept, at)
	}
	for p, err := range fetchEach(ctx, c, Query{Captures: []Capture{capture}}, keep) {
		return p, err
	}
	return nil, errors.New("the capture was not fetched")
}

func pageOf(rec *warc.Record, at *records.Location) (*page.Page, error) {
	return page.FromRecord(rec, &page.RecordOptions{Languages: strings.Split(at.Languages, ",")})
}

func fetchEach[T any](ctx context.Context, c *Client, q Query, convert func(*warc.Record, *records.Location) (T, error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var none T
		err := c.fetch(ctx, q, func(rec *warc.Record, at *records.Location, err error) bool {
			if err != nil {
				return yield(none, fetchError(at, err))
			}
			value, err := convert(rec, at)
			if err != nil {
				return yield(none, fetchError(at, &records.BadRecordError{Err: err}))
			}
			return yield(value, nil)
		})
		if err != nil {
			yield(none, err)
		}
	}
}

// fetch gives use each record or its error, until use reports false.
func (c *Client) fetch(ctx context.Context, q Query, use func(*warc.Record, *records.Location, error) bool) error {
	env, request, err := c.prepare(ctx, q)
	if err != nil {
		return err
	}
	set, err := request.ResolveRecords(ctx, env)
	if err != nil {
		return err
	}
	var reader warc.Reader
	failures := records.NewFailures(account.Silent{})
	for stored := range env.Fetcher().Stored(ctx, set.Selection.Locations) {
		rec, err := stored.Resolved(ctx, &reader)
		if ctx.Err() != nil {
			break
		}
		if giveUp := failures.Note(stored.File, err); giveUp != nil {
			return giveUp
		}
		var reason string
		if err == nil {
			reason, err = judge(stored, rec, &set)
		}
		if reason == "" && !use(rec, &stored.Location, err) {
			return nil
		}
	}
	return ctx.Err()
}

// judge returns why the filter leaves out a listed record, or "".
func judge(stored *records.Stored, rec *warc.Record, set *input.Set) (reason string, err error) {
	reason, err = stored.Reject(set.Filter, rec, set.Selection.RawRevisits)
	if err != nil {
		return "", &records.BadRecordError{Location: stored.Location, Err: err}
	}
	return reason, nil
}
