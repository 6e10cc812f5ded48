// Package userlist reads the lists that people keep in editors and
// spreadsheets, however they were saved. docs/reference/filters.md states the rules.
//
// Every function takes the name by which messages call the list. No row
// is yielded after a bad one, unless those are skipped; the error names them all.
package userlist

import (
	"fmt"
	"io"
	"iter"
)

// Error is a fault in a list, or a failure to read it.
type Error struct {
	Name string
	Line int // 0 if no one line is at fault
	Err  error
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return fmt.Sprintf("%s: %v", e.Name, e.Err)
	}
	return fmt.Sprintf("%s, line %d: %v", e.Name, e.Line, e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

// Line is one line of a list.
type Line struct {
	Number int // from 1
	Text   string
}

// Lines yields the lines that are neither blank nor comments, in UTF-8 and
// without the spaces around them. Quotes and separators mean nothing to it.
func Lines(name string, r io.Reader) iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		src := newLineReader(name, r)
		for line, ok := src.nextContent(); ok; line, ok = src.nextContent() {
			if !yield(line, nil) {
				return
			}
		}
		if src.err != nil {
			yield(Line{}, src.err)
		}
	}
}

// AllLines is [Lines] with the comments, and says which lines those are.
func AllLines(name string, r io.Reader, use func(line Line, isComment bool)) error {
	src := newLineReader(name, r)
	for line, ok := src.next(); ok; line, ok = src.next() {
		if line.Text = trim(line.Text); line.Text != "" {
			use(line, isComment(line.Text))
		}
	}
	return src.err
}

// Kind says what the cells of a column are, where that takes special care.
type Kind int

const (
	// Plain cells take none.
	Plain Kind = iota
	// Address is one URL or domain.
	Address
	// FileName is for a first column. It is spelled as the local file, if one fits.
	FileName
)

// Column is a column that a caller wants.
type Column struct {
	// Name and Aliases are the headings that the column goes by, best first.
	// Letter case, spaces and punctuation make no difference.
	Name    string
	Aliases []string
	Kind    Kind
	// Optional lets the column be absent and its cells empty.
	Optional bool
	// ByName says that an optional column is found only by its heading. Such columns come last.
	ByName bool
	// Clean checks a cell that is not empty and returns its normal form. It
	// also tells data from titles. With nil, any text will do.
	Clean func(cell string) (string, error)

	isDomain bool
}

// Row holds the cleaned cells of one row, in the order of the wanted columns.
type Row struct {
	Line  int
	Cells []string
}

// Rows yields the wanted columns of a table, or of JSON or CDXJ lines. Without
// a header row, a single column is found by its content, and several are taken
// to be in the order given.
func (o Options) Rows(name string, r io.Reader, columns ...Column) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		err := o.newRowReader(newLineReader(name, r)).readAll(o, columns, func(row Row) bool { return yield(row, nil) })
		if err != nil {
			yield(Row{}, err)
		}
	}
}

// Rows is [Options.Rows] for a table about which the user has no say.
func Rows(name string, r io.Reader, columns ...Column) iter.Seq2[Row, error] {
	return Options{}.Rows(name, r, columns...)
}

// Values returns the cells of one column. A list without any is an error, since
// as a filter it would keep everything.
func (o Options) Values(name string, r io.Reader, column Column, plural string) (values []string, err error) {
	err = o.EachValue(name, r, column, plural, func(value string) { values = append(values, value) })
	if err != nil {
		return nil, err
	}
	return values, nil
}

// EachValue is [Options.Values] for a list that is too long for a slice of strings.
func (o Options) EachValue(name string, r io.Reader, column Column, plural string, add func(string)) error {
	isEmpty := true
	for row, err := range o.Rows(name, r, column) {
		if err != nil {
			return err
		}
		isEmpty = false
		add(row.Cells[0])
	}
	if isEmpty {
		return emptyList(name, plural)
	}
	return nil
}

func emptyList(name, plural string) error {
	return &Error{Name: name, Err: fmt.Errorf("the list has no %s", plural)}
}
