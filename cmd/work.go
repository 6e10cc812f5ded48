package cmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/warcmill/warcmill/internal/console"
	"github.com/warcmill/warcmill/internal/engine"
	"github.com/warcmill/warcmill/internal/fleet"
	"github.com/warcmill/warcmill/internal/rundir"
	"github.com/warcmill/warcmill/internal/store"
)

type workFlags struct {
	phase, shard  string
	round, shards int
	stagger       optionalDuration
	drain         drainFlags
	// run holds only those flags that cannot change the answer.
	run runFlags
}

func (f *workFlags) registerStep(flags *pflag.FlagSet) {
	flags.StringVar(&f.phase, "phase", "", "the `PHASE` to work on: map, reduce or finish")
	flags.IntVar(&f.round, "round", 0, "round `N` of reduce, for a job that has several (default: 1)")
	flags.StringVar(&f.shard, "shard", "", "only shard `I/N`: every Nth task from task I, which counts from 0 (default: 0/1)")
	flags.IntVar(&f.shards, "shards", 0, "one of `N` shards, by the index that Batch, Kubernetes or Slurm gives")
	flags.BoolVar(&f.run.config.Strict, "strict", false, "fail at the first damaged record, even if the plan does not")
	flags.BoolVarP(&f.run.quiet, "quiet", "q", false, "print no progress and no summary")
}

func (f *workFlags) registerResources(flags *pflag.FlagSet) {
	var all pflag.FlagSet
	f.run.registerResources(&all)
	f.run.network.register(&all)
	for _, name := range []string{"workers", "memory", "tmp-dir", "connections"} {
		flags.AddFlag(all.Lookup(name))
	}
	flags.Float64Var(&f.run.network.rate, "rate", 0, "at most `N` requests per second for input, of all shards together (default: as planned)")
	flags.Var(&f.stagger, "stagger", "spread the starts of the shards over this `TIME` (default: 20ms each, up to 10s)")
}

func (a *app) workCommand() *cobra.Command {
	var flags workFlags
	c := &cobra.Command{
		Use:   "work DIR --phase map|reduce|finish",
		Short: "Do one shard of a planned run",
		Long: `Do the tasks of one shard that are not yet committed, on all cores.

DIR is what "plan" was given as -o. The phases go in order: all shards of map, all
shards of each round of reduce, and then finish, which publishes the result and
first runs any round after the first that is left.

It is safe to repeat, and to run twice at once. It exits 0 when its tasks are
committed, 75 when it was stopped, and 2 if the phase before is incomplete.`,
		Example: examples(`warcmill work s3://mine/anchors --phase map --shard 3/200
warcmill work s3://mine/anchors --phase reduce --shards 50 --spot
warcmill work s3://mine/anchors --phase finish`),
		Args: cobra.ExactArgs(1),
		RunE: action(func(ctx context.Context, args []string) error { return a.work(ctx, args[0], &flags) }),
	}
	addFlags(c, flagGroup{"Work", flags.registerStep}, flagGroup{"Resources", flags.registerResources}, flagGroup{"Interruption", flags.drain.register})
	return c
}

// step returns what the flags ask for. Finish has no stage, and one shard.
func (f *workFlags) step() (stage int, shard rundir.Shard, err error) {
	switch {
	case f.phase != "map" && f.phase != "reduce" && f.phase != "finish":
		return 0, shard, errors.New("--phase must be map, reduce or finish")
	case f.round < 0 || f.round > 0 && f.phase != "reduce":
		return 0, shard, errors.New("--round is for --phase reduce, and counts from 1")
	case f.phase == "finish" && f.shard == "":
		return 0, rundir.Shard{Count: 1}, nil
	case f.phase == "reduce":
		stage = cmp.Or(f.round, 1)
	}
	shard, err = fleet.FindShard(f.shard, f.shards, os.Getenv)
	return stage, shard, err
}

func (a *app) work(ctx context.Context, output string, f *workFlags) error {
	stage, shard, err := f.step()
	if err != nil {
		return usage(err)
	}
	if err := sleep(ctx, fleet.Delay(shard, f.stagger.or(fleet.DefaultStagger(shard.Count)))); err != nil {
		return err
	}
	run, err := a.restore(ctx, output, shard, &f.run)
	if err != nil {
		return err
	}
	started, stopProgress := time.Now(), a.trackRun(run, f.run.quiet)
	result, err := a.draining(ctx, run, &f.drain, func() (engine.Result, error) {
		if f.phase == "finish" {
			return run.Finish(ctx)
		}
		return run.Work(ctx, stage, shard)
	})
	switch stopProgress(); {
	case err != nil || f.run.quiet:
	case f.phase == "finish":
		a.summarizeFleet(result, output)
	case result.AlreadyComplete:
		a.console.Line("the run is already complete")
	default:
		a.console.Line(fmt.Sprintf("%s, shard %s: %s committed, %d of them earlier, in %s", engine.StageName(stage), shard,
			console.Count(int64(run.Progress.Snapshot().Tasks), "task"), result.Resumed, console.Duration(time.Since(started).Seconds())))
	}
	return err
}

// summarizeFleet gives the time of the whole run, and not that of this process.
func (a *app) summarizeFleet(result engine.Result, output string) {
	result.Resumed = 0
	a.summarize(&result, result.Timing.Finished.Sub(result.Timing.Started), output)
}

// restore keeps the run directory out of the request budget, since a shard's
// part of that is too small for a shuffle.
func (a *app) restore(ctx context.Context, output string, shard rundir.Shard, f *runFlags) (*engine.Run, error) {
	if !(f.network.rate >= 0) {
		return nil, usage(errors.New("--rate must be positive"))
	}
	dir := rundir.At(store.New(store.Options{Warn: a.console.Notice}), output)
	if dir.File != "" || store.IsHTTP(output) {
		return nil, usage(fmt.Errorf("%s is not a run directory", dir.Output()))
	}
	if err := dir.Join(ctx); err != nil {
		if _, refused := errors.AsType[*rundir.RefusedError](err); refused {
			err = usage(err) // so that no scheduler tries again
		}
		return nil, err
	}
	f.network.rate = fleet.Rate(dir.Plan, cmp.Or(f.network.rate, dir.Plan.Terms.Rate), shard.Count)
	f.config.Output = dir.Path
	config, err := f.engineConfig(ctx, a)
	if err != nil {
		return nil, err
	}
	config.OnDamage = (&damageLog{console: a.console}).name
	config.OnFailure = func(err error) { a.console.Notice(oneLine(err)) }
	return engine.Restore(ctx, dir, a.jobs, config)
}
