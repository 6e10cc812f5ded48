package store

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"sync"
)

// remoteReader reads an object through a window that is filled ahead of it.
type remoteReader struct {
	object remoteObject
	ctx    context.Context
	cancel context.CancelFunc
	info   Info
	// mu lets Close come from another goroutine, as it may for a file.
	mu         sync.Mutex
	pos, end   int64
	windowSize int
	window     *window
	stopFill   context.CancelFunc
	closed     bool
}

func openRemote(ctx context.Context, o remoteObject, offset, length int64) (Reader, error) {
	r := &remoteReader{object: o, pos: offset, windowSize: fileWindow}
	r.ctx, r.cancel = context.WithCancel(ctx)
	if length >= 0 {
		r.windowSize = rangeWindow
	}
	err := r.open(length)
	// A small object is fetched whole here. If it changes meanwhile, it can be
	// fetched again, since the caller has seen none of it.
	for range 3 {
		if errors.Is(err, ErrChanged) {
			err = r.open(length)
		}
	}
	if err != nil {
		_ = r.Close()
		return nil, err
	}
	return r, nil
}

func (r *remoteReader) open(length int64) error {
	if length == 0 {
		info, err := r.object.stat(r.ctx)
		r.info, r.end = info, rangeEnd(r.pos, 0, info.Size)
		return err
	}
	return r.fetch(nil, rangeEnd(r.pos, length, -1))
}

// fetch starts to fill a new window from pos. Until a reply has described the
// object, known is nil.
func (r *remoteReader) fetch(known *Info, end int64) error {
	r.dropWindow()
	var ctx context.Context
	ctx, r.stopFill = context.WithCancel(r.ctx)
	d := newDownload(ctx, r.object, known, r.pos, end)
	if err := d.connect(); err != nil {
		return err
	}
	if known == nil {
		r.info, r.end = *d.info, d.end
	}
	if d.end < 0 || d.end-r.pos > smallRange {
		r.window = newWindow(r.windowSize, r.pos)
		context.AfterFunc(ctx, r.window.wake)
		go r.window.fill(d)
		return nil
	}
	r.window = newWindow(int(max(d.end-r.pos, 1)), r.pos)
	r.window.fill(d)
	if !errors.Is(r.window.err, io.EOF) {
		return r.window.err
	}
	return nil
}

func (r *remoteReader) dropWindow() {
	if r.stopFill != nil {
		r.stopFill()
	}
	if r.window != nil {
		r.window.recycle()
		r.window = nil
	}
}

func (r *remoteReader) Info() Info { return r.info }

func (r *remoteReader) Read(p []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	n, err := r.read(p)
	r.pos += int64(n)
	if err == io.EOF { //nolint:errorlint // a wrapped EOF is a fault
		return n, err
	}
	return n, failure("read", r.object.name, err)
}

func (r *remoteReader) read(p []byte) (int, error) {
	switch {
	case r.closed:
		return 0, fs.ErrClosed
	case r.ctx.Err() != nil:
		return 0, r.ctx.Err()
	case r.end >= 0 && r.pos >= r.end:
		return 0, io.EOF
	case r.window == nil || !r.window.reaches(r.pos):
		known := r.info
		if err := r.fetch(&known, r.end); err != nil {
			return 0, err
		}
	}
	return r.window.readAt(p, r.pos)
}

// Seek costs nothing until the next Read, and then a request only if it went far.
func (r *remoteReader) Seek(offset int64, whence int) (int64, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	pos, err := seekTarget(offset, whence, r.pos, r.info.Size)
	if err == nil {
		r.pos = pos
	}
	return r.pos, failure("seek", r.object.name, err)
}

func (r *remoteReader) Close() error {
	r.cancel()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.closed = true
	r.dropWindow()
	return nil
}
