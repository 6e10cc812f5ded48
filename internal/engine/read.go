package engine

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/warcmill/warcmill/internal/codec"
	"github.com/warcmill/warcmill/internal/filter"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/rundir"
	"github.com/warcmill/warcmill/page"
	"github.com/warcmill/warcmill/warc"
)

// maxDamageListed bounds the places named for one file; more are only counted.
const maxDamageListed = 10_000

func (t *Task) readInputs(handler Handler) error {
	r := t.worker.stage.run
	from, to := r.dir.Plan.InputRange(t.commit.Task)
	if r.dir.Plan.Selection != nil {
		return t.readSelected(handler, r.files[from:to])
	}
	for _, f := range r.files[from:to] {
		read := fileRead{Task: t, run: r, handler: handler, input: rundir.Input{Name: f.Label()}}
		if err := read.file(f); err != nil {
			return read.explain(err)
		}
		read.account()
	}
	return nil
}

// fileRead is one pass over one input.
type fileRead struct {
	*Task
	run      *Run
	handler  Handler
	input    rundir.Input
	damaged  int
	location []byte
	// guessing says that this is a helper's piece, which may yet be dropped.
	guessing bool
	guessed  []captureID // of every page, for the task to note in their order
}

func (f *fileRead) account() {
	f.commit.Inputs = append(f.commit.Inputs, f.input)
	f.commit.Counters.Files++
	f.commit.Counters.Bytes += f.input.Size
}

// explain names the file, unless the error does or is not about it.
func (f *fileRead) explain(err error) error {
	_, halts := errors.AsType[*haltError](err)
	pathErr, hasPath := errors.AsType[*fs.PathError](err)
	switch {
	case halts:
		return err
	case hasPath && pathErr.Path == f.input.Name:
		return pathErr
	case f.input.Name == input.Stdin:
		return fmt.Errorf("standard input: %w", err)
	}
	return fmt.Errorf("%s: %w", f.input.Name, err)
}

func (f *fileRead) file(file input.File) (err error) {
	w := f.worker
	src := &source{label: f.input.Name, task: f.Task}
	if f.run.config.Output != "" {
		src.sum = new(rundir.Checksum)
	}
	if w.wait(func() { src.file, err = f.run.config.Opener.Open(f.ctx, file) }); err != nil {
		return err
	}
	defer src.file.Close()
	f.run.Progress.correctSize(file.Size, src.file.Info().Size)
	if f.canSplit(file, src) {
		err = f.readSplit(file, src)
	} else {
		err = f.readPiece(src, 0, &piece{begun: true, until: endOfFile.offset})
	}
	src.stamp(&f.input)
	return err
}

func (w *worker) makeReaders() {
	if w.records == nil {
		need, _ := w.stage.run.Need()
		w.records = warc.NewReader(nil, nil)
		w.pages = page.NewReader(w.records, &page.ReaderOptions{Need: need})
	}
}

