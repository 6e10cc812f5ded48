package htmltree

import (
	"bytes"

	h "github.com/warcmill/warcmill/internal/content/htmlscan"
)

func (b *builder) insertSVG() {
	n := b.token
	n.kind, n.tag = svg, h.Unknown
	// The library takes xlink:href for href.
	n.isKept = n.isKept || bytes.IndexByte(b.source(&n), ':') >= 0
	if tag := b.token.tag; tag == h.ForeignObject || tag == h.Desc || tag == h.Title {
		n.tag = h.ForeignObject
	}
	if b.insert(n); b.scanner.SelfClosing() {
		b.pop()
	}
}

// mayBeSVG holds the tags that the library does not confuse with their namesakes in HTML.
var mayBeSVG = h.NewSet(h.Unknown, h.A, h.Desc, h.Font, h.ForeignObject, h.Image, h.Link, h.Script, h.Style, h.SVG, h.Title)

func (b *builder) startInSVG() (isTaken bool) {
	if !b.scanner.BreaksOut() {
		b.failIf(!mayBeSVG[b.token.tag])
		b.insertSVG()
		return true
	}
	for top := b.top(); top.kind == svg && top.tag == h.Unknown; top = b.top() {
		b.pop()
	}
	return false
}

func (b *builder) endInSVG() (isTaken bool) {
	for i := len(b.open) - 1; b.nodes[b.open[i]].kind == svg; i-- {
		if b.isEndOf(&b.nodes[b.open[i]]) {
			return b.closeFrom(i)
		}
		b.steps++
	}
	return false
}
