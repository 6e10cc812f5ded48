package maintext

import "github.com/warcmill/warcmill/internal/content/maintext/forest"

// wording is what the first words of a block say.
type wording struct {
	cues, opening cueSet
	// weight is the lexicon's, as a signal.
	weight uint8
	// topical is the share of its longer words that a statement has.
	topical uint8
	// sectionCues are those that the last heading opens with.
	sectionCues cueSet
	// afterMore and afterComments number the last such heading since the headline, or are -1.
	afterMore, afterComments int32
}

const (
	// wordedBytes is how much of a short block is read as words. Of a long one, half is enough.
	wordedBytes = 200
	// A longer block is no notice, and no label, whatever it says.
	maxNotice, maxLabel = 260, 50
)

// readWords fills in the wording of the rows, and of the labels between them.
func (s *survey) readWords(book phrasebook) {
	s.wordings = resized(s.wordings, len(s.blocks))
	s.readStatements(book)
	rows, afterMore, afterComments := s.rows, int32(-1), int32(-1)
	var section cueSet
	for i := range int32(len(s.blocks)) {
		b, w := &s.blocks[i], &s.wordings[i]
		isRow := len(rows) > 0 && rows[0] == i
		if isRow {
			rows = rows[1:]
		}
		isLabel := b.length <= maxLabel && b.linked == 0 && !s.facts[i].isExcluded && i > s.headline
		if isRow || isLabel {
			s.readBlock(book, b, w)
		}
		heads := b.heading > 0 || isLabel && b.stops == 0
		if b.heading > 0 {
			section = w.opening
		}
		if heads && isLabel && w.opening.has(ofMore) {
			afterMore = i
		}
		if heads && isLabel && w.cues.has(ofComments) && s.before[i].prose > s.before[s.headline].prose {
			afterComments = i
		}
		w.sectionCues, w.afterMore, w.afterComments = section, afterMore, afterComments
	}
}

func (s *survey) readStatements(book phrasebook) {
	s.topic = hashSet{}
	for kind, text := range s.statements {
		s.words = appendWords(s.words[:0], text)
		for _, w := range s.words {
			s.topic.add(w.hash)
		}
		if kind == title {
			s.titleCues = book.read(s.words).cues
		}
	}
}

func (s *survey) wordedText(b *block) []byte {
	if b.length > maxNotice {
		return s.text[b.from:min(b.to, b.from+wordedBytes/2)]
	}
	return s.text[b.from:min(b.to, b.from+wordedBytes)]
}

func (s *survey) readBlock(book phrasebook, b *block, w *wording) {
	text := s.wordedText(b)
	s.words = appendWords(s.words[:0], text)
	r := book.read(s.words)
	var long, topical int32
	for _, word := range s.words {
		if isIdeograph := text[word.from] >= 0xE4; isIdeograph || word.to-word.from > 4 {
			long, topical = long+1, topical+count(s.topic.has(word.hash))
		}
	}
	w.cues, w.opening = r.cues, r.opening
	w.topical = share(topical, long+1)
	w.weight = centered(r.weight * WordDamping / int32(len(s.words)+WordDamping))
}

// WordDamping is the number of words at which their weights count half.
const WordDamping = 8

// centered puts a weight on the scale of signals.
func centered(weight int32) uint8 { return uint8(min(max(forest.Max/2+weight, 0), forest.Max)) }
