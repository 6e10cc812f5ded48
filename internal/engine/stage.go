package engine

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"sync"
	"syscall"

	"github.com/warcmill/warcmill/internal/rundir"
	"github.com/warcmill/warcmill/internal/store"
	"github.com/warcmill/warcmill/warc"
)

// haltError is a failure after which no other task is worth running.
type haltError struct{ error }

func (e *haltError) Unwrap() error { return e.error }

func haltsRun(err error) bool {
	_, halts := errors.AsType[*haltError](err)
	return halts || errors.Is(err, store.ErrBlocked) || errors.Is(err, syscall.ENOSPC)
}

// FailedError says that tasks failed, while the others were finished.
type FailedError struct {
	Causes []error
	Tasks  int
	// told says that OnFailure has had the causes, which are then not repeated.
	told bool
}

func (e *FailedError) Error() string {
	count := fmt.Sprintf("%d of %d tasks failed", len(e.Causes), e.Tasks)
	switch {
	case e.told:
		return count
	case len(e.Causes) == 1:
		return e.Causes[0].Error()
	}
	return fmt.Sprintf("%s, the first with: %v", count, e.Causes[0])
}

func (e *FailedError) Unwrap() []error { return e.Causes }

// After this many failures in a row, other than of single missing or foreign
// files, the cause is taken to be common to all tasks.
const maxFailuresInARow = 16

// ErrDrained ends a run that has work left after Drain.
var ErrDrained = errors.New("stopped with tasks left")

// stageRun takes one stage, or one shard of it, from whatever is committed to
// all of it.
type stageRun struct {
	run    *Run
	index  int
	shard  rundir.Shard
	tasks  []int
	before []*rundir.Commit
	// turns limits how many tasks compute at once, when more than that read.
	turns   chan struct{}
	workers int
	// Each task from firstHelped on may have so many helpers.
	helpers, firstHelped int

	mu       sync.Mutex
	commits  []*rundir.Commit
	pending  []int
	failures []error
	inARow   int
}

func (s *stageRun) isLast() bool { return s.index == len(s.run.pipeline.Stages)-1 }

func (s *stageRun) complete(ctx context.Context) error {
	defer s.addToResult()
	if err := s.load(ctx); err != nil {
		return err
	}
	return s.runPending(ctx)
}

// load checks the tasks that are committed, and queues the others.
func (s *stageRun) load(ctx context.Context) error {
	r := s.run
	commits, err := r.dir.CommitsOf(ctx, s.index, s.shard)
	if err != nil {
		return err
	}
	s.commits, s.tasks = commits, s.shard.Tasks(len(commits))
	r.Progress.startStage(s)
	for _, task := range s.tasks {
		if c := commits[task]; c == nil {
			s.pending = append(s.pending, task)
		} else if err := s.resume(ctx, c); err != nil {
			return err
		}
	}
	return nil
}

func (s *stageRun) addToResult() {
	for _, c := range s.commits {
		if c != nil {
			s.run.result.Add(&c.Account)
		}
	}
}

func (s *stageRun) resume(ctx context.Context, c *rundir.Commit) error {
	r := s.run
	r.result.Resumed++
	r.Progress.resumeTask(s, c)
	if s.index == 0 {
		from, to := r.dir.Plan.InputRange(c.Task)
		if err := r.checkUnchanged(ctx, c.Inputs, r.files[from:to]); err != nil {
			return err
		}
	}
	return r.checkCommit(ctx, c)
}

func (r *Run) checkCommit(ctx context.Context, c *rundir.Commit) error {
	for _, in := range c.Inputs {
		if err := r.twins.add(in); err != nil {
			r.dir.NoteFailure(ctx, rundir.Failure{Stage: c.Stage, Task: c.Task, Rejected: true, Cause: err.Error()})
			return err
		}
	}
	return r.checkStrict(c.Damage)
}

func (s *stageRun) runPending(ctx context.Context) error {
	config := &s.run.config
	if s.workers = config.Workers; s.index == 0 {
		s.workers = config.streams(s.run.files)
	}
	if s.workers = min(s.workers, len(s.pending)); s.workers > config.Workers {
		s.turns = make(chan struct{}, config.Workers)
	}
	s.planHelpers()
	ctx, halt := context.WithCancelCause(ctx)
	defer halt(nil)
	var group sync.WaitGroup
	for range s.workers {
		group.Go(func() {
			if err := s.work(ctx); err != nil {
				halt(err)
			}
		})
	}
	group.Wait()
	if err := context.Cause(ctx); err != nil {
		return err
	}
	if len(s.pending) > 0 {
		return ErrDrained
	}
	if len(s.failures) > 0 {
		// Of a shard, an engine shows only the last line, so that keeps its cause.
		return &FailedError{s.failures, len(s.tasks), s.tellsFailures() && s.shard == rundir.Shard{}}
	}
	return nil
}

// work runs tasks until none is left. Its error halts the stage.
func (s *stageRun) work(ctx context.Context) (err error) {
	w := &worker{stage: s}
	defer func() {
		if closeErr := w.close(); err == nil {
			err = closeErr
		}
	}()
	for task, ok := s.take(); ok && ctx.Err() == nil; task, ok = s.take() {
		c, err := w.attempt(ctx, task)
		if err == nil {
			err = s.succeed(ctx, c)
		} else if ctx.Err() == nil {
			err = s.fail(ctx, task, err)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *stageRun) take() (task int, ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.pending) == 0 || s.run.draining.Load() {
		return 0, false
	}
	task, s.pending = s.pending[0], s.pending[1:]
	return task, true
}

func (s *stageRun) succeed(ctx context.Context, c *rundir.Commit) error {
	s.run.Progress.tasksDone.Add(1)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.commits[c.Task], s.inARow = c, 0
	return s.run.checkCommit(ctx, c)
}

func (s *stageRun) tellsFailures() bool { return s.run.config.OnFailure != nil && len(s.tasks) > 1 }

func (s *stageRun) fail(ctx context.Context, task int, err error) error {
	r := s.run
	if r.rivalsManifest(ctx) != nil {
		return err // to a worker that comes late, this is no news
	}
	r.dir.NoteFailure(ctx, rundir.Failure{Stage: s.index, Task: task, Cause: err.Error()})
	// On standard output, an aggregate that lacks a task can never be printed.
	if haltsRun(err) || r.stdout != nil && !s.isLast() {
		return err
	}
	if s.tellsFailures() {
		r.config.OnFailure(err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.failures = append(s.failures, err)
	if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, warc.ErrNotArchive) {
		if s.inARow++; s.inARow == maxFailuresInARow {
			return fmt.Errorf("stopped after %d failures in a row, the last with: %w", s.inARow, err)
		}
	}
	return nil
}
