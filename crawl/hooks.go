package crawl

import (
	"context"
	"errors"
	"net/http"
	"net/netip"
	"time"

	crawler "github.com/warcmill/warcmill/internal/crawl"
	"github.com/warcmill/warcmill/internal/crawl/frontier"
	"github.com/warcmill/warcmill/page"
)

// Request is a GET that is about to be made. A hook can change only its Header.
type Request struct {
	URL string
	// Depth, Via and Data are as in [Page].
	Depth     int
	Via, Data string
	// Header starts empty, and what is set there takes the place of the crawler's own. Cookies
	// join those that the site has set. User-Agent, Host, Range and the others that the crawler must
	// decide fail the URL.
	//
	// In the WARC files, the values are masked but for the likes of Accept-Language. A redirect
	// is a request of its own, so look at the URL before you add a secret.
	Header http.Header
}

// Page is a response, with all the methods that a job has for it, such as URL, Title, MainText
// and Document. It may be kept after the hook has returned, but is not safe for concurrent use.
type Page struct {
	*page.Page
	// Depth counts the links from a seed.
	Depth int
	// Via is the URL that links or redirects here, and "" for a seed.
	Via string
	// Data is that of the seed or the link that has led here.
	Data string
	// Unchanged says that the content is as in Crawler.Previous or an earlier run. A page that a
	// Refresh finds unchanged is usually not visited at all.
	Unchanged bool
}

// MaxPriority is the highest Link.Priority.
const MaxPriority = 1000

// Link leads to a page. A hook can change its Priority and its Data.
type Link struct {
	// URL is absolute, and has no fragment, session ID or tracking parameter.
	URL string
	// Text is the start of the anchor's text with its alt, title and aria-label, or the title
	// of a feed's item. It may be empty.
	Text string

	// Priority is from 0 to MaxPriority, and is cut to that range. A host's pages are fetched from
	// the highest down, and those with 0 by their depth. The same goes for hosts that wait for
	// one of Crawler.Hosts. A URL that is still queued takes the highest that any link gives it.
	Priority int
	// Data starts as that of the page.
	Data string

	// place is among those of its page.
	place int
}

// Trace is how one request has gone. It has what a span of OpenTelemetry needs.
type Trace struct {
	URL string
	// Via and Data are as in [Page]. A request for robots.txt has no Via.
	Via, Data string
	// Start and End bound the request.
	Start, End time.Time
	// The phases follow each other from Start, and one that did not happen is 0. Connect includes
	// getting through a proxy. Waits for Crawler.Bandwidth are in none of them.
	DNS, Connect, TLS, FirstByte, Body time.Duration
	// Reused says that the connection was kept from an earlier request.
	Reused bool
	// Status is that of the response, and Bytes is its size on the wire.
	Status int
	Bytes  int64
	// Truncated is why the body is not whole, such as "length" or "time", or else "".
	Truncated string
	// Address is that of the server. It is zero behind a proxy, and without a response.
	Address netip.Addr
	// Err is why there is no response.
	Err error
}

func (c *Crawler) hooks() (hooks crawler.Hooks) {
	if c.Prepare != nil {
		hooks.Prepare = c.prepare
	}
	if c.Visit != nil {
		hooks.Visit = func(ctx context.Context, v *crawler.Visit) error { return c.Visit(ctx, pageOf(v)) }
	}
	if c.Choose != nil {
		hooks.Choose = c.choose
	}
	if c.Observe != nil {
		hooks.Observe = c.observe
	}
	return hooks
}

func (c *Crawler) prepare(ctx context.Context, e *frontier.Entry) (http.Header, error) {
	r := Request{URL: e.URL, Depth: e.Depth, Via: e.Via, Data: e.Data, Header: http.Header{}}
	err := c.Prepare(ctx, &r)
	if err == nil && r.URL != e.URL {
		return nil, errors.New("the URL of a request cannot be changed; leave its link out in Choose, and Add the other")
	}
	return r.Header, err
}

func pageOf(v *crawler.Visit) *Page {
	return &Page{Page: v.Page, Depth: v.Entry.Depth, Via: v.Entry.Via, Data: v.Entry.Data, Unchanged: v.IsUnchanged}
}

func (c *Crawler) choose(ctx context.Context, v *crawler.Visit, found []crawler.Link) error {
	links, shown := make([]Link, len(found)), make([]*Link, len(found))
	for i, link := range found {
		links[i] = Link{URL: link.URL, Text: link.Text, Data: link.Data, place: i}
		shown[i] = &links[i]
		found[i].Skip = true
	}
	chosen, err := c.Choose(ctx, pageOf(v), shown)
	if err != nil {
		return err
	}
	for _, link := range chosen {
		if link == nil || link.place >= len(found) || link.URL != found[link.place].URL {
			return errors.New("only the links that were given can be returned, with their URLs; Crawler.Add takes others")
		}
		answer := &found[link.place]
		answer.Skip = false
		answer.Priority = link.Priority
		answer.Data = link.Data
	}
	return nil
}

func (c *Crawler) observe(ctx context.Context, t *crawler.Trace) {
	c.Observe(ctx, Trace{
		URL: t.URL, Via: t.Via, Data: t.Data, Start: t.Started, End: time.Now(),
		DNS: t.DNS, Connect: t.Connect, TLS: t.TLS, FirstByte: t.FirstByte, Body: t.Body, Reused: t.Reused,
		Status: t.Status, Bytes: t.Bytes, Truncated: t.Truncated, Address: t.Address, Err: t.Err,
	})
}
