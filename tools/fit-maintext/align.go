package main

import "slices"

// An alignment pairs the words of a page with those of its main text.
type alignment struct {
	words, want []string
	// found and used mark what is paired, in words and in want.
	found, used []bool
	// places holds the positions of each word in want.
	places map[string][]int
}

// align returns the share of each block's words that is in want. Long runs are
// matched first and each wanted word once, so that a heading is not credited to
// the table of contents.
func align(blocks [][]string, want []string) (shares []float64) {
	a := newAlignment(slices.Concat(blocks...), want)
	for _, length := range []int{30, 10, 4} {
		for at := 0; at+length <= len(a.words); at++ {
			a.match(at, length)
		}
	}
	at := 0
	for _, block := range blocks {
		if len(block) > 1 {
			a.match(at, len(block))
		}
		hits := 0
		for _, found := range a.found[at : at+len(block)] {
			if found {
				hits++
			}
		}
		shares = append(shares, float64(hits)/float64(max(1, len(block))))
		at += len(block)
	}
	return shares
}

func newAlignment(words, want []string) *alignment {
	a := &alignment{words: words, want: want, places: map[string][]int{}}
	a.found = make([]bool, len(words))
	a.used = make([]bool, len(want))
	for i, word := range want {
		a.places[word] = append(a.places[word], i)
	}
	return a
}

// match pairs a run of words with the first equal run in want, if both are free.
func (a *alignment) match(at, length int) {
	if slices.Contains(a.found[at:at+length], true) {
		return
	}
	for _, from := range a.places[a.words[at]] {
		end := from + length
		if end <= len(a.want) && slices.Equal(a.words[at:at+length], a.want[from:end]) && !slices.Contains(a.used[from:end], true) {
			a.pair(at, from)
			return
		}
	}
}

// pair goes on for as long as the words agree and are free.
func (a *alignment) pair(at, from int) {
	for at < len(a.words) && from < len(a.want) && a.words[at] == a.want[from] && !a.found[at] && !a.used[from] {
		a.found[at] = true
		a.used[from] = true
		at++
		from++
	}
}
