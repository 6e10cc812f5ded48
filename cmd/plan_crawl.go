package cmd

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/command/fill"
	"github.com/warcmill/warcmill/internal/crawl"
	"github.com/warcmill/warcmill/internal/crawl/sharded"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/run/fleet"
	"github.com/warcmill/warcmill/internal/run/fleet/spark"
	"github.com/warcmill/warcmill/internal/store"
)

const roundsHelp = `Registered domains are divided among a fixed number of partitions. In each round, a
partition takes the links that others have sent it, and crawls until it is idle or
--time-limit (1h) is up. "work" does the rounds, and --emit prints a script that
submits them. DIR is in S3, or on a disk that all machines share.

Plan again with more --rounds to go on, with other seeds and rules if you like.`

// oneMachineFlags are refused in a plan, with their reason.
var oneMachineFlags = []string{"refresh", "follow", "previous", "per-address", "upload", "missing-files", "metrics", "log", "cookies", "sites", "site-pages", "dry-run", "format", "fields", "raw-cells"}

func (f *crawlerFlags) registerRounds(flags *pflag.FlagSet) {
	flags.IntVar(&f.rounds.Partitions, "partitions", 0, "divide the domains among `N` partitions, which is the most machines at once")
	flags.IntVar(&f.rounds.Rounds, "rounds", 0, "crawl in `N` rounds in all; a link to another partition takes one (default: 10)")
	flags.DurationVar(&f.rounds.Checkpoint, "checkpoint", 0, "commit after this `TIME`, which a lost machine costs at most (default: 5m)")
	flags.DurationVar(&f.rounds.Lease, "lease", 0, "take over a partition whose owner is silent for this `TIME` (default: 1m)")
	f.common.workers(flags)
	f.common.tmpDir(flags)
}

// onSpark is the group of flags with which crawl and fill leave this machine.
func (f *crawlerFlags) onSpark() flagGroup {
	return further("On many machines", f.registerRounds, f.common.fleet.registerEngine)
}

// leavesMachine reports whether crawl or fill is to run on Spark.
func (f *crawlerFlags) leavesMachine() (bool, error) {
	r, common := &f.rounds, &f.common
	if err := common.fleet.checkEngine(); err != nil || common.fleet.engine == "spark" {
		return err == nil, err
	}
	if r.Partitions != 0 || r.Rounds != 0 || r.Lease != 0 || r.Checkpoint != 0 || common.env.Workers != 0 || common.fleet.drain != (fleet.Drain{}) {
		return false, account.Usagef(`the flags for many machines need --engine spark, or "plan" before the command`)
	}
	return false, nil
}

func (a *app) planCrawlCommand() *cobra.Command {
	f := newCrawlerFlags()
	c := &cobra.Command{
		Use:   "crawl SEEDS... -o DIR --partitions N --contact ADDRESS",
		Short: "Plan one crawl for many machines",
		Long:  "Plan one crawl for many machines.\n\n" + roundsHelp + "\n\n" + seedHelp,
		Example: examples(`warcmill plan crawl seeds.txt -o s3://mine/web --partitions 16 --scope any --contact me@example.com
warcmill plan crawl seeds.txt -o /shared/web --partitions 16 --rounds 20 --contact me@example.com --emit slurm | sh`),
		RunE: a.action(&f.common.commonFlags, func(ctx context.Context, env *input.Env, args []string) error {
			return a.planCrawl(ctx, env, f, args, nil)
		}),
	}
	f.addPlanFlags(c, f.crawlGroups())
	return c
}

func (a *app) planFillCommand() *cobra.Command {
	f := newCrawlerFlags()
	var options fill.Options
	c := &cobra.Command{
		Use:     "fill URLS... -o DIR --partitions N --contact ADDRESS",
		Short:   "Plan one fill for many machines",
		Long:    "Plan one fill for many machines. Each looks up its own URLs, and crawls what the\narchive lacks.\n\n" + roundsHelp + "\n\n" + seedHelp,
		Example: examples(`warcmill plan fill urls.csv --crawl last:3 --data-url s3://commoncrawl -o s3://mine/pages --partitions 16 --contact me@example.com`),
		RunE: a.action(&f.common.commonFlags, func(ctx context.Context, env *input.Env, args []string) error {
			return a.planCrawl(ctx, env, f, args, f.completed(options))
		}),
	}
	f.addPlanFlags(c, f.fillGroups(&options))
	return c
}

