package fill

import (
	"cmp"
	"context"
	"io"
	"strings"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/content/weburl"
	"github.com/warcmill/warcmill/internal/crawl"
	"github.com/warcmill/warcmill/internal/crawl/crawldir"
	"github.com/warcmill/warcmill/internal/crawl/frontier"
	"github.com/warcmill/warcmill/internal/crawl/sharded"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/input/lookup"
	"github.com/warcmill/warcmill/internal/run/fleet"
	"github.com/warcmill/warcmill/internal/store"
)

// On many machines, each partition looks up its own URLs and crawls what the archive lacks.

// Plan prepares cfg, and returns the archive as every machine can name it.
func Plan(ctx context.Context, env *input.Env, cfg *crawl.Config, o Options) (*sharded.Lookup, error) {
	if o.Sites || o.DryRun {
		return nil, account.Usagef("{sites} and {dry-run} are only for a fill on one machine")
	}
	if err := newFiller(env, o, cfg.Agent).prepare(ctx, cfg); err != nil {
		return nil, err
	}
	crawls, err := env.Finder.Crawls(ctx, o.Query)
	if err != nil {
		return nil, err
	}
	l := &sharded.Lookup{Crawl: strings.Join(crawls, ","), Via: o.Query.Via, MaxAge: o.MaxAge, Rate: env.Rate}
	if len(crawls) > 0 || env.Crawls.ChosenDataURL() != "" {
		l.DataURL = store.Abs(env.Crawls.Data())
	}
	if len(crawls) > 0 {
		l.IndexURL = store.Abs(env.Crawls.Index())
	}
	for _, index := range o.Query.Indexes {
		l.Indexes = append(l.Indexes, store.Abs(index))
	}
	for _, name := range append(l.Places(), l.IndexURL) {
		if label := store.Redact(name); label != name {
			return nil, account.Usagef("a plan holds no password or signature, so workers cannot read %s; use s3:// with credentials", label)
		}
	}
	return l, nil
}

// LookUp is the step of a worker that is one of so many shards.
func LookUp(ctx context.Context, env *input.Env, shards int, plan *sharded.Plan, dir *crawldir.Dir, partition *crawl.Partition) error {
	l := plan.Lookup
	options := env.Options
	options.DataURL, options.IndexURL = l.DataURL, l.IndexURL
	options.Rate = fleet.RateFor(l.Places(), cmp.Or(env.Rate, l.Rate), min(shards, plan.Partitions))
	env, err := input.NewEnv(options)
	if err != nil {
		return err
	}
	f := newFiller(env, Options{Query: lookup.Query{Crawl: l.Crawl, Indexes: l.Indexes, Via: l.Via}}, plan.Settings.Agent)
	f.dir, f.partition = dir, partition
	f.maxAge, err = parseMaxAge(l.MaxAge)
	if err == nil {
		err = f.readWanted()
	}
	if err != nil {
		return err
	}
	return f.resolve(ctx, f.list)
}

func (f *filler) readWanted() error {
	f.dir.Lock()
	defer f.dir.Unlock()
	for _, stored := range f.dir.State.Scan(frontier.Wanted) {
		if len(stored) == 0 { // It was sent away.
			continue
		}
		m, err := frontier.ParseMessage(stored)
		if err != nil {
			return err
		}
		f.list = append(f.list, crawl.Seed{URL: m.URL, Bare: m.Bare})
		if m.Bare {
			f.bare[m.URL] = true
		}
	}
	return f.dir.State.Err()
}

// sendAway reports whether a URL belongs to another partition, which it then asks once to look
// it up. The caller holds the lock.
func (f *filler) sendAway(url string) bool {
	if f.partition == nil {
		return false
	}
	domain := weburl.Domain(weburl.Host(url))
	if f.partition.Owns(domain) {
		return false
	}
	if _, isSent := f.dir.State.Get(frontier.Wanted, url); !isSent {
		f.dir.State.Set(frontier.Wanted, url, nil)
		f.partition.Send(domain, &frontier.Message{Kind: frontier.WantedMessage, Entry: frontier.Entry{URL: url}})
	}
	return true
}

// WriteOutcomes writes the rows of urls.jsonl from the states of all partitions.
func WriteOutcomes(w io.Writer, view *crawldir.Dir, list []crawl.Seed) (Tally, error) {
	seen := map[string]bool{}
	f := &filler{dir: view, mayBeUnderWay: true}
	for _, seed := range list {
		if !seen[seed.Given] {
			seen[seed.Given] = true
			f.list = append(f.list, seed)
		}
	}
	view.Lock()
	defer view.Unlock()
	err := f.writeJSONL(w)
	return f.tally, err
}
