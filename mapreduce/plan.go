package mapreduce

import (
	"context"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/run/engine"
	"github.com/warcmill/warcmill/internal/run/fleet"
	"github.com/warcmill/warcmill/internal/run/rundir"
)

// Status is where a run stands.
type Status struct {
	// Job is the name of its job.
	Job string
	// Complete says that the result is published.
	Complete bool
	// Stages are the one that reads the input, and one more after each shuffle.
	Stages []Stage
	// Failures are the causes of the tasks whose last try has failed.
	Failures []string
	// Result covers the tasks that are committed. It has no Parts.
	Result Result
}

// Stage counts the tasks of one stage, and those of them that are committed.
type Stage struct{ Tasks, Done int }

// ReadStatus returns the Status of the run whose Config.Output is dir. It changes nothing,
// and may be called while any process works on the run.
func ReadStatus(ctx context.Context, dir string) (Status, error) {
	c, err := newCall(ctx, new(Config))
	if err != nil {
		return Status{}, err
	}
	return c.readStatus(ctx, dir)
}

func (c *call) readStatus(ctx context.Context, dir string) (Status, error) {
	stored, err := rundir.At(c.env.Store, dir).Status(ctx)
	if err != nil {
		return Status{}, err
	}
	s := Status{Job: stored.Plan.Job, Complete: stored.Complete, Result: resultOf(&stored.Account)}
	for stage, tasks := range stored.Plan.Tasks {
		s.Stages = append(s.Stages, Stage{Tasks: tasks, Done: stored.Done[stage]})
	}
	for _, failure := range stored.Failures {
		s.Failures = append(s.Failures, failure.Cause)
	}
	return s, nil
}

// Plan fixes a run's job, options, input and tasks in the directory config.Output, and
// does none of them. Planning the same run again keeps all work.
//
// Any machines that share the directory then call [Work] for every shard of the first
// stage, then of the next, and so on. After the last, one calls [Finish]. The commands
// "warcmill work" and "warcmill status" serve as well, and so does [Run].
func Plan(ctx context.Context, job *Job, config Config) (Status, error) {
	if config.Output == "" {
		return Status{}, account.Usagef("workers meet in a run directory; name one with {output}")
	}
	c, err := newCall(ctx, &config)
	if err != nil {
		return Status{}, err
	}
	run, err := c.newRun(ctx, job)
	if err != nil {
		return Status{}, err
	}
	if _, err := (engine.Group{run}).Plan(ctx); err != nil {
		return Status{}, err
	}
	return c.readStatus(ctx, config.Output)
}

// Shard is a part of one stage: every Count-th task, from task Index on.
type Shard struct {
	// Stage counts from 0, as in Status.Stages.
	Stage int
	// Index counts from 0. A Count of 0 takes the whole stage.
	Index, Count int
}

// Work commits the tasks of one shard of the run that is planned in config.Output, and
// accounts for those. It is safe to repeat, and to call twice at once. If the stage before
// is incomplete, the error has [ErrUsage].
//
// # The plan has the input, the filters and the job's options, so config and job cannot change those, and config is only asked for
//
// Output, Workers, Memory, TempDir, Strict, SkipUnreadable, the Client and the callbacks.
// Each shard keeps to its share of the Client's Rate.
func Work(ctx context.Context, job *Job, config Config, shard Shard) (Result, error) {
	part := rundir.Shard{Index: shard.Index, Count: max(shard.Count, 1)}
	if min(shard.Stage, shard.Index, shard.Count) < 0 || part.Index >= part.Count {
		return Result{}, account.Usagef("a Shard has a Stage from 0, and an Index from 0 to Count-1, unlike %+v", shard)
	}
	return join(ctx, job, &config, part, func(runs engine.Group) []engine.Outcome {
		if stages := len(runs[0].Plan().Tasks); shard.Stage >= max(stages, 2) {
			return []engine.Outcome{{Err: account.Usagef("the Stage is %d, and this run has the stages 0 to %d", shard.Stage, stages-1)}}
		}
		return runs.Work(ctx, shard.Stage, part)
	})
}

// Finish publishes the run that is planned in config.Output, and accounts for all of it.
// The first two stages must be complete, and it does any later one that is left.
// It takes from config what [Work] does.
func Finish(ctx context.Context, job *Job, config Config) (Result, error) {
	return join(ctx, job, &config, rundir.Shard{Count: 1}, func(runs engine.Group) []engine.Outcome { return runs.Finish(ctx) })
}

func join(ctx context.Context, job *Job, config *Config, shard rundir.Shard, do func(engine.Group) []engine.Outcome) (Result, error) {
	if _, err := job.instantiate(); err != nil {
		return Result{}, err
	}
	if config.Output == "" {
		return Result{}, account.Usagef("name the planned directory with {output}")
	}
	c, err := newCall(ctx, config)
	if err != nil {
		return Result{}, err
	}
	worker := fleet.Worker{Env: c.env, Shard: shard, Jobs: []*engine.Job{engine.JobOf(job)}, Memory: config.Memory}
	runs, err := worker.Join(ctx, []string{config.Output})
	if err != nil {
		return Result{}, err
	}
	outcome := do(runs)[0]
	return c.conclude(runs[0], &outcome.Result), outcome.Err
}
