package pdf

import (
	"errors"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/warcmill/warcmill/internal/content/doctext"
)

var errBroken = errors.New("the PDF is broken")

// These are PDFium's FPDF_ERR_* and FPDF_PAGEOBJ_*.
const (
	fileError     = 2
	formatError   = 3
	passwordError = 4
	securityError = 5

	imageObject = 3
	formObject  = 5
)

type source struct {
	data  []byte
	isCut bool
}

// A document is a file that is open in an instance of PDFium. It needs no closing, since
// the instance ends with the file.
type document struct {
	*library
	handle pointer
	isCut  bool
}

func extract(l *library, file source) (doctext.Result, error) {
	d := document{library: l, isCut: file.isCut}
	d.handle = l.call("FPDF_LoadMemDocument", l.store(file.data), int32(len(file.data)), 0)
	if d.handle == 0 {
		return doctext.Result{}, explainRefusal(l)
	}
	pages := l.call("FPDF_GetPageCount", d.handle)
	text, isPartial, err := d.text(pages)
	if err != nil {
		return doctext.Result{}, err
	}
	result := doctext.Result{Pages: int(pages), Text: text, IsSalvaged: isPartial}
	result.Title, result.Author, result.Published = d.info("Title"), d.info("Author"), day(d.info("CreationDate"))
	if l.err != nil {
		return doctext.Result{}, explain(l.err)
	}
	return result, nil
}

func explainRefusal(l *library) error {
	code := l.call("FPDF_GetLastError")
	switch code {
	case passwordError, securityError:
		return doctext.ErrEncrypted
	case formatError, fileError:
		return fmt.Errorf("%w: its catalog or its pages cannot be found", errBroken)
	}
	l.fail(fmt.Sprint("error ", code))
	return explain(l.err)
}

func explain(err error) error {
	return fmt.Errorf("%w: PDFium failed with %q", errBroken, firstLine(err))
}

// text also reports whether a page was lost.
func (d document) text(pages int32) (_ string, isPartial bool, _ error) {
	var text strings.Builder
	var hasPage, hasPicture bool
	var page pointer
	for i := int32(0); i < pages && d.err == nil; i++ {
		if page != 0 {
			d.call("FPDF_ClosePage", page)
		}
		page = d.call("FPDF_LoadPage", d.handle, i)
		if page == 0 {
			isPartial = true
			continue
		}
		hasPage = true
		cleaned := d.pageText(page)
		if cleaned != "" && text.Len() > 0 {
			text.WriteString("\n\n")
		}
		text.WriteString(cleaned)
		if text.Len() > MaxText {
			return "", false, fmt.Errorf("the PDF has more text than the limit of %s", humanize.IBytes(MaxText))
		}
		if text.Len() == 0 && !hasPicture {
			hasPicture = d.hasPicture(page)
		}
	}
	switch {
	case d.err != nil:
		return "", false, explain(d.err)
	case pages > 0 && !hasPage:
		return "", false, fmt.Errorf("%w: none of its pages can be loaded", errBroken)
	case text.Len() == 0 && hasPicture:
		return "", false, doctext.ErrScanned
	}
	return text.String(), isPartial, nil
}

func (d document) hasPicture(page pointer) bool {
	for i := range d.call("FPDFPage_CountObjects", page) {
		if d.holdsPicture(d.require("FPDFPage_GetObject", page, i)) {
			return true
		}
	}
	return false
}

// holdsPicture looks into forms, whose depth PDFium limits.
func (d document) holdsPicture(object pointer) bool {
	kind := d.call("FPDFPageObj_GetType", object)
	if kind != formObject {
		return kind == imageObject
	}
	for i := range d.call("FPDFFormObj_CountObjects", object) {
		if d.holdsPicture(d.require("FPDFFormObj_GetObject", object, i)) {
			return true
		}
	}
	return false
}

// info returns an entry of the information dictionary, or "".
func (d document) info(key string) string {
	tag := d.store([]byte(key + "\x00"))
	size := d.call("FPDF_GetMetaText", d.handle, tag, 0, 0)
	if size <= 0 {
		return ""
	}
	value := d.receive(int(size), func(buffer pointer) { d.call("FPDF_GetMetaText", d.handle, tag, buffer, size) })
	return cleanLine(decodeUTF16(value))
}
