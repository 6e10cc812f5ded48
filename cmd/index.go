package cmd

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/warcmill/warcmill/cdxindex"
	"github.com/warcmill/warcmill/internal/archive"
	"github.com/warcmill/warcmill/internal/console"
	"github.com/warcmill/warcmill/internal/indexer"
	"github.com/warcmill/warcmill/internal/indexrows"
	"github.com/warcmill/warcmill/internal/table"
)

type indexingFlags struct {
	archiveFlags
	format    indexFormatFlags
	zipNum    string
	layout    cdxindex.ZipNumWriterOptions
	memory    byteSize
	baseNames bool
}

func (a *app) indexCommand() *cobra.Command {
	var f indexingFlags
	c := &cobra.Command{
		Use:   "index [INPUT...]",
		Short: "Build the URL index of archives",
		Long: `Build the URL index of archives: a sorted line for each response, revisit and
resource, in the CDXJ that Common Crawl writes. "query --index" searches it.

` + inputHelp,
		Example: examples(`warcmill index crawl/ -o crawl.cdxj
warcmill index crawl.warc.gz --format cdx11 --basename
warcmill index s3://bucket/crawl/ --zipnum s3://bucket/index`),
		RunE: action(func(ctx context.Context, args []string) error { return a.index(ctx, &f, args) }),
	}
	groups := f.groups("write the index to this `FILE`", func(flags *pflag.FlagSet) {
		f.format.register(flags, "cdxj (default), cdx11, table, jsonl, csv, tsv, parquet or arrow")
		flags.StringVar(&f.zipNum, "zipnum", "", "write cluster.idx and compressed shards to `DIR`, in place of one file")
		flags.IntVar(&f.layout.BlockLines, "block-lines", 0, "put `N` lines in a ZipNum block (default: 3000)")
		flags.BoolVar(&f.baseNames, "basename", false, "name archives without their directories, as pywb expects")
	})
	resources := &groups[slices.IndexFunc(groups, func(g flagGroup) bool { return g.title == "Resources" })]
	common := resources.register
	resources.register = func(flags *pflag.FlagSet) {
		common(flags)
		flags.Var(&f.memory, "memory", "sort within this `SIZE`, and on disk beyond it (default: 256MiB)")
	}
	addFlags(c, groups...)
	return c
}

func (a *app) index(ctx context.Context, f *indexingFlags, args []string) error {
	format, options, err := f.format.choose(a, f.output, indexrows.CDXJ)
	switch {
	case err != nil:
		return err
	case f.zipNum != "" && f.output != "":
		return usage(errors.New("give either -o or --zipnum, not both"))
	case f.zipNum != "" && format != indexrows.CDXJ && format != indexrows.CDX11:
		return usage(errors.New("--zipnum holds cdxj or cdx11"))
	case f.layout.BlockLines < 0 || f.layout.BlockLines > 100_000 || f.layout.BlockLines > 0 && f.zipNum == "":
		return usage(errors.New("--block-lines is from 1 to 100000, and goes with --zipnum"))
	}
	return a.runPass(ctx, &f.archiveFlags, args, archiveWork{
		activity: "indexing",
		do: func(p *archive.Pass) (err error) {
			if p.Filter != nil && p.Filter.Mentions("header") {
				return usage(errors.New("--where: an index has no headers"))
			}
			x := &indexer.Indexer{Pass: p, Spell: indexrows.Speller(format), Memory: cmp.Or(int64(f.memory), 256<<20), BaseNames: f.baseNames}
			if f.zipNum != "" {
				err = x.WriteZipNum(ctx, f.zipNum, f.overwrite, &f.layout)
			} else {
				err = p.WriteTo(ctx, f.destination(a), func(dst io.Writer) error { return writeIndex(ctx, x, dst, format, options) })
			}
			if err == nil && p.Counts.Chosen.Load() == 0 && !f.narrows() {
				a.console.Notice("the index is empty: there is no response, revisit or resource record, as in WAT and WET files")
			}
			return err
		},
		summary: func(c *archive.Counts) []string {
			return []string{console.Count(c.Chosen.Load(), "capture"), damageSummary(c)}
		},
	})
}

func writeIndex(ctx context.Context, x *indexer.Indexer, dst io.Writer, format table.Format, options table.Options) error {
	w, err := indexrows.NewWriter(dst, format, options)
	if err != nil {
		return err
	}
	for line, err := range x.Lines(ctx) {
		if err == nil {
			err = w.WriteLine(line)
		}
		if err != nil {
			return err
		}
	}
	return w.Close()
}
