package cmd

import (
	"context"
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/command/archive"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/input/pass"
)

const archiveOutputHelp = `With -o, a name that ends like an archive (.warc, .wat or .wet, then .gz, .zst or
nothing) or in .wacz takes all inputs in order. Any other name is a directory,
which gets a file for each input; those that are there already are skipped.`

// convertFlags are those of convert and filter.
type convertFlags struct {
	archiveFlags
	archive archive.ConvertOptions
}

func (a *app) convertCommand() *cobra.Command {
	var f convertFlags
	c := &cobra.Command{
		Use:   "convert [INPUT...]",
		Short: "Recompress, repair and convert archives, derive WAT and WET, or package for replay",
		Long: `Write archives anew as WARC, with each record compressed on its own, or derive WAT
or WET from them. A WACZ file adds an index and a list of pages, for players such
as ReplayWeb.page.

WARC records stay the same byte for byte, and ARC records become WARC records. Of
a damaged file the whole records are saved, and the exit code is 3.

` + archiveOutputHelp + "\n\n" + inputHelp,
		Example: examples(`warcmill convert crawl.warc.gz -o crawl.warc.zst
warcmill convert old.arc.gz broken.warc.gz -o mended.warc.gz
warcmill convert crawl/ -o site.wacz
warcmill convert --news 2025-01 --as wet -o s3://mine/news-text`),
		RunE: a.action(&f.commonFlags, func(ctx context.Context, env *input.Env, args []string) error { return a.convert(ctx, env, &f, args) }),
	}
	addFlags(c, f.convertGroups()...)
	return c
}

func (a *app) filterCommand() *cobra.Command {
	var f convertFlags
	c := &cobra.Command{
		Use:   "filter [INPUT...]",
		Short: "Copy chosen records to a new archive",
		Long: `Copy chosen records to a new archive, byte for byte.

The filters judge responses. A capture's request and metadata records go with its
response, and warcinfo records stay. --record-type then picks among all of those.

` + archiveOutputHelp + "\n\n" + inputHelp,
		Example: examples(`warcmill filter crawl/ --domain example.com -o example.warc.gz
warcmill filter crawl.warc.gz --record-type response --mime pdf -o pdfs.warc.gz
warcmill filter --crawl CC-MAIN-2025-05 --segments 0 --lang cy -o welsh/`),
		RunE: a.action(&f.commonFlags, func(ctx context.Context, env *input.Env, args []string) error {
			if !f.narrows() {
				return account.Usagef("give --record-type or a filter such as --domain; convert copies everything")
			}
			return a.convert(ctx, env, &f, args)
		}),
	}
	addFlags(c, describing("Filters", f.convertGroups())...)
	return c
}

func (f *convertFlags) convertGroups() []flagGroup {
	return f.groups("an archive, or a directory for one per input, at this `PATH`", func(flags *pflag.FlagSet) {
		flags.StringVar(&f.archive.As, "as", "", "the `KIND` to write: warc, wat, wet or wacz (default: by the output's name, else as the input)")
		flags.StringVar(&f.archive.Compress, "compress", "", "the `METHOD`: gzip, zstd or none (default: by the output's name, else gzip)")
		flags.IntVar(&f.archive.Level, "level", 0, "compress at level `N`: 1 to 9 for gzip (default 6), 1 to 22 for zstd (default 3)")
	})
}

func (a *app) convert(ctx context.Context, env *input.Env, f *convertFlags, paths []string) (err error) {
	f.archive.Target = f.target
	f.request.Outputs, err = f.archive.Outputs(paths)
	if err != nil {
		return err
	}
	return a.runPass(ctx, env, &f.archiveFlags, paths, archiveWork{
		activity: "writing",
		do: func(p *pass.Pass) error {
			err := archive.Convert(ctx, p, f.archive, paths)
			if n := p.Counters.Skipped[archive.SkippedRevisit]; n > 0 {
				env.Warn(fmt.Errorf("passed over %s, whose content is in earlier records; for their text, convert what \"warcmill fetch '*'\" gives with an --index for these files and for the earlier ones",
					account.Count(n, "revisit")))
			}
			return err
		},
		summary: func(c *account.Counters) (parts []string) {
			if f.narrows() {
				parts = append(parts, humanize.Comma(c.Rows)+" kept")
			}
			if c.Pages > 0 {
				parts = append(parts, account.Count(c.Pages, "page"))
			}
			if n := c.Skipped[pass.AlreadyDone]; n > 0 {
				parts = append(parts, account.Count(n, "file")+" already done")
			}
			return append(parts, describeDamaged(c))
		},
	})
}
