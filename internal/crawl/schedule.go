package crawl

import (
	"container/heap"
	"context"
	"time"

	"github.com/warcmill/warcmill/internal/content/weburl"
	"github.com/warcmill/warcmill/internal/crawl/frontier"
	"github.com/warcmill/warcmill/internal/crawl/wire"
)

// site is a host that has work in this run. Whoever has its turn owns conn,
// oneShot and failures; the lock guards the rest.
type site struct {
	*frontier.Host
	domain *domain
	weight float64

	// placed says that the site is in a heap or has its turn.
	placed bool
	depth  int
	ticket int64
	// errands are requests for robots.txt, its own or one that redirects here.
	errands []errand
	// parked keeps its pages waiting for a robots.txt, and held for a budget.
	parked, held bool
	origins      map[string]*origin
	// givenUp is why the site gets no more requests.
	givenUp string

	conn     wire.Conn
	oneShot  bool
	failures int
}

// turn is a site's permission to make one request.
type turn struct {
	site *site
	// page says that the turn holds a page of the budgets, and spent that it used it.
	page, spent bool
}

// schedule orders the sites that have work: by time until their delay is over,
// and then by weight and depth.
type schedule struct {
	sites          map[string]*site
	waiting, ready siteHeap
	wake           chan struct{}
	resumed        bool
	started        time.Time
	tickets        int64
	active         int
	// pages includes the requests under way.
	pages int64
}

func (p *schedule) init(resumed bool) {
	*p = schedule{sites: map[string]*site{}, wake: make(chan struct{}, 1), resumed: resumed}
	p.waiting.before = func(a, b *site) bool { return a.NotBefore.Before(b.NotBefore) }
	p.ready.before = func(a, b *site) bool {
		switch {
		case a.weight != b.weight:
			return a.weight > b.weight
		case a.depth != b.depth:
			return a.depth < b.depth
		}
		return a.ticket < b.ticket
	}
}

type siteHeap struct {
	sites  []*site
	before func(a, b *site) bool
}

func (h *siteHeap) Len() int           { return len(h.sites) }
func (h *siteHeap) Less(i, j int) bool { return h.before(h.sites[i], h.sites[j]) }
func (h *siteHeap) Swap(i, j int)      { h.sites[i], h.sites[j] = h.sites[j], h.sites[i] }
func (h *siteHeap) Push(s any)         { h.sites = append(h.sites, s.(*site)) }

func (h *siteHeap) Pop() any {
	last := h.sites[len(h.sites)-1]
	h.sites = h.sites[:len(h.sites)-1]
	return last
}

func (c *Crawler) domainOf(host string) *domain {
	name := weburl.Domain(host)
	d := c.domains[name]
	if d == nil {
		d = new(domain)
		c.domains[name] = d
	}
	return d
}

// hostNamed returns a host, and counts one that is new towards its domain.
func (c *Crawler) hostNamed(name string) *frontier.Host {
	h := c.Dir.State.FindHost(name)
	if h == nil {
		h = c.Dir.State.Host(name)
		c.domainOf(h.Name).hosts++
	}
	return h
}

func (c *Crawler) siteOf(h *frontier.Host) *site {
	s := c.plan.sites[h.Name]
	if s != nil {
		return s
	}
	s = &site{Host: h, domain: c.domainOf(h.Name), weight: c.cfg.weights.Of(h.Name)}
	c.plan.sites[h.Name] = s
	if wait := time.Until(h.NotBefore); wait > max(c.cfg.MaxDelay, c.cfg.Delay) {
		s.givenUp = askedToWait(wait)
	}
	// A run that was killed may have asked the host a moment ago.
	if earliest := c.plan.started.Add(c.delayOf(h)); c.plan.resumed && h.NotBefore.Before(earliest) {
		h.NotBefore = earliest
	}
	return s
}

func (c *Crawler) delayOf(h *frontier.Host) time.Duration { return max(c.cfg.Delay, h.Delay) }

