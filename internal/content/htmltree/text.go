package htmltree

import h "github.com/warcmill/warcmill/internal/content/htmlscan"

func isSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\t' || c == '\r' || c == '\f' }

func (b *builder) addText(kind kind, start, end int32) {
	if start < end {
		b.place(b.add(node{kind: kind, start: start, end: end}))
	}
}

// skipSpace returns where the white space at start ends.
func (b *builder) skipSpace(start, end int32) int32 {
	for start < end && isSpace(b.src[start]) {
		start++
	}
	if start < end && b.src[start] == '&' {
		var room [8]byte
		decoded, _ := h.AppendReference(room[:0], b.src[start:end])
		b.failIf(isSpace(decoded[0])) // It would have to be cut from the rest.
	}
	return start
}

// skipFirstBreak passes over a line break that comes straight after a start tag.
func (b *builder) skipFirstBreak(start, end int32) int32 {
	if b.top().first != none {
		return start
	}
	b.skipSpace(start, end)
	for _, c := range []byte("\r\n") {
		if start < end && b.src[start] == c {
			start++
		}
	}
	return start
}

func (b *builder) text(start, end int32) {
	if top := b.top(); top.kind == svg && top.tag == h.Unknown {
		b.addText(text, start, end)
		return
	}
	switch b.mode {
	case inBody, inCell, inCaption, inTemplate:
		b.textInBody(start, end)
	case inRawText:
		b.rawText(start, end)
	case inTable, inTableBody, inRow:
		if holdsOnlyCells[b.top().tag] && b.skipSpace(start, end) == end {
			b.addText(text, start, end)
			return
		}
		b.fosters = true
		b.textInBody(start, end)
		b.fosters = false
	case afterBody, afterAfterBody:
		if b.skipSpace(start, end) < end {
			b.mode = inBody
		}
		b.textInBody(start, end)
	default:
		b.textWhereOnlySpaceFits(start, end)
	}
}

func (b *builder) textInBody(start, end int32) {
	if tag := b.top().tag; tag == h.Pre || tag == h.Listing {
		start = b.skipFirstBreak(start, end)
	}
	if start < end {
		b.reopenFormatting()
		b.addText(text, start, end)
	}
}

func (b *builder) rawText(start, end int32) {
	switch b.top().tag {
	case h.Textarea:
		b.addText(text, b.skipFirstBreak(start, end), end)
	case h.Title:
		b.addText(text, start, end)
	default:
		b.addText(literal, start, end)
	}
}

func (b *builder) textWhereOnlySpaceFits(start, end int32) {
	rest := b.skipSpace(start, end)
	if rest < end && b.mode == inHeadNoscript {
		b.leaveMode()
	}
	if b.mode > beforeHead {
		b.addText(text, start, rest)
	}
	if rest == end {
		return
	}
	for b.mode < inBody || b.mode == inColumnGroup {
		b.leaveMode()
	}
	b.text(rest, end)
}
