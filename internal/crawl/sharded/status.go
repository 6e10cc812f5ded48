package sharded

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/content/weburl"
	"github.com/warcmill/warcmill/internal/crawl"
	"github.com/warcmill/warcmill/internal/crawl/crawldir"
	"github.com/warcmill/warcmill/internal/crawl/frontier"
	"github.com/warcmill/warcmill/internal/ordered"
	"github.com/warcmill/warcmill/internal/store"
	"github.com/warcmill/warcmill/internal/store/polite"
)

// standing is what all partitions have committed.
type standing struct {
	plan       *Plan
	partitions []*progress
	// opened counts the rounds that have begun, and ended the partitions that have ended the last.
	opened, ended int
	// isRunning goes by the clocks of the workers.
	isRunning, isFinished bool
}

func (d Dir) readStanding(ctx context.Context) (s *standing, err error) {
	s = new(standing)
	s.plan, err = d.Load(ctx)
	if err == nil {
		s.opened, err = d.openedRounds(ctx, s.plan)
	}
	if err == nil {
		s.partitions, err = d.ends(ctx, s.plan, s.opened)
	}
	if err == nil {
		err = d.checkIsLatest(ctx, s.plan, s.partitions)
	}
	if err != nil {
		return nil, err
	}
	var running atomic.Bool
	var ended atomic.Int64
	err = ordered.Each(ctx, parallelRequests, len(s.partitions), func(ctx context.Context, _, partition int) error {
		if s.partitions[partition] != nil {
			ended.Add(1)
			return nil
		}
		p, hasOwner, err := d.unended(ctx, s.opened, partition)
		s.partitions[partition] = p
		running.CompareAndSwap(false, hasOwner)
		return err
	})
	s.ended, s.isRunning = int(ended.Load()), running.Load()
	return s, err
}

// unended returns the progress of a partition that has not ended a round.
func (d Dir) unended(ctx context.Context, round, partition int) (_ *progress, hasOwner bool, _ error) {
	last, err := d.leaseOf(round, partition).Last(ctx)
	if err != nil {
		return nil, false, err
	}
	if last != nil {
		return &last.Value, !last.Released && time.Since(last.Written) < last.Duration, nil
	}
	before, err := d.end(ctx, round-1, partition)
	if before == nil {
		return nil, false, cmp.Or(err, fmt.Errorf("%s is missing", store.Redact(d.endName(round-1, partition))))
	}
	return new(before.forNextRound()), false, nil
}

func (s *standing) status() crawl.Status {
	rounds := &crawl.Rounds{Partitions: s.plan.Partitions, Planned: s.plan.Rounds, Done: s.opened - 1, Ended: s.ended}
	if s.ended == s.plan.Partitions {
		rounds.Done, rounds.Ended = s.opened, 0
		rounds.IsIdle = decide(s.plan, s.partitions).isIdle()
	}
	for _, box := range outboxesOf(s.partitions) {
		rounds.Undelivered += box.Messages
	}
	status := crawl.Status{Command: s.plan.Command, Running: s.isRunning, Rounds: rounds, Statuses: map[int]int64{}, Skipped: map[string]int64{}}
	status.Ended = s.isFinished && rounds.Done == s.opened && (rounds.IsIdle || s.opened == s.plan.Rounds)
	var hosts int64
	for _, p := range s.partitions {
		t := &p.Totals
		for state, n := range t.URLs {
			status.URLs[state] += n
		}
		addCounts(status.Statuses, t.Statuses)
		addCounts(status.Skipped, t.Skipped)
		status.Files += t.Files
		status.Bytes += t.Bytes
		status.Hosts = append(status.Hosts, t.Hosts...)
		hosts += t.HostCount
	}
	status.KeepLargestHosts(listedHosts)
	status.HostCount = hosts
	return status
}

func addCounts[K comparable](sum, more map[K]int64) {
	for key, n := range more {
		sum[key] += n
	}
}

