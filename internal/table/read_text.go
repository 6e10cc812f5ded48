package table

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
)

// LineError is a fault in the text of a row, as opposed to a failure to read it.
type LineError struct {
	Line int
	Err  error
}

func (e *LineError) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Err) }

// TextReader is the Reader of JSONL, CSV, TSV and the aligned table.
//
// Some of what a Writer does cannot be undone. Bytes that were not UTF-8 stay
// U+FFFD. In JSONL, NaN, the infinities and a JSON null come back as no value,
// as empty text does in CSV and TSV. There, an apostrophe before a formula is
// dropped even if it was the text's own. In CSV and the table, escapes such as
// \x1b stay, because a backslash of the text looks the same. A table can be
// read only if each cell is one whole word.
type TextReader struct {
	// Format is without the compression.
	Format Format
	// Escaped says that the last row has a quote in CSV, or a backslash in another format.
	Escaped bool

	in      *bufio.Reader
	columns []Column
	places  []int
	width   int
	header  []byte
	row     []Cell

	record  []byte // the last row's text, which in CSV may be several lines
	line    int    // where the record starts
	lines   int    // how many were read
	pending bool   // the record has been split, and Read has not returned it

	fields    [][]byte // parts of the record, with their quotes and escapes
	keys      [][]byte // those of the first JSON object
	unescaped []byte   // the text of the cells that differ from their fields
}

func newTextReader(in *bufio.Reader, columns []Column, hint Format) (Reader, error) {
	r := &TextReader{in: in, columns: columns, row: make([]Cell, len(columns))}
	err := r.readLine()
	if err != nil && err != io.EOF { //nolint:errorlint // a wrapped EOF is a fault
		return nil, err
	}
	r.Format = textFormat(r.record, hint)
	r.line = 1
	if len(r.record) == 0 {
		return r, nil
	}
	if err := r.splitRecord(); err != nil {
		return nil, err
	}
	r.width = len(r.fields)
	headings := r.fields
	if r.Format == JSONL {
		headings = r.keys
		r.pending = true
	} else {
		r.header = bytes.Clone(r.record)
	}
	var names []string
	for _, heading := range headings {
		var name Cell
		if !r.decode(&name, String, heading) {
			return nil, &LineError{1, errors.New("a column's name has a bad escape")}
		}
		names = append(names, string(name.Text))
	}
	r.places, err = findColumns(columns, names, nil)
	if err != nil {
		return nil, err
	}
	return r, nil
}

func textFormat(first []byte, hint Format) Format {
	hint, _ = hint.split()
	switch {
	case len(first) == 0 || bytes.HasPrefix(first, []byte(`{"`)):
		return JSONL
	case hint == TSV || bytes.Contains(first, []byte("\t")):
		return TSV
	case bytes.Contains(first, []byte("  ")) && !bytes.ContainsAny(first, `,"`):
		return Table
	}
	return CSV
}

// Read implements Reader.
func (r *TextReader) Read() ([]Cell, error) {
	// Only the table passes over blank lines, which have no fields there.
	for !r.pending {
		r.record = r.record[:0]
		r.line = r.lines + 1
		if err := r.readLine(); err != nil {
			return nil, err
		}
		if err := r.splitRecord(); err != nil {
			return nil, err
		}
		r.pending = len(r.fields) > 0
	}
	r.pending = false
	if len(r.fields) != r.width {
		return nil, &LineError{r.line, fmt.Errorf("%d cells where the table has %d columns", len(r.fields), r.width)}
	}
	r.unescaped = r.unescaped[:0]
	for i, place := range r.places {
		if !r.decode(&r.row[i], r.columns[i].Type, r.fields[place]) {
			return nil, &LineError{r.line, fmt.Errorf("%w: %.80q", typeError(r.columns[i]), r.fields[place])}
		}
	}
	return r.row, nil
}

// Close implements Reader.
func (r *TextReader) Close() error { return nil }

// Rest lets a more lenient parser take over after a row or a LineError. It returns
// the header and the text from that row on, and how many lines that leaves out.
func (r *TextReader) Rest() (text io.Reader, skipped int) {
	text = io.MultiReader(bytes.NewReader(r.header), bytes.NewReader(r.record), r.in)
	return text, r.line - 1 - bytes.Count(r.header, []byte("\n"))
}

// readLine adds a line to the record. It returns io.EOF if there is none.
func (r *TextReader) readLine() error {
	r.lines++
	for start := len(r.record); len(r.record) <= maxRowBytes; {
		part, err := r.in.ReadSlice('\n')
		r.record = append(r.record, part...)
		if err == nil || err == io.EOF && len(r.record) > start {
			return nil
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return readError(err)
		}
	}
	return &LineError{r.line, errors.New("the row is over the limit of 1 GiB")}
}

// splitRecord finds the record's fields, and reads on while a quote of CSV is open.
func (r *TextReader) splitRecord() error {
	escape := byte('\\')
	if r.Format == CSV {
		escape = '"'
	}
	r.Escaped = bytes.IndexByte(r.record, escape) >= 0
	for counted, quotes := 0, 0; r.Escaped && r.Format == CSV; {
		quotes += bytes.Count(r.record[counted:], []byte(`"`))
		counted = len(r.record)
		if quotes%2 == 0 {
			break
		}
		err := r.readLine()
		if err == io.EOF { //nolint:errorlint // a wrapped EOF is a fault
			return &LineError{r.line, errors.New("a quotation mark is never closed")}
		}
		if err != nil {
			return err
		}
	}
	if err := r.split(); err != nil {
		return &LineError{r.line, err}
	}
	return nil
}
