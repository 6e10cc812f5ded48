package pdf

import (
	"errors"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/klippa-app/go-pdfium/enums"
	pdfiumerrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"

	"github.com/warcmill/warcmill/internal/content/doctext"
)

var errBroken = errors.New("the PDF is broken")

type source struct {
	data  []byte
	isCut bool
}

// A document is a file that is open in an instance of PDFium. It needs no closing, since
// the instance ends with the file, and go-pdfium closes each page as it loads the next.
type document struct {
	library library
	handle  references.FPDF_DOCUMENT
	isCut   bool
}

func extract(library library, file source) (doctext.Result, error) {
	opened, err := library.OpenDocument(&requests.OpenDocument{File: &file.data})
	if err != nil {
		return doctext.Result{}, explain(err)
	}
	d := document{library: library, handle: opened.Document, isCut: file.isCut}
	count, err := library.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: d.handle})
	if err != nil {
		return doctext.Result{}, explain(err)
	}
	result := doctext.Result{Pages: count.PageCount}
	result.Text, result.IsSalvaged, err = d.text(count.PageCount)
	if err != nil {
		return doctext.Result{}, err
	}
	err = d.readInfo(&result)
	return result, err
}

func explain(err error) error {
	switch {
	case errors.Is(err, pdfiumerrors.ErrPassword), errors.Is(err, pdfiumerrors.ErrSecurity):
		return doctext.ErrEncrypted
	case errors.Is(err, pdfiumerrors.ErrFormat), errors.Is(err, pdfiumerrors.ErrFile):
		return fmt.Errorf("%w: its catalog or its pages cannot be found", errBroken)
	}
	return fmt.Errorf("%w: PDFium failed with %q", errBroken, firstLine(err))
}

// text also reports whether a page was lost.
func (d document) text(pages int) (_ string, isPartial bool, _ error) {
	var text strings.Builder
	var hasPage, hasPicture bool
	for i := range pages {
		page := requests.Page{ByIndex: &requests.PageByIndex{Document: d.handle, Index: i}}
		cleaned, err := d.pageText(page)
		if errors.Is(err, pdfiumerrors.ErrPage) {
			isPartial = true
			continue
		}
		if err != nil {
			return "", false, explain(err)
		}
		hasPage = true
		if cleaned != "" && text.Len() > 0 {
			text.WriteString("\n\n")
		}
		text.WriteString(cleaned)
		if text.Len() > MaxText {
			return "", false, fmt.Errorf("the PDF has more text than the limit of %s", humanize.IBytes(MaxText))
		}
		if text.Len() == 0 && !hasPicture {
			hasPicture, err = d.hasPicture(page)
		}
		if err != nil {
			return "", false, explain(err)
		}
	}
	if pages > 0 && !hasPage {
		return "", false, fmt.Errorf("%w: none of its pages can be loaded", errBroken)
	}
	if text.Len() == 0 && hasPicture {
		return "", false, doctext.ErrScanned
	}
	return text.String(), isPartial, nil
}

func (d document) hasPicture(page requests.Page) (bool, error) {
	count, err := d.library.FPDFPage_CountObjects(&requests.FPDFPage_CountObjects{Page: page})
	if err != nil {
		return false, err
	}
	for i := range count.Count {
		object, err := d.library.FPDFPage_GetObject(&requests.FPDFPage_GetObject{Page: page, Index: i})
		if err != nil {
			return false, err
		}
		found, err := d.holdsPicture(object.PageObject)
		if found || err != nil {
			return found, err
		}
	}
	return false, nil
}

// holdsPicture looks into forms, whose depth PDFium limits.
func (d document) holdsPicture(object references.FPDF_PAGEOBJECT) (bool, error) {
	kind, err := d.library.FPDFPageObj_GetType(&requests.FPDFPageObj_GetType{PageObject: object})
	if err != nil {
		return false, err
	}
	if kind.Type != enums.FPDF_PAGEOBJ_FORM {
		return kind.Type == enums.FPDF_PAGEOBJ_IMAGE, nil
	}
	count, err := d.library.FPDFFormObj_CountObjects(&requests.FPDFFormObj_CountObjects{PageObject: object})
	if err != nil {
		return false, err
	}
	for i := range count.Count {
		part, err := d.library.FPDFFormObj_GetObject(&requests.FPDFFormObj_GetObject{PageObject: object, Index: uint64(i)})
		if err != nil {
			return false, err
		}
		found, err := d.holdsPicture(part.PageObject)
		if found || err != nil {
			return found, err
		}
	}
	return false, nil
}

func (d document) readInfo(result *doctext.Result) error {
	var values [3]string
	for i, tag := range []string{"Title", "Author", "CreationDate"} {
		entry, err := d.library.FPDF_GetMetaText(&requests.FPDF_GetMetaText{Document: d.handle, Tag: tag})
		// go-pdfium has no sentinel for a file without an information dictionary.
		if err != nil && err.Error() == "Could not get metadata" {
			return nil
		}
		if err != nil {
			return explain(err)
		}
		values[i] = cleanLine(entry.Value)
	}
	result.Title, result.Author, result.Published = values[0], values[1], day(values[2])
	return nil
}
