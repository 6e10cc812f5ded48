package maintext

import (
	"github.com/warcmill/warcmill/internal/content/mathml"

	h "github.com/warcmill/warcmill/internal/content/htmlscan"
)

// A frame is an open element.
type frame struct {
	lastChild uint64
	textAt    int
	node      int32
	box       int32 // the depth of the nearest block-level element
	scope     int32 // the depth of the nearest element that end tags do not reach out of
	outer     int32 // the depth of the next open element with this tag, or 0
	// link and language are numbers of values.
	link, language int32
	style          style
	kind           h.Tag // of the nearest block-level element
	heading        uint8
}

// A parser builds a document in one pass. It closes elements about where a
// browser does, in constant time for each tag and at any depth.
type parser struct {
	document
	blockBuilder
	words *vocabulary
	html  []byte
	scan  h.Scanner
	// The meanings of whole attributes, and of the names in them.
	attributes, names meaningCache
	stack             []frame
	// innermost is the depth of the last open element with each tag, or 0.
	innermost [256]int32
	// room is how many nodes and blocks a part of the page may have.
	room int
	// script says what the text of the open script is.
	script scriptKind

	marks    []mark
	rowspans rowspans
	mathML   mathml.Reader
	// isMarkingUp asks for the document's markup, in which images find their places.
	isMarkingUp bool
	readsAll    bool
	images      []Image
	// homeless numbers the pictures that have no holder yet.
	homeless []int32

	decoded, scratch []byte
}

var (
	headings   = h.NewSet(h.H1, h.H2, h.H3, h.H4, h.H5, h.H6)
	blockLevel = headings.With(h.Address, h.Article, h.Aside, h.Blockquote, h.Caption, h.Center, h.Dd, h.Details,
		h.Dialog, h.Dir, h.Div, h.Dl, h.Dt, h.Fieldset, h.Figcaption, h.Figure, h.Footer, h.Form, h.Header, h.Hgroup,
		h.Hr, h.Legend, h.Li, h.Listing, h.Main, h.Menu, h.Nav, h.Noscript, h.Ol, h.P, h.Plaintext, h.Pre, h.Search,
		h.Section, h.Summary, h.Table, h.Tbody, h.Td, h.Tfoot, h.Th, h.Thead, h.Tr, h.Ul, h.Xmp)
	// Highlighters wrap lines of code in these, which then part no blocks.
	codeLines    = h.NewSet(h.Div, h.P, h.Ol, h.Ul, h.Li, h.Table, h.Tbody, h.Tr, h.Td, h.Pre)
	scopeMarkers = h.NewSet(h.Table, h.Td, h.Th, h.Template)
	tableParts   = h.NewSet(h.Table, h.Tbody, h.Thead, h.Tfoot, h.Tr, h.Td, h.Th)
	// Their end tags close whatever was left open inside, blocks too.
	containers = blockLevel.With(h.A, h.Audio, h.Button, h.Canvas, h.Object, h.Select, h.SVG, h.Template, h.Video, h.Unknown)
	frameless  = h.Void.With(h.HTML, h.Head, h.Body, h.Script, h.Style, h.Title, h.Textarea, h.Iframe, h.Option)

	styles = [256]style{
		h.B: bold, h.Strong: bold, h.Em: italic, h.I: italic,
		h.Button: operable, h.Label: operable, h.Code: code, h.Kbd: code, h.Samp: code, h.Tt: code,
		h.Pre: preformatted, h.Listing: preformatted, h.Xmp: preformatted, h.Plaintext: preformatted,
		h.SVG: ignored, h.Select: ignored, h.Datalist: ignored, h.Template: ignored, h.Rt: ignored, h.Rp: ignored,
		h.Audio: ignored, h.Video: ignored, h.Canvas: ignored,
		h.Nav: marginal, h.Footer: marginal,
		h.Del: ignored, h.S: struck, h.Strike: struck,
	}
)

func (p *parser) start(words *vocabulary, html []byte, room int, o *Options) {
	p.words, p.room, p.isMarkingUp, p.readsAll, p.images = words, room, o.Markdown, o.All, o.Images
	p.document = document{append(p.nodes[:0], node{}), p.blocks[:0], p.text[:0], p.declared.emptied(), p.markup.emptied()}
	p.blockBuilder = blockBuilder{formulaEnd: -1}
	p.stack = append(p.stack[:0], frame{})
	p.marks, p.homeless, p.rowspans, p.script = p.marks[:0], p.homeless[:0], rowspans{}, otherScript
	p.html = html
	p.scan.Reset(html)
}

// parse reads until the page ends or the document is full, and reports whether
// there is more.
func (p *parser) parse() (more bool) {
	for s := &p.scan; s.Next(); {
		if len(s.Text()) > 0 {
			p.readText()
		}
		if s.Tag() == h.Unknown && s.InForeign() && p.top().style&ignored != 0 {
			continue // The shapes of a drawing are many, and hold no text.
		}
		if s.Tag() == h.Math && s.Kind() == h.StartTag {
			p.readMathML()
		}
		switch s.Kind() {
		case h.StartTag:
			p.startTag(s.Tag())
		case h.EndTag:
			p.endTag(s.Tag())
		}
		if len(p.nodes)+len(p.blocks) >= p.room && p.canEndPart() {
			p.endPart()
			return true
		}
	}
	p.closeFrom(1)
	p.endBlock()
	p.nodes[0].end = int32(len(p.blocks))
	return false
}

func (p *parser) top() *frame { return &p.stack[len(p.stack)-1] }

