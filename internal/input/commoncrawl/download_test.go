package commoncrawl

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/store"
	"github.com/warcmill/warcmill/internal/store/polite"
	"github.com/warcmill/warcmill/internal/testkit/mirror"
	"github.com/warcmill/warcmill/internal/testkit/storetest"
	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

func (s *site) tree(t *testing.T, dir string) (keys []string) {
	for info, err := range s.Store.List(t.Context(), dir) {
		check(t, err)
		keys = append(keys, store.Rel(dir, info.Name))
	}
	return keys
}

func TestDownloadMakesADataURL(t *testing.T) {
	for name, destination := range map[string]func(*testing.T) string{
		"disk": func(t *testing.T) string { return filepath.Join(t.TempDir(), "new") },
		"s3": func(t *testing.T) string {
			minio := storetest.StartMinIO(t)
			minio.Setenv(t)
			return minio.NamedBucket(t, "commoncrawl")
		},
	} {
		t.Run(name, func(t *testing.T) {
			s, dir, contents := newSite(t), destination(t), segments(3, 2, 1000)
			keys := s.AddCrawl(crawl, mirror.WET, contents...)
			selection := FileSpec{Crawl: "latest", Kind: "wet", Segments: "1-2"}
			s.Remove(keys[3])
			got, err := s.Download(t.Context(), s.resolve(t, selection), dir, DownloadOptions{Observer: account.Silent{}})
			if wantFailure(t, err, keys[3]); got != (Downloaded{Fetched: 3, Bytes: 3000}) {
				t.Errorf("%+v", got)
			}
			s.Put(keys[3], contents[1][1])
			s.Reset()
			got, err = s.Download(t.Context(), s.resolve(t, selection), dir, DownloadOptions{Observer: account.Silent{}})
			if err != nil || got != (Downloaded{Fetched: 1, Kept: 3, Bytes: 1000}) || len(s.Requests("")) != 1 {
				t.Errorf("%+v by %d requests, %v", got, len(s.Requests("")), err)
			}

			s.Close()
			s.DataURL, s.IndexURL = dir, dir
			files := s.resolve(t, selection).Files
			if !slices.Equal(s.keys(files), keys[2:]) || len(s.tree(t, dir)) != 6 {
				t.Fatalf("selected %q from %q", files, s.tree(t, dir))
			}
			for i, want := range slices.Concat(contents[1:]...) {
				if data, err := store.ReadAll(t.Context(), s.Store, files[i]); !bytes.Equal(data, want) {
					t.Errorf("%s differs: %v", files[i], err)
				}
			}
		})
	}
}

// stopAt cancels a download once so many bytes have arrived.
type stopAt struct {
	account.Silent
	bytes  int64
	cancel func()
}

func (s stopAt) Track(measure func() account.Progress) (stop func()) {
	var stopped atomic.Bool
	go func() {
		for !stopped.Load() && measure().Done < s.bytes {
			time.Sleep(time.Millisecond)
		}
		s.cancel()
	}()
	return func() { stopped.Store(true) }
}

func TestDownloadResumes(t *testing.T) {
	for _, replaced := range []bool{false, true} {
		s, dir, contents := newSite(t), t.TempDir(), segments(2, 1, 1<<20)
		key, want := s.AddCrawl(crawl, mirror.WARC, contents[0])[0], contents[0][0]
		files := s.resolve(t, FileSpec{Crawl: crawl})
		s.Inject(mirror.Fault{Cut: mirror.Stall, After: 400_000})
		ctx, cancel := context.WithCancel(t.Context())
		_, err := s.Download(ctx, files, dir, DownloadOptions{Observer: stopAt{bytes: 400_000, cancel: cancel}})
		cancel()
		if !errors.Is(err, context.Canceled) {
			t.Fatal(err)
		}
		for _, left := range s.tree(t, dir) {
			if !store.IsTemporary(left) && !IsListing(left) {
				t.Errorf("an interrupted download left %s", left)
			}
		}

		s.Reset()
		wantBytes := int64(len(want) - 400_000)
		if replaced {
			want, wantBytes = contents[1][0], 1<<20
			s.Put(key, want)
		}
		got, err := s.Download(t.Context(), files, dir, DownloadOptions{Observer: account.Silent{}})
		if check(t, err); got.Bytes != wantBytes || !bytes.Equal(readFile(t, filepath.Join(dir, key)), want) || len(s.tree(t, dir)) != 2 {
			t.Errorf("replaced %v: %+v, leaving %q", replaced, got, s.tree(t, dir))
		}
	}
}

func TestDownloadStartsAgainAfterAChange(t *testing.T) {
	s, dir, contents := newSite(t), t.TempDir(), segments(1, 1, 1<<20)
	key := s.AddCrawl(crawl, mirror.WARC, contents...)[0]
	s.Inject(mirror.Fault{Key: key, Cut: mirror.Hangup, After: 1000, Times: 1}, mirror.Fault{Key: key, ChangeETag: true})
	got, err := s.Download(t.Context(), s.resolve(t, FileSpec{Crawl: crawl}), dir, DownloadOptions{Observer: account.Silent{}})
	if check(t, err); got.Bytes != 1<<20+1000 || !bytes.Equal(readFile(t, filepath.Join(dir, key)), contents[0][0]) {
		t.Errorf("%+v", got)
	}
}

