package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"

	"github.com/warcmill/warcmill/internal/store/polite"
)

// Options tune the use of the network. The zero value is ready for use.
type Options = polite.Options

// New returns a Store for local paths and http(s):// and s3:// URLs. It does
// no work until it is used. A process should have one, because the request
// budget belongs to it.
func New(opts Options) Store { return NewWith(polite.New(opts)) }

// NewWith is like New, but shares the request budget with other users of client.
func NewWith(client *polite.Client) Store {
	return &router{web: web{client}, s3: newS3(client)}
}

// router hands each name to the backend for its scheme.
type router struct {
	local local
	web   web
	s3    *s3Store
}

func (r *router) backend(name string) (Store, error) {
	switch {
	case IsLocal(name):
		return r.local, nil
	case IsHTTP(name):
		return r.web, nil
	case IsS3(name):
		return r.s3, nil
	}
	return nil, fmt.Errorf("%s:// is not supported; use a path, http(s):// or s3://", scheme(name))
}

func (r *router) Open(ctx context.Context, name string, offset, length int64) (Reader, error) {
	b, err := r.backend(name)
	if err != nil {
		return nil, failure("open", name, err)
	}
	if offset < 0 {
		return nil, failure("open", name, errNegativeOffset)
	}
	reader, err := b.Open(ctx, name, offset, length)
	return reader, failure("open", name, err)
}

func (r *router) Stat(ctx context.Context, name string) (Info, error) {
	b, err := r.backend(name)
	if err != nil {
		return Info{}, failure("stat", name, err)
	}
	info, err := b.Stat(ctx, name)
	return info, failure("stat", name, err)
}

func (r *router) List(ctx context.Context, dir string) iter.Seq2[Info, error] {
	b, err := r.backend(dir)
	if err != nil {
		return failedList(dir, err)
	}
	return b.List(ctx, dir)
}

func failedList(dir string, err error) iter.Seq2[Info, error] {
	return func(yield func(Info, error) bool) { yield(Info{}, failure("list", dir, err)) }
}

func (r *router) Create(ctx context.Context, name string) (Writer, error) {
	b, err := r.backend(name)
	if err != nil {
		return nil, failure("create", name, err)
	}
	w, err := b.Create(ctx, name)
	return w, failure("create", name, err)
}

func (r *router) Link(ctx context.Context, from, to string) error {
	if scheme(from) != scheme(to) {
		return copyObject(ctx, r, from, to)
	}
	b, err := r.backend(to)
	if err == nil {
		err = b.Link(ctx, from, to)
	}
	return failure("link "+Redact(from)+" to", to, err)
}

func (r *router) Remove(ctx context.Context, names ...string) error {
	for len(names) > 0 {
		b, err := r.backend(names[0])
		if err != nil {
			return failure("remove", names[0], err)
		}
		n := 1
		for n < len(names) && scheme(names[n]) == scheme(names[0]) {
			n++
		}
		if err := b.Remove(ctx, names[:n]...); err != nil {
			return err
		}
		names = names[n:]
	}
	return nil
}

var errNegativeOffset = errors.New("negative offset")

// rangeEnd returns where a read ends, or -1 for the end of an object whose
// size is not known.
func rangeEnd(offset, length, size int64) int64 {
	end := offset + length
	if length < 0 || end < 0 || size >= 0 && end > size {
		return size
	}
	return end
}

// seekTarget resolves the arguments of Seek.
func seekTarget(offset int64, whence int, pos, size int64) (int64, error) {
	switch whence {
	case io.SeekCurrent:
		offset += pos
	case io.SeekEnd:
		if size < 0 {
			return 0, errors.New("the size is not known")
		}
		offset += size
	}
	if offset < 0 {
		return 0, errNegativeOffset
	}
	return offset, nil
}

// failure names the operation and the object that err belongs to. It drops the
// paths that the operating system named, which may be temporary ones.
func failure(op, name string, err error) error {
	switch e := err.(type) { //nolint:errorlint // only the outermost layer is replaced
	case nil:
		return nil
	case *fs.PathError:
		err = e.Err
	case *os.LinkError:
		err = e.Err
	}
	return &fs.PathError{Op: op, Path: Redact(name), Err: err}
}
