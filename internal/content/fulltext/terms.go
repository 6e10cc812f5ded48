package fulltext

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"math/rand/v2"
	"slices"
)

// A termTable numbers terms. Most have at most eight bytes, and are found with one
// look into memory, which is what sets the pace of indexing.
type termTable struct {
	// slots is a hash table with open addressing, at most half full.
	slots []termSlot
	// text has all terms in a row, and ends where each ends.
	text []byte
	ends []uint32
	// These are random, so that no page can be written to collide.
	seed       maphash.Seed
	multiplier uint64
}

type termSlot struct {
	// head is the first eight bytes, padded with zeros. It sorts as they do.
	head uint64
	// size is 0 in a free slot.
	number, size uint32
}

const headSize = 8

func newTermTable() *termTable {
	return &termTable{slots: make([]termSlot, 1<<10), seed: maphash.MakeSeed(), multiplier: rand.Uint64() | 1}
}

func (t *termTable) count() int { return len(t.ends) }

func (t *termTable) term(number uint32) []byte {
	if number == 0 {
		return t.text[:t.ends[0]]
	}
	return t.text[t.ends[number-1]:t.ends[number]]
}

func headOf(term []byte) uint64 {
	if cap(term) < headSize {
		var padded [headSize]byte
		copy(padded[:], term)
		return binary.BigEndian.Uint64(padded[:])
	}
	beyond := 8 * uint(max(headSize-len(term), 0))
	return binary.BigEndian.Uint64(term[:headSize]) >> beyond << beyond
}

// placeOf returns the first slot to try.
func (t *termTable) placeOf(head uint64, term []byte) int {
	hash := head ^ head>>32
	if len(term) > headSize {
		hash = maphash.Bytes(t.seed, term)
	}
	return int(hash * t.multiplier >> bits.LeadingZeros64(uint64(len(t.slots)-1)))
}

// numberOf adds a term that is new. It must not be empty.
func (t *termTable) numberOf(term []byte) uint32 {
	head := headOf(term)
	place := t.placeOf(head, term)
	for ; t.slots[place].size != 0; place = (place + 1) & (len(t.slots) - 1) {
		s := &t.slots[place]
		if s.head == head && int(s.size) == len(term) && (len(term) <= headSize || bytes.Equal(t.term(s.number), term)) {
			return s.number
		}
	}
	number := uint32(len(t.ends))
	t.slots[place] = termSlot{head, number, uint32(len(term))}
	t.text = append(t.text, term...)
	t.ends = append(t.ends, uint32(len(t.text)))
	if 2*len(t.ends) > len(t.slots) {
		t.grow()
	}
	return number
}

func (t *termTable) grow() {
	old := t.slots
	t.slots = make([]termSlot, 2*len(old))
	for _, s := range old {
		if s.size == 0 {
			continue
		}
		place := t.placeOf(s.head, t.term(s.number))
		for t.slots[place].size != 0 {
			place = (place + 1) & (len(t.slots) - 1)
		}
		t.slots[place] = s
	}
}

// sort returns the slots in the order of their terms. Only reset and term may follow.
func (t *termTable) sort() []termSlot {
	sorted := slices.DeleteFunc(t.slots, func(s termSlot) bool { return s.size == 0 })
	slices.SortFunc(sorted, func(a, b termSlot) int {
		if a.head != b.head {
			return cmp.Compare(a.head, b.head)
		}
		return bytes.Compare(t.term(a.number), t.term(b.number))
	})
	return sorted
}

func (t *termTable) reset() {
	clear(t.slots)
	t.text = t.text[:0]
	t.ends = t.ends[:0]
}
