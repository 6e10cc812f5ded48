package crawl

import (
	"context"
	"errors"
	"time"

	"github.com/warcmill/warcmill/internal/crawl/crawldir"
	"github.com/warcmill/warcmill/internal/crawl/frontier"
)

// publishEvery is how long a crawl that follows, and is never idle, keeps its results to itself.
const publishEvery = time.Hour

// clock dates the records and times the rounds. The delays between requests are always real.
type clock interface {
	Now() time.Time
	SleepUntil(ctx context.Context, t time.Time) error
}

type systemClock struct{}

func (systemClock) Now() time.Time { return time.Now() }

func (systemClock) SleepUntil(ctx context.Context, t time.Time) error {
	select {
	case <-time.After(time.Until(t)):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// beginRound queues the URLs that are due. It takes those of the next moments too, so
// that a command which cron repeats at the shortest interval never just misses them.
func (c *crawler) beginRound() error {
	c.dir.Lock()
	c.round = c.cfg.clock.Now()
	c.forgiveFailures()
	c.dir.Unlock()
	if c.cfg.Refresh == 0 {
		return nil
	}
	return c.dir.EachDue(c.round.Add(c.cfg.Refresh/10), c.askAgain)
}

// nextRound is only for the goroutine that begins them.
func (c *crawler) nextRound() time.Time { return c.round.Add(c.cfg.Refresh) }

// crawlAll crawls what is queued, and then what more adds, under one time limit. more may be nil.
func (c *crawler) crawlAll(ctx context.Context, more func() (bool, error)) error {
	var limit time.Time
	if c.cfg.TimeLimit > 0 {
		limit = c.cfg.clock.Now().Add(c.cfg.TimeLimit)
	}
	if err := c.beginRound(); err != nil {
		return err
	}
	for {
		stop := track(c.observer, c.dir, "crawling", "requests", c.requests.Load)
		err := c.crawlRounds(ctx, limit)
		stop()
		isLate := !limit.IsZero() && !c.cfg.clock.Now().Before(limit)
		if err != nil || more == nil || isLate {
			return err
		}
		hasQueued, err := more()
		if err != nil || !hasQueued {
			return err
		}
		if err := c.dir.Update(c.adoptQueued); err != nil {
			return err
		}
	}
}

// adoptQueued takes in the URLs and hosts that were put in the state behind the schedule's
// back. They have used nothing of the budgets.
func (c *crawler) adoptQueued() {
	for _, d := range c.domains {
		d.hosts = 0
	}
	for h := range c.dir.State.Hosts() {
		c.domainOf(h.Name).hosts++
	}
	c.scheduleAll()
}

// crawlRounds does one round, or with Follow as many as the time limit allows.
func (c *crawler) crawlRounds(ctx context.Context, limit time.Time) error {
	if !c.cfg.Follow {
		return c.crawl(ctx, limit)
	}
	var told Changes
	for {
		end := earlier(c.cfg.clock.Now().Add(publishEvery), limit)
		if err := c.crawl(ctx, end); err != nil {
			return err
		}
		isIdle := c.cfg.clock.Now().Before(end)
		if !isIdle && end.Equal(limit) {
			return nil
		}
		if err := c.publishRound(ctx, &told); err != nil {
			return err
		}
		if !isIdle {
			continue
		}
		wake := earlier(c.firstDue(), limit)
		err := c.sleepUntil(ctx, wake)
		if errors.Is(err, errSeedsAdded) {
			continue
		}
		if err != nil || wake.Equal(limit) {
			return err
		}
		if err := c.beginRound(); err != nil {
			return err
		}
	}
}

// earlier takes a limit of zero for none.
func earlier(t, limit time.Time) time.Time {
	if limit.IsZero() || t.Before(limit) {
		return t
	}
	return limit
}

// firstDue is before the next round only if an earlier run has left URLs that are.
func (c *crawler) firstDue() time.Time {
	c.dir.Lock()
	defer c.dir.Unlock()
	for e := range c.dir.State.ByDue(frontier.Entry{}) {
		return earlier(e.Watch.Due, c.nextRound())
	}
	return c.nextRound()
}

// publishRound makes the directory what a run that ended here would leave.
func (c *crawler) publishRound(ctx context.Context, told *Changes) error {
	c.dir.Lock()
	isBehind, changes := c.dir.Meta.IndexBehind, c.changes
	c.dir.Unlock()
	var err error
	if isBehind {
		err = c.dir.Finish(false)
	} else {
		err = c.dir.Checkpoint()
	}
	if err != nil {
		return err
	}
	if isBehind && c.uploader != nil {
		// The next round tries again, and the end of the run reports what is left.
		if err := c.uploader.Flush(ctx, crawldir.IndexFile); err != nil && ctx.Err() == nil {
			c.observer.Warn(err)
		}
	}
	if changes != *told {
		c.observer.Inform(c.cfg.clock.Now().UTC().Format(time.RFC3339) + ": " + changes.since(*told).String())
		*told = changes
	}
	return nil
}
