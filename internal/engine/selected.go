package engine

import (
	"context"
	"errors"
	"iter"

	"github.com/warcmill/warcmill/internal/fetch"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/rundir"
	"github.com/warcmill/warcmill/page"
)

// A task of selected records has about so many, or so many bytes of them.
const (
	recordsPerTask = 1000
	bytesPerTask   = 64 << 20
)

// planSelection puts the selected records into the plan, and sizes its tasks by
// them, since there may be as many files as records.
func (r *Run) planSelection(plan *rundir.Plan, selection *fetch.Selection) (err error) {
	id := selection.Identity()
	plan.Selection = &id
	if r.dir != nil {
		if plan.Records, err = selection.Encode(); err != nil {
			return err
		}
	}
	bySize := min(fetch.Bytes(selection.Locations)/bytesPerTask, maxMapTasks)
	tasks := min(max(divideUp(len(selection.Locations), recordsPerTask), int(bySize), 1), maxMapTasks)
	plan.FilesPerTask = max(divideUp(len(plan.Inputs), tasks), 1)
	return nil
}

// SelectedInputs returns the inputs of a plan that has a Selection. A complete
// run whose manifest stands in for its plan has none left to read.
func SelectedInputs(ctx context.Context, opener *input.Opener, plan *rundir.Plan) (input.Set, error) {
	if plan.Records == nil {
		return input.Set{}, nil
	}
	selection, err := fetch.Decode(plan.Records, *plan.Selection)
	if err != nil {
		return input.Set{}, err
	}
	return opener.SetOf(ctx, selection), nil
}

// wholeFiles returns how many of Common Crawl's files the input is like.
func wholeFiles(files []input.File) int {
	const recordsPerFile = 30_000
	if len(files) > 0 && files[0].Records == nil {
		return len(files)
	}
	records := 1
	for _, f := range files {
		records += len(f.Records)
	}
	return divideUp(records, recordsPerFile)
}

// readSelected reads ahead across all the files, so that none waits for a reply
// of its own.
func (t *Task) readSelected(handler Handler, files []input.File) error {
	w, r := t.worker, t.worker.stage.run
	var locations []fetch.Location
	for _, f := range files {
		if len(f.Records) == 0 {
			return errors.New("the plan selects records, but none is known of " + f.Label())
		}
		locations = append(locations, f.Records...)
	}
	fetcher := fetch.Fetcher{Store: r.config.Opener.Store, Connections: r.config.Connections, TmpDir: r.config.Opener.TmpDir}
	next, stop := iter.Pull(fetcher.Stored(t.ctx, locations))
	defer stop()
	w.makeReaders()
	need, _ := r.Need()
	pages := &fetch.PageReader{Records: w.records, Pages: w.pages, Label: need&page.Language != 0}
	for _, f := range files {
		read := fileRead{Task: t, run: r, handler: handler, input: rundir.Input{Name: f.Label(), Size: f.Size}}
		t.source = &source{label: f.Label(), task: t}
		for _, l := range f.Records {
			var stored *fetch.Stored
			if err := t.beforeWaiting(); err != nil {
				return err
			}
			if w.wait(func() { stored, _ = next() }); stored == nil {
				return t.ctx.Err()
			}
			if err := read.selected(stored, pages); err != nil {
				return read.explain(err)
			}
			read.input.Version = stored.Info.Version
			r.Progress.bytesRead.Add(l.Length)
		}
		read.account()
	}
	return nil
}

func (f *fileRead) selected(stored *fetch.Stored, pages *fetch.PageReader) error {
	use, err := f.open(stored, pages)
	if bad, ok := errors.AsType[*fetch.BadRecordError](err); ok {
		return f.damage(stored.Offset, bad.Err)
	} else if err != nil || use == nil {
		return err
	}
	return f.settle(guard(use))
}

// open makes a stored record the item, and returns what gives it to the job.
func (f *fileRead) open(stored *fetch.Stored, pages *fetch.PageReader) (use func() error, err error) {
	if _, records := f.run.Need(); records {
		rec, err := stored.Record(f.ctx, pages.Records)
		f.item = rec
		return func() error { return f.record(rec) }, err
	}
	p, err := pages.Page(f.ctx, stored)
	if err != nil {
		return nil, err
	}
	if f.commit.Counters.Records++; p == nil {
		f.commit.Counters.Skip("not-a-page", 1)
		return nil, nil
	}
	f.item = p
	return func() error { return f.page(p) }, nil
}
