package table

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"unicode/utf8"
)

// Options adjust the text formats.
type Options struct {
	// RawCells leaves control characters and spreadsheet formulas in CSV and
	// TSV cells as they are.
	RawCells bool
	// ByteOrderMark starts CSV and TSV with one, without which Excel misreads UTF-8.
	ByteOrderMark bool
	// Width is the number of terminal columns that a table's text is cut to
	// fit. With 0 nothing is cut.
	Width int
	// OnOmit, if set, lets a table with a Width leave out the columns that locate a
	// record before it cuts a URL. It is then given their names, after the last row.
	OnOmit func(names []string)
	// Continues leaves out the header and the byte order mark of CSV and TSV.
	Continues bool
	// Footer, if set, makes Parquet a section for a [ParquetJoiner]. Close appends its footer here.
	Footer *[]byte
}

// NewWriter returns a Writer of rows with the given columns. It does its own
// buffering. The same rows always give the same bytes, and no rows give the
// header or schema alone. After an error, every call returns that error.
func NewWriter(w io.Writer, f Format, columns []Column, opts Options) (*FileWriter, error) {
	f, err := ParseFormat(string(f))
	if err != nil {
		return nil, err
	}
	if err := checkColumns(columns); err != nil {
		return nil, err
	}
	inner, err := newFormatWriter(w, f, slices.Clone(columns), opts)
	if err != nil {
		return nil, err
	}
	return &FileWriter{inner: inner, binary: f.IsBinary(), columns: len(columns)}, nil
}

func newFormatWriter(w io.Writer, f Format, columns []Column, opts Options) (Writer, error) {
	base, compression := f.split()
	switch base {
	case Table:
		return newAlignedWriter(w, columns, opts), nil
	case JSONL:
		return newLineWriter(w, compression, nil, newJSONLEncoder(columns))
	case Parquet:
		return newParquetWriter(w, columns, opts.Footer)
	case Arrow:
		return newArrowWriter(w, columns)
	}
	encoder := &delimitedEncoder{columns: columns, tabs: base == TSV, allRaw: opts.RawCells}
	if opts.Continues {
		return newLineWriter(w, compression, nil, encoder)
	}
	header := encoder.header()
	if opts.ByteOrderMark {
		header = append([]byte("\ufeff"), header...)
	}
	return newLineWriter(w, compression, header, encoder)
}

func checkColumns(columns []Column) error {
	if len(columns) == 0 {
		return errors.New("a table needs at least one column")
	}
	seen := make(map[string]bool, len(columns))
	for i, c := range columns {
		switch {
		case c.Name == "":
			return fmt.Errorf("column %d has no name", i+1)
		case !utf8.ValidString(c.Name):
			return fmt.Errorf("column name %q is not UTF-8", c.Name)
		case seen[c.Name]:
			return fmt.Errorf("two columns are named %q", c.Name)
		case c.Type > Binary:
			return fmt.Errorf("column %q has the unknown type %d", c.Name, c.Type)
		}
		seen[c.Name] = true
	}
	return nil
}

var errClosed = errors.New("table writer is closed")

// FileWriter is the Writer of a whole file. It gives every format the same
// behaviour on misuse and failure.
type FileWriter struct {
	inner           Writer
	binary, hasRows bool
	columns         int
	err             error
}

// Write implements Writer.
func (w *FileWriter) Write(row []Cell) error {
	switch {
	case w.err != nil:
	case len(row) != w.columns:
		w.err = fmt.Errorf("a row has %d cells, but the table has %d columns", len(row), w.columns)
	default:
		w.hasRows = true
		w.err = w.inner.Write(row)
	}
	return w.err
}

// Flush implements Writer.
func (w *FileWriter) Flush() error {
	if w.err == nil {
		w.err = w.inner.Flush()
	}
	return w.err
}

// Close adds no trailer to output that has failed, which would make it look whole.
func (w *FileWriter) Close() error {
	if w.err == nil {
		w.err = w.inner.Close()
	}
	if w.err == nil || errors.Is(w.err, errClosed) {
		w.err = errClosed
		return nil
	}
	return w.err
}

// End is Close if failure is nil. Otherwise it passes on the rows so far and returns
// failure. It then writes no lone header and no trailer, which would look whole.
func (w *FileWriter) End(failure error) error {
	if failure == nil {
		return w.Close()
	}
	if w.hasRows && !w.binary {
		_ = w.Close() // The earlier failure is the one to report.
	}
	return failure
}
