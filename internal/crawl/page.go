package crawl

import (
	"bytes"
	"path"
	"strings"
	"time"

	"github.com/warcmill/warcmill/internal/content/robots"
	"github.com/warcmill/warcmill/internal/crawl/discover"
	"github.com/warcmill/warcmill/internal/crawl/frontier"
	"github.com/warcmill/warcmill/warc"
)

// parseBuffers is the memory for working on one response.
type parseBuffers struct {
	finder  discover.Finder
	content bytes.Buffer
	findings
}

// findings are what one response leads to.
type findings struct {
	// found holds the URLs that a page leads to, and skipped counts the others by reason.
	found   []frontier.Entry
	skipped map[string]int64
	// texts holds that of each link in found, if there is a hook to choose them.
	texts []string
	// withdrawn holds the dates of the URLs that a sitemap or feed has ceased to list.
	withdrawn map[string]time.Time
	// seriesHash is that of the page's words, or 0 if they were not needed.
	seriesHash uint64
}

func (c *crawler) newParseBuffers() *parseBuffers {
	b := &parseBuffers{finder: discover.Finder{Agent: c.cfg.Agent, Requisites: c.cfg.Scope.Requisites, KeepText: c.cfg.Hooks.Choose != nil}}
	b.skipped = map[string]int64{}
	if len(c.cfg.Scope.Prefer) > 0 {
		b.finder.Prefer = func(text []byte) bool { return c.cfg.rules.Prefers(string(text)) }
	}
	return b
}

func (b *parseBuffers) reset() {
	b.found, b.texts, b.withdrawn, b.seriesHash = b.found[:0], b.texts[:0], nil, 0
	clear(b.skipped)
}

// pageContent is a successful response, from the wire or from a file.
type pageContent struct {
	header    *warc.Header
	body      func(buf *bytes.Buffer, limit int64) ([]byte, error)
	truncated bool
}

// document reads the body only if it may have links, or if whole is set.
func (b *parseBuffers) document(e *frontier.Entry, page pageContent, whole bool) (doc discover.Document, err error) {
	doc = discover.Document{
		URL: e.URL, ContentType: page.header.Get("Content-Type"), Refresh: page.header.Get("Refresh"),
		Kind: e.Kind, Truncated: page.truncated,
	}
	if e.Kind == discover.Page && isNamedSitemap(e.URL) {
		doc.Kind = discover.Sitemap
	}
	if whole || b.finder.MayHaveLinks(doc) {
		doc.Body, err = page.body(&b.content, discover.MaxSize)
	}
	return doc, err
}

// isNamedSitemap recognizes by its name a text or gzipped sitemap that nothing has
// announced as one.
func isNamedSitemap(url string) bool {
	name := path.Base(url)
	return (strings.HasSuffix(name, ".txt") || strings.HasSuffix(name, ".gz")) && strings.Contains(strings.ToLower(name), "sitemap")
}

// readPage puts in b the URLs that a page leads to, less those that can be ruled out
// without the lock. It returns what the page asks of robots.
func (c *crawler) readPage(b *parseBuffers, e *frontier.Entry, page pageContent) (tags robots.Tags, err error) {
	for _, value := range page.header.Values("X-Robots-Tag") {
		tags.AddHeader(value, c.cfg.Agent)
	}
	doc, err := b.document(e, page, c.cfg.Refresh > 0)
	if err != nil {
		return tags, err
	}
	var found discover.Found
	if b.finder.MayHaveLinks(doc) {
		found = b.finder.Find(doc, &tags)
	}
	e.Watch.IsList = found.Form == discover.SitemapList || found.Form == discover.NewsList
	if c.cfg.Refresh > 0 {
		e.Watch.TextHash = b.finder.TextHash(doc, false)
	}
	if found.Form == discover.HTML && maySpanEndlessSeries(e) {
		b.seriesHash = b.finder.TextHash(doc, true)
	}
	b.findWithdrawn(found, doc.Truncated)
	for why, n := range found.Dropped {
		b.skipped[why] += n
	}
	isStored := c.whyNotStored(tags) == ""
	for _, link := range found.Links {
		isRequisite := link.Kind == discover.Requisite || link.Kind == discover.Frame
		switch {
		case isRequisite && !isStored:
			b.skipped["part of a page that is not stored"]++
		case !isRequisite && tags.NoFollow:
			b.skipped[discover.Nofollow]++
		default:
			c.offer(b, c.entryOf(link, e, found.Form))
		}
		if b.finder.KeepText && len(b.texts) < len(b.found) {
			b.texts = append(b.texts, link.Text)
		}
	}
	return tags, nil
}
