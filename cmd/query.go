package cmd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/warcmill/warcmill/internal/archive"
	"github.com/warcmill/warcmill/internal/console"
	"github.com/warcmill/warcmill/internal/indexrows"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/lookup"
	"github.com/warcmill/warcmill/internal/table"
)

type queryFlags struct {
	index   indexFlags
	filters filterFlags
	network networkFlags
	format  indexFormatFlags

	output, tmpDir                  string
	count, overwrite, strict, quiet bool
}

func (a *app) queryCommand() *cobra.Command {
	var f queryFlags
	c := &cobra.Command{
		Use:   "query [PATTERN...]",
		Short: "Search the URL index of Common Crawl, or your own",
		Long: `Search the URL index of Common Crawl, or your own, and print the captures in
order of URL key and time.

Exit code 0 means that the answer is complete, even if it is empty. A part of the
index that could not be read is named, and gives 1.

` + patternHelp,
		Example: examples(`warcmill query '*.example.com' --status 200 --latest
warcmill query --urls urls.csv --crawl 2025 -o captures.parquet
warcmill query '*.is' --mime pdf --count
warcmill query 'example.com/docs/*' --index crawl.cdxj`),
		RunE: action(func(ctx context.Context, args []string) error { return a.query(ctx, &f, args) }),
	}
	addFlags(c,
		flagGroup{"Index", f.index.registerWithCrawl},
		flagGroup{"Output", f.registerOutput},
		flagGroup{"Filters", f.filters.register},
		flagGroup{"Network", f.network.register},
		flagGroup{"Resources", func(flags *pflag.FlagSet) {
			flags.StringVar(&f.tmpDir, "tmp-dir", "", "put temporary files in `DIR` (default: the system's)")
		}})
	return c
}

func (f *queryFlags) registerOutput(flags *pflag.FlagSet) {
	flags.StringVarP(&f.output, "output", "o", "", "write the rows to this `FILE` (default: standard output)")
	f.format.register(flags, "table (default on a terminal), jsonl (default elsewhere), cdxj, cdx11, csv, tsv, parquet or arrow")
	flags.BoolVar(&f.count, "count", false, "print only the number of captures")
	flags.BoolVar(&f.overwrite, "overwrite", false, "replace an output that exists")
	flags.BoolVar(&f.strict, "strict", false, "fail at the first damaged line or unread part of the index")
	flags.BoolVarP(&f.quiet, "quiet", "q", false, "print no progress, and no summary of a complete answer")
}

func (a *app) query(ctx context.Context, f *queryFlags, args []string) error {
	format, options, err := f.format.choose(a, f.output, "")
	if err = errors.Join(err, checkTmpDir(f.tmpDir)); err != nil {
		return err
	}
	opener, err := f.network.opener(a, f.tmpDir)
	if err != nil {
		return err
	}
	finder := f.network.finder(a, opener, f.quiet)
	filters, err := f.filters.spec(ctx, opener.Store)
	if err != nil {
		return err
	}
	q, err := f.index.query(ctx, opener, args, filters)
	if err != nil {
		return err
	}
	out, read := archive.Output{Stdout: a.stdout}, &archive.Pass{Opener: opener}
	if !isStdout(f.output) {
		out = archive.Output{Name: f.output, Overwrite: f.overwrite}
	}
	for _, name := range append(q.Indexes, f.index.lists...) {
		read.Files = append(read.Files, input.File{Name: name})
	}
	ans, started := &answer{app: a, flags: f}, time.Now()
	err = read.WriteTo(ctx, out, func(dst io.Writer) error {
		rows, err := finder.Find(ctx, q)
		if err != nil {
			return err
		}
		if f.count {
			return ans.writeCount(rows, dst)
		}
		return ans.writeRows(rows, dst, format, options)
	})
	if err != nil {
		return err
	}
	return ans.summarize(time.Since(started))
}

// answer is what has come of a query so far.
type answer struct {
	*app
	flags           *queryFlags
	rows            atomic.Int64
	holes, badLines int64
}

// maxBadLines are shown, and the others only counted.
const maxBadLines = 10

// each gives use the rows. An incomplete answer is an error.
func (ans *answer) each(rows lookup.Rows, use func(*lookup.Row) error) error {
	if !ans.flags.quiet {
		defer ans.console.Track(func() console.Progress {
			return console.Progress{Activity: "searching", Detail: console.Count(ans.rows.Load(), "capture")}
		})()
	}
	var row lookup.Row
	var err error
	for row, err = range rows {
		switch {
		case err == nil:
			ans.rows.Add(1)
			if err := use(&row); err != nil {
				return err
			}
		case ans.flags.strict || !lookup.IsHole(err) && !lookup.IsBadLine(err):
			return err
		case lookup.IsHole(err):
			ans.holes++
			ans.console.Notice(oneLine(err))
		default:
			if ans.badLines++; ans.badLines <= maxBadLines {
				ans.console.Notice(oneLine(err))
			}
		}
	}
	if ans.holes > 0 {
		return fmt.Errorf("the answer is incomplete: %s found, but %s of the index could not be read",
			console.Count(ans.rows.Load(), "capture"), console.Count(ans.holes, "part"))
	}
	return nil
}

func (ans *answer) writeCount(rows lookup.Rows, dst io.Writer) error {
	err := ans.each(rows, func(*lookup.Row) error { return nil })
	if err == nil {
		_, err = fmt.Fprintln(dst, ans.rows.Load())
	}
	return err
}

func (ans *answer) writeRows(rows lookup.Rows, dst io.Writer, format table.Format, options table.Options) error {
	w, err := indexrows.NewWriter(dst, format, options)
	if err != nil {
		return err
	}
	if err := ans.each(rows, func(row *lookup.Row) error { return w.Write(&row.Capture, row.Crawl) }); err != nil {
		if !format.IsBinary() && ans.rows.Load() > 0 { // a trailer would make it look whole
			_ = w.Close()
		}
		return err
	}
	return w.Close()
}

func (ans *answer) summarize(took time.Duration) error {
	found := "no captures"
	if n := ans.rows.Load(); n > 0 {
		found = console.Count(n, "capture")
	}
	if ans.badLines > 0 {
		ans.console.Line(found + ", and " + console.Count(ans.badLines, "damaged line") + " passed over")
		return errDamaged
	}
	if !ans.flags.quiet {
		ans.console.Line(found + " in " + console.Duration(took.Seconds()))
	}
	return nil
}
