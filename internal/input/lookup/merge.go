package lookup

import (
	"cmp"
	"container/heap"
	"context"
	"strings"
	"sync"
)

type result struct {
	row Row
	err error
}

// feed is a stream that is read ahead on a goroutine of its own.
type feed struct {
	batches chan []result
	batch   []result
	number  int
}

const batchSize = 256

func (f *feed) fill(ctx context.Context, rows Rows) {
	defer close(f.batches)
	var batch []result
	send := func() bool {
		select {
		case f.batches <- batch:
			batch = nil
			return true
		case <-ctx.Done():
			return false
		}
	}
	// Batches start small, for a reader who wants only a few rows.
	size := 1
	for row, err := range rows {
		if batch = append(batch, result{row, err}); len(batch) == size || err != nil {
			if size = min(2*size, batchSize); !send() {
				return
			}
		}
	}
	if len(batch) > 0 {
		send()
	}
}

// ready waits for the next result, and reports whether there is one.
func (f *feed) ready() bool {
	if len(f.batch) == 0 {
		f.batch = <-f.batches
	}
	return len(f.batch) > 0
}

// feeds is a heap. An error has no key, so it comes first.
type feeds []*feed

func (h feeds) Len() int      { return len(h) }
func (h feeds) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h feeds) Push(any)      {}

func (h *feeds) Pop() any {
	*h = (*h)[:len(*h)-1]
	return nil
}

func (h feeds) Less(i, j int) bool {
	a, b := &h[i].batch[0].row, &h[j].batch[0].row
	return cmp.Or(strings.Compare(a.Key, b.Key), strings.Compare(a.Timestamp, b.Timestamp), h[i].number-h[j].number) < 0
}

// merge reads sorted streams at once, and yields their rows in order.
func merge(ctx context.Context, streams []func(context.Context) Rows) Rows {
	return func(yield func(Row, error) bool) {
		var running sync.WaitGroup
		defer running.Wait()
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		all := make(feeds, len(streams))
		for i, stream := range streams {
			f := &feed{batches: make(chan []result, 1), number: i}
			all[i] = f
			running.Go(func() { f.fill(ctx, stream(ctx)) })
		}
		var open feeds
		for _, f := range all {
			if f.ready() {
				open = append(open, f)
			}
		}
		for heap.Init(&open); len(open) > 0 && ctx.Err() == nil; {
			f := open[0]
			next := f.batch[0]
			if !yield(next.row, next.err) || next.err != nil && !IsHole(next.err) && !IsBadLine(next.err) {
				return
			}
			if f.batch = f.batch[1:]; f.ready() {
				heap.Fix(&open, 0)
			} else {
				heap.Pop(&open)
			}
		}
		if err := ctx.Err(); err != nil {
			yield(Row{}, err)
		}
	}
}
