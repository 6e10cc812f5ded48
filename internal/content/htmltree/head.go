package htmltree

import (
	"slices"

	h "github.com/warcmill/warcmill/internal/content/htmlscan"
)

// This file has the modes before and after the body, and that of templates.

var belongsInHead = h.NewSet(h.Base, h.Basefont, h.Link, h.Meta, h.Noframes, h.Script, h.Style, h.Template, h.Title)

// leaveMode is for a token that has no place in a mode before the body, or in a group of columns.
func (b *builder) leaveMode() {
	switch b.mode {
	case initial, beforeHead:
		b.mode = inHead
	case inHeadNoscript:
		b.pop()
		b.mode = inHead
	case inHead:
		b.pop()
		b.mode = afterHead
	case afterHead:
		b.body = b.insert(implied(h.Body))
		b.mode = inBody
	default:
		b.pop()
		b.mode = inTable
	}
}

// repeat adds the attributes of the token to the one element with its tag.
func (b *builder) repeat() {
	if b.openCount[h.Template] == 0 {
		b.repeats = append(b.repeats, b.token)
	}
}

func (b *builder) startBeforeBody() (isTaken bool) {
	b.mode = max(b.mode, beforeHead)
	switch tag := b.token.tag; {
	case tag == h.HTML:
		b.repeat()
	case tag == h.Head && b.mode == beforeHead:
		b.repeat()
		b.mode = inHead
	case tag == h.Head, tag == h.Noscript && b.mode == inHeadNoscript:
	case tag == h.Noscript && b.mode == inHead:
		b.insert(b.token)
		b.mode = inHeadNoscript
	case belongsInHead[tag] && b.mode == inHead, belongsInNoscript[tag] && b.mode == inHeadNoscript:
		b.startOfHead()
	case belongsInHead[tag] && b.mode == afterHead:
		b.push(head)
		b.startOfHead()
		b.closeAlone(1)
	default:
		b.leaveMode()
		return false
	}
	return true
}

var belongsInNoscript = h.NewSet(h.Basefont, h.Link, h.Meta, h.Noframes, h.Style)

// startOfHead takes, in any mode, a tag that belongsInHead.
func (b *builder) startOfHead() {
	switch tag := b.token.tag; {
	case h.Void[tag]:
		b.insertVoid()
	case tag == h.Template:
		b.steps += len(b.open)
		b.failIf(slices.ContainsFunc(b.open, func(n id) bool { return b.nodes[n].kind == svg }))
		b.insert(b.token)
		b.addMarker()
		b.mode = inTemplate
		b.templateModes = append(b.templateModes, inTemplate)
	default:
		b.insertRawText()
	}
}

func (b *builder) endBeforeBody() (isTaken bool) {
	b.mode = max(b.mode, beforeHead)
	tag := b.token.tag
	switch {
	case b.mode == inHeadNoscript && tag == h.Noscript, b.mode == inHead && tag == h.Head:
		b.leaveMode()
		return true
	case tag == h.Br, b.mode != inHeadNoscript && (tag == h.Body || tag == h.HTML), b.mode == beforeHead && tag == h.Head:
		b.leaveMode()
		return false
	}
	return true
}

func (b *builder) startInTemplate() (isTaken bool) {
	switch tag := b.token.tag; {
	case belongsInHead[tag]:
		b.startOfHead()
		return true
	case tag == h.Tr:
		b.mode = inTableBody
	case isCell[tag]:
		b.mode = inRow
	case tag == h.Col:
		b.hasFailed = true
	case isTablePart[tag]:
		b.mode = inTable
	default:
		b.mode = inBody
	}
	b.templateModes[len(b.templateModes)-1] = b.mode
	return false
}

func (b *builder) endTemplate() (isTaken bool) {
	if b.closeFrom(b.find(h.Template, onlyRoot)) {
		b.clearToMarker()
		b.templateModes = b.templateModes[:len(b.templateModes)-1]
		b.resetMode()
	}
	return true
}

var onlyRoot = h.NewSet(h.HTML)

func (b *builder) startAfterBody() (isTaken bool) {
	if b.token.tag == h.HTML {
		b.repeat()
		return true
	}
	b.mode = inBody
	return false
}

func (b *builder) endAfterBody() (isTaken bool) {
	if b.token.tag == h.HTML && b.mode == afterBody {
		b.mode = afterAfterBody
		return true
	}
	b.mode = inBody
	return false
}
