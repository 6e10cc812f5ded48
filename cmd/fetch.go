package cmd

import (
	"context"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/command/fetch"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/store"
)

func (a *app) fetchCommand() *cobra.Command {
	var f commonFlags
	var dir string
	c := &cobra.Command{
		Use:   "fetch [PATTERN...]",
		Short: "Get the records that a query or a list names",
		Long: `Get the records that a query or a list names, as one WARC file or as a file for
each payload. Only those records are transferred, and each is checked against the
URL and digest of its row.

With -o or --files, a fetch that is stopped at any moment is resumed by repeating
the command.

` + patternHelp,
		Example: examples(`warcmill fetch '*.example.com' --status 200 --latest -o example.warc.gz
warcmill fetch 'example.com/reports/*' --crawl 2025 --mime pdf --unique --files reports
warcmill fetch --locations athena.csv -o hits.warc.gz
warcmill fetch '*.example.com' --dry-run`),
		RunE: a.action(&f, func(ctx context.Context, env *input.Env, args []string) error {
			f.request.Query.Patterns = append(args, f.request.Query.Patterns...)
			return a.fetch(ctx, env, &f, fetch.Options{Target: f.target, Dir: dir})
		}),
	}
	addFlags(c,
		group("Records", f.crawlToSearch, f.query, f.locations, f.dry("print the records and their size, and fetch none")),
		group("Output", f.output("write the records to this `FILE`: .warc.gz, .warc.zst or .warc (default: standard output, gzipped)"),
			func(flags *pflag.FlagSet) {
				flags.StringVar(&dir, "files", "", "write each payload to a file in `DIR`, and list them in DIR/"+fetch.ListingName)
			},
			f.overwrite("replace what an earlier fetch wrote"), f.strict("fail at the first record that is damaged or not as listed"), f.skipUnreadable,
			f.quietly("print no progress, and no summary of a clean fetch")),
		further("Filters", f.filters),
		further("Network", f.network),
		further("Resources", f.tmpDir))
	c.Flags().Lookup("connections").Usage = "make `N` requests at once (default: 32, and 10 to Common Crawl over HTTPS)"
	return c
}

func (a *app) fetch(ctx context.Context, env *input.Env, f *commonFlags, options fetch.Options) error {
	if f.dryRun {
		options.Width = 0 // It prints rows, which a terminal can take.
	}
	if err := options.Check(); err != nil {
		return err
	}
	set, err := f.request.ResolveRecords(ctx, env)
	if err != nil {
		return err
	}
	if f.dryRun {
		return a.dryRun(ctx, env, set)
	}
	started := time.Now()
	report, err := fetch.Run(ctx, env, set, options)
	a.discarded = report.Discarded
	if err != nil {
		return err
	}
	lacks := report.Damaged+report.PassedOver > 0
	if !f.quiet || lacks {
		a.summarizeFetch(options, &report, time.Since(started))
	}
	if lacks {
		return errDamaged
	}
	return nil
}

func (a *app) summarizeFetch(options fetch.Options, report *fetch.Report, took time.Duration) {
	text := account.Count(report.Saved, "record")
	if options.Dir == "" {
		text += " (" + account.Bytes(report.Size) + ")"
	}
	if report.Filtered > 0 {
		text += ", " + account.Count(report.Filtered, "other") + " filtered out"
	}
	if report.Damaged > 0 {
		text += ", " + account.Count(report.Damaged, "bad record") + " left out"
	}
	if report.PassedOver > 0 {
		text += ", " + account.Count(report.PassedOver, "record") + " in " + account.Count(int64(len(report.Unreadable)), "unreadable file") + " left out"
	}
	a.console.Line(text + describeEnding(report.AlreadyComplete, report.Resumed, "record", took))
	if options.Dir != "" {
		a.console.Line("listing: " + store.Redact(store.Join(options.Dir, fetch.ListingName)))
	} else if options.Name != "" {
		a.console.Line("output: " + store.Redact(options.Name))
	}
}
