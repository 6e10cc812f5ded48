// Package userlist reads the lists that people keep in editors and
// spreadsheets, however they were saved. docs/filters.md states the rules.
//
// Every function takes the name by which messages call the list. Reading
// stops at the first error.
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

// Column is a column that a caller wants.
type Column struct {
	// Name and Aliases are the headings that the column goes by, best first.
	// Letter case, spaces and punctuation make no difference.
	Name    string
	Aliases []string
	// Optional lets the column be absent and its cells empty.
	Optional bool
	// Clean checks a cell that is not empty and returns its normal form. It
	// also tells data from titles. With nil, any text will do.
	Clean func(cell string) (string, error)
}

// Row holds the cleaned cells of one row, in the order of the wanted columns.
type Row struct {
	Line  int
	Cells []string
}

// Rows yields the wanted columns of a table, or of JSON or CDXJ lines. Without
// a header row, a single column is found by its content, and several are taken
// to be in the order given.
func Rows(name string, r io.Reader, columns ...Column) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		src := newLineReader(name, r)
		rows, err := newRowReader(src, columns)
		for err == nil {
			var row Row
			row, err = rows.next()
			if err == nil && !yield(row, nil) {
				return
			}
		}
		// A failed read is the cause of whatever seemed wrong with the last line.
		if src.err != nil {
			err = src.err
		}
		if err != io.EOF { //nolint:errorlint // a failed read may wrap io.EOF
			yield(Row{}, err)
		}
	}
}

// Domains returns a list's domains in the form of [Domain]. An empty list is an
// error, since as a filter it would keep everything.
func Domains(name string, r io.Reader) ([]string, error) {
	var domains []string
	for domain, err := range values(name, r, DomainColumn()) {
		if err != nil {
			return nil, err
		}
		domains = append(domains, domain)
	}
	if len(domains) == 0 {
		return nil, &Error{Name: name, Err: errNoDomains}
	}
	return domains, nil
}

// URLs yields a list's URLs in the form of [URL].
func URLs(name string, r io.Reader) iter.Seq2[string, error] {
	return values(name, r, URLColumn())
}

// Patterns is [URLs] for index queries: *.example.com is allowed, and no scheme
// is added.
func Patterns(name string, r io.Reader) iter.Seq2[string, error] {
	column := URLColumn()
	column.Clean = pattern
	return values(name, r, column)
}

func values(name string, r io.Reader, column Column) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		for row, err := range Rows(name, r, column) {
			if err != nil {
				yield("", err)
			} else if !yield(row.Cells[0], nil) {
				return
			}
		}
	}
}
