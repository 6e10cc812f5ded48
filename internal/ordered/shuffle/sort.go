package shuffle

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"
)

// entry stands for a pair while it is sorted. Sorting by eight bytes of the
// key at a time keeps the work in this array and out of the arena.
type entry struct {
	word      uint64
	ref       ref
	partition uint32
}

const entrySize = 16

// sortKeys orders entries whose keys agree in their first depth bytes, and
// whose words hold the next eight. Equal keys stay in the order they came.
func (a *arena) sortKeys(entries []entry, depth int) {
	const fewEntries, maxDepth = 6, 256
	sortWords(entries)
	depth += 8
	for len(entries) > 0 {
		n := 1
		for n < len(entries) && entries[n].word == entries[0].word {
			n++
		}
		same := entries[:n]
		entries = entries[n:]
		switch {
		case n == 1:
		case n > fewEntries && depth < maxDepth && a.loadWords(same, depth):
			a.sortKeys(same, depth)
		default:
			slices.SortFunc(same, func(x, y entry) int {
				return cmp.Or(bytes.Compare(a.key(x.ref), a.key(y.ref)), cmp.Compare(x.ref, y.ref))
			})
		}
	}
}

// loadWords reports whether any key is longer than depth.
func (a *arena) loadWords(entries []entry, depth int) (more bool) {
	for i := range entries {
		key := a.key(entries[i].ref)
		entries[i].word = firstWord(key[min(depth, len(key)):])
		more = more || len(key) > depth
	}
	return more
}

func firstWord(key []byte) uint64 {
	if len(key) >= 8 {
		return binary.BigEndian.Uint64(key)
	}
	var padded [8]byte
	copy(padded[:], key)
	return binary.BigEndian.Uint64(padded[:])
}

// sortWords is an in-place radix sort that starts at the highest bit in which
// the words differ.
func sortWords(entries []entry) {
	if len(entries) <= 48 {
		for i := 1; i < len(entries); i++ {
			e, j := entries[i], i
			for ; j > 0 && entries[j-1].word > e.word; j-- {
				entries[j] = entries[j-1]
			}
			entries[j] = e
		}
		return
	}
	var differ uint64
	for i := range entries {
		differ |= entries[i].word ^ entries[0].word
	}
	if differ == 0 {
		return
	}
	shift := max(bits.Len64(differ)-8, 0)
	var next, end [256]int32
	distribute(entries, next[:], end[:], func(e *entry) int { return int(byte(e.word >> shift)) })
	start := int32(0)
	for _, stop := range end {
		if stop-start > 1 {
			sortWords(entries[start:stop])
		}
		start = stop
	}
}

// distribute groups entries by bucket, and leaves each bucket's end in end.
// Both next and end must be zero.
func distribute(entries []entry, next, end []int32, bucket func(*entry) int) {
	for i := range entries {
		end[bucket(&entries[i])]++
	}
	for b := 1; b < len(end); b++ {
		next[b] = end[b-1]
		end[b] += end[b-1]
	}
	for b := range end {
		// Each sweep puts every entry it meets in place without waiting for the
		// one it displaces, so that cache misses overlap.
		for next[b] < end[b] {
			for i := next[b]; i < end[b]; i++ {
				home := bucket(&entries[i])
				entries[i], entries[next[home]] = entries[next[home]], entries[i]
				next[home]++
			}
		}
	}
}
