package mapreduce

import (
	"cmp"
	"io"

	"github.com/warcmill/warcmill/commoncrawl"
	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/input/lookup"
	"github.com/warcmill/warcmill/internal/input/records"
	"github.com/warcmill/warcmill/internal/run/engine"
	"github.com/warcmill/warcmill/internal/table/output"
)

// Config describes a run. Its fields stand for flags of "warcmill run", and the
// zero value of each for that flag's default.
type Config struct {
	// Inputs are files, directories, globs, URLs, or "-" for standard input.
	// They hold archives, or rows such as the result of another run.
	Inputs []string
	// Files chooses files of Common Crawl in place of Inputs. Without a Crawl or News, it narrows Inputs.
	Files commoncrawl.Files
	// Query, if set, chooses single captures in place of whole files. Set either its Filter or the one here.
	Query *commoncrawl.Query
	// Captures, or Locations, list single captures in place of a Query. Locations name files or results whose
	// rows have the columns file, offset and length. A capture that is listed twice is read once.
	Captures  []commoncrawl.Capture
	Locations []string
	// Client has the servers and the budget of requests, also for Inputs that are URLs.
	// Without one, the run has a budget of its own.
	Client *commoncrawl.Client
	// TextColumn has the text of a page where the input is rows. The default is "text".
	TextColumn string
	// Output is a run directory, or a single file if it ends like a format.
	Output string
	// Writer takes the rows if Output is empty. Such a run cannot be resumed.
	Writer io.Writer
	// Format is jsonl (the default), csv, tsv, table, parquet or arrow.
	Format string
	// RawCells leaves spreadsheet formulas and control characters in CSV and
	// TSV cells as they are.
	RawCells bool
	// Fields, if given, are the only columns to write, in this order.
	Fields []string
	// Filter chooses the captures that the job sees.
	Filter Filter
	// Top keeps only so many rows, the largest by Spec.RankBy.
	Top int
	// Limit keeps only the first so many rows. A job without a shuffle reads no further.
	Limit int64
	// Workers defaults to the number of cores, and Partitions to one for every
	// eight files.
	Workers, Partitions int
	// Memory is in bytes, and defaults to 256 MiB per worker but at least 1 GiB.
	Memory int64
	// TempDir takes what does not fit in memory. The default is os.TempDir.
	TempDir string
	// Strict fails the run at the first damage.
	Strict bool
	// SkipUnreadable finishes without the files that cannot be read, and lists
	// them in Result.Unreadable.
	SkipUnreadable bool
	// Overwrite removes what an earlier run wrote to Output.
	Overwrite bool
	// Append keeps the map output in Output. When such a run is repeated with further
	// Inputs along with the earlier ones, it reads only those that are new or changed.
	Append bool
	// ListColumn has the headings or positions to read in files of domains.
	ListColumn []string
	// SkipBadRows passes over the bad rows of such files. Result.ListWarnings names them.
	SkipBadRows bool

	// OnProgress is called a few times a second, and at the end.
	//
	// It and the next two are called one at a time, but from other goroutines, and the run
	// waits for them. Each may be nil.
	OnProgress func(Progress)
	// OnDamage is told once of each place, as soon as it is met or found in an earlier try's work.
	OnDamage func(Damage)
	// OnWarning is told of an input that has failed, of [Task.Warn], and the like. Retries go
	// to the Client's OnWarning instead, if it has one.
	OnWarning func(error)
}

// Filter chooses captures, with the values of --domain, --status, --mime, --lang, --since,
// --until, --where, --exclude-domain and --exclude-url. [commoncrawl.Filter] describes the fields.
type Filter commoncrawl.Filter

// Progress is how far a run is in what it does now.
type Progress struct {
	// Activity is "selecting", "reading", or such as "reducing (1 of 2)".
	Activity string
	// Done and Total count stored bytes of input if Bytes is set, and tasks otherwise.
	// Total is an estimate until the size of every file is known, and 0 if there is none.
	Done, Total int64
	Bytes       bool
}

func (c *Config) callbacks() *account.Callbacks {
	callbacks := &account.Callbacks{OnWarning: c.OnWarning}
	if c.OnDamage != nil {
		callbacks.OnDamage = func(d account.Damage) { c.OnDamage(damageOf(d)) }
	}
	if c.OnProgress != nil {
		callbacks.OnProgress = func(p account.Progress) {
			c.OnProgress(Progress{Activity: p.Activity, Done: p.Done, Total: p.Total, Bytes: p.Bytes})
		}
	}
	return callbacks
}

func (c *Config) request() (input.Request, error) {
	request := input.Request{Paths: c.Inputs, Locations: c.Locations}
	input.Choose(&request, c.Files)
	input.Choose(&request, commoncrawl.Filter(c.Filter))
	if c.Captures != nil {
		request.Captures = []records.Location{}
	}
	for _, capture := range c.Captures {
		if err := capture.Validate(); err != nil {
			return request, err
		}
		input.Choose(&request, capture)
	}
	if c.Query == nil {
		return request, nil
	}
	query, hasFilter := *c.Query, !request.Filter.IsZero()
	input.Choose(&request, query.Filter)
	switch {
	case hasFilter && !request.Filter.IsZero():
		return request, account.Usagef("give either Filter or Query.Filter, not both")
	case len(c.Inputs) > 0 || c.Files != commoncrawl.Files{} || c.Captures != nil || len(c.Locations) > 0:
		return request, account.Usagef("a Query goes with neither Inputs, Files, Captures nor Locations; its Indexes search archives of your own, and its Crawl names a crawl")
	case hasFilter:
		query.Filter = commoncrawl.Filter(c.Filter)
	}
	input.Choose(&request, query)
	// A query for Filter.Domains would otherwise read all files of its crawl.
	request.Query.Via = cmp.Or(query.Via, lookup.ViaAuto)
	return request, query.Validate()
}

func (c *Config) forEngine() engine.Config {
	return engine.Config{
		Output: output.Target{Name: c.Output, Overwrite: c.Overwrite, Stdout: c.Writer, Format: c.Format, RawCells: c.RawCells, Fields: c.Fields},
		Top:    c.Top, Limit: c.Limit, Append: c.Append, Partitions: c.Partitions, Memory: c.Memory, TextColumn: c.TextColumn,
	}
}
