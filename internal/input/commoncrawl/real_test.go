package commoncrawl

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

const realCrawl = "CC-MAIN-2023-50"

func realSite(t testing.TB) *site {
	s, dir := newSite(t), testenv.Shared(t, "samples/commoncrawl")
	for _, kind := range []Kind{WARC, WAT, WET, Non200, Index, IndexTable} {
		s.PutFile(kind.listingKey(realCrawl), filepath.Join(dir, "paths/track2", filepath.Base(kind.listingKey(realCrawl))))
	}
	s.PutFile(catalogKey, filepath.Join(dir, "index/collinfo.json"))
	return s
}

func TestRealListings(t *testing.T) {
	s := realSite(t)
	all := s.resolve(t, FileSpec{Crawl: realCrawl})
	if len(all.Files) != 90_000 || len(s.Requests("")) != 1 {
		t.Errorf("%d files by %d requests", len(all.Files), len(s.Requests("")))
	}
	if e := s.Estimate(t.Context(), all.Files); e.Bytes>>40 != 93 || len(s.Requests("")) != 1+remoteProbes {
		t.Errorf("%+v by %d requests", e, len(s.Requests("")))
	}
	last := s.resolve(t, FileSpec{Crawl: realCrawl, Kind: "non200", Segments: "99"})
	if len(last.Files) != 900 || !strings.Contains(last.Files[0], "/1700679518883.99/crawldiagnostics/") {
		t.Errorf("%d files from %s", len(last.Files), last.Files[0])
	}

	warc, wet := s.resolve(t, FileSpec{Crawl: realCrawl, Sample: "0.1%"}), s.resolve(t, FileSpec{Crawl: realCrawl, Sample: "0.1%", Kind: "wet"})
	spread := map[segmentID]bool{}
	for i, file := range warc.Files {
		if spread[segmentOf(file)] = true; strings.NewReplacer("/warc/", "/wet/", ".gz", ".wet.gz").Replace(file) != wet.Files[i] {
			t.Errorf("%s is sampled with %s", file, wet.Files[i])
		}
	}
	if len(spread) != 90 || warc.Total != 1000*len(warc.Files) {
		t.Errorf("%d segments, %d of %d files", len(spread), len(warc.Files), warc.Total)
	}

	for kind, want := range map[Kind]int{Index: 302, IndexTable: 900} {
		if keys, err := s.Keys(t.Context(), realCrawl, kind); len(keys) != want {
			t.Errorf("%s: %d keys, %v", kind, len(keys), err)
		}
	}
	crawls, err := s.Crawls(t.Context())
	if check(t, err); len(crawls) < 90 || crawls[len(crawls)-1].ID != "CC-MAIN-2008-2009" {
		t.Errorf("%d crawls: %+v", len(crawls), crawls[0])
	}
	hadoop, err := s.ReadListing(t.Context(), testenv.Shared(t, "samples/commoncrawl/paths/sample.warc.paths"))
	if check(t, err); len(hadoop) != 1000 || !strings.HasPrefix(hadoop[0], s.DataURL+"/crawl-data/CC-MAIN-2016-50/") {
		t.Errorf("%d files from %s", len(hadoop), hadoop[0])
	}
}

func BenchmarkResolve(b *testing.B) {
	s := realSite(b)
	for b.Loop() {
		s.CacheDir = b.TempDir()
		_, err := s.Resolve(b.Context(), FileSpec{Crawl: realCrawl, Segments: "0-99", Sample: "100%"})
		check(b, err)
	}
}
