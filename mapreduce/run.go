// Package mapreduce defines typed jobs over WARC, WAT and WET files or over rows,
// and runs them on all cores.
//
// A job has one of three shapes. [Extract] turns each page or record into rows.
// [Aggregate] merges the values of each key. [Group] hands over a key's values
// as a stream. [Combined] and [Grouped] chain several shuffles, and
// [WithOptions] adds flags.
//
// A run's rows and counters do not depend on the number of workers, on memory
// or on interruptions. With an output directory or file, a run that was stopped
// at any moment is resumed by running it again.
package mapreduce

import (
	"context"
	"io"
	"os"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/input/filter"
	"github.com/warcmill/warcmill/internal/input/userlist"
	"github.com/warcmill/warcmill/internal/run/engine"
	"github.com/warcmill/warcmill/internal/table/output"
)

// Config describes a run. Its fields stand for flags of "warcmill run", and the
// zero value of each for that flag's default.
type Config struct {
	// Inputs are files, directories, globs, URLs, or "-" for standard input.
	Inputs []string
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
}

// Filter chooses captures, with the values of --domain, --status, --mime,
// --lang, --since, --until and --where. A capture must pass every field that is
// set.
type Filter struct {
	Domains, Statuses, MediaTypes, Languages []string
	Since, Until                             string
	Where                                    string
	// ExcludeDomains leaves out these domains and their subdomains, even if
	// Domains has them. Both take the names of files too.
	ExcludeDomains []string
	// ExcludeURLs leaves out URLs, as --exclude-url does. Each is a URL, a prefix
	// such as example.com/private/*, or the name of a file of them.
	ExcludeURLs []string
}

// Result accounts for all input of a run.
type Result struct {
	// Bytes counts the input as stored, and Pages the captures that were used.
	Files, Bytes, Records, Pages, Rows int64
	// Skipped counts what was passed over on purpose, by reason.
	Skipped map[string]int64
	// Counters holds the totals of [Task.Count].
	Counters map[string]int64
	// Funnel holds those of [Task.Pass].
	Funnel []StepCount
	// Damage lists the input that could not be used.
	Damage []Damage
	// ListWarnings say what was passed over or in doubt in files of domains.
	ListWarnings []string
	// Unreadable lists the files that Config.SkipUnreadable passed over.
	Unreadable []Unreadable
	// Limited says that the rows end at Config.Limit, and that there may be more.
	Limited bool
}

// Unreadable is a file that could not be read.
type Unreadable struct {
	File  string
	Cause string
}

// Damage is a record that was broken, or on which the job failed.
type Damage struct {
	File   string
	Offset int64
	Cause  string
}

// Run runs a job to its end. Damage is no error unless config.Strict is set, so
// look at Result.Damage. After an error, the Result covers the finished tasks.
func Run(ctx context.Context, job *Job, config Config) (Result, error) {
	instance, err := engine.JobOf(job).Instantiate()
	if err != nil {
		return Result{}, err
	}
	var warnings account.Warnings
	lists := userlist.Options{Columns: config.ListColumn, SkipBadRows: config.SkipBadRows, Observer: &warnings}
	policy := account.Policy{Strict: config.Strict, SkipUnreadable: config.SkipUnreadable}
	env, err := input.NewEnv(input.Options{Policy: policy, Workers: config.Workers, TmpDir: config.TempDir, Stdin: os.Stdin, Lists: lists})
	if err != nil {
		return Result{}, err
	}
	run, err := engine.New(ctx, env, instance, input.Request{Paths: config.Inputs, Filter: config.Filter.spec()}, engine.Config{
		Output: output.Target{
			Name: config.Output, Overwrite: config.Overwrite, Stdout: config.Writer,
			Format: config.Format, RawCells: config.RawCells, Fields: config.Fields,
		},
		Top: config.Top, Limit: config.Limit, Append: config.Append, Partitions: config.Partitions, Memory: config.Memory,
		TextColumn: config.TextColumn,
	})
	if err != nil {
		return Result{}, err
	}
	outcome, err := run.Execute(ctx)
	c := outcome.Counters
	result := Result{Files: c.Files, Bytes: c.Bytes, Records: c.Records, Pages: c.Pages, Rows: c.Rows, Skipped: c.Skipped, Counters: c.Job}
	result.Limited = outcome.Limited
	result.Funnel = stepCountsOf(&c.Funnel)
	for _, warning := range warnings.All {
		result.ListWarnings = append(result.ListWarnings, warning.Error())
	}
	for _, d := range outcome.Damage {
		result.Damage = append(result.Damage, Damage{File: d.File, Offset: d.Offset, Cause: d.Cause})
	}
	for _, u := range outcome.Unreadable {
		result.Unreadable = append(result.Unreadable, Unreadable{File: u.File, Cause: u.Cause})
	}
	return result, err
}

func (f Filter) spec() filter.Spec {
	return filter.Spec{
		Domains: f.Domains, ExcludeDomains: f.ExcludeDomains, ExcludeURLs: f.ExcludeURLs,
		Statuses: f.Statuses, MediaTypes: f.MediaTypes, Languages: f.Languages,
		Since: f.Since, Until: f.Until, Where: f.Where,
	}
}
