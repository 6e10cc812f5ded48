package lookup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/warcmill/warcmill/cdxindex"
	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/decode/unpack"
	"github.com/warcmill/warcmill/internal/store"
)

// ownIndexes finds the indexes that Query.Indexes name.
func (s *querySearch) ownIndexes(ctx context.Context) ([]searchedIndex, error) {
	var names, tables []string
	for _, given := range s.Indexes {
		found, err := s.expand(ctx, given)
		if err != nil {
			return nil, account.Errorf("{index}: %w", err)
		}
		for _, name := range found {
			if s.Via == ViaColumnar || isParquet(name) {
				tables = append(tables, name)
			} else {
				names = append(names, name)
			}
		}
	}
	s.indexCount = len(names) + 1
	// The search names each index that fails, so this only gives up on an outage.
	failures := account.Failures{Observer: account.Silent{}}
	var indexes []searchedIndex
	for _, name := range names {
		idx := searchedIndex{index: name, mayLackLanguages: true}
		isCluster, err := s.isCluster(ctx, name)
		if err := failures.Note(err); err != nil {
			return nil, err
		}
		switch {
		case s.Via == ViaServer:
			idx.first = s.server(name)
		case isCluster:
			idx.first = s.zipNum(name)
		case needsScan(name):
			idx.first = s.scan(name)
		default:
			idx.first = accessPath{"", cdxindex.NewSortedFile(name, &cdxindex.IndexOptions{Open: s.cache.Below(name)}).Search}
		}
		indexes = append(indexes, idx)
	}
	if len(tables) > 0 {
		indexes = append(indexes, searchedIndex{index: tables[0], first: s.columnar(tables)})
	}
	return indexes, nil
}

// isCluster goes by the tabs in the first line, which CDX(J) never has.
func (s *querySearch) isCluster(ctx context.Context, name string) (bool, error) {
	if s.Via == ViaServer {
		return false, nil
	}
	if strings.EqualFold(path.Base(filepath.ToSlash(withoutQuery(name))), clusterName) {
		return true, nil
	}
	r, err := s.CommonCrawl.Store.Open(ctx, name, 0, 4<<10)
	if err != nil {
		return false, err
	}
	defer r.Close()
	head, _ := io.ReadAll(r)
	line, _, _ := strings.Cut(string(head), "\n")
	return strings.Count(line, "\t") >= 3 && strings.Count(line, " ") == 1 && !unpack.HasMagic([]byte(line)), nil
}

// expand returns the indexes in a directory, or else the name itself.
func (s *querySearch) expand(ctx context.Context, name string) ([]string, error) {
	if s.Via == ViaServer {
		if !store.IsHTTP(name) {
			return nil, account.Usagef("{via} server needs an http(s):// URL, not %q", name)
		}
		return []string{name}, nil
	}
	if store.IsHTTP(name) {
		if address, err := url.Parse(name); err == nil && path.Ext(address.Path) == "" {
			return s.findCluster(ctx, name)
		}
		return []string{name}, nil
	}
	info, err := s.CommonCrawl.Store.Stat(ctx, name)
	maybePrefix := store.IsS3(name) && (errors.Is(err, fs.ErrNotExist) || strings.Count(name, "/") == 2 || strings.HasSuffix(name, "/"))
	switch {
	case err == nil && !info.IsDir && info.Size < 0 && store.IsLocal(name):
		return nil, account.Usagef("%s is a pipe, which cannot be searched; save it to a file", name)
	case err == nil && !info.IsDir && !maybePrefix:
		return []string{name}, nil
	case err != nil && !maybePrefix:
		return nil, err
	}
	all, err := s.list(ctx, name)
	if err != nil {
		return nil, err
	}
	found := slices.DeleteFunc(all, func(file string) bool {
		return !isIndexName(file) || s.Via == ViaColumnar && !isParquet(file) || s.Via == ViaZipNum && isParquet(file)
	})
	// A mirror has both kinds, with the same rows.
	if slices.ContainsFunc(found, func(file string) bool { return !isParquet(file) }) {
		found = slices.DeleteFunc(found, isParquet)
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("%s has no cluster.idx, *.cdxj, *.cdx or *.parquet", store.Redact(name))
	}
	return found, nil
}

// findCluster looks for cluster.idx on a web server, which cannot be listed.
func (s *querySearch) findCluster(ctx context.Context, dir string) ([]string, error) {
	for _, name := range []string{store.Join(dir, clusterName), store.Join(dir, "indexes", clusterName), dir} {
		if _, err := s.CommonCrawl.Store.Stat(ctx, name); err == nil {
			return []string{name}, nil
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return nil, account.Errorf("%s has no %s; for an index server, add {via} server", store.Redact(dir), clusterName)
}

func (s *querySearch) list(ctx context.Context, dir string) (names []string, err error) {
	for info, err := range s.CommonCrawl.Store.List(ctx, dir) {
		if err != nil {
			return nil, err
		}
		if !strings.HasPrefix(path.Base(filepath.ToSlash(info.Name)), ".") && !store.IsTemporary(info.Name) {
			names = append(names, info.Name)
		}
	}
	return names, nil
}

func withoutQuery(name string) string {
	if store.IsHTTP(name) {
		name, _, _ = strings.Cut(name, "?")
	}
	return name
}

func isParquet(name string) bool { return strings.EqualFold(path.Ext(withoutQuery(name)), ".parquet") }

func isIndexName(name string) bool {
	base := strings.ToLower(path.Base(filepath.ToSlash(name)))
	ending := path.Ext(strings.TrimSuffix(base, ".gz"))
	return base == clusterName || ending == ".cdxj" || ending == ".cdx" || ending == ".cdx11" || isParquet(base)
}
