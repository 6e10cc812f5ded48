package match

import (
	"encoding/binary"
	"math"
	"math/bits"
)

const (
	// Literals shorter than minGram get a table for each length, so that one of
	// them does not blunt the table of all others.
	minGram = 4
	maxGram = 8
	// ignoreCase makes ASCII letters lower case. What else it confuses is
	// sorted out when a literal is checked.
	ignoreCase = 0x2020202020202020
)

// gramTable finds any number of literals in one pass. It knows each by a few of
// its bytes, a gram, and looks up the gram at each position of the text. Unlike
// an automaton's steps the look-ups do not wait for each other, and the table
// stays small enough for the processor's cache.
type gramTable struct {
	mask uint64
	// seen has a bit for each hash, and is nearly empty.
	seen  []uint64
	shift uint
	known map[uint64][]placed
}

// placed is a literal, and where its gram is in it.
type placed struct {
	*literal
	offset int
}

func newGramTable(literals []literal) *gramTable {
	width := maxGram
	for _, l := range literals {
		width = min(width, len(l.text))
	}
	hashBits := min(max(bits.Len(uint(len(literals)))+8, 16), 27)
	t := &gramTable{
		mask: math.MaxUint64 >> (64 - 8*width), shift: uint(64 - hashBits),
		seen: make([]uint64, 1<<hashBits/64), known: make(map[uint64][]placed, len(literals)),
	}
	for i := range literals {
		t.add(&literals[i], width)
	}
	return t
}

// add chooses a gram that few other literals use, and that is rare in pages.
func (t *gramTable) add(l *literal, width int) {
	text := []byte(l.folded)
	best, least := 0, math.Inf(1)
	for offset := range len(text) - width + 1 {
		cost := float64(len(t.known[t.gram(text[offset:])])) + likelihood(text[offset:offset+width])
		if cost < least {
			best, least = offset, cost
		}
	}
	gram := t.gram(text[best:])
	t.known[gram] = append(t.known[gram], placed{l, best})
	h := hash(gram, t.shift)
	t.seen[h/64] |= 1 << (h % 64)
}

func (t *gramTable) gram(text []byte) uint64 {
	var padded [maxGram]byte
	copy(padded[:], text)
	return (binary.LittleEndian.Uint64(padded[:]) | ignoreCase) & t.mask
}

func hash(gram uint64, shift uint) uint64 { return gram * 0x9E3779B97F4A7C15 >> (shift % 64) }

func (t *gramTable) find(hits []Match, text, scanned []byte) []Match {
	for at := t.skip(scanned, 0); at < len(scanned); at = t.skip(scanned, at+1) {
		for _, l := range t.known[t.gram(scanned[at:])] {
			hits = l.check(hits, text, scanned, at-l.offset)
		}
	}
	return hits
}

// skip returns the next position whose gram may be known. The last few all are.
func (t *gramTable) skip(text []byte, at int) int {
	seen, mask, shift := t.seen, t.mask, t.shift
	for ; at+maxGram <= len(text); at++ {
		h := hash((binary.LittleEndian.Uint64(text[at:at+maxGram])|ignoreCase)&mask, shift)
		if seen[h/64]&(1<<(h%64)) != 0 {
			break
		}
	}
	return at
}
