package engine

import (
	"cmp"
	"errors"
	"slices"

	"github.com/warcmill/warcmill/internal/account"
)

// A job may leave the rest of an item for later, and go on to the next. Such items
// are finished in their order, and before anything that a later one emits or breaks.
// So the outcome is that of a job which waits for each.

// Deferred has the fields of a mapreduce.Deferred.
type Deferred struct {
	Ready  <-chan struct{}
	Flush  func()
	Finish func() error
	Cancel func()
}

// maxUnfinished bounds the items of a task that wait, whatever the job allows.
const maxUnfinished = 1 << 15

// unfinishedItem is an item that has been read, with all that finishItem needs of it.
type unfinishedItem struct {
	itemResult
	staged staging
	// reader is a copy that stays at the item.
	reader itemReader
	past   pastItem
}

// pastItem stands in for an item whose memory is gone.
type pastItem struct {
	offset, length int64
	err            error
}

func (p *pastItem) Offset() int64          { return p.offset }
func (p *pastItem) Seekable() bool         { return false }
func (p *pastItem) Finish() (int64, error) { return p.length, p.err }

// earlierError names its file already, which need not be the one in hand.
type earlierError struct{ error }

func (e earlierError) Unwrap() error { return e.error }

// inFile adds the name of the file in hand to an error that is about it.
func (r *itemReader) inFile(err error) error {
	if _, earlier := errors.AsType[earlierError](err); earlier {
		return err
	}
	return account.InFile(r.input.Name, err)
}

// Defer leaves the rest of the item in hand for later.
func (t *Task) Defer(d Deferred) {
	switch {
	case d.Ready == nil || d.Finish == nil:
		panic(&FatalError{errors.New("a Deferred needs Ready and Finish")})
	case t.reader == nil:
		panic(&FatalError{errors.New("an item cannot be deferred after a shuffle")})
	case t.deferred != nil:
		panic(&FatalError{errors.New("an item can be deferred only once")})
	}
	t.deferred = &d
}

// finishInTurn is finishItem, once the earlier items are finished.
func (t *Task) finishInTurn(length int64, err error) error {
	if t.deferred == nil && len(t.unfinished) == 0 {
		return t.finishItem(length, err)
	}
	if t.itemErr != nil {
		t.cancelDeferred()
	}
	isSilent := t.itemErr == nil && err == nil && t.slot.staged.isEmpty()
	if t.deferred == nil && isSilent {
		return t.finishItem(length, nil) // Counters add up in any order.
	}
	// Under a limit on rows, reading ahead would make the counters depend on timing.
	mustWait := t.deferred == nil || err != nil || len(t.unfinished) == maxUnfinished || t.run.StopsEarly()
	t.setAside(length, err)
	if mustWait {
		return t.catchUp()
	}
	for len(t.unfinished) > 0 && t.unfinished[0].isReady() {
		if err := t.finishOldest(); err != nil {
			return err
		}
	}
	return nil
}

func (t *Task) setAside(length int64, err error) {
	u := &unfinishedItem{itemResult: t.itemResult, reader: *t.reader, past: pastItem{t.reader.offset, length, err}}
	u.reader.item = &u.past
	u.counts = slices.Clone(t.counts)
	u.passages = slices.Clone(t.passages)
	if staged := &t.slot.staged; !staged.isEmpty() {
		u.staged = *staged
		*staged = staging{tmpDir: staged.tmpDir}
	}
	t.unfinished = append(t.unfinished, u)
	t.endItem()
}

func (u *unfinishedItem) isReady() bool {
	if u.deferred == nil {
		return true
	}
	select {
	case <-u.deferred.Ready:
		return true
	default:
		return false
	}
}

// catchUp finishes all items that were set aside. It is for between items.
func (t *Task) catchUp() error {
	for _, u := range t.unfinished {
		if !u.isReady() && u.deferred.Flush != nil {
			u.deferred.Flush()
		}
	}
	for len(t.unfinished) > 0 {
		if u := t.unfinished[0]; !u.isReady() {
			t.worker.wait(func() {
				select {
				case <-u.deferred.Ready:
				case <-t.ctx.Done():
				}
			})
		}
		if err := t.ctx.Err(); err != nil {
			return err
		}
		if err := t.finishOldest(); err != nil {
			return err
		}
	}
	return nil
}

// finishOldest makes that item the one in hand again, until it is finished.
func (t *Task) finishOldest() error {
	u := t.unfinished[0]
	t.unfinished[0] = nil
	t.unfinished = t.unfinished[1:]
	present := t.reader
	defer func() { t.reader = present }()
	t.reader = &u.reader
	t.itemResult = u.itemResult
	if !u.staged.isEmpty() {
		t.slot.staged = u.staged
	}
	if u.deferred != nil {
		t.itemErr = guard(u.deferred.Finish)
		t.deferred = nil
	}
	if err := t.finishItem(u.past.length, u.past.err); err != nil {
		return earlierError{u.reader.inFile(err)}
	}
	return nil
}

// endReading takes the outcome of reading, and finishes the items that are left. It does
// so after a failure to read too, since the rows before one are printed.
func (a *attempt) endReading(failure error) error {
	if failure != nil && !account.IsReadFailure(failure) {
		return failure
	}
	return cmp.Or(a.each((*Task).catchUp), failure)
}

func (r *itemResult) cancelDeferred() {
	d := r.deferred
	r.deferred = nil
	if d != nil && d.Cancel != nil {
		d.Cancel()
	}
}

// abandon drops the item in hand, and all that were set aside.
func (t *Task) abandon() {
	t.reject()
	for _, u := range t.unfinished {
		u.cancelDeferred()
		u.staged.discard()
	}
	t.unfinished = nil
}
