package cmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/warcmill/warcmill/internal/console"
	"github.com/warcmill/warcmill/internal/crawl"
	"github.com/warcmill/warcmill/internal/crawl/frontier"
	"github.com/warcmill/warcmill/internal/crawl/record"
)

const seedHelp = `Each argument is an http(s):// URL, a file that lists URLs (text, CSV or JSON
lines; local or s3://), or - for such a list on standard input.`

func (a *app) crawlCommand() *cobra.Command {
	f := crawlerFlags{Config: crawl.Defaults()}
	c := &cobra.Command{
		Use:   "crawl SEEDS... -o DIR --contact ADDRESS",
		Short: "Crawl sites politely into WARC files",
		Long: `Crawl sites into WARC files with a CDXJ index, obeying robots.txt.

` + seedHelp + `

Stop it at any moment, and repeat the command to go on. "warcmill status DIR"
shows where it stands.`,
		Example: examples(`warcmill crawl https://example.com/ -o site --contact me@example.com
warcmill crawl seeds.csv -o shops --scope domain --max-domain-pages 200 --contact me@example.com
warcmill crawl https://example.com/ -o june --previous may --contact me@example.com`),
		RunE: action(func(ctx context.Context, args []string) error { return a.crawl(ctx, &f, args) }),
	}
	addFlags(c, flagGroup{"Output", func(flags *pflag.FlagSet) {
		f.registerOutput(flags)
		flags.StringVar(&f.Previous, "previous", "", "write revisit records for pages that are unchanged since the crawl in `DIR`")
	}}, flagGroup{"Scope", f.registerScope}, flagGroup{"Politeness", f.registerManners}, flagGroup{"Limits", f.registerLimits})
	return c
}

func (a *app) crawl(ctx context.Context, f *crawlerFlags, args []string) error {
	opener, err := new(networkFlags).opener(a, "")
	if err != nil {
		return err
	}
	cfg, err := f.config(ctx, a, opener)
	if err != nil {
		return err
	}
	if err := crawl.CheckSeeds(ctx, opener, args); err != nil {
		return usage(err)
	}
	c, err := openCrawl(ctx, cfg)
	if err != nil {
		return err
	}
	defer c.Close()
	started, stop := time.Now(), a.trackCrawl(c, f.quiet, "queueing")
	for seed, unread := range crawl.Seeds(ctx, opener, args) {
		if err = usage(unread); err == nil {
			err = c.Seed(seed.Canonical)
		}
		if err != nil {
			break
		}
	}
	if stop(); err != nil {
		return err
	}
	err = a.runCrawl(ctx, c, f.quiet)
	if err := cmp.Or(err, c.Dir.Finish(err == nil)); err != nil {
		return err
	}
	if err := c.Upload(ctx); err != nil {
		return err
	}
	return a.sumUpCrawl(c, f, time.Since(started))
}

func openCrawl(ctx context.Context, cfg crawl.Config) (*crawl.Crawler, error) {
	collectSooner(40)
	c, err := crawl.Open(ctx, cfg)
	if errors.Is(err, record.ErrMismatch) || errors.Is(err, record.ErrNewer) {
		err = usage(err)
	}
	return c, err
}

func (a *app) runCrawl(ctx context.Context, c *crawl.Crawler, quiet bool) error {
	defer a.trackCrawl(c, quiet, "crawling")()
	return c.Run(ctx)
}

func (a *app) trackCrawl(c *crawl.Crawler, quiet bool, activity string) (stop func()) {
	if quiet {
		return func() {}
	}
	done := func(s *crawl.Status) int64 {
		if activity == "queueing" {
			return s.URLs.Sum()
		}
		return s.URLs.Sum() - s.URLs[frontier.Queued]
	}
	before := c.Status(crawl.Question{})
	// The total is left out, since it grows with every page.
	return a.console.Track(func() console.Progress {
		s := c.Status(crawl.Question{})
		return console.Progress{Activity: activity, Done: done(&s), Resumed: done(&before), Detail: describeURLs(s.URLs) + ", " + console.Bytes(s.Bytes)}
	})
}

func (a *app) sumUpCrawl(c *crawl.Crawler, f *crawlerFlags, took time.Duration) error {
	s := c.Status(crawl.Question{})
	if !f.quiet {
		a.console.Line(fmt.Sprintf("%s; %s in %s", describeURLs(s.URLs), console.Count(s.Requests, "request"), console.Duration(took.Seconds())))
		for _, line := range describeFiles(&s) {
			a.console.Line(line)
		}
		if s.URLs[frontier.Queued] > 0 {
			a.console.Line("stopped at the time limit or a page budget; repeat the command, with a larger budget, to go on")
		}
	}
	if s.URLs[frontier.Failed] > 0 && s.URLs[frontier.Failed] == s.URLs.Sum() {
		e := c.FirstEntry()
		return fmt.Errorf("nothing was fetched; %s: %s (--retry-failed tries again)", e.URL, e.Reason)
	}
	return nil
}
