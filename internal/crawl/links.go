package crawl

import (
	"cmp"
	"net/http"

	"github.com/warcmill/warcmill/internal/content/weburl"
	"github.com/warcmill/warcmill/internal/crawl/discover"
	"github.com/warcmill/warcmill/internal/crawl/frontier"
	"github.com/warcmill/warcmill/internal/crawl/scope"
	"github.com/warcmill/warcmill/internal/crawl/wire"
)

const (
	// MaxRedirects bounds a chain of redirects, of sitemap indexes or of imported styles.
	MaxRedirects = 10
	maxSitemaps  = 1000 // on one host

	outOfScope = "out of scope"
	tooDeep    = "too deep"
)

// Redirect returns the URL that a response sends its reader to, or "".
func Redirect(url string, status int, location string) string {
	return weburl.Canonical(resolveRedirect(url, status, location))
}

func resolveRedirect(url string, status int, location string) string {
	if !isRedirect(status, location) {
		return ""
	}
	return weburl.Resolve(url, discover.EscapeRawBytes(location))
}

func isRedirect(status int, location string) bool {
	return status/100 == 3 && status != http.StatusNotModified && location != ""
}

func redirectOf(x *wire.Exchange) string { return Redirect(x.URL, x.Status, x.Header.Get("Location")) }

// entryOf returns how a link of a document would be queued.
func (c *crawler) entryOf(link discover.Link, page *frontier.Entry, form discover.Form) frontier.Entry {
	e := frontier.Entry{URL: link.URL, Depth: page.Depth, Kind: link.Kind, Via: page.URL}
	e.Data = page.Data
	if e.Kind == discover.Feed && c.cfg.rules.Edition == 0 {
		e.Kind = discover.Page
	}
	if e.Kind == discover.Page {
		e.Depth++
		e.Preferred = link.Preferred || c.cfg.rules.Prefers(link.URL)
	} else {
		e.Hops = page.Hops + 1
	}
	e.Needed = e.IsRequisite()
	switch form {
	case discover.SitemapList:
		e.Source, e.Listing = frontier.FromSitemap, frontier.Listing{Modified: link.Modified, InSitemap: !link.Modified.IsZero()}
	case discover.NewsList:
		e.Source, e.Listing = frontier.FromFeed, frontier.Listing{Modified: link.Modified, InFeed: true}
	}
	return e
}

// offerRedirect lets the target of a redirect stand for the URL that was asked.
func (c *crawler) offerRedirect(b *parseBuffers, page *frontier.Entry) {
	e := frontier.Entry{URL: page.Redirect, Depth: page.Depth, Hops: page.Hops + 1, Kind: page.Kind, Via: page.URL}
	e.Source, e.Referrer, e.Listing = frontier.Redirected, cmp.Or(page.Referrer, page.Via), page.Listing
	e.Data = page.Data
	e.Needed = e.IsRequisite()
	c.offer(b, e)
	if page.Needed && !e.Needed {
		e.Kind, e.Needed = discover.Requisite, true
		c.offer(b, e)
	}
}

func (c *crawler) offer(b *parseBuffers, e frontier.Entry) {
	why := c.refusal(&e)
	if isListed := e.IsSeed() || e.Source == frontier.FromSitemap || e.Source == frontier.FromFeed; why == "" && !isListed {
		why = scope.Trap(e.URL, e.Via)
	}
	if why == "" {
		b.found = append(b.found, e)
	} else {
		b.skipped[why]++
	}
}

// refusal says which rule is against a URL, of those that need no lock, or returns "".
func (c *crawler) refusal(e *frontier.Entry) string {
	rules := c.cfg.rules
	isList := e.Kind == discover.Sitemap || e.Kind == discover.Feed
	switch {
	case e.IsGiven():
		return ""
	case e.Depth > rules.Depth || isList && e.Depth == rules.Depth:
		return tooDeep
	case e.Hops > MaxRedirects:
		return "too many redirects"
	case e.Kind == discover.Sitemap && rules.NoSitemaps:
		return "sitemap"
	case e.IsRequisite() && !rules.Requisites:
		return "requisite"
	}
	why := rules.Refusal(e.URL)
	// Only pages need to be included, and not what lists them or is a part of them.
	if why == scope.NotIncluded && (e.Kind != discover.Page || e.IsSeed() || rules.Edition > 0 && discover.IsNamedLikeFeed(e.URL)) {
		return ""
	}
	return why
}

// queueLinks queues what was offered, or counts it in b.
func (c *crawler) queueLinks(b *findings, page *frontier.Entry) {
	host := c.hostNamed(weburl.Host(page.URL))
	// Where a seed has moved is as good as a seed. A host on the way, such as that of a login, is not.
	if page.IsSeed() && page.Redirect == "" {
		markSeed(c.dir.State, host)
		c.domainOf(host.Name).seed = true
	}
	if host.HasPassedOver {
		c.reconsiderSitemaps(page)
	}
	for i := range b.found {
		if why := c.queueLink(&b.found[i], page); why != "" {
			b.skipped[why]++
		}
	}
	c.recheckWithdrawn(b)
}

func (c *crawler) countSkipped(b *findings) {
	for why, n := range b.skipped {
		c.dir.Meta.Skipped[why] += n
	}
}

// queueLink returns why it has not, or "".
func (c *crawler) queueLink(e, page *frontier.Entry) (refusal string) {
	host := weburl.Host(e.URL)
	// A site may keep its sitemaps and requisites on other hosts.
	mayLieAnywhere := e.IsSeed() || e.IsRequisite() || e.Kind == discover.Sitemap && page.Kind == discover.Sitemap
	if c.isForeign(host) {
		c.sendLink(host, e, mayLieAnywhere)
		return ""
	}
	if !mayLieAnywhere && !c.inScope(host) {
		return outOfScope
	}
	if why := c.endlessSeries(e, page); why != "" {
		return why
	}
	return c.admit(host, e)
}

func (c *crawler) inScope(host string) bool {
	switch rules := c.cfg.rules; {
	case rules.Scope == scope.Any || c.isSeedHost(host):
		return true
	case rules.Scope == scope.Host:
		return rules.Edition > 0 && c.isSeedHost(scope.Twin(host))
	}
	d := c.domains[weburl.Domain(host)]
	return d != nil && d.seed
}

func (c *crawler) isSeedHost(name string) bool {
	h := c.dir.State.FindHost(name)
	return h != nil && h.Seed
}

// admit queues a URL of the named host, unless a limit on hosts rules that out.
func (c *crawler) admit(name string, e *frontier.Entry) (refusal string) {
	host, most := c.dir.State.FindHost(name), c.cfg.rules.MaxSubdomains
	if host == nil && !e.IsSeed() && most > 0 && c.domainOf(name).hosts >= most {
		return "runaway subdomains"
	}
	host = c.hostNamed(name)
	if e.Kind == discover.Sitemap && host.Sitemaps >= maxSitemaps {
		if _, known := c.dir.State.Entry(e.URL); !known {
			return "too many sitemaps"
		}
	}
	hadFree := host.HasFree()
	isNew := c.dir.State.Add(*e)
	if isNew && e.Kind == discover.Sitemap {
		host.Sitemaps++
	}
	if isNew || host.HasFree() && !hadFree {
		c.reschedule(c.siteOf(host))
	}
	if !isNew && e.Listing != (frontier.Listing{}) {
		c.noteListing(e)
	}
	return ""
}
