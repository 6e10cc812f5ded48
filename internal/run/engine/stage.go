package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/run/rundir"
)

// ErrDrained ends a run that has work left after Drain.
var ErrDrained = errors.New("stopped with tasks left")

// stageRun takes one stage, or one shard of it, from whatever is committed to
// all of it.
type stageRun struct {
	run   *Run
	index int
	shard rundir.Shard
	// tasks are those of the shard, and pending those of them without a commit.
	tasks, pending []int
	// before and commits hold those of the stage before and of this one, by task.
	before, commits []*rundir.Commit
	// mapped holds those of the first stage, if this one rejoins what they hold.
	mapped []*rundir.Commit
	// places are found when a task first asks for the order of the inputs.
	places    map[uint64]inputPlace
	placeOnce sync.Once
	// basis is that of a commit which has read before.
	basis string

	// resumed counts the tasks that an earlier command had committed.
	resumed int

	states   statePool
	failures *account.Failures
	drained  atomic.Bool
	// stopCause is set once no further task is to start.
	stopCause atomic.Pointer[error]
	// hasRun says that the pending tasks were tried, and outcome how that ended.
	hasRun  bool
	outcome error
}

// newStage returns a stage, which may have been done along with those of other runs.
func (r *Run) newStage(index int, shard rundir.Shard) *stageRun {
	if mapped := r.mapped; mapped != nil && index == 0 {
		r.mapped = nil
		return mapped
	}
	return &stageRun{run: r, index: index, shard: shard}
}

func (s *stageRun) isLast() bool { return s.index == len(s.run.pipeline.Stages)-1 }

func (s *stageRun) complete(ctx context.Context) error {
	if !s.hasRun {
		s.outcome = s.load(ctx)
	}
	if !s.hasRun && s.outcome == nil {
		runPending(ctx, s)
	}
	s.run.result.Resumed += s.resumed
	for _, c := range s.commits {
		if c != nil {
			s.run.result.Add(&c.Account)
			s.run.result.Tasks++
		}
	}
	return s.outcome
}

// load checks the tasks that are committed, and queues the others.
func (s *stageRun) load(ctx context.Context) (err error) {
	s.commits, err = s.run.dir.CommitsOf(ctx, s.index, s.shard)
	if err != nil {
		return err
	}
	s.tasks = s.shard.Tasks(len(s.commits))
	s.basis = rundir.Basis(s.before)
	if err := s.withdrawOutdated(ctx); err != nil {
		return err
	}
	if err := s.reconsiderUnreadable(ctx); err != nil {
		return err
	}
	s.run.progress.startStage(s)
	for _, task := range s.tasks {
		if c := s.commits[task]; c == nil {
			s.pending = append(s.pending, task)
		} else if err := s.resume(ctx, c); err != nil {
			return err
		}
	}
	isHalfRead := s.index == 0 && len(s.pending) > 0 && len(s.pending) < len(s.tasks)
	if isHalfRead && s.run.dir.Plan.ReaderVersion < readerVersion {
		s.run.env.Warn(account.Errorf("%s was begun by an earlier warcmill, which misread some malformed pages; its finished tasks are kept, and {overwrite} would read them again", s.run.dir.Output()))
	}
	return nil
}

// withdrawOutdated undoes the commits that have read an attempt which was withdrawn.
// The new attempt may differ, if its input does.
func (s *stageRun) withdrawOutdated(ctx context.Context) error {
	var outdated []*rundir.Commit
	for _, c := range s.commits {
		if c != nil && c.Basis != "" && c.Basis != s.basis {
			outdated = append(outdated, c)
		}
	}
	return s.withdraw(ctx, outdated)
}

func (s *stageRun) withdraw(ctx context.Context, commits []*rundir.Commit) error {
	for _, c := range commits {
		s.commits[c.Task] = nil
	}
	return s.run.dir.Withdraw(ctx, commits...)
}

func (s *stageRun) resume(ctx context.Context, c *rundir.Commit) error {
	r := s.run
	s.resumed++
	r.progress.resumeTask(s, c)
	if s.index == 0 {
		from, to := r.dir.Plan.InputRange(c.Task)
		if !r.plansItsChanges() {
			if err := r.checkUnchanged(ctx, c.Inputs, r.Inputs.Files[from:to]); err != nil {
				return err
			}
		}
		if at := slices.IndexFunc(c.Inputs, func(in rundir.Input) bool { return in.PassedOver == "" }); at >= 0 {
			r.skipper.NoteRead(from + at)
		}
	}
	return r.checkCommit(ctx, c)
}

func (r *Run) checkCommit(ctx context.Context, c *rundir.Commit) error {
	for _, in := range c.Inputs {
		if err := r.overlap.add(in); err != nil {
			r.dir.NoteFailure(ctx, rundir.Failure{Stage: c.Stage, Task: c.Task, Rejected: true, Cause: err.Error()})
			return err
		}
	}
	r.nameUnreadable(c.Unreadable)
	return r.env.CheckStrict(c.Damage...)
}

// stop keeps the first cause that it is given.
func (s *stageRun) stop(cause error) {
	if cause != nil {
		s.stopCause.CompareAndSwap(nil, &cause)
	}
}

func (s *stageRun) stopped() error {
	if cause := s.stopCause.Load(); cause != nil {
		return *cause
	}
	return nil
}

// noteTask takes the outcome of a task, and returns an error that is to stop the stage.
func (s *stageRun) noteTask(ctx context.Context, task int, c *rundir.Commit, err error) error {
	r := s.run
	switch {
	case err == nil:
		s.commits[task] = c
		r.progress.tasksDone.Add(1)
		_ = s.failures.Note(nil) // Success stops nothing.
		if len(c.Unreadable) == 0 {
			return r.checkCommit(ctx, c)
		}
		// Giving up comes after the commit, so that a repeat gets further.
		return cmp.Or(r.checkCommit(ctx, c), r.skipper.Err())
	case ctx.Err() != nil:
		return ctx.Err()
	case r.storedManifest(ctx) != nil:
		return err // Another process has finished the run, so this is no news.
	}
	if _, inRunDirectory := errors.AsType[*rundir.DamageError](err); inRunDirectory {
		return err
	}
	r.dir.NoteFailure(ctx, rundir.Failure{Stage: s.index, Task: task, Cause: account.WithFlags(err)})
	if !r.sink.Durable() && !s.isLast() {
		return err // The work on the other tasks could be neither printed nor kept.
	}
	return s.failures.Note(err)
}
