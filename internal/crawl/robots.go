package crawl

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"syscall"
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

// originRules is what the robots.txt of a scheme, host and port has said.
type originRules struct {
	// rules is nil while they are only on disk.
	rules   *robots.Rules
	expires time.Time
	// unreachable is why there are no rules, and so no requests in this run.
	unreachable string
	// schemeMayBeWrong says that the other scheme may do better.
	schemeMayBeWrong bool
}

// robotsRequest is one request on the way to a robots.txt. It needs a permit of the
// site that it goes to, so a redirect to another host keeps that host's delay.
type robotsRequest struct {
	url, origin string
	// owner is nil if the origin belongs to another partition.
	owner          *site
	hops, attempts int
	// The rest is of the URL that waits. bare says that it was given without a scheme.
	depth int
	data  string
	bare  bool
}

// robotsRequestFor returns the first request for the rules of e, without its owner.
func robotsRequestFor(e *frontier.Entry) robotsRequest {
	origin, _ := weburl.Split(e.URL)
	return robotsRequest{url: origin + "/robots.txt", origin: origin, depth: e.Depth, data: e.Data, bare: e.Bare}
}

func (s *site) hasUnreachable() bool {
	for _, o := range s.origins {
		if o.unreachable != "" {
			return true
		}
	}
	return false
}

// rulesFor returns the rules for e. If they must be fetched first, it makes the
// site wait and returns nil.
func (c *crawler) rulesFor(s *site, e *frontier.Entry) *originRules {
	name, _ := weburl.Split(e.URL)
	o := s.origins[name]
	if o == nil || o.rules == nil && o.unreachable == "" {
		o = c.loadRules(s, name)
	}
	if o != nil && (o.unreachable != "" || c.cfg.clock.Now().Before(o.expires)) {
		return o
	}
	s.awaitsRobots = true
	if !c.awaitsPartition(name) {
		r := robotsRequestFor(e)
		r.owner = s
		c.queueRobots(r)
	}
	return nil
}

// loadRules parses the stored robots.txt of an origin, or returns nil if there is none.
func (c *crawler) loadRules(s *site, origin string) *originRules {
	body, expires, ok := c.storedRobots(origin)
	if !ok {
		return nil
	}
	o := s.origins[origin]
	if o == nil {
		o = &originRules{expires: expires}
		s.origins[origin] = o
	}
	c.parsed.keep(o, robots.Parse(body, c.cfg.Agent))
	return o
}

// storedRobots returns a body that is valid until the state is next used.
func (c *crawler) storedRobots(origin string) (body []byte, expires time.Time, ok bool) {
	stored, ok := c.dir.State.Get(frontier.Robots, origin)
	if !ok || len(stored) < 8 {
		return nil, expires, false
	}
	return stored[8:], time.Unix(int64(binary.BigEndian.Uint64(stored)), 0), true
}

func (c *crawler) queueRobots(r robotsRequest) {
	host := weburl.Host(r.url)
	if c.isForeign(host) {
		c.sendRobotsRequest(host, r)
		return
	}
	to := c.siteOf(c.hostNamed(host))
	to.robotsRequests = append(to.robotsRequests, r)
	c.reschedule(to)
}

