package cmd

import (
	"context"
	"errors"

	"github.com/warcmill/warcmill/internal/commoncrawl"
	"github.com/warcmill/warcmill/internal/engine"
	"github.com/warcmill/warcmill/internal/filter"
	"github.com/warcmill/warcmill/internal/input"
)

// prepare lets a job that reads raw records, which hold no language, leave --lang
// to the index.
func (f *runFlags) prepare(ctx context.Context, job *engine.Instance, config engine.Config) (*engine.Run, error) {
	run, err := engine.Prepare(ctx, job, config)
	if err != nil && f.records.isSet() && len(config.Filter.Languages) > 0 {
		config.Filter.Languages = nil
		return engine.Prepare(ctx, job, config)
	}
	return run, err
}

// selectedInputs returns the inputs of a job over a query or a list of locations.
func (f *runFlags) selectedInputs(ctx context.Context, a *app, run *engine.Run, filters filter.Spec, args []string) (input.Set, error) {
	switch files := f.selection.Selection; {
	case len(args) > 0:
		return input.Set{}, usage(errors.New("give either INPUT or a query, not both; --index searches your own archives, and --domain or --where filters INPUT"))
	case files != commoncrawl.Selection{Crawl: files.Crawl, Kind: files.Kind} || files.Kind != "" && files.Kind != string(commoncrawl.WARC):
		return input.Set{}, usage(errors.New("--segments, --kind, --news, --max-files, --sample and --seed choose whole files, and a query chooses records; --limit takes fewer"))
	}
	f.records.index.given.Crawl = f.selection.Crawl
	_, records := run.Need()
	selection, err := a.selectRecords(ctx, recordSearch{
		recordFlags: &f.records, opener: run.Opener(), finder: f.finder, filters: filters, forPages: !records, quiet: f.quiet,
	})
	if err != nil {
		return input.Set{}, err
	}
	if len(selection.Locations) == 0 && !f.quiet && !f.dryRun {
		a.console.Line("no captures")
	}
	return run.Opener().SetOf(ctx, selection), nil
}
