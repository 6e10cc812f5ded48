package search

import (
	"iter"
	"math/bits"
)

// A pageSet has a bit for each page of a part.
type pageSet []uint64

func newPageSet(pages int) pageSet { return make(pageSet, (pages+63)/64) }

func everyPage(pages int) pageSet {
	s := newPageSet(pages)
	for i := range s {
		s[i] = 1<<min(pages-64*i, 64) - 1
	}
	return s
}

func (s pageSet) add(id int)      { s[id/64] |= 1 << (id % 64) }
func (s pageSet) remove(id int)   { s[id/64] &^= 1 << (id % 64) }
func (s pageSet) has(id int) bool { return s[id/64]&(1<<(id%64)) != 0 }

// addFrom adds the pages of within that are in other, or with negated those that are not.
func (s pageSet) addFrom(within, other pageSet, negated bool) {
	for i := range s {
		if negated {
			s[i] |= within[i] &^ other[i]
		} else {
			s[i] |= within[i] & other[i]
		}
	}
}

func (s pageSet) count() (n int) {
	for _, word := range s {
		n += bits.OnesCount64(word)
	}
	return n
}

// all yields the pages in order. The one in hand may be removed.
func (s pageSet) all() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, word := range s {
			for ; word != 0; word &= word - 1 {
				if !yield(64*i + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}
