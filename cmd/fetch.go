package cmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/warcmill/warcmill/internal/console"
	"github.com/warcmill/warcmill/internal/engine"
	"github.com/warcmill/warcmill/internal/fetch"
	"github.com/warcmill/warcmill/internal/filter"
	"github.com/warcmill/warcmill/internal/rundir"
	"github.com/warcmill/warcmill/internal/store"
)

type fetchFlags struct {
	records recordFlags
	filters filterFlags
	network networkFlags

	output, dir, tmpDir              string
	overwrite, strict, quiet, dryRun bool
}

func (a *app) fetchCommand() *cobra.Command {
	var f fetchFlags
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
		RunE: action(func(ctx context.Context, args []string) error {
			return a.fetch(ctx, &f, args)
		}),
	}
	addFlags(c,
		flagGroup{"Records", func(flags *pflag.FlagSet) {
			f.records.index.registerWithCrawl(flags)
			f.records.registerLocations(flags)
			flags.BoolVar(&f.dryRun, "dry-run", false, "print the records and their size, and fetch none")
		}},
		flagGroup{"Output", f.registerOutput},
		flagGroup{"Filters", f.filters.register},
		flagGroup{"Network", f.network.register},
		flagGroup{"Resources", func(flags *pflag.FlagSet) {
			flags.StringVar(&f.tmpDir, "tmp-dir", "", "put temporary files in `DIR` (default: the system's)")
		}})
	c.Flags().Lookup("connections").Usage = "make `N` requests at once (default: 32, and 10 to Common Crawl over HTTPS)"
	return c
}

func (f *fetchFlags) registerOutput(flags *pflag.FlagSet) {
	flags.StringVarP(&f.output, "output", "o", "", "write the records to this `FILE`: .warc.gz, .warc.zst or .warc (default: standard output, gzipped)")
	flags.StringVar(&f.dir, "files", "", "write each payload to a file in `DIR`, and list them in DIR/"+fetch.ListingName)
	flags.BoolVar(&f.overwrite, "overwrite", false, "replace what an earlier fetch wrote")
	flags.BoolVar(&f.strict, "strict", false, "fail at the first record that is damaged or not as listed")
	flags.BoolVarP(&f.quiet, "quiet", "q", false, "print no progress, and no summary of a clean fetch")
}

func (a *app) fetch(ctx context.Context, f *fetchFlags, patterns []string) error {
	if f.network.connections > engine.MaxWorkers {
		return usage(fmt.Errorf("--connections must be from 1 to %d", engine.MaxWorkers))
	}
	opener, err := f.network.opener(a, f.tmpDir)
	if err = cmp.Or(err, checkTmpDir(f.tmpDir)); err != nil {
		return err
	}
	search := recordSearch{recordFlags: &f.records, opener: opener, finder: f.network.finder(a, opener, f.quiet), patterns: patterns, quiet: f.quiet}
	if search.filters, err = f.filters.spec(ctx, opener.Store); err != nil {
		return err
	}
	d, err := f.download(a, opener.Store, search.filters)
	if err != nil {
		return err
	}
	selection, err := a.selectRecords(ctx, search)
	if err != nil {
		return err
	}
	if f.dryRun {
		return a.dryRunRecords(selection)
	}
	started, stopProgress := time.Now(), func() {}
	if !f.quiet {
		stopProgress = a.console.Track(func() console.Progress {
			done, total := d.Done.Load(), int64(len(selection.Locations))
			return console.Progress{Activity: "fetching", Done: done, Resumed: d.Resumed.Load(), Total: total, Detail: fmt.Sprintf("%d/%d records", done, total)}
		})
	}
	report, err := d.Run(ctx, selection)
	if stopProgress(); err != nil {
		return err
	}
	if !f.quiet || report.Damaged > 0 {
		a.summarizeFetch(d, &report, time.Since(started))
	}
	if report.Damaged > 0 {
		return errDamaged
	}
	return nil
}

func (f *fetchFlags) download(a *app, s store.Store, filters filter.Spec) (*fetch.Download, error) {
	damage := &damageLog{console: a.console}
	d := &fetch.Download{
		Fetcher: fetch.Fetcher{Store: s, Connections: f.network.connections, TmpDir: f.tmpDir},
		Dir:     f.dir, Stdout: a.stdout, Overwrite: f.overwrite, Strict: f.strict,
		OnDamage:  func(d fetch.Damage) { damage.name(rundir.Damage(d)) },
		OnFailure: func(err error) { a.console.Notice(oneLine(err)) },
	}
	if len(f.records.locations) > 0 { // an index applies them itself
		d.Filter = filters
	}
	if !isStdout(f.output) {
		d.Archive = f.output
	} else if f.dir == "" && a.width > 0 && !f.dryRun {
		return nil, usage(errors.New("an archive is not for a terminal; use -o, --files or a pipe"))
	}
	return d, d.Check()
}

func (a *app) summarizeFetch(d *fetch.Download, report *fetch.Report, took time.Duration) {
	parts := []string{console.Count(report.Saved, "record")}
	if d.Dir == "" {
		parts[0] += " (" + console.Bytes(report.Size) + ")"
	}
	if report.Filtered > 0 {
		parts = append(parts, console.Count(report.Filtered, "other")+" filtered out")
	}
	if report.Damaged > 0 {
		parts = append(parts, console.Count(report.Damaged, "bad record")+" left out")
	}
	ending := " in " + console.Duration(took.Seconds())
	if resumed := d.Resumed.Load(); report.AlreadyComplete {
		ending = "; already complete"
	} else if resumed > 0 {
		ending = "; resumed after " + console.Count(resumed, "record") + ", finished" + ending
	}
	a.console.Line(strings.Join(parts, ", ") + ending)
	if d.Dir != "" {
		a.console.Line("listing: " + store.Redact(store.Join(d.Dir, fetch.ListingName)))
	} else if d.Archive != "" {
		a.console.Line("output: " + store.Redact(d.Archive))
	}
}
