package input

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/warcmill/warcmill/cdxindex"
	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/content/weburl"
	"github.com/warcmill/warcmill/internal/input/filter"
	"github.com/warcmill/warcmill/internal/input/lookup"
	"github.com/warcmill/warcmill/internal/input/records"
	"github.com/warcmill/warcmill/internal/input/sitelist"
)

// ReadSites reads a table of websites that is at most limit bytes as text.
func (e *Env) ReadSites(ctx context.Context, name string, limit int64) (*sitelist.List, error) {
	text, err := e.ReadWholeList(ctx, name, limit)
	if err != nil {
		return nil, err
	}
	return sitelist.Read(account.Describe(name), bytes.NewReader(text), e.Lists)
}

// AskForSites makes a list the query, if there is a crawl or an index and nothing else
// says what to read of it. It reports whether it has. list may be nil.
func (r *Request) AskForSites(list *sitelist.List) bool {
	hasIndex := r.Files.Crawl != "" || len(r.Query.Indexes) > 0
	hasQuery := len(r.Query.Patterns)+len(r.URLLists) > 0 || r.hasList()
	if list == nil || !hasIndex || hasQuery || r.checkNoFiles() != nil {
		return false
	}
	r.sites = list
	return true
}

// siteSearch finds the captures of the listed sites: first their redirects, a hop at a time,
// and then their pages. Each step is one search for all of them.
type siteSearch struct {
	env *Env
	// query has all but the patterns.
	query lookup.Query
	sites []sitelist.Site
	trail *sitelist.Trail
	// redirects are the captures that the job needs to find the same way.
	redirects []lookup.Row
}

func (r Request) siteRows(ctx context.Context, env *Env) (lookup.Rows, error) {
	r.Query.Patterns, r.Query.Match = []string{"example.com"}, ""
	q, err := r.query(ctx, env)
	if err != nil {
		return nil, err
	}
	crawls, err := env.Finder.Crawls(ctx, q)
	if err != nil {
		return nil, err
	}
	q.Crawl = strings.Join(crawls, ",")
	s := &siteSearch{env: env, query: q, sites: r.sites.Sites()}
	s.trail = sitelist.NewTrail(s.sites)
	defer env.Track(func() account.Progress { return account.Progress{Activity: "following redirects"} })()
	for hop := 0; hop < sitelist.MaxHops && len(s.trail.Open()) > 0; hop++ {
		if err := s.hop(ctx); err != nil {
			return nil, (&collector{}).explain(err)
		}
	}
	return s.pages(ctx)
}

func (s *siteSearch) hop(ctx context.Context) error {
	f := s.query.Filter
	rows, err := s.env.Finder.Find(ctx, lookup.Query{
		Patterns: s.trail.Open(), Match: string(cdxindex.Exact), Crawl: s.query.Crawl, Indexes: s.query.Indexes, Via: s.query.Via,
		Filter: filter.Spec{Since: f.Since, Until: f.Until}, Use: lookup.ForPages,
	})
	if err != nil {
		return err
	}
	best := map[string]lookup.Row{}
	offer := func(row lookup.Row, location string) {
		url := canonicalURL(&row)
		w, ok := sitelist.WaypointOf(url, row.Content().Status, location, row.Time())
		name := sitelist.PageName(url)
		if !ok || !s.trail.Offer(name, w) {
			return
		}
		delete(best, name)
		if w.IsRedirect {
			best[name] = row
		}
	}
	var untold []lookup.Row
	for row, err := range s.env.Finder.PlaceMissing(ctx, rows) {
		if err != nil {
			return err
		}
		switch content := row.Content(); {
		case canonicalURL(&row) == "" || row.IsOrphan():
		case sitelist.IsRedirect(content.Status) && content.Redirect == "":
			untold = append(untold, row)
		default:
			offer(row, content.Redirect)
		}
	}
	if err := s.readTargets(ctx, untold, offer); err != nil {
		return err
	}
	s.redirects = slices.AppendSeq(s.redirects, maps.Values(best))
	s.trail.Hop()
	return nil
}

func canonicalURL(row *lookup.Row) string { return weburl.Canonical(weburl.Normalize(row.URL)) }

// readTargets is for an index that does not say where a redirect leads. It reads those
// that are newer than what is known of their page.
func (s *siteSearch) readTargets(ctx context.Context, rows []lookup.Row, offer func(row lookup.Row, location string)) error {
	rows = slices.DeleteFunc(rows, func(row lookup.Row) bool {
		name := sitelist.PageName(canonicalURL(&row))
		return !s.trail.Wants(name) || !row.Time().After(s.trail.Best(name).Date)
	})
	locate := s.env.Finder.Locator()
	locations := make([]records.Location, len(rows))
	for i, row := range rows {
		location, err := locate(row)
		if err != nil {
			return err
		}
		locations[i] = location
	}
	for result := range s.env.Fetcher().Records(ctx, locations) {
		row := rows[result.Index]
		if result.Err != nil {
			s.redirects = append(s.redirects, row) // The job will name the fault, as for any record.
		} else if resp, err := result.Record.Response(); err == nil {
			offer(row, resp.Header().Get("Location"))
		}
	}
	return ctx.Err()
}
