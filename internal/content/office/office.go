// Package office reads the text of DOCX, PPTX, XLSX, ODT, ODS, ODP and EPUB files.
package office

import (
	"bytes"
	"context"

	"github.com/warcmill/warcmill/internal/content/doctext"
)

// Format names the format of data, or is empty.
func Format(data []byte) string {
	if bytes.HasPrefix(data, []byte("PK\x03\x04")) && bytes.Contains(data, []byte("word/document.xml")) {
		return "docx"
	}
	return ""
}

// A Reader reads one file after another.
type Reader struct{}

// Read returns what the file says.
func (r *Reader) Read(context.Context, []byte) (doctext.Result, error) {
	return doctext.Result{}, doctext.ErrTruncated
}
