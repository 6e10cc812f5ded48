package maintext

import (
	h "github.com/warcmill/warcmill/internal/content/htmlscan"
	"github.com/warcmill/warcmill/internal/content/maintext/forest"
)

// settle pulls each opinion towards that of the blocks styled alike, so that
// lists and threads stay whole. Then it applies the rules that always hold.
func (s *survey) settle(opinions []uint8) {
	s.sumLiked(opinions)
	for i, own := range opinions {
		p := &s.places[s.blocks[i].node]
		path, region := s.facts[i].path, &s.nodes[p.around[1]]
		alike, around := meanOpinion(s.likedByPath[path], s.byPath[path].length), s.opinionOf(region.first, region.end)
		if opinions[i] = uint8((5*int(own) + 2*int(alike) + int(around)) / 8); p.furniture {
			opinions[i] = 0
		}
	}
	if i := s.headline; int(i)+1 < len(opinions) && s.blocks[i].kind == h.H1 && s.blocks[i].linked == 0 {
		opinions[i] = max(opinions[i], opinions[i+1])
	}
	s.sumLiked(opinions)
}

func (s *survey) sumLiked(opinions []uint8) {
	s.likedBefore, s.likedByPath = resized(s.likedBefore, len(s.before)), resized(s.likedByPath, len(s.byPath))
	for i, opinion := range opinions {
		liked := int64(s.blocks[i].length) * int64(opinion)
		s.likedBefore[i+1] = s.likedBefore[i] + liked
		s.likedByPath[s.facts[i].path] += liked
	}
}

func (s *survey) opinionOf(from, to int32) uint8 {
	return meanOpinion(s.likedBefore[to]-s.likedBefore[from], s.before[to].length-s.before[from].length)
}

func meanOpinion(liked int64, length int32) uint8 { return uint8(liked / int64(max(1, length))) }

// threshold returns the least opinion of a block worth keeping: the one that
// gives the best balance of precision and recall if the opinions are right. On
// a page where nothing is convincing, that keeps the best there is.
func (s *survey) threshold(opinions []uint8) uint8 {
	var lengths [forest.Max + 1]int64
	for i, opinion := range opinions {
		lengths[opinion] += int64(s.blocks[i].length)
	}
	var kept, liked int64
	least, best := forest.Max, 0.0
	for opinion := forest.Max; opinion > 0; opinion-- {
		kept, liked = kept+lengths[opinion], liked+lengths[opinion]*int64(opinion)
		if balance := float64(liked) / float64(1+forest.Max*kept+s.likedBefore[len(opinions)]); balance > best {
			least, best = opinion, balance
		}
	}
	return uint8(least)
}

// render appends the blocks that are liked enough. A row of data stays or goes
// as a whole.
func (s *survey) render(dst []byte, least uint8) []byte {
	start := len(dst)
	for i := int32(0); int(i) < len(s.blocks); {
		end, isRow := s.lineFrom(i)
		if s.opinionOf(i, end) >= least {
			if len(dst) > start {
				dst = append(dst, '\n')
			}
			if b := &s.blocks[i]; isRow {
				dst = s.appendRow(dst, s.blocks[i:end])
			} else {
				dst = append(dst, s.text[b.from:b.to]...)
			}
		}
		i = end
	}
	return dst
}

// A row with more than this in a cell lays out the page, and holds no data.
const (
	maxCellBlocks = 3
	maxCellLength = 400
)

// lineFrom returns where the line ends that starts with block i.
func (s *survey) lineFrom(i int32) (end int32, isRow bool) {
	number := s.places[s.blocks[i].node].row
	row := &s.nodes[number]
	if number == 0 || row.first != i || row.column < 2 {
		return i + 1, false
	}
	for _, b := range s.blocks[row.first:row.end] {
		p := &s.places[b.node]
		if cell := s.within(p.cell); p.row != number || p.cell < number || cell.blocks > maxCellBlocks || cell.length > maxCellLength {
			return i + 1, false
		}
	}
	return row.end, true
}

func (s *survey) appendRow(dst []byte, blocks []block) []byte {
	column := int32(0)
	for i, b := range blocks {
		cell := &s.nodes[s.places[b.node].cell]
		if i > 0 && cell.column <= column {
			dst = append(dst, ' ')
		}
		for ; column < cell.column; column++ {
			dst = append(dst, '\t')
		}
		for _, c := range s.text[b.from:b.to] {
			if c == '\n' || c == '\t' {
				c = ' '
			}
			dst = append(dst, c)
		}
	}
	return dst
}
