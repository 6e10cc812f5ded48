package maintext

import (
	"slices"
	"github.com/warcmill/warcmill/internal/content/maintext/forest"
)

func (s *Sample) Why(i int) string {
	j := &s.judgment
	p := &j.places[j.blocks[i].node]
	switch {
	case j.scores[i] > 0:
		return "kept"
	case p.isBoilerplate:
		return "boiler"
	case p.isComment:
		return "comment"
	case j.facts[i].isExcluded && j.blocks[i].style&hidden != 0:
		return "hidden"
	case j.facts[i].isExcluded:
		return "wording"
	case !slices.Contains(j.rows, int32(i)):
		return "sifted"
	}
	return "trees"
}

func (s *Sample) Alt(f func(score uint8, sum int32) uint8) {}

var Temp, Temp1, Smooth int32 = 12, 8, 1

func (s *Sample) One() bool { return s.document.hasOneSubject() }

func (s *survey) smooth() {
	clear(s.scores)
	temp := Temp
	if s.hasOneSubject() {
		temp = Temp1
	}
	for _, i := range s.rows {
		s.scores[i] = forest.Probability(s.sums[i] * 8 / temp)
	}
	s.sumScores()
	for _, i := range s.rows {
		p := &s.places[s.blocks[i].node]
		path, region := s.facts[i].path, &s.nodes[p.around[1]]
		alike, around := meanScore(s.scoredByPath[path], s.byPath[path].length), s.scoreOf(region.first, region.end)
		s.scores[i] = uint8(((16-3*Smooth)*int32(s.scores[i]) + 2*Smooth*int32(alike) + Smooth*int32(around)) / 16)
	}
}
