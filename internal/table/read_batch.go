package table

import (
	"fmt"
	"io"

	"github.com/warcmill/warcmill/internal/store/disk"
)

// A cursor reads the next cell of one column of a batch.
type cursor func(*Cell) error

// A batchSource opens a Parquet row group or an Arrow record batch by its
// number. It returns io.EOF for the one after the last.
type batchSource func(batch int) (cursors []cursor, rows int64, err error)

// batchReader turns columns into rows.
type batchReader struct {
	io.Closer
	columns []Column
	source  batchSource
	batch   int
	cursors []cursor
	left    int64
	row     []Cell
}

// newBatchReader copies src to disk, because these formats are read from their
// end. That lets them come from a pipe, and takes one request if they are remote.
func newBatchReader(src io.Reader, columns []Column, tmpDir string, open func(*io.SectionReader, []Column) (batchSource, error)) (_ Reader, err error) {
	tmp, err := disk.NewTempFile(tmpDir)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			tmp.Close()
		}
	}()
	size, err := io.Copy(tmp, src)
	if err != nil {
		return nil, readError(err)
	}
	defer RecoverDamage(&err)
	source, err := open(io.NewSectionReader(tmp, 0, size), columns)
	if err != nil {
		return nil, err
	}
	return &batchReader{Closer: tmp, columns: columns, source: source, row: make([]Cell, len(columns))}, nil
}

func (r *batchReader) Read() (_ []Cell, err error) {
	defer RecoverDamage(&err)
	for r.left <= 0 {
		r.cursors, r.left, err = r.source(r.batch)
		if err != nil {
			return nil, err
		}
		r.batch++
	}
	r.left--
	for i, next := range r.cursors {
		if err := next(&r.row[i]); err != nil {
			return nil, fmt.Errorf("column %q is damaged: %w", r.columns[i].Name, err)
		}
	}
	return r.row, nil
}

// RecoverDamage is deferred around the Arrow library, which panics on some damaged files.
func RecoverDamage(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("it is damaged: %v", cause)
	}
}
