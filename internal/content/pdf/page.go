package pdf

import (
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
)

// A textPage is the characters of a page, in PDFium's reading order.
type textPage struct {
	library library
	handle  references.FPDF_TEXTPAGE
	count   int
}

func (d document) pageText(page requests.Page) (string, error) {
	loaded, err := d.library.FPDFText_LoadPage(&requests.FPDFText_LoadPage{Page: page})
	if err != nil {
		return "", err
	}
	count, err := d.library.FPDFText_CountChars(&requests.FPDFText_CountChars{TextPage: loaded.TextPage})
	if err != nil {
		return "", err
	}
	raw, err := textPage{library: d.library, handle: loaded.TextPage, count: max(count.Count, 0)}.text(d.isCut)
	if err != nil {
		return "", err
	}
	_, err = d.library.FPDFText_ClosePage(&requests.FPDFText_ClosePage{TextPage: loaded.TextPage})
	return cleanText(raw), err
}

// text takes all characters in one call, unless some need a closer look.
func (p textPage) text(isCut bool) (string, error) {
	if !isCut {
		all, err := p.library.FPDFText_GetText(&requests.FPDFText_GetText{TextPage: p.handle, Count: p.count})
		if err != nil {
			return "", err
		}
		if !strings.ContainsFunc(all.Text, isRightToLeft) {
			return all.Text, nil
		}
	}
	characters, err := p.characters(isCut)
	if err != nil {
		return "", err
	}
	err = p.turnBackwardWords(characters)
	if err != nil {
		return "", err
	}
	var units []uint16
	for _, r := range characters {
		if utf16.IsSurrogate(r) {
			units = append(units, uint16(r))
		} else {
			units = utf16.AppendRune(units, r)
		}
	}
	raw := string(utf16.Decode(units))
	if isCut {
		return withoutGibberish(raw), nil
	}
	return raw, nil
}

// characters may hold halves of surrogate pairs. In a cut file, a glyph that its font
// does not map is unknown, since the map is likely to be what was lost.
func (p textPage) characters(isCut bool) ([]rune, error) {
	characters := make([]rune, p.count)
	for i := range characters {
		character, err := p.library.FPDFText_GetUnicode(&requests.FPDFText_GetUnicode{TextPage: p.handle, Index: i})
		if err != nil {
			return nil, err
		}
		characters[i] = rune(character.Unicode)
		if !isCut {
			continue
		}
		mapping, err := p.library.FPDFText_HasUnicodeMapError(&requests.FPDFText_HasUnicodeMapError{TextPage: p.handle, Index: i})
		if err != nil {
			return nil, err
		}
		if mapping.HasUnicodeMapError {
			characters[i] = unknown
		}
	}
	return characters, nil
}

func isRightToLeft(r rune) bool {
	return r >= 0x590 && unicode.IsLetter(r) && unicode.In(r, unicode.Arabic, unicode.Hebrew)
}

// turnBackwardWords mends Arabic and Hebrew words that PDFium gives from left to right,
// as it does where a file names the text of each glyph.
func (p textPage) turnBackwardWords(characters []rune) error {
	for first := 0; first < len(characters); first++ {
		if !isRightToLeft(characters[first]) {
			continue
		}
		last := first
		for last+1 < len(characters) && (isRightToLeft(characters[last+1]) || unicode.Is(unicode.Mn, characters[last+1])) {
			last++
		}
		isBackward, err := p.runsRightward(first, last)
		if err != nil {
			return err
		}
		if isBackward {
			slices.Reverse(characters[first : last+1])
		}
		first = last
	}
	return nil
}

// runsRightward reports whether the last character is to the right of the first, in upright text.
func (p textPage) runsRightward(first, last int) (bool, error) {
	from, err := p.library.FPDFText_GetCharOrigin(&requests.FPDFText_GetCharOrigin{TextPage: p.handle, Index: first})
	if err != nil {
		return false, err
	}
	to, err := p.library.FPDFText_GetCharOrigin(&requests.FPDFText_GetCharOrigin{TextPage: p.handle, Index: last})
	if err != nil || to.X-from.X <= math.Abs(to.Y-from.Y) {
		return false, err
	}
	matrix, err := p.library.FPDFText_GetMatrix(&requests.FPDFText_GetMatrix{TextPage: p.handle, Index: first})
	if err != nil {
		return false, err
	}
	return matrix.Matrix.A > 0, nil
}
