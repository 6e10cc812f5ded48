package edgefile

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"

	"github.com/warcmill/warcmill/internal/spool"
)

// readCopy serves the formats that are read from their end. A copy on disk
// lets them come from a pipe, and takes one request where they are remote.
func readCopy(src io.Reader, tmpDir string, visit Visitor, read func(*io.SectionReader, Visitor) error) (err error) {
	tmp, err := spool.NewFile(tmpDir)
	if err != nil {
		return err
	}
	defer tmp.Close()
	size, err := io.Copy(tmp, src)
	if err != nil {
		return err
	}
	defer func() { // Arrow meets some damage with a panic
		if cause := recover(); cause != nil {
			err = fmt.Errorf("it is damaged: %v", cause)
		}
	}()
	return read(io.NewSectionReader(tmp, 0, size), visit)
}

var errColumns = errors.New("it needs the columns of hostgraph: from and to as strings, count as int64, and no nulls")

func readArrow(src *io.SectionReader, visit Visitor) error {
	r, err := ipc.NewFileReader(src)
	if err != nil {
		return fmt.Errorf("it is not a whole Arrow file: %w", err)
	}
	defer r.Close()
	var from, to []byte
	for i := range r.NumRecords() {
		batch, err := r.RecordBatch(i)
		if err != nil {
			return err
		}
		froms, hasFrom := arrowColumn[*array.String](batch, "from")
		tos, hasTo := arrowColumn[*array.String](batch, "to")
		counts, hasCount := arrowColumn[*array.Int64](batch, "count")
		if !hasFrom || !hasTo || !hasCount {
			return errColumns
		}
		for row, count := range counts.Int64Values() {
			from, to = append(from[:0], froms.Value(row)...), append(to[:0], tos.Value(row)...)
			if err := visit(from, to, count); err != nil {
				return err
			}
		}
	}
	return nil
}

func arrowColumn[A arrow.Array](batch arrow.RecordBatch, name string) (column A, ok bool) {
	if at := batch.Schema().FieldIndices(name); len(at) == 1 {
		column, ok = batch.Column(at[0]).(A)
	}
	return column, ok && column.NullN() == 0
}

func readParquet(src *io.SectionReader, visit Visitor) error {
	r, err := file.NewParquetReader(src)
	if err != nil {
		return fmt.Errorf("it is not a whole Parquet file: %w", err)
	}
	for i := range r.NumRowGroups() {
		group := r.RowGroup(i)
		froms, errFrom := parquetColumn(r, group, "from", (*file.ByteArrayColumnChunkReader).ReadBatchInPage)
		tos, errTo := parquetColumn(r, group, "to", (*file.ByteArrayColumnChunkReader).ReadBatchInPage)
		counts, errCount := parquetColumn(r, group, "count", (*file.Int64ColumnChunkReader).ReadBatch)
		if err := cmp.Or(errFrom, errTo, errCount); err != nil {
			return err
		}
		for range group.NumRows() {
			from, to, count := froms.next(), tos.next(), counts.next()
			if err := cmp.Or(froms.err, tos.err, counts.err); err != nil {
				return err
			}
			if err := visit(from, to, count); err != nil {
				return err
			}
		}
	}
	return nil
}

// A cursor reads one column of a row group. A value lasts until the next.
type cursor[T parquet.ByteArray | int64] struct {
	refill func() ([]T, error)
	left   []T
	err    error
}

func (c *cursor[T]) next() (value T) {
	if len(c.left) == 0 {
		if c.left, c.err = c.refill(); c.err != nil {
			return value
		}
	}
	value, c.left = c.left[0], c.left[1:]
	return value
}

func parquetColumn[R file.ColumnChunkReader, T parquet.ByteArray | int64](r *file.Reader, group *file.RowGroupReader, name string,
	read func(R, int64, []T, []int16, []int16) (int64, int, error),
) (*cursor[T], error) {
	const batchRows = 4096
	at := r.MetaData().Schema.ColumnIndexByName(name)
	if at < 0 {
		return nil, errColumns
	}
	chunk, err := group.Column(at)
	typed, ok := chunk.(R)
	if err != nil || !ok {
		return nil, cmp.Or(err, errColumns)
	}
	values, levels := make([]T, batchRows), make([]int16, batchRows)
	return &cursor[T]{refill: func() ([]T, error) {
		rows, n, err := read(typed, batchRows, values, levels, nil)
		if err != nil || rows == 0 {
			return nil, fmt.Errorf("column %s: %w", name, cmp.Or(err, chunk.Err(), io.ErrUnexpectedEOF))
		} else if int64(n) < rows {
			return nil, errColumns
		}
		return values[:n], nil
	}}, nil
}
