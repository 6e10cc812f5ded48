package crawl

import (
	"container/heap"
	"maps"
	"strings"
	"time"

	"github.com/warcmill/warcmill/internal/content/weburl"
	"github.com/warcmill/warcmill/internal/crawl/frontier"
	"github.com/warcmill/warcmill/internal/crawl/wire"
)

// site is a host that has work in this run. The holder of its permit owns conn,
// noKeepAlive and failures; the lock guards the rest.
type site struct {
	*frontier.Host
	domain *domain
	// server is nil until the address is known, if servers go by address.
	server       *server
	lacksAddress bool
	weight       float64

	// scheduled says that the site is in a heap, waits for its server or has a permit.
	scheduled bool
	// level, rank and arrival order the ready sites of one weight.
	level, rank int
	arrival     int64
	// robotsRequests are for its own robots.txt, or for one that redirects here.
	robotsRequests []robotsRequest
	// While one of these is set, the site's pages must wait.
	awaitsRobots, awaitsBudget bool
	origins                    map[string]*originRules
	// givenUp is why the site gets no more requests.
	givenUp string

	conn        wire.Conn
	noKeepAlive bool
	failures    int
}

// server has one request at a time, and one delay, for all its sites. Those are a host
// and its www. name, or all the hosts of an IP address.
type server struct {
	busy      bool
	notBefore time.Time
	// waiting holds the sites whose time came while the server was busy.
	waiting []*site
}

// schedule orders the sites that have work: by time until their delay is over,
// and then by weight and depth.
type schedule struct {
	sites          map[string]*site
	servers        map[string]*server
	waiting, ready siteHeap
	wake           chan struct{}
	resumed        bool
	started        time.Time
	arrivals       int64
	active         int
	pages          budget
}

func newSchedule(resumed bool, maxPages int64) *schedule {
	q := &schedule{
		sites: map[string]*site{}, servers: map[string]*server{}, wake: make(chan struct{}, 1),
		resumed: resumed, pages: budget{limit: maxPages},
	}
	q.waiting.before = func(a, b *site) bool { return a.NotBefore.Before(b.NotBefore) }
	q.ready.before = func(a, b *site) bool {
		switch {
		case a.weight != b.weight:
			return a.weight > b.weight
		case a.level != b.level:
			return a.level < b.level
		case a.rank != b.rank:
			return a.rank < b.rank
		}
		return a.arrival < b.arrival
	}
	return q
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
	h.sites[len(h.sites)-1] = nil
	h.sites = h.sites[:len(h.sites)-1]
	return last
}

func (c *crawler) domainOf(host string) *domain {
	name := weburl.Domain(host)
	d := c.domains[name]
	if d == nil {
		d = &domain{name: strings.Clone(name), pages: budget{limit: c.cfg.MaxDomainPages}}
		c.domains[d.name] = d
	}
	return d
}

// countHosts tells the domains and the budgets what earlier runs and the seeds have left.
func (c *crawler) countHosts() {
	c.schedule.pages.used = 0
	for _, d := range c.domains {
		d.hosts, d.pages.used = 0, 0
	}
	for h := range c.dir.State.Hosts() {
		d := c.domainOf(h.Name)
		d.seed = d.seed || h.Seed
		d.hosts++
		d.pages.used += h.Pages
		c.schedule.pages.used += h.Pages
	}
}

// hostNamed returns a host, and counts one that is new towards its domain.
func (c *crawler) hostNamed(name string) *frontier.Host {
	h := c.dir.State.FindHost(name)
	if h == nil {
		h = c.dir.State.Host(name)
		c.domainOf(h.Name).hosts++
	}
	return h
}

func (c *crawler) siteOf(h *frontier.Host) *site {
	s := c.schedule.sites[h.Name]
	if s != nil {
		return s
	}
	s = &site{Host: h, domain: c.domainOf(h.Name), weight: c.cfg.Weights.Of(h.Name), origins: map[string]*originRules{}}
	c.schedule.sites[h.Name] = s
	c.useJar(s.domain)
	if !c.cfg.PerAddress {
		s.server = c.schedule.serverOfHost(h.Name)
	}
	s.heedPause(&c.cfg)
	// A run that was killed may have asked the host a moment ago.
	if earliest := c.schedule.started.Add(c.delayOf(h)); c.schedule.resumed && h.NotBefore.Before(earliest) {
		h.NotBefore = earliest
	}
	return s
}

// heedPause gives up a site that has asked for a pause which is still too long.
func (s *site) heedPause(cfg *Config) {
	if wait := time.Until(s.NotBefore); wait > max(cfg.MaxDelay, cfg.Delay) {
		s.givenUp = askedToWait(wait)
	}
}

func (c *crawler) forget(s *site) {
	delete(c.schedule.sites, s.Name)
	c.leaveJar(s.domain)
}

func (q *schedule) serverOfHost(host string) *server {
	return q.serverNamed(strings.TrimPrefix(host, "www."))
}

func (q *schedule) serverNamed(name string) *server {
	v := q.servers[name]
	if v == nil {
		v = new(server)
		q.servers[name] = v
	}
	return v
}

func (c *crawler) delayOf(h *frontier.Host) time.Duration { return max(c.cfg.Delay, h.Delay) }

// scheduleAll puts in line every host that has URLs queued.
func (c *crawler) scheduleAll() {
	for h := range c.dir.State.Hosts() {
		if h.Counts[frontier.Queued] > 0 {
			c.reschedule(c.siteOf(h))
		}
	}
}

// requeue queues a URL that is known, and puts its host in line.
func (c *crawler) requeue(e frontier.Entry) {
	c.dir.State.Put(e)
	c.reschedule(c.siteOf(c.hostNamed(weburl.Host(e.URL))))
}

// reschedule puts a site in line if it has work, and forgets it if it has none and
// nothing to remember.
func (c *crawler) reschedule(s *site) {
	hasURLs := s.HasFree() || s.HasPages() && !s.awaitsBudget
	switch {
	case s.scheduled:
	case len(s.robotsRequests) > 0 || hasURLs && !s.awaitsRobots:
		s.scheduled = true
		if s.givenUp != "" {
			c.schedule.makeReady(s)
		} else {
			heap.Push(&c.schedule.waiting, s)
		}
		c.schedule.wakeDispatcher()
	case !s.awaitsRobots:
		c.disconnect(s)
		for _, o := range s.origins {
			c.parsed.drop(o)
		}
		if !s.awaitsBudget && s.givenUp == "" && s.failures == 0 && !s.hasUnreachable() {
			c.forget(s)
		}
	}
}

// forgiveFailures gives the hosts that have no work another chance, as a new run would.
func (c *crawler) forgiveFailures() {
	for _, s := range c.schedule.sites {
		if s.scheduled || s.awaitsRobots {
			continue
		}
		s.failures, s.givenUp = 0, ""
		s.heedPause(&c.cfg)
		maps.DeleteFunc(s.origins, func(_ string, o *originRules) bool { return o.unreachable != "" })
		c.reschedule(s)
	}
}

// hasWork reports whether more time, or a larger total budget, would lead to a request.
func (q *schedule) hasWork() bool {
	for _, s := range q.sites {
		if s.scheduled {
			return true
		}
	}
	return len(q.pages.waiting) > 0
}

func (q *schedule) makeReady(s *site) {
	q.arrivals++
	s.level, s.rank = s.Level()
	s.arrival = q.arrivals
	heap.Push(&q.ready, s)
}

func (q *schedule) wakeDispatcher() {
	select {
	case q.wake <- struct{}{}:
	default:
	}
}
