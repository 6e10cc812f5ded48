package cmd

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/spf13/pflag"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/run/engine"
	"github.com/warcmill/warcmill/internal/run/fleet"
	"github.com/warcmill/warcmill/internal/run/fleet/spark"
	"github.com/warcmill/warcmill/internal/store"
)

// runFlags are those of every command that runs a job.
type runFlags struct {
	commonFlags
	fleet   fleetFlags
	profile profileFlags
	config  engine.Config
}

func (f *runFlags) groups() []flagGroup {
	return []flagGroup{
		further("Output", f.result, f.strict(strictHelp), f.skipUnreadable, f.overwrite("remove what an earlier run wrote to -o, and start afresh"), f.quietly(quietRunHelp)),
		further("Filters", f.filters),
		further("Common Crawl", f.crawlFiles, f.dry("print the files or records and their size, and read none")),
		further("Single records", f.query, f.locations),
		further("Network", f.network),
		further("Resources", f.workers, f.memory, f.partitions, f.tmpDir),
	}
}

// result has the flags that shape a job's output. Each of several jobs may have its own.
func (f *runFlags) result(flags *pflag.FlagSet) {
	f.output("a run directory, or one file if the `PATH` ends like a format (default: standard output)")(flags)
	f.format(flags)
	flags.IntVar(&f.config.Top, "top", 0, "only the `N` largest rows")
	flags.Int64Var(&f.chosen.Limit, "limit", 0, "only the first `N` rows, for a quick look; with a query or --locations, the first N captures")
	flags.StringVar(&f.config.TextColumn, "text-column", "", "where the input is rows, the `NAME` of the column with the text (default: text)")
	flags.BoolVar(&f.config.Append, "append", false, "keep the map output in -o, and read only what is new when repeated with further inputs")
}

func (f *runFlags) partitions(flags *pflag.FlagSet) {
	flags.IntVar(&f.config.Partitions, "partitions", 0, "reduce in `N` parts (default: one per 8 files, up to 1000)")
}

func (f *runFlags) memory(flags *pflag.FlagSet) {
	flags.Var((*byteSize)(&f.config.Memory), "memory", "sort within this `SIZE`, and on disk beyond it (default: 256MiB per worker, at least 1GiB)")
}

// A jobCommandKind is what a command does with a job: run it or plan it.
type jobCommandKind struct {
	// fleetFlags is nil for a command that runs its job on this machine only.
	fleetFlags func(*fleetFlags, *pflag.FlagSet)
	checkFleet func(*fleetFlags) error
	do         func(a *app, ctx context.Context, env *input.Env, runs engine.Group, f *runFlags) error
}

var (
	runKind  = jobCommandKind{(*fleetFlags).registerEngine, (*fleetFlags).checkEngine, (*app).run}
	planKind = jobCommandKind{(*fleetFlags).registerEmit, (*fleetFlags).checkEmit, (*app).plan}
)

// flags returns all but a job's own.
func (k jobCommandKind) flags(f *runFlags) []flagGroup {
	groups := f.groups()
	if k.fleetFlags != nil {
		groups = append(groups, further("Fleet", func(flags *pflag.FlagSet) { k.fleetFlags(&f.fleet, flags) }))
	}
	return append(groups, further("Profiling", f.profile.register))
}

// member returns the run that the flags describe.
func (f *runFlags) member(job *engine.Instance, paths []string) engine.Member {
	f.choose() // A line of --jobs may have added to the filter.
	m := engine.Member{Job: job, Request: f.request, Config: f.config}
	m.Request.Paths = paths
	m.Config.Output = f.target
	m.Config.Limit = m.Request.TakeRowLimit()
	return m
}

