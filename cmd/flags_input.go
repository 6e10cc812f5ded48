package cmd

import "github.com/spf13/pflag"

// These flags choose the input.

const inputHelp = `An INPUT is a file, a directory, a glob, - for standard input, an http(s):// or
s3:// URL, or a *.paths[.gz] listing.`

const patternHelp = `A PATTERN is a URL (example.com/about), a prefix (example.com/docs/*), a domain
with its subdomains (*.example.com, *.de) or * for everything. The scheme, www.
and letter case make no difference. Quote it, or the shell expands the *.`

func (f *commonFlags) filters(flags *pflag.FlagSet) {
	f.conditions(flags)
	f.lists(flags)
}

// conditions fill in the filter.
func (f *commonFlags) conditions(flags *pflag.FlagSet) {
	spec := &f.chosen.Filter
	flags.StringArrayVar(&spec.Domains, "domain", nil, "only this `LIST` of domains and their subdomains, or a file of them")
	flags.StringArrayVar(&spec.ExcludeDomains, "exclude-domain", nil, "leave out this `LIST` of domains and their subdomains, or a file of them")
	flags.StringArrayVar(&spec.ExcludeURLs, "exclude-url", nil, "leave out this `PATTERN`, such as example.com/about or example.com/private/*, or a file of them")
	flags.StringArrayVar(&spec.Statuses, "status", nil, "only this `LIST` of statuses: 200, 4xx, 300-399 or any")
	flags.StringArrayVar(&spec.MediaTypes, "mime", nil, "only this `LIST` of media types: text/html, image/* or pdf")
	flags.StringArrayVar(&spec.Languages, "lang", nil, "only this `LIST` of languages: de or deu")
	flags.StringVar(&spec.Since, "since", "", "only captures from this `DATE` on: 2024, 2024-03, 20240301 or RFC 3339")
	flags.StringVar(&spec.Until, "until", "", "only captures up to the end of this `DATE`")
	flags.StringVar(&spec.Where, "where", "", "only captures for which `EXPR` holds, such as 'tld == \"de\" && status == 200'")
	singleValues(flags, "since", "until", "where")
}

// lists apply to every list that a command reads.
func (f *commonFlags) lists(flags *pflag.FlagSet) {
	flags.StringArrayVar(&f.env.Lists.Columns, "list-column", nil, "in a list that is a table, read the column with this `NAME` or position; repeat it if lists differ")
	flags.BoolVar(&f.env.Lists.SkipBadRows, "skip-bad-rows", false, "name the bad rows of a list and go on without them")
}

// crawlFiles pick Common Crawl's files, or narrow other inputs.
func (f *commonFlags) crawlFiles(flags *pflag.FlagSet) {
	files := &f.files
	flags.Var((*commaList)(&files.Crawl), "crawl", "read Common Crawl: an `ID` such as CC-MAIN-2025-05, latest, last:N, a year, or a list")
	flags.Var((*commaList)(&files.Segments), "segments", "only this `LIST` of segments: positions such as 0-9, or names")
	flags.StringVar(&files.Kind, "kind", "", "the `KIND` of files: warc, wat, wet, robotstxt or non200")
	flags.StringVar(&files.News, "news", "", "read CC-NEWS in the period `FROM..TO`")
	flags.IntVar(&files.MaxFiles, "max-files", 0, "only the first `N` files")
	flags.StringVar(&files.Sample, "sample", "", "only this `SHARE` of the files, such as 0.1%, spread over segments")
	flags.Uint64Var(&files.Seed, "seed", 0, "take sample number `N`")
	singleValues(flags, "kind", "news", "sample")
}

// crawlToSearch is for a command without crawlFiles.
func (f *commonFlags) crawlToSearch(flags *pflag.FlagSet) {
	flags.Var((*commaList)(&f.chosen.Crawl), "crawl", "search the crawl with this `ID`, such as CC-MAIN-2025-05, or last:N, a year or a list (default: latest)")
}

const viaHelp = "the `SOURCE` to ask: zipnum, server, columnar, or scan to read all of an --index (default: a suitable one, with a fallback)"

func (f *commonFlags) query(flags *pflag.FlagSet) {
	q := &f.chosen
	flags.StringArrayVar(&q.Patterns, "url", nil, "look up this `PATTERN`: example.com/about, example.com/docs/* or *.example.com")
	flags.StringArrayVar(&q.PatternLists, "urls", nil, "look up the URLs and patterns in this `FILE`, or - for standard input")
	flags.StringVar(&q.Match, "match", "", "take patterns without wildcards, as this `KIND`: exact, prefix, host or domain")
	flags.StringArrayVar(&q.Indexes, "index", nil, "search this `PATH` or URL in place of a crawl: CDX(J), ZipNum, Parquet or WACZ, or a directory of them")
	flags.StringVar(&q.Via, "via", "", viaHelp)
	flags.BoolVar(&q.Latest, "latest", false, "only the newest capture of each URL, of those that pass the filters")
	flags.BoolVar(&q.Current, "current", false, "the site as it is now: like --latest, but a URL is left out if its newest capture fails the filters")
	flags.StringVar(&q.Closest, "closest", "", "only the capture of each URL that is nearest to `DATE`")
	flags.BoolVar(&q.Unique, "unique", false, "only the first capture of each payload digest")
	flags.BoolVar(&q.RawRevisits, "raw-revisits", false, "take a revisit as it is stored, and not for the earlier capture that it stands for")
	flags.Int64Var(&q.Limit, "limit", 0, "only the first `N` captures")
}

func (f *commonFlags) locations(flags *pflag.FlagSet) {
	flags.StringArrayVar(&f.request.Locations, "locations", nil, "take the records listed in this `FILE`, or - for standard input: rows with file, offset and length, CDX(J) or Athena's CSV")
}
