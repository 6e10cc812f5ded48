package table

import (
	"bytes"
	"fmt"
	"io"
	"slices"

	"github.com/warcmill/warcmill/internal/decode/unpack"
)

// Reader reads the rows that a Writer wrote.
type Reader interface {
	// Read returns the wanted cells of the next row, or io.EOF after the last.
	// They are valid until the next call. No call may follow an error.
	Read() ([]Cell, error)
	// Close leaves the underlying reader open.
	Close() error
}

// ReadOptions adjust a Reader.
type ReadOptions struct {
	// Format is needed only for TSV of one column, which looks like CSV.
	Format Format
	// TmpDir takes a copy of a Parquet or Arrow file.
	TmpDir string
}

// NewReader returns a Reader of the given columns, in that order. It tells the
// format by the first bytes, and has read all of src when it reports io.EOF.
func NewReader(src io.Reader, columns []Column, opts ReadOptions) (Reader, error) {
	in, err := unpack.Text(src)
	if err != nil {
		return nil, readError(err)
	}
	start, err := in.Peek(len("ARROW1"))
	switch {
	case err != nil && err != io.EOF: //nolint:errorlint // a wrapped EOF is a fault
		return nil, readError(err)
	case bytes.HasPrefix(start, []byte("PAR1")):
		return newBatchReader(in, columns, opts.TmpDir, openParquet)
	case bytes.HasPrefix(start, []byte("ARROW1")):
		return newBatchReader(in, columns, opts.TmpDir, openArrow)
	}
	return newTextReader(in, columns, opts.Format)
}

func readError(err error) error {
	if err == io.ErrUnexpectedEOF { //nolint:errorlint // a wrapped one is explained already
		return fmt.Errorf("it is cut short: %w", err)
	}
	return err
}

// findColumns returns the place of each wanted column among a file's names. If the
// file has types, holds says whether the column at a place has a type.
func findColumns(columns []Column, names []string, holds func(place int, t Type) bool) ([]int, error) {
	places := make([]int, len(columns))
	for i, c := range columns {
		places[i] = slices.Index(names, c.Name)
		if places[i] < 0 {
			return nil, fmt.Errorf("no column is named %q", c.Name)
		}
		if slices.Contains(names[places[i]+1:], c.Name) {
			return nil, fmt.Errorf("two columns are named %q", c.Name)
		}
	}
	for i, c := range columns {
		if holds != nil && !holds(places[i], c.Type) {
			return nil, typeError(c)
		}
	}
	return places, nil
}

func typeError(c Column) error {
	return fmt.Errorf("column %q is not of type %s", c.Name, c.Type)
}
