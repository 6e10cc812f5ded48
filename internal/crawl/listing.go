package crawl

import (
	"maps"
	"time"

	"github.com/warcmill/warcmill/internal/content/robots"
	"github.com/warcmill/warcmill/internal/crawl/discover"
	"github.com/warcmill/warcmill/internal/crawl/frontier"
)

// noteListing takes what a sitemap or feed says of a URL that is known, and asks for
// the page again if its date has moved.
func (c *crawler) noteListing(listed *frontier.Entry) {
	e, _ := c.dir.State.Entry(listed.URL)
	was := e.Listing
	e.Listing = mergeListings(was, listed.Listing)
	if e.Listing == was {
		return
	}
	if c.cfg.Refresh == 0 || e.State == frontier.Queued {
		c.dir.State.Put(e)
		return
	}
	isAskedThisRound := !e.Date.Before(c.round)
	// Dates of one list are compared with each other, since its clock need not be ours.
	hasMoved := e.Listing.Modified.After(was.Modified)
	if hasMoved && (e.Listing.Modified.After(e.Date) || isSameList(was, listed.Listing) && !isAskedThisRound) {
		e.Watch.Announced = true
	}
	switch {
	case !e.Watch.Announced || isAskedThisRound:
		c.conclude(e) // Its interval may now be another.
	case e.Watch.Doubted:
		c.dir.State.Put(e) // Its next answer will show whether this date was right.
	default:
		c.askAgain(e)
	}
}

func mergeListings(was, now frontier.Listing) frontier.Listing {
	merged := frontier.Listing{Modified: was.Modified, InSitemap: was.InSitemap || now.InSitemap, InFeed: was.InFeed || now.InFeed}
	if now.Modified.After(was.Modified) {
		merged.Modified = now.Modified
	}
	return merged
}

// isSameList reports whether the kind of list that now gives a date has given one before.
func isSameList(was, now frontier.Listing) bool {
	return !was.Modified.IsZero() && (was.InSitemap && now.InSitemap || was.InFeed && now.InFeed)
}

// readEarlierList puts in b all that the last copy of a sitemap or feed has listed.
func (c *crawler) readEarlierList(b *parseBuffers, e *frontier.Entry, old *storedCopy) error {
	if old == nil || !e.Watch.IsList || c.cfg.Refresh == 0 {
		return nil
	}
	doc, err := b.document(e, old.page(), true)
	if err != nil {
		return err
	}
	b.withdrawn = map[string]time.Time{}
	for _, link := range b.finder.Find(doc, new(robots.Tags)).Links {
		b.withdrawn[link.URL] = link.Modified
	}
	return nil
}

// findWithdrawn takes out of b.withdrawn what is still listed, and the oldest
// items of a feed, which have only made room.
func (b *parseBuffers) findWithdrawn(list discover.Found, isCut bool) {
	if isCut || list.Form != discover.SitemapList && list.Form != discover.NewsList {
		b.withdrawn = nil
	}
	if b.withdrawn == nil {
		return
	}
	var oldest time.Time
	for _, link := range list.Links {
		delete(b.withdrawn, link.URL)
		if oldest.IsZero() || !link.Modified.IsZero() && link.Modified.Before(oldest) {
			oldest = link.Modified
		}
	}
	if list.Form == discover.NewsList {
		maps.DeleteFunc(b.withdrawn, func(_ string, date time.Time) bool { return oldest.IsZero() || !date.After(oldest) })
	}
}

// recheckWithdrawn asks for the pages that may be gone.
func (c *crawler) recheckWithdrawn(b *findings) {
	for url := range b.withdrawn {
		e, _ := c.dir.State.Entry(url)
		if e.State != frontier.Fetched {
			continue
		}
		e.Listing = frontier.Listing{}
		if e.Date.Before(c.round) {
			c.askAgain(e)
		} else {
			c.conclude(e)
		}
	}
}
