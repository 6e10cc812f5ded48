package maintext

import (
	"bytes"
	"hash/maphash"
	"slices"

	h "github.com/warcmill/warcmill/internal/content/htmlscan"
	"github.com/warcmill/warcmill/internal/content/maintext/forest"
)

// A survey holds what signals are computed from: sums over blocks, and each
// block's place among the others.
type survey struct {
	*document
	// rows numbers the blocks that the next trees judge.
	rows []int32
	// before[i] sums the blocks before block i, so any run costs a subtraction.
	before []totals
	page   totals
	places []place
	facts  []facts
	// hinted holds the hints that some element has, and messages counts posts.
	hinted   hintSet
	messages int32
	// headline is the block most like the title, and lead the first with what the page
	// declares of its text, or -1.
	headline, lead int32
	// body is the element that has the most prose close below it.
	body int32
	// opening is the block that the text under the headline most likely begins with. The
	// story is the least element that holds both, and article the nearest <article> around that.
	opening, story, article int32
	texts, paths            grouping
	byPath                  []totals

	wordings  []wording
	words     []word
	topic     hashSet
	titleCues cueSet

	verdict
}

// totals has no more fields than the compiler keeps in registers.
type totals struct {
	blocks, length, linked int32
	// prose is the length of text that is long and not linked.
	prose int32
}

func (t totals) plus(o totals) totals {
	return totals{t.blocks + o.blocks, t.length + o.length, t.linked + o.linked, t.prose + o.prose}
}

func (t totals) minus(o totals) totals {
	return totals{t.blocks - o.blocks, t.length - o.length, t.linked - o.linked, t.prose - o.prose}
}

// facts are a block's relations to other blocks.
type facts struct {
	text, path           int32 // its groups
	heading              int32 // the last one up to here
	lastProse, nextProse int32
	// linkedHeadings counts those up to here, as teasers have them.
	linkedHeadings int32
	inTitle        uint8
	// isRepeat says that an earlier block has the same text.
	isRepeat, isDescribed bool
	// isExcluded says that a rule keeps it out, whatever the trees say.
	isExcluded bool
}

// A block's first letters are no evidence of prose: labels are that long.
const labelLength = 30

func (s *survey) take(d *document) {
	s.document = d
	s.before, s.facts = resized(s.before, len(d.blocks)+1), resized(s.facts, len(d.blocks))
	s.places = resized(s.places, len(d.nodes))
	s.excludeHidden()
	s.sum()
	s.findLead()
	s.relateBlocks()
	s.findBody()
	s.placeNodes()
	s.rows = s.rows[:0]
	for i := range s.blocks {
		f, p := &s.facts[i], &s.places[s.blocks[i].node]
		f.isExcluded = f.isExcluded || p.isBoilerplate || p.isComment
		isMenuItem := s.blocks[i].linked == s.blocks[i].length && p.hints[inMenu] > forest.Max*7/8
		if !f.isExcluded && !isMenuItem {
			s.rows = append(s.rows, int32(i))
		}
	}
	s.forget(len(d.blocks))
}

// resized returns n zero values, in the memory of list if they fit.
func resized[T any](list []T, n int) []T {
	list = slices.Grow(list[:0], n)[:n]
	clear(list)
	return list
}

func (b *block) prose() int32 { return max(0, b.length-2*b.linked-b.operable-labelLength) }

func (s *survey) proseOf(i int32) int32 { return s.before[i+1].prose - s.before[i].prose }

func (s *survey) sum() {
	s.texts.reset(len(s.blocks))
	s.paths.reset(len(s.blocks))
	s.byPath = s.byPath[:0]
	for i := range s.blocks {
		b, f := &s.blocks[i], &s.facts[i]
		t := totals{blocks: 1, length: b.length, linked: b.linked}
		// A hidden copy must not make the visible text a repeat.
		f.text = s.texts.add(maphash.Bytes(seed, s.textOf(b)) + uint64(count(f.isExcluded)))
		f.isRepeat = s.texts.sizes[f.text] > 1
		if !f.isRepeat && !f.isExcluded {
			t.prose = b.prose()
		}
		f.path = s.paths.add(s.nodes[b.node].path)
		if int(f.path) == len(s.byPath) {
			s.byPath = append(s.byPath, totals{})
		}
		s.before[i+1] = s.before[i].plus(t)
		s.byPath[f.path] = s.byPath[f.path].plus(t)
	}
	s.page = s.before[len(s.blocks)]
}

// run sums the blocks from one number up to another, as far as they exist.
func (s *survey) run(from, to int32) totals {
	last := int32(len(s.blocks))
	return s.before[min(max(to, 0), last)].minus(s.before[min(max(from, 0), last)])
}

