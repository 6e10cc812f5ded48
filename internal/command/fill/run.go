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
	"github.com/warcmill/warcmill/internal/table/output"
)

// Options say which captures will do.
type Options struct {
	// Query names the indexes.
	Query lookup.Query
	// MaxAge is a time such as 36h or 90d, or empty for any.
	MaxAge string
	// Sites takes each URL for a site, and up to SitePages of its pages that tell who is behind it.
	Sites     bool
	SitePages int
	// DryRun believes the index, and copies and crawls nothing. It writes the
	// outcomes to Target.
	DryRun bool
	Target output.Target
}

// Run makes a dataset of the URLs, and lists of URLs, in args.
func Run(ctx context.Context, env *input.Env, cfg crawl.Config, o Options, args []string) (Tally, error) {
	f := newFiller(env, o, cfg.Agent)
	if err := f.prepare(ctx, &cfg); err != nil {
		return Tally{}, err
	}
	if err := f.readList(ctx, &cfg, args); err != nil {
		return Tally{}, err
	}
	if o.DryRun {
		err := f.dryRun(ctx, cfg)
		return f.tally, err
	}
	status, err := crawl.Run(ctx, env, cfg, crawl.Steps{
		Queue: func(dir *crawldir.Dir) error {
			f.dir = dir
			err := f.begin(ctx)
			if err != nil {
				_ = dir.Finish(false) // This keeps what was copied, if it can.
			}
			return err
		},
		More:    func() (bool, error) { return f.advance(ctx) },
		Publish: func() (string, error) { return crawldir.OutcomeFile, f.dir.Publish(crawldir.OutcomeFile, f.writeJSONL) },
	})
	f.tally.Crawl = &status
	return f.tally, err
}

func newFiller(env *input.Env, o Options, agent string) *filler {
	// Each URL's outcome names its failure.
	return &filler{Env: env, Options: o, agent: agent, bare: map[string]bool{}, failures: records.NewFailures(account.Silent{})}
}

// readList keeps each spelling of a URL once.
func (f *filler) readList(ctx context.Context, cfg *crawl.Config, args []string) error {
	if err := crawl.CheckSeeds(ctx, f.Env, args); err != nil {
		return err
	}
	if f.Sites {
		return f.readSites(ctx, cfg, args)
	}
	seen := map[string]bool{}
	return cfg.EachSeed(ctx, f.Env, args, func(seed crawl.Seed) error {
		if !seen[seed.Given] {
			seen[seed.Given] = true
			f.list = append(f.list, seed)
		}
		if seed.Bare {
			f.bare[seed.URL] = true
		}
		return nil
	})
}

// prepare checks the options, and puts those that decide outcomes among the crawl's fixed ones.
func (f *filler) prepare(ctx context.Context, cfg *crawl.Config) (err error) {
	archive := "--crawl " + cmp.Or(f.Query.Crawl, "latest")
	if len(f.Query.Indexes) > 0 {
		archive = "--index " + strings.Join(f.Query.Indexes, " --index ")
	}
	if f.MaxAge != "" {
		archive += " --max-age " + f.MaxAge
	}
	if f.Sites {
		if f.SitePages < 1 {
			return account.Usagef("{site-pages} must be 1 or more, since it includes the home page")
		}
		archive += " --sites --site-pages " + strconv.Itoa(f.SitePages)
	}
	cfg.FixedOptions = crawldir.FixedOptions{Command: "fill", Archive: archive}
	cfg.Scope = scope.Spec{Scope: scope.Any}
	q := f.Query
	q.Patterns = []string{"example.com"} // The list is checked as it is read.
	if err := q.Validate(); err != nil {
		return err
	}
	f.maxAge, err = parseMaxAge(f.MaxAge)
	if err != nil {
		return err
	}
	if !f.DryRun {
		return cfg.Prepare(ctx, f.Env)
	}
	if _, err := f.Target.Choose(f.columns()); err != nil {
		return err
	}
	_, _, err = f.Target.RowFormat()
	return err
}

func parseMaxAge(text string) (time.Duration, error) {
	if text == "" {
		return 0, nil
	}
	age, err := crawl.ParseAge(text)
	// Nobody means minutes by 6m.
	if err != nil || age < time.Hour {
		return 0, account.Usagef("{max-age} must be an hour or more, as in 36h, 90d, 8w or 2y, not %q", text)
	}
	return age, nil
}

// dryRun keeps its state in a temporary directory.
func (f *filler) dryRun(ctx context.Context, cfg crawl.Config) error {
	tmp, err := os.MkdirTemp(f.TmpDir, "warcmill-fill-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(tmp)
	f.dir, err = crawldir.Open(tmp, cfg.FixedOptions, crawldir.Options{FileSize: cfg.FileSize})
	if err != nil {
		return err
	}
	defer f.dir.Close()
	if err := f.begin(ctx); err != nil {
		return err
	}
	f.dir.Lock()
	defer f.dir.Unlock()
	return f.Target.WriteRows(ctx, f.Store, nil, f.columns(), f.writeRows)
}
