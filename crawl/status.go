package crawl

import (
	"cmp"
	"context"
	"iter"
	"time"

	crawler "github.com/warcmill/warcmill/internal/crawl"
	"github.com/warcmill/warcmill/internal/crawl/frontier"
	"github.com/warcmill/warcmill/internal/crawl/sharded"
	"github.com/warcmill/warcmill/internal/store"
)

// Status is where a crawl stands, over all its runs.
type Status struct {
	// Running says that a process is crawling now. Complete says that the last run came to
	// its end, and left nothing queued.
	Running, Complete bool
	// These count URLs. A fetched one has a stored response of any status, and a denied one is
	// kept out by robots.txt or by its own noindex or noarchive.
	Queued, Fetched, Denied, Failed int64
	// Statuses counts the stored responses by their HTTP status.
	Statuses map[int]int64
	// Skipped counts the links that were not followed, by reason. That of Choose is "not chosen".
	Skipped map[string]int64
	// Files and Bytes count the WARC files.
	Files, Bytes int64
}

func statusOf(s *crawler.Status) Status {
	return Status{
		Running: s.Running, Complete: s.State() == "complete",
		Queued: s.URLs[frontier.Queued], Fetched: s.URLs[frontier.Fetched] + s.URLs[frontier.Archived],
		Denied: s.URLs[frontier.Denied], Failed: s.URLs[frontier.Failed] + s.URLs[frontier.LookupFailed],
		Statuses: s.Statuses, Skipped: s.Skipped, Files: s.Files, Bytes: s.Bytes,
	}
}

func at(dir string) sharded.Dir { return sharded.Dir{Store: store.New(store.Options{}), Path: dir} }

// ReadStatus returns the Status of the crawl in dir, also while it runs. That may be one on many
// machines, and then in S3. It fails if WARC files are lost or damaged.
func ReadStatus(ctx context.Context, dir string) (Status, error) {
	s, err := at(dir).Status(ctx, crawler.StatusRequest{})
	if err != nil {
		return Status{}, err
	}
	return statusOf(&s), s.Verdict(func(error) {})
}

// State is where a URL stands.
type State string

// The states of a URL.
const (
	Queued State = "queued"
	// Fetched has a stored response, of any status.
	Fetched State = "fetched"
	// Denied is kept out by robots.txt, or by its own noindex or noarchive.
	Denied State = "robots-denied"
	Failed State = "failed"
	// Gone is a page that a refresh has lost.
	Gone State = "gone"
	// Archived and LookupFailed occur only in the directory of "warcmill fill".
	Archived     State = "archived"
	LookupFailed State = "lookup-failed"
)

// Outcome is what has become of one URL.
type Outcome struct {
	URL   string
	State State
	// Reason explains the State or a Status from 400 on, and may be empty.
	Reason string
	// Status and Date are those of the last response, and Redirect is where that leads.
	Status   int
	Date     time.Time
	Redirect string
	// Depth, Via and Data are as in [Page]. Referrer is the page that has the link, before any redirects.
	Depth               int
	Via, Referrer, Data string
	// File, Offset and Length say where the record is, if there is one. File is a path or an s3:// URL.
	File           string
	Offset, Length int64
}

// URLs yields the Outcome of every URL of a crawl that [ReadStatus] takes, in their order.
// An error is the last thing that it yields.
func URLs(ctx context.Context, dir string) iter.Seq2[Outcome, error] {
	return func(yield func(Outcome, error) bool) {
		for e, err := range at(dir).URLs(ctx) {
			if err := cmp.Or(err, ctx.Err()); err != nil {
				yield(Outcome{}, err)
				return
			}
			if !yield(outcomeOf(dir, &e), nil) {
				return
			}
		}
	}
}

func outcomeOf(dir string, e *frontier.Entry) Outcome {
	o := Outcome{
		URL: e.URL, State: State(crawler.StateOf(e)), Reason: crawler.ReasonOf(e), Status: e.Status, Date: e.Date, Redirect: e.Redirect,
		Depth: e.Depth, Via: e.Via, Referrer: crawler.ReferrerOf(e), Data: e.Data,
	}
	if e.Record.File != "" {
		o.File, o.Offset, o.Length = store.Join(dir, e.Record.File), e.Record.Offset, e.Record.Length
	}
	return o
}
