package engine

import (
	"context"
	"errors"
	"fmt"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/run/rundir"
	"github.com/warcmill/warcmill/internal/store"
)

// StageName spells a stage as users know it, by phase and round.
func StageName(stage int) string {
	switch stage {
	case 0:
		return "map"
	case 1:
		return "reduce"
	}
	return fmt.Sprintf("reduce round %d", stage)
}

// work commits a shard's tasks of one stage of a restored run, and accounts for that
// shard. Rounds is the most that any run of its group has.
func (r *Run) work(ctx context.Context, stage, rounds int, shard rundir.Shard) (Result, error) {
	defer r.env.Track(r.progress.measure)()
	manifest, err := r.dir.Manifest(ctx)
	if manifest == nil && err == nil {
		err = r.mending(ctx, func() error { return r.workShard(ctx, stage, rounds, shard) })
	}
	if manifest != nil || err != nil && r.storedManifest(ctx) != nil {
		return Result{AlreadyComplete: true}, nil
	}
	return r.result, r.withSkipHint(classify(ctx, r.orSuperseded(ctx, err)))
}

func (r *Run) workShard(ctx context.Context, stage, rounds int, shard rundir.Shard) (err error) {
	if err := r.checkStages(); err != nil {
		return err
	}
	last := len(r.pipeline.Stages) - 1
	// Every job has a first round, if only an empty one, so one script serves all.
	if stage > rounds {
		return account.Usagef("{round} is %d, but the last round of this run is %d", stage, rounds)
	}
	if stage > last {
		return r.requireCommitted(ctx, last)
	}
	s := r.newStage(stage, shard)
	tasks := shard.Tasks(r.dir.Plan.Tasks[stage])
	if stage == 0 {
		r.statLocalInputs(ctx, tasks)
	} else {
		if err := r.seal(ctx, stage-1); err != nil {
			return err
		}
		s.before, err = r.dir.Offsets(ctx, stage-1, tasks)
		if err != nil {
			return err
		}
		if err := s.loadMapped(ctx); err != nil {
			return err
		}
	}
	if err := s.complete(ctx); err != nil || stage == last {
		return err
	}
	// The shard that ends a stage seals it, or else every reducer would.
	err = r.seal(ctx, stage)
	if _, others := errors.AsType[*incompleteError](err); others {
		return nil
	}
	return err
}

// checkStages waits until the run is known to be incomplete, because a complete
// one may have lost its plan.
func (r *Run) checkStages() error {
	if planned, built := len(r.dir.Plan.Tasks), len(r.pipeline.Stages); planned != built {
		return account.Usagef("the job has %d stages in the plan and %d in this program; %s", planned, built, useThePlanner)
	}
	return nil
}

// statLocalInputs lets a shard notice that a file it has committed has changed.
func (r *Run) statLocalInputs(ctx context.Context, tasks []int) {
	for _, task := range tasks {
		for i, to := r.dir.Plan.InputRange(task); i < to; i++ {
			if f := &r.Inputs.Files[i]; store.IsLocal(f.Name) && f.Records == nil && !f.IsPart() {
				if info, err := r.env.Store.Stat(ctx, f.Name); err == nil { // reading it reports any fault
					f.Size, f.Version = info.Size, info.Version
				}
			}
		}
	}
}

// seal readies a stage for its reducers, after the checks that take all shards.
func (r *Run) seal(ctx context.Context, stage int) error {
	if sealed, err := r.dir.HasOffsets(ctx, stage); sealed || err != nil {
		return err
	}
	if err := r.requireCommitted(ctx, stage); err != nil {
		return err
	}
	commits, err := r.dir.Commits(ctx, stage)
	if err != nil {
		return err
	}
	for _, c := range commits {
		if c == nil {
			return fmt.Errorf("%s was overwritten or removed while this run was working", r.dir.Output())
		}
		if err := r.checkCommit(ctx, c); err != nil {
			return err
		}
	}
	if done, err := r.dir.Manifest(ctx); done != nil || err != nil {
		return err
	}
	if err := r.dir.SealOffsets(ctx, stage, commits); err != nil {
		return err
	}
	if r.storedManifest(ctx) != nil {
		return r.dir.Unseal(ctx, stage)
	}
	return nil
}

// incompleteError names the tasks that a phase is waiting for.
type incompleteError struct {
	stage, tasks int
	left         []int
}

func (e *incompleteError) Error() string {
	return fmt.Sprintf("%s is incomplete: %d of %d tasks are not committed (%s); do that phase first (with N shards, task T is in shard T mod N)",
		StageName(e.stage), len(e.left), e.tasks, account.Ranges(e.left))
}

// requireCommitted refuses to go on unless all stages up to last are committed.
func (r *Run) requireCommitted(ctx context.Context, last int) error {
	left, err := r.dir.Uncommitted(ctx)
	if err != nil {
		return err
	}
	for stage, tasks := range left[:last+1] {
		if len(tasks) > 0 {
			return account.Usage(&incompleteError{stage, r.dir.Plan.Tasks[stage], tasks})
		}
	}
	return nil
}

// finish publishes the run, after running any round after the first that is left.
func (r *Run) finish(ctx context.Context) (Result, error) {
	defer r.env.Track(r.progress.measure)()
	manifest, err := r.dir.Manifest(ctx)
	if manifest != nil && err == nil {
		err = r.finishComplete(ctx, manifest)
	} else if err == nil {
		err = r.finishCommitted(ctx)
	}
	err = r.settle(ctx, err)
	return r.result, classify(ctx, err)
}

func (r *Run) finishComplete(ctx context.Context, manifest *rundir.Manifest) error {
	r.result.AlreadyComplete = true
	if err := r.dir.VerifyParts(ctx, manifest); err != nil {
		return err
	}
	return r.conclude(ctx, manifest)
}

func (r *Run) finishCommitted(ctx context.Context) error {
	if err := r.checkStages(); err != nil {
		return err
	}
	if err := r.requireCommitted(ctx, min(len(r.pipeline.Stages)-1, 1)); err != nil {
		return err
	}
	return r.complete(ctx)
}
