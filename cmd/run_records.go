package cmd

import (
	"context"
	"errors"

	"github.com/warcmill/warcmill/internal/commoncrawl"
	"github.com/warcmill/warcmill/internal/filter"
	"github.com/warcmill/warcmill/internal/input"
)

// selectedInputs returns the inputs of a job over a query or a list of locations.
func (f *runFlags) selectedInputs(ctx context.Context, a *app, opener *input.Opener, filters filter.Spec, args []string) (input.Set, error) {
	switch files := f.selection.Selection; {
	case len(args) > 0:
		return input.Set{}, usage(errors.New("give either INPUT or a query, not both; --index searches your own archives, and --domain or --where filters INPUT"))
	case files != commoncrawl.Selection{Crawl: files.Crawl, Kind: files.Kind} || files.Kind != "" && files.Kind != string(commoncrawl.WARC):
		return input.Set{}, usage(errors.New("--segments, --kind, --news, --max-files, --sample and --seed choose whole files, and a query chooses records; --limit takes fewer"))
	}
	f.records.index.given.Crawl = f.selection.Crawl
	selection, err := a.selectRecords(ctx, recordSearch{
		recordFlags: &f.records, opener: opener, finder: f.finder, filters: filters, judgedAgain: true, quiet: f.quiet,
	})
	if err != nil {
		return input.Set{}, err
	}
	if len(selection.Locations) == 0 && !f.quiet && !f.dryRun {
		a.console.Line("no captures")
	}
	return opener.SetOf(ctx, selection), nil
}
