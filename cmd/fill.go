package cmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/warcmill/warcmill/internal/console"
	"github.com/warcmill/warcmill/internal/crawl"
	"github.com/warcmill/warcmill/internal/crawl/fill"
	"github.com/warcmill/warcmill/internal/crawl/frontier"
	"github.com/warcmill/warcmill/internal/crawl/record"
	"github.com/warcmill/warcmill/internal/crawl/scope"
	"github.com/warcmill/warcmill/internal/fetch"
	"github.com/warcmill/warcmill/internal/lookup"
	"github.com/warcmill/warcmill/internal/table"
)

type fillFlags struct {
	crawlerFlags
	query   lookup.Query
	network networkFlags
	format  formatFlags
	maxAge  string
	dryRun  bool
}

func (a *app) fillCommand() *cobra.Command {
	f := fillFlags{crawlerFlags: crawlerFlags{Config: crawl.Defaults()}}
	c := &cobra.Command{
		Use:   "fill URLS... -o DIR --contact ADDRESS",
		Short: "Take a list of URLs from an archive, and crawl what it lacks",
		Long: `Copy the good captures of a list of URLs from an archive, and crawl the URLs
that are missing, too old, truncated or an error there.

` + seedHelp + `

DIR/urls.jsonl gives each URL's outcome (archived, fetched, robots-denied, failed
or lookup-failed) and where its record is. Repeat the command to resume.`,
		Example: examples(`warcmill fill urls.csv --crawl last:3 --dry-run
warcmill fill urls.csv --crawl last:3 --max-age 180d -o pages --contact me@example.com
warcmill run contacts pages`),
		RunE: action(func(ctx context.Context, args []string) error { return a.fill(ctx, &f, args) }),
	}
	addFlags(c, flagGroup{"Archive", func(flags *pflag.FlagSet) {
		registerCrawlToSearch(flags, &f.query)
		flags.StringArrayVar(&f.query.Indexes, "index", nil, "search this index, a `PATH` or URL, in place of a crawl")
		flags.StringVar(&f.query.Via, "via", "", "the `SOURCE` to ask: zipnum, server or columnar (default: a suitable one, with a fallback)")
		flags.StringVar(&f.maxAge, "max-age", "", "crawl again what was captured longer ago than `AGE`, such as 36h, 90d, 8w or 2y")
		f.network.register(flags)
	}}, flagGroup{"Output", func(flags *pflag.FlagSet) {
		f.registerOutput(flags)
		flags.BoolVar(&f.dryRun, "dry-run", false, "print what the index has of each URL; copy and crawl nothing")
		f.format.register(flags)
	}}, flagGroup{"Politeness", f.registerManners}, flagGroup{"Limits", f.registerLimits})
	return c
}

// parseAge takes days, weeks and years beside Go's units.
func parseAge(text string) (time.Duration, error) {
	if text == "" {
		return 0, nil
	}
	age, err := time.ParseDuration(text)
	if days := map[byte]float64{'d': 1, 'w': 7, 'y': 365}[text[len(text)-1]]; days > 0 {
		var n float64
		n, err = strconv.ParseFloat(text[:len(text)-1], 64)
		age = time.Duration(min(n*days, 100_000) * float64(24*time.Hour))
	}
	// Nobody means minutes by 6m.
	if err != nil || age < time.Hour {
		return 0, fmt.Errorf("--max-age must be an hour or more, as in 36h, 90d, 8w or 2y, not %q", text)
	}
	return age, nil
}

// plan checks the flags that are fill's own, and fixes those that decide outcomes.
func (f *fillFlags) plan() (maxAge time.Duration, err error) {
	archive := "--crawl " + cmp.Or(f.query.Crawl, "latest")
	if len(f.query.Indexes) > 0 {
		archive = "--index " + strings.Join(f.query.Indexes, " --index ")
	}
	if f.maxAge != "" {
		archive += " --max-age " + f.maxAge
	}
	f.Plan = record.Plan{Command: "fill", Scope: scope.Spec{Scope: scope.Any}, Archive: archive}
	if f.format.format != "" && !f.dryRun {
		return 0, errors.New("--format is for --dry-run; DIR/urls.jsonl is always JSON lines")
	}
	q := f.query
	q.Patterns = []string{"example.com"} // the list is checked as it is read
	if err := q.Validate(); err != nil {
		return 0, err
	}
	return parseAge(f.maxAge)
}

