package serve

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"strings"

	"github.com/warcmill/warcmill/cdxindex"
	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/input/lookup"
	"github.com/warcmill/warcmill/internal/input/records"
)

const (
	pagesPerPage = 50
	// Counting stops so many captures after the page that is shown.
	countAhead  = 50_000
	maxWarnings = 5
)

type pagesView struct {
	paging
	Captures []capture `json:"captures"`
	Warnings []string  `json:"warnings,omitempty"`
}

func (s *server) listPages(ctx context.Context, c *call) (_ *pagesView, err error) {
	c.Title = cmp.Or(c.Param("url"), "Pages")
	view := &pagesView{Captures: []capture{}}
	if view.paging, err = c.paging(pagesPerPage); err != nil {
		return view, err
	}
	q := lookup.Query{Patterns: []string{cmp.Or(c.Param("url"), "*")}}
	if !strings.HasPrefix(q.Patterns[0], "*") && !strings.HasSuffix(q.Patterns[0], "*") {
		q.Match = string(cdxindex.Prefix)
	}
	q.Limit = view.offset() + view.Limit + countAhead
	var total int64
	view.Warnings, err = s.eachInCrawl(ctx, c, q, func(row *lookup.Row) {
		if total >= view.offset() && total < view.offset()+view.Limit {
			view.Captures = append(view.Captures, c.captureOfRow(row))
		}
		total++
	})
	if err != nil {
		return view, err
	}
	view.HasMore = total == q.Limit
	return view, view.setTotal(c, total)
}

func (s *server) historyInCrawl(ctx context.Context, c *call, id int64) (_ *history, err error) {
	h := &history{bases: []string{c.dir.path}}
	q := lookup.Query{Patterns: []string{c.Param("url")}, Match: string(cdxindex.Exact)}
	h.warnings, err = s.eachInCrawl(ctx, c, q, func(row *lookup.Row) { h.captures = append(h.captures, c.captureOfRow(row)) })
	if err != nil {
		return nil, err
	}
	if len(h.captures) == 0 && len(h.warnings) > 0 {
		return nil, notFound("That page is not listed", "The crawl may have it all the same, since its index is not whole: %s", h.warnings[0])
	}
	return h, h.choose(c, id)
}

// eachInCrawl asks the crawl's own index. Its warnings say why rows may be missing.
func (s *server) eachInCrawl(ctx context.Context, c *call, q lookup.Query, take func(*lookup.Row)) (warnings []string, err error) {
	q.Indexes = []string{c.dir.crawlIndex()}
	if err := q.Validate(); err != nil {
		return nil, badParameter("url", "That is no URL", err)
	}
	if _, err := c.dir.finder.Store.Stat(ctx, c.dir.crawlIndex()); errors.Is(err, fs.ErrNotExist) && !c.dir.isCopy {
		return nil, c.withoutCrawlIndex(ctx)
	}
	rows, err := s.archives.finder.Find(ctx, q)
	if err != nil {
		return nil, err
	}
	for row, err := range rows {
		switch {
		case err == nil:
			take(&row)
		case !lookup.IsHole(err) && !lookup.IsBadLine(err):
			return nil, err
		case len(warnings) < maxWarnings:
			warnings = append(warnings, account.WithFlags(err))
		}
	}
	return warnings, ctx.Err()
}

func (c *call) withoutCrawlIndex(ctx context.Context) error {
	s, err := c.dir.look(ctx)
	if err != nil {
		return err
	}
	c.IsLive = s.isLive()
	p := unfinished("This crawl has not listed its pages yet", "It writes its index when it ends. If it was killed, repeat its command.")
	return p.withWayOut("See the report", c.Link("report"))
}

func (c *call) captureOfRow(row *lookup.Row) capture {
	content := row.Content()
	listed := capture{
		URL: row.URL, Date: row.Time(), Status: content.Status, MediaType: content.MediaType, IsRevisit: row.IsRevisit(),
		File: row.Filename, Offset: row.Offset, Length: row.Length, id: row.Offset,
	}
	if original := row.Original; original != nil {
		listed.original = &records.Location{File: original.Filename, Offset: original.Offset, Length: original.Length}
	}
	listed.Link = c.linkToPage(&listed)
	return listed
}
