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

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/crawl/sharded"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/run/engine"
	"github.com/warcmill/warcmill/internal/run/fleet"
	"github.com/warcmill/warcmill/internal/run/rundir"
	"github.com/warcmill/warcmill/internal/store"
)

// workFlags has only those runFlags that cannot change the answer.
type workFlags struct {
	runFlags
	phase, shard  string
	round, shards int
	stagger       *time.Duration
}

func (f *workFlags) registerStep(flags *pflag.FlagSet) {
	flags.StringVar(&f.phase, "phase", "", "the `PHASE` to work on: map, reduce, crawl or finish")
	flags.IntVar(&f.round, "round", 0, "round `N` of a crawl, or of reduce for a job that has several (default: 1)")
	flags.StringVar(&f.shard, "shard", "", "only shard `I/N`: every Nth task from task I, which counts from 0 (default: 0/1)")
	flags.IntVar(&f.shards, "shards", 0, "one of `N` shards, by the index that Batch, Kubernetes or Slurm gives")
}

func (f *workFlags) registerPace(flags *pflag.FlagSet) {
	flags.Float64Var(&f.servers().Rate, "rate", 0, "at most `N` requests per second for input, of all shards together (default: as planned)")
	flags.Var(optionalDuration{&f.stagger}, "stagger", "spread the starts of the shards over this `TIME` (default: 20ms each, up to 10s)")
}

func (a *app) workCommand() *cobra.Command {
	var f workFlags
	c := &cobra.Command{
		Use:   "work DIR... --phase map|reduce|crawl|finish",
		Short: "Do one shard of a planned run",
		Long: `Do the tasks of one shard that are not yet committed, on all cores.

DIR is what "plan" was given as -o. The phases go in order: all shards of map, all
shards of each round of reduce, and then finish, which publishes the result and
first runs any round after the first that is left. After "plan --jobs", name all
its directories. The map phase serves them all, whichever are named.

After "plan crawl" or "plan fill", the phases are each round of crawl, and finish.
A shard does its partitions one after another, and waits for one that is in use.

It is safe to repeat, and to run twice at once. It exits 0 when its tasks are
committed, 75 when it was stopped, and 2 if the phase before is incomplete.`,
		Example: examples(`warcmill work s3://mine/anchors --phase map --shard 3/200
warcmill work s3://mine/anchors --phase reduce --shards 50 --spot
warcmill work s3://mine/anchors --phase finish
warcmill work s3://mine/web --phase crawl --round 2 --shard 3/16`),
		Args: cobra.MinimumNArgs(1),
		RunE: a.action(&f.commonFlags, func(ctx context.Context, env *input.Env, args []string) error { return a.work(ctx, env, args, &f) }),
	}
	addFlags(c,
		group("Work", f.registerStep, f.strict("fail at the first damaged record, even if the plan does not"),
			boolFlag(&f.env.SkipUnreadable, "skip-unreadable", "pass over a file that cannot be read, even if the plan does not"), f.quietly(quietHelp)),
		further("Resources", f.workers, f.memory, f.tmpDir, f.connections, f.registerPace),
		group("Interruption", f.fleet.registerDrain))
	return c
}

// step returns what the flags ask for. Finish has no stage, and one shard.
func (f *workFlags) step() (stage int, shard rundir.Shard, err error) {
	switch {
	case f.phase != "map" && f.phase != "reduce" && f.phase != "crawl" && f.phase != "finish":
		return 0, shard, errors.New("--phase must be map, reduce or finish, or crawl for a crawl")
	case f.round < 0 || f.round > 0 && f.phase != "reduce" && f.phase != "crawl":
		return 0, shard, errors.New("--round is for --phase reduce or crawl, and counts from 1")
	case f.phase == "finish" && f.shard == "":
		return 0, rundir.Shard{Count: 1}, nil
	case f.phase == "reduce", f.phase == "crawl":
		stage = cmp.Or(f.round, 1)
	}
	shard, err = fleet.FindShard(f.shard, f.shards, os.Getenv)
	return stage, shard, err
}

func (a *app) work(ctx context.Context, env *input.Env, dirs []string, f *workFlags) error {
	stage, shard, err := f.step()
	if err != nil {
		return account.Usage(err)
	}
	if err := fleet.Stagger(ctx, shard, f.stagger); err != nil {
		return err
	}
	if f.phase == "crawl" {
		return a.workOnCrawl(ctx, env, dirs, f, stage, shard)
	}
	if dir := sharded.At(env, dirs[0]); f.phase == "finish" && len(dirs) == 1 && dir.Exists(ctx) {
		return a.finishCrawl(ctx, env, dir)
	}
	a.fitInto(f.config.Memory)
	worker := fleet.Worker{Env: env, Shard: shard, Jobs: a.jobs, Memory: f.config.Memory}
	named, err := worker.Join(ctx, dirs)
	if err != nil && sharded.At(env, dirs[0]).Exists(ctx) {
		return account.Usagef("%s is a crawl; name it alone, with --phase crawl or finish", store.Redact(dirs[0]))
	}
	if err != nil {
		return err
	}
	runs := named
	if f.phase == "map" {
		runs = worker.WithCompanions(ctx, named)
	}
	started := time.Now()
	outcomes, err := fleet.Draining(ctx, &a.stopper, env, f.fleet.drain, runs, func(ctx context.Context) ([]engine.Outcome, error) {
		if f.phase == "finish" {
			return runs.Finish(ctx), nil
		}
		return runs.Work(ctx, stage, shard), nil
	})
	if err != nil {
		return err
	}
	// A companion that has failed says so again when its own phase is run.
	return a.conclude(ctx, named, outcomes[:len(named)], func(run *engine.Run, result *engine.Result) error {
		prefix := prefixOf(named, run)
		switch {
		case f.quiet:
		case f.phase == "finish":
			// This is the time of the whole run, and not that of this process.
			result.Resumed = 0
			a.summarize(prefix, result, result.Timing.Finished.Sub(result.Timing.Started), run.Output())
		case result.AlreadyComplete:
			a.console.Line(prefix + "the run is already complete")
		default:
			a.console.Line(fmt.Sprintf("%s%s, shard %s: %s committed, %d of them earlier,%s", prefix, engine.StageName(stage), shard,
				account.Count(int64(result.Tasks), "task"), result.Resumed, since(started)))
		}
		if f.phase == "finish" {
			warnOfRevisits(env, run, result)
		}
		return nil
	})
}
