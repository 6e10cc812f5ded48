package search

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"slices"
	"sync"

	"github.com/warcmill/warcmill/internal/store"
	"github.com/warcmill/warcmill/internal/table/rowset"
)

const (
	// A request is for minRange bytes. While each starts where the last has ended, that
	// doubles up to maxRange.
	minRange = 64 << 10
	maxRange = 1 << 20
	// cacheSize is what an index keeps of a server's replies.
	cacheSize = 32 << 20
)

// partBytes reads a part from a file that stays open, or by ranges from a server.
type partBytes struct {
	// ctx is that of the call which has the part's turn.
	ctx   context.Context
	store store.Store
	file  rowset.File

	local store.Reader
	// cache is nil for a local file.
	cache *rangeCache
	// version is that of the first reply. lastEnd and lastSize describe the latest.
	version           string
	lastEnd, lastSize int64
}

// ReadAt reads within one block of the index, so within one range.
func (b *partBytes) ReadAt(p []byte, offset int64) (n int, err error) {
	if offset+int64(len(p)) > b.file.Size {
		return 0, io.EOF
	}
	if b.cache == nil {
		return b.readLocal(p, offset)
	}
	if b.cache.read(b, p, offset) {
		return len(p), nil
	}
	start := offset - offset%minRange
	data, err := b.request(start)
	if err != nil {
		return 0, err
	}
	b.cache.add(cachedRange{b, start, data})
	return copy(p, data[offset-start:]), nil
}

func (b *partBytes) readLocal(p []byte, offset int64) (n int, err error) {
	if b.local == nil {
		if b.local, err = b.open(0, -1); err != nil {
			return 0, err
		}
	}
	if _, err := b.local.Seek(offset, io.SeekStart); err != nil {
		return 0, err
	}
	n, err = io.ReadFull(b.local, p)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = io.EOF
	}
	return n, err
}

func (b *partBytes) request(start int64) ([]byte, error) {
	size := int64(minRange)
	if start == b.lastEnd && start > 0 {
		size = min(2*b.lastSize, maxRange)
	}
	size = min(size, b.file.Size-start)
	r, err := b.open(start, size)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	b.lastEnd = start + size
	b.lastSize = size
	data := make([]byte, size)
	_, err = io.ReadFull(r, data)
	return data, err
}

// open refuses a part that is not the one of the manifest, or not the one that was read before.
func (b *partBytes) open(offset, length int64) (store.Reader, error) {
	ctx := b.ctx
	if b.cache == nil {
		// The file outlasts the call.
		ctx = context.WithoutCancel(ctx)
	}
	r, err := b.store.Open(ctx, b.file.Name, offset, length)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, rowset.ErrPartChanged
	}
	if err != nil {
		return nil, err
	}
	info := r.Info()
	if info.Size >= 0 && info.Size != b.file.Size || b.version != "" && info.Version != b.version {
		return nil, errors.Join(rowset.ErrPartChanged, r.Close())
	}
	b.version = info.Version
	return r, nil
}

func (b *partBytes) close() error {
	local := b.local
	b.local = nil
	if local == nil {
		return nil
	}
	return local.Close()
}

// rangeCache keeps the ranges that were used last. They are few enough for a list.
type rangeCache struct {
	mu     sync.Mutex
	ranges []cachedRange
	size   int
}

type cachedRange struct {
	of    *partBytes
	start int64
	data  []byte
}

// read reports whether it could fill p.
func (c *rangeCache) read(of *partBytes, p []byte, offset int64) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	for i, r := range slices.Backward(c.ranges) {
		if r.of == of && r.start <= offset && offset+int64(len(p)) <= r.start+int64(len(r.data)) {
			copy(p, r.data[offset-r.start:])
			c.ranges = append(slices.Delete(c.ranges, i, i+1), r)
			return true
		}
	}
	return false
}

func (c *rangeCache) add(r cachedRange) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.ranges = append(c.ranges, r)
	c.size += len(r.data)
	for c.size > cacheSize {
		c.size -= len(c.ranges[0].data)
		c.ranges = slices.Delete(c.ranges, 0, 1)
	}
}
