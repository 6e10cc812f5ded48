// Package table writes rows of typed cells in every output format.
package table

import "time"

// Type is the type of a column's cells.
type Type uint8

// The column types.
const (
	String Type = iota
	Int
	Float
	Bool
	Time
	// JSON is text that formats with nesting embed as a value.
	JSON
	// Strings is a list of strings.
	Strings
)

// Column describes one column.
type Column struct {
	Name string
	Type Type
	Doc  string
}

// Cell is one value. The column's type says which field holds it.
type Cell struct {
	Null  bool
	Text  []byte // String and JSON
	Int   int64
	Float float64
	Bool  bool
	Time  time.Time
	List  []string
}

// Writer writes rows. It keeps no reference to them.
type Writer interface {
	Write(row []Cell) error
	// Close completes the output, and leaves the underlying writer open.
	Close() error
}
