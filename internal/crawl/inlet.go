package crawl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/content/weburl"
)

// Inlet takes seeds for a crawl, before and while it runs. Its zero value is open, and a
// nil one is closed.
type Inlet struct {
	mu       sync.Mutex
	seeds    []Seed
	holds    int
	isClosed bool
	changed  chan struct{}
	// clashes counts the seeds whose URL had other Data already.
	clashes    int64
	firstClash string
}

// Add reports false if the crawl has ended.
func (in *Inlet) Add(seeds ...Seed) bool {
	in.mu.Lock()
	defer in.mu.Unlock()
	if !in.isClosed {
		in.seeds = append(in.seeds, seeds...)
		in.signal()
	}
	return !in.isClosed
}

// Hold keeps an idle crawl from ending until release is called.
func (in *Inlet) Hold() (release func()) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.holds++
	return sync.OnceFunc(func() {
		in.mu.Lock()
		defer in.mu.Unlock()
		in.holds--
		in.signal()
	})
}

// IsUsed reports whether seeds wait or are promised.
func (in *Inlet) IsUsed() bool {
	if in == nil {
		return false
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	return len(in.seeds)+in.holds > 0
}

// Close makes Add refuse further seeds.
func (in *Inlet) Close() {
	if in == nil {
		return
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	in.isClosed = true
}

func (in *Inlet) signal() {
	select {
	case in.changed <- struct{}{}:
	default:
	}
}

// changes returns a channel that is ready after a seed was added or a hold released.
func (in *Inlet) changes() <-chan struct{} {
	if in == nil {
		return nil
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.changed == nil {
		in.changed = make(chan struct{}, 1)
		in.signal() // There may have been a change already.
	}
	return in.changed
}

func (in *Inlet) hasSeeds() bool {
	if in == nil {
		return false
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	return len(in.seeds) > 0
}

// closeIfUnused is one step, so that no seed is accepted by a crawl that has decided to end.
func (in *Inlet) closeIfUnused() (closed bool) {
	if in == nil {
		return true
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	in.isClosed = in.isClosed || len(in.seeds)+in.holds == 0
	return in.isClosed
}

func (in *Inlet) take() (seeds []Seed) {
	if in == nil {
		return nil
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	seeds, in.seeds = in.seeds, nil
	return seeds
}

func (in *Inlet) noteClash(url string) {
	if in == nil {
		return
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	in.clashes++
	in.firstClash = cmp.Or(in.firstClash, url)
}

// warnOfClashes is for the end of a run, since a program must not be called under the crawl's lock.
func (in *Inlet) warnOfClashes(observer account.Observer) {
	if in != nil && in.clashes > 0 {
		observer.Warn(fmt.Errorf("the Data of %s was dropped, since an earlier seed has the same URL, such as %.200q", account.Count(in.clashes, "seed"), in.firstClash))
	}
}

// takeAddedSeeds needs the lock, so that a seed is either in the Inlet or in the state.
func (c *crawler) takeAddedSeeds() {
	for _, seed := range c.cfg.Inlet.take() {
		c.admitSeed(seed)
	}
}

// admitSeed is queueSeed for a crawl that has counted its hosts.
func (c *crawler) admitSeed(seed Seed) {
	host := c.hostNamed(weburl.Host(seed.URL))
	c.domainOf(host.Name).seed = true
	c.cfg.queueSeed(c.dir.State, seed)
	c.reschedule(c.siteOf(host))
}

var errSeedsAdded = errors.New("seeds were added")

// sleepUntil ends early, with errSeedsAdded, if the Inlet has any.
func (c *crawler) sleepUntil(ctx context.Context, t time.Time) error {
	ctx, wake := context.WithCancelCause(ctx)
	var watcher sync.WaitGroup
	defer watcher.Wait()
	defer wake(nil)
	watcher.Go(func() {
		for !c.cfg.Inlet.hasSeeds() {
			select {
			case <-c.cfg.Inlet.changes():
			case <-ctx.Done():
				return
			}
		}
		wake(errSeedsAdded)
	})
	return c.cfg.clock.SleepUntil(ctx, t)
}
