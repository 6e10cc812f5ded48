package htmltree

import (
	"bytes"
	"slices"
	"unicode/utf8"

	h "github.com/warcmill/warcmill/internal/content/htmlscan"
)

var (
	isHeading = h.NewSet(h.H1, h.H2, h.H3, h.H4, h.H5, h.H6)
	isItem    = h.NewSet(h.Li)
	isTerm    = h.NewSet(h.Dd, h.Dt)
	// itemScope is where a new item stops looking for an open one.
	itemScope = func() *h.Set {
		scope := special.With()
		scope[h.Address], scope[h.Div], scope[h.P] = false, false, false
		return scope
	}()
)

func (b *builder) startInBody() (isTaken bool) {
	switch tag := b.token.tag; tag {
	case h.Address, h.Article, h.Aside, h.Blockquote, h.Center, h.Details, h.Dialog, h.Dir, h.Div, h.Dl, h.Fieldset, h.Figcaption, h.Figure,
		h.Footer, h.Header, h.Hgroup, h.Listing, h.Main, h.Menu, h.Nav, h.Ol, h.P, h.Pre, h.Search, h.Section, h.Summary, h.Ul:
		b.insertBlock()
	case h.H1, h.H2, h.H3, h.H4, h.H5, h.H6:
		if b.closeParagraph(); isHeading[b.top().tag] {
			b.pop()
		}
		b.insert(b.token)
	case h.Li:
		b.closeFrom(b.findAny(isItem, itemScope))
		b.insertBlock()
	case h.Dd, h.Dt:
		b.closeFrom(b.findAny(isTerm, itemScope))
		b.insertBlock()
	case h.A, h.B, h.Big, h.Code, h.Em, h.Font, h.I, h.Nobr, h.S, h.Small, h.Strike, h.Strong, h.Tt, h.U:
		b.startFormatting()
	case h.Area, h.Br, h.Embed, h.Img, h.Wbr:
		b.reopenFormatting()
		b.insertVoid()
	case h.Base, h.Basefont, h.Link, h.Meta, h.Noframes, h.Script, h.Style, h.Template, h.Title:
		b.startOfHead()
	case h.Textarea, h.Iframe, h.Noembed:
		b.insertRawText()
	case h.Param, h.Source, h.Track:
		b.insertVoid()
	case h.Form, h.Button, h.Input, h.Hr, h.Select, h.Option, h.Optgroup:
		b.startOfForm()
	case h.Table:
		if b.openCount[h.P] > 0 && !b.hasQuirks() {
			b.closeParagraph()
		}
		b.insert(b.token)
		b.mode = inTable
	case h.Applet, h.Marquee, h.Object:
		b.insertInline()
		b.addMarker()
	case h.Rp, h.Rt:
		if b.find(h.Ruby, plainScope) >= 0 {
			b.closeOptional(h.Unknown)
		}
		b.insert(b.token)
	case h.SVG:
		b.reopenFormatting()
		b.insertSVG()
	case h.Image:
		b.token.tag, b.token.isKept = h.Img, true
		return false
	case h.HTML, h.Body:
		b.repeat()
	case h.Caption, h.Col, h.Colgroup, h.Frame, h.Head, h.Tbody, h.Td, h.Tfoot, h.Th, h.Thead, h.Tr:
	case h.Frameset, h.Math, h.Plaintext, h.Xmp, h.ForeignObject:
		b.hasFailed = true
	case h.Unknown:
		name := b.name(&b.token)
		b.failIf(h.EqualFold(name, "bgsound") || h.EqualFold(name, "keygen") || h.EqualFold(name, "rb") || h.EqualFold(name, "rtc"))
		b.insertInline()
	default:
		b.insertInline()
	}
	return true
}

func (b *builder) insertBlock() id {
	b.closeParagraph()
	return b.insert(b.token)
}

func (b *builder) insertInline() id {
	b.reopenFormatting()
	return b.insert(b.token)
}

