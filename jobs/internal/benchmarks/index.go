// Package benchmarks finds the texts of evaluation sets in documents.
package benchmarks

import (
	"slices"

	"github.com/warcmill/warcmill/jobs/internal/shingle"
)

const (
	// RunWords neighbouring words of a text give it away.
	RunWords = 13
	// LeastWords is the length below which a text is too common to look for. Between the two, it must be there whole.
	LeastWords = 8

	runWeight   = RunWords * shingle.WordWeight
	leastWeight = LeastWords * shingle.WordWeight
)

// An Index is safe for concurrent use.
type Index struct {
	// hashes are those of all runs and of all short texts, sorted.
	hashes []uint64
	// lengths has, for the hash of the first LeastWords of short texts, a bit for the
	// number of words in each.
	lengths map[uint64]uint64
	// present has a bit for each of both kinds of hash, and spares most searches.
	present []uint64

	// Unused counts the entries of the file in which no text is long enough.
	Unused int
}

// add reports whether the text is long enough to be looked for.
func (x *Index) add(words *shingle.Words) bool {
	isLong := false
	for w := (window{words: words, least: runWeight}); w.next(); {
		x.hashes = append(x.hashes, w.hash())
		isLong = true
	}
	start := window{words: words, least: leastWeight}
	if isLong || !start.next() {
		return isLong
	}
	x.lengths[start.hash()] |= 1 << words.Len()
	x.hashes = append(x.hashes, words.Hash(0, words.Len()))
	return true
}

func (x *Index) seal() {
	const hashesPerWord = 4
	slices.Sort(x.hashes)
	x.hashes = slices.Clip(slices.Compact(x.hashes))
	size := 1
	for size*hashesPerWord < len(x.hashes)+len(x.lengths) {
		size *= 2
	}
	x.present = make([]uint64, size)
	for _, hash := range x.hashes {
		*x.wordOf(hash) |= bitOf(hash)
	}
	for hash := range x.lengths {
		*x.wordOf(hash) |= bitOf(hash)
	}
}

func (x *Index) wordOf(hash uint64) *uint64 { return &x.present[hash&uint64(len(x.present)-1)] }
func bitOf(hash uint64) uint64              { return 1 << (hash >> 58) }
func (x *Index) mayHave(hash uint64) bool   { return *x.wordOf(hash)&bitOf(hash) != 0 }

func (x *Index) has(hash uint64) bool {
	if !x.mayHave(hash) {
		return false
	}
	_, found := slices.BinarySearch(x.hashes, hash)
	return found
}

// IsIn reports whether text holds one of the index's. Words is scratch memory.
func (x *Index) IsIn(text []byte, words *shingle.Words) bool {
	words.Split(text)
	for w := (window{words: words, least: runWeight}); w.next(); {
		if x.has(w.hash()) {
			return true
		}
	}
	for w := (window{words: words, least: leastWeight}); len(x.lengths) > 0 && w.next(); {
		if x.mayHave(w.hash()) && x.hasShortText(words, w.from, x.lengths[w.hash()]) {
			return true
		}
	}
	return false
}

func (x *Index) hasShortText(words *shingle.Words, from int, lengths uint64) bool {
	for n := 1; lengths>>n != 0 && from+n <= words.Len(); n++ {
		if lengths>>n&1 != 0 && x.has(words.Hash(from, from+n)) {
			return true
		}
	}
	return false
}

// A window is the shortest run of words, from each word on, that has the least weight.
type window struct {
	words            *shingle.Words
	least            int
	from, to, weight int
}

func (w *window) next() bool {
	if w.to > 0 {
		w.weight -= w.words.Weight(w.from)
		w.from++
	}
	for ; w.weight < w.least && w.to < w.words.Len(); w.to++ {
		w.weight += w.words.Weight(w.to)
	}
	return w.weight >= w.least
}

func (w *window) hash() uint64 { return w.words.Hash(w.from, w.to) }
