// Package scratch is a store for runs that cannot be resumed. Its objects live
// in one unnamed temporary file, so it never syncs and leaves nothing behind.
package scratch

import (
	"context"
	"io"
	"io/fs"
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/warcmill/warcmill/internal/store"
	"github.com/warcmill/warcmill/internal/store/disk"
)

const (
	extentSize = 256 << 10
	// An object up to this size stays in memory.
	smallObject = 4 << 10
)

// Store is a store.Store. It must be closed.
type Store struct {
	dir     string
	mu      sync.Mutex
	file    *disk.TempFile
	end     int64
	objects map[string]*object
}

// object holds its bytes in memory if it is small, and otherwise in extents of
// the file. Every extent but the last is full.
type object struct {
	file    *disk.TempFile
	small   []byte
	extents []int64
	size    int64
}

// New returns an empty Store whose file will be in dir.
func New(dir string) *Store { return &Store{dir: dir, objects: map[string]*object{}} }

// Close releases the file.
func (s *Store) Close() error {
	if s.file == nil {
		return nil
	}
	return s.file.Close()
}

func (s *Store) find(name string) (*object, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if o := s.objects[name]; o != nil {
		return o, nil
	}
	return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
}

func (s *Store) place(name string, o *object, replace bool) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.objects[name] != nil && !replace {
		return &fs.PathError{Op: "write", Path: name, Err: fs.ErrExist}
	}
	s.objects[name] = o
	return nil
}

// Open implements store.Store.
func (s *Store) Open(_ context.Context, name string, offset, length int64) (store.Reader, error) {
	o, err := s.find(name)
	if err != nil {
		return nil, err
	}
	end := o.size
	if length >= 0 {
		end = min(end, offset+length)
	}
	r := reader{io.NewSectionReader(o, 0, end), store.Info{Name: name, Size: o.size}}
	_, err = r.Seek(offset, io.SeekStart)
	return r, err
}

type reader struct {
	*io.SectionReader
	info store.Info
}

func (r reader) Info() store.Info { return r.info }
func (reader) Close() error       { return nil }

// ReadAt relies on its SectionReader to stay within the object.
func (o *object) ReadAt(p []byte, offset int64) (n int, err error) {
	if o.extents == nil {
		return copy(p, o.small[offset:]), nil
	}
	for n < len(p) && err == nil {
		var got int
		within := offset % extentSize
		got, err = o.file.ReadAt(p[n:min(len(p), n+int(extentSize-within))], o.extents[offset/extentSize]+within)
		n += got
		offset += int64(got)
	}
	return n, err
}

// Stat implements store.Store.
func (s *Store) Stat(_ context.Context, name string) (store.Info, error) {
	o, err := s.find(name)
	if err != nil {
		return store.Info{}, err
	}
	return store.Info{Name: name, Size: o.size}, nil
}

// List implements store.Store.
func (s *Store) List(_ context.Context, dir string) iter.Seq2[store.Info, error] {
	return func(yield func(store.Info, error) bool) {
		s.mu.Lock()
		objects := maps.Clone(s.objects)
		s.mu.Unlock()
		for _, name := range slices.Sorted(maps.Keys(objects)) {
			below := strings.HasPrefix(name, dir) && store.Rel(dir, name) != name
			if below && !yield(store.Info{Name: name, Size: objects[name].size}, nil) {
				return
			}
		}
	}
}

// Link implements store.Store.
func (s *Store) Link(_ context.Context, from, to string) error {
	o, err := s.find(from)
	if err != nil {
		return err
	}
	return s.place(to, o, false)
}

// Remove implements store.Store. The space comes back only with Close.
func (s *Store) Remove(_ context.Context, names ...string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, name := range names {
		delete(s.objects, name)
	}
	return nil
}

// Create implements store.Store.
func (s *Store) Create(_ context.Context, name string) (store.Writer, error) {
	return &writer{store: s, name: name, object: &object{}}, nil
}

type writer struct {
	store *Store
	name  string
	*object
}

func (w *writer) Commit() error  { return w.store.place(w.name, w.object, false) }
func (w *writer) Replace() error { return w.store.place(w.name, w.object, true) }
func (*writer) Close() error     { return nil }

func (w *writer) Write(p []byte) (int, error) {
	if w.size+int64(len(p)) <= smallObject {
		w.small = append(w.small, p...)
		w.size += int64(len(p))
		return len(p), nil
	}
	if small := w.small; small != nil {
		w.small, w.size = nil, 0
		if _, err := w.extend(small); err != nil {
			return 0, err
		}
	}
	return w.extend(p)
}

func (w *writer) extend(p []byte) (n int, err error) {
	for n < len(p) && err == nil {
		within := w.size % extentSize
		if within == 0 {
			if err := w.store.allocate(w.object); err != nil {
				return n, err
			}
		}
		var put int
		put, err = w.file.WriteAt(p[n:min(len(p), n+int(extentSize-within))], w.extents[len(w.extents)-1]+within)
		n += put
		w.size += int64(put)
	}
	return n, err
}

func (s *Store) allocate(o *object) (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.file == nil {
		if s.file, err = disk.NewTempFile(s.dir); err != nil {
			return err
		}
	}
	o.file, o.extents = s.file, append(o.extents, s.end)
	s.end += extentSize
	return nil
}
