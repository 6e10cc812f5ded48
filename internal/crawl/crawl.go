package crawl

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/crawl/crawldir"
	"github.com/warcmill/warcmill/internal/crawl/session"
	"github.com/warcmill/warcmill/internal/crawl/wire"
)

// checkpointEvery is about the most work that a kill can undo.
const checkpointEvery = time.Second

// crawler is one run of a crawl.
type crawler struct {
	// The lock of dir also guards the other fields of this group.
	dir      *crawldir.Dir
	schedule *schedule
	domains  map[string]*domain
	parsed   *rulesCache
	answers  answerMetrics
	changes  Changes
	// noindex counts the pages of this run that were not stored for saying so.
	noindex int64
	// isRereading says that a worker is reading the unread pages.
	isRereading bool
	// round is when URLs last became due. Their next intervals count from then.
	round time.Time

	cfg      Config
	observer account.Observer
	client   *wire.Client
	previous *crawldir.Dir
	uploader *crawldir.Uploader
	log      *requestLog
	// buffers is a pool, whose size bounds the responses that are being parsed and compressed.
	buffers chan *parseBuffers

	// largePages bounds the large responses that are in memory for hooks.
	largePages chan struct{}

	requests, received, idleConns atomic.Int64
}

// domain is a registered domain.
type domain struct {
	name  string
	seed  bool
	hosts int
	pages budget
	// jar is in memory while the domain has sites.
	jar   *session.Jar
	sites int
}

// crawl goes on until the queues are empty, a budget is spent or the time is end, unless
// that is zero. If ctx ends first, the requests under way are dropped, and stay queued.
func (c *crawler) crawl(ctx context.Context, end time.Time) error {
	if err := c.dir.Checkpoint(); err != nil {
		return err
	}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	done := make(chan struct{})
	go func() {
		defer close(done)
		c.runWorkers(ctx, end, fail)
	}()
	tick := time.Tick(checkpointEvery)
	if c.cfg.Partition != nil {
		tick = nil // Its own disk does not outlast a kill.
	}
	for {
		select {
		case <-done:
			return context.Cause(ctx)
		case <-tick:
			if err := c.dir.Checkpoint(); err != nil {
				fail(err)
			}
		}
	}
}

func (c *crawler) runWorkers(ctx context.Context, end time.Time, fail context.CancelCauseFunc) {
	var workers sync.WaitGroup
	permits := make(chan *permit, c.cfg.Hosts)
	for range c.cfg.Hosts {
		workers.Go(func() {
			for p := range permits {
				c.work(ctx, p, fail)
			}
		})
	}
	if err := c.dispatch(ctx, end, permits); err != nil {
		fail(err)
	}
	close(permits)
	workers.Wait()
	for _, s := range c.schedule.sites {
		c.disconnect(s)
	}
}

// errGoexit is for a hook that calls runtime.Goexit, as a failing test does.
var errGoexit = errors.New("a hook has ended its goroutine")

func (c *crawler) work(ctx context.Context, p *permit, fail context.CancelCauseFunc) {
	err := errGoexit
	defer func() {
		if err != nil {
			fail(err)
		}
		c.release(p)
	}()
	outcome := c.usePermit(ctx, p)
	if outcome == nil {
		outcome = c.readUnread(ctx)
	}
	err = outcome
}