func (a *app) startJobs(ctx context.Context, env *input.Env, kind jobCommandKind, f *runFlags, members ...engine.Member) error {
	if err := kind.checkFleet(&f.fleet); err != nil {
		return err
	}
	if f.fleet.drain.Spot && members[0].Config.Output.Name == "" {
		return account.Usagef("--spot needs -o, where finished work can be kept")
	}
	a.fitInto(f.config.Memory)
	runs, err := engine.NewGroup(ctx, env, members)
	if err != nil {
		return err
	}
	reads := runs.Reads()
	if len(reads) > 1 {
		env.Advise(describeReads(reads, &f.request))
	}
	adviseOnFlags(env, runs, members)
	for _, read := range reads {
		if f.dryRun {
			err = cmp.Or(err, a.dryRun(ctx, env, read[0].Inputs))
		} else if len(read[0].Inputs.Files) == 0 {
			env.Inform("no captures")
		}
	}
	if f.dryRun {
		return err
	}
	err = kind.do(a, ctx, env, runs, f)
	a.discarded = runs.Discarded()
	return err
}

func (a *app) run(ctx context.Context, env *input.Env, runs engine.Group, f *runFlags) error {
	started := time.Now()
	outcomes, err := a.runOnEngine(ctx, env, runs, f)
	if err != nil {
		return err
	}
	return a.conclude(ctx, runs, outcomes, func(run *engine.Run, result *engine.Result) error {
		for _, d := range result.Damage {
			env.Damage(d)
		}
		if !f.quiet || result.Lacks() {
			a.summarize(prefixOf(runs, run), result, time.Since(started), run.Output())
		}
		warnOfRevisits(env, run, result)
		if f.request.Files.Sample != "" && !result.Limited {
			a.project(result, run)
		}
		if result.Lacks() {
			return errDamaged
		}
		return nil
	})
}

func (a *app) runOnEngine(ctx context.Context, env *input.Env, runs engine.Group, f *runFlags) ([]engine.Outcome, error) {
	if f.fleet.engine != "spark" {
		return fleet.Draining(ctx, &a.stopper, env, f.fleet.drain, runs, runs.Execute)
	}
	workers, err := f.newFleet(outputsOf(runs)...)
	if err != nil {
		return nil, err
	}
	fleet.WarnOfHTTPS(env, input.Names(filesOf(runs)))
	return spark.Run(ctx, env, runs, workers, f.fleet.spark)
}

func warnOfRevisits(env *input.Env, run *engine.Run, result *engine.Result) {
	if n := result.Counters.Skipped[engine.SkippedRevisit]; n > 0 && run.Inputs.Selection == nil {
		env.Warn(fmt.Errorf("passed over %s, whose content is in earlier records; to read them, give --url '*' and an --index for these files and for the earlier ones, in place of INPUT",
			account.Count(n, "revisit")))
	}
}

func (a *app) summarize(prefix string, result *engine.Result, took time.Duration, output string) {
	lines := describeCounters(&result.Counters)
	lines[0] = prefix + lines[0] + describeEnding(result.AlreadyComplete, int64(result.Resumed), "task", took)
	if result.Limited {
		lines = append(lines, stoppedAtLimit)
	}
	if output != "" {
		lines = append(lines, "output: "+store.Redact(output))
	}
	for _, line := range lines {
		a.console.Line(line)
	}
}

// project scales a sampled run up to all files.
func (a *app) project(result *engine.Result, run *engine.Run) {
	var written int64
	for _, part := range result.Parts {
		written += part.Size
	}
	bound := "about"
	if run.Shuffles() {
		bound = "up to" // More files repeat the same keys.
	}
	files := int64(run.Inputs.Unsampled)
	scale := float64(files) / float64(result.Counters.Files)
	scaled := func(n int64) int64 { return int64(scale * float64(n)) }
	a.console.Line(fmt.Sprintf("projected for all %s: %s to read, %.2f CPU hours, %s %s in %s of output",
		account.Count(files, "file"), account.Bytes(scaled(result.Counters.Bytes)),
		scale*result.Timing.BusySeconds/3600, bound, account.Count(scaled(result.Counters.Rows), "row"), account.Bytes(scaled(written))))
}
