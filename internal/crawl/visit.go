package crawl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/warcmill/warcmill/internal/content/weburl"
	"github.com/warcmill/warcmill/internal/crawl/discover"
	"github.com/warcmill/warcmill/internal/crawl/frontier"
	"github.com/warcmill/warcmill/internal/crawl/wire"
)

// maxRuledOut bounds the URLs that are ruled out, without a request, under one permit.
const maxRuledOut = 200

func (c *crawler) usePermit(ctx context.Context, p *permit) error {
	switch {
	case p.forAddress:
		c.findServer(ctx, p.site)
		return nil
	case p.forRobots:
		return c.fetchRobots(ctx, p.site)
	}
	var page frontier.Entry
	err := c.dir.Update(func() { page = c.nextAllowed(p) })
	if err != nil || page.URL == "" {
		return err
	}
	return c.visit(ctx, p, page)
}

// nextAllowed records the fate of the URLs that need no request. It returns the
// first that needs one, if that can be made now.
func (c *crawler) nextAllowed(p *permit) (none frontier.Entry) {
	s := p.site
	for range maxRuledOut {
		e, ok := c.dir.State.Next(s.Host, p.reserved)
		if !ok || s.awaitsRobots {
			return none
		}
		o := &originRules{unreachable: s.givenUp}
		if s.givenUp == "" {
			o = c.rulesFor(s, &e)
		}
		switch _, target := weburl.Split(e.URL); {
		case o == nil:
			return none
		case o.unreachable != "":
			c.fail(e, o.unreachable, o.schemeMayBeWrong)
		case !o.rules.Allows(target):
			e.State, e.Reason = frontier.Denied, "robots.txt disallows it"
			e.Watch.Doublings++
			c.conclude(e)
		case o.rules.Delay > max(c.cfg.MaxDelay, c.cfg.Delay):
			c.fail(e, fmt.Sprintf("the Crawl-delay of %s is over --max-delay", o.rules.Delay), false)
		case c.applyCrawlDelay(s, o.rules):
			return none
		default:
			s.Served(&e)
			return e
		}
	}
	return none
}

// visit fetches a page, and records it or puts it back in the queue.
func (c *crawler) visit(ctx context.Context, p *permit, e frontier.Entry) error {
	jar := p.site.domain.jar
	added, err := c.addedHeaders(ctx, &e)
	if err != nil {
		return c.failInHook(ctx, e, err)
	}
	req := outgoing{wire.Request{URL: e.URL, MaxBody: c.cfg.MaxSize, Fields: refererField(&e)}, added, e.Via, e.Data}
	if e.Kind == discover.Sitemap {
		req.MaxBody = max(req.MaxBody, discover.MaxSize)
	}
	old := c.findComparable(&e)
	if old != nil {
		req.ETag, req.LastModified = old.httpHeader.Get("ETag"), old.httpHeader.Get("Last-Modified")
	}
	cookies := hashCookies(jar, e.URL)
	x, setsCookie, err := c.request(ctx, p.site, req)
	switch {
	case isFatal(ctx, err):
		return err
	case errors.Is(err, wire.ErrStale):
		return nil // The URL is still at the head of its queue.
	case err != nil:
		return c.retryOrFail(e, nil, err)
	}
	defer x.Close()
	if redirectOf(x) == e.URL && e.CookieTries < maxCookieTries && hashCookies(jar, e.URL) != cookies {
		e.CookieTries++ // The page sends us to itself, to see whether we return a cookie.
		return c.dir.Update(func() { c.dir.State.Put(e) })
	}
	if !c.isLastAnswer(&e, x) {
		return c.retryOrFail(e, x, nil)
	}
	e.Attempts++
	p.spent = e.Queue() == frontier.Pages
	return c.record(ctx, p, e, answer{x, old, cookies, setsCookie})
}

// isLastAnswer reports whether x is to be stored.
func (c *crawler) isLastAnswer(e *frontier.Entry, x *wire.Exchange) bool {
	hasGoodCopy := e.Record.File != "" && !mayPass(e.Status)
	switch {
	case e.Attempts < c.cfg.Retries && isRetryable(x, nil):
		return false
	case hasOtherScheme(e) && mayBeWrongScheme(x, nil):
		return false
	case hasGoodCopy: // A passing fault must not replace that.
		return serverFault(x) == nil && !mayPass(x.Status)
	}
	return true
}

// retryOrFail takes the outcome of a request: an answer that will not do, or an error.
func (c *crawler) retryOrFail(e frontier.Entry, x *wire.Exchange, err error) error {
	e.Attempts++
	again, schemeMayBeWrong := e.Attempts <= c.cfg.Retries && isRetryable(x, err), mayBeWrongScheme(x, err)
	if err == nil {
		err = cmp.Or(serverFault(x), fmt.Errorf("HTTP %d", x.Status))
	}
	if !again {
		return c.dir.Update(func() { c.fail(e, err.Error(), schemeMayBeWrong) })
	}
	e.Reason = err.Error()
	return c.dir.Update(func() { c.dir.State.Put(e) })
}

func isPage(status int) bool { return status/100 == 2 || status == http.StatusNotModified }

// fail ends the tries for a URL. A page that was fetched before keeps that answer.
func (c *crawler) fail(e frontier.Entry, reason string, schemeMayBeWrong bool) {
	e.Watch.Doublings++
	switch {
	case e.Record.File != "" && e.Repeat != frontier.Urgent:
		e.State, e.Reason = frontier.Fetched, "not refreshed: "+reason
		c.changes.Unanswered++
	case schemeMayBeWrong && hasOtherScheme(&e):
		c.moveToHTTPS(e)
		return
	default:
		e.State, e.Reason = frontier.Failed, reason
	}
	c.conclude(e)
}

// refererField tells the server of a requisite where it is used, since some serve
// images only then. Like a browser, it shows another origin no more than the page's.
func refererField(e *frontier.Entry) []wire.Field {
	if !e.IsRequisite() {
		return nil
	}
	page := cmp.Or(e.Referrer, e.Via)
	from, _ := weburl.Split(page)
	to, _ := weburl.Split(e.URL)
	switch {
	case strings.HasPrefix(from, "https:") && !strings.HasPrefix(to, "https:"):
		return nil
	case from != to:
		page = from + "/"
	}
	return []wire.Field{{Name: "Referer", Value: page}}
}
