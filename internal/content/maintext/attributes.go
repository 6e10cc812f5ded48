package maintext

import (
	"bytes"

	h "github.com/warcmill/warcmill/internal/content/htmlscan"
)

// The indexes of elementAttrs.
const (
	attrClass = iota
	attrID
	attrRole
	attrItemprop
	attrHref
	attrStyle
	attrHidden
	attrAriaHidden
	attrShadowRoot
)

var elementAttrs = h.NewNames("class", "id", "role", "itemprop", "href", "style", "hidden", "aria-hidden", "shadowrootmode")

var menuParts = h.NewSet(h.A, h.Li, h.Ul, h.Span, h.Div, h.I, h.SVG, h.Button)

func (p *parser) readAttributes(n *node, f *frame) {
	isMarginal := f.style&marginal != 0 && !p.readsAll && menuParts[n.tag]
	f.style |= styles[n.tag]
	if isMarginal {
		if n.tag == h.A {
			f.style |= linked
		}
		return
	}
	attrs := p.scan.Pick(elementAttrs)
	if attrs.Found == 0 {
		return
	}
	for attr := attrClass; attr <= attrItemprop; attr++ {
		if value := attrs.Value(attr); len(value) > 0 && (attr != attrID || !p.hasSlugForID(n)) {
			m := p.meaningOf(value)
			n.hints |= m.hints
			n.nameWeight += m.weight
			if attr == attrClass {
				n.path += uint64(m.look)
			}
		}
	}
	if href := attrs.Value(attrHref); n.tag == h.A && href != nil {
		p.openLink(f, href)
	}
	if attrs.Found>>attrStyle != 0 || n.hints&parserHints != 0 {
		p.readVisibility(n, f, attrs)
	}
	if p.isMarkingUp && (f.style&preformatted != 0 || bytes.Contains(attrs.Value(attrClass), []byte("highlight"))) {
		if language := codeLanguage(attrs.Value(attrClass)); language != nil {
			f.language = p.addValue(language)
		}
	}
}

// hasSlugForID reports whether an element's id is likely made of its heading's words.
func (p *parser) hasSlugForID(n *node) bool {
	return n.tag == h.Section && p.nodes[n.parent].tag == h.Section
}

func (p *parser) openLink(f *frame, href h.Value) {
	f.style |= linked
	if bytes.HasPrefix(href, []byte("#")) {
		f.style |= linkedWithin
	} else if p.isMarkingUp {
		p.scratch = href.Append(p.scratch[:0])
		f.link = p.addValue(p.scratch)
	}
}

func (p *parser) readVisibility(n *node, f *frame, attrs *h.Picks) {
	css, hiddenAttr := attrs.Value(attrStyle), attrs.Value(attrHidden)
	isHidden := hiddenAttr != nil || hasDeclaration(css, "display", "none")
	if isHidden || string(attrs.Value(attrAriaHidden)) == "true" {
		n.hints |= 1 << inHidden
	}
	if n.tag == h.Span && len(css) > 0 {
		n.hints |= hintsOfStyle(css, f.style)
	}
	if n.hints.has(holdsTeX) {
		f.style |= typeset
	}
	switch {
	case n.hints.has(formulaSource):
		n.hints &^= 1 << inHidden
		f.style &^= unseen
	case n.hints.has(drawnFormula), n.hints.has(repeatedFormula) && p.formulaEnd == len(p.text):
		f.style |= unseen
	case !containers[n.tag] && (isHidden || n.hints.has(forScreenReaders)):
		f.style |= unseen
	case !containers[n.tag] && hasDeclaration(css, "text-decoration", "line-through"):
		f.style |= struck
	case n.hints.has(forScreenReaders):
		n.hints |= 1 << inHidden
	case isHidden && !n.hints.has(inPanel) && !h.EqualFold(hiddenAttr, "until-found"):
		f.style |= hidden
	}
	if n.tag == h.Template && attrs.Value(attrShadowRoot) != nil {
		f.style &^= ignored
	}
}

func hintsOfStyle(css []byte, in style) hintSet {
	switch {
	case in&preformatted != 0 && hasDeclaration(css, "user-select", "none"):
		return 1 << lineNumbers
	case hasDeclaration(css, "vertical-align", "super"):
		return 1 << raised
	case hasDeclaration(css, "vertical-align", "sub"):
		return 1 << lowered
	}
	return 0
}

// hasDeclaration reports whether a style attribute gives a property a value that begins so.
func hasDeclaration(css []byte, property, value string) bool {
	for len(css) > len(property)+len(value) {
		var declaration []byte
		declaration, css, _ = bytes.Cut(css, []byte(";"))
		declaration = trimStart(declaration, isSpace)
		if !hasPrefixFold(declaration, property) {
			continue
		}
		given, isWhole := bytes.CutPrefix(trimStart(declaration[len(property):], isSpace), []byte(":"))
		if isWhole && hasPrefixFold(trimStart(given, isSpace), value) {
			return true
		}
	}
	return false
}

// maxLanguage bounds the name of a programming language.
const maxLanguage = 24

// codeLanguage returns "go" for a class such as "language-go", or nil.
func codeLanguage(class []byte) []byte {
	for name := range bytes.FieldsSeq(class) {
		for _, prefix := range [...]string{"language-", "lang-", "highlight-source-"} {
			language, found := bytes.CutPrefix(name, []byte(prefix))
			if found && len(language) > 0 && len(language) <= maxLanguage && isAll(language, isLanguageByte) {
				return language
			}
		}
	}
	return nil
}

func isLanguageByte(c byte) bool {
	return isLetter(c) || isDigit(c) || c == '+' || c == '#' || c == '-'
}
