package crawl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"syscall"
	"time"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/crawl/crawldir"
	"github.com/warcmill/warcmill/internal/crawl/frontier"
	"github.com/warcmill/warcmill/internal/crawl/wire"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/store"
)

// Steps are what the commands that crawl do differently.
type Steps struct {
	// Queue adds the URLs to begin with.
	Queue func(*crawldir.Dir) error
	// More, if there is one, is called whenever the crawl can do no more within its time
	// limit. No request is under way. It reports whether it may have queued URLs.
	More func() (bool, error)
	// Publish, if there is one, adds a file to the finished crawl and returns its name.
	Publish func() (string, error)
	// End, if there is one, is told how the run has gone while the directory is still open.
	// It returns the run's error.
	End func(*crawldir.Dir, *Status, error) error
}

// Run begins or resumes a crawl: it queues, crawls, gives the files their names and
// uploads them. cfg must have passed Prepare. If every URL has failed, the Status
// has the first of them as its Entry.
func Run(ctx context.Context, env *input.Env, cfg Config, steps Steps) (Status, error) {
	status, err := run(ctx, env, cfg, steps)
	isDiskFault := account.IsDiskFull(err) || errors.Is(err, syscall.EIO) || errors.Is(err, syscall.EROFS)
	if isDiskFault && !errors.Is(err, frontier.ErrPassing) {
		err = fmt.Errorf("%w; %w", err, frontier.ErrPassing)
	}
	return status, err
}

func run(ctx context.Context, env *input.Env, cfg Config, steps Steps) (_ Status, err error) {
	c := &crawler{cfg: cfg, observer: env.Observer, domains: map[string]*domain{}, buffers: make(chan *parseBuffers, runtime.GOMAXPROCS(0))}
	c.parsed = newRulesCache(cfg.Hosts)
	c.largePages = make(chan struct{}, max(cap(c.buffers), 8))
	for range cap(c.buffers) {
		c.buffers <- c.newParseBuffers()
	}
	if cfg.Previous != "" {
		if c.previous, err = crawldir.View(cfg.Previous); err != nil {
			return Status{}, usageIfWrongDir(account.Errorf("{previous}: %w", err))
		}
		defer c.previous.Close()
	}
	opts := crawldir.Options{Info: cfg.warcinfo(), FileSize: cfg.FileSize, Level: cfg.Level, IfMissing: cfg.MissingFiles, Warn: env.Warn}
	if cfg.Partition != nil {
		opts.Remote = &cfg.Partition.Remote
	}
	if cfg.Upload != "" {
		opts.IsUploaded = func(name string, size int64) (bool, error) {
			return crawldir.IsUploaded(ctx, env.Store, cfg.Upload, name, size)
		}
		if err := store.Probe(ctx, env.Store, cfg.Upload); err != nil {
			return Status{}, account.Errorf("{upload}: %w", err)
		}
	}
	c.dir, err = crawldir.Open(cfg.Dir, cfg.FixedOptions, opts)
	if err != nil {
		return Status{}, usageIfWrongDir(err)
	}
	defer c.dir.Close() // A checkpoint has reported any failure.
	c.adoptScope()
	if cfg.Log != "" {
		c.log, err = openRequestLog(cfg.Log)
		if err != nil {
			return Status{}, err
		}
		defer c.log.file.Close() // Each line was written, or has ended the run.
	}
	c.client = &wire.Client{
		UserAgent: cfg.userAgent(), Lookup: cfg.Lookup, AllowPrivate: cfg.AllowPrivate, Timeout: cfg.Timeout, TmpDir: c.dir.TempDir(),
		Proxy: cfg.proxy, Insecure: cfg.Insecure, Bandwidth: cfg.Bandwidth, Now: cfg.clock.Now,
	}
	c.schedule = newSchedule(c.dir.State.Totals() != frontier.Counts{}, cfg.MaxPages)
	if p := cfg.Partition; p != nil {
		c.client.MayRequest = p.MayRequest
		c.schedule = newSchedule(p.HadOwner, p.PageLimit)
		return c.runPartition(ctx, steps)
	}
	if cfg.Upload != "" {
		c.uploader = c.dir.Upload(ctx, env.Store, cfg.Upload, env.Warn)
		defer c.uploader.Close()
	}
	stopStatus, err := c.serveStatus()
	defer stopStatus()
	if err != nil {
		return Status{}, err
	}
	if cfg.Metrics != "" {
		server, err := c.serveMetrics()
		if err != nil {
			return Status{}, err
		}
		defer server.Close()
	}
	return c.runSteps(ctx, steps)
}

// runPartition leaves it to steps.End to keep anything.
func (c *crawler) runPartition(ctx context.Context, steps Steps) (Status, error) {
	err := c.receive(ctx)
	if err == nil {
		err = steps.Queue(c.dir)
	}
	if err == nil {
		err = c.prepareQueues(ctx)
	}
	if err == nil {
		err = c.crawlAll(ctx, steps.More)
	}
	status := c.status(StatusRequest{})
	status.HasWork = c.schedule.hasWork()
	return status, steps.End(c.dir, &status, err)
}

