package pdf

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
)

// A textPage is the characters of a page, in PDFium's reading order.
type textPage struct {
	*library
	handle pointer
	count  int32
}

func (d document) pageText(page pointer) string {
	p := textPage{library: d.library, handle: d.require("FPDFText_LoadPage", page)}
	p.count = max(d.call("FPDFText_CountChars", p.handle), 0)
	raw := p.text(d.isCut)
	d.call("FPDFText_ClosePage", p.handle)
	return cleanText(raw)
}

// text takes all characters in one call, unless some need a closer look.
func (p textPage) text(isCut bool) string {
	if !isCut {
		all := p.allText()
		if !strings.ContainsFunc(all, isRightToLeft) {
			return all
		}
	}
	characters := p.characters(isCut)
	p.turnBackwardWords(characters)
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
		return withoutGibberish(raw)
	}
	return raw
}

func (p textPage) allText() string {
	var units int32
	data := p.receive(2*int(p.count+1), func(buffer pointer) {
		units = p.call("FPDFText_GetText", p.handle, 0, p.count, buffer)
	})
	return decodeUTF16(data[:min(2*int(max(units, 0)), len(data))])
}

// characters may hold halves of surrogate pairs. In a cut file, a glyph that its font
// does not map is unknown, since the map is likely to be what was lost.
func (p textPage) characters(isCut bool) []rune {
	characters := make([]rune, p.count)
	for i := range p.count {
		characters[i] = p.call("FPDFText_GetUnicode", p.handle, i)
		if isCut && p.call("FPDFText_HasUnicodeMapError", p.handle, i) == 1 {
			characters[i] = unknown
		}
	}
	return characters
}

func isRightToLeft(r rune) bool {
	return r >= 0x590 && unicode.IsLetter(r) && unicode.In(r, unicode.Arabic, unicode.Hebrew)
}

// turnBackwardWords mends Arabic and Hebrew words that PDFium gives from left to right,
// as it does where a file names the text of each glyph.
func (p textPage) turnBackwardWords(characters []rune) {
	for first := 0; first < len(characters); first++ {
		if !isRightToLeft(characters[first]) {
			continue
		}
		last := first
		for last+1 < len(characters) && (isRightToLeft(characters[last+1]) || unicode.Is(unicode.Mn, characters[last+1])) {
			last++
		}
		if p.runsRightward(int32(first), int32(last)) {
			slices.Reverse(characters[first : last+1])
		}
		first = last
	}
}

// runsRightward reports whether the last character is to the right of the first, in upright text.
func (p textPage) runsRightward(first, last int32) bool {
	fromX, fromY := p.origin(first)
	toX, toY := p.origin(last)
	if toX-fromX <= math.Abs(toY-fromY) {
		return false
	}
	// An FS_MATRIX is six floats, of which the first scales x.
	matrix := p.receive(6*4, func(buffer pointer) { p.require("FPDFText_GetMatrix", p.handle, first, buffer) })
	return math.Float32frombits(binary.LittleEndian.Uint32(matrix)) > 0
}

func (p textPage) origin(character int32) (x, y float64) {
	both := p.receive(2*8, func(buffer pointer) { p.require("FPDFText_GetCharOrigin", p.handle, character, buffer, buffer+8) })
	return math.Float64frombits(binary.LittleEndian.Uint64(both)), math.Float64frombits(binary.LittleEndian.Uint64(both[8:]))
}
