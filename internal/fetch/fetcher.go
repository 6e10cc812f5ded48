package fetch

import (
	"cmp"
	"context"
	"iter"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/warcmill/warcmill/internal/store"
	"github.com/warcmill/warcmill/warc"
)

const (
	defaultConnections = 32
	// maxAhead bounds the bytes that wait for their turn to be yielded.
	maxAhead = 32 << 20
	// spansPerConnection lets the other connections go on past a slow reply.
	spansPerConnection = 8
)

// Fetcher reads records. Only Store is required. It is safe for concurrent use.
type Fetcher struct {
	Store store.Store
	// Connections is how many ranges one call reads at once. The Store has its
	// own limit for each host.
	Connections int
	TmpDir      string
}

// Result is the record at a location, or why there is none.
type Result struct {
	// Index is the place of the location among those asked for.
	Index int
	// Record has passed its checks, and is valid until the next Result.
	Record *warc.Record
	// Err is a *BadRecordError, or else a failure to read the file.
	Err error
}

// Records yields a Result for each location, in their order, and goes on after
// one that failed. Neighbours that lie close together in a file share a request,
// so sort them by file and offset. It ends early if ctx does.
func (f *Fetcher) Records(ctx context.Context, locations []Location) iter.Seq[Result] {
	return func(yield func(Result) bool) {
		var reader warc.Reader
		for s := range f.Stored(ctx, locations) {
			rec, err := s.Record(ctx, &reader)
			if !yield(Result{s.Index, rec, err}) {
				return
			}
		}
	}
}

// Stored is Records without the decoding. Each is valid until the next.
func (f *Fetcher) Stored(ctx context.Context, locations []Location) iter.Seq[*Stored] {
	return inOrder(ctx, f, locations, func(_ context.Context, s *Stored) *Stored { return s })
}

// inOrder reads spans at once, converts their records where they were read, and
// yields the results in order.
func inOrder[T any](ctx context.Context, f *Fetcher, locations []Location, convert func(context.Context, *Stored) T) iter.Seq[T] {
	type pending struct {
		*span
		results []T
		ready   chan struct{}
	}
	return func(yield func(T) bool) {
		ctx, cancel := context.WithCancel(ctx)
		connections := cmp.Or(f.Connections, defaultConnections)
		queue := make(chan *pending, connections*spansPerConnection)
		slots, room := semaphore.NewWeighted(int64(connections)), semaphore.NewWeighted(maxAhead)
		var group sync.WaitGroup
		group.Go(func() {
			defer close(queue)
			for s := range spans(f, locations) {
				if room.Acquire(ctx, s.weight()) != nil || slots.Acquire(ctx, 1) != nil {
					return
				}
				p := &pending{span: s, ready: make(chan struct{})}
				group.Go(func() {
					defer close(p.ready)
					defer slots.Release(1)
					for _, stored := range s.read(ctx) {
						p.results = append(p.results, convert(ctx, stored))
					}
				})
				queue <- p
			}
		})
		var p *pending
		defer func() {
			cancel()
			for more := true; more; p, more = <-queue {
				if p != nil {
					<-p.ready
					p.close()
				}
			}
			group.Wait()
		}()
		for p = range queue {
			<-p.ready
			for _, result := range p.results {
				if ctx.Err() != nil || !yield(result) {
					return
				}
			}
			p.close()
			room.Release(p.weight())
		}
	}
}
