package engine_test

import (
	"context"
	"errors"
	"iter"
	"sync"

	"github.com/warcmill/warcmill/internal/store"
)

// hookedStore passes every operation through around.
type hookedStore struct {
	store.Store
	around func(op, name string, do func() error) error
}

func (s hookedStore) Open(ctx context.Context, name string, offset, length int64) (r store.Reader, err error) {
	err = s.around("open", name, func() (err error) {
		r, err = s.Store.Open(ctx, name, offset, length)
		return err
	})
	return r, err
}

func (s hookedStore) Stat(ctx context.Context, name string) (info store.Info, err error) {
	err = s.around("stat", name, func() (err error) {
		info, err = s.Store.Stat(ctx, name)
		return err
	})
	return info, err
}

func (s hookedStore) List(ctx context.Context, dir string) iter.Seq2[store.Info, error] {
	if err := s.around("list", dir, func() error { return nil }); err != nil {
		return func(yield func(store.Info, error) bool) { yield(store.Info{}, err) }
	}
	return s.Store.List(ctx, dir)
}

func (s hookedStore) Link(ctx context.Context, from, to string) error {
	return s.around("link", to, func() error { return s.Store.Link(ctx, from, to) })
}

func (s hookedStore) Remove(ctx context.Context, names ...string) error {
	for _, name := range names {
		if err := s.around("remove", name, func() error { return s.Store.Remove(ctx, name) }); err != nil {
			return err
		}
	}
	return nil
}

func (s hookedStore) Create(ctx context.Context, name string) (store.Writer, error) {
	w := hookedWriter{store: s, name: name}
	err := s.around("create", name, func() (err error) {
		w.Writer, err = s.Store.Create(ctx, name)
		return err
	})
	return w, err
}

type hookedWriter struct {
	store.Writer
	store hookedStore
	name  string
}

func (w hookedWriter) Commit() error  { return w.store.around("commit", w.name, w.Writer.Commit) }
func (w hookedWriter) Replace() error { return w.store.around("replace", w.name, w.Writer.Replace) }

func (w hookedWriter) Write(p []byte) (n int, err error) {
	err = w.store.around("write", w.name, func() (err error) {
		n, err = w.Writer.Write(p)
		return err
	})
	return n, err
}

var errInjected = errors.New("injected fault")

// fault strikes one operation, counted from 1.
type fault struct {
	at int
	// takesEffect loses only the reply; lasts fails every later operation too,
	// as the death of the process would.
	takesEffect, lasts bool

	mu   sync.Mutex
	seen int
}

func (f *fault) around(_, _ string, do func() error) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.seen++
	switch {
	case f.seen < f.at, f.seen > f.at && !f.lasts:
		return do()
	case f.seen == f.at && f.takesEffect:
		_ = do()
	}
	return errInjected
}
