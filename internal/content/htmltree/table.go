package htmltree

import (
	"bytes"

	h "github.com/warcmill/warcmill/internal/content/htmlscan"
)

var (
	isCell      = h.NewSet(h.Td, h.Th)
	isRowGroup  = h.NewSet(h.Tbody, h.Tfoot, h.Thead)
	isTablePart = h.NewSet(h.Caption, h.Col, h.Colgroup, h.Tbody, h.Td, h.Tfoot, h.Th, h.Thead, h.Tr)
	// These hold the elements into which a part of a table can go.
	holdsRows  = isRowGroup.With(h.HTML, h.Template)
	holdsCells = h.NewSet(h.Tr, h.HTML, h.Template)
)

// insertPart ends whatever is open within the innermost of holders.
func (b *builder) insertPart(n node, holders *h.Set, mode mode) {
	b.closeFrom(b.findAny(holders, holders) + 1)
	b.insert(n)
	b.mode = mode
	if mode == inCell || mode == inCaption {
		b.addMarker()
	}
}

// leavePart ends the cell, row, group of rows or caption that gives the mode its name. In a
// template there may be none.
func (b *builder) leavePart() (hasLeft bool) {
	var i int
	outer := inTable
	switch b.mode {
	case inCell:
		i, outer = b.findAny(isCell, tableScope), inRow
	case inRow:
		i, outer = b.find(h.Tr, tableScope), inTableBody
	case inTableBody:
		i = b.findAny(isRowGroup, tableScope)
	default:
		i = b.find(h.Caption, tableScope)
	}
	if !b.closeFrom(i) {
		return false
	}
	if b.mode == inCell || b.mode == inCaption {
		b.clearToMarker()
	}
	b.mode = outer
	return true
}

func (b *builder) startInTablePart() (isTaken bool) {
	switch tag := b.token.tag; {
	case b.mode == inColumnGroup:
		return b.startInColumnGroup()
	case b.mode == inCaption && tag == h.Th: // The library overlooks it.
	case b.mode == inRow && isCell[tag]:
		b.insertPart(b.token, holdsCells, inCell)
	case b.mode == inTableBody && tag == h.Tr:
		b.insertPart(b.token, holdsRows, inRow)
	case b.mode == inTableBody && isCell[tag]:
		b.insertPart(implied(h.Tr), holdsRows, inRow)
		return false
	case b.mode != inTable && isTablePart[tag]:
		return !b.leavePart()
	case b.mode == inCell, b.mode == inCaption:
		return b.startInBody()
	default:
		return b.startInTable()
	}
	return true
}

func (b *builder) startInTable() (isTaken bool) {
	switch tag := b.token.tag; {
	case tag == h.Caption:
		b.insertPart(b.token, tableScope, inCaption)
	case tag == h.Colgroup:
		b.insertPart(b.token, tableScope, inColumnGroup)
	case tag == h.Col:
		b.insertPart(implied(h.Colgroup), tableScope, inColumnGroup)
		return false
	case isRowGroup[tag]:
		b.insertPart(b.token, tableScope, inTableBody)
	case isTablePart[tag]:
		b.insertPart(implied(h.Tbody), tableScope, inTableBody)
		return false
	case tag == h.Table:
		return !b.closeTable()
	case tag == h.Style, tag == h.Script, tag == h.Template:
		b.startOfHead()
	case tag == h.Input && bytes.EqualFold(b.scanner.Attr("type").Append(nil), []byte("hidden")):
		b.insertVoid()
	case tag == h.Form:
		if b.openCount[h.Template] == 0 && b.form == none {
			b.form = b.add(b.token)
			b.place(b.form)
		}
	default:
		b.fosters = true
		isTaken = b.startInBody()
		b.fosters = false
		return isTaken
	}
	return true
}

func (b *builder) closeTable() (wasOpen bool) {
	if !b.closeFrom(b.find(h.Table, tableScope)) {
		return false
	}
	b.resetMode()
	return true
}

func (b *builder) startInColumnGroup() (isTaken bool) {
	switch b.token.tag {
	case h.HTML:
		b.repeat()
	case h.Col:
		b.insertVoid()
	case h.Template:
		b.startOfHead()
	default:
		b.leaveMode()
		return false
	}
	return true
}

// nameOfMode holds, for each mode within a table, the end tags that end it.
var nameOfMode = [...]*h.Set{
	inTable: h.NewSet(), inCaption: h.NewSet(h.Caption), inColumnGroup: h.NewSet(h.Colgroup),
	inTableBody: isRowGroup, inRow: h.NewSet(h.Tr), inCell: isCell,
}

func (b *builder) endInTablePart() (isTaken bool) {
	switch tag := b.token.tag; {
	case b.mode == inColumnGroup && tag != h.Col && tag != h.Template:
		b.leaveMode()
		return tag == h.Colgroup
	case nameOfMode[b.mode][tag]:
		if b.find(tag, tableScope) >= 0 {
			b.leavePart()
		}
	case tag == h.Table && b.mode == inTable:
		b.closeTable()
	case tag == h.Table && b.mode != inCell:
		return !b.leavePart()
	case holdsOnlyCells[tag] && b.mode == inCell, isRowGroup[tag] && b.mode == inRow:
		return b.find(tag, tableScope) < 0 || !b.leavePart()
	case isTablePart[tag], tag == h.Body, tag == h.HTML:
	default:
		b.fosters = b.mode != inCell && b.mode != inCaption
		isTaken = b.endInBody()
		b.fosters = false
		return isTaken
	}
	return true
}
