package maintext

import (
	h "github.com/warcmill/warcmill/internal/content/htmlscan"
	"github.com/warcmill/warcmill/internal/content/maintext/forest"
)

// A node or a block takes some 200 bytes, and a page can have one for every two
// of its own. So a page that is both long and dense is scored in parts, each
// within the elements that are open around it. One threshold holds for them all.
const (
	leastRoom    = 1 << 16
	bytesPerRoom = 64
)

func roomFor(html []byte) int { return max(leastRoom, len(html)/bytesPerRoom) }

// canEndPart is true between blocks. It waits a while for the end of a table's row.
func (p *parser) canEndPart() bool {
	if p.pending.length > 0 {
		return false
	}
	row := p.innermost[h.Tr]
	inRow := row > 0 && p.nodes[p.stack[row].node].number > 0
	return !inRow || len(p.nodes)+len(p.blocks) >= p.room+p.room/16
}

// endPart makes the document whole, with its open elements ending where it does.
func (p *parser) endPart() {
	for _, f := range p.stack {
		p.nodes[f.node].end = int32(len(p.blocks))
	}
}

// startPart empties the document of all but its open elements.
func (p *parser) startPart() {
	for depth := range p.stack {
		f := &p.stack[depth]
		n := p.nodes[f.node]
		n.parent, n.first, n.end = int32(max(depth-1, 0)), 0, 0
		n.children, n.repeats, n.images, n.inputs = 0, 0, 0, 0
		if n.tag == h.Tr || n.tag == h.Table {
			n.number = 0 // Each part would else be padded to the columns of those before.
		}
		p.nodes[depth] = n
		f.node, f.textAt, f.link, f.language = int32(depth), 0, 0, 0
	}
	p.nodes, p.blocks, p.text = p.nodes[:len(p.stack)], p.blocks[:0], p.text[:0]
	typesetsTeX := p.typesetsTeX
	p.markup = p.markup.emptied()
	p.typesetsTeX, p.formulaEnd = typesetsTeX, -1
	p.marks, p.homeless = p.marks[:0], p.homeless[:0]
}

// writeParts writes a page whose first part has been parsed. It reads the page twice,
// since the threshold depends on all of it.
func (e *Extractor) writeParts(m *model, html []byte, o *Options) {
	var lengths lengthsByScore
	if !o.All {
		e.eachPart(m, o, func() { lengths.add(e.parser.blocks, e.judgment.scores) })
		e.parser.start(m.words, html, roomFor(html), o)
		e.parser.parse()
	}
	e.eachPart(m, o, func() { e.write(lengths.threshold(), o) })
}

// eachPart judges the part that has been parsed, and each after it.
func (e *Extractor) eachPart(m *model, o *Options, use func()) {
	for more := true; ; more = e.parser.parse() {
		e.judge(m, o)
		e.judgment.discountLinks()
		use()
		if !more {
			return
		}
		e.parser.startPart()
	}
}

// discountLinks halves the scores of a part that is all links. Seen alone it looks
// like a page of links, but it may be a long menu beside the content.
func (s *survey) discountLinks() {
	kept := 2*forest.Max - int(s.page.linkedShare())
	for i, score := range s.scores {
		s.scores[i] = uint8(int(score) * kept / (2 * forest.Max))
	}
}