func (p *parser) startTag(tag h.Tag) {
	p.closeImplied(tag)
	if blockLevel[tag] {
		p.breakAt(tag, p.top().style)
	}
	switch around := &p.nodes[p.top().node]; tag {
	case h.Br:
		p.breakLine()
	case h.Img:
		around.images++
		p.readImage()
	case h.Input, h.Select, h.Textarea:
		around.inputs++
		p.wantSpace = true
	case h.Meta:
		p.readMeta()
	case h.Script:
		p.startScript()
	case h.HTML, h.Body:
		p.readRoot()
	}
	isEmpty := (p.scan.InForeign() || tag == h.SVG || tag == h.Math) && p.scan.SelfClosing()
	if !frameless[tag] && !isEmpty {
		p.open(tag)
	}
}

// closeImplied closes the elements whose end tags may be left out before tag.
func (p *parser) closeImplied(tag h.Tag) {
	at := &p.innermost
	closeWithin := func(depth, limit int32) {
		if depth > limit {
			p.closeFrom(depth)
		}
	}
	if blockLevel[tag] {
		if !p.scan.InForeign() {
			closeWithin(at[h.SVG], p.top().box)
		}
		if tag != h.Noscript {
			closeWithin(at[h.P], max(p.top().scope, at[h.Button], at[h.Noscript]))
		}
	}
	switch tag {
	case h.Li:
		closeWithin(at[h.Li], max(p.top().scope, at[h.Ul], at[h.Ol], at[h.Menu]))
	case h.Dd, h.Dt:
		closeWithin(max(at[h.Dd], at[h.Dt]), max(p.top().scope, at[h.Dl]))
	case h.Td, h.Th:
		closeWithin(max(at[h.Td], at[h.Th]), at[h.Table])
	case h.Tr:
		closeWithin(at[h.Tr], at[h.Table])
	case h.A, h.Button, h.Rt:
		closeWithin(at[tag], p.top().box)
	case h.H1, h.H2, h.H3, h.H4, h.H5, h.H6:
		if headings[p.nodes[p.top().node].tag] {
			p.closeFrom(int32(len(p.stack) - 1))
		}
	}
}

func (p *parser) open(tag h.Tag) {
	// Open elements go on into the next part, so they must leave room in it.
	if len(p.stack) >= p.room/2 {
		p.closeFrom(int32(p.room / 4))
	}
	depth := int32(len(p.stack))
	outer := p.top()
	// Copying a struct just after its fields were set stalls the processor, so these are filled in place.
	p.stack, p.nodes = append(p.stack, frame{}), append(p.nodes, node{})
	f, n := p.top(), &p.nodes[len(p.nodes)-1]
	f.box, f.scope, f.link, f.language = outer.box, outer.scope, outer.link, outer.language
	f.style, f.kind, f.heading = outer.style, outer.kind, outer.heading
	f.node, f.outer, f.textAt = int32(len(p.nodes)-1), p.innermost[tag], len(p.text)
	n.parent, n.first, n.tag, n.hints = outer.node, int32(len(p.blocks)), tag, p.words.tags[tag]
	n.path = p.nodes[outer.node].path*31 + uint64(tag)
	n.tagEnd = int32(p.scan.End())
	p.betweenElements = p.afterClose
	if f.style&ignored == 0 {
		p.readAttributes(n, f)
		p.markIfDoubtful(n, f)
	}
	if blockLevel[tag] {
		f.kind, f.box, f.style = tag, depth, f.style&^struck
		p.placeBox(n, f)
	}
	if scopeMarkers[tag] {
		f.scope = depth
	}
	p.innermost[tag] = depth
}

func (p *parser) endTag(tag h.Tag) {
	depth, limit := p.innermost[tag], p.top().scope
	switch {
	case headings[tag] && headings[p.top().kind]:
		depth = p.top().box
	case tableParts[tag]:
		limit = p.innermost[h.Table]
	case tag == h.Template:
		limit = 0
	case !containers[tag]:
		limit = p.top().box
	}
	if depth > 0 && depth >= limit {
		p.closeFrom(depth)
	} else if tag == h.P {
		p.breakAt(tag, p.top().style)
	}
}

// closeFrom closes the element at depth, and all within it.
func (p *parser) closeFrom(depth int32) {
	for len(p.stack) > int(depth) {
		p.closeTop()
	}
}

func (p *parser) closeTop() {
	if last := len(p.marks) - 1; last >= 0 && p.marks[last].depth == len(p.stack)-1 {
		p.closeMark()
	}
	f, outer := p.top(), &p.stack[len(p.stack)-2]
	n := &p.nodes[f.node]
	if blockLevel[n.tag] {
		p.breakAt(n.tag, outer.style)
	}
	p.innermost[n.tag] = f.outer
	p.stack = p.stack[:len(p.stack)-1]
	p.shallowest, p.afterClose = min(p.shallowest, len(p.stack)-1), true
	parent := &p.nodes[n.parent]
	parent.images, parent.inputs = parent.images+n.images, parent.inputs+n.inputs
	if f.textAt == len(p.text) {
		p.nodes = p.nodes[:f.node]
		return
	}
	n.end = int32(len(p.blocks))
	if p.pending.length > 0 {
		n.end++
	}
	parent.children++
	if outer.lastChild == n.path {
		parent.repeats++
	}
	outer.lastChild = n.path
	// No signal looks at an element that holds only some of a block.
	if int(n.first) == len(p.blocks) && f.node > p.pending.node {
		p.nodes = p.nodes[:f.node]
	} else if len(p.homeless) > 0 && blockLevel[n.tag] {
		p.housePictures(f.node)
	}
}
