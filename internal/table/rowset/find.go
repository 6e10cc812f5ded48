package rowset

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/store"
)

// A search fills a Set.
type search struct {
	Finder
	Set
	wantsIndex bool
}

func (s *search) add(ctx context.Context, name string) error {
	switch {
	case name == "":
		return errors.New("an input's name is empty")
	case name == account.Stdin:
		s.Files = append(s.Files, File{Name: name, Size: -1})
		return nil
	case store.IsHTTP(name) && !IsNamedLikeRows(name):
		// A server cannot list a directory, but may answer for it with a page.
		if found, err := s.addRun(ctx, name); found || err != nil && strings.HasSuffix(name, "/") {
			return err
		}
	}
	info, err := s.Store.Stat(ctx, name)
	missing := errors.Is(err, fs.ErrNotExist)
	switch {
	case err == nil && !info.IsDir:
		s.addFile(name, info, "")
		return nil
	case store.IsHTTP(name):
		return err
	case missing && store.IsGlob(name):
		return s.addGlob(ctx, name)
	case err == nil:
		return s.addDirectory(ctx, name, name)
	case missing && store.IsS3(name):
		if dirErr := s.addDirectory(ctx, name, name); !errors.Is(dirErr, errEmptyDirectory) {
			return dirErr
		}
	}
	return err
}

// addFile takes its partition from the directories below root, unless that is empty.
func (s *search) addFile(name string, info store.Info, root string) {
	file := File{Name: name, Size: max(info.Size, -1)}
	if info.Size >= 0 {
		file.Version = info.Version
	}
	if root != "" {
		file.Partition = partitionOf(store.Rel(root, name))
	}
	s.Files = append(s.Files, file)
}

// addGlob takes each match as if it had been named, but for hidden files and markers.
func (s *search) addGlob(ctx context.Context, pattern string) error {
	root, below := store.SplitGlob(pattern)
	matches, err := s.matches(ctx, pattern)
	if err != nil {
		return err
	}
	found := false
	for _, match := range matches {
		if s.isOutput(root, match.Name) || hidesFrom(below, strings.Split(store.Rel(root, match.Name), "/")) {
			continue
		}
		found = true
		if !match.IsDir {
			s.addFile(match.Name, match, root)
		} else if err := s.addDirectory(ctx, match.Name, root); err != nil {
			return err
		}
	}
	if !found {
		return fmt.Errorf("%w %s", store.ErrNoMatch, store.Redact(pattern))
	}
	return nil
}

// hidesFrom reports whether a path has a hidden element that the pattern does not ask for.
func hidesFrom(pattern, path []string) bool {
	return slices.ContainsFunc(path, func(element string) bool {
		return isHidden(element) && !slices.ContainsFunc(pattern, func(p string) bool { return strings.HasPrefix(p, element[:1]) })
	})
}

func (s *search) matches(ctx context.Context, pattern string) (matches []store.Info, err error) {
	onlyDirectories := strings.HasSuffix(filepath.ToSlash(pattern), "/")
	if store.IsLocal(pattern) && !strings.Contains(pattern, "**") {
		return s.localMatches(ctx, filepath.Clean(pattern), onlyDirectories)
	}
	root, below := store.SplitGlob(pattern)
	for info, err := range s.Store.List(ctx, root) {
		if err != nil {
			return nil, err
		}
		path := strings.Split(store.Rel(root, info.Name), "/")
		switch depth := slices.Index(store.MatchGlob(below, path), true); {
		case depth == len(path) && !onlyDirectories:
			matches = append(matches, info)
		case depth >= 0 && depth < len(path):
			matches = append(matches, store.Info{Name: store.Join(root, path[:depth]...), IsDir: true})
		}
	}
	return slices.Compact(matches), nil
}

func (s *search) localMatches(ctx context.Context, pattern string, onlyDirectories bool) (matches []store.Info, err error) {
	names, err := filepath.Glob(pattern)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", pattern, err)
	}
	for _, name := range names {
		info, err := s.Store.Stat(ctx, name)
		if err != nil {
			return nil, err
		}
		if info.IsDir || !onlyDirectories {
			info.Name = name
			matches = append(matches, info)
		}
	}
	return matches, nil
}

// isOutput reports whether name is, or is in, an output that lies below root.
func (s *search) isOutput(root, name string) bool {
	return name != "" && slices.ContainsFunc(s.Outputs, func(output string) bool {
		return output != "" && store.IsWithin(output, name) && !store.IsWithin(output, root)
	})
}
