package fill

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/crawl"
	"github.com/warcmill/warcmill/internal/crawl/frontier"
	"github.com/warcmill/warcmill/internal/input/sitelist"
	"github.com/warcmill/warcmill/internal/table"
)

var urlColumns = []table.Column{
	{Name: "url"}, {Name: "outcome"}, {Name: "reason"}, {Name: "final_url"},
	{Name: "status", Type: table.Int}, {Name: "date", Type: table.Time},
	{Name: "file"}, {Name: "offset", Type: table.Int}, {Name: "length", Type: table.Int},
}

// columns are those of urls.jsonl.
func (f *filler) columns() []table.Column {
	if f.Sites {
		return slices.Concat(urlColumns, []table.Column{{Name: "site"}, {Name: "role"}})
	}
	return urlColumns
}

// Tally counts outcomes. Queued is what a dry run would crawl.
type Tally struct {
	frontier.Counts
	// Untried counts the failed URLs that a budget kept from being fetched.
	Untried int64
	// LookupFailure is the reason of the first URL that is LookupFailed.
	LookupFailure string
	// Crawl is where the directory stands. A dry run has none.
	Crawl *crawl.Status
	// Sites is zero without Options.Sites.
	Sites SiteTally
}

// SiteTally counts the sites of a list, and the rows that name none.
type SiteTally struct {
	Count int64
	// WithContactPage counts an imprint too. Incomplete sites may gain pages in another run.
	WithContactPage, Incomplete int64
	Empty, Bad                  SkippedRows
}

// SkippedRows names the first few of Count rows.
type SkippedRows struct {
	Count int64
	First []string
}

func (s *SkippedRows) add(name string) {
	const most = 5
	s.Count++
	if len(s.First) < most {
		s.First = append(s.First, name)
	}
}

// Name returns the outcome that a state stands for.
func Name(state frontier.State) string {
	if state == frontier.Queued {
		return "to-crawl"
	}
	return state.String()
}

func (f *filler) writeJSONL(out io.Writer) error {
	w, err := table.NewWriter(out, table.JSONL, f.columns(), table.Options{})
	if err != nil {
		return err
	}
	return w.End(f.writeRows(w))
}

// writeRows writes and tallies the outcomes. The caller holds the lock.
func (f *filler) writeRows(w table.Writer) error {
	for _, url := range f.list {
		e, reason := f.outcome(url.Spelling(f.dir.State))
		if err := f.writeRow(w, url.Given, e, reason); err != nil {
			return err
		}
	}
	for _, s := range f.sites {
		if err := f.writeSite(w, s); err != nil {
			return err
		}
	}
	return f.dir.State.Err()
}

func text(s string) table.Cell { return table.Cell{Text: []byte(s), Null: s == ""} }

func (f *filler) writeRow(w table.Writer, url string, e frontier.Entry, reason string, more ...table.Cell) error {
	f.tally.Counts[e.State]++
	if e.State == frontier.Archived {
		e.URL = e.Via
	}
	unstored := e.Record.File == ""
	return w.Write(append([]table.Cell{
		text(url), text(Name(e.State)), text(reason), text(e.URL),
		{Int: int64(e.Status), Null: e.Status == 0}, {Time: e.Date.UTC(), Null: e.Date.IsZero()},
		text(e.Record.File), {Int: e.Record.Offset, Null: unstored}, {Int: e.Record.Length, Null: unstored},
	}, more...))
}

// writeSite writes the pages of a site once for each way in which the list spells it.
func (f *filler) writeSite(w table.Writer, s *site) error {
	p, err := f.loadPlan(s)
	if err != nil {
		return err
	}
	hasContactPage := false
	for _, address := range s.addresses {
		e, reason := f.outcome(s.home.Spelling(f.dir.State))
		if err := f.writeRow(w, address, e, reason, text(address), text("home")); err != nil {
			return err
		}
		for _, page := range p.Pages {
			e, reason := f.outcome(page.URL)
			isTaken := e.State == frontier.Archived || e.State == frontier.Fetched || e.State == frontier.Queued
			hasContactPage = hasContactPage || isTaken && page.Role != sitelist.About
			if err := f.writeRow(w, page.URL, e, reason, text(address), text(page.Role.String())); err != nil {
				return err
			}
		}
		if s.failure == nil {
			continue
		}
		reason = "the site's pages could not be looked up: " + account.WithFlags(s.failure)
		f.tally.LookupFailure = cmp.Or(f.tally.LookupFailure, reason)
		if err := f.writeRow(w, address, frontier.Entry{State: frontier.LookupFailed}, reason, text(address), text("")); err != nil {
			return err
		}
	}
	if hasContactPage {
		f.tally.Sites.WithContactPage++
	}
	if !s.isComplete {
		f.tally.Sites.Incomplete++
	}
	return nil
}

// outcome is the entry at the end of a URL's redirects, in the state that counts
// for the user: a 404 was fetched, but has failed.
func (f *filler) outcome(url string) (e frontier.Entry, reason string) {
	var gap string // This is of the last URL on the way that was looked up.
	hops := 0
	e, known := f.follow(url, func(hop *frontier.Entry) bool {
		hops++
		gap = cmp.Or(hop.Why, gap)
		return true
	})
	gap = cmp.Or(e.Why, gap)
	switch {
	case !known && f.mayBeUnderWay && hops < crawl.MaxRedirects:
		e.State, reason = frontier.Failed, "not reached within the planned rounds"
		f.tally.Untried++
	case !known:
		e.State, reason = frontier.Failed, "a redirect was not followed: there are too many"
	case e.Redirect != "":
		e.State, reason = frontier.Failed, "too many redirects"
	case e.State == frontier.Queued && !f.DryRun:
		e.State, reason = frontier.Failed, "not fetched within the time limit or page budget"
		f.tally.Untried++
	case e.State == frontier.Fetched && e.Status/100 != 2:
		e.State, reason = frontier.Failed, fmt.Sprint("HTTP ", e.Status)
	case e.State == frontier.Fetched && e.Reason != "":
		reason = gap + "; the new one is " + e.Reason
	case e.State == frontier.LookupFailed:
		reason = gap
		f.tally.LookupFailure = cmp.Or(f.tally.LookupFailure, gap)
	default:
		reason = cmp.Or(e.Reason, gap)
	}
	return e, reason
}
