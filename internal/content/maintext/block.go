package maintext

import (
	"bytes"
	"unicode"
	"unicode/utf8"

	"github.com/warcmill/warcmill/internal/content/extract"
	h "github.com/warcmill/warcmill/internal/content/htmlscan"
)

// A blockBuilder gathers the text of the block that the parser is in.
type blockBuilder struct {
	pending block
	// shallowest is the least depth since the pending block began.
	shallowest int
	// What separates the next text from the last.
	wantSpace, wantLine bool
	// betweenElements is set between one element's end and the next one's start, where
	// a style sheet often puts the space.
	betweenElements, afterClose bool
	// afterLineNumbers is set between a cell of line numbers and that of their code.
	afterLineNumbers bool
	// indent is the white space before the first text of preformatted code.
	indent []byte
	// formulaEnd is where the last formula ends in the text, and formulaFrom its element.
	formulaEnd  int
	formulaFrom h.Tag
}

// maxHeading is the length above which text in a heading's child is taken to be
// there because the heading was left open.
const maxHeading = 200

func (p *parser) readText() {
	s, f := &p.scan, p.top()
	switch {
	case s.IsCode():
		p.readScript()
	case f.style&unread == unseen && p.nodes[f.node].hints.has(forScreenReaders):
		p.readFractionSign(f)
	case f.style&unread != 0:
	case s.Mode() == h.RCDATA:
		if s.Holder() == "title" {
			p.readTitle()
		}
	case s.Mode() == h.RawText && s.Holder() != "xmp":
	case f.style&preformatted == 0 && isBlank(s.Text()):
		p.wantSpace = true
	default:
		p.decoded = s.AppendText(p.decoded[:0])
		p.addText(p.decoded, f)
	}
}

// readFractionSign keeps the signs that a drawn fraction has only for screen readers.
func (p *parser) readFractionSign(f *frame) {
	switch string(p.scan.Text()) {
	case "/":
		p.decoded = append(p.decoded[:0], '/')
		p.addText(p.decoded, f)
	case "+", " ", "&nbsp;", "&#160;":
		p.wantSpace = true
	}
}

// addText may change text.
func (p *parser) addText(text []byte, f *frame) {
	b, size := &p.pending, measure(text)
	if size.hasSoftHyphen {
		text = bytes.ReplaceAll(text, []byte(string(softHyphen)), nil)
	}
	if size.length == 0 && (f.style&preformatted == 0 || b.length == 0 || len(text) == 0) {
		p.addSpace(text, f)
		return
	}
	if f.style&hidden != b.style&hidden {
		p.endBlock()
	}
	if b.length == 0 {
		text = p.startBlock(text, f)
	} else {
		p.separate(text, f)
	}
	if p.isMarkingUp {
		p.startRun(f)
	}
	if f.style&preformatted != 0 {
		p.text = append(p.text, text...)
	} else {
		p.text = extract.CollapseSpace(p.text, text)
	}
	last, _ := utf8.DecodeLastRune(text)
	p.wantSpace, p.wantLine, p.betweenElements, p.afterClose = unicode.IsSpace(last), false, false, false
	b.node = p.stack[p.shallowest].node
	b.add(size, f.style)
}

func (b *block) add(s size, in style) {
	b.length, b.digits, b.stops = b.length+s.length, b.digits+s.digits, b.stops+s.stops
	add := func(sum *int32, styles style) {
		if in&styles != 0 {
			*sum += s.length
		}
	}
	add(&b.linked, linked)
	add(&b.linkedWithin, linkedWithin)
	add(&b.emphasized, bold|italic)
	add(&b.operable, operable)
	add(&b.code, code|preformatted)
}

func (p *parser) addSpace(text []byte, f *frame) {
	p.wantSpace = p.wantSpace || bytes.ContainsFunc(text, unicode.IsSpace)
	if f.style&preformatted != 0 && p.pending.length == 0 {
		p.indent = bytes.Clone(text[bytes.LastIndexByte(text, '\n')+1:])
	}
}

// startBlock returns text without the empty lines that it begins with.
func (p *parser) startBlock(text []byte, f *frame) []byte {
	p.pending = block{from: len(p.text), firstRun: int32(len(p.runs)), kind: f.kind, heading: f.heading, style: f.style}
	p.shallowest = len(p.stack) - 1
	if f.style&preformatted == 0 {
		return text
	}
	blank := text[:len(text)-len(trimStart(text, isSpace))]
	lineStart := bytes.LastIndexByte(blank, '\n') + 1
	if lineStart == 0 {
		p.text = append(p.text, p.indent...)
	}
	return text[lineStart:]
}

// separate appends what parts text from that before it.
func (p *parser) separate(text []byte, f *frame) {
	first, _ := utf8.DecodeRune(text)
	last := p.text[len(p.text)-1]
	switch {
	case f.style&preformatted != 0:
		if p.wantLine && last != '\n' && first != '\n' {
			p.text = append(p.text, '\n')
		}
	case p.wantLine:
		p.text = append(p.text, '\n')
	case p.wantSpace || unicode.IsSpace(first) || p.betweenElements && f.style&code == 0 && startsAnew(last, text[0]):
		p.text = append(p.text, ' ')
	}
}

// startsAnew reports whether next is unlikely to go on with the word that ends in last.
func startsAnew(last, next byte) bool {
	return isLetter(last) && !isUpper(last) && (isUpper(next) || isDigit(next)) || isDigit(last) && isUpper(next)
}

// maxRuns bounds the memory of one block. Its further text is plain.
const maxRuns = 1 << 13

// startRun begins a run at the end of the text, unless the last can go on.
func (p *parser) startRun(f *frame) {
	r := run{from: len(p.text), link: f.link, detail: f.language, style: f.style & (bold | italic | code | formula | typeset)}
	if r.style&code != 0 {
		r.style &= code | formula
	}
	if r.style&formula != 0 {
		r.style = formula
	}
	if len(p.runs)-int(p.pending.firstRun) >= maxRuns {
		r = run{from: r.from}
	}
	if last := len(p.runs) - 1; last >= int(p.pending.firstRun) {
		before := &p.runs[last]
		if f.style&preformatted != 0 || before.link == r.link && before.style == r.style && r.style&formula == 0 {
			return
		}
	}
	p.runs = append(p.runs, r)
}

// breakLine handles <br>, of which two in a row part paragraphs.
func (p *parser) breakLine() {
	switch f := p.top(); {
	case f.style&unread != 0:
	case f.style&preformatted != 0:
		p.decoded = append(p.decoded[:0], '\n')
		p.addText(p.decoded, f)
	case p.wantLine:
		p.endBlock()
	default:
		p.wantLine = true
	}
}

// breakAt handles either end of a block-level element that stands in the style around.
func (p *parser) breakAt(tag h.Tag, around style) {
	switch {
	case around&preformatted == 0 || !codeLines[tag]:
		p.endBlock()
	case tag != h.Td:
		p.wantLine, p.indent = true, nil
	}
}

func (p *parser) endBlock() {
	if b := &p.pending; b.length > 0 {
		b.to = b.from + len(trimEnd(p.text[b.from:], isSpace))
		if b.length > maxHeading && !headings[b.kind] {
			b.heading = 0
		}
		p.blocks = append(p.blocks, *b)
		*b = block{}
	}
	p.wantLine, p.indent = false, nil
}
