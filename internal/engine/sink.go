package engine

import (
	"context"
	"io"

	"github.com/warcmill/warcmill/internal/rows"
	"github.com/warcmill/warcmill/internal/rundir"
	"github.com/warcmill/warcmill/internal/shuffle"
	"github.com/warcmill/warcmill/internal/table"
)

// sink takes what a task emits: into a shuffle, a part, the rows of a single
// file, or standard output.
type sink struct {
	add    func(key, value []byte) error
	finish func() error
	// data is nil for standard output, which has lane instead.
	data *rundir.Object
	lane *lane
}

func (w *worker) openSink(ctx context.Context, c *rundir.Commit) (out *sink, err error) {
	r := w.stage.run
	out = &sink{finish: func() error { return nil }}
	if w.stage.isLast() && r.stdout != nil {
		out.lane = r.stdout.open(w, c.Task)
		out.add = countRows(c, out.lane.add)
		return out, nil
	}
	if out.data, err = r.dir.CreateData(ctx, c); err != nil {
		return nil, err
	}
	switch {
	case !w.stage.isLast():
		w.sortInto(ctx, out, c)
	case r.dir.File != "":
		pairs := shuffle.NewWriter(out.data)
		out.add, out.finish = countRows(c, pairs.Add), pairs.Flush
	default:
		part, err := r.newRowWriter(out.data)
		if err != nil {
			_ = out.data.Close()
			return nil, err
		}
		part.Writer = noteLeaders(part.Writer, r.pipeline, &c.Leaders)
		out.add, out.finish = countRows(c, part.add), part.Close
	}
	return out, nil
}

func (w *worker) sortInto(ctx context.Context, out *sink, c *rundir.Commit) {
	w.sorter.Reset(w.shuffleConfig(c.Stage))
	out.add = w.sorter.Add
	out.finish = func() (err error) {
		c.Offsets, err = w.sorter.Finish(ctx, out.data)
		return err
	}
	if pipeline := w.stage.run.pipeline; pipeline.Stages[c.Stage].keep > 0 {
		rankInto(out, pipeline, pipeline.Stages[c.Stage].keep)
	}
}

func countRows(c *rundir.Commit, add func(key, row []byte) error) func(key, row []byte) error {
	return func(key, row []byte) error {
		c.Counters.Rows++
		return add(key, row)
	}
}

// end is called after every task, with its error, and returns the first one.
func (s *sink) end(ctx context.Context, err error) error {
	if s.lane != nil {
		if outputErr := s.lane.end(ctx); err == nil {
			return outputErr
		}
	}
	return err
}

// rowWriter writes encoded rows in the run's format.
type rowWriter struct {
	table.Writer
	layout *rows.Layout
	cells  []table.Cell
}

func (r *Run) newRowWriter(w io.Writer) (*rowWriter, error) {
	layout := &r.pipeline.Layout
	writer, err := table.NewWriter(w, r.config.Format, layout.Columns, r.config.Table)
	return &rowWriter{writer, layout, make([]table.Cell, len(layout.Columns))}, err
}

func (w *rowWriter) add(_, row []byte) error {
	if err := w.layout.Decode(row, w.cells); err != nil {
		return err
	}
	return w.Write(w.cells)
}
