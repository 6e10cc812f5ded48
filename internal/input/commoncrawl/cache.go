package commoncrawl

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/warcmill/warcmill/internal/decode/unpack"
	"github.com/warcmill/warcmill/internal/store"
)

// maxListingSize bounds a listing, packed or not. That of a crawl is 10 MB.
const maxListingSize = 1 << 30

var errTooLarge = errors.New("larger than 1 GiB, which is the limit for a listing")

// cacheFile is the place of a remote file in the cache. The zero value, for a
// file that is not cached, holds nothing and keeps nothing.
type cacheFile struct {
	source *Client
	path   string
}

func (s *Client) cacheFile(url string) cacheFile {
	dir := cmp.Or(s.CacheDir, os.Getenv("WARCMILL_CACHE_DIR"))
	if user, err := os.UserCacheDir(); dir == "" && err == nil {
		dir = filepath.Join(user, "warcmill")
	}
	if dir == "" || store.IsLocal(url) {
		return cacheFile{}
	}
	url = store.Redact(url)
	identity := url
	if store.IsS3(url) {
		// The same name is another bucket at another endpoint, which a profile may set.
		for _, variable := range []string{"AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3", "AWS_PROFILE"} {
			identity += "\n" + os.Getenv(variable)
		}
	}
	sum := sha256.Sum256([]byte(identity))
	url, _, _ = strings.Cut(url, "?")
	return cacheFile{s, filepath.Join(dir, "listings", fmt.Sprintf("%x-%s", sum[:12], path.Base(url)))}
}

// read returns nil if there is no copy.
func (c cacheFile) read() (data []byte, age time.Duration) {
	fi, err := os.Stat(c.path)
	if err != nil {
		return nil, 0
	}
	if data, err = os.ReadFile(c.path); err != nil {
		return nil, 0
	}
	return data, time.Since(fi.ModTime()).Abs()
}

// write replaces the copy in one step. A cache that cannot be written costs only time.
func (c cacheFile) write(ctx context.Context, data []byte) {
	if c.path == "" {
		return
	}
	if err := store.Replace(ctx, c.source.Store, c.path, data); err != nil && ctx.Err() == nil {
		c.source.warn(fmt.Errorf("not cached: %w", err))
	}
}

func (s *Client) fetch(ctx context.Context, name string) ([]byte, error) {
	r, err := s.Store.Open(ctx, name, 0, -1)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	if r.Info().Size <= maxListingSize {
		data, err := io.ReadAll(io.LimitReader(r, maxListingSize+1))
		if err != nil || len(data) <= maxListingSize {
			return data, err
		}
	}
	return nil, fmt.Errorf("%s: %w", store.Redact(name), errTooLarge)
}

// listing is one of the *.paths.gz files below the data URL.
type listing struct {
	key     string
	kind    Kind
	growing bool

	keys []string
	// data is the file as it was served; nil if keys were found without it.
	data []byte
}

// load fills in a listing, from the cache if it can.
func (s *Client) load(ctx context.Context, l *listing) (err error) {
	url := store.Join(s.Data(), l.key)
	// Common Crawl all but never changes a listing; a mirror's owner may.
	maxAge := time.Hour
	if _, official := cutBase(url, officialBases); official {
		maxAge = 30 * 24 * time.Hour
	}
	var cache cacheFile
	if !l.growing {
		cache = s.cacheFile(url)
	}
	if data, age := cache.read(); data != nil && age < maxAge && l.parse(data) == nil {
		return nil
	}
	data, err := s.fetch(ctx, url)
	if errors.Is(err, fs.ErrNotExist) && store.IsLocal(url) {
		return s.scan(ctx, l, err)
	} else if err != nil {
		return err
	}
	if err := l.parse(data); err != nil {
		return fmt.Errorf("%s: %w", store.Redact(url), err)
	}
	if unpack.Sniff(data) == unpack.Gzip { // only its checksum would show a copy to be whole
		cache.write(ctx, data)
	}
	return nil
}

func (l *listing) parse(data []byte) error {
	l.data, l.keys = data, nil
	_, err := eachEntry(data, func(entry string) error {
		key, _ := cutBase(entry, knownBases)
		key = strings.TrimLeft(key, "/")
		l.keys = append(l.keys, key)
		return checkKey(key)
	})
	l.keys, _ = withoutRepeats(l.keys)
	return err
}

// scan stands in for the listing of a local mirror that another tool made.
func (s *Client) scan(ctx context.Context, l *listing, missing error) error {
	data, dir := s.Data(), path.Dir(l.key)
	for info, err := range s.Store.List(ctx, store.Join(data, dir)) {
		if err != nil {
			return err
		}
		key := store.Rel(data, info.Name)
		if KindOf(key) == l.kind && strings.HasSuffix(key, ".gz") && !IsListing(key) && !strings.HasPrefix(path.Base(key), ".") {
			l.keys = append(l.keys, key)
		}
	}
	if len(l.keys) == 0 {
		return missing
	}
	s.warn(fmt.Errorf("%s has no %s; using the %d files that are there", data, l.key, len(l.keys)))
	return nil
}
