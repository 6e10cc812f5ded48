package crawl

import (
	"bytes"
	"context"
	"net/http"

	"github.com/warcmill/warcmill/internal/content/robots"
	"github.com/warcmill/warcmill/internal/content/weburl"
	"github.com/warcmill/warcmill/internal/crawl/crawldir"
	"github.com/warcmill/warcmill/internal/crawl/discover"
	"github.com/warcmill/warcmill/internal/crawl/frontier"
	"github.com/warcmill/warcmill/internal/crawl/wire"
	"github.com/warcmill/warcmill/warc"
)

// answer is the last response for a URL.
type answer struct {
	*wire.Exchange
	// old is the copy whose validators were sent, or nil.
	old *storedCopy
	// cookies is the hash of those that were sent, and setsCookie says that the jar has changed.
	cookies    uint64
	setsCookie bool
}

// record stores the answer for a URL, and queues what it leads to.
func (c *crawler) record(ctx context.Context, p *permit, was frontier.Entry, a answer) error {
	b := <-c.buffers
	defer func() { c.buffers <- b }()
	e, records := was, recordsOf(a.Exchange)
	takeAnswer(&e, a)
	isRevisit := a.old != nil && a.old.makeRevisit(a.Exchange, &records)
	if isRevisit {
		e.Original, e.Reason = a.old.place, "unchanged"
	}
	if isRevisit && was.HasAnswer() {
		e.Status = http.StatusOK // A 304 says that the page still is what it was.
	}
	// The links of a page that is as this crawl last saw it have been followed.
	isKnown := isRevisit && was.HasAnswer() && was.Watch.TextHash != 0
	tags, err := c.readAnswer(b, &e, a, isKnown)
	if err != nil {
		return err
	}
	reason := c.whyNotStored(tags)
	found := &b.findings
	if c.cfg.Hooks.takePages() && !isKnown && (a.Status/100 == 2 || a.Status == http.StatusNotModified && a.old != nil) {
		visit := Visit{Entry: &e, IsUnchanged: isRevisit, isStored: reason == ""}
		found, err = c.showPage(ctx, &b, &visit, a.pageSource(records.Drafts[1].Header))
		if err != nil {
			p.spent = false
			return c.failInHook(ctx, was, err)
		}
	}
	c.compare(&e, &was, isRevisit || a.old == nil && e.Watch.TextHash == was.Watch.TextHash)
	note := func(place frontier.Place) {
		e.Record = place
		if p.spent {
			p.site.Pages++
		}
		c.countChange(&e, &was)
		c.noteSeries(&e, found.seriesHash)
		c.conclude(e)
		c.queueLinks(found, &e)
		c.countSkipped(found)
		c.passCookieWall(&e, &was)
		c.takeAddedSeeds() // Those that a hook has added must not be lost, once its page is stored.
	}
	if reason == "" {
		return c.dir.Write(records, note)
	}
	e.State, e.Reason, e.Original = frontier.Denied, reason, frontier.Place{}
	return c.dir.Update(func() {
		note(frontier.Place{})
		if !tags.NoArchive {
			c.noindex++
		}
	})
}

func takeAnswer(e *frontier.Entry, a answer) {
	e.State, e.Status, e.Date, e.Reason = frontier.Fetched, a.Status, a.Date, ""
	e.Redirect, e.Original, e.Cookies = redirectOf(a.Exchange), frontier.Place{}, 0
	if e.IsRequisite() { // It keeps its spelling, as its link did.
		e.Redirect = weburl.AsRequested(resolveRedirect(a.URL, a.Status, a.Header.Get("Location")))
	}
	if a.Truncated != "" {
		e.Reason = "truncated: " + a.Truncated
	}
	if e.Redirect != "" {
		e.Cookies = a.cookies
		e.SetsCookie = e.SetsCookie || a.setsCookie
		return
	}
	e.CookieTries, e.SetsCookie = 0, false
	if e.Kind == discover.Page {
		e.Hops = 0 // The chain that has led here is at its end.
	}
}

// readAnswer puts in b what the answer leads to, and returns what it asks of robots.
func (c *crawler) readAnswer(b *parseBuffers, e *frontier.Entry, a answer, isKnown bool) (tags robots.Tags, err error) {
	b.reset()
	switch {
	case isKnown:
	case a.Status == http.StatusNotModified && a.old != nil:
		// A 304 has no body, so the links are those of the earlier copy.
		return c.readPage(b, e, a.old.page())
	case a.Status/100 == 2:
		if err := c.readEarlierList(b, e, a.old); err != nil {
			return tags, err
		}
		return c.readPage(b, e, pageContent{a.Header, a.Content, a.Truncated != ""})
	case e.Redirect != "":
		c.offerRedirect(b, e)
	case isRedirect(a.Status, a.Header.Get("Location")):
		b.skipped["bad redirect"]++
	}
	return tags, nil
}

const saysNoindex = "the page says noindex"

func (c *crawler) whyNotStored(tags robots.Tags) string {
	switch {
	case tags.NoArchive:
		return "the page says noarchive"
	case tags.NoIndex && !c.cfg.KeepNoindex:
		return saysNoindex + ", which needs --keep-noindex"
	}
	return ""
}

func recordsOf(x *wire.Exchange) crawldir.RecordGroup {
	request, response := warc.NewExchange(x.URL, x.Date, bytes.NewReader(x.Request), x.Response())
	if x.Addr.IsValid() { // Behind a proxy, nobody knows it.
		response.Header.Add("WARC-IP-Address", x.Addr.WithZone("").String())
	}
	if x.Truncated != "" {
		response.Header.Add("WARC-Truncated", x.Truncated)
	}
	return crawldir.RecordGroup{Drafts: []*warc.Draft{request, response}, Status: x.Status, Header: x.Header}
}
