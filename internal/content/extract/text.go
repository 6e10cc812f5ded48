package extract

import (
	"bytes"

	h "github.com/warcmill/warcmill/internal/content/htmlscan"
)

// Text returns all the text of a page, title first, with a line for each block.
// Whitespace is collapsed except in <pre>, and control characters count as
// whitespace. There is no newline at the end.
func (e *Extractor) Text(html []byte) []byte {
	s, text := &e.scan, e.text[:0]
	s.Reset(html)
	pre := 0
	for s.Next() {
		if pre > 0 || s.Mode() == h.PlainText || s.Mode() == h.RawText {
			text = appendVerbatim(text, s)
		} else {
			text = appendShown(text, 0, s, &e.scratch, controlsAsSpace)
		}
		switch tag := s.Tag(); {
		case tag == h.Title && s.Kind() == h.StartTag:
			text = appendSpace(text, 0)
		case lineBreakers[tag]:
			text = endLine(text)
			if preformatted[tag] && s.Kind() == h.StartTag {
				pre++
			} else if preformatted[tag] && pre > 0 {
				pre--
			}
		case wordBreakers[tag]:
			text = appendSpace(text, 0)
		}
	}
	e.text = text
	return bytes.TrimRight(text, " \t\n")
}

func endLine(text []byte) []byte {
	text = trimSpace(text, 0)
	if len(text) > 0 && text[len(text)-1] != '\n' {
		text = append(text, '\n')
	}
	return text
}

// appendVerbatim appends preformatted text, which keeps its tabs and lines.
func appendVerbatim(text []byte, s *h.Scanner) []byte {
	if !isShown(s) {
		return text
	}
	n := len(text)
	text = appendDecoded(text, s)
	for i, c := range text[n:] {
		if c < ' ' && c != '\n' && c != '\t' || c == 0x7F {
			text[n+i] = ' '
		}
	}
	return text
}
