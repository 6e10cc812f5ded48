package engine

import (
	"context"
	"io"

	"github.com/warcmill/warcmill/internal/rundir"
)

// Task is what a job's function sees of the work in hand. What it emits and
// counts is held back until the item, a record or a key, has proved whole.
type Task struct {
	ctx    context.Context
	worker *worker
	commit *rundir.Commit
	sink   *sink
	// source and item are set while input is read.
	source  *source
	item    item
	counts  []count
	skipped string
}

// item is a record or a page.
type item interface {
	Offset() int64
	Seekable() bool
	Finish() (length int64, err error)
}

type count struct {
	name string
	n    int64
}

// FatalError fails the task, where another error of a job is damage.
type FatalError struct{ Err error }

func (e *FatalError) Error() string { return e.Err.Error() }
func (e *FatalError) Unwrap() error { return e.Err }

// Context ends when the run is interrupted.
func (t *Task) Context() context.Context { return t.ctx }

// Emit copies a pair. A row is a value without a key.
func (t *Task) Emit(key, value []byte) { t.worker.staged.add(key, value) }

// Count adds to one of the job's counters.
func (t *Task) Count(name string, n int64) {
	for i := range t.counts {
		if t.counts[i].name == name {
			t.counts[i].n += n
			return
		}
	}
	t.counts = append(t.counts, count{name, n})
}

// Skip counts the item as passed over.
func (t *Task) Skip(reason string) { t.skipped = reason }

// Location reads the item to its end and says where it is stored.
func (t *Task) Location() (file string, offset, length int64) {
	if t.item == nil {
		return "", 0, 0
	}
	length, _ = t.item.Finish() // asked again, and heeded, before any emit counts
	return t.source.label, t.item.Offset(), length
}

// StateKey names something that each worker has one of. It has a size, so that
// no two have the same address.
type StateKey struct{ _ byte }

// State returns the worker's state for key, made by setup on first use.
func (t *Task) State(key *StateKey, setup func() (io.Closer, error)) (io.Closer, error) {
	w := t.worker
	if state, ok := w.state[key]; ok {
		return state, nil
	}
	state, err := setup()
	if err != nil {
		return nil, &FatalError{err}
	}
	if w.state == nil {
		w.state = map[*StateKey]io.Closer{}
	}
	w.state[key] = state
	return state, nil
}

// accept lets the item's emits count, with suffix after each value.
func (t *Task) accept(suffix []byte) error {
	counters := &t.commit.Counters
	for _, c := range t.counts {
		counters.Count(c.name, c.n)
	}
	if t.skipped != "" {
		counters.Skip(t.skipped, 1)
	}
	t.counts, t.skipped = t.counts[:0], ""
	return t.worker.staged.drain(suffix, t.sink.add)
}

func (t *Task) reject() {
	t.counts, t.skipped = t.counts[:0], ""
	t.worker.staged.discard()
}
