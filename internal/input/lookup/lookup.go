// Package lookup answers a query from the URL indexes of any number of crawls,
// or from a user's own, as one sorted stream of rows.
package lookup

import (
	"cmp"
	"context"
	"errors"
	"iter"

	"github.com/warcmill/warcmill/cdxindex"
	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/input/commoncrawl"
	"github.com/warcmill/warcmill/internal/input/records"
	"github.com/warcmill/warcmill/internal/store/polite"
	"github.com/warcmill/warcmill/page"
)

// Finder searches indexes.
type Finder struct {
	// CommonCrawl is where crawls are. Its Store reads all files.
	CommonCrawl *commoncrawl.Client
	// Client makes the requests to index servers.
	Client *polite.Client
	// Fetcher reads records whose rows lack a language, and has the TmpDir.
	Fetcher *records.Fetcher
	// Observer is told which indexes are asked, and of fallbacks.
	Observer account.Observer
}

// Row is a capture, and where it is listed.
type Row struct {
	cdxindex.Capture
	// Crawl is the id of a crawl, or else Index is the file or server that has the row.
	Crawl, Index string

	// isDamaged marks a record that could not be judged. Its row stays, so that
	// whoever reads it names the damage, but it never takes another's place.
	isDamaged bool
}

// Rows yields rows in order of key and time. An error for which IsHole or
// IsBadLine holds comes in place of some rows, and more may follow. Any other is final.
type Rows = iter.Seq2[Row, error]

// IsHole reports whether err stands for a part of an index that could not be
// read. The answer is then incomplete.
func IsHole(err error) bool {
	_, ok := errors.AsType[*cdxindex.HoleError](err)
	return ok
}

// IsBadLine reports whether err stands for one damaged line of an index.
func IsBadLine(err error) bool {
	_, ok := errors.AsType[*cdxindex.LineError](err)
	return ok
}

// Find checks q and finds its indexes. It searches them when the rows are read, which
// can be done once. For wrong usage, account.IsUsage holds of the error.
func (f *Finder) Find(ctx context.Context, q Query) (Rows, error) {
	checked, err := q.compile()
	if err != nil {
		return nil, err
	}
	s := newQuerySearch(f, checked)
	var indexes []searchedIndex
	if len(q.Indexes) > 0 {
		indexes, err = s.ownIndexes(ctx)
	} else {
		indexes, err = s.crawlIndexes(ctx)
	}
	if err != nil {
		return nil, err
	}
	streams := make([]func(context.Context) Rows, len(indexes))
	for i, idx := range indexes {
		streams[i] = func(ctx context.Context) Rows {
			if idx.mayLackLanguages && s.filter.Need()&page.Language != 0 {
				return s.filterOwn(ctx, s.rows(ctx, idx))
			}
			return filtered(s.rows(ctx, idx), s.filter)
		}
	}
	return s.namingUnlabelled(checked.narrowed(withoutRepeats(merge(ctx, streams)))), nil
}

// Crawls returns the ids of the crawls that q asks, and none if it has Indexes.
// Joined by commas in q.Crawl, they keep "latest" from moving.
func (f *Finder) Crawls(ctx context.Context, q Query) ([]string, error) {
	if len(q.Indexes) > 0 {
		return nil, nil
	}
	return f.CommonCrawl.CrawlIDs(ctx, cmp.Or(q.Crawl, "latest"))
}
