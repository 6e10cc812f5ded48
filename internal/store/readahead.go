package store

import "sync"

const (
	// A range this small is fetched at once, with no goroutine.
	smallRange = 256 << 10
	// Ranges get less read-ahead than whole files, since a merge holds many open.
	rangeWindow, fileWindow = 1 << 20, 4 << 20
)

var windowPools = map[int]*sync.Pool{rangeWindow: {}, fileWindow: {}}

// window is a ring that holds the bytes floor..filled of an object. One
// goroutine fills it while another reads.
type window struct {
	ring []byte

	mu            sync.Mutex
	changed       sync.Cond
	floor, filled int64
	// err is why filling ended.
	err error
}

func newWindow(size int, offset int64) *window {
	w := &window{floor: offset, filled: offset}
	w.changed.L = &w.mu
	if pool := windowPools[size]; pool != nil {
		if ring, ok := pool.Get().(*[]byte); ok {
			w.ring = *ring
			return w
		}
	}
	w.ring = make([]byte, size)
	return w
}

// from returns up to n bytes of the ring, starting with the object's byte offset.
func (w *window) from(offset, n int64) []byte {
	rest := w.ring[offset%int64(len(w.ring)):]
	return rest[:min(int64(len(rest)), n)]
}

func (w *window) room() int64 { return w.floor + int64(len(w.ring)) - w.filled }

// fill copies from d until it ends or its context does.
func (w *window) fill(d *download) {
	w.mu.Lock()
	defer w.mu.Unlock()
	defer w.changed.Broadcast()
	defer d.disconnect()
	for w.err == nil {
		w.err = d.ctx.Err()
		if w.err != nil {
			return
		}
		if w.room() == 0 && !d.done() {
			w.changed.Wait()
			continue
		}
		space := w.from(w.filled, w.room())
		w.mu.Unlock()
		n, err := d.Read(space)
		w.mu.Lock()
		w.filled += int64(n)
		w.err = err
		w.changed.Broadcast()
	}
}

// wake makes fill look at its context.
func (w *window) wake() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.changed.Broadcast()
}

// reaches reports whether offset is here, or near enough to wait for.
func (w *window) reaches(offset int64) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.floor <= offset && offset <= w.filled+int64(len(w.ring))
}

// readAt waits for bytes at an offset that the window reaches.
func (w *window) readAt(p []byte, offset int64) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for offset >= w.filled {
		if w.err != nil {
			return 0, w.err
		}
		w.release(w.filled)
		w.changed.Wait()
	}
	n := copy(p, w.from(offset, w.filled-offset))
	w.release(offset)
	return n, nil
}

// release makes room, but keeps some bytes before offset for a reader that looks
// and seeks back. It moves in large steps, so that fill is seldom woken.
func (w *window) release(offset int64) {
	step := int64(len(w.ring) / 8)
	if floor := offset - step; floor >= w.floor+step && w.err == nil {
		w.floor = floor
		w.changed.Broadcast()
	}
}

// recycle waits for fill to end, and gives the ring back.
func (w *window) recycle() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for w.err == nil {
		w.changed.Wait()
	}
	if pool, ring := windowPools[len(w.ring)], w.ring; pool != nil {
		pool.Put(&ring)
	}
}
