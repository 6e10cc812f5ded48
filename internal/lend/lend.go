// Package lend lets this module's packages borrow memory from a warc.Record or
// a page.Page, whose public methods only ever copy.
//
// Packages warc and page set the functions, since this one cannot import them.
// Each interface is the copying method that a function stands in for. What is
// lent is valid until the reader moves on.
package lend

// Record is a *warc.Record.
type Record interface {
	AppendBlock(dst []byte) ([]byte, error)
}

// Response is a *warc.Response.
type Response interface {
	AppendDecoded(dst []byte) ([]byte, error)
	Status() int
}

// Page is a *page.Page.
type Page interface {
	AppendHTML(dst []byte) ([]byte, error)
	AppendText(dst []byte) ([]byte, error)
}

// Set by package warc.
var (
	// Block returns a record's block.
	Block func(Record) ([]byte, error)
	// Decoded returns a response's decoded body.
	Decoded func(Response) ([]byte, error)
	// Copy returns a copy of a record that outlasts Next, and goes stale when
	// another is made or the reader is reset.
	Copy func(Record) (Record, error)
)

// Set by package page.
var (
	// HTML returns a page's source in UTF-8.
	HTML func(Page) ([]byte, error)
	// Text returns a page's text.
	Text func(Page) ([]byte, error)
)
