package crawl

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/warcmill/warcmill/internal/content/robots"
	"github.com/warcmill/warcmill/internal/content/weburl"
	"github.com/warcmill/warcmill/internal/crawl/crawldir"
	"github.com/warcmill/warcmill/internal/crawl/discover"
	"github.com/warcmill/warcmill/internal/crawl/frontier"
	"github.com/warcmill/warcmill/internal/crawl/wire"
	"github.com/warcmill/warcmill/warc"
)

// maxPassed bounds the URLs that one turn rules out without a request.
const maxPassed = 200

// desk is the memory for working on one response.
type desk struct {
	finder  discover.Finder
	content bytes.Buffer
	found   []frontier.Entry
}

// take uses a turn.
func (c *Crawler) take(ctx context.Context, t *turn) error {
	s := t.site
	var page frontier.Entry
	var job errand
	err := c.Dir.Update(func() {
		if t.page {
			page = c.nextAllowed(s)
		} else {
			job, s.errands = s.errands[0], s.errands[1:]
		}
	})
	switch {
	case err != nil:
		return err
	case !t.page:
		return c.runErrand(ctx, s, job)
	case page.URL == "":
		return nil
	}
	return c.visit(ctx, t, page)
}

// nextAllowed settles the URLs that need no request, and returns the first that
// does, if it can be made now.
func (c *Crawler) nextAllowed(s *site) (none frontier.Entry) {
	for range maxPassed {
		e, ok := c.Dir.State.Next(s.Host)
		if !ok || s.parked {
			return none
		}
		o := &origin{unreachable: s.givenUp}
		if s.givenUp == "" {
			o = c.originOf(s, &e)
		}
		switch _, target := weburl.Split(e.URL); {
		case o == nil:
			return none
		case o.unreachable != "":
			e.State, e.Reason = frontier.Failed, o.unreachable
		case !o.rules.Allows(target):
			e.State, e.Reason = frontier.Denied, "robots.txt disallows it"
		case o.rules.Delay > max(c.cfg.MaxDelay, c.cfg.Delay):
			e.State, e.Reason = frontier.Failed, fmt.Sprintf("the Crawl-delay of %s is over --max-delay", o.rules.Delay)
		case c.obey(s, o.rules):
			return none
		default:
			return e
		}
		c.Dir.State.Put(e)
	}
	return none
}

// visit fetches a page, and records it or puts it back in the queue.
func (c *Crawler) visit(ctx context.Context, t *turn, e frontier.Entry) error {
	req := wire.Request{URL: e.URL, MaxBody: c.cfg.MaxSize}
	if e.Sitemap {
		req.MaxBody = max(req.MaxBody, discover.MaxSize)
	}
	old := c.earlier(&req)
	x, err, fatal := c.request(ctx, t.site, req)
	if fatal != nil || errors.Is(err, wire.ErrStale) {
		return fatal
	}
	if x != nil {
		defer x.Close()
	}
	e.Attempts++
	again := e.Attempts <= c.cfg.Retries && mayPass(x, err)
	if err == nil && !again {
		t.spent = true
		return c.keep(t.site, e, x, old)
	}
	if err == nil {
		err = troubleOf(x)
	}
	if e.Reason = err.Error(); !again {
		e.State = frontier.Failed
	}
	return c.Dir.Update(func() { c.Dir.State.Put(e) })
}

// keep records the final answer for a URL, and queues what it leads to.
func (c *Crawler) keep(s *site, e frontier.Entry, x *wire.Exchange, old *earlier) error {
	d := <-c.desks
	defer func() { c.desks <- d }()
	e.State, e.Status, e.Date, e.Reason, e.Redirect = frontier.Fetched, x.Status, x.Date, "", redirectOf(x)
	if x.Truncated != "" {
		e.Reason = "truncated: " + x.Truncated
	}
	capture, read := captureOf(x), source{x.Header, x.Content}
	if old != nil && old.makeRevisit(x, &capture) {
		e.Original, e.Reason = old.place, "unchanged"
	}
	var tags robots.Tags
	var links []discover.Link
	if x.Status == http.StatusNotModified && old != nil {
		var err error
		if read, err = old.source(); err != nil {
			return err
		}
	}
	if x.Status/100 == 2 || e.Original.File != "" {
		var err error
		if links, err = c.read(d, &e, read, &tags); err != nil {
			return err
		}
	}
	if tags.NoFollow {
		links = nil
	}
	skipped := c.sift(d, &e, links)
	note := func(place frontier.Place) {
		e.Record = place
		s.Pages++
		c.Dir.State.Put(e)
		c.follow(&e, d.found, skipped)
	}
	switch {
	case tags.NoArchive:
		e.Reason = "the page says noarchive"
	case tags.NoIndex && !c.cfg.KeepNoindex:
		e.Reason = "the page says noindex"
	default:
		return c.Dir.Write(capture, note)
	}
	e.State, e.Original = frontier.Denied, frontier.Place{}
	return c.Dir.Update(func() { note(frontier.Place{}) })
}

// source is a page's header and content: the response's, or an earlier record's.
type source struct {
	header  *warc.Header
	content func(buf *bytes.Buffer, limit int64) ([]byte, error)
}

func (c *Crawler) read(d *desk, e *frontier.Entry, page source, tags *robots.Tags) (_ []discover.Link, err error) {
	for _, value := range page.header.Values("X-Robots-Tag") {
		tags.AddHeader(value, c.cfg.Agent)
	}
	doc := discover.Document{URL: e.URL, ContentType: page.header.Get("Content-Type"), Sitemap: e.Sitemap || isNamedSitemap(e.URL)}
	if !discover.MayHaveLinks(doc.ContentType, doc.Sitemap) {
		return nil, nil
	}
	if doc.Body, err = page.content(&d.content, discover.MaxSize); err != nil {
		return nil, err
	}
	return d.finder.Find(doc, tags), nil
}

func captureOf(x *wire.Exchange) crawldir.Capture {
	request, response := warc.NewExchange(x.URL, x.Date, bytes.NewReader(x.Request), x.Response())
	response.Header.Add("WARC-IP-Address", x.Addr.WithZone("").String())
	if x.Truncated != "" {
		response.Header.Add("WARC-Truncated", x.Truncated)
	}
	return crawldir.Capture{Drafts: []*warc.Draft{request, response}, Status: x.Status, Header: x.Header}
}
