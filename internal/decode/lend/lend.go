// Package lend lets this module's readers borrow memory from a warc.Record,
// whose public methods only ever copy.
//
// Package warc sets the functions, since this one cannot import it.
// Each interface is the copying method that a function stands in for. What is
// lent is valid until the reader moves on.
package lend

// MaxBlock is the largest block that a warc.Reader holds in memory. Such a record
// is verified before it is handed out, and can be read any number of times.
const MaxBlock = 8 << 20

// Record is a *warc.Record.
type Record interface {
	AppendBlock(dst []byte) ([]byte, error)
}

// Response is a *warc.Response.
type Response interface {
	AppendDecoded(dst []byte) ([]byte, error)
	Status() int
}

// Reader is a *warc.Reader.
type Reader interface {
	Offset() int64
}

// Set by package warc.
var (
	// Dictionaries counts the zstd dictionaries that a reader has met since its first record was asked for.
	Dictionaries func(Reader) int
	// Block returns a record's block.
	Block func(Record) ([]byte, error)
	// Decoded returns a response's decoded body.
	Decoded func(Response) ([]byte, error)
	// Copy returns a copy of a record that outlasts Next, and goes stale when
	// another is made or the reader is reset.
	Copy func(Record) (Record, error)
	// NewRecord returns a WARC/1.0 record with exactly these header lines. It
	// borrows block.
	NewRecord func(fields string, block []byte) Record
)

// Page is a *page.Page.
type Page interface {
	AppendText(dst []byte) ([]byte, error)
}

// Turn describes one of several jobs that get the same page, one after another.
type Turn struct {
	// WantsLabel says that the job, alone, would have the reader look for the page's languages.
	WantsLabel bool
	// IsLast lets the job consume a large record.
	IsLast bool
}

// HandOn makes a page what the next job would get if it ran alone. Package page sets it.
var HandOn func(Page, Turn)

// WasEstimated reports whether the job in hand has asked a page for something that a
// later version may find differently. Package page sets it.
var WasEstimated func(Page) bool
