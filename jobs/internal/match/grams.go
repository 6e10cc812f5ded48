package match

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
)

const (
	// Literals shorter than minGram get a table for each length, so that one of
	// them does not make the table of all others less selective.
	minGram   = 4
	maxGram   = 8
	blockSize = 64
	// ignoreCase makes ASCII letters lower case. It also merges some other
	// bytes, which are told apart when a literal is checked.
	ignoreCase = 0x2020202020202020
)

// gramTable finds any number of literals in one pass. It knows each by a gram
// of up to eight of its bytes, and tests each position of the text against two
// filters. That is as fast as an Aho-Corasick automaton, but ignores case for free,
// and its tables do not grow with the length of the literals.
type gramTable struct {
	// masks select the bytes of each length of gram, the shortest first.
	masks []uint64
	// starts holds each gram cut to the shortest length, and grams each whole.
	starts, grams bloomFilter
	known         map[uint64][]gramEntry
}

// A gramEntry is a literal, and the offset of its gram in it.
type gramEntry struct {
	*literal
	offset int
}

func newGramTable(literals []literal) *gramTable {
	t := &gramTable{starts: newBloomFilter(len(literals)), grams: newBloomFilter(len(literals)), known: make(map[uint64][]gramEntry, len(literals))}
	for _, l := range literals {
		t.masks = append(t.masks, maskOf(len(l.text)))
	}
	slices.Sort(t.masks)
	t.masks = slices.Clone(slices.Compact(t.masks))
	for i := range literals {
		t.add(&literals[i])
	}
	return t
}

// add chooses a gram that few other literals use, and whose start is rare.
func (t *gramTable) add(l *literal) {
	text, mask := []byte(l.folded), maskOf(len(l.folded))
	best, least := 0, math.Inf(1)
	for offset := range max(len(text)-maxGram, 0) + 1 {
		start := text[offset:][:bits.Len64(t.masks[0])/8]
		if cost := float64(len(t.known[load(text[offset:])&mask])) + likelihood(start); cost < least {
			best, least = offset, cost
		}
	}
	gram := load(text[best:]) & mask
	t.known[gram] = append(t.known[gram], gramEntry{l, best})
	t.starts.add(gram & t.masks[0])
	t.grams.add(gram)
}

// load returns up to eight bytes, with case ignored. None of them is zero, so
// grams of different lengths differ.
func load(text []byte) uint64 {
	if len(text) < maxGram {
		text = append(make([]byte, 0, maxGram), text...)[:maxGram]
	}
	return binary.LittleEndian.Uint64(text) | ignoreCase
}

func maskOf(length int) uint64 { return math.MaxUint64 >> (64 - 8*min(length, maxGram)) }

func (t *gramTable) find(hits []Match, text, scanned []byte) []Match {
	for from := 0; from < len(scanned); from += blockSize {
		for candidates := t.candidates(scanned[from:]); candidates != 0; candidates &= candidates - 1 {
			at := from + bits.TrailingZeros64(candidates)
			here := load(scanned[at:])
			for _, mask := range t.masks {
				if t.grams.has(here&mask) == 0 {
					continue
				}
				for _, l := range t.known[here&mask] {
					hits = l.check(hits, text, scanned, at-l.offset)
				}
			}
		}
	}
	return hits
}

// candidates has a bit for each position of the first block at which a gram may
// start. In the last block all positions count. The loop has no branch to mispredict.
func (t *gramTable) candidates(text []byte) (found uint64) {
	if len(text) < blockSize+maxGram {
		return math.MaxUint64 >> max(blockSize-len(text), 0)
	}
	block, starts, mask := (*[blockSize + maxGram]byte)(text), t.starts, t.masks[0]
	for i := blockSize - 1; i >= 0; i-- {
		found = found<<1 | starts.has((binary.LittleEndian.Uint64(block[i:i+maxGram])|ignoreCase)&mask)
	}
	return found
}

// A bloomFilter is a set with a few false positives in a thousand.
// Each value sets two bits of one word.
type bloomFilter struct {
	words []uint64
	shift uint
}

func newBloomFilter(values int) bloomFilter {
	size := max(bits.Len(uint(values))-1, 10)
	return bloomFilter{make([]uint64, 1<<size), uint(64 - size)}
}

const spread = 0x9E3779B97F4A7C15

func (f bloomFilter) add(value uint64) {
	h := value * spread
	f.words[h>>f.shift] |= 1<<(h>>32%64) | 1<<(h>>38%64)
}

// has returns 1 or 0.
func (f bloomFilter) has(value uint64) uint64 {
	h := value * spread
	word := f.words[h>>(f.shift%64)]
	return word >> (h >> 32 % 64) & (word >> (h >> 38 % 64)) & 1
}
