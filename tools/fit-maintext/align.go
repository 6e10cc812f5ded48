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
		at += len(block)
	}
	credits := a.credits()
	for _, block := range blocks {
		sum := 0.0
		for _, credit := range credits[:len(block)] {
			sum += credit
		}
		shares = append(shares, sum/float64(max(1, len(block))))
		credits = credits[len(block):]
	}
	return shares
}

// credits gives 1 to each paired word. The wanted words that are left over, as where a
// label rewords a table, are shared among the other words that are spelled alike.
// They count double there, since one of two such words is enough to match.
func (a *alignment) credits() []float64 {
	wanted, offered := map[string]float64{}, map[string]float64{}
	for i, word := range a.want {
		if !a.used[i] {
			wanted[word]++
		}
	}
	for i, word := range a.words {
		if !a.found[i] {
			offered[word]++
		}
	}
	credits := slices.Repeat([]float64{1}, len(a.words))
	for i, word := range a.words {
		if !a.found[i] {
			credits[i] = min(1, 2*wanted[word]/offered[word])
		}
	}
	return credits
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
