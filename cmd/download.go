package cmd

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/warcmill/warcmill/internal/commoncrawl"
	"github.com/warcmill/warcmill/internal/console"
	"github.com/warcmill/warcmill/internal/input"
)

type downloadFlags struct {
	selection     selectionFlags
	network       networkFlags
	output        string
	quiet, dryRun bool
}

func (a *app) downloadCommand() *cobra.Command {
	var f downloadFlags
	c := &cobra.Command{
		Use:   "download [LISTING...] -o DIR",
		Short: "Mirror Common Crawl files",
		Long: `Mirror Common Crawl files into a tree that --data-url accepts.

The files are those of --crawl or --news, or of *.paths[.gz] listings and URLs. A
file has its name only once it is whole. Repeat the command to resume.`,
		Example: examples(`warcmill download --crawl CC-MAIN-2025-05 --kind wet --segments 0 --dry-run
warcmill download --crawl CC-MAIN-2025-05 --kind wet --segments 0 -o mirror
warcmill download sample.paths -o s3://mine/mirror`),
		RunE: action(func(ctx context.Context, args []string) error { return a.download(ctx, &f, args) }),
	}
	addFlags(c, flagGroup{"Output", func(flags *pflag.FlagSet) {
		flags.StringVarP(&f.output, "output", "o", "", "the mirror: a `DIR` or an s3:// URL")
		flags.BoolVar(&f.dryRun, "dry-run", false, "print the files and their size, and fetch none")
		flags.BoolVarP(&f.quiet, "quiet", "q", false, "print no progress and no summary")
	}}, flagGroup{"Common Crawl", f.selection.register}, flagGroup{"Network", f.network.register})
	return c
}

func (a *app) download(ctx context.Context, f *downloadFlags, args []string) error {
	switch {
	case !f.selection.HasSource() && len(args) == 0:
		return usage(errors.New("nothing to download: give --crawl, --news or a listing"))
	case isStdout(f.output) && !f.dryRun:
		return usage(errors.New("name the mirror's directory with -o"))
	}
	opener, err := f.network.opener(a, "")
	if err != nil {
		return err
	}
	if f.dryRun {
		set, err := f.selection.inputs(ctx, opener, args)
		if err != nil {
			return err
		}
		return a.dryRun(ctx, opener, set)
	}
	files, err := f.files(ctx, opener, args)
	if err != nil {
		return err
	}
	return a.mirror(ctx, f, opener.Source(), files)
}

// files resolves a crawl itself, since its Result brings the listings along.
func (f *downloadFlags) files(ctx context.Context, opener *input.Opener, args []string) (*commoncrawl.Result, error) {
	if len(args) == 0 {
		return opener.Source().Resolve(ctx, f.selection.Selection)
	}
	set, err := f.selection.inputs(ctx, opener, args)
	return &commoncrawl.Result{Files: set.Names()}, err
}

func (a *app) mirror(ctx context.Context, f *downloadFlags, source *commoncrawl.Source, files *commoncrawl.Result) error {
	var bytes, done atomic.Int64
	started, stopProgress := time.Now(), func() {}
	if !f.quiet {
		stopProgress = a.console.Track(func() console.Progress {
			return console.Progress{Activity: "downloading", Done: bytes.Load(), Bytes: true, Detail: fmt.Sprintf("%d/%d files", done.Load(), len(files.Files))}
		})
	}
	counts, err := source.Download(ctx, files, f.output, commoncrawl.DownloadOptions{
		Files:    f.network.connections,
		Progress: func(n int64) { bytes.Add(n) },
		Done: func(_ string, _ bool, err error) {
			if done.Add(1); err != nil {
				a.console.Notice(oneLine(err))
			}
		},
	})
	stopProgress()
	if !f.quiet && counts.Fetched+counts.Kept > 0 {
		a.console.Line(fmt.Sprintf("%s (%s) fetched in %s, %d already there", console.Count(int64(counts.Fetched), "file"),
			console.Bytes(counts.Bytes), console.Duration(time.Since(started).Seconds()), counts.Kept))
	}
	return err
}
