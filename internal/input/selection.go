package input

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/input/commoncrawl"
	"github.com/warcmill/warcmill/internal/input/filter"
	"github.com/warcmill/warcmill/internal/input/lookup"
	"github.com/warcmill/warcmill/internal/input/records"
	"github.com/warcmill/warcmill/internal/store"
)

// asksIndex reports whether anything but Files.Crawl is set that is for an index.
func (r *Request) asksIndex() bool {
	q := r.Query
	return len(q.Patterns)+len(q.Indexes)+len(r.URLLists) > 0 || q.Match+q.Via != "" || q.Narrows() || r.sites != nil
}

func (r *Request) checkNoFiles() error {
	files := r.Files
	files.Crawl = ""
	if files.Kind == string(commoncrawl.WARC) {
		files.Kind = ""
	}
	switch {
	case len(r.Paths) > 0:
		return account.Usagef("give either INPUT or a query, not both; {index} searches your own archives, and {domain} or {where} filters INPUT")
	case files != commoncrawl.FileSpec{}:
		return account.Usagef("{segments}, {kind}, {news}, {max-files}, {sample} and {seed} choose whole files, and a query chooses records; {limit} takes fewer")
	}
	return nil
}

// ResolveQuery returns the checked query, for a command that reads only its rows.
func (r Request) ResolveQuery(ctx context.Context, env *Env) (lookup.Query, error) {
	if _, err := r.loadFilter(ctx, env); err != nil {
		return lookup.Query{}, err
	}
	return r.query(ctx, env)
}

// ResolveRecords finds single records, for a command that copies them as they are.
// Only those of a list leave anything for the Set's Filter to decide.
func (r Request) ResolveRecords(ctx context.Context, env *Env) (Set, error) {
	compiled, err := r.loadFilter(ctx, env)
	if err != nil {
		return Set{}, err
	}
	var set Set
	if r.hasList() {
		set.Filter = compiled
	}
	set.Selection, _, err = r.collect(ctx, env, compiled, false)
	if err != nil {
		return Set{}, err
	}
	for locations := range set.Selection.ByFile() {
		if err := set.Filter.CheckCrawl(store.Redact(locations[0].File)); err != nil {
			return Set{}, err
		}
	}
	return set, r.findOriginals(ctx, env, set.Selection)
}

// FilesOf returns the files that hold a selection, each with its Records.
func (e *Env) FilesOf(ctx context.Context, selection *records.Selection) (files []File) {
	for locations := range selection.ByFile() {
		f := e.listed(ctx, []string{locations[0].File})[0]
		f.Records = locations
		f.Size = records.Bytes(locations)
		files = append(files, f)
	}
	return files
}

func (r *Request) query(ctx context.Context, env *Env) (lookup.Query, error) {
	q := r.Query
	q.Crawl = r.Files.Crawl
	q.Filter = r.Filter
	if err := checkPatterns(q.Patterns); err != nil {
		return q, err
	}
	for _, name := range r.URLLists {
		listed, err := env.readPatterns(ctx, File{Name: name})
		if err != nil {
			return q, ListError(account.Errorf("{urls}: %w", err))
		}
		q.Patterns = slices.Concat(q.Patterns, listed)
	}
	return q, q.Validate()
}

// selectRecords returns the records of a job, with their files in the order in which
// the user named them, since a job may prefer the earlier of two captures.
func (r Request) selectRecords(ctx context.Context, env *Env, compiled *filter.Filter, forPages bool) (*records.Selection, error) {
	selection, ranks, err := r.collect(ctx, env, compiled, forPages)
	if err != nil {
		return nil, err
	}
	if r.hasList() || len(slices.Compact(slices.Collect(maps.Values(ranks)))) > 1 {
		selection.OrderFiles(ranks)
	}
	if forPages || compiled.Needs(filter.AllGaps) {
		return selection, r.findOriginals(ctx, env, selection)
	}
	// A job on records takes a revisit as it is stored, and needs the original only to judge it.
	for i := range selection.Locations {
		selection.Locations[i].Original = nil
	}
	return selection, nil
}

// findOriginals completes the revisits of a list. Those of a query come with theirs.
func (r Request) findOriginals(ctx context.Context, env *Env, selection *records.Selection) error {
	if !r.hasList() || selection.RawRevisits {
		return nil
	}
	return env.Finder.FindOriginals(ctx, selection.Locations, r.Query.Indexes)
}

