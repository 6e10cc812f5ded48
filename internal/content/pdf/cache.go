package pdf

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"
)

// The cache has a directory for each compilation, since versions and processors differ.
// One is written as a draft and then renamed to its checksum, and never changes again.
const (
	entryPrefix = "pdfium-"
	draftPrefix = "draft-pdfium-"
	keptEntries = 4
)

// A starter makes an engine. If isCompiled, it loads machine code from dir or fails.
// Otherwise it compiles, and saves the code in dir unless that is empty.
type starter func(dir string, isCompiled bool) (engine, error)

// cacheDir returns a directory that no other user can write, or else "".
func cacheDir() string {
	dir := os.Getenv("WARCMILL_CACHE_DIR")
	if dir == "" {
		base, err := os.UserCacheDir()
		if err != nil {
			return ""
		}
		dir = filepath.Join(base, "warcmill")
	}
	dir, err := makeRealDir(dir)
	if err != nil || !canTrust(dir) {
		return ""
	}
	for path := dir; ; path = filepath.Dir(path) {
		info, err := os.Stat(path)
		if err != nil || !isPrivate(info, path != dir) {
			return ""
		}
		if path == filepath.Dir(path) {
			return dir
		}
	}
}

// makeRealDir creates dir and returns its absolute path, without links.
func makeRealDir(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	err = os.MkdirAll(dir, 0o700)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}

// cachedEngine starts an engine with the help of the cache in dir. Whatever is wrong
// with the cache costs a compilation and no more.
func cachedEngine(dir string, start starter) (engine, error) {
	if dir == "" {
		return start("", false)
	}
	for _, entry := range newestFirst(dir, entryPrefix) {
		path := filepath.Join(dir, entry.Name())
		name, err := entryName(path)
		if err != nil || name != entry.Name() {
			_ = os.RemoveAll(path)
			continue
		}
		loaded, err := start(path, true)
		if err == nil {
			return loaded, nil
		}
	}
	draft, err := os.MkdirTemp(dir, draftPrefix)
	if err != nil {
		return start("", false)
	}
	defer os.RemoveAll(draft)
	compiled, err := start(draft, false)
	if err != nil {
		// The disk may be full.
		return start("", false)
	}
	name, err := entryName(draft)
	if err == nil {
		// This fails if another process was first, which is as good.
		_ = os.Rename(draft, filepath.Join(dir, name))
	}
	prune(dir)
	return compiled, nil
}

// entryName sums a compilation's files. The runtime's own checksum covers only a part
// of them, and damage elsewhere would crash the process.
func entryName(dir string) (string, error) {
	sum := xxhash.New()
	err := filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		if !isPrivate(info, false) || !info.IsDir() && !info.Mode().IsRegular() {
			return errors.New("another user may have written the cache")
		}
		if info.IsDir() {
			return nil
		}
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		_, _ = sum.WriteString(strings.TrimPrefix(path, dir))
		_, err = io.Copy(sum, file)
		return err
	})
	return fmt.Sprintf("%s%016x", entryPrefix, sum.Sum64()), err
}

// prune removes old compilations, and the drafts of processes that were killed.
func prune(dir string) {
	for i, entry := range newestFirst(dir, entryPrefix) {
		if i >= keptEntries {
			_ = os.RemoveAll(filepath.Join(dir, entry.Name()))
		}
	}
	for _, draft := range newestFirst(dir, draftPrefix) {
		if time.Since(draft.ModTime()) > time.Hour {
			_ = os.RemoveAll(filepath.Join(dir, draft.Name()))
		}
	}
}

// newestFirst lists the directories named by prefix and hexadecimal digits, so that a
// user's own files are never taken for the cache's.
func newestFirst(dir, prefix string) []fs.FileInfo {
	// A directory that cannot be read is an empty cache.
	entries, _ := os.ReadDir(dir)
	var found []fs.FileInfo
	for _, entry := range entries {
		digits, hasPrefix := strings.CutPrefix(entry.Name(), prefix)
		isOurs := hasPrefix && strings.Trim(digits, "0123456789abcdef") == "" && (prefix == draftPrefix || len(digits) == 16)
		info, err := entry.Info()
		if err == nil && isOurs && info.IsDir() {
			found = append(found, info)
		}
	}
	slices.SortFunc(found, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	return found
}
