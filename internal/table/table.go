package table

import (
	"fmt"
	"slices"
	"time"
)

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
	// Binary is any bytes. The text formats spell them in Base64.
	Binary
)

var typeNames = []string{String: "string", Int: "int", Float: "float", Bool: "bool", Time: "time", JSON: "json", Strings: "strings", Binary: "binary"}

// ParseType undoes [Type.String].
func ParseType(name string) (t Type, ok bool) {
	at := slices.Index(typeNames, name)
	return Type(max(at, 0)), at >= 0
}

// String returns the name under which the type is shown to users.
func (t Type) String() string {
	if int(t) >= len(typeNames) {
		return fmt.Sprintf("Type(%d)", t)
	}
	return typeNames[t]
}

// Column describes one column. Any column may have null cells.
type Column struct {
	Name string
	Type Type
	Doc  string
	// Verbatim is Options.RawCells for one column.
	Verbatim bool
}

// Cell is one value. The column's type says which field holds it.
type Cell struct {
	Null  bool
	Text  []byte // String, JSON and Binary
	Int   int64
	Float float64
	Bool  bool
	Time  time.Time
	List  []string
}

// missing reports whether the cell has no value in a column of type t. The
// zero time and empty JSON are no values.
func (c *Cell) missing(t Type) bool {
	return c.Null || t == Time && c.Time.IsZero() || t == JSON && len(c.Text) == 0
}

// maxRowBytes keeps a page or a batch well within the 32-bit sizes of Parquet and Arrow.
const maxRowBytes = 1 << 30

func errLargeRow(size int) error {
	return fmt.Errorf("a row of %d bytes is over the limit of 1 GiB for Parquet and Arrow", size)
}

// size is about how many bytes the cell takes in a binary format.
func (c *Cell) size(t Type) int {
	const slotSize = 8
	size := slotSize
	switch {
	case c.Null:
	case t == Strings:
		for _, s := range c.List {
			size += slotSize + len(s)
		}
	case t.isText():
		size += len(c.Text)
	}
	return size
}

// Writer writes rows. It keeps no reference to them.
type Writer interface {
	Write(row []Cell) error
	// Flush passes on the rows written so far, for a reader that is waiting.
	// It does nothing where it would change the bytes of the output: in binary
	// and compressed formats, and in a table without a Width that is still
	// measuring its columns.
	Flush() error
	// Close completes the output, and leaves the underlying writer open.
	Close() error
}