// Status is crawl.ReadStatus for either kind of crawl. More than totals and the largest
// hosts takes a copy of the partitions' URLs on the local disk.
func (d Dir) Status(ctx context.Context, q crawl.StatusRequest) (crawl.Status, error) {
	if !d.Exists(ctx) {
		return crawl.ReadStatus(d.Path, q)
	}
	s, err := d.readStanding(ctx)
	if err != nil {
		return crawl.Status{}, err
	}
	list, err := d.readInventory(ctx)
	if err != nil {
		return crawl.Status{}, err
	}
	s.isFinished = !list.IndexBehind
	status := s.status()
	if s.ended == s.plan.Partitions { // Until then, a committed file may not yet have its name.
		list.Files = withFilesOf(s.partitions, list.Files)
	}
	if err := d.checkFiles(ctx, list.Files); err != nil {
		status.Fault = err.Error()
	}
	partitions := s.partitions
	switch {
	case q.Census || q.Hosts < 0 || q.Hosts > listedHosts:
	case q.URL != "":
		partitions = partitions[partitionOf(weburl.Domain(weburl.Host(q.URL)), len(partitions)):][:1]
	default:
		return status, nil
	}
	err = d.view(ctx, s.plan, partitions, func(view *crawldir.Dir) error {
		detail := crawl.StatusOf(view, q)
		status.Hosts, status.Entry, status.Refusal, status.Census = detail.Hosts, detail.Entry, detail.Refusal, detail.Census
		return nil
	})
	return status, err
}

// URLs is crawl.URLs for either kind of crawl.
func (d Dir) URLs(ctx context.Context) iter.Seq2[frontier.Entry, error] {
	if !d.Exists(ctx) {
		return crawl.URLs(d.Path)
	}
	return func(yield func(frontier.Entry, error) bool) {
		wantsMore := true
		s, err := d.readStanding(ctx)
		if err == nil {
			err = d.view(ctx, s.plan, s.partitions, func(view *crawldir.Dir) error {
				for e, err := range crawl.URLsOf(view) {
					if wantsMore = yield(e, err); !wantsMore {
						break
					}
				}
				return nil
			})
		}
		if err != nil && wantsMore {
			yield(frontier.Entry{}, err)
		}
	}
}

// view gives use the URLs and hosts of some partitions as one state.
func (d Dir) view(ctx context.Context, plan *Plan, partitions []*progress, use func(*crawldir.Dir) error) error {
	local, err := os.MkdirTemp(d.TmpDir, "warcmill-view-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(local)
	var state []object
	for _, p := range partitions {
		state = append(state, p.State...)
	}
	err = d.restore(ctx, local, state, frontier.IsOutcome)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w; if a partition has just ended its round, try again", err)
	} else if err != nil {
		return err
	}
	view, err := crawldir.View(local)
	if err != nil {
		return err
	}
	view.Meta.FixedOptions, view.Meta.Scope = plan.FixedOptions, plan.Settings.Scope
	return errors.Join(use(view), view.Close())
}

// Watch tells observer of the workers' progress until stop is called.
func (d Dir) Watch(ctx context.Context, observer account.Observer) (stop func()) {
	const interval = 10 * time.Second
	ctx, cancel := context.WithCancel(ctx)
	var latest atomic.Pointer[account.Progress]
	latest.Store(new(account.Progress))
	var watcher sync.WaitGroup
	watcher.Go(func() {
		for polite.Sleep(ctx, interval) == nil {
			if s, err := d.readStanding(ctx); err == nil { // The next look may do better.
				status := s.status()
				latest.Store(&account.Progress{Activity: "crawling", Done: int64(status.Rounds.Done), Total: int64(s.plan.Rounds), Detail: status.URLs.String()})
			}
		}
	})
	stopTracking := observer.Track(func() account.Progress { return *latest.Load() })
	return func() {
		cancel()
		watcher.Wait()
		stopTracking()
	}
}
