package lend

// Document has the fields of document.Document.
type Document struct {
	Format, Text, Title, Author, Published string
	Pages                                  int
	Truncated                              bool
}

// Set by package page.
var (
	// Payload returns a page's body.
	Payload func(Page) ([]byte, error)
	// Head returns up to n bytes of that, and decodes no more. It fails for a record that
	// could not be read again.
	Head func(p Page, n int) ([]byte, error)
	// AsDocument calls read once for each page. Unless that fails, the page is then one of
	// plain text for the job in hand.
	AsDocument func(p Page, read func() (Document, error)) (Document, error)
)
