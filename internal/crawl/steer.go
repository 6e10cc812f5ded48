package crawl

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/content/weburl"
	"github.com/warcmill/warcmill/internal/crawl/discover"
	"github.com/warcmill/warcmill/internal/crawl/frontier"
	"github.com/warcmill/warcmill/internal/crawl/scope"
)

// adoptScope gives a new crawl its rules. In an older one, --scope keeps the meaning
// that it had at first, until it is changed.
func (c *crawler) adoptScope() {
	was := &c.dir.Meta.Scope
	if was.Scope == "" {
		*was = c.cfg.Scope
	}
	if was.Scope == c.cfg.Scope.Scope {
		c.cfg.Scope.Edition = was.Edition
		c.cfg.rules.Edition = was.Edition
	}
}

// steer brings the queues in line with rules that have changed since the last run. Links
// that were not followed are not kept, so wider rules find them in the stored pages.
func (c *crawler) steer(ctx context.Context) error {
	was, wasCut := c.dir.Meta.Scope, c.dir.Meta.Steering
	changes := c.cfg.Scope.Changes(was)
	if len(changes) == 0 && !wasCut {
		return nil
	}
	resetPreferred := wasCut || !c.cfg.Scope.PrefersAs(was)
	if err := c.dir.Update(func() { c.dir.Meta.Steering = true }); err != nil {
		return err
	}
	before := c.status(StatusRequest{}).URLs.Sum()
	if err := c.dir.EachEntry(func(e frontier.Entry) { c.applyRules(e, resetPreferred) }); err != nil {
		return err
	}
	kept := c.status(StatusRequest{}).URLs.Sum()
	if wasCut || c.cfg.Scope.NeedsLinks(was) {
		if err := c.rereadAll(ctx); err != nil {
			return err
		}
	}
	if len(changes) > 0 {
		c.observer.Inform(fmt.Sprintf("the rules have changed (the last run had %s): %s left the queue, and %s joined it", strings.Join(changes, ", "),
			account.Count(before-kept, "URL"), account.Count(c.status(StatusRequest{}).URLs.Sum()-kept, "URL")))
	}
	return c.dir.Update(func() { c.dir.Meta.Scope, c.dir.Meta.Steering = c.cfg.Scope, false })
}

// ruledOut says which of the present rules is against a URL that is known, or returns "".
func (c *crawler) ruledOut(e *frontier.Entry) string {
	if e.Needed && c.cfg.rules.Requisites && c.cfg.rules.Refusal(e.URL) != scope.Excluded {
		return ""
	}
	if why := c.refusal(e); why != "" {
		return why
	}
	if e.Kind != discover.Sitemap && !e.IsSeed() && !c.inScope(weburl.Host(e.URL)) {
		return outOfScope
	}
	return ""
}

func (c *crawler) applyRules(e frontier.Entry, resetPreferred bool) {
	if e.State != frontier.Queued {
		return
	}
	switch why := c.ruledOut(&e); {
	case why != "" && e.HasAnswer():
		e.State = frontier.Fetched
		if e.Record.File == "" {
			e.State = frontier.Denied
		}
		c.dir.State.Put(e)
		c.dir.Meta.Refresh = 0 // It has lost its due time.
	case why != "":
		c.dir.State.Remove(&e)
		c.dir.Meta.Skipped[why]++
		if e.Kind == discover.Sitemap {
			c.hostNamed(weburl.Host(e.URL)).Sitemaps--
		}
	case e.Preferred && resetPreferred:
		e.Preferred = false
		c.dir.State.Put(e)
	}
}

// rereadAll follows the links of all stored pages and robots.txt files, and counts the others anew.
func (c *crawler) rereadAll(ctx context.Context) error {
	r := rereader{crawler: c, nearest: map[string]robotsRequest{}}
	defer c.observer.Track(func() account.Progress {
		return account.Progress{Activity: "reading stored pages", Done: r.read.Load(), Unit: "pages"}
	})()
	if err := c.dir.Update(func() { clear(c.dir.Meta.Skipped) }); err != nil {
		return err
	}
	for e, err := range entriesOf(c.dir.EntriesAfter) {
		if err == nil {
			err = r.followLinks(ctx, e)
		}
		if err != nil {
			return err
		}
	}
	for _, request := range r.nearest {
		if err := c.dir.Update(func() { c.followStoredSitemaps(request) }); err != nil {
			return err
		}
	}
	if r.away > 0 {
		c.observer.Warn(fmt.Errorf("the records of %s are not here; they are fetched and stored again, for their links", account.Count(r.away, "page")))
	}
	return nil
}

type rereader struct {
	*crawler
	// nearest has the least depth of each origin, which is that of its sitemaps.
	nearest map[string]robotsRequest
	read    atomic.Int64
	away    int64
}

func (r *rereader) followLinks(ctx context.Context, e frontier.Entry) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	origin, _ := weburl.Split(e.URL)
	if nearest, known := r.nearest[origin]; !known || e.Depth < nearest.depth {
		r.nearest[origin] = robotsRequestFor(&e)
	}
	if !e.HasAnswer() {
		return nil
	}
	r.dir.Lock()
	why := r.ruledOut(&e)
	r.dir.Unlock()
	if why != "" {
		return nil
	}
	r.read.Add(1)
	return r.reread(ctx, &e, func(found *findings, isKnown bool) {
		r.queueLinks(found, &e)
		r.countSkipped(found)
		if isKnown {
			return
		}
		r.askForLinks(e.URL)
		if e.Record.File != "" {
			r.away++
		}
	})
}
