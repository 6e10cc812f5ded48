// Package commoncrawl finds Common Crawl's files: it lists crawls, turns a
// selection into URLs, estimates their size and mirrors them.
package commoncrawl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/store"
)

// Common Crawl's own servers.
const (
	DefaultDataURL  = "https://data.commoncrawl.org"
	DefaultIndexURL = "https://index.commoncrawl.org"
)

// Client is where a copy of Common Crawl is found. Only Store is required.
type Client struct {
	Store store.Store
	// DataURL is an HTTP(S) URL, an s3:// URL or a directory. Empty means
	// $WARCMILL_DATA_URL, else DefaultDataURL.
	DataURL string
	// IndexURL is where collinfo.json is, which may be a directory too. Empty
	// means $WARCMILL_INDEX_URL, else DefaultIndexURL.
	IndexURL string
	// CacheDir keeps listings. Empty means $WARCMILL_CACHE_DIR, else warcmill
	// in the user's cache directory.
	CacheDir string
	// Warn may be nil.
	Warn func(error)
}

// chosenDataURL is empty if the user has not chosen one.
func (s *Client) chosenDataURL() string { return cmp.Or(s.DataURL, os.Getenv("WARCMILL_DATA_URL")) }

// Data returns the data URL in force.
func (s *Client) Data() string { return cmp.Or(s.chosenDataURL(), DefaultDataURL) }

// Index returns the index URL in force.
func (s *Client) Index() string {
	return cmp.Or(s.IndexURL, os.Getenv("WARCMILL_INDEX_URL"), DefaultIndexURL)
}

// URL returns where the file with a bucket-relative key is, such as one that an
// index names. It refuses a key that leads out of the data URL.
func (s *Client) URL(key string) (string, error) {
	if err := checkKey(key); err != nil {
		return "", err
	}
	return store.Join(s.Data(), key), nil
}

func (s *Client) warn(err error) {
	if s.Warn != nil {
		s.Warn(err)
	}
}

// checkData finds the mistakes in a data URL that would show as missing files.
func (s *Client) checkData() error {
	data := s.Data()
	switch {
	case store.IsLocal(data):
		if fi, err := os.Stat(data); errors.Is(err, os.ErrNotExist) || err == nil && !fi.IsDir() {
			return account.Usagef("{data-url} %q is no directory, and no http(s):// or s3:// URL", data)
		}
	case !store.IsHTTP(data) && !store.IsS3(data):
		return account.Usagef("{data-url} %q: use a directory, or an http(s):// or s3:// URL", store.Redact(data))
	default:
		if _, obsolete := cutBase(data+"/", obsoleteBases); obsolete {
			return account.Usagef("{data-url} %q is no longer served; use "+DefaultDataURL+" or s3://commoncrawl", store.Redact(data))
		}
	}
	return nil
}

// FileList is what a FileSpec comes to.
type FileList struct {
	// Files are URLs or paths, in the order of the listings.
	Files []string
	// Total is the number of files that would be selected without Sample.
	Total int
	// Crawls are the ids that Crawl stands for; none for News.
	Crawls []string
	Kind   Kind

	// extras are the listings that were read, by key, for Download to copy.
	extras map[string][]byte
}

func (r *FileList) add(l listing) {
	if l.data != nil {
		r.extras[l.key] = l.data
	}
}

// Resolve returns the files of a selection that HasSource. It reads one listing
// for each crawl or month, and the catalogue unless every crawl is given by id.
func (s *Client) Resolve(ctx context.Context, selection FileSpec) (*FileList, error) {
	p, err := selection.parse()
	if err == nil && !selection.HasSource() {
		err = account.Usagef("no files are selected; use {crawl} or {news}")
	}
	if err = cmp.Or(err, s.checkData()); err != nil {
		return nil, err
	}
	result := &FileList{Kind: p.kind, extras: map[string][]byte{}}
	var keys []string
	if p.crawls == nil {
		keys, err = s.resolveNews(ctx, p.news, result)
	} else {
		keys, err = s.resolveCrawls(ctx, p, result)
	}
	if err != nil {
		return nil, err
	}
	if keys, result.Total, err = p.narrow(keys); err != nil {
		return nil, err
	}
	if len(keys) == 0 {
		return nil, errors.New("the listings have no file for this selection")
	}
	data := s.Data()
	result.Files = make([]string, len(keys))
	for i, key := range keys {
		result.Files[i] = store.Join(data, key)
	}
	return result, nil
}

func (s *Client) resolveCrawls(ctx context.Context, p parsedSelection, result *FileList) (keys []string, err error) {
	var catalog []byte
	if result.Crawls, catalog, err = s.crawlIDs(ctx, p.crawls); err != nil {
		return nil, err
	}
	result.add(listing{key: catalogKey, data: catalog})
	for _, id := range result.Crawls {
		l, err := s.crawlListing(ctx, id, p.kind)
		if err != nil {
			return nil, err
		}
		if l.data == nil && slices.ContainsFunc(p.segments, func(t segmentTerm) bool { return t.name == "" }) {
			return nil, account.Usagef("{segments}: positions need the listing %s, which the mirror lacks; use names", l.key)
		}
		result.add(l)
		keys = append(keys, l.keys...)
	}
	return keys, nil
}

// Keys returns the bucket-relative keys of one kind of a crawl's files.
func (s *Client) Keys(ctx context.Context, crawl string, kind Kind) ([]string, error) {
	if !crawlID().MatchString(crawl) {
		return nil, account.Usagef("%q is not the id of a crawl, such as CC-MAIN-2025-05", crawl)
	}
	if err := s.checkData(); err != nil {
		return nil, err
	}
	l, err := s.crawlListing(ctx, crawl, kind)
	return l.keys, err
}

func (s *Client) crawlListing(ctx context.Context, id string, kind Kind) (listing, error) {
	l := listing{key: kind.listingKey(id), kind: kind}
	err := s.load(ctx, &l)
	if !errors.Is(err, os.ErrNotExist) {
		return l, err
	}
	hint := "an id ends in a week, not a month, and `warcmill catalog` lists them"
	switch number := strings.TrimPrefix(id, "CC-MAIN-"); {
	case number < "2013":
		hint = "crawls before 2013 are ARC files outside this layout, which an index can find"
	case number < "2016-36" && (kind == RobotsTxt || kind == Non200):
		hint = "this kind begins in 2016"
	case kind != WARC && s.exists(ctx, WARC.listingKey(id)):
		hint = "it has a warc listing, which --kind warc reads"
		if kind == Index || kind == IndexTable {
			hint = "its archives are there, but not this index"
		}
	}
	return l, fmt.Errorf("%s has no %s listing (%s): %w", id, kind, hint, err)
}

// exists is only good for a hint, since it takes any failure for absence.
func (s *Client) exists(ctx context.Context, key string) bool {
	_, err := s.Store.Stat(ctx, store.Join(s.Data(), key))
	return err == nil
}
