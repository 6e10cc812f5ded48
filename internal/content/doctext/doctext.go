// Package doctext holds what the readers of PDF and Office files have in common.
package doctext

import "errors"

// A Result is what a file says. Every string is valid UTF-8, with no control
// character but newlines and tabs in Text.
type Result struct {
	// Text is in reading order, with a line for each paragraph or row where the file
	// marks those, and tabs between cells. It has no newline at its end.
	Text string
	// Author holds names parted by "; ", and Published is a day such as "2024-03-09".
	Title, Author, Published string
	// Pages counts pages, slides or sheets, and is 0 if the file does not say.
	Pages int
	// IsSalvaged says that the file is cut short or has lost pages, and Text is what was left of it.
	IsSalvaged bool
}

// These say why a file that is not broken gives no text.
var (
	ErrEncrypted = errors.New("the document is encrypted")
	ErrScanned   = errors.New("the document has pictures of its pages, and no text")
	ErrTruncated = errors.New("the document is cut short, and no text could be salvaged")
)
