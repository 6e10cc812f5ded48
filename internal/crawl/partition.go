package crawl

import (
	"cmp"
	"context"
	"iter"
	"sync/atomic"
	"time"

	"github.com/warcmill/warcmill/internal/content/robots"
	"github.com/warcmill/warcmill/internal/content/weburl"
	"github.com/warcmill/warcmill/internal/crawl/crawldir"
	"github.com/warcmill/warcmill/internal/crawl/discover"
	"github.com/warcmill/warcmill/internal/crawl/frontier"
)

// Partition makes a crawl one of several, each of which alone asks the hosts of some
// registered domains. What it finds for the others, it sends to them.
type Partition struct {
	// Owns is given a registered domain.
	Owns func(domain string) bool
	// Send is called with the lock held, so a message is kept or lost with what has led to it.
	Send func(domain string, m *frontier.Message)
	// Inbox is read before anything else is done.
	Inbox iter.Seq2[frontier.Message, error]
	// MayRequest fails once another process may own the partition.
	MayRequest func() error
	// HadOwner says that another process may have asked its hosts a moment ago.
	HadOwner bool
	// NotePause is told, with the lock held, when a host asks for more than the usual delay.
	NotePause func(time.Duration)
	// PageLimit stands in for Config.MaxPages. If it is negative, no page is allowed.
	PageLimit int64
	Remote    crawldir.Remote
}

func (c *crawler) isForeign(host string) bool {
	return c.cfg.Partition != nil && !c.cfg.Partition.Owns(weburl.Domain(host))
}

func (c *crawler) notePause(pause time.Duration) {
	if c.cfg.Partition != nil && pause > c.cfg.Delay {
		c.cfg.Partition.NotePause(min(pause, c.cfg.MaxDelay))
	}
}

func (c *crawler) sendTo(host string, m frontier.Message) {
	c.cfg.Partition.Send(weburl.Domain(host), &m)
}

func (c *crawler) sendLink(host string, e *frontier.Entry, mayLieAnywhere bool) {
	// An exempt link must not be taken for a repeat of one that its owner has found out of scope.
	if mayLieAnywhere && !e.IsRequisite() || !c.dir.State.IsRepeat(e) {
		c.sendTo(host, frontier.Message{Kind: frontier.LinkMessage, Entry: *e, MayLieAnywhere: mayLieAnywhere})
	}
}

// A robots.txt that redirects to another partition is fetched there, so that this host
// keeps its delay too. Its own host waits for the two rounds that this takes.

func (c *crawler) awaitsPartition(origin string) (awaits bool) {
	if c.cfg.Partition != nil {
		_, awaits = c.dir.State.Get(frontier.Awaited, origin)
	}
	return awaits
}

func (r robotsRequest) message(kind frontier.MessageKind) frontier.Message {
	e := frontier.Entry{URL: r.url, Depth: r.depth, Hops: r.hops, Details: frontier.Details{Bare: r.bare, Data: r.data}}
	return frontier.Message{Kind: kind, Entry: e, Origin: r.origin}
}

func (c *crawler) robotsRequestOf(m *frontier.Message) robotsRequest {
	r := robotsRequest{url: m.URL, origin: m.Origin, depth: m.Depth, hops: m.Hops, bare: m.Bare, data: m.Data}
	if host := weburl.Host(m.Origin); !c.isForeign(host) {
		r.owner = c.siteOf(c.hostNamed(host))
		r.owner.awaitsRobots = true
	}
	return r
}

func (c *crawler) sendRobotsRequest(host string, r robotsRequest) {
	c.dir.State.Delete(frontier.Asked, r.origin)
	if r.owner != nil {
		c.dir.State.Set(frontier.Awaited, r.origin, nil)
	}
	c.sendTo(host, r.message(frontier.RobotsRequest))
}

// sendRobotsAnswer takes from o only why there is no body.
func (c *crawler) sendRobotsAnswer(r robotsRequest, body []byte, o *originRules) {
	c.dir.State.Delete(frontier.Asked, r.origin)
	m := r.message(frontier.RobotsAnswer)
	m.Body, m.Reason, m.SchemeMayBeWrong = string(body), o.unreachable, o.schemeMayBeWrong
	c.sendTo(weburl.Host(r.origin), m)
}

func (c *crawler) takeRobotsAnswer(m *frontier.Message) {
	r := c.robotsRequestOf(m)
	if r.owner == nil {
		return
	}
	if m.Reason != "" {
		c.giveUpRobots(r, &originRules{unreachable: m.Reason, schemeMayBeWrong: m.SchemeMayBeWrong})
		return
	}
	body := []byte(m.Body)
	rules := robots.Parse(body, c.cfg.Agent)
	// Its age counts from now, or with long rounds it would expire before each use.
	c.keepRules(r, body, c.cfg.clock.Now(), rules)
	c.addSitemaps(r, new(discover.Finder).Sitemaps(r.url, rules.Sitemaps))
}

// receive puts the Inbox in the state, and queues the requests for robots.txt that are not yet answered.
func (c *crawler) receive(ctx context.Context) error {
	if err := c.dir.Update(c.countHosts); err != nil {
		return err
	}
	c.schedule.started = time.Now()
	var count atomic.Int64
	defer track(c.observer, c.dir, "receiving", "URLs", count.Load)()
	for m, err := range c.cfg.Partition.Inbox {
		if err == nil {
			err = c.dir.Update(func() { c.take(&m) })
		}
		if err := cmp.Or(context.Cause(ctx), err); err != nil {
			return err
		}
		count.Add(1)
	}
	return c.queueAsked()
}

func (c *crawler) take(m *frontier.Message) {
	switch m.Kind {
	case frontier.SeedMessage:
		c.admitSeed(Seed{URL: m.URL, Bare: m.Bare})
	case frontier.WantedMessage:
		if _, known := c.dir.State.Get(frontier.Wanted, m.URL); !known || m.Bare {
			c.dir.State.Set(frontier.Wanted, m.URL, m.Append(nil))
		}
	case frontier.LinkMessage:
		if why := c.takeLink(m); why != "" {
			c.dir.Meta.Skipped[why]++
		}
	case frontier.RobotsRequest:
		c.dir.State.Set(frontier.Asked, m.Origin, m.Append(nil))
	case frontier.RobotsAnswer:
		c.takeRobotsAnswer(m)
	}
}

// takeLink asks the rules again, since they may have changed while the link was on its way.
func (c *crawler) takeLink(m *frontier.Message) (refusal string) {
	if why := c.refusal(&m.Entry); why != "" {
		return why
	}
	host := weburl.Host(m.URL)
	if !m.MayLieAnywhere && !c.inScope(host) {
		return outOfScope
	}
	return c.admit(host, &m.Entry)
}

func (c *crawler) queueAsked() error {
	c.dir.Lock()
	defer c.dir.Unlock()
	var asked []frontier.Message
	for _, stored := range c.dir.State.Scan(frontier.Asked) {
		m, err := frontier.ParseMessage(stored)
		if err != nil {
			return err
		}
		asked = append(asked, m)
	}
	for i := range asked {
		c.queueRobots(c.robotsRequestOf(&asked[i]))
	}
	return c.dir.State.Err()
}