// fetchRobots makes the first of a site's robotsRequests. By RFC 9309, a 4xx allows
// everything, and a 5xx or no answer allows nothing.
func (c *crawler) fetchRobots(ctx context.Context, s *site) error {
	c.dir.Lock()
	r := s.robotsRequests[0]
	s.robotsRequests = s.robotsRequests[1:]
	c.dir.Unlock()
	if s.givenUp != "" {
		return c.dir.Update(func() { c.setRules(r, &originRules{unreachable: s.givenUp}) })
	}
	// The limit leaves room for the framing of a chunked body.
	x, _, err := c.request(ctx, s, outgoing{Request: wire.Request{URL: r.url, MaxBody: 4 * robots.MaxSize}, data: r.data})
	if isFatal(ctx, err) {
		return err
	}
	if x != nil {
		defer x.Close()
		err = serverFault(x)
		if x.Truncated == "unspecified" && x.Status/100 == 2 {
			err = wire.ErrMalformed
		}
	}
	if err != nil {
		return c.dir.Update(func() { c.retryRobots(r, err) })
	}
	b := <-c.buffers
	defer func() { c.buffers <- b }()
	var body []byte
	if x.Status/100 == 2 {
		if body, err = x.Content(&b.content, robots.MaxSize+1); err != nil {
			return err
		}
	}
	rules := robots.Parse(body, c.cfg.Agent)
	sitemaps := b.finder.Sitemaps(r.url, rules.Sitemaps)
	next := redirectOf(x)
	return c.dir.Write(recordsOf(x), func(frontier.Place) {
		if next != "" && r.hops < maxRobotsRedirects {
			r.url = next
			r.hops++
			c.queueRobots(r)
			return
		}
		if r.owner == nil {
			c.sendRobotsAnswer(r, body, new(originRules))
			return
		}
		c.keepRules(r, body, x.Date, rules)
		c.addSitemaps(r, sitemaps)
	})
}

func (c *crawler) keepRules(r robotsRequest, body []byte, fetched time.Time, rules *robots.Rules) {
	o := &originRules{expires: fetched.Add(robotsLifetime)}
	c.dir.State.Set(frontier.Robots, r.origin, append(binary.BigEndian.AppendUint64(nil, uint64(o.expires.Unix())), body...))
	c.parsed.keep(o, rules)
	c.setRules(r, o)
}

func (c *crawler) retryRobots(r robotsRequest, err error) {
	if !errors.Is(err, wire.ErrStale) {
		r.attempts++
	}
	// A site that has only HTTPS would cost a bare name all its retries.
	isClosed := r.bare && strings.HasPrefix(r.url, "http:") && errors.Is(err, syscall.ECONNREFUSED)
	if r.attempts <= c.cfg.Retries && !wire.IsPermanent(err) && !isClosed {
		c.queueRobots(r)
		return
	}
	o := &originRules{unreachable: fmt.Sprint("robots.txt is unreachable: ", err), schemeMayBeWrong: mayBeWrongScheme(nil, err)}
	if r.hops == 0 && wire.IsUnconnected(err) { // Any URL would have failed so.
		o.unreachable = err.Error()
	}
	c.giveUpRobots(r, o)
}

// giveUpRobots takes rules that are unreachable.
func (c *crawler) giveUpRobots(r robotsRequest, o *originRules) {
	if _, _, hasCopy := c.storedRobots(r.origin); hasCopy {
		o = &originRules{expires: c.cfg.clock.Now().Add(time.Hour)} // An expired copy still holds.
	}
	c.setRules(r, o)
}

// setRules gives the site that waited its rules, and lets it go on.
func (c *crawler) setRules(r robotsRequest, o *originRules) {
	s := r.owner
	if s == nil {
		c.sendRobotsAnswer(r, nil, o)
		return
	}
	if c.cfg.Partition != nil {
		c.dir.State.Delete(frontier.Asked, r.origin)
		c.dir.State.Delete(frontier.Awaited, r.origin)
	}
	c.parsed.drop(s.origins[r.origin])
	s.origins[r.origin] = o
	s.awaitsRobots = false
	c.reschedule(s)
}

// applyCrawlDelay lengthens a site's delay to a Crawl-delay, and reports whether
// that leaves a pause to wait out. The site must be in no heap, since its time changes.
func (c *crawler) applyCrawlDelay(s *site, rules *robots.Rules) (wait bool) {
	if rules.Delay <= c.delayOf(s.Host) {
		return false
	}
	s.NotBefore = s.NotBefore.Add(rules.Delay - c.delayOf(s.Host))
	s.Delay = rules.Delay
	c.notePause(rules.Delay)
	c.dir.State.Touch(s.Host)
	return true
}
