package crawl

import (
	"cmp"
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/content/weburl"
	"github.com/warcmill/warcmill/internal/crawl/crawldir"
	"github.com/warcmill/warcmill/internal/crawl/discover"
	"github.com/warcmill/warcmill/internal/crawl/frontier"
	"github.com/warcmill/warcmill/internal/crawl/scope"
	"github.com/warcmill/warcmill/internal/crawl/wire"
	"github.com/warcmill/warcmill/internal/store"
)

// checkpointEvery is about the most work that a kill can undo.
const checkpointEvery = time.Second

// Crawler is one run of a crawl, which [Run] takes from start to end.
type Crawler struct {
	// Dir's lock also guards plan and domains.
	Dir *crawldir.Dir

	cfg      Config
	rules    *scope.Rules
	client   *wire.Client
	previous *crawldir.Dir
	uploader *crawldir.Uploader
	plan     schedule
	domains  map[string]*domain
	// desks bound the responses that are being parsed and compressed.
	desks   chan *desk
	closers []func()

	requests, received, idle atomic.Int64
}

// domain is a registered domain.
type domain struct {
	seed  bool
	hosts int
	// pages includes the requests under way, and held waits for one of those to fail.
	pages int64
	held  []*site
}

// Open begins a crawl or takes one up again. cfg must have passed Prepare.
func Open(ctx context.Context, cfg Config) (_ *Crawler, err error) {
	c := &Crawler{cfg: cfg, domains: map[string]*domain{}, desks: make(chan *desk, runtime.GOMAXPROCS(0))}
	defer func() {
		if err != nil {
			c.Close()
		}
	}()
	if c.rules, err = cfg.Scope.Compile(); err != nil {
		return nil, err
	}
	if cfg.Previous != "" {
		if c.previous, err = crawldir.View(cfg.Previous); err != nil {
			return nil, account.Errorf("{previous}: %w", err)
		}
		c.closers = append(c.closers, func() { _ = c.previous.Close() })
	}
	if cfg.Upload != "" {
		if err := store.Probe(ctx, cfg.Store, cfg.Upload); err != nil {
			return nil, account.Errorf("{upload}: %w", err)
		}
	}
	c.Dir, err = crawldir.Open(cfg.Dir, cfg.Plan, crawldir.Options{Info: cfg.warcinfo(), FileSize: cfg.FileSize, Level: cfg.Level})
	if err != nil {
		return nil, err
	}
	c.closers = append(c.closers, func() { _ = c.Dir.Close() }) // a checkpoint has reported any failure
	c.client = &wire.Client{
		UserAgent: cfg.userAgent(), Lookup: cfg.Lookup, AllowPrivate: cfg.AllowPrivate,
		TLS: cfg.TLS, Timeout: cfg.Timeout, TmpDir: c.Dir.TempDir(),
	}
	for range cap(c.desks) {
		c.desks <- &desk{finder: discover.Finder{Agent: cfg.Agent}}
	}
	c.plan.init(c.Dir.State.Totals() != frontier.Counts{})
	if cfg.Upload != "" {
		c.uploader = c.Dir.Upload(ctx, cfg.Store, cfg.Upload, cfg.Observer.Warn)
		c.closers = append(c.closers, c.uploader.Close)
	}
	if err := cmp.Or(c.serveStatus(), c.serveMetrics()); err != nil {
		return nil, err
	}
	return c, c.requeueFailed()
}

// Close releases everything. What a checkpoint has not kept is lost.
func (c *Crawler) Close() {
	for i := len(c.closers) - 1; i >= 0; i-- {
		c.closers[i]()
	}
	c.closers = nil
}

// Seed queues a canonical URL unless it is known. No rule of scope applies to it.
func (c *Crawler) Seed(url string) error {
	return c.Dir.Update(func() {
		state := c.Dir.State
		if host := state.Host(weburl.Host(url)); !host.Seed {
			host.Seed = true
			state.Touch(host)
		}
		state.Add(frontier.Entry{URL: url})
	})
}

// requeueFailed works in steps, between which a checkpoint can free memory.
func (c *Crawler) requeueFailed() (err error) {
	for last, more := "", c.cfg.RetryFailed; more && err == nil; {
		err = c.Dir.Update(func() {
			seen := 0
			for e := range c.Dir.State.EntriesAfter(last) {
				if e.State == frontier.Failed || e.State == frontier.Fetched && isDistress(e.Status) {
					c.Dir.State.Put(frontier.Entry{URL: e.URL, Depth: e.Depth, Hops: e.Hops, Sitemap: e.Sitemap, Via: e.Via, Why: e.Why})
				}
				if last, seen = e.URL, seen+1; seen == 10_000 {
					return
				}
			}
			more = false
		})
	}
	return err
}

// Run crawls until the queues are empty or a budget is spent. If ctx ends first,
// the requests under way are dropped, and stay queued.
func (c *Crawler) Run(ctx context.Context) error {
	if err := c.Dir.Checkpoint(); err != nil {
		return err
	}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	var workers, clock sync.WaitGroup
	turns, done := make(chan *turn, c.cfg.Hosts), make(chan struct{})
	for range c.cfg.Hosts {
		workers.Go(func() {
			for t := range turns {
				if err := c.take(ctx, t); err != nil {
					fail(err)
				}
				c.release(t)
			}
		})
	}
	clock.Go(func() {
		for tick := time.Tick(checkpointEvery); ; {
			select {
			case <-done:
				return
			case <-tick:
				if err := c.Dir.Checkpoint(); err != nil {
					fail(err)
				}
			}
		}
	})
	c.dispatch(ctx, turns)
	close(turns)
	workers.Wait()
	close(done)
	clock.Wait()
	for _, s := range c.plan.sites {
		s.conn.Close()
	}
	return context.Cause(ctx)
}
