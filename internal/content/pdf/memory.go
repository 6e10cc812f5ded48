package pdf

import (
	"errors"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

var errMemory = errors.New("the PDF needs more than the memory limit")

const (
	// leastMemory is above what PDFium asks for before it starts, which cannot be refused.
	leastMemory = 32 << 20
	// mostMemory is what a pointer reaches, which has a sign.
	mostMemory = 2<<30 - 1<<16
	// keptMemory is how much is cleared for the next file, which is cheaper than new pages.
	keptMemory = 32 << 20
)

// linearMemory is the memory of one instance after another. It lies outside Go's heap,
// so it grows without a copy and the garbage collector does not budget for it.
type linearMemory struct {
	// space is as long as the limit. Only the pages that were touched are real.
	space       []byte
	used        uint64
	isExhausted bool
	cleanup     runtime.Cleanup
}

func (m *linearMemory) reserve(limit int64) error {
	size := int(min(max(limit, leastMemory), mostMemory))
	m.isExhausted = false
	if len(m.space) == size {
		return nil
	}
	m.release()
	space, err := mapMemory(size)
	if err != nil {
		return err
	}
	m.space = space
	m.cleanup = runtime.AddCleanup(m, unmapMemory, space)
	return nil
}

// Reallocate grows the memory for the runtime, or returns nil at the limit.
func (m *linearMemory) Reallocate(size uint64) []byte {
	if size > uint64(len(m.space)) {
		m.isExhausted = true
		return nil
	}
	m.used = max(m.used, size)
	return m.space[:size:size]
}

// Free does nothing, since the memory outlives the instance.
func (m *linearMemory) Free() {}

// wipe makes the memory as good as new.
func (m *linearMemory) wipe() {
	if m.used > keptMemory {
		m.release()
		return
	}
	clear(m.space[:m.used])
	m.used = 0
}

func (m *linearMemory) release() {
	if m.space != nil {
		m.cleanup.Stop()
		unmapMemory(m.space)
	}
	m.space = nil
	m.used = 0
}

// collectOften keeps the compiler's garbage small until stop is called. It changes no
// setting of the garbage collector, since those belong to the program.
func collectOften() (stop func()) {
	const allowedGarbage = 32 << 20
	done := make(chan struct{})
	go func() {
		heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/gc/heap/live:bytes"}}
		for ticks := time.Tick(10 * time.Millisecond); ; {
			select {
			case <-done:
				return
			case <-ticks:
			}
			metrics.Read(heap)
			live := heap[1].Value.Uint64()
			if heap[0].Value.Uint64() > live+max(allowedGarbage, live/4) {
				runtime.GC()
			}
		}
	}()
	return func() {
		close(done)
		// The compiler leaves 200 MiB in a sync.Pool, which takes two collections to empty.
		runtime.GC()
		debug.FreeOSMemory()
	}
}
