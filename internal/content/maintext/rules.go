package maintext

import (
	"bytes"
	"slices"

	h "github.com/warcmill/warcmill/internal/content/htmlscan"
	"github.com/warcmill/warcmill/internal/content/maintext/forest"
)

// These rules hold whatever the trees say.

// excludeHidden spares a page that hides nearly all it has, until a script shows it.
func (s *survey) excludeHidden() {
	var shown, unshown int64
	for i := range s.blocks {
		if b := &s.blocks[i]; b.style&hidden != 0 {
			unshown += int64(b.prose())
		} else {
			shown += int64(b.prose())
		}
	}
	for i := range s.blocks {
		s.facts[i].isExcluded = s.blocks[i].style&hidden != 0 && unshown <= 4*shown+2*labelLength
	}
}

// isBoilerplate does not believe an element that holds most of the page, since
// that was left unclosed or is misnamed.
func (s *survey) isBoilerplate(n *node, p *place, part uint8) bool {
	isBeside := p.hints[inMain] == 0 && p.hints[inArticle] == 0
	isAboveThread := n.hints.has(inNotice) && s.messages > 1 && p.hints[inMessage] == 0 && p.hints[inPost] == 0
	if isAboveThread && isBeside && n.end-n.first < 8 {
		return true
	}
	if n.hints.has(inNav) || n.hints.has(inFooter) || n.hints.has(inConsent) && isBeside {
		return part < forest.Max/2 || part < wrapperWeight && !n.holds(s.headline)
	}
	return n.hints.has(inAside) && !n.hints.has(inNotes) && isBeside && part < forest.Max/2
}

// isCommentList reports whether an element holds the comments under an article. In a
// discussion, or with no prose before them, they are the content.
func (s *survey) isCommentList(n *node) bool {
	return n.hints.has(inCommentList) && s.genres&aDiscussion == 0 && s.run(s.headline, n.first).prose > labelLength && n.first > s.headline
}

// excludeByWording takes notices and advertisements for other pages out of the rows.
func (s *survey) excludeByWording() {
	for _, i := range s.rows {
		b, w, f := &s.blocks[i], &s.wordings[i], &s.facts[i]
		if b.length > maxNotice || b.code > 0 || i == s.headline {
			continue
		}
		// A page may be about the very thing.
		isNotice := w.cues&notices&^s.titleCues != 0
		isLinkList := func(i int32) bool { return s.run(i, i+1).linkedShare() > forest.Max*3/4 }
		switch {
		case isNotice:
			f.isExcluded = true
		case !w.opening.has(ofReadAlso):
		case b.linked > b.length/2 && (b.linked < b.length || s.hasColon(b)) && b.length-b.linked < labelLength:
			f.isExcluded = true
		case b.length < labelLength && b.linked == 0 && s.hasColon(b) && isLinkList(i+1):
			f.isExcluded, s.facts[i+1].isExcluded = true, true
		}
	}
}

// hasColon reports whether a block begins as "Read also:" does.
func (s *survey) hasColon(b *block) bool {
	return bytes.ContainsAny(s.text[b.from:min(b.to, b.from+2*labelLength)], ":：|»>")
}

// settle turns the trees' scores into those that are kept or dropped.
func (s *survey) settle() {
	s.smooth()
	s.evenOutRows()
	isArticle := s.hasOneSubject() && s.genres&aDiscussion == 0 && s.messages < 2
	if isArticle {
		s.excludeTeasers()
	}
	best := uint8(0)
	for i := range s.scores {
		if s.facts[i].isExcluded {
			s.scores[i] = 0
		}
		best = max(best, s.scores[i])
	}
	for i, score := range s.scores {
		switch {
		case s.facts[i].isExcluded:
		case best == 0:
			s.scores[i] = 1
		case s.isIngredient(int32(i)):
			s.scores[i] = best
		case isArticle && score < best/3: // Many doubtful blocks must not outweigh a short article.
			s.scores[i] = 0
		case s.genres&anArticle != 0 && s.isCaption(int32(i)) && score < best:
			s.scores[i] = 0
		}
	}
	s.keepAttached()
	if i := s.headline; int(i)+1 < len(s.scores) && s.blocks[i].kind == h.H1 && s.blocks[i].linked == 0 && !s.facts[i].isExcluded {
		s.scores[i] = max(s.scores[i], s.scores[i+1])
	}
}

