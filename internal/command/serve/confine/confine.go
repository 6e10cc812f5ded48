// Package confine makes a store that only reads, and only below some directories.
package confine

import (
	"context"
	"errors"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/warcmill/warcmill/internal/store"
)

// ErrOutside says that a name, or a link on its way, leads out of the directories.
var ErrOutside = errors.New("it lies outside the directories that are served")

var (
	errReadOnly = errors.New("the server only reads")
	errSpecial  = errors.New("it is no regular file")
)

// Store is a [store.Store] for the names below its roots.
type Store struct {
	base  store.Store
	roots []string
}

// New takes paths and URLs as roots. A root may itself be a symbolic link.
func New(base store.Store, roots ...string) *Store { return &Store{base, roots} }

// resolve returns the name to give to the base.
func (s *Store) resolve(name string) (resolved string, err error) {
	if store.IsLocal(name) {
		resolved, err = s.resolvePath(store.Abs(name))
	} else {
		resolved, err = s.resolveURL(name)
	}
	if err != nil {
		return "", &fs.PathError{Op: "open", Path: store.Redact(name), Err: err}
	}
	return resolved, nil
}

func (s *Store) resolvePath(path string) (string, error) {
	var named, resolved []string
	for _, root := range s.roots {
		if !store.IsLocal(root) {
			continue
		}
		named = append(named, root)
		if target, err := filepath.EvalSymlinks(store.Abs(root)); err == nil {
			resolved = append(resolved, target)
		}
	}
	// Whether a file exists elsewhere is not even looked up.
	if !isBelow(named, path) && !isBelow(resolved, path) {
		return "", ErrOutside
	}
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", withoutPath(err)
	}
	if !isBelow(resolved, target) {
		return "", ErrOutside
	}
	info, err := os.Stat(target)
	if err != nil {
		return "", withoutPath(err)
	}
	if !info.IsDir() && !info.Mode().IsRegular() {
		return "", errSpecial
	}
	return target, nil
}

func isBelow(roots []string, path string) bool {
	return slices.ContainsFunc(roots, func(root string) bool { return store.IsWithin(root, path) })
}

func withoutPath(err error) error {
	if inPath, ok := errors.AsType[*fs.PathError](err); ok {
		return inPath.Err
	}
	return err
}

// resolveURL spells the URL anew, so that all but its path is the root's.
func (s *Store) resolveURL(url string) (string, error) {
	for _, root := range s.roots {
		if store.IsLocal(root) {
			continue
		}
		if strings.TrimRight(url, "/") == strings.TrimRight(root, "/") {
			return url, nil
		}
		below := store.Rel(root, url)
		if below != url && isPlain(strings.TrimSuffix(below, "/")) {
			return store.Join(root, below), nil
		}
	}
	return "", ErrOutside
}

// isPlain is false of whatever some server would take for a step upwards, such as "..;" or "..\".
func isPlain(path string) bool {
	return fs.ValidPath(path) && !strings.Contains(path, `\`) && !strings.Contains("/"+path, "/..")
}

// Open implements [store.Store].
func (s *Store) Open(ctx context.Context, name string, offset, length int64) (store.Reader, error) {
	resolved, err := s.resolve(name)
	if err != nil {
		return nil, err
	}
	return s.base.Open(ctx, resolved, offset, length)
}

// Stat implements [store.Store].
func (s *Store) Stat(ctx context.Context, name string) (store.Info, error) {
	resolved, err := s.resolve(name)
	if err != nil {
		return store.Info{}, err
	}
	info, err := s.base.Stat(ctx, resolved)
	info.Name = name
	return info, err
}

// List ends with an error at the first entry that leads outside.
func (s *Store) List(ctx context.Context, dir string) iter.Seq2[store.Info, error] {
	return func(yield func(store.Info, error) bool) {
		if _, err := s.resolve(dir); errors.Is(err, ErrOutside) {
			yield(store.Info{}, err)
			return
		}
		for info, err := range s.base.List(ctx, dir) {
			if err == nil && store.IsLocal(dir) {
				if _, err := s.resolve(info.Name); errors.Is(err, ErrOutside) {
					yield(store.Info{}, err)
					return
				}
			}
			if !yield(info, err) {
				return
			}
		}
	}
}

// Create fails.
func (*Store) Create(context.Context, string) (store.Writer, error) { return nil, errReadOnly }

// Link fails.
func (*Store) Link(context.Context, string, string) error { return errReadOnly }

// Remove fails.
func (*Store) Remove(context.Context, ...string) error { return errReadOnly }
