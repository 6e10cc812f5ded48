package maintext

import (
	"bytes"
	"slices"
	"strconv"
	"unicode/utf8"

	h "github.com/warcmill/warcmill/internal/content/htmlscan"
	"github.com/warcmill/warcmill/internal/content/script"
)

// A mark is the parser's state before an element whose text may be rewritten or
// taken back once it is known: a superscript, a footnote's link, line numbers.
type mark struct {
	depth                int
	builder              blockBuilder
	blocks, runs, images int
}

const (
	// maxMarks bounds how often nested elements rewrite the same text.
	maxMarks = 8
	// A longer link is no footnote's mark.
	maxFootnoteMark = 12
)

// scriptOf returns Sup or Sub for an element that is set so, and else Unknown.
func scriptOf(n *node) h.Tag {
	switch {
	case n.tag == h.Sup, n.hints.has(raised):
		return h.Sup
	case n.tag == h.Sub, n.hints.has(lowered):
		return h.Sub
	}
	return h.Unknown
}

func (p *parser) markIfDoubtful(n *node, f *frame) {
	inCell := p.innermost[h.Td] > 0
	switch {
	case len(p.marks) == maxMarks:
		return
	case scriptOf(n) != h.Unknown:
		p.betweenElements, p.afterClose = false, false
	case n.hints.has(lineNumbers) && (inCell || n.tag == h.Td || f.style&preformatted != 0 && n.tag != h.Pre && n.tag != h.Code):
	case n.tag == h.Pre && inCell && !p.nodes[p.stack[p.innermost[h.Table]].node].isHeaded:
	case n.tag == h.A && f.style&(linkedWithin|code|preformatted) == linkedWithin && p.pending.length > 0:
	default:
		return
	}
	p.marks = append(p.marks, mark{len(p.stack) - 1, p.blockBuilder, len(p.blocks), len(p.runs), len(p.pictures)})
}

func (p *parser) closeMark() {
	m, f := &p.marks[len(p.marks)-1], p.top()
	p.marks = p.marks[:len(p.marks)-1]
	n, text := &p.nodes[f.node], p.text[f.textAt:]
	// before is the text that the element follows without a space.
	var before []byte
	if m.builder.pending.length > 0 && len(text) > 0 && !isSpace(text[0]) {
		before = p.text[m.builder.pending.from:f.textAt]
	}
	switch isInline := len(p.blocks) == m.blocks; {
	case n.hints.has(lineNumbers):
		if isAll(text, isDigitOrSpace) {
			p.takeBack(m)
			p.afterLineNumbers = n.tag == h.Td && p.stack[m.depth-1].style&preformatted == 0
		}
	case n.tag == h.Pre:
		if p.nodes[p.stack[f.scope].node].number == 0 && countsLines(text) {
			p.takeBack(m)
		}
	case !isInline || len(text) == 0 || len(text) > script.MaxLength:
	case n.tag == h.A:
		if isFootnoteLink(before, bytes.TrimSpace(text)) {
			p.takeBack(m)
		}
	case scriptOf(n) == h.Sup && p.isFootnote(m, before, bytes.TrimSpace(text)):
		p.takeBack(m)
	case before != nil:
		p.rewriteScript(m, scriptOf(n), before, text)
	}
}

// takeBack removes the text of the innermost element.
func (p *parser) takeBack(m *mark) {
	f, wantSpace := p.top(), p.wantSpace
	p.blockBuilder = m.builder
	p.wantSpace = p.wantSpace || wantSpace
	p.nodes, p.blocks, p.text = p.nodes[:f.node+1], p.blocks[:m.blocks], p.text[:f.textAt]
	p.runs, p.pictures = p.runs[:m.runs], p.pictures[:m.images]
	for len(p.homeless) > 0 && int(p.homeless[len(p.homeless)-1]) >= m.images {
		p.homeless = p.homeless[:len(p.homeless)-1]
	}
}

func isDigitOrSpace(c byte) bool { return isDigit(c) || isSpace(c) }

// countsLines reports whether text is two or more lines, each with the next number.
func countsLines(text []byte) bool {
	lines, last := 0, 0
	for line := range bytes.Lines(text) {
		line = bytes.TrimSpace(line)
		n, err := strconv.Atoi(string(line[:min(len(line), 20)]))
		if err != nil || lines > 0 && n != last+1 {
			return false
		}
		lines, last = lines+1, n
	}
	return lines > 1
}

// isFootnote reports whether a superscript holds a link, or a number in brackets. After a
// digit, a link to another page may be an exponent.
func (p *parser) isFootnote(m *mark, before, text []byte) bool {
	was, isAfterDigit := &m.builder.pending, len(before) > 0 && isDigit(before[len(before)-1])
	if p.top().style&linked == 0 && (p.pending.linkedWithin > was.linkedWithin || p.pending.linked > was.linked && !isAfterDigit) {
		return true
	}
	return len(text) > 2 && text[0] == '[' && text[len(text)-1] == ']' && isDigit(text[len(text)-2])
}

// isFootnoteLink judges a link within the page. One that stands apart, or in brackets,
// is a part of the sentence: "see table 2", "as in (3)".
func isFootnoteLink(before, text []byte) bool {
	if len(text) > maxFootnoteMark {
		return false
	}
	if len(bytes.Trim(text, "¶#↩↑🔗\uFE0E\uFE0F")) == 0 {
		return true
	}
	last, _ := utf8.DecodeLastRune(before)
	isAttached := len(before) > 0 && !bytes.ContainsRune([]byte("([-–§#"), last)
	isListed := last == ',' && len(before) > 1 && isDigit(before[len(before)-2])
	return isAttached && !isListed && len(bytes.Trim(text, "0123456789[]()^*†‡")) == 0
}

// rewriteScript spells out a superscript or subscript that would else run into its base.
func (p *parser) rewriteScript(m *mark, tag h.Tag, before, text []byte) {
	sign := script.Sign(before, text, tag == h.Sub)
	after := p.html[p.scan.End():]
	if sign == '^' && isAll(text, isDigit) && startsDenominator(after) {
		sign = ' '
	}
	if sign == 0 {
		return
	}
	p.scratch = append(p.scratch[:0], sign)
	if isFollowed := len(after) > 0 && (isLetter(after[0]) || isDigit(after[0])); script.IsOneTerm(text) && !isFollowed {
		p.scratch = append(p.scratch, text...)
	} else {
		p.scratch = append(append(append(p.scratch, '('), text...), ')')
	}
	wantSpace := p.wantSpace
	p.takeBack(m)
	p.wantSpace, p.betweenElements = false, false
	p.addText(p.scratch, p.top())
	p.wantSpace = wantSpace
}

// startsDenominator reports whether markup goes on as that of 1<sup>1</sup>/<sub>2</sub> does.
func startsDenominator(html []byte) bool {
	return slices.ContainsFunc([]string{"/<sub", "⁄", "&frasl;", "&#8260;"}, func(start string) bool { return hasPrefixFold(html, start) })
}
