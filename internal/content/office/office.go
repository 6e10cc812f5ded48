// Package office reads the text of DOCX, PPTX, XLSX, ODT, ODS, ODP and EPUB files.
//
// All are zip files of XML parts. Elements are known by their local names alone, so
// strict and transitional OOXML read alike.
package office

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/warcmill/warcmill/internal/content/doctext"
	"github.com/warcmill/warcmill/internal/content/maintext"
)

var errUnknownFormat = errors.New("the file is not in an Office format or EPUB")

// A Reader holds the memory that is reused from file to file. The zero value is
// ready. It serves one goroutine at a time.
type Reader struct {
	inflater inflater
	html     maintext.Extractor
}

// Read returns what the file in data says. The result does not alias data.
//
// It fails with [doctext.ErrEncrypted], [doctext.ErrTruncated], the error of ctx, or an
// error that names the part and what is wrong with it. That of a limit wraps
// warc.ErrTooLarge.
func (r *Reader) Read(ctx context.Context, data []byte) (doctext.Result, error) {
	if isEncryptedOOXML(data) {
		return doctext.Result{}, doctext.ErrEncrypted
	}
	if !hasPrefix(data, localSignature) {
		return doctext.Result{}, errUnknownFormat
	}
	files, err := openArchive(data)
	if err != nil {
		return doctext.Result{}, err
	}
	d := &document{ctx: ctx, Reader: r, archive: files}
	d.out = d.newWriter()
	defer d.release()
	d.read(files.format(&r.inflater))
	d.fail(ctx.Err())
	if d.err != nil {
		return doctext.Result{}, d.err
	}
	d.result.Text = string(d.out.text)
	d.result.Author = strings.Join(d.authors, "; ")
	d.result.IsSalvaged = files.isCut
	if files.isCut && d.result.Text == "" {
		return doctext.Result{}, doctext.ErrTruncated
	}
	return d.result, nil
}

// A document is one file being read. Its first error sticks, and ends every loop.
type document struct {
	*Reader
	*archive
	ctx     context.Context
	err     error
	out     *writer
	result  doctext.Result
	authors []string
	// openParts names the parts being read, the innermost last.
	openParts []string
	// These count what the limits bound.
	inflated, elements, kept, htmlSize int
}

func (d *document) read(format string) {
	switch format {
	case "docx", "pptx", "xlsx":
		d.readOOXML(format)
	case "odt", "ods", "odp":
		d.readODF(format)
	case "epub":
		d.readEPUB()
	default:
		if !d.isCut {
			d.fail(errUnknownFormat)
		}
	}
	d.out.endLine()
}

// release keeps one large file from holding memory for the rest of a run.
func (d *document) release() {
	d.inflater.source.Reset(nil)
	if cap(d.inflater.held) > maxIdle || d.htmlSize > maxIdle {
		*d.Reader = Reader{}
	}
}

// fail records err, if it is the first, under the name of the part being read.
func (d *document) fail(err error) {
	if err == nil || d.err != nil {
		return
	}
	d.err = err
	if len(d.openParts) > 0 && !errors.Is(err, doctext.ErrEncrypted) && !errors.Is(err, d.ctx.Err()) {
		d.err = fmt.Errorf("part %.200q: %w", d.openParts[len(d.openParts)-1], err)
	}
}

// lack reports that something is missing, unless the file's being cut explains it.
func (d *document) lack(err error) {
	if !d.isCut {
		d.fail(err)
	}
}

// keep copies a value that outlives its part.
func (d *document) keep(value []byte) string {
	d.kept += len(value) + keptOverhead
	if d.kept > maxKept {
		d.fail(errManyNames)
		return ""
	}
	return string(value)
}

// readProperty reads the element of Dublin Core, or the like, that s has reached.
// The first title and the first day count.
func (d *document) readProperty(s *scanner, property string) {
	value := d.keep(d.readLine(s))
	switch {
	case value == "":
	case property == "title" && d.result.Title == "":
		d.result.Title = value
	case property == "creator":
		d.authors = append(d.authors, value)
	case property == "date" && d.result.Published == "":
		day := value[:min(len(value), len(time.DateOnly))]
		parsed, err := time.Parse(time.DateOnly, day)
		// Windows writes 1601 for a time that was never set.
		if err == nil && parsed.Year() > 1601 {
			d.result.Published = day
		}
	}
}

// readLine returns the text of the current element as one clean line.
func (d *document) readLine(s *scanner) []byte {
	line := d.newWriter()
	line.write(s.content())
	return line.text
}

func hasPrefix(data []byte, prefix string) bool {
	return len(data) >= len(prefix) && string(data[:len(prefix)]) == prefix
}
