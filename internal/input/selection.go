package input

import (
	"context"
	"errors"
	"fmt"
	"iter"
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
	return len(q.Patterns)+len(q.Indexes)+len(r.URLLists) > 0 || q.Match+q.Via != "" || q.Narrows()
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
	if len(r.Locations) > 0 {
		set.Filter = compiled
	}
	set.Selection, err = r.selectRecords(ctx, env, compiled, false)
	return set, err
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
	for _, name := range r.URLLists {
		listed, err := env.readPatterns(ctx, File{Name: name})
		if err != nil {
			return q, ListError(account.Errorf("{urls}: %w", err))
		}
		q.Patterns = slices.Concat(q.Patterns, listed)
	}
	return q, q.Validate()
}

// selectRecords returns all the records that are asked for, or an error. With
// forPages the filter also judges their pages, so that whatever a row does not
// tell can wait until then.
func (r Request) selectRecords(ctx context.Context, env *Env, compiled *filter.Filter, forPages bool) (*records.Selection, error) {
	var rows lookup.Rows
	var err error
	if len(r.Locations) > 0 {
		rows, err = r.listedRows(ctx, env, forPages)
	} else {
		rows, err = r.indexRows(ctx, env, compiled, forPages)
	}
	if err != nil {
		return nil, err
	}
	var found atomic.Int64
	stop := env.Track(func() account.Progress {
		return account.Progress{Activity: "selecting", Detail: account.Count(found.Load(), "record")}
	})
	defer stop()
	selection, err := records.Select(r.origin(), locations(env.Finder, rows, &found))
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case lookup.IsHole(err):
		return nil, fmt.Errorf("the lookup is incomplete, so no record was read: %w", err)
	case lookup.IsBadLine(err):
		return nil, account.Errorf("%w; to go on without damaged lines, give the rows of 'warcmill query' to {locations}", err)
	case len(r.Locations) > 0, errors.Is(err, records.ErrTooMany):
		return selection, ListError(err)
	}
	return selection, err
}

func (r Request) indexRows(ctx context.Context, env *Env, compiled *filter.Filter, forPages bool) (lookup.Rows, error) {
	// A query that chooses among its rows needs every filter to have judged them.
	if forPages && !r.Query.Narrows() {
		notInRows := []string{"header", "ip", "type"}
		if len(r.Query.Indexes) > 0 {
			notInRows = append(notInRows, "language", "languages")
			r.Filter = r.Filter.OrNoLanguage()
		}
		if slices.ContainsFunc(notInRows, compiled.Mentions) {
			r.Filter.Where = ""
		}
	} else {
		r.Query.ReadLanguages = true
	}
	q, err := r.query(ctx, env)
	if err != nil {
		return nil, err
	}
	return env.Finder.Find(ctx, q)
}

func locations(finder *lookup.Finder, rows lookup.Rows, found *atomic.Int64) iter.Seq2[records.Location, error] {
	locate := finder.Locator()
	return func(yield func(records.Location, error) bool) {
		for row, err := range rows {
			var location records.Location
			if err == nil {
				location, err = locate(row)
			}
			found.Add(1)
			if !yield(location, err) {
				return
			}
		}
	}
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
	add("--crawl", r.Files.Crawl)
	add("--index", q.Indexes...)
	add("--url", q.Patterns...)
	add("--urls", r.URLLists...)
	add("--match", q.Match)
	add("--closest", q.Closest)
	if q.Limit > 0 {
		add("--limit", strconv.FormatInt(q.Limit, 10))
	}
	if q.Latest {
		words = append(words, "--latest")
	}
	if q.Unique {
		words = append(words, "--unique")
	}
	return strings.Join(words, " ")
}
