package lookup

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/warcmill/warcmill/cdxindex"
	"github.com/warcmill/warcmill/internal/input/inventory"
	"github.com/warcmill/warcmill/internal/store"
)

// This file holds the index of a crawl to the crawl's inventory. A crawl writes its
// index only at the end of a run, and plain text cannot show that lines are missing.

const crawlRemedy = "let the crawl finish (on many machines, with `work --phase finish`) or repeat it, or else search an index that `warcmill index` has made of its files"

// faultOfCrawlIndex returns nil also for an index that is no crawl's.
func (s *querySearch) faultOfCrawlIndex(ctx context.Context, name string) error {
	if store.IsHTTP(name) || baseName(name) != inventory.IndexFile {
		return nil
	}
	list := store.Join(directoryOf(name), inventory.Path)
	text, err := store.ReadAll(ctx, s.CommonCrawl.Store, list)
	if err != nil {
		return nil // An uploaded crawl has none, nor has one of the first release.
	}
	listed, err := inventory.Decode(text)
	if err != nil {
		s.Observer.Warn(fmt.Errorf("%s is damaged, so an outdated index would not be noticed; repeating the crawl mends it: %w", store.Redact(list), err))
		return nil
	}
	if listed.IndexBehind {
		return errors.New("its crawl has stored pages since it was written")
	}
	// The search itself names an index that cannot be opened.
	if info, err := s.CommonCrawl.Store.Stat(ctx, name); err == nil && listed.IndexSize > 0 && info.Size != listed.IndexSize {
		return fmt.Errorf("it has %d bytes, but its crawl wrote %d", info.Size, listed.IndexSize)
	}
	return nil
}

// afterHole reports the fault of a crawl's index, and then gives the rows that it has.
func afterHole(name string, fault error, path accessPath) accessPath {
	hole := &cdxindex.HoleError{Part: store.Redact(name), Err: fmt.Errorf("%w; %s", fault, crawlRemedy)}
	return accessPath{path.via, func(ctx context.Context, patterns ...cdxindex.Pattern) captures {
		return func(yield func(cdxindex.Capture, error) bool) {
			if yield(cdxindex.Capture{}, hole) {
				path.search(ctx, patterns...)(yield)
			}
		}
	}}
}

// checkCrawlsHaveIndexes refuses a directory in which one crawl of several has none.
// An index by another name may be one of them all.
func checkCrawlsHaveIndexes(files, indexes []string) error {
	for _, name := range files {
		if !strings.HasSuffix("/"+filepath.ToSlash(name), "/"+inventory.Path) {
			continue
		}
		dir := name[:len(name)-len(inventory.Path)]
		if !slices.ContainsFunc(indexes, func(index string) bool {
			return strings.HasPrefix(index, dir) || baseName(index) != inventory.IndexFile
		}) {
			return fmt.Errorf("%s is missing; %s", store.Redact(dir+inventory.IndexFile), crawlRemedy)
		}
	}
	return nil
}