func (a *app) fill(ctx context.Context, f *fillFlags, args []string) error {
	maxAge, err := f.plan()
	if err != nil {
		return usage(err)
	}
	opener, err := f.network.opener(a, "")
	if err != nil {
		return err
	}
	filler := &fill.Filler{Finder: f.network.finder(a, opener, f.quiet), Query: f.query, MaxAge: maxAge, DryRun: f.dryRun}
	filler.Fetcher = fetch.Fetcher{Store: opener.Store, Connections: f.network.connections}
	var cfg crawl.Config
	if f.dryRun {
		_, _, err = f.format.forStdout(a)
	} else {
		cfg, err = f.config(ctx, a, opener)
	}
	if err = cmp.Or(err, usage(crawl.CheckSeeds(ctx, opener, args))); err != nil {
		return err
	}
	list, err := fill.ReadList(crawl.Seeds(ctx, opener, args))
	if err != nil {
		return usage(err)
	}
	var tally fill.Tally
	if f.dryRun {
		tally, err = a.surveyList(ctx, f, filler, list)
	} else {
		tally, err = a.fillList(ctx, f, cfg, filler, list)
	}
	if err != nil {
		return err
	}
	return a.sumUpFill(f, tally)
}

func (a *app) resolveList(ctx context.Context, f *fillFlags, filler *fill.Filler, list fill.List) error {
	if !f.quiet {
		defer a.console.Track(func() console.Progress {
			return console.Progress{Activity: "looking up", Done: filler.Done.Load(), Detail: console.Count(int64(len(list.Given)), "URL")}
		})()
	}
	return filler.Resolve(ctx, list.Canonical)
}

func (a *app) fillList(ctx context.Context, f *fillFlags, cfg crawl.Config, filler *fill.Filler, list fill.List) (tally fill.Tally, err error) {
	c, err := openCrawl(ctx, cfg)
	if err != nil {
		return tally, err
	}
	defer c.Close()
	filler.Dir = c.Dir
	if err = a.resolveList(ctx, f, filler, list); err == nil {
		err = a.runCrawl(ctx, c, f.quiet)
	}
	// The files have their names before the list that points to them.
	if err = cmp.Or(err, c.Dir.Finish(err == nil)); err == nil {
		tally, err = filler.Publish(list)
	}
	if err != nil {
		return tally, err
	}
	return tally, c.Upload(ctx, record.OutcomeFile)
}

// surveyList is a dry run, whose state is thrown away.
func (a *app) surveyList(ctx context.Context, f *fillFlags, filler *fill.Filler, list fill.List) (tally fill.Tally, err error) {
	tmp, err := os.MkdirTemp("", "warcmill-fill-")
	if err != nil {
		return tally, err
	}
	defer os.RemoveAll(tmp)
	if filler.Dir, err = record.Open(tmp, f.Plan, record.Options{FileSize: f.FileSize}); err != nil {
		return tally, err
	}
	defer filler.Dir.Close()
	if err := a.resolveList(ctx, f, filler, list); err != nil {
		return tally, err
	}
	err = f.format.print(a, fill.Columns, func(w table.Writer) (err error) {
		tally, err = filler.Report(list, w)
		return err
	})
	return tally, err
}

func (a *app) sumUpFill(f *fillFlags, tally fill.Tally) error {
	if !f.quiet {
		a.console.Line(fmt.Sprintf("%s: %s; the archive covers %.1f%%", console.Count(tally.Sum(), "URL"),
			describeStates(tally.Counts, fill.Name), 100*float64(tally.Counts[frontier.Archived])/float64(tally.Sum())))
		if tally.Untried > 0 {
			a.console.Line(fmt.Sprintf("the time limit or a page budget left %s untried; repeat the command to go on", console.Count(tally.Untried, "URL")))
		}
	}
	if n := tally.Counts[frontier.LookupFailed]; n > 0 {
		return fmt.Errorf("the lookup of %s failed; repeat the command to try again: %s", console.Count(n, "URL"), tally.LookupFailure)
	}
	return nil
}
