package maintext

import (
	"math/bits"

	h "github.com/warcmill/warcmill/internal/content/htmlscan"
	"github.com/warcmill/warcmill/internal/content/maintext/forest"
)

// A place is what a node inherits from those above it. Elements are named by number,
// and are the nearest of their kind.
type place struct {
	// hints says how strongly each of those in hinted holds.
	hinted hintSet
	hints  [hintCount]uint8
	// isBoilerplate is set where the page itself says that there is no content, and
	// isComment where it says that readers have written.
	isBoilerplate, isComment bool
	// nesting counts the list items and quotes, and container is the nearest.
	nesting   uint8
	container int32
	// around holds the elements with at least regionBlocks blocks.
	around [len(regionBlocks)]int32
	// item is an element of several blocks that is one in a series.
	item             int32
	table, row, cell int32
	// These elements also hold the headline, the lead and the body.
	withHeadline, withLead, withBody int32
	depth                            int32
	proseBelow                       int32
	names                            nameWeights
}

// nameWeights gathers those of the elements that are not around the whole page.
type nameWeights struct{ sum, least, most int16 }

var regionBlocks = [...]int32{2, 5, 14, 40}

const (
	// Lists and quotes are indented no deeper, since every line repeats the indentation.
	maxNesting = 8
	// An element with more of the page's weight is a wrapper, whose name says little.
	wrapperWeight = forest.Max * 15 / 16
)

func (s *survey) placeNodes() {
	s.hinted, s.messages, s.story, s.article = 0, 0, 0, 0
	for i := range s.nodes {
		s.hinted |= s.nodes[i].hints
		s.messages += count(s.nodes[i].hints.has(inMessage))
	}
	body := &s.nodes[s.body]
	for i := int32(1); int(i) < len(s.nodes); i++ {
		n, p := &s.nodes[i], &s.places[i]
		parent := &s.nodes[n.parent]
		*p = s.places[n.parent]
		holdsStory := n.holds(s.headline) && n.holds(s.opening)
		if holdsStory {
			s.story = i
		}
		if holdsStory && n.hints.has(inArticle) {
			s.article = i
		}
		if n.hints != 0 {
			s.placeHints(n, p, s.weight(s.within(i)), holdsStory)
		}
		p.placeInLayout(n, i)
		for level, least := range regionBlocks {
			if n.end-n.first >= least {
				p.around[level] = i
			}
		}
		if n.end-n.first > 1 && parent.repeats >= 2 && 2*parent.repeats >= parent.children {
			p.item = i
		}
		if n.holds(s.headline) {
			p.withHeadline = i
		}
		if n.holds(s.lead) {
			p.withLead = i
		}
		if n.first <= body.first && body.end <= n.end {
			p.withBody = i
		}
		p.depth += count(n.end-n.first < parent.end-parent.first)
	}
}

func (s *survey) placeHints(n *node, p *place, part uint8, holdsStory bool) {
	p.isBoilerplate = p.isBoilerplate || s.isBoilerplate(n, p, part)
	if holdsStory { // However short that is, the element wraps the content.
		part = max(part, wrapperWeight)
	}
	p.isComment = p.isComment || s.isCommentList(n)
	p.hinted |= n.hints &^ parserHints
	for hints := n.hints &^ parserHints; hints != 0; hints &= hints - 1 {
		if x := hint(bits.TrailingZeros64(uint64(hints))); x < inNav {
			p.hints[x] = max(1, part)
		} else {
			p.hints[x] = max(1, forest.Max-part)
		}
	}
}

func (p *place) placeInLayout(n *node, number int32) {
	switch n.tag {
	case h.Table:
		p.table = number
	case h.Tr:
		p.row = number
	case h.Td, h.Th:
		p.cell = number
	case h.Li, h.Blockquote:
		if p.nesting < maxNesting {
			p.nesting, p.container = p.nesting+1, number
		}
	}
}

// weighNames passes the lexicon's weights down the tree.
func (s *survey) weighNames() {
	for i := int32(1); int(i) < len(s.nodes); i++ {
		n := &s.nodes[i]
		w := s.places[n.parent].names
		if n.nameWeight != 0 && !s.isWrapper(i) {
			w = nameWeights{w.sum + n.nameWeight, min(w.least, n.nameWeight), max(w.most, n.nameWeight)}
		}
		s.places[i].names = w
	}
}

func (s *survey) isWrapper(number int32) bool {
	n := &s.nodes[number]
	return n.holds(s.headline) && n.holds(s.opening) || s.weight(s.within(number)) >= wrapperWeight
}
