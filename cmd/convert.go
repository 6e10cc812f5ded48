package cmd

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/warcmill/warcmill/internal/archive"
	"github.com/warcmill/warcmill/internal/console"
	"github.com/warcmill/warcmill/internal/store"
)

const archiveOutputHelp = `With -o, a name that ends like an archive (.warc, .wat or .wet, then .gz, .zst or
nothing) takes all inputs in order. Any other name is a directory, which gets a
file for each input; those that are there already are skipped.`

// convertFlags are those of convert and filter.
type convertFlags struct {
	archiveFlags
	target archive.Target
}

func (a *app) convertCommand() *cobra.Command {
	var f convertFlags
	c := &cobra.Command{
		Use:   "convert [INPUT...]",
		Short: "Recompress, repair and convert archives, or derive WAT and WET",
		Long: `Write archives anew as WARC, with each record compressed on its own, or derive WAT
or WET from them.

WARC records stay the same byte for byte, and ARC records become WARC records. Of
a damaged file the whole records are saved, and the exit code is 3.

` + archiveOutputHelp + "\n\n" + inputHelp,
		Example: examples(`warcmill convert crawl.warc.gz -o crawl.warc.zst
warcmill convert old.arc.gz broken.warc.gz -o mended.warc.gz
warcmill convert --news 2025-01 --as wet -o s3://mine/news-text`),
		RunE: action(func(ctx context.Context, args []string) error { return a.convert(ctx, &f, args) }),
	}
	f.addTo(c)
	return c
}

func (f *convertFlags) addTo(c *cobra.Command) {
	addFlags(c, f.groups("an archive, or a directory for one per input, at this `PATH`", func(flags *pflag.FlagSet) {
		flags.StringVar(&f.target.As, "as", "", "the `KIND` to write: warc, wat or wet (default: by the output's name, else as the input)")
		flags.StringVar(&f.target.Compress, "compress", "", "the `METHOD`: gzip, zstd or none (default: by the output's name, else gzip)")
		flags.IntVar(&f.target.Level, "level", 0, "compress at level `N`: 1 to 9 for gzip (default 6), 1 to 22 for zstd (default 3)")
	})...)
}

func (a *app) convert(ctx context.Context, f *convertFlags, args []string) error {
	target := f.target
	target.Output, target.Terminal = f.destination(a), a.width > 0
	toDirectory, err := target.IsDirectory()
	if err != nil {
		return err
	}
	work := archiveWork{
		activity: "writing",
		do:       func(p *archive.Pass) error { return p.Convert(ctx, target, args) },
		summary: func(c *archive.Counts) (parts []string) {
			if f.narrows() {
				parts = append(parts, humanize.Comma(c.Chosen.Load())+" kept")
			}
			if n := c.Skipped.Load(); n > 0 {
				parts = append(parts, console.Count(n, "file")+" already done")
			}
			return append(parts, damageSummary(c))
		},
	}
	if toDirectory && !slices.ContainsFunc(args, func(arg string) bool { return isWithin(target.Name, arg) }) {
		work.outputs = []string{target.Name}
	}
	return a.runPass(ctx, &f.archiveFlags, args, work)
}

// isWithin reports whether name is dir or below it.
func isWithin(dir, name string) bool {
	if store.IsLocal(dir) && store.IsLocal(name) {
		dir, _ = filepath.Abs(dir) // without a working directory nothing can be read
		name, _ = filepath.Abs(name)
	}
	name = store.Join(name, "x")
	return store.Rel(dir, name) != name
}
