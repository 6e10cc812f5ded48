package engine

import (
	"errors"
	"io"

	"github.com/warcmill/warcmill/internal/content/capture"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/run/rundir"
	"github.com/warcmill/warcmill/page"
	"github.com/warcmill/warcmill/warc"
)

// item is a record, a page or a row.
type item interface {
	Offset() int64
	Seekable() bool
	Finish() (length int64, err error)
}

// itemReader gives the items of one input to every job of an attempt, and accounts
// for the input.
type itemReader struct {
	*attempt
	file  input.File
	input rundir.Input
	// stream is nil for selected records.
	stream  *inputStream
	inputID uint64
	// packing is set for a file that may be split.
	packing packing
	// item is the one in hand, and ordinal counts those before it at its offset.
	item            item
	offset, ordinal int64
	location        []byte
	// begun says that something of the input is in the commits.
	begun bool
	// guessing says that this is a helper's piece, which may yet be dropped.
	guessing bool
	guessed  []captureID // of every page, for the task to note in their order
	marks    capture.Marks
}

func newItemReader(a *attempt, file input.File, inputID uint64) *itemReader {
	a.reader = &itemReader{attempt: a, file: file, input: plannedInput(file), inputID: inputID, offset: -1}
	return a.reader
}

// end adds the file to the commits, or its name to the error that reading it gave.
func (r *itemReader) end(err error) error {
	if err != nil {
		return r.inFile(err)
	}
	for _, t := range r.tasks {
		t.commit.Inputs = append(t.commit.Inputs, r.input)
		t.commit.Counters.Bytes += r.input.Share.Of(r.input.Size)
		if r.input.Share.Index == 0 {
			t.commit.Counters.Files++
		}
	}
	return nil
}

func (r *itemReader) countRecords(n int64) {
	r.begun = r.begun || n > 0
	for _, t := range r.tasks {
		t.commit.Counters.Records += n
	}
}

func (r *itemReader) readFailure() error {
	if r.stream == nil {
		return nil
	}
	return r.stream.err
}

// handleAll gives every item to use, and goes on after damage.
func handleAll[T item](r *itemReader, next func() (T, error), use func(T) error) error {
	for {
		it, err := next()
		if failure := r.readFailure(); failure != nil {
			return failure
		}
		if err == nil {
			err = use(it)
		} else if damage, ok := errors.AsType[*warc.DamageError](err); ok {
			err = r.damage(damage.Offset, damage.Err)
		} else if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

// handle gives an item to each job, and only then reads it to its end, since a large
// one cannot be read after that.
func handle[T item](r *itemReader, it T, use func(*Task, T) error) error {
	r.item = it
	r.begun = true
	r.ordinal++
	if offset := it.Offset(); offset != r.offset {
		r.offset = offset
		r.ordinal = 0
	}
	for _, t := range r.tasks {
		t.itemErr = guard(func() error { return use(t, it) })
	}
	length, err := it.Finish()
	if failure := r.readFailure(); failure != nil {
		return failure
	}
	return r.each(func(t *Task) error { return t.finishInTurn(length, err) })
}

func (r *itemReader) handlePage(p *page.Page) error {
	if err := r.notePage(p); err != nil {
		return err
	}
	return handle(r, p, (*Task).page)
}

func (r *itemReader) handleRecord(rec *warc.Record) error { return handle(r, rec, (*Task).record) }

// damage is for input that is broken, whatever the job.
func (r *itemReader) damage(offset int64, cause error) error {
	r.begun = true
	return r.each(func(t *Task) error {
		if err := t.catchUp(); err != nil {
			return err
		}
		return t.damage(offset, cause)
	})
}