// place puts a site in line if it has work, and forgets it if it has none and
// nothing to remember.
func (c *Crawler) place(s *site) {
	switch {
	case s.placed:
	case len(s.errands) > 0 || !s.parked && !s.held && s.Counts[frontier.Queued] > 0:
		s.placed = true
		if s.givenUp != "" {
			c.plan.makeReady(s)
		} else {
			heap.Push(&c.plan.waiting, s)
		}
		c.plan.nudge()
	case !s.parked:
		c.hangUp(s)
		if !s.held && s.givenUp == "" && s.failures == 0 && !s.hasUnreachable() {
			delete(c.plan.sites, s.Name)
		}
	}
}

func (p *schedule) makeReady(s *site) {
	p.tickets++
	s.depth, s.ticket = s.Depth(), p.tickets
	heap.Push(&p.ready, s)
}

func (p *schedule) nudge() {
	select {
	case p.wake <- struct{}{}:
	default:
	}
}

// dispatch hands out turns until there is no more work, or none is allowed.
func (c *Crawler) dispatch(ctx context.Context, turns chan<- *turn) {
	if c.cfg.TimeLimit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, c.cfg.TimeLimit)
		defer cancel()
	}
	c.placeAll()
	timer := time.NewTimer(0)
	defer timer.Stop()
	for ctx.Err() == nil {
		wait, over := c.handOut(turns)
		if over {
			return
		}
		timer.Reset(wait)
		select {
		case <-c.plan.wake:
		case <-timer.C:
		case <-ctx.Done():
		}
	}
}

func (c *Crawler) placeAll() {
	c.Dir.Lock()
	defer c.Dir.Unlock()
	c.plan.started = time.Now()
	for h := range c.Dir.State.Hosts() {
		d := c.domainOf(h.Name)
		d.seed, d.hosts, d.pages = d.seed || h.Seed, d.hosts+1, d.pages+h.Pages
		if c.plan.pages += h.Pages; h.Counts[frontier.Queued] > 0 {
			c.place(c.siteOf(h))
		}
	}
}

// handOut gives a turn to every site that can have one, and returns how long it
// is until the next is due.
func (c *Crawler) handOut(turns chan<- *turn) (wait time.Duration, over bool) {
	c.Dir.Lock()
	defer c.Dir.Unlock()
	p, now := &c.plan, time.Now()
	for p.waiting.Len() > 0 && !p.waiting.sites[0].NotBefore.After(now) {
		p.makeReady(heap.Pop(&p.waiting).(*site))
	}
	for p.ready.Len() > 0 && p.active < c.cfg.Hosts && !isSpent(p.pages, c.cfg.MaxPages) {
		s := heap.Pop(&p.ready).(*site)
		t := &turn{site: s, page: len(s.errands) == 0}
		if t.page && isSpent(s.domain.pages, c.cfg.MaxDomainPages) {
			s.placed, s.held, s.domain.held = false, true, append(s.domain.held, s)
			c.place(s)
			continue
		}
		if t.page {
			p.pages++
			s.domain.pages++
		}
		p.active++
		turns <- t // it has room for every active turn
	}
	if wait = time.Hour; p.waiting.Len() > 0 {
		wait = p.waiting.sites[0].NotBefore.Sub(now)
	}
	return wait, p.active == 0 && (p.waiting.Len()+p.ready.Len() == 0 || isSpent(p.pages, c.cfg.MaxPages))
}

func isSpent(used, budget int64) bool { return budget > 0 && used >= budget }

// release ends a turn, and returns to the budgets a page that it did not use.
func (c *Crawler) release(t *turn) {
	c.Dir.Lock()
	defer c.Dir.Unlock()
	s := t.site
	if t.page && !t.spent {
		c.plan.pages--
		s.domain.pages--
		if held := s.domain.held; len(held) > 0 {
			s.domain.held = nil
			for _, other := range held {
				other.held = false
				c.place(other)
			}
		}
	}
	c.plan.active--
	s.placed = false
	c.place(s)
	c.plan.nudge()
}
