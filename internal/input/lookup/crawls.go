package lookup

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/warcmill/warcmill/cdxindex"
	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/input/commoncrawl"
	"github.com/warcmill/warcmill/internal/input/filter"
	"github.com/warcmill/warcmill/internal/input/lookup/columnar"
	"github.com/warcmill/warcmill/internal/input/lookup/rangecache"
	"github.com/warcmill/warcmill/internal/store"
	"github.com/warcmill/warcmill/page"
)

// querySearch is the state of one Find.
type querySearch struct {
	*Finder
	*checkedQuery
	cache *rangecache.Cache
	// Memory and read-ahead are divided by indexCount.
	indexCount int
	// slots bounds the row groups in memory, over all indexes.
	slots chan struct{}
	// What a filter on languages met in the user's own indexes.
	unlabelled atomic.Int64
	judgedAny  atomic.Bool
}

func newQuerySearch(f *Finder, q *checkedQuery) *querySearch {
	return &querySearch{
		Finder: f, checkedQuery: q, indexCount: 1,
		cache: rangecache.New(f.CommonCrawl.Store, f.CommonCrawl.Cache()),
		slots: make(chan struct{}, min(2*runtime.GOMAXPROCS(0), 8)),
	}
}

type captures = iter.Seq2[cdxindex.Capture, error]

// accessPath is one way to search an index.
type accessPath struct {
	via    string
	search func(context.Context, ...cdxindex.Pattern) captures
}

// searchedIndex is a crawl or an index of the user's. Its fallback may be zero.
type searchedIndex struct {
	crawl, index    string
	first, fallback accessPath
	// mayLackLanguages is false for Common Crawl's indexes and their copies in Parquet.
	mayLackLanguages bool
}

func (s *querySearch) crawlIndexes(ctx context.Context) ([]searchedIndex, error) {
	ids, err := s.Crawls(ctx, s.Query)
	if err != nil {
		return nil, err
	}
	via, fallback := s.Via, ""
	hasServer := store.IsHTTP(s.CommonCrawl.Index())
	switch {
	case via == ViaServer && !hasServer:
		return nil, account.Usagef("{via} server: {index-url} %q is no http(s):// URL", s.CommonCrawl.Index())
	case via != ViaAuto:
	case slices.ContainsFunc(s.patterns, isBroad) && len(s.Filter.MediaTypes)+len(s.Filter.Languages) > 0:
		via, fallback = ViaColumnar, ViaZipNum
	case hasServer:
		via, fallback = ViaZipNum, ViaServer
	default:
		via = ViaZipNum
	}
	s.indexCount = len(ids)
	indexes := make([]searchedIndex, len(ids))
	var unlabelled []string
	for i, id := range ids {
		indexes[i] = searchedIndex{crawl: id, first: s.crawlPath(id, via), fallback: s.crawlPath(id, fallback)}
		if id < "CC-MAIN-2018-34" || via == ViaColumnar && id < "CC-MAIN-2018-39" {
			unlabelled = append(unlabelled, id)
		}
	}
	s.Observer.Inform(fmt.Sprintf("searching %s via %s", describeCrawls(ids), via))
	if len(unlabelled) > 0 && s.filter.Need()&page.Language != 0 {
		s.Observer.Warn(fmt.Errorf("the index has no languages in %s, so no language matches there", describeCrawls(unlabelled)))
	}
	return indexes, nil
}

func describeCrawls(names []string) string {
	if len(names) <= 3 {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%d crawls from %s to %s", len(names), slices.Min(names), slices.Max(names))
}

func (s *querySearch) crawlPath(id, via string) accessPath {
	switch via {
	case ViaZipNum:
		return s.zipNum(store.Join(s.CommonCrawl.Data(), "cc-index/collections", id, "indexes", clusterName))
	case ViaServer:
		return s.server(store.Join(s.CommonCrawl.Index(), id+"-index"))
	case ViaColumnar:
		return accessPath{via, func(ctx context.Context, patterns ...cdxindex.Pattern) captures {
			files, err := s.tableFiles(ctx, id)
			if err != nil {
				hole := &cdxindex.HoleError{Part: "the columnar index", Err: err}
				return func(yield func(cdxindex.Capture, error) bool) { yield(cdxindex.Capture{}, hole) }
			}
			return s.columnar(files).search(ctx, patterns...)
		}}
	}
	return accessPath{}
}

const clusterName = "cluster.idx"

func (s *querySearch) zipNum(name string) accessPath {
	options := &cdxindex.IndexOptions{Open: s.cache.Below(name), ReadAhead: max(10/s.indexCount, 1)}
	return accessPath{ViaZipNum, cdxindex.NewZipNum(name, options).Search}
}

// server searches a CDX API, within the request budget of Client.
func (s *querySearch) server(endpoint string) accessPath {
	return accessPath{ViaServer, cdxindex.NewServerWith(endpoint, &cdxindex.ServerOptions{Get: s.Client.GetSerially}).Search}
}

// tableFiles lists a crawl's Parquet files, also in a mirror that lacks the listing.
func (s *querySearch) tableFiles(ctx context.Context, id string) (files []string, err error) {
	keys, err := s.CommonCrawl.Keys(ctx, id, commoncrawl.IndexTable)
	for _, key := range keys {
		if isParquet(key) {
			files = append(files, store.Join(s.CommonCrawl.Data(), key))
		}
	}
	if errors.Is(err, fs.ErrNotExist) && !store.IsHTTP(s.CommonCrawl.Data()) {
		if found, listErr := s.list(ctx, store.Join(s.CommonCrawl.Data(), "cc-index/table/cc-main/warc/crawl="+id)); listErr == nil {
			files = slices.DeleteFunc(found, func(name string) bool { return !isParquet(name) })
		}
	}
	switch {
	case len(files) > 0:
		return files, nil
	case err == nil:
		err = errors.New("its listing has no Parquet files")
	}
	return nil, err
}

func (s *querySearch) columnar(files []string) accessPath {
	table := columnar.Table{
		Store: s.CommonCrawl.Store, Files: files, Cache: s.cache, Slots: s.slots,
		Memory: s.sortMemory(), TmpDir: s.Fetcher.TmpDir,
		Immutable: len(s.Indexes) == 0 && slices.Contains([]string{commoncrawl.DefaultDataURL, "s3://commoncrawl"}, strings.TrimSuffix(s.CommonCrawl.Data(), "/")),
	}
	// Small columns can answer these filters, before the large ones are read.
	spec := filter.Spec{Statuses: s.Filter.Statuses, MediaTypes: s.Filter.MediaTypes, Languages: s.Filter.Languages}
	if !spec.IsZero() {
		coarse, _ := filter.Compile(spec) // the whole filter has compiled
		table.NewJudge = func() func(*cdxindex.Capture) (bool, error) { return Judge(coarse) }
	}
	return accessPath{ViaColumnar, table.Search}
}
