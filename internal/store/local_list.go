package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// List follows symbolic links and enters each directory once, under the first
// name that leads to it. An entry that cannot be read is yielded with its name
// and an error, and the caller may go on.
func (local) List(ctx context.Context, dir string) iter.Seq2[Info, error] {
	return func(yield func(Info, error) bool) {
		if _, err := os.Lstat(dir); errors.Is(err, fs.ErrNotExist) {
			return
		}
		w := walker{ctx: ctx, yield: yield, entered: map[string]bool{}}
		if root, ok := describe(dir); ok {
			root.info.IsDir = true
			w.visit(root)
		}
	}
}

type walker struct {
	ctx     context.Context
	yield   func(Info, error) bool
	entered map[string]bool
}

type walkEntry struct {
	info Info
	// order ends in a slash for a directory, which is where its contents sort.
	order string
	err   error
}

// describe reports false for an entry that has just been removed.
func describe(name string) (walkEntry, bool) {
	fi, err := os.Stat(name)
	if errors.Is(err, fs.ErrNotExist) {
		target, linkErr := os.Readlink(name)
		if linkErr != nil {
			return walkEntry{}, false
		}
		err = fmt.Errorf("a symbolic link to %s, which is missing", target)
	}
	if err != nil {
		return walkEntry{info: Info{Name: name, Size: -1}, order: name, err: err}, true
	}
	e := walkEntry{info: localInfo(name, fi), order: name}
	if fi.IsDir() {
		e.order += "/"
	}
	return e, true
}

func (w *walker) visit(e walkEntry) bool {
	if err := w.ctx.Err(); err != nil {
		w.yield(Info{}, failure("list", e.info.Name, err))
		return false
	}
	if e.err != nil || !e.info.IsDir {
		return w.yield(e.info, failure("list", e.info.Name, e.err))
	}
	children, err := w.children(e.info.Name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return w.yield(e.info, failure("list", e.info.Name, err))
	}
	for _, child := range children {
		if !w.visit(child) {
			return false
		}
	}
	return true
}

func (w *walker) children(dir string) ([]walkEntry, error) {
	resolved, err := filepath.Abs(dir)
	if err == nil {
		resolved, err = filepath.EvalSymlinks(resolved)
	}
	if err != nil || w.entered[resolved] {
		return nil, err
	}
	w.entered[resolved] = true
	found, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	children := make([]walkEntry, 0, len(found))
	for _, f := range found {
		if e, ok := describe(filepath.Join(dir, f.Name())); ok {
			children = append(children, e)
		}
	}
	slices.SortFunc(children, func(a, b walkEntry) int { return strings.Compare(a.order, b.order) })
	return children, nil
}
