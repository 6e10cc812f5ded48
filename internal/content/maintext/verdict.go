package maintext

import "github.com/warcmill/warcmill/internal/content/maintext/forest"

// A verdict is what the trees so far make of each block.
type verdict struct {
	// sums holds the log-odds that each is content, and scores the probability.
	sums   []int32
	scores []uint8
	// These sum length times score, as the survey's before and byPath do.
	scoredBefore, scoredByPath []int64
	// core is the element that best parts likely text from unlikely, and best the
	// block with the most likely text.
	core, best int32
	standings  []standing
	// withCore holds for each node the nearest element that also holds the core.
	withCore []int32
}

// A standing is a block's place among the likely ones.
type standing struct {
	nextLikely int32
	// sectionEnd is the next heading.
	sectionEnd int32
}

func (v *verdict) forget(blocks int) {
	v.sums, v.scores = resized(v.sums, blocks), resized(v.scores, blocks)
}

// load gives the table the rows' sums, and store takes them back.
func (s *survey) load(t *forest.Table) {
	for row, sums := 0, t.Sums(); row < len(sums); row++ {
		sums[row] = s.sums[s.rows[row]]
	}
}

func (s *survey) store(t *forest.Table) {
	for row, sum := range t.Sums() {
		i := s.rows[row]
		s.sums[i], s.scores[i] = sum, forest.Probability(sum)
	}
}

// leastHope is the score that a block needs for a second look.
const leastHope = 5

// dropHopeless leaves the rows that are worth the dearer signals.
func (s *survey) dropHopeless() {
	rows := s.rows[:0]
	for _, i := range s.rows {
		if s.scores[i] >= leastHope {
			rows = append(rows, i)
		} else {
			s.scores[i] = 0
		}
	}
	s.rows = rows
}

func (s *survey) sumScores() {
	s.scoredBefore, s.scoredByPath = resized(s.scoredBefore, len(s.before)), resized(s.scoredByPath, len(s.byPath))
	for i, score := range s.scores {
		scored := int64(s.blocks[i].length) * int64(score)
		s.scoredBefore[i+1] = s.scoredBefore[i] + scored
		s.scoredByPath[s.facts[i].path] += scored
	}
}

// scored sums length times score over some blocks, as far as they exist.
func (s *survey) scored(from, to int32) int64 {
	last := int32(len(s.blocks))
	return s.scoredBefore[min(max(to, 0), last)] - s.scoredBefore[min(max(from, 0), last)]
}

func (s *survey) scoreOf(from, to int32) uint8 {
	return meanScore(s.scored(from, to), s.run(from, to).length)
}

func meanScore(scored int64, length int32) uint8 { return uint8(scored / int64(max(1, length))) }

// shareOfLikely says how much of the page's likely text some blocks have.
func (s *survey) shareOfLikely(from, to int32) uint8 {
	return share(s.scored(from, to), s.scoredBefore[len(s.blocks)])
}

// review prepares the signals that are made of scores.
func (s *survey) review() {
	s.sumScores()
	s.findCore()
	s.standings = resized(s.standings, len(s.blocks))
	isLikely := func(i int32) bool { return s.scores[i] > forest.Max*2/3 }
	s.best = 0
	for i := range int32(len(s.blocks)) {
		if s.scored(i, i+1)*int64(s.scores[i]) > s.scored(s.best, s.best+1)*int64(s.scores[s.best]) {
			s.best = i
		}
	}
	next, heading := int32(len(s.blocks)), int32(len(s.blocks))
	for i := next - 1; i >= 0; i-- {
		s.standings[i].nextLikely, s.standings[i].sectionEnd = next, heading
		if isLikely(i) {
			next = i
		}
		if s.blocks[i].heading > 0 {
			heading = i
		}
	}
}

func (s *survey) findCore() {
	s.core = 0
	best := int64(0)
	for i := range int32(len(s.nodes)) {
		n := &s.nodes[i]
		gain := 5*(s.scoredBefore[n.end]-s.scoredBefore[n.first]) - 2*forest.Max*int64(s.within(i).length)
		if gain >= best {
			s.core, best = i, gain
		}
	}
	core := &s.nodes[s.core]
	s.withCore = resized(s.withCore, len(s.nodes))
	for i := int32(1); int(i) < len(s.nodes); i++ {
		n := &s.nodes[i]
		s.withCore[i] = s.withCore[n.parent]
		if n.first <= core.first && core.end <= n.end {
			s.withCore[i] = i
		}
	}
}

// smooth pulls each score a little towards those of the blocks styled alike and around it,
// so that lists and threads stay whole.
func (s *survey) smooth() {
	for _, i := range s.rows {
		s.scores[i] = forest.Probability(s.sums[i] * s.trust() / 16)
	}
	s.sumScores()
	for _, i := range s.rows {
		path, region := s.facts[i].path, &s.nodes[s.places[s.blocks[i].node].around[1]]
		alike, around := meanScore(s.scoredByPath[path], s.byPath[path].length), s.scoreOf(region.first, region.end)
		s.scores[i] = uint8((13*int(s.scores[i]) + 2*int(alike) + int(around)) / 16)
	}
}

// trust says in sixteenths how far the trees are believed. It is clear what an article
// is made of, and much less so for a shop's or a firm's page.
func (s *survey) trust() int32 {
	switch {
	case s.genres == anArticle || s.genres == anArticle|perhapsAnArticle:
		return 16
	case s.hasOneSubject():
		return 12
	}
	return 9
}

// lengthsByScore holds how much of a page's text has each score.
type lengthsByScore [forest.Max + 1]int64

func (lengths *lengthsByScore) add(blocks []block, scores []uint8) {
	for i, score := range scores {
		lengths[score] += int64(blocks[i].length)
	}
}

// threshold returns the least score of a block worth keeping: the one that
// gives the best balance of precision and recall if the scores are right. On
// a page where nothing is convincing, that keeps the best there is.
func (lengths *lengthsByScore) threshold() uint8 {
	var kept, scored, all int64
	for score, length := range lengths {
		all += length * int64(score)
	}
	least, best := forest.Max, 0.0
	for score := forest.Max; score > 0; score-- {
		kept, scored = kept+lengths[score], scored+lengths[score]*int64(score)
		if balance := float64(scored) / float64(1+forest.Max*kept+all); balance > best {
			least, best = score, balance
		}
	}
	return uint8(least)
}

// keep leaves each block with the highest score or none.
func (s *survey) keep(least uint8) {
	for i, score := range s.scores {
		s.scores[i] = flag(score >= least)
	}
}
