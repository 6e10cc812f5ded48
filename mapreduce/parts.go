package mapreduce

import (
	"context"
	"errors"
	"io"
	"reflect"

	"github.com/warcmill/warcmill/internal/run/engine"
	"github.com/warcmill/warcmill/internal/table/codec"
	"github.com/warcmill/warcmill/internal/table/rows"
)

// Part is where one task of a job from [ExtractParts] writes.
type Part struct {
	// Writer takes the part's bytes. They count only if the task succeeds.
	Writer io.Writer
	// TempDir is for [os.CreateTemp], so it is empty for the system's.
	TempDir string
	// Memory is the task's share of Config.Memory in bytes. It changes with the
	// workers, so what is written should not depend on it.
	Memory int64
}

// PartWriter makes one part of the rows of one task. Any error fails the task.
type PartWriter[R any] interface {
	// Add takes the rows in order, and may keep them.
	Add(row R) error
	// Finish follows the last row, and writes what is left.
	Finish() error
	// Close is always called last, also after a failure.
	Close() error
}

// ExtractParts is [Extract] for a job whose result is files of its own kind, such as
// an index. Each task of the last stage gives its rows to a writer from open, and its part
// is named with the ending, such as "sqlite". The rows get no [Location] added.
//
// The output must be a run directory, and Config.Format, Fields and Top do not apply.
// After a shuffle there is by default a part for each 256 MiB of input.
func ExtractParts[T, R any](spec Spec, src Source[T], fn func(t *Task, item T, emit func(R)) error,
	ending string, open func(ctx context.Context, part Part) (PartWriter[R], error)) *Job {
	return newJob(spec, func() (*engine.Pipeline, error) {
		p, err := Extract(spec, src, fn).build(nil)
		if err != nil {
			return nil, err
		}
		row, rowErr := codec.For[R]()
		p.Locate = false
		p.Layout, err = rows.Of(reflect.TypeFor[R](), spec.tableColumns(), reflect.TypeFor[Cells]())
		p.OwnParts = &engine.OwnParts{Ending: ending, Open: func(ctx context.Context, dst io.Writer, tmpDir string, memory int64) (engine.OwnWriter, error) {
			w, err := open(ctx, Part{dst, tmpDir, memory})
			return decodingWriter[R]{w, row.Clone()}, err
		}}
		return p, errors.Join(rowErr, err)
	})
}

type decodingWriter[R any] struct {
	PartWriter[R]
	rows *codec.Codec[R]
}

func (w decodingWriter[R]) Add(row []byte) error { return w.PartWriter.Add(w.rows.Decode(row)) }
