package maintext

import "github.com/warcmill/warcmill/internal/content/maintext/forest"

// verdictSignals tell the second trees what the first make of a block's surroundings.
func verdictSignals() []signal {
	all := []signal{
		ofBlock("score", func(s *survey, _ *block, i int32) uint8 { return s.scores[i] }),
		ofBlock("alike.score", func(s *survey, b *block, i int32) uint8 {
			path := s.facts[i].path
			others := s.byPath[path].length - b.length
			if others == 0 {
				return s.scores[i]
			}
			return meanScore(s.scoredByPath[path]-s.scored(i, i+1), others)
		}),
		ofBlock("alike.likely", func(s *survey, _ *block, i int32) uint8 {
			return share(s.scoredByPath[s.facts[i].path], s.scoredBefore[len(s.blocks)])
		}),
		ofBlock("likely-after", func(s *survey, _ *block, i int32) uint8 { return fine(s, i+1, int32(len(s.blocks))) }),
		ofBlock("until-likely", func(s *survey, _ *block, i int32) uint8 { return scale(s.standings[i].nextLikely - i) }),
		ofBlock("section.score", func(s *survey, _ *block, i int32) uint8 {
			return s.scoreOf(s.facts[i].heading+1, s.standings[i].sectionEnd)
		}),
		ofBlock("heading.score", func(s *survey, _ *block, i int32) uint8 { return s.scores[max(0, s.facts[i].heading)] }),
		ofBlock("score-from-headline", func(s *survey, _ *block, i int32) uint8 {
			return s.scoreOf(min(i, s.headline), max(i, s.headline)+1)
		}),
		ofBlock("from-core", func(s *survey, _ *block, i int32) uint8 { return offsetFrom(&s.nodes[s.core], i) }),
		ofBlock("below-core", func(s *survey, b *block, _ int32) uint8 {
			return scale(s.places[b.node].depth - s.places[s.withCore[b.node]].depth)
		}),
		region{"with-core", func(s *survey, b *block) int32 { return s.withCore[b.node] }}.signal(judge, "score"),
		ofPage("likely", func(s *survey) uint8 { return scale(int32(s.scoredBefore[len(s.blocks)] / forest.Max / 64)) }),
		ofPage("best-score", func(s *survey) uint8 { return s.scoreOf(s.best, s.best+1) }),
		ofPage("core-likely", func(s *survey) uint8 { return s.shareOfLikely(s.nodes[s.core].first, s.nodes[s.core].end) }),
		ofPage("core-score", func(s *survey) uint8 { return s.scoreOf(s.nodes[s.core].first, s.nodes[s.core].end) }),
	}
	for _, w := range []window{previous, next, after} {
		all = append(all, ofBlock(w.name+".score", func(s *survey, _ *block, i int32) uint8 { return s.scoreOf(i+w.from, i+w.to) }))
	}
	for _, r := range []region{around(0), around(2), series} {
		all = append(all, r.signal(judge, "score", "likely"))
	}
	return all
}

func judge(s *survey, number int32) regionValues {
	n := &s.nodes[number]
	return regionValues{s.scoreOf(n.first, n.end), s.shareOfLikely(n.first, n.end)}
}

// fine is shareOfLikely with more steps near 0, where the content begins or ends.
func fine(s *survey, from, to int32) uint8 {
	return scale(int32(1024 * s.scored(from, to) / max(1, s.scoredBefore[len(s.blocks)])))
}
