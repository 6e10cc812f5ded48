package ordered

import (
	"context"
	"sync"
	"sync/atomic"
)

// Each calls do for i from 0 to n-1, starting the calls in that order. They run
// on up to workers goroutines, whose numbers let them keep buffers. The first
// error ends ctx for the others, and is returned once they have ended.
func Each(ctx context.Context, workers, n int, do func(ctx context.Context, worker, i int) error) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var taken atomic.Int64
	var running sync.WaitGroup
	for worker := range min(workers, n) {
		running.Go(func() {
			for ctx.Err() == nil {
				i := int(taken.Add(1)) - 1
				if i >= n {
					return
				}
				if err := do(ctx, worker, i); err != nil {
					stop(err)
				}
			}
		})
	}
	running.Wait()
	return context.Cause(ctx)
}
