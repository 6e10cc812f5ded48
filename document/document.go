// Package document reads the text of PDF, DOCX, PPTX, XLSX, ODT, ODS, ODP and EPUB
// files, which it knows by their bytes.
//
// PDF is read by PDFium in WebAssembly, which sees no files and no network. It is
// compiled at the first PDF, and kept in the user's cache directory or in
// $WARCMILL_CACHE_DIR.
package document

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/warcmill/warcmill/internal/content/doctext"
	"github.com/warcmill/warcmill/internal/content/office"
	"github.com/warcmill/warcmill/internal/content/pdf"
)

// Document is what a file says. A field that it does not state is zero.
type Document struct {
	// Format is "pdf", "docx", "pptx", "xlsx", "odt", "ods", "odp" or "epub".
	Format string
	// Text is valid UTF-8 in reading order, with tabs between the cells of a row.
	Text  string
	Title string
	// Author holds names parted by "; ", and Published is a day such as "2024-03-09".
	Author, Published string
	// Pages counts pages, slides or sheets.
	Pages int
	// Truncated says that the file is cut short or has lost pages, and Text is what could be salvaged.
	Truncated bool
}

// These errors say why there is no text. Any other means that the file is broken or
// has passed a limit, and leaves the [Reader] ready for the next.
var (
	ErrUnknownFormat = errors.New("this is no PDF, Office or EPUB file")
	ErrEncrypted     = errors.New("the document is encrypted")
	// ErrScanned is for a PDF with images and no text layer.
	ErrScanned = errors.New("the document has pictures of its pages, and no text")
	// ErrTruncated is for a file that is cut short before any text that can be read.
	ErrTruncated = errors.New("the document is cut short, and no text could be salvaged")
	// ErrUnavailable says that PDFium cannot run here, whatever the file.
	ErrUnavailable = errors.New("PDF files cannot be read here")
)

// Reader reads one file after another. The zero value is ready. It is not safe for
// concurrent use, so give each worker its own.
type Reader struct {
	// Timeout is how long one file may take. Zero stands for a minute.
	Timeout time.Duration

	pdf    pdf.Reader
	office office.Reader
}

// Read returns the document in data. It keeps no reference to data.
func (r *Reader) Read(ctx context.Context, data []byte) (Document, error) {
	return r.readAs(ctx, formatOf(data, true), data)
}

func (r *Reader) readAs(ctx context.Context, format string, data []byte) (Document, error) {
	var result doctext.Result
	var err error
	switch format {
	case "":
		return Document{}, ErrUnknownFormat
	case "pdf":
		result, err = r.pdf.Read(ctx, data, pdf.Limits{Timeout: r.timeout()})
	default:
		result, err = r.readOffice(ctx, trimStart(data))
	}
	if err != nil {
		return Document{}, publicError(err)
	}
	return Document{format, result.Text, result.Title, result.Author, result.Published, result.Pages, result.IsSalvaged}, nil
}

func publicError(err error) error {
	switch {
	case errors.Is(err, doctext.ErrEncrypted):
		return ErrEncrypted
	case errors.Is(err, doctext.ErrScanned):
		return ErrScanned
	case errors.Is(err, doctext.ErrTruncated):
		return ErrTruncated
	case errors.Is(err, pdf.ErrRuntime):
		return fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	return err
}

func (r *Reader) readOffice(ctx context.Context, data []byte) (doctext.Result, error) {
	limited, cancel := context.WithTimeout(ctx, r.timeout())
	defer cancel()
	result, err := r.office.Read(limited, data)
	if err != nil && ctx.Err() == nil && limited.Err() != nil {
		err = fmt.Errorf("the document takes longer than the limit of %v", r.timeout())
	}
	return result, err
}

func (r *Reader) timeout() time.Duration {
	if r.Timeout <= 0 {
		return pdf.DefaultTimeout
	}
	return r.Timeout
}

// Close frees the memory of PDFium. The Reader can be used again.
func (r *Reader) Close() error {
	r.pdf.Close()
	return nil
}

// formatOf takes a PDF after stray bytes only where one is expected, since a page or an
// archive may hold one too.
func formatOf(data []byte, expectsPDF bool) string {
	start := trimStart(data)
	switch {
	case isContainer(start):
		return office.Format(start)
	case (expectsPDF || bytes.HasPrefix(start, []byte("%PDF-"))) && pdf.Is(data):
		return "pdf"
	}
	return ""
}

// isContainer reports whether a file begins as zip and OLE do.
func isContainer(start []byte) bool {
	return bytes.HasPrefix(start, []byte("PK\x03\x04")) || bytes.HasPrefix(start, []byte("\xd0\xcf\x11\xe0"))
}

// headBytes is enough to tell what cannot be a document.
const headBytes = 2048

// trimStart drops the empty lines and byte order marks that a server's script may put first.
func trimStart(data []byte) []byte {
	head := data[:min(len(data), headBytes/2)]
	return data[len(head)-len(bytes.TrimLeft(head, " \t\r\n\uFEFF")):]
}
