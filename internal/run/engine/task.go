package engine

import (
	"context"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/input/rowpage"
	"github.com/warcmill/warcmill/internal/run/rundir"
)

// Task is what a job's function sees of the work in hand. What it emits and
// counts is held back until the item, a record or a key, has proved whole.
type Task struct {
	*attempt
	run     *Run
	slot    *slot
	commit  *rundir.Commit
	handler Handler
	out     pairWriter
	// view is for input that is rows.
	view rowpage.View
	// failure is why the job has left an attempt that goes on for others.
	failure error

	// itemResult is that of the item in hand, and unfinished has the earlier ones that wait.
	itemResult
	unfinished []*unfinishedItem
}

// itemResult is what the job has made of an item, apart from its emits.
type itemResult struct {
	itemErr  error
	counts   []count
	passages []Passage
	skipped  string
	// truncated says that the job was given incomplete content.
	truncated bool
	deferred  *Deferred
	// origin is zero unless the item is a row that names its record.
	origin rowpage.Origin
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
func (t *Task) Emit(key, value []byte) { t.slot.staged.add(key, value) }

// Count adds to one of the job's counters.
func (t *Task) Count(name string, n int64) {
	for i := range t.counts {
		if t.counts[i].name == name {
			t.counts[i].n = account.Plus(t.counts[i].n, n)
			return
		}
	}
	t.counts = append(t.counts, count{name, n})
}

// Skip counts the item as passed over.
func (t *Task) Skip(reason string) { t.skipped = reason }

// Warn tells the user of something that leaves the result as it is.
func (t *Task) Warn(err error) { t.run.env.Warn(err) }

// Location reads the item to its end and says where it is stored.
func (t *Task) Location() (file string, offset, length int64) {
	if t.reader == nil {
		return "", 0, 0
	}
	length, _ = t.reader.item.Finish() // The engine asks again before any emit counts.
	return t.locate(length)
}

// locate takes the length of the item in hand.
func (t *Task) locate(length int64) (string, int64, int64) {
	if o := t.origin; o.File != "" {
		return o.File, o.Offset, o.Length
	}
	return t.reader.input.Name, t.reader.item.Offset(), length
}

// File returns the name of the input in hand, or "" after a shuffle.
func (t *Task) File() string {
	if t.reader == nil {
		return ""
	}
	return t.reader.input.Name
}

// ItemID returns the fields of a mapreduce.ItemID.
func (t *Task) ItemID() (input uint64, offset, ordinal int64) {
	if t.reader == nil {
		return 0, 0, 0
	}
	return t.reader.inputID, t.reader.offset, t.reader.ordinal
}

// accept lets the item's emits count, with suffix after each value.
func (t *Task) accept(suffix []byte) error {
	counters := &t.commit.Counters
	for _, c := range t.counts {
		counters.Count(c.name, c.n)
	}
	t.acceptPassages()
	if t.skipped != "" {
		counters.Skip(t.skipped, 1)
	} else if t.truncated {
		counters.Count("truncated-pages", 1)
	}
	t.endItem()
	return t.slot.staged.drain(suffix, t.out.Add)
}

func (t *Task) reject() {
	t.cancelDeferred()
	t.endItem()
	t.slot.staged.discard()
}

func (t *Task) endItem() {
	t.itemResult = itemResult{counts: t.counts[:0], passages: t.passages[:0]}
	t.worker.stateInUse = false
}