func usageIfWrongDir(err error) error {
	if errors.Is(err, crawldir.ErrMismatch) || errors.Is(err, crawldir.ErrNewer) {
		return account.Usage(err)
	}
	return err
}

func (c *crawler) runSteps(ctx context.Context, steps Steps) (Status, error) {
	if err := steps.Queue(c.dir); err != nil {
		return Status{}, err
	}
	if err := c.prepareQueues(ctx); err != nil {
		return Status{}, err
	}
	for _, warning := range c.cfg.session.Warnings() {
		c.observer.Warn(warning)
	}
	if c.cfg.proxy != nil && c.cfg.Proxy == "" {
		c.observer.Inform("the environment names a proxy, which is used: " + c.cfg.proxy.String())
	}
	err := c.crawlAll(ctx, steps.More)
	c.cfg.Inlet.Close()
	// Seeds that came too late for this run are left queued for the next.
	if addErr := c.dir.Update(c.takeAddedSeeds); err == nil {
		err = addErr
	}
	if c.noindex > 0 {
		c.observer.Advise(account.Errorf("left out %s with noindex, which {keep-noindex} stores", account.Count(c.noindex, "page")))
	}
	// What was fetched is kept after a failure too.
	if finishErr := c.dir.Finish(err == nil); err == nil {
		err = finishErr
	}
	if err != nil {
		return c.status(StatusRequest{}), err
	}
	lastFiles := []string{crawldir.IndexFile}
	if steps.Publish != nil {
		name, err := steps.Publish()
		if err != nil {
			return Status{}, err
		}
		lastFiles = append(lastFiles, name)
	}
	if c.uploader != nil {
		err = c.uploader.Flush(ctx, lastFiles...)
	}
	away, checkErr := c.checkFiles()
	status := c.status(StatusRequest{})
	status.Away = away
	if status.URLs[frontier.Failed] == status.URLs.Sum() {
		status.Entry = c.firstEntry()
	}
	if status.Command == "fill" {
		status.takeOutcomes(c.dir.Path, StatusRequest{})
	}
	return status, cmp.Or(err, checkErr)
}

// prepareQueues makes the state agree with the options of this run.
func (c *crawler) prepareQueues(ctx context.Context) error {
	c.dir.Lock()
	c.round, c.schedule.started = c.cfg.clock.Now(), time.Now()
	c.countHosts()
	c.dir.Unlock()
	if err := c.steer(ctx); err != nil {
		return err
	}
	if err := c.retry(); err != nil {
		return err
	}
	if err := c.setDueTimes(); err != nil {
		return err
	}
	if err := c.readUnreadAtOnce(ctx); err != nil {
		return err
	}
	return c.dir.Update(c.scheduleAll)
}

// checkFiles finds what has happened to the files during the run. It only warns of
// those that have gone, since a script may take each away once it is finished.
func (c *crawler) checkFiles() (away int64, err error) {
	found, err := c.dir.Check()
	if err != nil {
		return 0, err
	}
	// This keeps what is known of uploaded and moved files.
	if err := c.dir.Checkpoint(); err != nil {
		return 0, err
	}
	err = found.Err()
	if err != nil && found.OnlyMissing() {
		c.observer.Warn(err)
		err = nil
	}
	return found.Away, err
}

// retry queues again the URLs that have failed, if that is asked for, and the pages that
// say noindex, once those are kept.
func (c *crawler) retry() error {
	wantsNoindex := c.cfg.KeepNoindex && !c.dir.Meta.KeepsNoindex
	if c.cfg.RetryFailed || wantsNoindex {
		err := c.dir.EachEntry(func(e frontier.Entry) {
			hasFailed := e.State == frontier.Failed || e.State == frontier.Fetched && mayPass(e.Status)
			isWanted := hasFailed && c.cfg.RetryFailed || wantsNoindex && e.State == frontier.Denied && strings.HasPrefix(e.Reason, saysNoindex)
			if isWanted && c.ruledOut(&e) == "" {
				c.dir.State.Put(e.Repeated(frontier.Rechecks))
			}
		})
		if err != nil {
			return err
		}
	}
	return c.dir.Update(func() { c.dir.Meta.KeepsNoindex = c.cfg.KeepNoindex })
}

// track shows a rate, but no total, since that grows with every page.
func track(observer account.Observer, dir *crawldir.Dir, activity, unit string, done func() int64) (stop func()) {
	return observer.Track(func() account.Progress {
		s := StatusOf(dir, StatusRequest{})
		return account.Progress{Activity: activity, Done: done(), Unit: unit, Detail: s.URLs.String() + ", " + account.Bytes(s.Bytes)}
	})
}
