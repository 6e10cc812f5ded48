package cmd

import (
	"context"
	"fmt"
	"time"

	"github.com/warcmill/warcmill/internal/commoncrawl"
	"github.com/warcmill/warcmill/internal/console"
	"github.com/warcmill/warcmill/internal/engine"
	"github.com/warcmill/warcmill/internal/filter"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/page"
)

func (a *app) runJob(ctx context.Context, job *engine.Instance, flags *runFlags, args []string) error {
	config, err := flags.engineConfig(ctx, a)
	if err != nil {
		return err
	}
	damage := damageLog{console: a.console}
	config.OnDamage = damage.name
	config.OnFailure = func(err error) { a.console.Notice(oneLine(err)) }
	output := &countingWriter{w: config.Stdout}
	if config.Stdout != nil {
		config.Stdout = output
	}
	run, err := flags.prepare(ctx, job, config)
	if err != nil {
		return err
	}
	inputs, err := a.jobInputs(ctx, job, run, flags, config.Filter, args)
	if err != nil {
		return err
	}
	if flags.dryRun && inputs.Selection != nil {
		return a.dryRunRecords(inputs.Selection)
	} else if flags.dryRun {
		return a.dryRun(ctx, run.Opener(), inputs)
	}
	if flags.fleet.planOnly {
		return a.plan(ctx, run, inputs, flags)
	}
	started := time.Now()
	result, err := a.runOnEngine(ctx, run, inputs, flags)
	if err != nil {
		return withKeptWork(err, &result, config.Output)
	}
	for _, d := range result.Damage {
		damage.name(d)
	}
	if !flags.quiet || result.Counters.Damaged > 0 {
		a.summarize(&result, time.Since(started), config.Output)
	}
	if flags.selection.Sample != "" {
		a.project(&result, inputs.Unsampled, output.n, run.Progress.Snapshot().Stages > 1)
	}
	if result.Counters.Damaged > 0 {
		return errDamaged
	}
	return nil
}

// jobInputs returns whole files, or the records that a query selects.
func (a *app) jobInputs(ctx context.Context, job *engine.Instance, run *engine.Run, flags *runFlags, filters filter.Spec, args []string) (input.Set, error) {
	if flags.records.isSet() {
		return flags.selectedInputs(ctx, a, run, filters, args)
	}
	if s := &flags.selection; s.Crawl != "" && len(filters.Domains) > 0 && s.Segments+s.Sample == "" && s.MaxFiles == 0 && !flags.quiet {
		a.console.Notice("--domain reads every file of the crawl; add --via zipnum to read only those domains' records, through the index")
	}
	if s := &flags.selection; s.Crawl != "" && s.Kind == "" {
		var cost string
		if s.Kind, cost = defaultKind(job, run); cost != "" && !flags.quiet {
			a.console.Notice(cost)
		}
	}
	return flags.selection.inputs(ctx, run.Opener(), args)
}

// defaultKind returns the smallest kind that serves the job, and what reading
// that in place of WARC costs.
func defaultKind(job *engine.Instance, run *engine.Run) (kind, cost string) {
	const wholePages = "; --kind warc reads whole pages"
	switch need, records := run.Need(); {
	case job.CrawlKind != "":
		return job.CrawlKind, "reading " + job.CrawlKind + " files"
	case records:
	case need&page.Text != 0 && page.WET.Serves(need):
		return string(commoncrawl.WET), "reading WET files, which hold only the text of HTML pages, as Common Crawl extracted it" + wholePages
	case page.WAT.Serves(need):
		return string(commoncrawl.WAT), "reading WAT files, which hold headers and links, and cut anchor text at 128 characters" + wholePages
	}
	return string(commoncrawl.WARC), "reading WARC files"
}

func progressOf(s engine.Snapshot) console.Progress {
	detail := fmt.Sprintf("%d/%d tasks", s.TasksDone, s.Tasks)
	switch {
	case s.Stages == 0:
		return console.Progress{}
	case s.Stage == 0:
		return console.Progress{Activity: "reading", Done: s.BytesDone, Resumed: s.BytesResumed, Total: s.BytesTotal, Bytes: true, Detail: detail}
	}
	activity := fmt.Sprintf("reducing (%d of %d)", s.Stage, s.Stages-1)
	return console.Progress{Activity: activity, Done: int64(s.TasksDone), Resumed: int64(s.TasksResumed), Total: int64(s.Tasks), Detail: detail}
}
