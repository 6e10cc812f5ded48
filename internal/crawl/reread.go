package crawl

import (
	"context"

	"github.com/warcmill/warcmill/internal/crawl/discover"
	"github.com/warcmill/warcmill/internal/crawl/frontier"
	"github.com/warcmill/warcmill/internal/ordered"
)

// reread gives use what a URL that was fetched leads to, under the present rules and at its
// present depth, with the lock held. isKnown is false if that cannot be told, since the page was
// not stored, its file is elsewhere, or a hook has failed.
func (c *crawler) reread(ctx context.Context, e *frontier.Entry, use func(found *findings, isKnown bool)) (err error) {
	var stored *storedCopy
	if isPage(e.Status) {
		stored = c.findCopy(c.dir, e)
	}
	b := <-c.buffers
	defer func() { c.buffers <- b }()
	b.reset()
	if e.Redirect != "" {
		c.offerRedirect(b, e)
	}
	// The links of a requisite do not depend on depth or scope.
	found, isKnown := &b.findings, stored != nil || !isPage(e.Status) || e.Kind == discover.Requisite
	if stored != nil {
		if _, err := c.readPage(b, e, stored.page()); err != nil {
			return err
		}
	}
	if stored != nil && c.cfg.Hooks.Choose != nil {
		found, err = c.showPage(ctx, &b, &Visit{Entry: e}, stored.pageSource())
	}
	if err != nil && (ctx.Err() != nil || !isOfHook(err)) {
		return err
	}
	if err != nil { // Asking again for the page gives the failure a place in its entry.
		found, isKnown = new(findings), false
	}
	return c.dir.Update(func() { use(found, isKnown) })
}

// askForLinks queues again a page that reread could not read.
func (c *crawler) askForLinks(url string) {
	if e, _ := c.dir.State.Entry(url); e.State != frontier.Queued {
		c.requeue(e.Repeated(frontier.Rechecks))
	}
}

// readUnread follows the links of the pages to which a shorter way has been found. So
// what a crawl fetches does not depend on the order in which it does.
func (c *crawler) readUnread(ctx context.Context) error {
	e, found := c.nextUnread(false)
	for ; found; e, found = c.nextUnread(true) {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := c.followUnread(ctx, &e); err != nil {
			return err
		}
	}
	return nil
}

// nextUnread gives pages to one worker at a time, until there are none.
func (c *crawler) nextUnread(hadTheLast bool) (e frontier.Entry, found bool) {
	c.dir.Lock()
	defer c.dir.Unlock()
	if c.isRereading && !hadTheLast {
		return e, false
	}
	e, c.isRereading = c.dir.State.NextUnread()
	return e, c.isRereading
}

func (c *crawler) followUnread(ctx context.Context, e *frontier.Entry) error {
	return c.reread(ctx, e, func(found *findings, isKnown bool) {
		c.dir.State.MarkRead(e)
		c.queueLinks(found, e) // Those that it skips were counted the first time.
		if !isKnown {
			c.askForLinks(e.URL)
		}
	})
}

// readUnreadAtOnce is readUnread for before the first request, and for records that may be far away.
func (c *crawler) readUnreadAtOnce(ctx context.Context) error {
	const batchSize, readers = 1000, 32
	for {
		var batch []frontier.Entry
		if err := c.dir.Update(func() { batch = c.dir.State.Unread(batchSize) }); err != nil || len(batch) == 0 {
			return err
		}
		err := ordered.Each(ctx, readers, len(batch), func(ctx context.Context, _, i int) error { return c.followUnread(ctx, &batch[i]) })
		if err != nil {
			return err
		}
	}
}