// each gives every item to use, and goes on after damage.
func each[T item](f *fileRead, next func() (T, error), use func(T) error) error {
	for {
		it, err := next()
		if f.source.err != nil {
			return f.source.err
		}
		if err == nil {
			f.item = it
			err = f.settle(guard(func() error { return use(it) }))
		} else if damage, ok := errors.AsType[*warc.DamageError](err); ok {
			err = f.damage(damage.Offset, damage.Err)
		} else if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

func (f *fileRead) record(rec *warc.Record) error {
	f.commit.Counters.Records++
	if passes, err := f.passesFilter(filter.OfRecord(rec)); !passes {
		return err
	}
	return f.handler.Record(rec)
}

func (f *fileRead) page(p *page.Page) error {
	if err := f.identify(p); err != nil {
		return &FatalError{err}
	}
	if reason := f.defaultSkip(p); reason != "" {
		f.Skip(reason)
		return nil
	}
	if passes, err := f.passesFilter(filter.OfPage(p)); !passes {
		return err
	}
	return f.handler.Page(p)
}

// identify notes the file's first captures.
func (f *fileRead) identify(p *page.Page) error {
	if len(f.input.Captures) == capturesToCompare && p.Kind().String() == f.input.Kind || p.ID() == "" {
		return nil
	}
	return f.noteCapture(p.Kind().String(), xxhash.Sum64String(p.ID()+" "+p.URL()))
}

type captureID struct {
	kind string
	id   uint64
}

func (f *fileRead) noteCapture(kind string, id uint64) error {
	switch {
	case f.guessing:
		f.guessed = append(f.guessed, captureID{kind, id})
		return nil
	case f.input.Kind != "" && kind != f.input.Kind: // files of two kinds were concatenated
		if !slices.Contains(f.input.Captures, id) {
			return nil
		}
		return f.run.twins.add(rundir.Input{Name: f.input.Name, Kind: kind, Captures: []uint64{id}})
	case len(f.input.Captures) == capturesToCompare:
		return nil
	}
	f.input.Kind, f.input.Captures = kind, append(f.input.Captures, id)
	return f.run.twins.add(f.input)
}

func (f *fileRead) defaultSkip(p *page.Page) (reason string) {
	switch {
	case p.Type() == warc.TypeRevisit:
		return "revisit"
	case p.Kind() == page.WET, p.Type() == warc.TypeResource, f.run.filter != nil && f.run.filter.SetsStatus():
		return ""
	case p.Status() == 0:
		return "not-http"
	case p.Status()/100 != 2 && !f.run.pipeline.AnyStatus:
		return filter.ReasonStatus
	}
	return ""
}

func (f *fileRead) passesFilter(c filter.Capture) (bool, error) {
	if f.run.filter == nil {
		return true, nil
	}
	reason, err := f.run.filter.Reject(c)
	f.Skip(reason)
	return reason == "" && err == nil, err
}

// settle decides what becomes of the item, given what the job made of it.
func (f *fileRead) settle(jobErr error) error {
	length, err := f.item.Finish()
	_, fatal := errors.AsType[*FatalError](jobErr)
	_, unserved := errors.AsType[*page.UnservedError](jobErr)
	damage, damaged := errors.AsType[*warc.DamageError](err)
	switch {
	case f.source.err != nil:
		return f.source.err
	case fatal, unserved:
		return jobErr
	case damaged:
		return f.damage(damage.Offset, damage.Err)
	case err != nil:
		return err
	case jobErr != nil && f.ctx.Err() != nil:
		return f.ctx.Err()
	case jobErr != nil:
		if damage, ok := errors.AsType[*warc.DamageError](jobErr); ok {
			jobErr = damage.Err
		}
		return f.damage(f.item.Offset(), jobErr)
	}
	if f.handler.Page != nil && f.skipped == "" {
		f.commit.Counters.Pages++
	}
	if f.run.pipeline.Locate {
		f.location = codec.AppendString(f.location[:0], f.input.Name)
		f.location = codec.AppendInt(codec.AppendInt(f.location, f.item.Offset()), length)
	}
	return f.accept(f.location)
}

func (f *fileRead) damage(offset int64, cause error) error {
	f.reject()
	d := rundir.Damage{File: f.input.Name, Offset: offset, Cause: fmt.Sprintf("%.500s", cause)}
	if f.guessing {
		f.commit.Damage = append(f.commit.Damage, d)
		return nil
	}
	f.commit.Counters.Damaged++
	if err := f.run.checkStrict([]rundir.Damage{d}); err != nil {
		return err
	}
	if f.damaged++; f.damaged > maxDamageListed {
		return nil
	} else if f.damaged == maxDamageListed {
		d.Cause += " (further damage in this file is only counted)"
	}
	f.commit.Damage = append(f.commit.Damage, d)
	if f.run.config.OnDamage != nil {
		f.run.config.OnDamage(d)
	}
	return nil
}
