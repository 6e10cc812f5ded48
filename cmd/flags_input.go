package cmd

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/warcmill/warcmill/internal/commoncrawl"
	"github.com/warcmill/warcmill/internal/console"
	"github.com/warcmill/warcmill/internal/input"
)

const inputHelp = `An INPUT is a file, a directory, a glob, - for standard input, an http(s):// or
s3:// URL, or a *.paths[.gz] listing.`

// selectionFlags pick Common Crawl files, or narrow other inputs.
type selectionFlags struct{ commoncrawl.Selection }

func (f *selectionFlags) register(flags *pflag.FlagSet) {
	flags.Var((*commaList)(&f.Crawl), "crawl", "read Common Crawl: an `ID` such as CC-MAIN-2025-05, latest, last:N, a year, or a list")
	flags.Var((*commaList)(&f.Segments), "segments", "only this `LIST` of segments: positions such as 0-9, or names")
	flags.StringVar(&f.Kind, "kind", "", "the `KIND` of files: warc, wat, wet, robotstxt or non200")
	flags.StringVar(&f.News, "news", "", "read CC-NEWS in the period `FROM..TO`")
	flags.IntVar(&f.MaxFiles, "max-files", 0, "only the first `N` files")
	flags.StringVar(&f.Sample, "sample", "", "only this `SHARE` of the files, such as 0.1%, spread over segments")
	flags.Uint64Var(&f.Seed, "seed", 0, "take sample number `N`")
	singleValues(flags, "kind", "news", "sample")
}

// inputs returns the files that args or the flags name. Without either it is
// standard input, unless that is a terminal.
func (f *selectionFlags) inputs(ctx context.Context, opener *input.Opener, args []string) (input.Set, error) {
	if err := f.Validate(); err != nil {
		return input.Set{}, usage(err)
	}
	switch {
	case f.HasSource() && len(args) > 0:
		return input.Set{}, usage(errors.New("give either INPUT or --crawl or --news, not both"))
	case !f.HasSource() && len(args) == 0 && !isPiped(opener):
		return input.Set{}, usage(errors.New("no input: name files, - for standard input, or --crawl"))
	case !f.HasSource() && len(args) == 0:
		args = []string{input.Stdin}
	}
	return opener.Select(ctx, args, f.Selection)
}

func isPiped(opener *input.Opener) bool {
	file, ok := opener.Stdin.(*os.File)
	if !ok {
		return opener.Stdin != nil
	}
	info, err := file.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice == 0 && !term.IsTerminal(int(file.Fd()))
}

// dryRun prints the files, and says how much there is to read.
func (a *app) dryRun(ctx context.Context, opener *input.Opener, set input.Set) error {
	var known int64
	var unknown []string
	var list []byte
	for _, f := range set.Files {
		list = appendLine(list, f.Label())
		if f.Size >= 0 {
			known += f.Size
		} else if !f.Stream {
			unknown = append(unknown, f.Name)
		}
	}
	if _, err := a.stdout.Write(list); err != nil {
		return err
	}
	estimate := opener.Source().Estimate(ctx, unknown)
	size := console.Bytes(known + estimate.Bytes)
	switch {
	case estimate.Unknown == len(set.Files):
		size = "of unknown size"
	case estimate.Unknown > 0:
		size = fmt.Sprintf("about %s, without %s of unknown size", size, console.Count(int64(estimate.Unknown), "file"))
	case estimate.Measured < len(unknown):
		size = "about " + size
	}
	a.console.Line(console.Count(int64(len(set.Files)), "file") + ", " + size)
	return ctx.Err()
}
