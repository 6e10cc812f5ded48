package engine

import (
	"cmp"
	"context"
	"reflect"
	"time"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/ordered"
	"github.com/warcmill/warcmill/internal/run/rundir"
	"github.com/warcmill/warcmill/internal/store/scratch"
	"github.com/warcmill/warcmill/internal/table"
	"github.com/warcmill/warcmill/internal/table/output"
	"github.com/warcmill/warcmill/internal/table/rows"
)

// streamSink prints the rows of parallel tasks in task order. Its run directory
// is temporary.
type streamSink struct {
	run    *Run
	state  *scratch.Store
	joiner *ordered.Joiner

	// Only the task that is the Joiner's head uses these. The writers wait for the
	// first row, so that a run that fails at once prints no header.
	table   *output.RowWriter
	rows    *rows.Writer
	flushed time.Time
	written int64
}

func newStreamSink(r *Run) *streamSink {
	s := &streamSink{run: r, state: scratch.New(r.env.TmpDir)}
	s.joiner = ordered.NewJoiner(r.env.TmpDir, 4*r.env.Streams(r.Inputs.Files), s.print)
	r.dir = &rundir.Dir{Store: s.state, Path: "temporary"}
	return s
}

// Columns returns all that the job makes, and the Go type of its rows.
func (r *Run) Columns() ([]table.Column, reflect.Type) {
	return r.pipeline.Layout.Columns, r.pipeline.RowType
}

// Format is that in which the rows are written.
func (r *Run) Format() table.Format { return r.format }

// SendRowsTo makes take get the rows in place of standard output. It is for a run that has not begun.
func (r *Run) SendRowsTo(take func([]table.Cell) error) { r.rowTaker = rowFunc(take) }

type rowFunc func([]table.Cell) error

func (f rowFunc) Write(row []table.Cell) error { return f(row) }
func (rowFunc) Flush() error                   { return nil }
func (rowFunc) Close() error                   { return nil }

func (*streamSink) Durable() bool     { return false }
func (*streamSink) Partitioned() bool { return false }

// Write counts the bytes on their way out.
func (s *streamSink) Write(p []byte) (int, error) {
	n, err := s.run.config.Output.Stdout.Write(p)
	s.written += int64(n)
	return n, err
}

func (s *streamSink) start() (err error) {
	if s.table == nil {
		s.table, err = s.run.newTableWriter(s)
		s.rows = s.run.pipeline.Layout.NewWriter(cmp.Or[table.Writer](s.run.rowTaker, s.table))
	}
	return err
}

// takesLines says that tasks format their rows themselves, so that this is done on all cores.
func (s *streamSink) takesLines() bool { return s.run.rowTaker == nil && s.run.format.IsPlainLines() }

// print takes a row, or whole lines.
func (s *streamSink) print(item []byte) error {
	if err := s.start(); err != nil {
		return err
	}
	if !s.takesLines() {
		return s.rows.Add(item)
	}
	if err := s.table.Flush(); err != nil { // It has only the header.
		return err
	}
	_, err := s.Write(item)
	return err
}

func (s *streamSink) Open(_ context.Context, c *rundir.Commit) (TaskWriter, error) {
	w := &streamWriter{s, c, s.joiner.Part(c.Task)}
	if !s.takesLines() {
		return w, nil
	}
	r := s.run
	options := r.tableOptions
	options.Continues = true
	lines, err := r.config.Output.NewWriter(w.part, r.format, r.pipeline.Layout.Columns, options)
	return &lineWriter{streamWriter: w, lines: lines, rows: r.pipeline.Layout.NewWriter(lines)}, err
}

func (s *streamSink) Publish(context.Context, []*rundir.Commit) ([]rundir.Part, error) {
	if err := s.start(); err != nil {
		return nil, err
	}
	err := s.table.Close()
	return []rundir.Part{{Rows: s.run.result.Counters.Rows, Size: s.written}}, err
}

func (s *streamSink) Close(failure error) {
	if s.table != nil {
		_ = s.table.End(failure) // Publish has closed it, unless the run has failed.
	}
	s.joiner.Close()
	_ = s.state.Close() // Its contents are no longer wanted.
}

type streamWriter struct {
	sink   *streamSink
	commit *rundir.Commit
	part   *ordered.Part
}

func (w *streamWriter) Add(_, row []byte) error {
	w.commit.Counters.Rows++
	_, err := w.part.Write(row)
	return err
}

// flushInterval lets a reader see rare rows soon after they are found.
const flushInterval = 200 * time.Millisecond

func (w *streamWriter) Flush() error {
	s := w.sink
	direct, err := w.part.CatchUp()
	if err != nil || !direct || s.table == nil || time.Since(s.flushed) < flushInterval {
		return err
	}
	s.flushed = time.Now()
	return account.Halt(s.table.Flush())
}

func (*streamWriter) Finish(context.Context) error { return nil }

// End also prints the rows that came before a failure.
func (w *streamWriter) End(ctx context.Context, failure error) (*rundir.Commit, error) {
	err := w.part.End(ctx)
	if failure != nil {
		return nil, failure
	}
	return w.commit, err
}

// lineWriter is a streamWriter that formats its rows.
type lineWriter struct {
	*streamWriter
	lines   *output.RowWriter
	rows    *rows.Writer
	flushed time.Time
}

func (w *lineWriter) Add(_, row []byte) error {
	w.commit.Counters.Rows++
	return account.Halt(w.rows.Add(row))
}

func (w *lineWriter) Flush() error {
	direct, err := w.part.CatchUp()
	if err != nil || !direct || w.commit.Counters.Rows == 0 || time.Since(w.flushed) < flushInterval {
		return err
	}
	w.flushed = time.Now()
	return w.lines.Flush()
}

func (w *lineWriter) End(ctx context.Context, failure error) (*rundir.Commit, error) {
	return w.streamWriter.End(ctx, cmp.Or(failure, w.lines.Flush()))
}
