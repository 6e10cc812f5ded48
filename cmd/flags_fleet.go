package cmd

import (
	"strconv"

	"github.com/spf13/pflag"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/run/engine"
	"github.com/warcmill/warcmill/internal/run/fleet"
	"github.com/warcmill/warcmill/internal/run/fleet/spark"
)

// fleetFlags spread a run over machines. Their zero value runs it here.
type fleetFlags struct {
	// "plan" has a target where "run" has an engine.
	target fleet.Target
	engine string
	spark  spark.Options

	shards int
	env    []string
	tags   []string
	drain  fleet.Drain
}

func (f *fleetFlags) registerEmit(flags *pflag.FlagSet) {
	flags.StringVar(&f.target.Scheduler, "emit", "", "print a script that submits the run to this `SCHEDULER`: batch, kubernetes or slurm")
	flags.BoolVar(&f.target.Bare, "bare", false, "print the definitions as JSON, without the script")
	flags.StringVar(&f.target.Image, "image", "", "the container `IMAGE`, whose entry point is this program")
	flags.StringVar(&f.target.Queue, "queue", "", "the `NAME` of a Batch job queue, Kubernetes namespace or Slurm partition")
	flags.StringVar(&f.target.Role, "role", "", "the `NAME` of a Kubernetes service account, or the ARN of a Batch job role")
	flags.Var((*byteSize)(&f.target.Disk), "disk", "ask for this `SIZE` for each shard's temporary files (default: 4GiB per worker on Kubernetes, and none on Slurm)")
	flags.DurationVar(&f.target.Time, "shard-time", 0, "end a shard after this `TIME` (default: 6h for each task that it does in a row)")
	flags.StringArrayVar(&f.tags, "tag", nil, "tag or label the jobs with `KEY=VALUE`; repeat for more")
	f.registerWorkers(flags)
}

func (f *fleetFlags) registerEngine(flags *pflag.FlagSet) {
	flags.StringVar(&f.engine, "engine", "", "run on this `ENGINE`: local (default) or spark")
	flags.StringVar(&f.spark.Master, "master", "", "Spark's master `URL`, such as yarn (default: Spark's own setting)")
	flags.StringArrayVar(&f.spark.Conf, "spark-conf", nil, "a Spark property as `KEY=VALUE`; repeat for more")
	flags.StringArrayVar(&f.spark.Args, "spark-arg", nil, "an `ARGUMENT` for spark-submit, such as --executor-memory=4g; repeat for more")
	flags.StringVar(&f.spark.Log, "spark-log", "", "keep Spark's own output in `FILE`")
	f.registerWorkers(flags)
}

func (f *fleetFlags) registerWorkers(flags *pflag.FlagSet) {
	flags.IntVar(&f.shards, "shards", 0, "at most `N` shards in a phase (default: a core for every task)")
	flags.StringArrayVar(&f.env, "env", nil, "set `NAME=VALUE` for the workers; repeat for more, and keep secrets out")
	f.registerDrain(flags)
}

func (f *fleetFlags) registerDrain(flags *pflag.FlagSet) {
	flags.BoolVar(&f.drain.Spot, "spot", false, "watch for the EC2 instance's interruption notice, and take it like SIGTERM")
	flags.Var(optionalDuration{&f.drain.Grace}, "grace", "let the tasks in hand finish for this `TIME` (default: 25s after SIGTERM, 100s after a notice)")
}

// checkEngine refuses a flag of "run" that would have no effect.
func (f *fleetFlags) checkEngine() error {
	switch {
	case f.engine == "spark":
		return nil
	case f.engine != "" && f.engine != "local":
		return account.Usagef(`--engine takes local or spark; for Batch, Kubernetes and Slurm there is "plan --emit"`)
	case f.spark.Master != "" || f.spark.Log != "" || len(f.spark.Args)+len(f.spark.Conf) > 0:
		return account.Usagef("--master and the --spark flags need --engine spark")
	case f.shards != 0 || f.env != nil:
		return account.Usagef("--shards and --env need --engine spark")
	}
	return nil
}

// checkEmit does the same for "plan".
func (f *fleetFlags) checkEmit() error {
	describesFleet := f.target != fleet.Target{} || f.drain != fleet.Drain{} || f.shards != 0 || f.env != nil || f.tags != nil
	if describesFleet && f.target.Scheduler == "" {
		return account.Usagef("the flags that describe a fleet need --emit")
	}
	return nil
}

func outputsOf(runs engine.Group) (dirs []string) {
	for _, run := range runs {
		dirs = append(dirs, run.Output())
	}
	return dirs
}

// filesOf returns those of each read.
func filesOf(runs engine.Group) (files []input.File) {
	for _, read := range runs.Reads() {
		files = append(files, read[0].Inputs.Files...)
	}
	return files
}

// newFleet describes the workers of directories that are yet to be planned, and the flags
// that they get.
func (f *runFlags) newFleet(dirs ...string) (*fleet.Fleet, error) {
	workers := &fleet.Fleet{Dirs: dirs, Cores: f.env.Workers, Shards: f.fleet.shards, Env: f.fleet.env, Tags: f.fleet.tags}
	handOn := func(given bool, flag string) {
		if given {
			workers.Flags = append(workers.Flags, flag)
		}
	}
	handOn(f.config.Memory != 0, "--memory="+strconv.FormatInt(f.config.Memory, 10))
	handOn(f.env.Connections != 0, "--connections="+strconv.Itoa(f.env.Connections))
	handOn(f.env.TmpDir != "", "--tmp-dir="+f.env.TmpDir)
	handOn(f.fleet.drain.Spot, "--spot")
	handOn(f.fleet.drain.Grace != nil, "--grace="+optionalDuration{&f.fleet.drain.Grace}.String())
	return workers, account.Usage(workers.Prepare())
}
