package commoncrawl

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/warcmill/warcmill/internal/store"
	"github.com/warcmill/warcmill/internal/testkit/mirror"
	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

func TestLocalMirrorHasItsOwnCatalog(t *testing.T) {
	t.Setenv("WARCMILL_INDEX_URL", "")
	s := Client{DataURL: t.TempDir()}
	own := filepath.Join(s.DataURL, catalogKey)
	if check(t, os.WriteFile(own, nil, 0o666)); s.catalogURL() != own {
		t.Error(s.catalogURL())
	}
	if s.IndexURL = "index"; s.catalogURL() == own {
		t.Error("the chosen index URL is passed over")
	}
}

func TestCrawlIDs(t *testing.T) {
	s := newSite(t)
	for _, id := range []string{"2009-2010", "2012", "2024-10", "2024-51", "2025-05"} {
		s.AddCrawl("CC-MAIN-"+id, mirror.WARC)
	}
	for text, want := range map[string]string{
		"latest": "2025-05", "last:2": "2025-05 2024-51", "2024": "2024-51 2024-10", "2010,2012": "2009-2010 2012",
		"CC-MAIN-2024-51,last:2": "2024-51 2025-05",
	} {
		ids, err := s.CrawlIDs(t.Context(), text)
		if got := strings.ReplaceAll(strings.Join(ids, " "), "CC-MAIN-", ""); got != want || err != nil {
			t.Errorf("%s: %s, %v", text, got, err)
		}
	}
	_, err := s.CrawlIDs(t.Context(), "2011")
	if wantUsage(t, err, "no crawl of that year"); len(s.Requests("")) != 1 {
		t.Errorf("%d requests", len(s.Requests("")))
	}

	s.age(t, 25*time.Hour)
	s.Put(catalogKey, []byte("<html>Down for repairs</html>"))
	if crawls, err := s.Crawls(t.Context()); err != nil || len(crawls) != 5 || len(s.warnings) != 1 {
		t.Errorf("with an old copy: %v, %v, %q", crawls, err, s.warnings)
	}
	s.AddCrawl("CC-MAIN-2025-08", mirror.WARC)
	if crawls, err := s.Crawls(t.Context()); err != nil || len(crawls) != 6 {
		t.Errorf("once the server is back: %v, %v", crawls, err)
	}
}

func TestDamagedCatalogInTheCacheIsNotUsed(t *testing.T) {
	testenv.Slow(t)
	s := newSite(t)
	s.AddCrawl(crawl, mirror.WARC)
	_, err := s.Crawls(t.Context())
	check(t, err)
	name := s.cached(t)[0]
	whole := readFile(t, name)
	for at := range whole {
		damaged := slices.Clone(whole)
		damaged[at] ^= 1
		check(t, os.WriteFile(name, damaged, 0o666))
		if ids, err := s.CrawlIDs(t.Context(), "latest"); err != nil || ids[0] != crawl {
			t.Fatalf("byte %d: %q, %v", at, ids, err)
		}
	}
}

// silentServers is a store in which only local files answer.
type silentServers struct{ store.Store }

func (s silentServers) Open(ctx context.Context, name string, offset, length int64) (store.Reader, error) {
	if store.IsLocal(name) {
		return s.Store.Open(ctx, name, offset, length)
	}
	<-ctx.Done()
	return nil, ctx.Err()
}

func TestLatestDoesNotWaitForTheIndexServer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var warnings int
		c := Client{Store: silentServers{store.New(store.Options{})}, DataURL: t.TempDir(), IndexURL: "http://index.test", CacheDir: t.TempDir(), Warn: func(error) { warnings++ }}
		started := time.Now()
		_, err := c.CrawlIDs(t.Context(), "latest")
		if wantFailure(t, err, "--crawl with an id"); time.Since(started) != catalogTimeout {
			t.Errorf("it failed after %v", time.Since(started))
		}
		for _, list := range []struct{ key, text, want string }{
			{collectionsKey, `<a href="CC-MAIN-2024-51/x">CC-MAIN-2024-51</a> <td>CC-MAIN-2025-05</td> CC-MAIN-YYYY-WW`, "CC-MAIN-2025-05 CC-MAIN-2024-51"},
			{catalogKey, `[{"id":"CC-MAIN-2023-06"},{"id":"CC-MAIN-2023-14"}]`, "CC-MAIN-2023-14 CC-MAIN-2023-06"},
		} {
			check(t, store.Put(t.Context(), c.Store, store.Join(c.DataURL, list.key), []byte(list.text)))
			if ids, err := c.CrawlIDs(t.Context(), "last:2"); err != nil || strings.Join(ids, " ") != list.want {
				t.Errorf("by %s: %q, %v", list.key, ids, err)
			}
		}
		if warnings != 2 {
			t.Errorf("%d warnings", warnings)
		}
	})
}

// age makes everything in the cache older.
func (s *site) age(t *testing.T, by time.Duration) {
	for _, name := range s.cached(t) {
		check(t, os.Chtimes(name, time.Time{}, time.Now().Add(-by)))
	}
}

func (s *site) cached(t *testing.T) []string {
	names, err := filepath.Glob(filepath.Join(s.CacheDir, "*", "*"))
	check(t, err)
	return names
}

func TestCache(t *testing.T) {
	s, selection := newSite(t), FileSpec{Crawl: crawl}
	keys := s.AddCrawl(crawl, mirror.WARC, segments(3, 200, 1)...)
	whole := mirror.Listing(keys)
	for want, bad := range map[string][]byte{
		"cut or damaged": whole[:len(whole)/2], "no listing": []byte("<html>Sign in</html>"), "empty": mirror.Listing(nil),
		"not the name of a file": compress([]byte("Please log in\n")),
		"not a key":              mirror.Listing([]string{"http://127.0.0.1:1/a.warc.gz"}),
	} {
		s.Put(WARC.listingKey(crawl), bad)
		_, err := s.Resolve(t.Context(), selection)
		if wantFailure(t, err, want); len(s.cached(t)) > 0 {
			t.Fatalf("%s: it was cached", want)
		}
	}
	s.Put(WARC.listingKey(crawl), whole)
	s.Reset()
	for requests, spoil := range []func(){
		func() {},
		func() { check(t, os.Truncate(s.cached(t)[0], 100)) },
		func() { s.age(t, 2*time.Hour) },
	} {
		spoil()
		for range 2 {
			if got := s.resolve(t, selection); len(got.Files) != len(keys) || len(s.Requests("")) != requests+1 {
				t.Errorf("step %d: %d files after %d requests", requests, len(got.Files), len(s.Requests("")))
			}
		}
	}

	other := newSite(t)
	other.AddCrawl(crawl, mirror.WARC, segments(1, 1, 1)...)
	for _, other.CacheDir = range []string{s.CacheDir, s.cached(t)[0]} {
		if got := other.resolve(t, selection); len(got.Files) != 1 {
			t.Errorf("another data URL has %d files", len(got.Files))
		}
	}
	if len(other.warnings) != 1 {
		t.Errorf("a cache that cannot be written gives %q", other.warnings)
	}
}
