package sharded

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/crawl"
	"github.com/warcmill/warcmill/internal/crawl/crawldir"
	"github.com/warcmill/warcmill/internal/crawl/frontier"
	"github.com/warcmill/warcmill/internal/store/lease"
	"github.com/warcmill/warcmill/internal/store/polite"
)

// owner is one turn of a worker at one partition.
type owner struct {
	*Worker
	plan      *Plan
	partition int
	pageLimit int64
	// retriesFailed says that this is the partition's first round since a plan has asked for that.
	retriesFailed bool

	lease *lease.Lease[progress]
	// fail ends the context of all that the owner does, so nothing is committed afterwards.
	fail context.CancelCauseFunc
	// local is the directory that the crawler works in.
	local string
	// pending belongs to the holder of the crawl's lock.
	pending *pending
	// longestPause is set by the holder of that lock, who then tells pauseGrew.
	longestPause atomic.Int64
	pauseGrew    chan struct{}

	// The rest belongs to whoever takes a checkpoint.
	committed progress
	// counted is when the time of the round was last added to committed.
	counted time.Time
	// stored holds the WARC files that are committed.
	stored map[string]int64
	serial int
}

// own returns the progress at the end of the round, whichever process has made it.
func (o *owner) own(ctx context.Context, first progress, worked *Worked) (_ progress, err error) {
	if err := o.checkLeaseIsKept(ctx); err != nil {
		return first, err
	}
	waiting, stopWaiting := o.untilDrained(ctx)
	defer stopWaiting()
	o.lease, o.committed, err = o.leaseOf(o.Round, o.partition).Acquire(waiting, ctx, lease.Terms[progress]{
		Duration: o.plan.Lease, First: first,
		IsFinal: func(p *progress) bool { return p.Ended },
		OnWait: func(duration time.Duration) {
			o.Env.Warn(fmt.Errorf("partition %d has another owner; waiting until that ends the round, or is silent for %s", o.partition, duration))
		},
	})
	if err != nil {
		return first, cmp.Or(context.Cause(waiting), err)
	}
	if o.lease == nil {
		worked.Earlier++
		return o.committed, o.publish(ctx, o.partition, o.committed.Checkpoints...)
	}
	defer o.lease.Close()
	owned, fail := context.WithCancelCause(o.lease.Context())
	defer fail(nil)
	o.fail = fail
	requests, err := o.crawl(owned)
	worked.Requests += requests
	if o.committed.Ended { // The rest needs no lease.
		return o.committed, o.publish(ctx, o.partition, o.committed.Checkpoints...)
	}
	return o.committed, cmp.Or(o.lease.Check(), context.Cause(owned), err)
}

func (o *owner) crawl(ctx context.Context) (requests int64, err error) {
	o.local, err = os.MkdirTemp(o.TmpDir, "warcmill-partition-")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(o.local)
	o.pauseGrew = make(chan struct{}, 1)
	o.pending = o.newPending()
	defer func() { o.pending.close() }()
	crawling, stop := o.untilDrained(ctx)
	defer stop()
	cfg, err := o.takeOver(ctx, crawling)
	if err != nil {
		return 0, cmp.Or(context.Cause(crawling), err)
	}
	var stopCheckpoints func()
	status, err := crawl.Run(crawling, o.Env, cfg, crawl.Steps{
		Queue: func(dir *crawldir.Dir) error {
			stopCheckpoints = o.startCheckpoints(ctx, dir)
			if o.plan.Lookup == nil {
				return nil
			}
			return o.LookUp(crawling, o.plan, dir, cfg.Partition)
		},
		End: func(dir *crawldir.Dir, status *crawl.Status, err error) error {
			if stopCheckpoints == nil { // A part of the inbox must not pass for all of it.
				return cmp.Or(context.Cause(crawling), err)
			}
			stopCheckpoints()
			return o.conclude(ctx, dir, status, err)
		},
	})
	return status.Requests, err
}

// conclude takes the last checkpoint of a crawl that has ended with err.
func (o *owner) conclude(ctx context.Context, dir *crawldir.Dir, status *crawl.Status, err error) error {
	o.longestPause.Store(0) // The last checkpoint has the pause of each host.
	isDrained := o.draining.Err() != nil && (errors.Is(err, ErrDrained) || errors.Is(err, context.Canceled))
	switch {
	case isDrained:
		return cmp.Or(o.checkpoint(ctx, dir, nil), ErrDrained)
	case err != nil:
		return err
	}
	return o.checkpoint(ctx, dir, status)
}

