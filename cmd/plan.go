package cmd

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/run/engine"
	"github.com/warcmill/warcmill/internal/run/fleet"
)

func (a *app) planCommand() *cobra.Command {
	plan := &cobra.Command{
		Use:   "plan JOB [INPUT...] -o DIR",
		Short: "Plan a run or a crawl for many machines",
		Long: `Fix a run's job, options, inputs and tasks in DIR, for "work" to carry out.

It takes the flags of "run". With --emit it also prints a shell script that submits
the phases to a scheduler; --workers (default: 4) and --memory then size a shard.
Planning the same run again keeps all work that is done.

In place of JOB, crawl and fill plan one crawl for many machines.`,
		Example: examples(`warcmill plan anchors crawl/ -o anchors --emit slurm | sh
warcmill plan anchors --crawl latest --data-url s3://commoncrawl -o s3://mine/anchors \
  --emit batch --image IMAGE --queue spot --role ARN --spot >submit.sh
warcmill plan anchors --help`),
	}
	// A program's own job of such a name was there first.
	crawls := slices.DeleteFunc([]*cobra.Command{a.planCrawlCommand(), a.planFillCommand()}, func(c *cobra.Command) bool { return a.findJob(c.Name()) != nil })
	addCommands(plan, `"warcmill plan JOB --help all" describes the flags.`, a.jobCommands(planKind), commandGroup{"Crawls", crawls})
	plan.Flags().String(jobsFlag, "", jobsHelp)
	return plan
}

func (a *app) plan(ctx context.Context, env *input.Env, runs engine.Group, f *runFlags) error {
	files := filesOf(runs)
	workers, err := f.newFleet(outputsOf(runs)...)
	if err != nil {
		return err
	}
	target := &f.fleet.target
	if target.Scheduler != "" {
		if err := target.Prepare(workers, f.config.Memory, f.fleet.drain, input.Names(files)); err != nil {
			return account.Usage(err)
		}
	}
	workers.Plans, err = runs.Plan(ctx)
	if err != nil {
		return err
	}
	if err := input.FirstMissing(files); err != nil && env.SkipUnreadable {
		env.Warn(fmt.Errorf("%w; it is passed over unless it is there in time", err))
	} else if err != nil {
		env.Warn(fmt.Errorf("%w; its task fails until it is there", err))
	}
	fleet.WarnOfHTTPS(env, input.Names(files))
	if !f.quiet {
		a.describePlan(workers)
		a.estimate(ctx, env, runs, workers)
	}
	return a.emit(target, workers, f.quiet)
}

// emit prints the script for a scheduler, or else the commands of the steps.
func (a *app) emit(target *fleet.Target, workers *fleet.Fleet, quiet bool) error {
	if target.Scheduler == "" {
		if !quiet {
			a.describeSteps(workers)
		}
		return nil
	}
	text, err := target.Emit(workers)
	if err == nil {
		_, err = io.WriteString(a.stdout, text)
	}
	return err
}

func (a *app) describePlan(workers *fleet.Fleet) {
	for _, plan := range workers.Plans {
		var stages []string
		for stage, tasks := range plan.Tasks {
			stages = append(stages, engine.StageName(stage)+" "+account.Count(int64(tasks), "task"))
		}
		a.console.Line(fmt.Sprintf("%s over %s: %s", plan.Job, account.Count(plan.CountFiles(), "file"), strings.Join(stages, ", ")))
	}
}

func (a *app) estimate(ctx context.Context, env *input.Env, runs engine.Group, workers *fleet.Fleet) {
	size := sizeOf(ctx, env, filesOf(runs))
	var ofInput, reads, writes int64
	for _, read := range runs.Reads() {
		if selection := read[0].Inputs.Selection; selection != nil {
			ofInput += selection.Requests()
		} else {
			ofInput += int64(len(read[0].Inputs.Files))
		}
	}
	for _, plan := range workers.Plans {
		r, w := fleet.StoreRequests(plan)
		reads, writes = reads+r, writes+w
	}
	a.console.Line("input: " + size.text)
	if size.bytes > 0 {
		a.console.Line("CPU: " + fleet.DescribeCPU(size.bytes) + "; run --sample measures yours")
	}
	a.console.Line(fmt.Sprintf("requests: %s for input, and up to %s and %s in the run directory",
		humanize.Comma(ofInput), account.Count(reads, "read"), account.Count(writes, "write")))
}

func (a *app) describeSteps(workers *fleet.Fleet) {
	a.console.Line("run these in order, on any machines:")
	for _, step := range workers.Steps() {
		command := "  warcmill " + fleet.Quote(step.Args...)
		if step.Tasks > 1 {
			command += " --shard I/N"
		}
		a.console.Line(command)
	}
}
