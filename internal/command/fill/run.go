package fill

import (
	"cmp"
	"context"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/crawl"
	"github.com/warcmill/warcmill/internal/crawl/crawldir"
	"github.com/warcmill/warcmill/internal/crawl/scope"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/input/lookup"
	"github.com/warcmill/warcmill/internal/input/records"
	"github.com/warcmill/warcmill/internal/table"
	"github.com/warcmill/warcmill/internal/table/output"
)

// Options say which captures will do.
type Options struct {
	// Query names the indexes.
	Query lookup.Query
	// MaxAge is a time such as 36h or 90d, or empty for any.
	MaxAge string
	// DryRun believes the index, and copies and crawls nothing. It writes the
	// outcomes to Target.
	DryRun bool
	Target output.Target
}

// Run makes a dataset of the URLs, and lists of URLs, in args.
func Run(ctx context.Context, env *input.Env, cfg crawl.Config, o Options, args []string) (tally Tally, err error) {
	// Each URL's outcome names its failure.
	f := &Filler{Env: env, Options: o, failures: records.NewFailures(account.Silent{})}
	if err := f.prepare(ctx, &cfg); err != nil {
		return tally, err
	}
	if err := crawl.CheckSeeds(ctx, env, args); err != nil {
		return tally, input.ListError(err)
	}
	list, err := ReadList(crawl.Seeds(ctx, env, args))
	if err != nil {
		return tally, input.ListError(err)
	}
	if o.DryRun {
		return f.survey(ctx, cfg, list)
	}
	_, err = crawl.Run(ctx, cfg, crawl.Steps{
		Queue: func(c *crawl.Crawler) error {
			f.Dir = c.Dir
			err := f.resolveList(ctx, list)
			if err != nil {
				_ = c.Dir.Finish(false) // This keeps what was copied, if it can.
			}
			return err
		},
		Publish: func() (name string, err error) {
			tally, err = f.Publish(list)
			return crawldir.OutcomeFile, err
		},
	})
	return tally, err
}

// prepare checks the options, and puts those that decide outcomes into the crawl's plan.
func (f *Filler) prepare(ctx context.Context, cfg *crawl.Config) (err error) {
	archive := "--crawl " + cmp.Or(f.Query.Crawl, "latest")
	if len(f.Query.Indexes) > 0 {
		archive = "--index " + strings.Join(f.Query.Indexes, " --index ")
	}
	if f.MaxAge != "" {
		archive += " --max-age " + f.MaxAge
	}
	cfg.Plan = crawldir.Plan{Command: "fill", Scope: scope.Spec{Scope: scope.Any}, Archive: archive}
	q := f.Query
	q.Patterns = []string{"example.com"} // The list is checked as it is read.
	if err := q.Validate(); err != nil {
		return err
	}
	f.maxAge, err = parseAge(f.MaxAge)
	if err != nil {
		return err
	}
	if !f.DryRun {
		return cfg.Prepare(ctx, f.Env)
	}
	_, _, err = f.Target.RowFormat()
	return err
}

// parseAge takes days, weeks and years beside Go's units.
func parseAge(text string) (time.Duration, error) {
	if text == "" {
		return 0, nil
	}
	age, err := time.ParseDuration(text)
	if days := map[byte]float64{'d': 1, 'w': 7, 'y': 365}[text[len(text)-1]]; days > 0 {
		var n float64
		n, err = strconv.ParseFloat(text[:len(text)-1], 64)
		age = time.Duration(min(n*days, 100_000) * float64(24*time.Hour))
	}
	// Nobody means minutes by 6m.
	if err != nil || age < time.Hour {
		return 0, account.Usagef("{max-age} must be an hour or more, as in 36h, 90d, 8w or 2y, not %q", text)
	}
	return age, nil
}

func (f *Filler) resolveList(ctx context.Context, list List) error {
	defer f.Track(func() account.Progress {
		return account.Progress{Activity: "looking up", Done: f.Done.Load(), Detail: account.Count(int64(len(list.Given)), "URL")}
	})()
	return f.Resolve(ctx, list.Canonical)
}

// survey is a dry run, whose state is thrown away.
func (f *Filler) survey(ctx context.Context, cfg crawl.Config, list List) (tally Tally, err error) {
	tmp, err := os.MkdirTemp(f.TmpDir, "warcmill-fill-")
	if err != nil {
		return tally, err
	}
	defer os.RemoveAll(tmp)
	f.Dir, err = crawldir.Open(tmp, cfg.Plan, crawldir.Options{FileSize: cfg.FileSize})
	if err != nil {
		return tally, err
	}
	defer f.Dir.Close()
	if err := f.resolveList(ctx, list); err != nil {
		return tally, err
	}
	err = f.Target.WriteRows(ctx, f.Store, nil, Columns, func(w table.Writer) (err error) {
		tally, err = f.Report(list, w)
		return err
	})
	return tally, err
}
