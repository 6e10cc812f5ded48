package engine

import (
	"context"
	"io"

	"github.com/warcmill/warcmill/internal/ordered/shuffle"
	"github.com/warcmill/warcmill/internal/run/rundir"
	"github.com/warcmill/warcmill/internal/table"
	"github.com/warcmill/warcmill/internal/table/output"
)

// A Sink takes the rows of the last stage, and makes the result of them.
type Sink interface {
	// Durable says that the run directory outlasts the process.
	Durable() bool
	// Partitioned says that the result has a part for each task.
	Partitioned() bool
	// Open starts an attempt at the task that c names.
	Open(ctx context.Context, c *rundir.Commit) (TaskWriter, error)
	// Publish gives the result its names, once every task has its commit.
	Publish(ctx context.Context, commits []*rundir.Commit) ([]rundir.Part, error)
	// Close is told how the run has ended.
	Close(failure error)
}

// A TaskWriter takes what one attempt emits.
type TaskWriter interface {
	pairWriter
	// Finish follows the last pair.
	Finish(ctx context.Context) error
	// End follows every attempt. Without a failure it commits, and returns the
	// commit that counts, whoever made it.
	End(ctx context.Context, failure error) (*rundir.Commit, error)
}

type pairWriter interface {
	// Add copies a pair. A row is a value without a key.
	Add(key, value []byte) error
	// Flush is called before the task waits for input.
	Flush() error
}

func newSink(r *Run) Sink {
	switch {
	case r.dir == nil:
		return newStreamSink(r)
	case r.dir.File != "" && r.format == table.Parquet:
		return parquetSink{fileSink{r}}
	case r.dir.File != "":
		return fileSink{r}
	case r.pipeline != nil && r.pipeline.OwnParts != nil:
		return ownPartsSink{partsSink{r}}
	}
	return partsSink{r}
}

func (r *Run) newTableWriter(w io.Writer) (*output.RowWriter, error) {
	options := r.tableOptions
	options.ByteOrderMark = r.pipeline.ForSpreadsheets && r.dir.File != ""
	return r.config.Output.NewWriter(w, r.format, r.pipeline.Layout.Columns, options)
}

// attemptData is the part of a TaskWriter that stores an attempt in the run directory.
type attemptData struct {
	dir    *rundir.Dir
	commit *rundir.Commit
	data   *rundir.Object
}

func (r *Run) createData(ctx context.Context, c *rundir.Commit) (attemptData, error) {
	data, err := r.dir.CreateData(ctx, c)
	return attemptData{r.dir, c, data}, err
}

func (attemptData) Flush() error { return nil }

func (a attemptData) End(ctx context.Context, failure error) (*rundir.Commit, error) {
	defer a.data.Close()
	if failure != nil {
		return nil, failure
	}
	return a.dir.Commit(ctx, a.commit, a.data)
}

// shuffleWriter is the TaskWriter of every stage but the last.
type shuffleWriter struct {
	attemptData
	*shuffle.Sorter
}

func (w shuffleWriter) Finish(ctx context.Context) (err error) {
	w.commit.Offsets, err = w.Sorter.Finish(ctx, w.data)
	return err
}
