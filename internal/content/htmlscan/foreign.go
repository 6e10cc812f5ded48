package htmlscan

// Inside SVG and MathML no element holds raw text, and CDATA sections exist.
// The standard tells from the stack of open elements; the scanner keeps only
// those that change the answer.

// maxForeignDepth bounds the stack, and so the work for each end tag.
const maxForeignDepth = 32

type foreignStack struct {
	depth int
	open  [maxForeignDepth]foreignElement
}

type foreignElement struct {
	tag       Tag
	root      Tag  // SVG or Math
	holdsHTML bool // an integration point, such as foreignObject
}

var (
	changesState = NewSet(Title, Textarea, Style, Xmp, Iframe, Noembed, Noframes, Script, Plaintext, Noscript, SVG, Math)

	known = func() (s *Set) {
		s = new(Set)
		for t, name := range tagNames {
			s[t] = name != ""
		}
		return s
	}()

	// Start tags that end foreign content.
	breaksOut = NewSet(B, Big, Blockquote, Body, Br, Center, Code, Dd, Div, Dl, Dt, Em, Embed, H1, H2, H3, H4, H5, H6,
		Head, Hr, I, Img, Li, Listing, Menu, Meta, Nobr, Ol, P, Pre, Ruby, S, Small, Span, Strong, Strike, Sub, Sup,
		Table, Tt, U, Ul, Var)

	// End tags that are taken to close an HTML ancestor, and all within it.
	closesAncestor = breaksOut.With(A, Article, Aside, Button, Figure, Footer, Header, Label, Main, Nav, Section,
		Summary, Td, Template, Th, Tr)
)

// InForeign reports whether the scanner stands in SVG or MathML, and not in
// HTML nested there. After a start tag, it is true of that element's content.
func (s *Scanner) InForeign() bool {
	f := &s.foreign
	return f.depth > 0 && !f.open[f.depth-1].holdsHTML
}

// track applies the effect of the step's markup on what follows.
func (s *Scanner) track() {
	f := &s.foreign
	if f.depth > 0 {
		top := f.open[f.depth-1].tag
		s.code = top == Script || top == Style
	}
	switch {
	case s.tag == Unknown:
	case s.kind == EndTag:
		s.closeForeign()
	case s.InForeign():
		s.openInForeign()
	case s.tag == SVG || s.tag == Math:
		s.pushForeign(s.tag, false)
	case s.tag == Noscript:
		s.openNoscript()
	default:
		s.nextMode, s.endName = modeAfter[s.tag], tagNames[s.tag]
	}
}

// BreaksOut reports whether a start tag is one that ends SVG and MathML.
func (s *Scanner) BreaksOut() bool {
	return breaksOut[s.tag] || s.tag == Font && (s.Attr("color") != nil || s.Attr("face") != nil || s.Attr("size") != nil)
}

func (s *Scanner) openInForeign() {
	if s.BreaksOut() {
		s.leaveForeign()
		return
	}
	top := s.foreign.open[s.foreign.depth-1]
	switch s.tag {
	case SVG:
		if top.tag == AnnotationXML {
			top.root = SVG
		}
		s.pushForeign(top.root, false)
	case Math, A, Script, Style:
		s.pushForeign(top.root, false)
	case ForeignObject, Desc, Title:
		s.pushForeign(top.root, top.root == SVG)
	case Mi, Mn, Mo, Ms, Mtext:
		s.pushForeign(top.root, top.root == Math)
	case AnnotationXML:
		encoding := s.Attr("encoding")
		s.pushForeign(top.root, top.root == Math &&
			(EqualFold(encoding, "text/html") || EqualFold(encoding, "application/xhtml+xml")))
	}
}

func (s *Scanner) pushForeign(root Tag, holdsHTML bool) {
	if f := &s.foreign; f.depth < maxForeignDepth && !s.SelfClosing() {
		f.open[f.depth] = foreignElement{s.tag, root, holdsHTML}
		f.depth++
	}
}

func (s *Scanner) closeForeign() {
	f := &s.foreign
	for i := f.depth - 1; i >= 0; i-- {
		if f.open[i].tag == s.tag {
			f.depth = i
			return
		}
	}
	if closesAncestor[s.tag] {
		s.leaveForeign()
	}
}

func (s *Scanner) leaveForeign() {
	for s.InForeign() {
		s.foreign.depth--
	}
}
