package crawl

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"time"

	"github.com/warcmill/warcmill/internal/content/robots"
	"github.com/warcmill/warcmill/internal/content/weburl"
	"github.com/warcmill/warcmill/internal/crawl/frontier"
	"github.com/warcmill/warcmill/internal/crawl/wire"
)

const (
	robotsLifetime     = 24 * time.Hour
	maxRobotsRedirects = 5
)

// origin is what the robots.txt of a scheme, host and port has said.
type origin struct {
	rules   *robots.Rules
	expires time.Time
	// unreachable is why there are no rules, and so no requests in this run.
	unreachable string
}

// errand is one request on the way to a robots.txt. It is made in a turn of the
// site that it goes to, so a redirect to another host keeps that host's delay.
type errand struct {
	url, origin    string
	owner          *site
	depth          int // of the URL that waits
	hops, attempts int
}

func (s *site) hasUnreachable() bool {
	for _, o := range s.origins {
		if o.unreachable != "" {
			return true
		}
	}
	return false
}

func (s *site) remember(name string, o *origin) *origin {
	if s.origins == nil {
		s.origins = map[string]*origin{}
	}
	s.origins[name] = o
	return o
}

// originOf returns the rules for e. If they must be fetched first, it parks the
// site and returns nil.
func (c *Crawler) originOf(s *site, e *frontier.Entry) *origin {
	name, _ := weburl.Split(e.URL)
	o := s.origins[name]
	if o == nil {
		if stored, ok := c.Dir.State.Get(frontier.Robots, name); ok && len(stored) >= 8 {
			expires := time.Unix(int64(binary.BigEndian.Uint64(stored)), 0)
			o = s.remember(name, &origin{rules: robots.Parse(stored[8:], c.cfg.Agent), expires: expires})
		}
	}
	if o != nil && (o.unreachable != "" || time.Now().Before(o.expires)) {
		return o
	}
	s.parked = true
	c.send(errand{url: name + "/robots.txt", origin: name, owner: s, depth: e.Depth})
	return nil
}

func (c *Crawler) send(e errand) {
	to := c.siteOf(c.hostNamed(weburl.Host(e.url)))
	to.errands = append(to.errands, e)
	c.place(to)
}

// runErrand follows RFC 9309: a 4xx allows everything, and a 5xx or no answer
// allows nothing.
func (c *Crawler) runErrand(ctx context.Context, s *site, e errand) error {
	if s.givenUp != "" {
		return c.Dir.Update(func() { c.settle(e, &origin{unreachable: s.givenUp}) })
	}
	// Room for the framing of a chunked body.
	x, err, fatal := c.request(ctx, s, wire.Request{URL: e.url, MaxBody: 4 * robots.MaxSize})
	if fatal != nil {
		return fatal
	}
	if x != nil {
		defer x.Close()
		if err = troubleOf(x); x.Truncated == "unspecified" && x.Status/100 == 2 {
			err = wire.ErrMalformed
		}
	}
	if err != nil {
		return c.Dir.Update(func() { c.retryErrand(e, err) })
	}
	d := <-c.desks
	defer func() { c.desks <- d }()
	var body []byte
	if x.Status/100 == 2 {
		if body, err = x.Content(&d.content, robots.MaxSize+1); err != nil {
			return err
		}
	}
	o := &origin{rules: robots.Parse(body, c.cfg.Agent), expires: x.Date.Add(robotsLifetime)}
	next := redirectOf(x)
	return c.Dir.Write(captureOf(x), func(frontier.Place) {
		if next != "" && e.hops < maxRobotsRedirects {
			e.url, e.hops = next, e.hops+1
			c.send(e)
			return
		}
		c.Dir.State.Set(frontier.Robots, e.origin, append(binary.BigEndian.AppendUint64(nil, uint64(o.expires.Unix())), body...))
		c.settle(e, o)
		c.addSitemaps(e, o.rules.Sitemaps)
	})
}

func (c *Crawler) retryErrand(e errand, err error) {
	if !errors.Is(err, wire.ErrStale) {
		e.attempts++
	}
	if e.attempts <= c.cfg.Retries && !wire.IsPermanent(err) {
		c.send(e)
		return
	}
	o := &origin{unreachable: fmt.Sprint("robots.txt is unreachable: ", err)}
	if old := e.owner.origins[e.origin]; old != nil {
		o = &origin{rules: old.rules, expires: time.Now().Add(time.Hour)} // an old copy still holds
	}
	c.settle(e, o)
}

// settle lets the site that waited go on.
func (c *Crawler) settle(e errand, o *origin) {
	s := e.owner
	s.remember(e.origin, o)
	s.parked = false
	c.place(s)
}

// obey lengthens a site's delay to a Crawl-delay, and reports whether that leaves
// a pause to wait out. The site is in no heap.
func (c *Crawler) obey(s *site, rules *robots.Rules) (wait bool) {
	if rules.Delay <= c.delayOf(s.Host) {
		return false
	}
	s.NotBefore = s.NotBefore.Add(rules.Delay - c.delayOf(s.Host))
	s.Delay = rules.Delay
	c.Dir.State.Touch(s.Host)
	return true
}

func (c *Crawler) addSitemaps(e errand, sitemaps []string) {
	if c.rules.NoSitemaps || e.depth >= c.rules.Depth || !c.inScope(e.owner.Name) {
		return
	}
	base := weburl.NewBase(e.url, nil)
	for _, ref := range sitemaps {
		if url := weburl.Canonical(base.Resolve(ref)); url != "" {
			if why := c.rules.Refusal(url, true); why != "" {
				c.Dir.Meta.Skipped[why]++
			} else {
				c.admit(frontier.Entry{URL: url, Depth: e.depth, Sitemap: true, Via: e.url}, true)
			}
		}
	}
}