// collect returns all the records that are asked for, or an error, and the ranks of
// their files. With forPages the filter also judges their pages, so that whatever a
// row does not tell can wait until then.
func (r Request) collect(ctx context.Context, env *Env, compiled *filter.Filter, forPages bool) (_ *records.Selection, ranks map[string]int, err error) {
	origin := r.origin()
	r.Query.Filter = r.Filter
	c := &collector{locate: env.Finder.Locator(), ranks: map[string]int{}, isList: r.hasList(), rawRevisits: r.Query.TakesRawRevisits()}
	var rows lookup.Rows
	if c.isList {
		r.Query.Indexes = nil // They are only for finding originals.
		rows, err = r.listedRows(ctx, env, forPages)
	} else {
		rows, err = r.indexRows(ctx, env, compiled, forPages)
	}
	if err != nil {
		return nil, nil, err
	}
	stop := env.Track(func() account.Progress {
		return account.Progress{Activity: "selecting", Detail: account.Count(c.found.Load(), "record")}
	})
	defer stop()
	selection, err := records.Select(origin, c.locations(env.Finder.PlaceMissing(ctx, rows)))
	if err := cmp.Or(ctx.Err(), c.explain(err)); err != nil {
		return nil, nil, err
	}
	selection.RawRevisits = c.rawRevisits
	return selection, c.ranks, nil
}

// collector turns rows into the locations of a selection.
type collector struct {
	locate              func(lookup.Row) (records.Location, error)
	isList, rawRevisits bool
	found               atomic.Int64
	// ranks go by a file's first place in a list, or by that of its crawl or index.
	ranks map[string]int
}

func (c *collector) locations(rows lookup.Rows) iter.Seq2[records.Location, error] {
	return func(yield func(records.Location, error) bool) {
		for row, err := range rows {
			var location records.Location
			if c.rawRevisits {
				row.Original = nil
			}
			if err == nil {
				location, err = c.locate(row)
			}
			c.found.Add(1)
			c.rank(location.File, row.Source)
			if !yield(location, err) {
				return
			}
		}
	}
}

func (c *collector) rank(file string, source int) {
	if c.isList {
		source = len(c.ranks)
	}
	if rank, known := c.ranks[file]; !known || source < rank {
		c.ranks[strings.Clone(file)] = source
	}
}

func (c *collector) explain(err error) error {
	switch {
	case lookup.IsHole(err):
		return fmt.Errorf("the lookup is incomplete, so no record was read: %w", err)
	case lookup.IsBadLine(err):
		return account.Errorf("%w; to go on without damaged lines, give the rows of 'warcmill query' to {locations}", err)
	case c.isList, errors.Is(err, records.ErrTooMany):
		return ListError(err)
	}
	return err
}

func (r Request) indexRows(ctx context.Context, env *Env, compiled *filter.Filter, forPages bool) (lookup.Rows, error) {
	// A query that chooses among its rows needs every filter to have judged them.
	if forPages && !r.Query.Narrows() {
		r.Query.Use = lookup.ForPages
		notInRows := []string{"header", "ip", "type", "truncated"}
		if len(r.Query.Indexes) > 0 {
			notInRows = append(notInRows, "language", "languages", "mime_detected")
			r.Filter = r.Filter.OrNoLanguage()
		}
		if slices.ContainsFunc(notInRows, compiled.Mentions) {
			r.Filter.Where = ""
		}
	} else {
		r.Query.Use = lookup.ForCopying
	}
	if r.sites != nil {
		return r.siteRows(ctx, env)
	}
	q, err := r.query(ctx, env)
	if err != nil {
		return nil, err
	}
	return env.Finder.Find(ctx, q)
}

// origin is stored with a selection, to say how it was made if it later changes.
// Like all stored text, it spells options as flags.
func (r *Request) origin() string {
	const most = 3
	var words []string
	add := func(flag string, values ...string) {
		for _, value := range values[:min(len(values), most)] {
			if value != "" {
				words = append(words, fmt.Sprintf("%s %.80s", flag, store.Redact(value)))
			}
		}
		if len(values) > most {
			words = append(words, "...")
		}
	}
	q := r.Query
	add("--locations", r.Locations...)
	if r.Captures != nil {
		words = append(words, "a program's own list")
	}
	add("--crawl", r.Files.Crawl)
	add("--index", q.Indexes...)
	add("--url", q.Patterns...)
	add("--urls", r.URLLists...)
	if r.sites != nil {
		words = append(words, "and the listed sites")
	}
	add("--match", q.Match)
	add("--closest", q.Closest)
	if q.Limit > 0 {
		add("--limit", strconv.FormatInt(q.Limit, 10))
	}
	if q.Latest {
		words = append(words, "--latest")
	}
	if q.Current {
		words = append(words, "--current")
	}
	if q.RawRevisits {
		words = append(words, "--raw-revisits")
	}
	if q.Unique {
		words = append(words, "--unique")
	}
	return strings.Join(words, " ")
}
