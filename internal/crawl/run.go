package crawl

import (
	"context"
	"errors"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/crawl/crawldir"
	"github.com/warcmill/warcmill/internal/crawl/frontier"
	"github.com/warcmill/warcmill/internal/input"
)

// Steps are what the commands that crawl do differently.
type Steps struct {
	// Queue adds the URLs to begin with.
	Queue func(*Crawler) error
	// Publish, if there is one, adds a file to the finished crawl and returns its name.
	Publish func() (string, error)
}

// Run opens a crawl, queues, crawls, gives the files their names and uploads them.
// cfg must have passed Prepare.
func Run(ctx context.Context, cfg Config, steps Steps) (Status, error) {
	c, err := Open(ctx, cfg)
	if errors.Is(err, crawldir.ErrMismatch) || errors.Is(err, crawldir.ErrNewer) {
		return Status{}, account.Usage(err)
	}
	if err != nil {
		return Status{}, err
	}
	defer c.Close()
	if err := steps.Queue(c); err != nil {
		return Status{}, err
	}
	stop := c.track("crawling", func(urls frontier.Counts) int64 { return urls.Sum() - urls[frontier.Queued] })
	err = c.Run(ctx)
	stop()
	// What was fetched is kept after a failure too.
	if finishErr := c.Dir.Finish(err == nil); err == nil {
		err = finishErr
	}
	if err != nil {
		return Status{}, err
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
		err = c.uploader.Finish(ctx, lastFiles...)
	}
	status := c.Status(Question{})
	if status.URLs[frontier.Failed] > 0 && status.URLs[frontier.Failed] == status.URLs.Sum() {
		first := c.FirstEntry()
		status.Entry = &first
	}
	return status, err
}

// FromSeeds is Run for the URLs, and lists of URLs, in args. If every URL has
// failed, the Status has the first of them as its Entry.
func FromSeeds(ctx context.Context, env *input.Env, cfg Config, args []string) (Status, error) {
	if err := cfg.Prepare(ctx, env); err != nil {
		return Status{}, err
	}
	if err := CheckSeeds(ctx, env, args); err != nil {
		return Status{}, input.ListError(err)
	}
	return Run(ctx, cfg, Steps{Queue: func(c *Crawler) error {
		defer c.track("queueing", frontier.Counts.Sum)()
		for seed, err := range Seeds(ctx, env, args) {
			if err != nil {
				return input.ListError(err)
			}
			if err := c.Seed(seed.Canonical); err != nil {
				return err
			}
		}
		return nil
	}})
}

// track leaves out the total, since that grows with every page.
func (c *Crawler) track(activity string, done func(frontier.Counts) int64) (stop func()) {
	resumed := done(c.Status(Question{}).URLs)
	return c.cfg.Observer.Track(func() account.Progress {
		s := c.Status(Question{})
		return account.Progress{Activity: activity, Done: done(s.URLs), Resumed: resumed, Detail: s.URLs.String() + ", " + account.Bytes(s.Bytes)}
	})
}