// startOfForm takes a form, and the elements that may stand in a <select> or end it.
func (b *builder) startOfForm() {
	switch tag := b.token.tag; tag {
	case h.Form:
		if b.openCount[h.Template] > 0 {
			b.insertBlock()
		} else if b.form == none {
			b.form = b.insertBlock()
		}
	case h.Button:
		b.closeFrom(b.find(h.Button, plainScope))
		b.insertInline()
	case h.Input:
		b.closeFrom(b.find(h.Select, plainScope))
		b.reopenFormatting()
		b.insertVoid()
	case h.Hr:
		if b.closeParagraph(); b.find(h.Select, plainScope) >= 0 {
			b.closeOptional(h.Unknown)
		}
		b.insertVoid()
	case h.Select:
		if !b.closeFrom(b.find(h.Select, plainScope)) {
			b.insertInline()
		}
	default:
		switch isInSelect := b.find(h.Select, plainScope) >= 0; {
		case isInSelect && tag == h.Option:
			b.closeOptional(h.Optgroup)
		case isInSelect:
			b.closeOptional(h.Unknown)
		case b.top().tag == h.Option:
			b.pop()
		}
		b.insertInline()
	}
}

func (b *builder) endInBody() (isTaken bool) {
	switch tag := b.token.tag; tag {
	case h.Address, h.Article, h.Aside, h.Blockquote, h.Button, h.Center, h.Dd, h.Details, h.Dialog, h.Dir, h.Div, h.Dl, h.Dt, h.Fieldset, h.Figcaption,
		h.Figure, h.Footer, h.Header, h.Hgroup, h.Listing, h.Main, h.Menu, h.Nav, h.Ol, h.Pre, h.Search, h.Section, h.Select, h.Summary, h.Ul:
		b.closeFrom(b.find(tag, plainScope))
	case h.A, h.B, h.Big, h.Code, h.Em, h.Font, h.I, h.Nobr, h.S, h.Small, h.Strike, h.Strong, h.Tt, h.U:
		b.endFormatting()
	case h.P:
		if !b.closeFrom(b.find(h.P, buttonScope)) {
			b.failIf(b.top().kind == svg)
			b.place(b.add(implied(h.P)))
		}
	case h.Li:
		b.closeFrom(b.find(h.Li, listScope))
	case h.H1, h.H2, h.H3, h.H4, h.H5, h.H6:
		b.closeFrom(b.findAny(isHeading, plainScope))
	case h.Applet, h.Marquee, h.Object:
		if b.closeFrom(b.find(tag, plainScope)) {
			b.clearToMarker()
		}
	case h.Br:
		b.failIf(b.top().kind == svg)
		b.reopenFormatting()
		b.place(b.add(implied(h.Br)))
	case h.Form:
		b.endForm()
	case h.Template:
		return b.endTemplate()
	case h.Body, h.HTML:
		if b.find(h.Body, plainScope) >= 0 {
			b.failIf(b.top().kind == svg)
			b.mode = afterBody
			return tag == h.Body
		}
	default:
		b.endInline()
	}
	return true
}

func (b *builder) endForm() {
	i := b.find(h.Form, plainScope)
	if b.openCount[h.Template] > 0 {
		b.closeFrom(i)
		return
	}
	if i >= 0 && b.open[i] == b.form {
		b.closeOptional(h.Unknown)
		b.closeAlone(i)
	}
	b.form = none
}

func (b *builder) endInline() {
	if tag := b.token.tag; tag != h.Unknown {
		b.failIf(tag == h.ForeignObject && b.openCount[tag] > 0)
		b.closeFrom(b.find(tag, special))
		return
	}
	for i := len(b.open) - 1; !special[b.tagAt(i)]; i-- {
		if n := &b.nodes[b.open[i]]; n.kind == element && n.tag == h.Unknown && b.isEndOf(n) {
			b.closeFrom(i)
			return
		}
		b.steps++
	}
}

// name is as it was written.
func (t *Tree) name(n *node) []byte { return h.TagName(t.source(n)) }

func (b *builder) isEndOf(n *node) bool {
	name, other := b.name(&b.token), b.name(n)
	if bytes.Equal(name, other) {
		return true
	}
	b.steps += len(other) / 8
	// The library folds the case of other letters in some places and not in others.
	isSame := bytes.EqualFold(name, other)
	b.failIf(isSame && slices.Max(slices.Concat(name, other)) >= utf8.RuneSelf)
	return isSame
}
