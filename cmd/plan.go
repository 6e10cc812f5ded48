package cmd

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/warcmill/warcmill/internal/console"
	"github.com/warcmill/warcmill/internal/engine"
	"github.com/warcmill/warcmill/internal/fleet"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/store"
)

func (a *app) planCommand() *cobra.Command {
	plan := &cobra.Command{
		Use:   "plan JOB [INPUT...] -o DIR",
		Short: "Plan a run for many machines",
		Long: `Fix a run's job, options, inputs and tasks in DIR, for "work" to carry out.

It takes the flags of "run". With --emit it also prints a shell script that submits
the phases to a scheduler; --workers (default: 4) and --memory then size a shard.
Planning the same run again keeps all work that is done.`,
		Example: examples(`warcmill plan anchors crawl/ -o anchors --emit slurm | sh
warcmill plan anchors --crawl latest --data-url s3://commoncrawl -o s3://mine/anchors \
  --emit batch --image IMAGE --queue spot --role ARN --spot >submit.sh
warcmill plan anchors --help`),
	}
	for _, job := range a.jobs {
		plan.AddCommand(a.jobCommand(job, (*fleetFlags).registerEmit))
	}
	return plan
}

func (a *app) plan(ctx context.Context, run *engine.Run, inputs input.Set, f *runFlags) error {
	workers, err := f.newFleet()
	if err != nil {
		return err
	}
	target := &f.fleet.target
	if target.Scheduler != "" {
		if err := f.completeTarget(workers, inputs); err != nil {
			return usage(err)
		}
	}
	dir, err := run.Plan(ctx, inputs)
	if err != nil {
		return err
	}
	if at := slices.IndexFunc(inputs.Files, func(f input.File) bool { return f.Err != nil }); at >= 0 {
		a.console.Notice(oneLine(inputs.Files[at].Err) + "; its task fails until it is there")
	}
	if workers.Plan = dir.Plan; !f.quiet {
		a.describePlan(workers, target.Scheduler == "")
	}
	if target.Scheduler == "" {
		return nil
	}
	text, err := target.Emit(workers)
	if err == nil {
		_, err = io.WriteString(a.stdout, text)
	}
	return err
}

// completeTarget sizes the shards, and finds what would keep them from running.
func (f *runFlags) completeTarget(workers *fleet.Fleet, inputs input.Set) (err error) {
	const defaultCores = 4
	target := &f.fleet.target
	workers.Cores = cmp.Or(workers.Cores, defaultCores)
	// --memory is a target for sorting, and a scheduler's limit is enforced.
	target.Memory = 2 * cmp.Or(int64(f.memory), engine.DefaultMemory(workers.Cores))
	target.Grace = f.fleet.drain.grace.or(graceAfterSignal)
	if target.Program, err = os.Executable(); err != nil {
		return err
	}
	if err := target.Check(workers); err != nil || !target.InContainers() {
		return err
	}
	names := append([]string{f.config.Output}, inputs.Names()...)
	if at := slices.IndexFunc(names, store.IsLocal); at >= 0 {
		return fmt.Errorf("containers cannot reach the local path %q; with --emit %s, -o is in S3 and inputs are URLs", names[at], target.Scheduler)
	}
	return nil
}

func (a *app) describePlan(workers *fleet.Fleet, withCommands bool) {
	var stages []string
	for stage, tasks := range workers.Plan.Tasks {
		stages = append(stages, engine.StageName(stage)+" "+console.Count(int64(tasks), "task"))
	}
	a.console.Line(fmt.Sprintf("%s over %s: %s", workers.Plan.Job, console.Count(int64(len(workers.Plan.Inputs)), "file"), strings.Join(stages, ", ")))
	if !withCommands {
		return
	}
	a.console.Line("run these in order, on any machines:")
	for _, step := range workers.Steps() {
		command := "  warcmill " + fleet.Quote(step.Args...)
		if step.Tasks > 1 {
			command += " --shard I/N"
		}
		a.console.Line(command)
	}
}
