package pdf

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// unknown marks a glyph without a character, and a hyphen that PDFium joined.
const unknown = '\ufffe'

// cleanText gives a page's lines without empty ones, so that an empty line parts pages.
func cleanText(raw string) string {
	var lines []string
	for line := range strings.FieldsFuncSeq(raw, func(r rune) bool { return r == '\r' || r == '\n' }) {
		line = cleanLine(line)
		if line != "" {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n")
}

// cleanLine parts words by single spaces, spells out ligatures and drops what is no text.
func cleanLine(raw string) string {
	var line strings.Builder
	line.Grow(len(raw))
	needsSpace := false
	for _, r := range raw {
		if unicode.IsSpace(r) {
			needsSpace = line.Len() > 0
			continue
		}
		if isNoText(r) || r == '\u00ad' || r == '\ufeff' {
			continue
		}
		if needsSpace {
			line.WriteByte(' ')
			needsSpace = false
		}
		if isPresentationForm(r) {
			line.WriteString(norm.NFKC.String(string(r)))
		} else {
			line.WriteRune(r)
		}
	}
	return line.String()
}

func isNoText(r rune) bool {
	return unicode.IsControl(r) || r == unknown || r == '\uffff' || r == unicode.ReplacementChar
}

// isPresentationForm is true of ligatures, and of the shapes that Arabic letters take.
func isPresentationForm(r rune) bool {
	return r >= '\ufb00' && r <= '\ufdff' || r >= '\ufe70' && r <= '\ufefc'
}

// withoutGibberish drops the text of fonts that were cut off and had their own codes.
// Such codes start at zero, so many of them come out as control characters or unknown.
func withoutGibberish(raw string) string {
	var kept strings.Builder
	for line := range strings.SplitSeq(raw, "\r\n") {
		var characters, codes int
		for _, r := range line {
			characters++
			if isNoText(r) {
				codes++
			}
		}
		if codes*8 <= characters {
			kept.WriteString(line + "\n")
		}
	}
	// What passes on a page of gibberish passes by chance.
	if kept.Len() < len(raw)/4 {
		return ""
	}
	return kept.String()
}
