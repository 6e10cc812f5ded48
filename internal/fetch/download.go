package fetch

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"sync/atomic"

	"github.com/warcmill/warcmill/internal/console"
	"github.com/warcmill/warcmill/internal/filter"
	"github.com/warcmill/warcmill/internal/store"
)

// Download saves a Selection as one WARC file, or as a file for each payload.
// Unless it goes to Stdout, it can be stopped at any moment and run again.
type Download struct {
	Fetcher
	// Archive is the name of a WARC file, and Dir a directory for payloads.
	// With neither, Stdout takes gzipped WARC.
	Archive, Dir string
	Stdout       io.Writer
	// Filter judges the records once they are here.
	Filter            filter.Spec
	Overwrite, Strict bool
	// OnDamage may be told twice of one place. OnFailure is told once of each file.
	OnDamage  func(Damage)
	OnFailure func(error)
	// Done counts the records dealt with, and Resumed those of them that an
	// earlier run had. Both may be read at any time.
	Done, Resumed atomic.Int64
}

// Damage is a location that does not hold the expected record.
type Damage struct {
	File   string `json:"file"`
	Offset int64  `json:"offset"`
	Cause  string `json:"cause"`
}

// Report accounts for each record of a finished Download.
type Report struct {
	Saved    int64 `json:"saved"`
	Filtered int64 `json:"filtered"`
	Damaged  int64 `json:"damaged"`
	// Damage lists the first of the Damaged.
	Damage []Damage `json:"damage,omitempty"`
	// Size is that of the WARC file or the listing.
	Size int64 `json:"size"`
	// AlreadyComplete says that an earlier run had done everything.
	AlreadyComplete bool `json:"-"`
}

const maxDamageListed = 10_000

// Check finds what is wrong with d without looking at any file.
func (d *Download) Check() error {
	_, err := d.newSaver()
	return err
}

// Run saves whatever of the selection is not saved yet.
func (d *Download) Run(ctx context.Context, selection *Selection) (Report, error) {
	saver, err := d.newSaver()
	if err != nil {
		return Report{}, err
	}
	t := &transfer{Download: d, saver: saver, selection: selection, failedFiles: map[string]bool{}}
	if d.Archive == "" && d.Dir == "" {
		err = t.stream(ctx)
	} else {
		err = t.resumable(ctx)
	}
	return t.report, err
}

// transfer is one run of a Download.
type transfer struct {
	*Download
	saver     *saver
	selection *Selection
	report    Report

	failed, inARow int64
	failedFiles    map[string]bool
}

// After this many files have failed in a row, other than by being absent, the
// cause is taken to be common to all.
const maxFailuresInARow = 16

// outcomes fetches the records in some batches of the selection.
func (t *transfer) outcomes(ctx context.Context, batches []batch) iter.Seq[outcome] {
	locations, numbers := t.selection.Locations, []int(nil)
	for _, b := range batches {
		for i := b.from; i < b.to; i++ {
			numbers = append(numbers, i)
		}
	}
	if len(numbers) < len(locations) {
		locations = make([]Location, len(numbers))
		for i, number := range numbers {
			locations[i] = t.selection.Locations[number]
		}
	}
	return inOrder(ctx, &t.Fetcher, locations, func(ctx context.Context, s *Stored) outcome {
		return t.saver.save(ctx, s, numbers[s.Index])
	})
}

// note tells of a record that was not saved. Its error ends the transfer.
func (t *transfer) note(o outcome) error {
	t.Done.Add(1)
	switch o.kind {
	case unwritable:
		return o.err
	case unreadable:
		return t.fail(t.selection.Locations[o.number].Label(), o.err)
	case damaged:
		if err := t.tell(t.damageOf(o)); err != nil {
			return err
		}
	case saved, filtered:
	}
	t.inARow = 0
	return nil
}

func (t *transfer) damageOf(o outcome) Damage {
	l := &t.selection.Locations[o.number]
	return Damage{l.Label(), l.Offset, o.cause}
}

func (t *transfer) tell(d Damage) error {
	if t.Strict {
		return fmt.Errorf("%s: offset %d: %s (--strict)", d.File, d.Offset, d.Cause)
	}
	if t.OnDamage != nil {
		t.OnDamage(d)
	}
	return nil
}

func (t *transfer) fail(file string, err error) error {
	if t.failed++; errors.Is(err, store.ErrBlocked) {
		return err
	}
	if t.failedFiles[file] {
		return nil
	}
	t.failedFiles[file] = true
	if !errors.Is(err, fs.ErrNotExist) {
		if t.inARow++; t.inARow == maxFailuresInARow {
			return fmt.Errorf("stopped after %d failures in a row, the last with: %w", t.inARow, err)
		}
	}
	if t.OnFailure != nil {
		t.OnFailure(err)
	}
	return nil
}

func (t *transfer) checkAllRead(ctx context.Context) error {
	if err := ctx.Err(); err != nil || t.failed == 0 {
		return err
	}
	return fmt.Errorf("%s in %s could not be read", console.Count(t.failed, "record"), console.Count(int64(len(t.failedFiles)), "file"))
}

var errNothingFits = errors.New("none of the records is where it is listed; is the list or index from these very files?")

// add gives a record its place in the output, or in the report.
func (t *transfer) add(dst io.Writer, o outcome) error {
	switch r := &t.report; o.kind {
	case saved:
		n, err := io.CopyN(dst, o.data, o.size)
		r.Saved, r.Size = r.Saved+1, r.Size+n
		return err
	case filtered:
		r.Filtered++
	case damaged:
		if r.Damaged++; r.Damaged <= maxDamageListed {
			r.Damage = append(r.Damage, t.damageOf(o))
		}
	case unreadable, unwritable:
	}
	return nil
}

// end completes an output that has had all its records.
func (t *transfer) end(dst io.Writer) (err error) {
	switch r := &t.report; {
	case r.Damaged > 0 && r.Saved+r.Filtered == 0:
		return errNothingFits
	case r.Saved == 0 && t.Dir == "":
		r.Size, err = t.saver.writeEmptyArchive(dst)
	}
	return err
}

func (t *transfer) stream(ctx context.Context) (err error) {
	w := bufio.NewWriterSize(t.Stdout, 64<<10)
	defer func() {
		if flushErr := w.Flush(); err == nil {
			err = flushErr
		}
	}()
	for o := range t.outcomes(ctx, []batch{{to: len(t.selection.Locations)}}) {
		if err = t.note(o); err == nil {
			err = t.add(w, o)
		}
		if o.close(); err != nil {
			return err
		}
	}
	if err := t.checkAllRead(ctx); err != nil {
		return err
	}
	return t.end(w)
}
