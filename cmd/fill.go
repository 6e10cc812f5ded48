package cmd

import (
	"context"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/command/fill"
	"github.com/warcmill/warcmill/internal/crawl"
	"github.com/warcmill/warcmill/internal/crawl/frontier"
	"github.com/warcmill/warcmill/internal/input"
)

func (a *app) fillCommand() *cobra.Command {
	f := newCrawlerFlags()
	var options fill.Options
	var c *cobra.Command
	c = &cobra.Command{
		Use:   "fill URLS... -o DIR --contact ADDRESS",
		Short: "Take a list of URLs from an archive, and crawl what it lacks",
		Long: `Copy the good captures of a list of URLs from an archive, and crawl the URLs
that are missing, too old, truncated or an error there.

` + seedHelp + `

DIR/urls.jsonl gives each URL's outcome (archived, fetched, robots-denied, failed
or lookup-failed) and where its record is. Repeat the command to resume.

With --sites, each URL stands for a company's site, of which the home, contact,
imprint and about pages are taken.`,
		Example: examples(`warcmill fill urls.csv --crawl last:3 --dry-run
warcmill fill urls.csv --crawl last:3 --max-age 180d -o pages --contact me@example.com
warcmill run contacts pages
warcmill fill companies.csv --sites --crawl last:3 --max-age 1y -o sites --contact me@example.com`),
		RunE: a.action(&f.common.commonFlags, func(ctx context.Context, env *input.Env, args []string) error {
			if f.common.wantsRows() && !f.common.dryRun {
				return account.Usagef("--format and --fields are for --dry-run; DIR/urls.jsonl is always JSON lines")
			}
			if c.Flags().Changed("site-pages") && !options.Sites {
				return account.Usagef("{site-pages} needs {sites}")
			}
			if onSpark, err := f.leavesMachine(); err != nil {
				return err
			} else if onSpark {
				return a.crawlOnSpark(ctx, env, f, args, f.completed(options))
			}
			return a.fill(ctx, env, crawl.ConfigOf(f.Crawler), *f.completed(options), args)
		}),
	}
	addFlags(c, append(f.fillGroups(&options), f.onSpark())...)
	return c
}

func (f *crawlerFlags) fillGroups(options *fill.Options) []flagGroup {
	return []flagGroup{
		group("Archive", f.common.crawlToSearch, func(flags *pflag.FlagSet) {
			flags.StringArrayVar(&options.Query.Indexes, "index", nil, "search this index, a `PATH` or URL, in place of a crawl")
			flags.StringVar(&options.Query.Via, "via", "", viaHelp)
			flags.StringVar(&options.MaxAge, "max-age", "", "crawl again what was captured longer ago than `AGE`, such as 36h, 90d, 8w or 2y")
		}),
		group("Sites", func(flags *pflag.FlagSet) {
			flags.BoolVar(&options.Sites, "sites", false, "take the home, contact, imprint and about pages of each listed site")
			flags.IntVar(&options.SitePages, "site-pages", 6, "take at most `N` pages of a site, with its home page and without redirects")
		}),
		group("Output", f.registerOutput, f.common.dry("print what the index has of each URL; copy and crawl nothing"), f.common.format),
		further("Network", f.common.network),
		further("Lists", f.common.lists),
		further("Politeness", f.registerPoliteness),
		further("Limits", f.registerLimits),
		further("Requests", f.registerRequests),
	}
}

// completed adds what the common flags say.
func (f *crawlerFlags) completed(options fill.Options) *fill.Options {
	options.Query.Crawl = f.common.chosen.Crawl
	options.DryRun = f.common.dryRun
	options.Target = f.common.target
	return &options
}

func describeFill(tally *fill.Tally) string {
	return fmt.Sprintf("%s: %s; the archive covers %.1f%%", account.Count(tally.Sum(), "URL"),
		tally.Describe(fill.Name), 100*float64(tally.Counts[frontier.Archived])/float64(tally.Sum()))
}

func (a *app) fill(ctx context.Context, env *input.Env, cfg crawl.Config, options fill.Options, urls []string) error {
	a.collectSooner(crawlHeapGrowth)
	tally, err := fill.Run(ctx, env, cfg, options, urls)
	if err != nil {
		return err
	}
	if options.Sites {
		summarizeSites(env, tally.Sites)
	}
	env.Inform(describeFill(&tally))
	if tally.Crawl != nil {
		for _, line := range tally.Crawl.DescribeStored() {
			env.Inform(line)
		}
		tally.Crawl.WarnOfNoPage(env.Observer)
	}
	if tally.Untried > 0 {
		env.Inform(fmt.Sprintf("the time limit or a page budget left %s untried; repeat the command to go on", account.Count(tally.Untried, "URL")))
	}
	if n := tally.Counts[frontier.LookupFailed]; n > 0 {
		return fmt.Errorf("the lookup of %s failed; repeat the command to try again: %s", account.Count(n, "URL"), tally.LookupFailure)
	}
	return nil
}

func summarizeSites(env *input.Env, sites fill.SiteTally) {
	env.Inform(fmt.Sprintf("%s, %s with a contact or imprint page", account.Count(sites.Count, "site"), humanize.Comma(sites.WithContactPage)))
	warnOfSkipped(env, sites.Empty, "an empty cell")
	warnOfSkipped(env, sites.Bad, "a bad address")
	if sites.Incomplete > 0 {
		env.Inform(fmt.Sprintf("%s may have more pages to take; repeat the command to go on", account.Count(sites.Incomplete, "site")))
	}
}

func warnOfSkipped(env *input.Env, rows fill.SkippedRows, fault string) {
	if rows.Count == 0 {
		return
	}
	names := strings.Join(rows.First, ", ")
	if rows.Count > int64(len(rows.First)) {
		names += ", …"
	}
	env.Warn(fmt.Errorf("skipped %s with %s: %s", account.Count(rows.Count, "row"), fault, names))
}
