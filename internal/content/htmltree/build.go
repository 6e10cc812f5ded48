package htmltree

import (
	"bytes"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	h "github.com/warcmill/warcmill/internal/content/htmlscan"
)

// Past these limits a page is left to the library, whose callers have ways to bound its cost.
const (
	maxSize  = 16 << 20
	maxNodes = 1 << 20
	maxDepth = 500
	// maxSteps bounds the work that is not for one token alone, such as looks at open elements.
	maxSteps = 2 << 20
)

// A mode is an insertion mode of the standard.
type mode uint8

const (
	initial mode = iota
	beforeHead
	inHead
	inHeadNoscript
	afterHead
	inBody
	inRawText
	inTable
	inCaption
	inColumnGroup
	inTableBody
	inRow
	inCell
	inTemplate
	afterBody
	afterAfterBody
)

type builder struct {
	*Tree
	scanner h.Scanner
	// token is the tag in hand.
	token node

	mode, modeAfterText mode
	templateModes       []mode
	open                []id
	openCount           [256]int16
	formatting          []formatting
	unclosed            unclosedCount
	body, form          id
	// fosters says that what a table cannot hold goes before it.
	fosters bool
	doctype []byte
	// quirks remembers what doctypes mean.
	quirks map[string]bool

	steps     int
	hasFailed bool
}

// Build reads a page, which must stay unchanged while the Tree is used. It asks keeps about
// each start tag. It returns false for a page that is left to the library.
func (t *Tree) Build(src []byte, keeps func(*h.Scanner) bool) bool {
	if len(src) > maxSize || bytes.IndexByte(src, 0) >= 0 {
		return false
	}
	b := t.reset(src)
	s := &b.scanner
	for s.Reset(src); s.Next(); {
		end := int32(s.End())
		start := end - int32(len(s.Markup()))
		if size := int32(len(s.Text())); size > 0 {
			b.text(start-size, start)
		}
		b.token = node{tag: s.Tag(), start: start, end: end}
		switch s.Kind() {
		case h.StartTag:
			b.token.isKept = keeps(s)
			b.startTag()
			// The scanner only guesses which elements hold raw text.
			b.failIf((b.mode == inRawText) != (s.NextMode() != h.Normal))
		case h.EndTag:
			b.endTag()
		default:
			b.otherMarkup()
		}
		b.steps += b.unclosed.total
		if b.hasFailed || b.steps > maxSteps || len(t.nodes) > maxNodes || len(b.open) > maxDepth {
			return false
		}
	}
	if b.body == none {
		t.appendChild(root, t.add(implied(h.Body)))
	}
	return true
}

func (t *Tree) reset(src []byte) *builder {
	t.src, t.nodes, t.kept, t.repeats = src, append(t.nodes[:0], node{}), t.kept[:0], t.repeats[:0]
	t.copies.reset()
	b := &t.builder
	b.Tree, b.mode = t, initial
	b.templateModes, b.open, b.formatting = b.templateModes[:0], b.open[:0], b.formatting[:0]
	b.openCount, b.unclosed = [256]int16{}, unclosedCount{}
	b.body, b.form, b.fosters, b.doctype = none, none, false, nil
	b.steps, b.hasFailed = 0, false
	t.appendChild(document, t.add(implied(h.HTML)))
	b.push(root)
	b.insert(implied(h.Head))
	return b
}

// implied returns an element without a start tag. It is kept, since nobody can be asked.
func implied(tag h.Tag) node { return node{tag: tag, isKept: true} }

func (b *builder) failIf(fails bool) { b.hasFailed = b.hasFailed || fails }

// startTag and endTag go on until a mode has taken the token.
func (b *builder) startTag() {
	b.unclosed.start(b.token.tag)
	for isTaken := false; !isTaken && !b.hasFailed; {
		if top := b.top(); top.kind == svg && top.tag == h.Unknown && b.startInSVG() {
			return
		}
		switch b.mode {
		case inBody:
			isTaken = b.startInBody()
		case inTable, inCaption, inColumnGroup, inTableBody, inRow, inCell:
			isTaken = b.startInTablePart()
		case inTemplate:
			isTaken = b.startInTemplate()
		case afterBody, afterAfterBody:
			isTaken = b.startAfterBody()
		default:
			isTaken = b.startBeforeBody()
		}
	}
}

func (b *builder) endTag() {
	b.unclosed.end(b.token.tag)
	for isTaken := false; !isTaken && !b.hasFailed; {
		if b.top().kind == svg && b.endInSVG() {
			return
		}
		switch b.mode {
		case inBody:
			isTaken = b.endInBody()
		case inRawText:
			b.pop()
			b.mode, isTaken = b.modeAfterText, true
		case inTable, inCaption, inColumnGroup, inTableBody, inRow, inCell:
			isTaken = b.endInTablePart()
		case inTemplate:
			isTaken = b.token.tag != h.Template || b.endTemplate()
		case afterBody, afterAfterBody:
			isTaken = b.endAfterBody()
		default:
			isTaken = b.endBeforeBody()
		}
	}
}

func (b *builder) otherMarkup() {
	markup, isInSVG := b.scanner.Markup(), b.top().kind == svg
	switch kind := b.scanner.Kind(); {
	case kind == h.CDATA && isInSVG && b.top().tag == h.Unknown && bytes.HasSuffix(markup, []byte("]]>")):
		b.addText(text, b.token.start+int32(len("<![CDATA[")), b.token.end-int32(len("]]>")))
	case kind == h.CDATA, isInSVG && bytes.HasPrefix(markup, []byte("<![CDATA[")):
		b.hasFailed = true
	case kind == h.Doctype && b.mode == initial:
		b.doctype, b.mode = markup, beforeHead
	case kind == h.Doctype:
		b.failIf(b.mode == inColumnGroup || b.mode == afterBody)
	case kind == h.None && string(markup) != "</>":
	case isInSVG || b.mode > beforeHead && b.mode < afterBody:
		// The others lie outside the head and the body, where they change no answer.
		b.place(b.add(node{kind: comment}))
	}
}

// hasQuirks asks the library, which knows the many doctypes of old.
func (b *builder) hasQuirks() bool {
	const maxRemembered = 256
	quirks, isKnown := b.quirks[string(b.doctype)]
	if isKnown {
		return quirks
	}
	probe, err := html.Parse(strings.NewReader(string(b.doctype) + "<p><table>"))
	if err != nil {
		b.hasFailed = true
		return false
	}
	for n := range probe.Descendants() {
		quirks = n.Parent.DataAtom == atom.P
	}
	if b.quirks == nil || len(b.quirks) == maxRemembered {
		b.quirks = map[string]bool{}
	}
	b.quirks[string(b.doctype)] = quirks
	return quirks
}