// keepAttached lets code and footnotes go with the text before them. A label may stand between.
func (s *survey) keepAttached() {
	for i := 1; i < len(s.blocks); i++ {
		b := &s.blocks[i]
		if !s.facts[i].isExcluded && (b.style&preformatted != 0 || s.places[b.node].hints[inNotes] > 0) {
			s.scores[i] = slices.Max(s.scores[max(0, i-3) : i+1])
		}
	}
}

// isIngredient reports whether a block is in a recipe's list, which looks like a menu.
func (s *survey) isIngredient(i int32) bool {
	b := &s.blocks[i]
	p := &s.places[b.node]
	isBeside := p.hints[inSide]|p.hints[inMenu]|p.hints[inFilter]|p.hints[inRelated]|p.hints[inPopup]|p.hints[inControl] > forest.Max/2
	return p.hints[inIngredients] > 0 && !isBeside && i > s.headline && !s.facts[i].isRepeat && (b.heading > 0 || b.kind == h.Li || p.cell > 0)
}

// evenOutRows gives a row of data one score, so that it stays or goes as a whole.
func (s *survey) evenOutRows() {
	if !s.hinted.has(inTable) {
		return
	}
	s.sumScores()
	for i := int32(0); int(i) < len(s.blocks); {
		end, isRow := s.lineFrom(i)
		if isRow {
			score := s.scoreOf(i, end)
			if table := &s.nodes[s.places[s.blocks[i].node].table]; table.isHeaded {
				score = max(score, s.scoreOf(table.first, table.end))
			}
			for cell := i; cell < end; cell++ {
				s.scores[cell] = score
			}
		}
		i = end
	}
}

// keepComments keeps what readers have written, without the names, dates and forms around it.
func (s *survey) keepComments() {
	for i := range s.blocks {
		b, f := &s.blocks[i], &s.facts[i]
		p := &s.places[b.node]
		isComment := p.isComment || p.hints[inComments] > 0 && int32(i) > s.headline
		if !isComment || p.isBoilerplate || f.isRepeat || f.isExcluded && b.style&hidden != 0 || b.heading > 0 || 2*(b.linked+b.operable) > b.length {
			continue
		}
		if !s.isAroundComment(b.node) {
			s.scores[i] = forest.Max
		}
	}
}

// isAroundComment looks at the few nearest elements, since a whole comment may be
// named after its author.
func (s *survey) isAroundComment(number int32) bool {
	const around hintSet = 1<<inByline | 1<<inAuthor | 1<<inControl | 1<<inHeader | 1<<inTop | 1<<inBottom | 1<<inSocial | 1<<inSignup
	if p := &s.places[number]; max(p.hints[inForm], p.hints[inSide]) > forest.Max*3/4 {
		return true
	}
	for range 3 {
		n := &s.nodes[number]
		if n.hints&around != 0 && s.within(number).prose < 2*labelLength && n.tag != h.Li && n.tag != h.Article {
			return true
		}
		number = n.parent
	}
	return false
}

// isCaption reports whether a block stands under a picture.
func (s *survey) isCaption(i int32) bool {
	b := &s.blocks[i]
	p := &s.places[b.node]
	return p.hints[inCaption] > forest.Max*3/4 && b.code == 0 && p.table == 0
}

// excludeTeasers takes out the series of linked headlines with a few lines each, where
// they follow an element that holds the headline and likely prose.
func (s *survey) excludeTeasers() {
	const mostBlocks, mostLength = 6, 400
	story := &s.nodes[s.story]
	if s.story == 0 || s.genres&aListing != 0 || s.proseOf(s.opening) <= labelLength {
		return
	}
	if s.opening > s.headline+1 && s.scores[s.opening] < forest.Max/2 {
		return
	}
	for i := story.end; int(i) < len(s.blocks); i++ {
		b := &s.blocks[i]
		number := s.places[b.node].item
		item := &s.nodes[number]
		isTitle := b.heading > 0 && b.linked == b.length && b.linkedWithin == 0 && b.length > labelLength/2
		if !isTitle || number == 0 || item.first < story.end || item.end-item.first > mostBlocks || s.within(number).length > mostLength {
			continue
		}
		for teaser := item.first; teaser < item.end; teaser++ {
			s.facts[teaser].isExcluded = true
		}
	}
}
