package cmd

import (
	"errors"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/warcmill/warcmill/internal/fleet"
	"github.com/warcmill/warcmill/internal/spark"
	"github.com/warcmill/warcmill/internal/store"
)

// fleetFlags spread a run over machines. Their zero value runs it here.
type fleetFlags struct {
	// planOnly is set for "plan", which has a target where "run" has an engine.
	planOnly bool
	target   fleet.Target

	engine    string
	spark     spark.Options
	sparkConf []string

	shards int
	env    []string
	drain  drainFlags
}

func (f *fleetFlags) registerEmit(flags *pflag.FlagSet) {
	f.planOnly = true
	flags.StringVar(&f.target.Scheduler, "emit", "", "print a script that submits the run to this `SCHEDULER`: batch, kubernetes or slurm")
	flags.BoolVar(&f.target.Bare, "bare", false, "print the definitions as JSON, without the script")
	flags.StringVar(&f.target.Image, "image", "", "the container `IMAGE`, whose entry point is this program")
	flags.StringVar(&f.target.Queue, "queue", "", "the `NAME` of a Batch job queue, Kubernetes namespace or Slurm partition")
	flags.StringVar(&f.target.Role, "role", "", "the `NAME` of a Kubernetes service account, or the ARN of a Batch job role")
	f.registerWorkers(flags)
}

func (f *fleetFlags) registerEngine(flags *pflag.FlagSet) {
	flags.StringVar(&f.engine, "engine", "", "run on this `ENGINE`: local (default) or spark")
	flags.StringVar(&f.spark.Master, "master", "", "Spark's master `URL`, such as yarn (default: Spark's own setting)")
	flags.StringArrayVar(&f.sparkConf, "spark-conf", nil, "a Spark property as `KEY=VALUE`; repeat for more")
	flags.StringArrayVar(&f.spark.Args, "spark-arg", nil, "an `ARGUMENT` for spark-submit, such as --executor-memory=4g; repeat for more")
	flags.StringVar(&f.spark.Log, "spark-log", "", "keep Spark's own output in `FILE`")
	f.registerWorkers(flags)
}

func (f *fleetFlags) registerWorkers(flags *pflag.FlagSet) {
	flags.IntVar(&f.shards, "shards", 0, "at most `N` shards in a phase (default: a core for every task)")
	flags.StringArrayVar(&f.env, "env", nil, "set `NAME=VALUE` for the workers; repeat for more, and keep secrets out")
	f.drain.register(flags)
}

// check refuses a flag that would have no effect.
func (f *fleetFlags) check(output string) error {
	spread := f.engine == "spark" || f.target.Scheduler != ""
	switch {
	case f.engine != "" && f.engine != "local" && f.engine != "spark":
		return errors.New(`--engine takes local or spark; for Batch, Kubernetes and Slurm there is "plan --emit"`)
	case f.engine != "spark" && (f.spark.Master != "" || f.spark.Log != "" || len(f.spark.Args)+len(f.sparkConf) > 0):
		return errors.New("--master and the --spark flags need --engine spark")
	case f.planOnly && !spread && (f.target != fleet.Target{} || f.shards != 0 || f.env != nil || f.drain != drainFlags{}):
		return errors.New("the flags that describe a fleet need --emit")
	case !spread && (f.shards != 0 || f.env != nil):
		return errors.New("--shards and --env need --engine spark")
	case f.drain.spot && isStdout(output):
		return errors.New("--spot needs -o, where finished work can be kept")
	}
	return nil
}

// newFleet describes the workers of a run that is yet to be planned.
func (f *runFlags) newFleet() (workers *fleet.Fleet, err error) {
	workers = &fleet.Fleet{Dir: f.config.Output, Cores: f.config.Workers, Shards: f.fleet.shards, Env: f.fleet.env}
	if store.IsLocal(workers.Dir) {
		if workers.Dir, err = filepath.Abs(workers.Dir); err != nil {
			return nil, err
		}
		if strings.HasSuffix(f.config.Output, "/") {
			workers.Dir += "/" // which keeps a name like a format's a directory
		}
	}
	pass := func(given bool, flag string) {
		if given {
			workers.Flags = append(workers.Flags, flag)
		}
	}
	pass(f.memory != 0, "--memory="+strconv.FormatInt(int64(f.memory), 10))
	pass(f.network.connections != 0, "--connections="+strconv.Itoa(f.network.connections))
	pass(f.tmpDir != "", "--tmp-dir="+f.tmpDir)
	pass(f.fleet.drain.spot, "--spot")
	pass(f.fleet.drain.grace.given, "--grace="+f.fleet.drain.grace.String())
	return workers, usage(workers.Check())
}