func (f *crawlerFlags) addPlanFlags(c *cobra.Command, groups []flagGroup) {
	addFlags(c, slices.Concat([]flagGroup{group("Partitions", f.registerRounds)}, groups, []flagGroup{further("Fleet", f.common.fleet.registerEmit)})...)
	for _, name := range oneMachineFlags {
		_ = c.Flags().MarkHidden(name) // Not every command has each.
	}
	c.Flags().Lookup("output").Usage = "the `DIR` that all machines share: an s3:// URL, or one on a shared disk"
	c.Flags().Lookup("time-limit").Usage = "end a round after this `TIME` (default: 1h)"
	c.Flags().Lookup("hosts").Usage = "have requests to `N` hosts under way at once in each partition"
}

func (a *app) planCrawl(ctx context.Context, env *input.Env, f *crawlerFlags, seeds []string, ofFill *fill.Options) error {
	if err := f.common.fleet.checkEmit(); err != nil {
		return err
	}
	workers, err := a.storeCrawlPlan(ctx, env, f, seeds, ofFill)
	if err != nil {
		return err
	}
	return a.emit(&f.common.fleet.target, workers, f.common.quiet)
}

func (a *app) crawlOnSpark(ctx context.Context, env *input.Env, f *crawlerFlags, seeds []string, ofFill *fill.Options) error {
	program, err := spark.FindSubmit()
	if err != nil {
		return err
	}
	workers, err := a.storeCrawlPlan(ctx, env, f, seeds, ofFill)
	if err != nil {
		return err
	}
	dir := sharded.At(env, f.Output)
	stopWatching := dir.Watch(ctx, env.Observer)
	err = f.common.fleet.spark.Submit(ctx, env, program, workers)
	stopWatching()
	if err != nil {
		return err
	}
	// The directory has the last word: spark-submit may not wait for its driver.
	status, err := dir.Status(ctx, crawl.StatusRequest{})
	if err != nil {
		return err
	}
	if !status.Ended {
		return fmt.Errorf(`spark-submit has returned, but the crawl is not finished; "warcmill status %s" follows it`, store.Redact(f.Output))
	}
	return cmp.Or(summarizeRounds(env, &status), status.Verdict(env.Warn))
}

// storeCrawlPlan takes nil options for a crawl that is no fill.
func (a *app) storeCrawlPlan(ctx context.Context, env *input.Env, f *crawlerFlags, seeds []string, ofFill *fill.Options) (*fleet.Fleet, error) {
	workers, err := f.common.newFleet(f.Output)
	if err != nil {
		return nil, err
	}
	request := f.rounds
	request.Config = crawl.ConfigOf(f.Crawler)
	request.Seeds = seeds
	if ofFill != nil {
		request.Fill = func(cfg *crawl.Config) (*sharded.Lookup, error) { return fill.Plan(ctx, env, cfg, *ofFill) }
	}
	request.Check = func(plan *sharded.Plan) error {
		if target := &f.common.fleet.target; target.Scheduler != "" {
			return account.Usage(target.Prepare(workers, 0, f.common.fleet.drain, plan.Lookup.Places()))
		}
		return nil
	}
	plan, firstRound, err := sharded.At(env, f.Output).Plan(ctx, env, request)
	if err != nil {
		return nil, err
	}
	workers.Crawl = &fleet.Crawl{
		Command: plan.Command, ID: plan.ID(), Partitions: plan.Partitions,
		FirstRound: firstRound, Rounds: plan.Rounds, RoundTime: plan.Settings.TimeLimit,
	}
	fleet.WarnOfHTTPS(env, plan.Lookup.Places())
	describeCrawlPlan(env, plan, workers.Crawl)
	return workers, nil
}

func describeCrawlPlan(env *input.Env, plan *sharded.Plan, c *fleet.Crawl) {
	env.Inform(fmt.Sprintf("%s of %s in %s: %s of up to %s, %d of them done", plan.Command, account.Count(plan.SeedCount(), "URL"),
		account.Count(int64(c.Partitions), "partition"), account.Count(int64(c.Rounds), "round"), c.RoundTime, c.FirstRound-1))
	switch most := plan.Settings.MaxPages; {
	case plan.Lookup != nil:
		env.Inform("if the archive has none of them: " + fleet.DescribePages(plan.SeedCount()))
	case most > 0:
		env.Inform("with all of --max-pages: " + fleet.DescribePages(most))
	default:
		env.Inform("for each million pages: " + fleet.DescribePages(1e6))
	}
	reads, writes := c.StoreRequests(plan.Lease, plan.Checkpoint)
	env.Inform(fmt.Sprintf("for each full round: up to %s and %s in the directory", account.Count(reads, "read"), account.Count(writes, "write")))
}
