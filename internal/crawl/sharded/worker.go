package sharded

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"golang.org/x/net/publicsuffix"

	"github.com/warcmill/warcmill/internal/crawl"
	"github.com/warcmill/warcmill/internal/crawl/crawldir"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/run/rundir"
	"github.com/warcmill/warcmill/internal/store"
	"github.com/warcmill/warcmill/internal/store/lease"
)

// ErrDrained means that a worker has committed what it had, and stopped before the end of its round.
var ErrDrained = errors.New("stopped before the end of the round")

// IsInterruption reports whether the same command, here or elsewhere, would go on after err.
func IsInterruption(err error) bool {
	return errors.Is(err, ErrDrained) || errors.Is(err, lease.ErrLost)
}

// Worker is a process that does one round for the partitions of one shard, one after another.
type Worker struct {
	Dir
	Env   *input.Env
	Round int
	Shard rundir.Shard
	// LookUp is a fill's step before the crawl. It takes the URLs in the table Wanted.
	LookUp func(context.Context, *Plan, *crawldir.Dir, *crawl.Partition) error

	// draining ends at Drain.
	draining context.Context
	drain    context.CancelCauseFunc
}

// NewWorker returns one that lacks LookUp.
func NewWorker(env *input.Env, path string, round int, shard rundir.Shard) *Worker {
	w := &Worker{Dir: At(env, path), Env: env, Round: round, Shard: shard}
	w.draining, w.drain = context.WithCancelCause(context.Background())
	return w
}

// At returns the directory at path.
func At(env *input.Env, path string) Dir {
	return Dir{Store: env.Store, Path: path, TmpDir: env.TmpDir}
}

// Resumable is always true.
func (*Worker) Resumable() bool { return true }

// Drain drops the requests under way, and commits all else. It may be called from any goroutine.
func (w *Worker) Drain() { w.drain(ErrDrained) }

// untilDrained returns a context that also ends at Drain.
func (w *Worker) untilDrained(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	stop := context.AfterFunc(w.draining, func() { cancel(ErrDrained) })
	return ctx, func() {
		stop()
		cancel(nil)
	}
}

// Worked counts the partitions of a shard, and what this process has done for them.
type Worked struct {
	// Idle ones had nothing to do, and Earlier ones were ended by another process.
	Partitions, Idle, Earlier int
	Requests                  int64
}

// Work returns once every partition of the shard has ended the round. It waits for one that has another owner.
func (w *Worker) Work(ctx context.Context) (worked Worked, err error) {
	plan, err := w.Load(ctx)
	if err != nil {
		return worked, err
	}
	opening, err := w.open(ctx, plan, w.Round)
	if err == nil && opening.Generation != plan.Generation {
		plan, err = w.planOf(ctx, opening.Generation)
	}
	if err != nil {
		return worked, err
	}
	if plan.SuffixList != publicsuffix.List.String() {
		w.Env.Warn(errors.New("this program has another list of public suffixes than the one that planned the crawl, so a few domains may be crawled twice"))
	}
	for _, partition := range w.Shard.Tasks(plan.Partitions) {
		worked.Partitions++
		if err := context.Cause(w.draining); err != nil {
			return worked, err
		}
		if err := w.workOn(ctx, plan, opening, partition, &worked); err != nil {
			return worked, fmt.Errorf("partition %d: %w", partition, err)
		}
	}
	return worked, nil
}

func (w *Worker) workOn(ctx context.Context, plan *Plan, opening *opening, partition int, worked *Worked) error {
	if ended, err := w.end(ctx, w.Round, partition); ended != nil || err != nil {
		worked.Earlier++
		return err
	}
	before, err := w.end(ctx, w.Round-1, partition)
	if before == nil {
		return cmp.Or(err, fmt.Errorf("%s is missing", store.Redact(w.endName(w.Round-1, partition))))
	}
	now := before.forNextRound()
	if opening.Due[partition] {
		o := &owner{Worker: w, plan: plan, partition: partition, pageLimit: opening.PageLimits[partition], retriesFailed: before.Generation < plan.Retried}
		now, err = o.own(ctx, now, worked)
	} else {
		now.Ended = true
		worked.Idle++
	}
	if err != nil {
		return err
	}
	_, err = store.CreateJSON(ctx, w.Store, w.endName(w.Round, partition), &now)
	return err
}
