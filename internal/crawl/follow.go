package crawl

import (
	"path"
	"strings"

	"github.com/warcmill/warcmill/internal/content/weburl"
	"github.com/warcmill/warcmill/internal/crawl/discover"
	"github.com/warcmill/warcmill/internal/crawl/frontier"
	"github.com/warcmill/warcmill/internal/crawl/scope"
	"github.com/warcmill/warcmill/internal/crawl/wire"
)

const (
	// MaxRedirects bounds a chain of redirects, or of sitemap indexes.
	MaxRedirects = 10
	maxSitemaps  = 1000 // on one host
)

// Redirect returns the URL that a response sends its reader to, or "".
func Redirect(url string, status int, location string) string {
	if status/100 != 3 || status == 304 || location == "" {
		return ""
	}
	return weburl.Canonical(weburl.Resolve(url, location))
}

func redirectOf(x *wire.Exchange) string { return Redirect(x.URL, x.Status, x.Header.Get("Location")) }

// isNamedSitemap knows a text or gzipped sitemap that nothing has announced as one.
func isNamedSitemap(url string) bool {
	name := path.Base(url)
	return (strings.HasSuffix(name, ".txt") || strings.HasSuffix(name, ".gz")) && strings.Contains(strings.ToLower(name), "sitemap")
}

// sift puts in d.found the URLs that page leads to, less those that can be ruled
// out without the lock. It counts those by reason.
func (c *Crawler) sift(d *desk, page *frontier.Entry, links []discover.Link) (skipped map[string]int64) {
	d.found = d.found[:0]
	offer := func(url string, hop, sitemap bool) {
		e := frontier.Entry{URL: url, Depth: page.Depth + 1, Sitemap: sitemap, Via: page.URL}
		if hop {
			e.Depth, e.Hops = page.Depth, page.Hops+1
		}
		why := ""
		switch {
		case e.Depth > c.rules.Depth || sitemap && e.Depth == c.rules.Depth:
			why = "too deep"
		case e.Hops > MaxRedirects:
			why = "too many redirects"
		case sitemap && c.rules.NoSitemaps:
			why = "sitemap"
		default:
			why = c.rules.Refusal(url, sitemap || isSeedRedirect(&e))
		}
		if why == "" {
			d.found = append(d.found, e)
			return
		}
		if skipped == nil {
			skipped = map[string]int64{}
		}
		skipped[why]++
	}
	if page.Redirect != "" {
		offer(page.Redirect, true, page.Sitemap)
	}
	for _, link := range links {
		offer(link.URL, link.Kind == discover.Sitemap, link.Kind == discover.Sitemap)
	}
	return skipped
}

// isSeedRedirect reports whether e is where a seed has moved, which is as good as
// a seed.
func isSeedRedirect(e *frontier.Entry) bool { return e.Depth == 0 && !e.Sitemap }

// follow queues what sift has left.
func (c *Crawler) follow(page *frontier.Entry, found []frontier.Entry, skipped map[string]int64) {
	for why, n := range skipped {
		c.Dir.Meta.Skipped[why] += n
	}
	for _, e := range found {
		if isSeedRedirect(&e) {
			host := c.hostNamed(weburl.Host(e.URL))
			host.Seed, c.domainOf(host.Name).seed = true, true
			c.Dir.State.Touch(host)
		}
		// A site may keep its sitemaps on another host.
		c.admit(e, e.Sitemap && page.Sitemap)
	}
}

func (c *Crawler) inScope(host string) bool {
	if h := c.Dir.State.FindHost(host); c.rules.Scope == scope.Any || h != nil && h.Seed {
		return true
	}
	if c.rules.Scope == scope.Host {
		return false
	}
	d := c.domains[weburl.Domain(host)]
	return d != nil && d.seed
}

// admit queues a URL, unless its host rules that out. anywhere waives the scope.
func (c *Crawler) admit(e frontier.Entry, anywhere bool) {
	state, name := c.Dir.State, weburl.Host(e.URL)
	host := state.FindHost(name)
	switch {
	case !anywhere && !c.inScope(name):
		c.Dir.Meta.Skipped["out of scope"]++
	case host == nil && isSpent(int64(c.domainOf(name).hosts), int64(c.rules.MaxSubdomains)):
		c.Dir.Meta.Skipped["runaway subdomains"]++
	case host != nil && e.Sitemap && host.Sitemaps >= maxSitemaps:
		c.Dir.Meta.Skipped["too many sitemaps"]++
	default:
		if host = c.hostNamed(name); state.Add(e) {
			if e.Sitemap {
				host.Sitemaps++
			}
			c.place(c.siteOf(host))
		}
	}
}
