package crawl

import (
	"container/heap"
	"context"
	"time"
)

// permit lets a site make one request.
type permit struct {
	site *site
	// forAddress allows only a lookup, and forRobots only the first of the robotsRequests.
	forAddress, forRobots bool
	// holds is the server that is busy for it.
	holds *server
	// reserved says that a page of the budgets is set aside, and spent that it was used.
	reserved, spent bool
}

// budget is a number of pages. A limit of 0 is none, and a negative one allows no page.
type budget struct {
	// used includes the requests under way.
	used, limit int64
	// waiting holds the sites that can go on only if one of those requests fails.
	waiting []*site
}

func (b *budget) isSpent() bool { return b.limit != 0 && b.used >= b.limit }

// dispatch hands out permits until there is no more work, or none is allowed.
func (c *crawler) dispatch(ctx context.Context, end time.Time, permits chan<- *permit) error {
	timer := time.NewTimer(0)
	defer timer.Stop()
	for ctx.Err() == nil {
		now := c.cfg.clock.Now()
		if !end.IsZero() && !now.Before(end) {
			return nil
		}
		if c.cfg.Follow && !now.Before(c.nextRound()) {
			if err := c.beginRound(); err != nil {
				return err
			}
		}
		if c.cfg.Inlet.hasSeeds() {
			if err := c.dir.Update(c.takeAddedSeeds); err != nil {
				return err
			}
		}
		wait, idle, isSpent := c.grantPermits(permits)
		// A crawl that follows takes further seeds between its rounds too.
		if idle && (isSpent || c.cfg.Follow || c.cfg.Inlet.closeIfUnused()) {
			return nil
		}
		if !end.IsZero() {
			wait = min(wait, end.Sub(now))
		}
		if c.cfg.Follow {
			wait = min(wait, c.nextRound().Sub(now))
		}
		timer.Reset(wait)
		select {
		case <-c.schedule.wake:
		case <-c.cfg.Inlet.changes():
		case <-timer.C:
		case <-ctx.Done():
		}
	}
	return nil
}

// grantPermits gives a permit to every site that can have one, and returns how long it
// is until the next is due.
func (c *crawler) grantPermits(permits chan<- *permit) (wait time.Duration, idle, isSpent bool) {
	c.dir.Lock()
	defer c.dir.Unlock()
	q, now := c.schedule, time.Now()
	for q.waiting.Len() > 0 && !q.waiting.sites[0].NotBefore.After(now) {
		q.makeReady(heap.Pop(&q.waiting).(*site))
	}
	for q.ready.Len() > 0 && q.active < c.cfg.Hosts && c.mayRequest() {
		if p := c.permitFor(heap.Pop(&q.ready).(*site), now); p != nil {
			q.active++
			permits <- p // The channel has room for every active permit.
		}
	}
	wait = time.Hour
	if q.waiting.Len() > 0 {
		wait = q.waiting.sites[0].NotBefore.Sub(now)
	}
	isSpent = !c.mayRequest()
	return wait, q.active == 0 && (q.waiting.Len()+q.ready.Len() == 0 || isSpent), isSpent
}

func (c *crawler) mayRequest() bool { return !c.schedule.pages.isSpent() || c.dir.State.HasFree() }

// permitFor returns nil if the site must wait for a budget or for its server.
func (c *crawler) permitFor(s *site, now time.Time) *permit {
	p := &permit{site: s, forRobots: len(s.robotsRequests) > 0}
	wantsPage := !p.forRobots && s.HasPages()
	if wantsPage && !s.awaitsBudget {
		c.awaitSpentBudget(s)
	}
	p.reserved = wantsPage && !s.awaitsBudget
	switch {
	case !p.forRobots && !p.reserved && !s.HasFree():
		s.scheduled = false
		c.schedule.passTurn(s.server)
		c.reschedule(s)
		return nil
	case s.givenUp != "": // It makes no request.
		c.schedule.passTurn(s.server)
	case s.server == nil:
		return &permit{site: s, forAddress: true}
	case s.server.busy:
		s.server.waiting = append(s.server.waiting, s)
		return nil
	case s.server.notBefore.After(now):
		s.NotBefore = s.server.notBefore
		heap.Push(&c.schedule.waiting, s)
		return nil
	default:
		p.holds = s.server
		p.holds.busy = true
	}
	if p.reserved {
		c.schedule.pages.used++
		s.domain.pages.used++
	}
	return p
}

// awaitSpentBudget makes the site wait for a budget, if one is spent.
func (c *crawler) awaitSpentBudget(s *site) {
	total, own := &c.schedule.pages, &s.domain.pages
	switch {
	case total.isSpent():
		s.awaitsBudget = true
		total.waiting = append(total.waiting, s)
	case own.isSpent():
		s.awaitsBudget = true
		own.waiting = append(own.waiting, s)
		c.wakeWaiting(total) // It may have been woken for a page that it cannot use.
	}
}

// passTurn puts the first site that waits for a free server back in line. v may be nil.
func (q *schedule) passTurn(v *server) {
	if v != nil && !v.busy && len(v.waiting) > 0 {
		heap.Push(&q.waiting, v.waiting[0])
		v.waiting = v.waiting[1:]
	}
}

// findServer uses a permit for an address. A name that has none is a server by itself,
// whose request will tell why.
func (c *crawler) findServer(ctx context.Context, s *site) {
	address, err := c.client.Address(ctx, s.Name)
	c.dir.Lock()
	defer c.dir.Unlock()
	s.lacksAddress = err != nil
	if err != nil {
		s.server = c.schedule.serverOfHost(s.Name)
	} else {
		s.server = c.schedule.serverNamed(address.String())
	}
}

// release ends a permit, and returns to the budgets a page that it did not use.
func (c *crawler) release(p *permit) {
	c.dir.Lock()
	defer c.dir.Unlock()
	s := p.site
	if p.reserved && !p.spent {
		c.refund(&c.schedule.pages)
		c.refund(&s.domain.pages)
	}
	if p.holds != nil {
		p.holds.busy = false
		c.schedule.passTurn(p.holds)
	}
	if p.holds != nil && s.lacksAddress {
		s.server = nil // The next lookup may go better.
	}
	c.schedule.active--
	s.scheduled = false
	c.reschedule(s)
	c.schedule.wakeDispatcher()
}

func (c *crawler) refund(b *budget) {
	b.used--
	c.wakeWaiting(b)
}

// wakeWaiting gives a page to one site. If that does not use it, it comes back.
func (c *crawler) wakeWaiting(b *budget) {
	if len(b.waiting) > 0 {
		s := b.waiting[0]
		b.waiting = b.waiting[1:]
		s.awaitsBudget = false
		c.reschedule(s)
	}
}