func (s *survey) within(n int32) totals {
	return s.before[s.nodes[n].end].minus(s.before[s.nodes[n].first])
}

// findLead tries two pieces of each statement, since quotes and dashes may differ.
func (s *survey) findLead() {
	const pieceLength = 30
	s.lead = -1
	var last []byte
	for _, statement := range s.statements[description:] {
		if len(statement) < pieceLength || bytes.Equal(statement[:pieceLength], last) {
			continue
		}
		last = statement[:pieceLength]
		if isFound := s.findDescribed(last); !isFound && len(statement) >= 2*pieceLength {
			s.findDescribed(statement[pieceLength : 2*pieceLength])
		}
	}
}

func (s *survey) findDescribed(piece []byte) (isFound bool) {
	const mostFinds = 3
	from := 0
	for range mostFinds {
		at := bytes.Index(s.text[from:], piece)
		if at < 0 {
			break
		}
		s.noteDescribed(from + at)
		from += at + len(piece)
	}
	return from > 0
}

func (s *survey) noteDescribed(at int) {
	i, _ := slices.BinarySearchFunc(s.blocks, at, func(b block, at int) int { return b.to - 1 - at })
	if i == len(s.blocks) || s.facts[i].isExcluded {
		return
	}
	s.facts[i].isDescribed = true
	b := &s.blocks[i]
	if b.linked < b.length/2 && s.shareOfTitle(s.textOf(b)) == 0 && (s.lead < 0 || s.proseOf(int32(i)) > 2*s.proseOf(s.lead)) {
		s.lead = int32(i)
	}
}

func (s *survey) relateBlocks() {
	nextProse := int32(len(s.blocks))
	for i := nextProse - 1; i >= 0; i-- {
		s.facts[i].nextProse = nextProse
		if s.proseOf(i) > 2*labelLength {
			nextProse = i
		}
	}
	heading, lastProse, linkedHeadings, best := int32(-1), int32(-1), int32(0), int32(0)
	s.headline = 0
	for i := range int32(len(s.blocks)) {
		b, f := &s.blocks[i], &s.facts[i]
		f.inTitle = s.shareOfTitle(s.textOf(b))
		if b.heading > 0 {
			heading, linkedHeadings = i, linkedHeadings+count(b.linked > b.length/2)
		}
		f.heading, f.lastProse, f.linkedHeadings = heading, lastProse, linkedHeadings
		if s.proseOf(i) > 2*labelLength {
			lastProse = i
		}
		if f.inTitle == 0 && b.heading == 0 || f.isExcluded {
			continue
		}
		likeness := int32(f.inTitle)/2 + 40*count(b.kind == h.H1) + 15*count(b.heading > 0) - 20*count(b.linked > 0) +
			min(b.length, 40)/2 + 15*count(f.nextProse-i < 12)
		if likeness > best {
			s.headline, best = i, likeness
		}
	}
	switch {
	case s.lead > s.headline || len(s.blocks) == 0:
		s.opening = s.lead
	case s.run(s.headline+1, s.headline+2).prose > labelLength:
		s.opening = s.headline + 1
	default:
		s.opening = s.facts[s.headline].nextProse
	}
}

// shareOfTitle says how much of either title a text is, or the other way round.
func (s *survey) shareOfTitle(text []byte) (most uint8) {
	if len(text) < 4 || len(text) > maxStatement {
		return 0
	}
	for _, statement := range s.statements[:description] {
		switch {
		case len(text) <= len(statement) && 8*len(text) > len(statement) && bytes.Contains(statement, text):
			most = max(most, share(len(text), len(statement)))
		case len(text) > len(statement) && len(text) < 2*len(statement) && bytes.Contains(text, statement):
			most = max(most, share(len(statement), len(text)))
		}
	}
	return most
}

// findBody passes each block's prose up the tree, halving it at every element
// where it meets other blocks.
func (s *survey) findBody() {
	for i := range int32(len(s.blocks)) {
		s.places[s.blocks[i].node].proseBelow += s.proseOf(i)
	}
	s.body = 0
	best := int32(0)
	for i := int32(len(s.nodes)) - 1; i > 0; i-- {
		n, prose := &s.nodes[i], s.places[i].proseBelow
		if n.end-n.first > 1 && n.children != 1 {
			if prose > best {
				s.body, best = i, prose
			}
			prose /= 2
		}
		s.places[n.parent].proseBelow += prose
	}
	if s.places[0].proseBelow > best {
		s.body = 0
	}
}

// weight says how much of the page's text t is, with prose counting most.
func (s *survey) weight(t totals) uint8 {
	return share(8*int64(t.prose)+int64(t.length), 8*int64(s.page.prose)+int64(s.page.length))
}
