package cmd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/command/fill"
	"github.com/warcmill/warcmill/internal/crawl"
	"github.com/warcmill/warcmill/internal/crawl/crawldir"
	"github.com/warcmill/warcmill/internal/crawl/frontier"
	"github.com/warcmill/warcmill/internal/crawl/sharded"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/run/fleet"
	"github.com/warcmill/warcmill/internal/run/rundir"
)

func (a *app) workOnCrawl(ctx context.Context, env *input.Env, dirs []string, f *workFlags, round int, shard rundir.Shard) error {
	if len(dirs) > 1 {
		return account.Usagef("--phase crawl takes one DIR")
	}
	a.collectSooner(crawlHeapGrowth)
	started := time.Now()
	// The directory stays out of the request budget, which is for a fill's archive.
	options := env.Options
	options.Rate = 0
	unlimited, err := input.NewEnv(options)
	if err != nil {
		return err
	}
	worker := sharded.NewWorker(unlimited, dirs[0], round, shard)
	worker.LookUp = func(ctx context.Context, plan *sharded.Plan, dir *crawldir.Dir, partition *crawl.Partition) error {
		return fill.LookUp(ctx, env, shard.Count, plan, dir, partition)
	}
	worked, err := fleet.Draining(ctx, &a.stopper, env, f.fleet.drain, worker, worker.Work)
	if err != nil {
		return err
	}
	env.Inform(fmt.Sprintf("round %d, shard %s: %s ended, %d of them earlier and %d with nothing to do; %s%s", round, shard,
		account.Count(int64(worked.Partitions), "partition"), worked.Earlier, worked.Idle, account.Count(worked.Requests, "request"), since(started)))
	return nil
}

func (a *app) finishCrawl(ctx context.Context, env *input.Env, dir sharded.Dir) error {
	var tally fill.Tally
	status, err := dir.Finish(ctx, func(w io.Writer, view *crawldir.Dir, list []crawl.Seed) (err error) {
		tally, err = fill.WriteOutcomes(w, view, list)
		return err
	})
	if err != nil {
		return err
	}
	if status.Command == "fill" {
		env.Inform(describeFill(&tally))
	}
	if err := summarizeRounds(env, &status); err != nil || tally.Counts[frontier.LookupFailed] == 0 {
		return err
	}
	return fmt.Errorf("the lookup of %s failed, and a further round tries again: %s", account.Count(tally.Counts[frontier.LookupFailed], "URL"), tally.LookupFailure)
}

// summarizeRounds is for a crawl that is finished.
func summarizeRounds(env *input.Env, s *crawl.Status) error {
	env.Inform(s.URLs.String())
	for _, line := range s.DescribeStored() {
		env.Inform(line)
	}
	queued := account.Count(s.URLs[frontier.Queued], "URL")
	switch {
	case !s.Rounds.IsIdle:
		env.Warn(fmt.Errorf("still queued: %s, and %s on the way to another partition; plan again with --rounds above %d to go on",
			queued, account.Count(s.Rounds.Undelivered, "link"), s.Rounds.Planned))
	case s.URLs[frontier.Queued] > 0:
		env.Inform("still queued: " + queued + ", for want of a page budget; plan again with a larger one and more --rounds to go on")
	}
	if s.Command == "crawl" && s.URLs[frontier.Failed] == s.URLs.Sum() {
		return errors.New(`nothing was fetched; "status --urls" has the reasons, and a plan with --retry-failed and more --rounds tries again`)
	}
	s.WarnOfNoPage(env.Observer)
	return nil
}
