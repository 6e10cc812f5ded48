package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/warcmill/warcmill/internal/inflate"
	"github.com/warcmill/warcmill/internal/rundir"
	"github.com/warcmill/warcmill/internal/shuffle"
	"github.com/warcmill/warcmill/page"
	"github.com/warcmill/warcmill/warc"
)

// worker runs tasks one after another, and keeps its buffers between them.
type worker struct {
	stage   *stageRun
	sorter  shuffle.Sorter
	staged  staging
	records *warc.Reader
	pages   *page.Reader
	finder  *inflate.Reader
	helpers []*worker
	state   map[*StateKey]io.Closer
	// busy is the time in the present task's turns.
	busy      time.Duration
	turnStart time.Time
}

func (w *worker) takeTurn() {
	if w.stage.turns != nil {
		w.stage.turns <- struct{}{}
	}
	w.turnStart = time.Now()
}

func (w *worker) endTurn() {
	w.busy += time.Since(w.turnStart)
	if w.stage.turns != nil {
		<-w.stage.turns
	}
}

// wait lets another worker compute while this one waits on the outside.
func (w *worker) wait(do func()) {
	w.endTurn()
	defer w.takeTurn()
	do()
}

// closeState tears down what jobs have set up for this worker.
func (w *worker) closeState() error {
	var errs []error
	for _, helper := range w.helpers {
		errs = append(errs, helper.closeState())
	}
	for key, state := range w.state {
		errs = append(errs, guard(state.Close))
		delete(w.state, key)
	}
	return errors.Join(errs...)
}

func (w *worker) close() error {
	w.sorter.Close()
	return w.closeState()
}

// shuffleConfig describes the shuffle after a stage. The sorters share half of
// the memory; the rest is for records, merging and the garbage collector.
func (w *worker) shuffleConfig(stage int) shuffle.Config {
	r := w.stage.run
	config := shuffle.Config{
		Partitions: r.dir.Plan.Tasks[stage+1],
		Memory:     max(r.config.Memory/2/int64(w.stage.workers), 1<<20),
		TmpDir:     r.config.Opener.TmpDir,
	}
	if newMerge := r.pipeline.Stages[stage].NewMerge; newMerge != nil {
		config.Merge = newMerge()
	}
	return config
}

// attempt runs a task and returns the commit that counts, whoever made it.
func (w *worker) attempt(ctx context.Context, index int) (*rundir.Commit, error) {
	r := w.stage.run
	t := &Task{ctx: ctx, worker: w, commit: &rundir.Commit{Stage: w.stage.index, Task: index}}
	t.commit.Timing.Started = time.Now().UTC()
	out, err := w.openSink(ctx, t.commit)
	if err != nil {
		return nil, err
	}
	t.sink = out
	w.staged.reset(r.config.Opener.TmpDir)
	defer w.staged.discard()
	w.busy = 0
	w.takeTurn()
	err = guard(t.run)
	w.endTurn()
	if out.data != nil {
		defer out.data.Close()
	}
	if err = out.end(ctx, err); err != nil {
		_ = w.closeState() // the next task must not meet what broke this one
		return nil, err
	}
	t.commit.Timing.Finished, t.commit.Timing.BusySeconds = time.Now().UTC(), w.busy.Seconds()
	if out.data == nil {
		return t.commit, nil
	}
	return r.dir.Commit(ctx, t.commit, out.data)
}

func (t *Task) run() (err error) {
	stage := t.worker.stage
	handler := stage.run.pipeline.Stages[stage.index].Bind(t)
	if stage.index == 0 {
		err = t.readInputs(handler)
	} else {
		err = t.readKeys(handler)
	}
	if err != nil {
		return err
	}
	return t.sink.finish()
}

func (t *Task) readKeys(handler Handler) error {
	stage, partition := t.worker.stage, t.commit.Task
	segments := make([]shuffle.Segment, len(stage.before))
	for i, c := range stage.before {
		offset, size := c.Offsets[partition], c.Offsets[partition+1]-c.Offsets[partition]
		segments[i] = shuffle.Segment{Size: size, Open: func(ctx context.Context) (io.ReadCloser, error) {
			return stage.run.dir.OpenData(ctx, c, offset, size)
		}}
	}
	stream, err := shuffle.Gather(t.ctx, segments, t.worker.shuffleConfig(stage.index-1))
	if err != nil {
		return stage.run.explainShuffle(err)
	}
	defer stream.Close()
	for stream.NextKey() {
		if err := handler.Key(stream); stream.Err() != nil {
			break
		} else if err != nil {
			return fmt.Errorf("%s: %w", stage.run.job.Name, err)
		}
		if err := t.accept(nil); err != nil {
			return err
		}
	}
	return stage.run.explainShuffle(stream.Err())
}

func (r *Run) explainShuffle(err error) error {
	if errors.Is(err, shuffle.ErrCorrupt) && r.stdout == nil {
		return fmt.Errorf("%s: %w; start afresh with --overwrite", r.dir.Output(), err)
	}
	return err
}
