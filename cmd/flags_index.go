package cmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/pflag"

	"github.com/warcmill/warcmill/internal/filter"
	"github.com/warcmill/warcmill/internal/indexrows"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/lookup"
	"github.com/warcmill/warcmill/internal/rowfile"
	"github.com/warcmill/warcmill/internal/store"
	"github.com/warcmill/warcmill/internal/store/polite"
	"github.com/warcmill/warcmill/internal/table"
	"github.com/warcmill/warcmill/internal/userlist"
)

const patternHelp = `A PATTERN is a URL (example.com/about), a prefix (example.com/docs/*), a domain
with its subdomains (*.example.com, *.de) or * for everything. The scheme, www.
and letter case make no difference. Quote it, or the shell expands the *.`

// indexFlags select records through an index.
type indexFlags struct {
	given lookup.Query
	lists []string
}

// register leaves out --crawl, which a command with selectionFlags has already.
func (f *indexFlags) register(flags *pflag.FlagSet) {
	flags.StringArrayVar(&f.given.Patterns, "url", nil, "look up this `PATTERN`: example.com/about, example.com/docs/* or *.example.com")
	flags.StringArrayVar(&f.lists, "urls", nil, "look up the URLs and patterns in this `FILE`, or - for standard input")
	flags.StringVar(&f.given.Match, "match", "", "take patterns without wildcards, as this `KIND`: exact, prefix, host or domain")
	flags.StringArrayVar(&f.given.Indexes, "index", nil, "search this `PATH` or URL in place of a crawl: sorted CDX(J), ZipNum or Parquet, or a directory of them")
	flags.StringVar(&f.given.Via, "via", "", "the `SOURCE` to ask: zipnum, server or columnar (default: a suitable one, with a fallback)")
	flags.BoolVar(&f.given.Latest, "latest", false, "only the newest capture of each URL")
	flags.StringVar(&f.given.Closest, "closest", "", "only the capture of each URL that is nearest to `DATE`")
	flags.BoolVar(&f.given.Unique, "unique", false, "only the first capture of each payload digest")
	flags.Int64Var(&f.given.Limit, "limit", 0, "only the first `N` captures")
}

// registerWithCrawl is register for a command without selectionFlags.
func (f *indexFlags) registerWithCrawl(flags *pflag.FlagSet) {
	registerCrawlToSearch(flags, &f.given)
	f.register(flags)
}

func registerCrawlToSearch(flags *pflag.FlagSet, q *lookup.Query) {
	flags.Var((*commaList)(&q.Crawl), "crawl", "search the crawl with this `ID`, such as CC-MAIN-2025-05, or last:N, a year or a list (default: latest)")
}

// isSet reports whether any of the flags of register was given.
func (f *indexFlags) isSet() bool {
	q := f.given
	return len(q.Patterns)+len(q.Indexes)+len(f.lists) > 0 || q.Match+q.Via+q.Closest != "" || q.Latest || q.Unique || q.Limit != 0
}

// query returns the checked question, with patterns from the command's arguments
// and from lists. A command with selectionFlags sets f.given.Crawl first.
func (f *indexFlags) query(ctx context.Context, opener *input.Opener, patterns []string, filters filter.Spec) (lookup.Query, error) {
	q := f.given
	q.Patterns, q.Filter = slices.Concat(patterns, q.Patterns), filters
	for _, name := range f.lists {
		listed, err := readPatterns(ctx, opener, input.File{Name: name})
		if err != nil {
			return q, usage(fmt.Errorf("--urls: %w", err))
		}
		q.Patterns = append(q.Patterns, listed...)
	}
	return q, q.Validate()
}

func readPatterns(ctx context.Context, opener *input.Opener, list input.File) (patterns []string, err error) {
	r, err := opener.Open(ctx, list)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	for pattern, err := range userlist.Patterns(list.Label(), r) {
		if err != nil {
			return nil, err
		}
		patterns = append(patterns, pattern)
	}
	if len(patterns) == 0 {
		return nil, errors.New(list.Label() + " has no URLs")
	}
	return patterns, nil
}

// finder returns the way to the indexes. Call it before opener is used: it gives
// opener a Store that shares its request budget with the index server.
func (f *networkFlags) finder(a *app, opener *input.Opener, quiet bool) *lookup.Finder {
	client := polite.New(store.Options{Rate: f.rate, Connections: f.connections, Warn: a.console.Notice})
	opener.Store = store.NewWith(client)
	finder := &lookup.Finder{Source: opener.Source(), Client: client, TmpDir: opener.TmpDir}
	if !quiet {
		finder.Say = a.console.Line
	}
	return finder
}

// indexFormatFlags say how index rows are written, which can also be as CDX(J).
type indexFormatFlags struct{ rows formatFlags }

func (f *indexFormatFlags) register(flags *pflag.FlagSet, choices string) {
	f.rows.register(flags)
	flags.Lookup("format").Usage = "the `FORMAT` of rows: " + choices
}

// choose goes by --format, then the output's name, then preferred, which may be
// empty for the default of other rows.
func (f *indexFormatFlags) choose(a *app, output string, preferred table.Format) (table.Format, table.Options, error) {
	given, named := indexrows.ParseLineFormat(f.rows.format), indexrows.ParseLineFormat(output)
	if given == "" {
		var err error
		if given, _, err = f.rows.forFile(); err != nil {
			return "", table.Options{}, fmt.Errorf("%w; index rows can also be cdxj or cdx11", err)
		}
	}
	if named == "" {
		named, _ = table.FormatOfName(output)
	}
	if named == table.Table && cmp.Or(given, preferred) != "" {
		named = "" // any text can be a .txt
	}
	format, err := rowfile.Format(output, named, given)
	format, options := cmp.Or(format, preferred), table.Options{RawCells: f.rows.rawCells}
	switch {
	case err != nil:
		return "", options, usage(err)
	case !isStdout(output):
		return cmp.Or(format, table.JSONL), options, nil
	case indexrows.ParseLineFormat(string(format)) == "":
		return f.rows.forStdout(a)
	case a.width > 0 && format != indexrows.CDXJ && format != indexrows.CDX11:
		return "", options, usage(fmt.Errorf("%s is not for a terminal; use -o or a pipe", format))
	}
	options.Width = a.width
	return format, options, nil
}
