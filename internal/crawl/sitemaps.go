package crawl

import (
	"github.com/warcmill/warcmill/internal/content/robots"
	"github.com/warcmill/warcmill/internal/content/weburl"
	"github.com/warcmill/warcmill/internal/crawl/discover"
	"github.com/warcmill/warcmill/internal/crawl/frontier"
)

// addSitemaps queues those that a robots.txt names, at the depth of the URL that it was read for.
func (c *crawler) addSitemaps(r robotsRequest, sitemaps discover.Found) {
	for why, n := range sitemaps.Dropped {
		c.dir.Meta.Skipped[why] += n
	}
	host := c.hostNamed(weburl.Host(r.origin))
	for _, link := range sitemaps.Links {
		e := frontier.Entry{URL: link.URL, Depth: r.depth, Kind: discover.Sitemap, Via: r.url}
		e.Data = r.data
		why := c.refusal(&e)
		if why == "" && !c.inScope(host.Name) {
			why = outOfScope
		}
		if to := weburl.Host(link.URL); why == "" && c.isForeign(to) {
			c.sendLink(to, &e, true)
		} else if why == "" {
			why = c.admit(to, &e)
		}
		if why == tooDeep || why == outOfScope {
			host.HasPassedOver = true
			c.dir.State.Touch(host)
			c.dir.State.Set(frontier.PassedOver, r.origin, []byte(why))
		}
		if why != "" {
			c.dir.Meta.Skipped[why]++
		}
	}
}

// reconsiderSitemaps takes up those that were passed over, if a page has brought their origin within reach.
func (c *crawler) reconsiderSitemaps(page *frontier.Entry) {
	origin, _ := weburl.Split(page.URL)
	if page.Depth >= c.cfg.rules.Depth || !c.inScope(weburl.Host(origin)) {
		return
	}
	stored, ok := c.dir.State.Get(frontier.PassedOver, origin)
	if !ok {
		return
	}
	why := string(stored)
	c.dir.State.Delete(frontier.PassedOver, origin)
	c.dir.Meta.Skipped[why] -= c.followStoredSitemaps(robotsRequestFor(page))
	if c.dir.Meta.Skipped[why] <= 0 {
		delete(c.dir.Meta.Skipped, why)
	}
}

// followStoredSitemaps returns how many the origin's robots.txt names.
func (c *crawler) followStoredSitemaps(r robotsRequest) int64 {
	body, _, ok := c.storedRobots(r.origin)
	if !ok {
		return 0
	}
	sitemaps := new(discover.Finder).Sitemaps(r.url, robots.Parse(body, c.cfg.Agent).Sitemaps)
	c.addSitemaps(r, sitemaps)
	return int64(len(sitemaps.Links))
}
