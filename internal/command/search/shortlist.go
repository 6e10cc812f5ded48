package search

import (
	"cmp"
	"slices"
)

// A shortlist keeps the best of pages that come in the order of their numbers.
type shortlist struct {
	size  int
	pages []scored
	// bar is the score to beat, once isFull.
	bar    float64
	isFull bool
}

func (s *shortlist) offer(page scored) {
	if s.isFull && page.score <= s.bar {
		return
	}
	s.pages = append(s.pages, page)
	if len(s.pages) == 2*s.size {
		s.trim()
	}
}

// trim also sorts.
func (s *shortlist) trim() {
	slices.SortFunc(s.pages, func(a, b scored) int { return cmp.Or(cmp.Compare(b.score, a.score), a.id-b.id) })
	s.pages = s.pages[:s.size]
	s.bar = s.pages[s.size-1].score
	s.isFull = true
}