func TestDownloadStopsWhenBlocked(t *testing.T) {
	s := newSite(t)
	s.AddCrawl(crawl, mirror.WARC, segments(1, 100, 1)...)
	s.Inject(mirror.Fault{Skip: 3, Status: 403})
	got, err := s.Download(t.Context(), s.resolve(t, FileSpec{Crawl: crawl}), t.TempDir(), DownloadOptions{Files: 1, Observer: account.Silent{}})
	if !errors.Is(err, polite.ErrBlocked) || got.Fetched != 2 || len(s.Requests("")) > 10 {
		t.Errorf("%+v by %d requests, %v", got, len(s.Requests("")), err)
	}
}

func TestDownloadStaysInItsTree(t *testing.T) {
	s, top := newSite(t), t.TempDir()
	dir, outside := filepath.Join(top, "a", "mirror"), filepath.Join(top, "outside")
	check(t, errors.Join(os.MkdirAll(dir, 0o777), os.Mkdir(outside, 0o777), os.Symlink(outside, filepath.Join(dir, "link"))))
	var files []string
	for _, key := range []string{"../x", "crawl-data/../../x", `a\..\..\x`, "C:/x", "a//x", "link/x", "link/sub/x"} {
		files = append(files, s.Put(key, []byte("x")))
		s.Put(WARC.listingKey(crawl), mirror.Listing([]string{key}))
		s.CacheDir = t.TempDir()
		if _, err := s.Resolve(t.Context(), FileSpec{Crawl: crawl}); err == nil && !strings.HasPrefix(key, "link") {
			t.Errorf("a listing may name %q", key)
		}
	}
	files = append(files, s.DataURL+"/%2e%2e/x", filepath.Join(top, "elsewhere.warc"))
	got, err := s.Download(t.Context(), &FileList{Files: files}, dir, DownloadOptions{Observer: account.Silent{}})
	if err == nil || got != (Downloaded{}) || !strings.Contains(err.Error(), fmt.Sprintf("%d of %[1]d files failed", len(files))) || len(s.tree(t, top)) > 0 {
		t.Errorf("%+v wrote %q, %v", got, s.tree(t, top), err)
	}
	_, err = s.Download(t.Context(), &FileList{}, s.DataURL, DownloadOptions{Observer: account.Silent{}})
	wantUsage(t, err, "directory")
}

func TestDownloadsShareATree(t *testing.T) {
	s, dir := newSite(t), t.TempDir()
	keys := s.AddCrawl(crawl, mirror.WARC, segments(8, 1, 10)...)
	var downloads errgroup.Group
	for segment := range keys {
		files := s.resolve(t, FileSpec{Crawl: crawl, Segments: strconv.Itoa(segment)})
		downloads.Go(func() error {
			_, err := s.Download(t.Context(), files, dir, DownloadOptions{Observer: account.Silent{}})
			return err
		})
	}
	if check(t, downloads.Wait()); len(s.tree(t, dir)) != len(keys)+1 {
		t.Errorf("%q", s.tree(t, dir))
	}
}

func TestTwoFilesForOneKey(t *testing.T) {
	s := newSite(t)
	url := s.Put("file", []byte("x"))
	got, err := s.Download(t.Context(), &FileList{Files: []string{url, url, url + "?part=2"}}, t.TempDir(), DownloadOptions{Observer: account.Silent{}})
	if wantFailure(t, err, "same file"); got != (Downloaded{Fetched: 1, Kept: 1, Bytes: 1}) {
		t.Errorf("%+v", got)
	}
}

func TestMirrorWithoutListings(t *testing.T) {
	s, dir := newSite(t), t.TempDir()
	keys := s.AddCrawl(crawl, mirror.WAT, segments(2, 2, 1)...)
	files, err := s.ReadListing(t.Context(), s.DataURL+"/"+WAT.listingKey(crawl))
	check(t, err)
	_, err = s.Download(t.Context(), &FileList{Files: files[1:]}, dir, DownloadOptions{Observer: account.Silent{}})
	check(t, err)

	s.DataURL = dir
	if got := s.keys(s.resolve(t, FileSpec{Crawl: crawl, Kind: "wat"}).Files); !slices.Equal(got, keys[1:]) || len(s.warnings) != 1 {
		t.Errorf("%q, with warnings %q", got, s.warnings)
	}
	_, err = s.Resolve(t.Context(), FileSpec{Crawl: crawl, Kind: "wat", Segments: "1"})
	wantUsage(t, err, "use names")
	if _, err = s.Resolve(t.Context(), FileSpec{Crawl: crawl}); !errors.Is(err, fs.ErrNotExist) {
		t.Error(err)
	}
}

// The whole way, against a server that limits requests and drops connections.
func TestDownloadFromAHardPressedServer(t *testing.T) {
	testenv.Slow(t)
	m, contents, dir := mirror.New(t, mirror.Options{RequestsPerSecond: 15}), segments(2, 8, 300_000), t.TempDir()
	keys := m.AddCrawl(crawl, mirror.WARC, contents...)
	m.Inject(mirror.Fault{Skip: 2, Times: 4, Status: 503}, mirror.Fault{Times: 6, Cut: mirror.Reset, After: 100_000})
	s := Client{Store: store.New(store.Options{Backoff: 10 * time.Millisecond}), DataURL: m.URL, IndexURL: m.URL, CacheDir: t.TempDir()}
	files, err := s.Resolve(t.Context(), FileSpec{Crawl: crawl})
	check(t, err)
	_, err = s.Download(t.Context(), files, dir, DownloadOptions{Observer: account.Silent{}})
	check(t, err)
	for i, want := range slices.Concat(contents...) {
		if !bytes.Equal(readFile(t, filepath.Join(dir, keys[i])), want) {
			t.Errorf("%s differs", keys[i])
		}
	}
}
