package cmd

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/warcmill/warcmill/internal/input"
)

const seedHelp = `Each argument is a URL or a site's name, a file that lists them (text, CSV or
JSON lines; local or s3://), or - for such a list on standard input.`

func (a *app) crawlCommand() *cobra.Command {
	f := newCrawlerFlags()
	c := &cobra.Command{
		Use:   "crawl SEEDS... -o DIR --contact ADDRESS",
		Short: "Crawl sites politely into WARC files",
		Long: `Crawl sites into WARC files with a CDXJ index, obeying robots.txt.

` + seedHelp + `

Stop it at any moment, and repeat the command to go on, with other rules if you
like. "warcmill status DIR" shows where it stands. For many machines, see
"warcmill plan crawl --help".`,
		Example: examples(`warcmill crawl https://example.com/ -o site --contact me@example.com
warcmill crawl seeds.csv -o shops --scope domain --max-domain-pages 200 --contact me@example.com
warcmill crawl https://example.com/docs/ --include /docs/ -o docs --requisites --contact me@example.com
warcmill crawl example.com -o news --refresh 15m --follow --contact me@example.com`),
		RunE: a.action(&f.common.commonFlags, func(ctx context.Context, env *input.Env, args []string) error {
			return a.crawl(ctx, env, f, args)
		}),
	}
	addFlags(c, append(f.crawlGroups(), f.onSpark())...)
	return c
}

func (f *crawlerFlags) crawlGroups() []flagGroup {
	return []flagGroup{
		group("Output", f.registerOutput), further("Lists", f.common.lists), group("Scope", f.registerScope), further("Crawling again", f.registerRecrawl),
		further("Politeness", f.registerPoliteness), group("Limits", f.registerLimits), further("Requests", f.registerRequests),
	}
}

// crawlHeapGrowth is in per cent, for collectSooner.
const crawlHeapGrowth = 40

func (a *app) crawl(ctx context.Context, env *input.Env, f *crawlerFlags, seeds []string) error {
	if onSpark, err := f.leavesMachine(); err != nil {
		return err
	} else if onSpark {
		return a.crawlOnSpark(ctx, env, f, seeds, nil)
	}
	a.collectSooner(crawlHeapGrowth)
	f.SeedLists = seeds
	f.ListColumn = env.Lists.Columns
	f.SkipBadRows = env.Lists.SkipBadRows
	_, err := f.Run(forLibrary(ctx, env))
	return err
}
