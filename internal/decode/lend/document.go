package lend

import "math"

// Document has the fields of document.Document.
type Document struct {
	Format, Text, Title, Author, Published string
	Pages                                  int
	Truncated                              bool
}

// NoLimit lets Payload load whatever the reader allows.
const NoLimit = math.MaxInt64

// Set by package page.
var (
	// Payload returns a page's body, or fails if its record has more than so many bytes.
	Payload func(p Page, limit int64) ([]byte, error)
	// AsDocument calls read once for each page. Unless that fails, the page is then one of
	// plain text for the job in hand.
	AsDocument func(p Page, read func() (Document, error)) (Document, error)
)
