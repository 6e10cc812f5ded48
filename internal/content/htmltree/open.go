package htmltree

import (
	"slices"

	h "github.com/warcmill/warcmill/internal/content/htmlscan"
)

// This file has the stack of open elements.

// A scope holds the elements at which a search of the stack stops.
var (
	plainScope  = h.NewSet(h.Applet, h.Caption, h.HTML, h.Table, h.Td, h.Th, h.Marquee, h.Object, h.Template, h.Select, h.ForeignObject)
	listScope   = plainScope.With(h.Ol, h.Ul)
	buttonScope = plainScope.With(h.Button)
	tableScope  = h.NewSet(h.HTML, h.Table, h.Template)

	// special holds the elements that an inline element's end tag cannot end. Void ones are never open.
	special = listScope.With(h.Address, h.Article, h.Aside, h.Blockquote, h.Body, h.Button, h.Center, h.Colgroup, h.Dd, h.Details,
		h.Dir, h.Div, h.Dl, h.Dt, h.Fieldset, h.Figcaption, h.Figure, h.Footer, h.Form, h.H1, h.H2, h.H3, h.H4, h.H5, h.H6, h.Head,
		h.Header, h.Hgroup, h.Li, h.Listing, h.Main, h.Menu, h.Nav, h.Noscript, h.P, h.Pre, h.Section, h.Summary, h.Tbody, h.Tfoot, h.Thead, h.Tr)
	endIsOptional = h.NewSet(h.Dd, h.Dt, h.Li, h.Optgroup, h.Option, h.P, h.Rp, h.Rt)
	// holdsOnlyCells has the parts of a table from which all else is moved.
	holdsOnlyCells = h.NewSet(h.Table, h.Tbody, h.Tfoot, h.Thead, h.Tr)
)

func (b *builder) current() id { return b.open[len(b.open)-1] }

func (b *builder) top() *node { return &b.nodes[b.current()] }

func (b *builder) tagAt(i int) h.Tag { return b.nodes[b.open[i]].tag }

func (b *builder) setOpen(n id, isOpen bool) {
	opened := &b.nodes[n]
	opened.isOpen = isOpen
	if isOpen {
		b.openCount[opened.tag]++
	} else {
		b.openCount[opened.tag]--
	}
}

func (b *builder) push(n id) {
	b.open = append(b.open, n)
	b.setOpen(n, true)
}

func (b *builder) pop() {
	b.setOpen(b.current(), false)
	b.open = b.open[:len(b.open)-1]
}

// closeFrom ends the element at index i and all within it. It returns false, and does nothing, for -1.
func (b *builder) closeFrom(i int) bool {
	for i >= 0 && len(b.open) > i {
		b.pop()
	}
	return i >= 0
}

// closeAlone leaves open what lies within the element at index i.
func (b *builder) closeAlone(i int) {
	b.setOpen(b.open[i], false)
	b.open = slices.Delete(b.open, i, i+1)
}

// find returns the index of the innermost open element with a tag, or -1 if none is in scope.
func (b *builder) find(tag h.Tag, scope *h.Set) int {
	if b.openCount[tag] == 0 {
		return -1
	}
	for i := len(b.open) - 1; ; i-- {
		if found := b.tagAt(i); found == tag {
			return i
		} else if scope[found] {
			return -1
		}
		b.steps++
	}
}

func (b *builder) findAny(tags, scope *h.Set) int {
	for i := len(b.open) - 1; ; i-- {
		if found := b.tagAt(i); tags[found] {
			return i
		} else if scope[found] {
			return -1
		}
		b.steps++
	}
}

func (b *builder) closeParagraph() { b.closeFrom(b.find(h.P, buttonScope)) }

// closeOptional ends the innermost elements that need no end tag, but not spared.
func (b *builder) closeOptional(spared h.Tag) {
	for tag := b.top().tag; endIsOptional[tag] && tag != spared; tag = b.top().tag {
		b.pop()
	}
}

// place puts a node where the next one belongs.
func (b *builder) place(n id) {
	if b.fosters && holdsOnlyCells[b.top().tag] {
		b.placeBeforeTable(n)
	} else {
		b.appendChild(b.current(), n)
	}
}

func (b *builder) placeBeforeTable(n id) {
	if table := b.find(h.Table, tableScope); table >= 0 {
		b.insertBefore(b.open[table], n)
	} else {
		b.hasFailed = true // These are rows in a template.
	}
}

// insert places an element and opens it.
func (b *builder) insert(n node) id {
	added := b.add(n)
	b.place(added)
	b.push(added)
	return added
}

func (b *builder) insertVoid() { b.place(b.add(b.token)) }

func (b *builder) insertRawText() {
	b.insert(b.token)
	b.mode, b.modeAfterText = inRawText, b.mode
}

// resetMode is for when a table or a template has ended.
func (b *builder) resetMode() {
	switch b.tagAt(b.findAny(decidesMode, decidesMode)) {
	case h.Td, h.Th:
		b.mode = inCell
	case h.Tr:
		b.mode = inRow
	case h.Tbody, h.Thead, h.Tfoot:
		b.mode = inTableBody
	case h.Caption:
		b.mode = inCaption
	case h.Colgroup:
		b.mode = inColumnGroup
	case h.Table:
		b.mode = inTable
	case h.Template:
		b.mode = b.templateModes[len(b.templateModes)-1]
	case h.Head:
		b.mode = inHead
	case h.Body:
		b.mode = inBody
	default:
		b.mode = afterHead
	}
}

var decidesMode = holdsOnlyCells.With(h.Td, h.Th, h.Caption, h.Colgroup, h.Template, h.Head, h.Body, h.HTML)