// takeOver restores the partition, and returns what the crawler needs to go on with it.
func (o *owner) takeOver(ctx, crawling context.Context) (cfg crawl.Config, err error) {
	if err := o.tidy(crawling); err != nil {
		return cfg, err
	}
	if pause := o.committed.LongestPause; pause > 0 {
		o.Env.Inform(fmt.Sprintf("partition %d: waiting %s, the longest pause that a host has asked of its last owner", o.partition, pause))
		err = polite.Sleep(crawling, pause)
	}
	if err == nil && len(o.committed.State) > 0 {
		err = o.restore(crawling, o.local, o.committed.State, nil)
	}
	if err != nil {
		return cfg, err
	}
	cfg, err = o.config(crawling)
	if err != nil {
		return cfg, err
	}
	boxes, err := o.unread(crawling)
	cfg.Partition = &crawl.Partition{
		Owns:       func(domain string) bool { return partitionOf(domain, o.plan.Partitions) == o.partition },
		Send:       func(domain string, m *frontier.Message) { o.failIf(o.pending.links.add(domain, m)) },
		Inbox:      o.inbox(crawling, boxes, o.partition),
		MayRequest: o.lease.Check,
		HadOwner:   len(o.committed.State) > 0 || o.lease.Claim > 1,
		NotePause:  o.notePause,
		PageLimit:  o.pageLimit,
		Remote: crawldir.Remote{
			Prefix: o.plan.Prefix, Owner: o.name(),
			Journal: func(key, change []byte) error { return o.pending.changes.Add(key, change) },
			Index:   func(line string) { o.failIf(o.pending.addLine(line)) },
			Read:    func(place frontier.Place) []byte { return o.readRecord(ctx, place) },
		},
	}
	return cfg, err
}

func (o *owner) notePause(pause time.Duration) {
	if int64(pause) <= o.longestPause.Load() {
		return
	}
	o.longestPause.Store(int64(pause))
	select {
	case o.pauseGrew <- struct{}{}:
	default: // It has been told already.
	}
}

func (o *owner) failIf(err error) {
	if err != nil {
		o.fail(err)
	}
}

func (o *owner) config(ctx context.Context) (cfg crawl.Config, err error) {
	cfg = crawl.Defaults()
	cfg.Dir = o.local
	cfg.FixedOptions = o.plan.FixedOptions
	cfg.Settings = o.plan.Settings
	cfg.RetryFailed = o.retriesFailed
	cfg.TimeLimit = max(cfg.TimeLimit-o.committed.Elapsed, time.Nanosecond)
	if cfg.Bandwidth > 0 {
		cfg.Bandwidth = max(cfg.Bandwidth/int64(min(o.Shard.Count, o.plan.Partitions)), 1)
	}
	if err := cfg.Prepare(ctx, o.Env); err != nil {
		return cfg, account.Errorf("the plan's settings: %w", err)
	}
	cfg.Weights, err = o.readWeights(ctx, o.plan)
	return cfg, err
}

// unread returns the outboxes that the committed state knows nothing of.
func (o *owner) unread(ctx context.Context) ([]outbox, error) {
	if len(o.committed.Checkpoints) > 0 {
		return nil, nil
	}
	ended, err := o.completeRound(ctx, o.plan, o.Round-1)
	if err != nil {
		return nil, err
	}
	return slices.Concat(o.plan.Seeds[o.committed.SeedLists:], outboxesOf(ended)), nil
}

// startCheckpoints is for when the inbox is in the state. stop waits for one that is under way.
func (o *owner) startCheckpoints(ctx context.Context, dir *crawldir.Dir) (stop func()) {
	o.counted = time.Now()
	dir.Lock()
	o.stored = maps.Clone(dir.Meta.Files)
	dir.Unlock()
	stopped := make(chan struct{})
	var taker sync.WaitGroup
	taker.Go(func() {
		for due := time.After(o.plan.Checkpoint); ; {
			select {
			case <-due:
				o.failIf(o.checkpoint(ctx, dir, nil))
				due = time.After(o.plan.Checkpoint)
			case <-o.pauseGrew:
				o.failIf(o.commit(o.committed))
			case <-stopped:
				return
			}
		}
	})
	return func() {
		close(stopped)
		taker.Wait()
	}
}

// restore makes a crawl's directory at path. keep may be nil for all keys.
func (d Dir) restore(ctx context.Context, path string, state []object, keep func(key []byte) bool) error {
	return crawldir.Restore(path, func(apply func(key, change []byte) error) error {
		for _, changes := range state {
			err := d.eachPair(ctx, changes, func(key, change []byte) error {
				if keep != nil && !keep(key) {
					return nil
				}
				return apply(key, change)
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
}
