package maintext

import (
	"bytes"
	"unicode"
	"unicode/utf8"

	"github.com/warcmill/warcmill/internal/content/extract"
	h "github.com/warcmill/warcmill/internal/content/htmlscan"
)

// A block is a paragraph, heading, list item, cell or other run of text that a
// browser sets apart. It is kept or dropped as a whole.
type block struct {
	from, to int   // in the document's text
	node     int32 // the innermost element that holds all of it
	kind     h.Tag // the innermost block-level one

	// Lengths are in Latin letters or their equivalent; see measure.
	length, linked, linkedWithin, emphasized, operable, code int32
	digits, stops                                            int32
}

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
	decoded                     []byte
}

func (p *parser) readText() {
	s, f := &p.scan, p.top()
	switch {
	case s.IsCode() || f.style&ignored != 0:
	case s.Mode() == h.RCDATA:
		if len(p.title) == 0 && s.Holder() == "title" {
			p.title = s.AppendText(p.title)
		}
	case s.Mode() == h.RawText && s.Holder() != "xmp":
	case f.style&preformatted == 0 && isBlank(s.Text()):
		p.wantSpace = true
	default:
		p.decoded = s.AppendText(p.decoded[:0])
		p.addText(p.decoded, f)
	}
}

func isBlank(text []byte) bool {
	for _, c := range text {
		if c > ' ' {
			return false
		}
	}
	return true
}

func (p *parser) addText(text []byte, f *frame) {
	b := &p.pending
	length, digits, stops := measure(text)
	if length == 0 && (f.style&preformatted == 0 || b.length == 0) {
		p.wantSpace = true
		return
	}
	first, _ := utf8.DecodeRune(text)
	switch {
	case b.length == 0:
		b.from, b.kind, p.shallowest = len(p.text), f.kind, len(p.stack)-1
		text = bytes.TrimLeft(text, "\n")
	case p.wantLine:
		p.text = append(p.text, '\n')
	case f.style&preformatted != 0:
	case p.wantSpace || unicode.IsSpace(first) || p.betweenElements && f.style&code == 0 && startsAnew(p.text[len(p.text)-1], text[0]):
		p.text = append(p.text, ' ')
	}
	if f.style&preformatted != 0 {
		p.text = append(p.text, text...)
	} else {
		p.text = extract.CollapseSpace(p.text, text)
	}
	last, _ := utf8.DecodeLastRune(text)
	p.wantSpace, p.wantLine, p.betweenElements, p.afterClose = unicode.IsSpace(last), false, false, false

	b.node = p.stack[p.shallowest].node
	b.length, b.digits, b.stops = b.length+length, b.digits+digits, b.stops+stops
	add := func(sum *int32, s style) {
		if f.style&s != 0 {
			*sum += length
		}
	}
	add(&b.linked, linked)
	add(&b.linkedWithin, linkedWithin)
	add(&b.emphasized, emphasized)
	add(&b.operable, operable)
	add(&b.code, code|preformatted)
}

// startsAnew reports whether next is unlikely to go on with the word that ends in last.
func startsAnew(last, next byte) bool {
	return isLetter(last) && !isUpper(last) && (isUpper(next) || isDigit(next)) || isDigit(last) && isUpper(next)
}

// measure counts what is not white space, so that a sentence has about the same
// length in any script: an ideograph or a syllable of Korean counts as three
// letters, and kana as two. It turns control characters into spaces.
func measure(text []byte) (length, digits, stops int32) {
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case ' ' <= c && c < 0x7F:
			w := &asciiWorth[c]
			length, digits, stops = length+w.length, digits+w.digits, stops+w.stops
		case c >= utf8.RuneSelf:
			r, size := utf8.DecodeRune(text[i:])
			i += size - 1
			length += width(r)
			stops += count(isStop(r))
		case c != '\n' && c != '\t':
			text[i] = ' '
		}
	}
	return length, digits, stops
}

// asciiWorth spares measure a branch at every space.
var asciiWorth = func() (table [utf8.RuneSelf]struct{ length, digits, stops int32 }) {
	for c := byte('!'); c < utf8.RuneSelf; c++ {
		table[c].length, table[c].digits, table[c].stops = 1, count(isDigit(c)), count(isStop(rune(c)))
	}
	return table
}()

func width(r rune) int32 {
	switch {
	case unicode.IsSpace(r):
		return 0
	case 0x3040 <= r && r < 0x3100:
		return 2
	case 0x3400 <= r && r < 0xD800:
		return 3
	}
	return 1
}

// isStop reports whether r ends a sentence or a clause.
func isStop(r rune) bool {
	switch r {
	case '.', ',', '!', '?', ';', '。', '、', '，', '！', '？', '；', '．', '،', '؟', '۔', '।', '։', '።', '။', '។', '།':
		return true
	}
	return false
}

func count(condition bool) int32 {
	if condition {
		return 1
	}
	return 0
}

// breakLine handles <br>, of which two in a row part paragraphs.
func (p *parser) breakLine() {
	switch style := p.top().style; {
	case style&ignored != 0:
	case p.wantLine && style&preformatted == 0:
		p.endBlock()
	default:
		p.wantLine = true
	}
}

func (p *parser) endBlock() {
	if b := &p.pending; b.length > 0 {
		b.to = b.from + len(trimEnd(p.text[b.from:], isSpace))
		p.blocks = append(p.blocks, *b)
		*b = block{}
	}
	p.wantLine = false
}
