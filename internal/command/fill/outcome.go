package fill

import (
	"cmp"
	"fmt"
	"io"
	"iter"

	"github.com/warcmill/warcmill/internal/crawl"
	"github.com/warcmill/warcmill/internal/crawl/crawldir"
	"github.com/warcmill/warcmill/internal/crawl/frontier"
	"github.com/warcmill/warcmill/internal/table"
)

// Columns are those of urls.jsonl.
var Columns = []table.Column{
	{Name: "url"}, {Name: "outcome"}, {Name: "reason"}, {Name: "final_url"},
	{Name: "status", Type: table.Int}, {Name: "date", Type: table.Time},
	{Name: "file"}, {Name: "offset", Type: table.Int}, {Name: "length", Type: table.Int},
}

// List is the URLs that were asked for.
type List struct {
	// Given are as the user spelled them, and Canonical as a crawl does.
	Given, Canonical []string
}

// ReadList keeps each spelling once.
func ReadList(seeds iter.Seq2[crawl.Seed, error]) (list List, _ error) {
	seen := map[string]bool{}
	for seed, err := range seeds {
		if err != nil {
			return List{}, err
		}
		if !seen[seed.Given] {
			seen[seed.Given] = true
			list.Given, list.Canonical = append(list.Given, seed.Given), append(list.Canonical, seed.Canonical)
		}
	}
	return list, nil
}

// Tally counts outcomes. Queued is what a dry run would crawl.
type Tally struct {
	frontier.Counts
	// Untried counts the failed URLs that a budget kept from being fetched.
	Untried int64
	// LookupFailure is the reason of the first URL that is LookupFailed.
	LookupFailure string
}

// Name returns the outcome that a state stands for.
func Name(state frontier.State) string {
	if state == frontier.Queued {
		return "to-crawl"
	}
	return state.String()
}

// Publish writes urls.jsonl.
func (f *Filler) Publish(list List) (tally Tally, err error) {
	err = f.Dir.Publish(crawldir.OutcomeFile, func(out io.Writer) error {
		w, err := table.NewWriter(out, table.JSONL, Columns, table.Options{})
		if err == nil {
			tally, err = f.rows(list, w)
			err = cmp.Or(err, w.Close())
		}
		return err
	})
	return tally, err
}

// Report writes the same rows to w.
func (f *Filler) Report(list List, w table.Writer) (Tally, error) {
	f.Dir.Lock()
	defer f.Dir.Unlock()
	tally, err := f.rows(list, w)
	return tally, cmp.Or(err, f.Dir.State.Err())
}

func (f *Filler) rows(list List, w table.Writer) (tally Tally, err error) {
	text := func(s string) table.Cell { return table.Cell{Text: []byte(s), Null: s == ""} }
	for i, url := range list.Canonical {
		e, reason := f.outcome(url, &tally)
		tally.Counts[e.State]++
		if e.State == frontier.Archived {
			e.URL = e.Via
		}
		unstored := e.Record.File == ""
		err = w.Write([]table.Cell{
			text(list.Given[i]), text(Name(e.State)), text(reason), text(e.URL),
			{Int: int64(e.Status), Null: e.Status == 0}, {Time: e.Date.UTC(), Null: e.Date.IsZero()},
			text(e.Record.File), {Int: e.Record.Offset, Null: unstored}, {Int: e.Record.Length, Null: unstored},
		})
		if err != nil {
			break
		}
	}
	return tally, err
}

// outcome is the entry at the end of a URL's redirects, in the state that counts
// for the user: a 404 was fetched, but has failed.
func (f *Filler) outcome(url string, tally *Tally) (e frontier.Entry, reason string) {
	var gap string // of the last URL on the way that was looked up
	e, known := f.follow(url, func(hop *frontier.Entry) bool {
		gap = cmp.Or(hop.Why, gap)
		return true
	})
	switch gap = cmp.Or(e.Why, gap); {
	case !known:
		e.State, reason = frontier.Failed, "a redirect was not followed: too many of them, or a crawler trap"
	case e.Redirect != "":
		e.State, reason = frontier.Failed, "too many redirects"
	case e.State == frontier.Queued && !f.DryRun:
		e.State, reason = frontier.Failed, "not fetched within the time limit or page budget"
		tally.Untried++
	case e.State == frontier.Fetched && e.Status/100 != 2:
		e.State, reason = frontier.Failed, fmt.Sprint("HTTP ", e.Status)
	case e.State == frontier.Fetched && e.Reason != "":
		reason = gap + "; the new one is " + e.Reason
	case e.State == frontier.LookupFailed:
		reason, tally.LookupFailure = gap, cmp.Or(tally.LookupFailure, gap)
	default:
		reason = cmp.Or(e.Reason, gap)
	}
	return e, reason
}
