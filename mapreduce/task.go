package mapreduce

import (
	"context"
	"io"

	"github.com/warcmill/warcmill/internal/run/engine"
)

// Task is the work that a call of a job's function belongs to. It is not safe
// for concurrent use. Tasks run in parallel, and one may be run again after an
// interruption, so a job's result should leave only through emit.
type Task struct {
	engine *engine.Task
}

// Context ends when the run is interrupted.
func (t *Task) Context() context.Context { return t.engine.Context() }

// Count adds n to a counter, which appears in the summary and the manifest. It
// stops at the largest int64.
func (t *Task) Count(name string, n int64) { t.engine.Count(name, n) }

// Skip counts the present item as passed over, for a short reason such as
// "not-html".
func (t *Task) Skip(reason string) { t.engine.Skip(reason) }

// Warn shows a message on the command line, for something that the user must know
// and that leaves the result as it is. [Run] gives it to Config.OnWarning.
func (t *Task) Warn(err error) { t.engine.Warn(err) }

// Location is where a record is stored: enough for "warcmill cat" to show it.
type Location struct {
	File   string `doc:"the archive"`
	Offset int64  `doc:"where the record starts in the archive as stored"`
	Length int64  `doc:"its stored length"`
}

// Location returns where the present page or record is, or the zero Location
// after a shuffle. It reads to the record's end, so take the body first.
func (t *Task) Location() Location {
	file, offset, length := t.engine.Location()
	return Location{file, offset, length}
}

// File returns the File of the [Location], and leaves the record unread.
func (t *Task) File() string { return t.engine.File() }

// ItemID tells the pages or records of a run apart, also where they share a
// [Location]: in a file that is named twice, or that was compressed whole. It
// does not depend on the workers, and can be a key or a value.
type ItemID struct {
	// Input stands for one of the run's inputs. It says nothing of their order.
	Input uint64
	// Offset is that of the Location, and Ordinal counts the items before this one
	// at that offset. Together they rise through an input.
	Offset, Ordinal int64
}

// ItemID returns that of the present page or record, or the zero ItemID after a
// shuffle.
func (t *Task) ItemID() ItemID {
	input, offset, ordinal := t.engine.ItemID()
	return ItemID{input, offset, ordinal}
}

// InputNumber returns the place of an item's input among those of the run, from 0. It
// fails the task if it is called before a shuffle, since appending may change the places.
func (t *Task) InputNumber(id ItemID) int { return t.engine.InputNumber(id.Input) }

// Fatal marks an error that is not the input's fault. It fails the task, where
// any other error on a page or record is counted as damage and passed over.
func Fatal(err error) error {
	if err == nil {
		return nil
	}
	return &engine.FatalError{Err: err}
}

// PerWorker returns a function that gives each worker a state of its own, such
// as a buffer or a subprocess. Setup is called on a worker's first use, and its
// error is [Fatal]. Teardown, which may be nil, is called when the worker ends
// or its task has failed.
//
// There are never more states than Config.Workers. Any worker may get a task's
// next item, so ask for the state with each item and carry nothing over in it.
func PerWorker[S any](setup func() (S, error), teardown func(S) error) func(*Task) (S, error) {
	key := new(engine.StateKey)
	create := func() (io.Closer, error) {
		value, err := setup()
		return &workerState[S]{value, teardown}, err
	}
	return func(t *Task) (value S, err error) {
		state, err := t.engine.State(key, create)
		if err != nil {
			return value, err
		}
		return state.(*workerState[S]).value, nil
	}
}

// Shared is like [PerWorker] for one state that all workers of a process use at the
// same time, such as a pool of subprocesses. It must be safe for concurrent use.
// Setup is given Config.Workers. Teardown is called once the last task has ended, and
// not when one fails.
func Shared[S any](setup func(workers int) (S, error), teardown func(S) error) func(*Task) (S, error) {
	key := new(engine.StateKey)
	create := func(workers int) (io.Closer, error) {
		value, err := setup(workers)
		return &workerState[S]{value, teardown}, err
	}
	return func(t *Task) (value S, err error) {
		state, err := t.engine.SharedState(key, create)
		if err != nil {
			return value, err
		}
		return state.(*workerState[S]).value, nil
	}
}

type workerState[S any] struct {
	value    S
	teardown func(S) error
}

func (s *workerState[S]) Close() error {
	if s.teardown == nil {
		return nil
	}
	return s.teardown(s.value)
}
