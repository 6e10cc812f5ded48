package maintext

import (
	"bytes"
	"unicode"
	"unicode/utf8"

	h "github.com/warcmill/warcmill/internal/content/htmlscan"
	"github.com/warcmill/warcmill/internal/content/mathml"
)

// readMathML moves the scanner to the tag that ends the formula.
func (p *parser) readMathML() {
	if !p.scan.SelfClosing() {
		p.addFormula(p.mathML.Read(&p.scan), h.Math)
	}
}

// readTeXScript reads a formula that is left for MathJax.
func (p *parser) readTeXScript(isDisplay bool) {
	p.decoded = p.scan.AppendText(p.decoded[:0])
	tex := bytes.TrimSpace(p.decoded)
	// Some generators guard the script from XML parsers.
	if inner, isGuarded := bytes.CutPrefix(tex, []byte("% <![CDATA[")); isGuarded {
		tex = bytes.TrimSuffix(inner, []byte("%]]>"))
	}
	p.addFormula(mathml.FromTeX(tex, isDisplay), h.Script)
}

var imageAttrs = h.NewNames("alt", "class", "src")

// readImage takes the formula from the alt of an image that shows one, and likewise a symbol.
func (p *parser) readImage() {
	attrs := p.scan.Pick(imageAttrs)
	alt, class, src := attrs.Value(0), attrs.Value(1), attrs.Value(2)
	hints := p.nodes[p.top().node].hints
	if len(alt) > 0 && len(class) > 0 {
		hints |= p.meaningOf(class).hints
	}
	if len(alt) > 0 && (hints.has(holdsTeX) || isTeXService(src)) {
		p.decoded = alt.Append(p.decoded[:0])
		p.addFormula(mathml.FromTeX(p.decoded, false), h.Img)
		return
	}
	if f := p.top(); len(alt) > 0 && len(alt) <= maxSymbol && f.style&unread == 0 {
		p.decoded = alt.Append(p.decoded[:0])
		if p.standsForText(p.decoded) {
			p.addText(p.decoded, f)
			return
		}
	}
	p.wantSpace = true
	if len(p.images) > 0 {
		p.addPicture()
	}
}

// maxSymbol bounds the alt of an image that is used as a character.
const maxSymbol = 12

// standsForText reports whether an alt is an emoji, or the only content of a cell of data,
// as a tick is.
func (p *parser) standsForText(alt []byte) bool {
	if first, _ := utf8.DecodeRune(alt); first >= '\u2600' && unicode.Is(unicode.So, first) {
		return true
	}
	table := &p.nodes[p.stack[p.innermost[h.Table]].node]
	return table.isHeaded && p.top().kind == h.Td && p.pending.length == 0 && hasPrefixFold(trimStart(p.html[p.scan.End():], isSpace), "</td")
}

// isTeXService reports whether an image is drawn from the TeX in its address.
func isTeXService(src []byte) bool {
	path, _, hasQuery := bytes.Cut(src[:min(len(src), 100)], []byte("?"))
	return hasQuery && (bytes.Contains(path, []byte("latex")) || bytes.Contains(path, []byte("tex.cgi")))
}

// addFormula passes over one that repeats the last in another form.
func (p *parser) addFormula(given mathml.Formula, from h.Tag) {
	f := *p.top()
	isRepeat := p.formulaEnd == len(p.text) && p.formulaFrom != from
	if isRepeat || f.style&unread != 0 {
		return
	}
	f.style |= formula
	before := len(p.text)
	p.betweenElements = false
	p.wantSpace = p.wantSpace || p.formulaEnd == before
	p.addText(given.Plain, &f)
	if len(p.text) == before {
		return
	}
	p.formulaEnd, p.formulaFrom = len(p.text), from
	if p.isMarkingUp && f.style&preformatted == 0 {
		r := &p.runs[len(p.runs)-1]
		r.detail, r.isDisplay = p.addValue(given.TeX), given.IsDisplay
	}
}
