// Package search answers queries from the result of the job fulltext.
package search

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"sort"

	"github.com/warcmill/warcmill/internal/content/fulltext"
	"github.com/warcmill/warcmill/internal/ordered"
	"github.com/warcmill/warcmill/internal/store"
	"github.com/warcmill/warcmill/internal/table/rowset"
)

// ErrNoDocument says that an index has no document with that number.
var ErrNoDocument = errors.New("the index has no such document")

// remoteParts is how many parts on a server are searched at once.
const remoteParts = 16

// An Index is safe for concurrent use. It must be closed.
type Index struct {
	// Warnings say why it may hold fewer pages than the user expects.
	Warnings []error

	parts   []*part
	workers int
	// totals are those of all parts.
	totals fulltext.Totals
}

// A Document is one capture. Its strings are as they were crawled.
type Document struct {
	// Number counts from 0, and holds until the index is made again or appended to.
	Number int64
	fulltext.Page
}

// Open opens the complete run in dir, on disk, in S3 or over HTTP. Anything else
// than an index gives an error that wraps [rowset.ErrNoIndex].
func Open(ctx context.Context, s store.Store, dir string) (*Index, error) {
	set, err := rowset.Finder{Store: s}.FindIndex(ctx, dir)
	if err != nil {
		return nil, err
	}
	x := &Index{Warnings: set.Warnings(), workers: runtime.GOMAXPROCS(0)}
	var cache *rangeCache
	if !store.IsLocal(dir) {
		x.workers = remoteParts
		cache = new(rangeCache)
	}
	for _, file := range set.Files {
		x.parts = append(x.parts, newPart(s, file, cache, int64(x.totals.Pages)))
		x.totals.Pages += int(file.Rows)
	}
	totals := make([]fulltext.Totals, len(x.parts))
	err = x.eachPart(ctx, func(_ context.Context, i int, r *fulltext.Reader) error {
		totals[i] = r.Totals
		return nil
	})
	if err != nil {
		return nil, errors.Join(err, x.Close())
	}
	x.totals.Languages = map[string]int64{}
	for _, t := range totals {
		x.totals.Tokens += t.Tokens
		for code, pages := range t.Languages {
			x.totals.Languages[code] += pages
		}
	}
	return x, nil
}

func (x *Index) eachPart(ctx context.Context, do func(ctx context.Context, i int, r *fulltext.Reader) error) error {
	return ordered.Each(ctx, x.workers, len(x.parts), func(ctx context.Context, _, i int) error {
		return x.parts[i].use(ctx, func(r *fulltext.Reader) error { return do(ctx, i, r) })
	})
}

// Close waits for the calls that are under way.
func (x *Index) Close() (err error) {
	for _, p := range x.parts {
		err = errors.Join(err, p.close())
	}
	return err
}

// Documents returns how many there are.
func (x *Index) Documents() int64 { return int64(x.totals.Pages) }

// A Language has its Code in ISO 639-3. That is empty for documents without any.
type Language struct {
	Code      string
	Documents int64
}

// Languages returns those of the index, the most common first.
func (x *Index) Languages() (languages []Language) {
	for _, code := range slices.Sorted(maps.Keys(x.totals.Languages)) {
		languages = append(languages, Language{code, x.totals.Languages[code]})
	}
	slices.SortStableFunc(languages, func(a, b Language) int { return cmp.Compare(b.Documents, a.Documents) })
	return languages
}

// Document returns one with its whole text.
func (x *Index) Document(ctx context.Context, number int64) (d Document, text string, err error) {
	if number < 0 || number >= x.Documents() {
		return d, "", fmt.Errorf("%w: %d", ErrNoDocument, number)
	}
	p := x.parts[sort.Search(len(x.parts), func(i int) bool { return x.parts[i].first > number })-1]
	id := int(number - p.first)
	d.Number = number
	err = p.use(ctx, func(r *fulltext.Reader) (err error) {
		if d.Page, err = r.Page(ctx, id); err != nil {
			return err
		}
		text, err = r.Text(ctx, id)
		return err
	})
	return d, text, err
}

// Captures returns those of a URL, the earliest first. HTTP and HTTPS count as the same.
func (x *Index) Captures(ctx context.Context, url string) ([]Document, error) {
	key := fulltext.Key(url)
	found := make([][]Document, len(x.parts))
	err := x.eachPart(ctx, func(ctx context.Context, i int, r *fulltext.Reader) error {
		pages, err := pagesWith(ctx, r, fulltext.KeyPhrase(key))
		if err != nil {
			return err
		}
		for id := range pages.all() {
			page, err := r.Page(ctx, id)
			if err != nil {
				return err
			}
			if fulltext.Key(page.URL) == key {
				found[i] = append(found[i], Document{x.parts[i].first + int64(id), page})
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	captures := slices.Concat(found...)
	slices.SortStableFunc(captures, func(a, b Document) int { return a.Date.Compare(b.Date) })
	return captures, nil
}
