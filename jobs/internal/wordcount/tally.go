package wordcount

import (
	"bytes"
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"math/rand/v2"
	"slices"
)

// A tally counts the words of one text. It is several times as fast as a map, since it
// compares most words as two integers, and copies none.
type tally struct {
	text    []byte
	entries []entry
	// slots is a table with open addressing, at most a quarter full. A slot has the index of an entry, plus one.
	slots []uint32
}

type entry struct {
	key
	from, to int
	count    int64
}

// A key is a word of up to keyBytes with zeros after it, or the start and the hash of a longer one.
type key struct{ low, high uint64 }

const (
	keyBytes   = 16
	firstSlots = 1 << 12
)

// These are random, so that no page can make its words collide. No result depends on them.
var (
	seed    = maphash.MakeSeed()
	scatter = key{rand.Uint64(), rand.Uint64()}
)

// keyMasks has the bits of a key that a word of each length fills.
var keyMasks = func() (masks [keyBytes + 1]key) {
	for length := range masks {
		masks[length] = key{1<<(8*length) - 1, 1<<(8*max(length-8, 0)) - 1}
	}
	return masks
}()

func (t *tally) reset(text []byte) {
	t.text, t.entries = slices.Grow(text, keyBytes), t.entries[:0]
	t.clearSlots(firstSlots)
}

func (t *tally) clearSlots(n int) {
	t.slots = slices.Grow(t.slots[:0], n)[:n]
	clear(t.slots)
}

func (t *tally) word(e *entry) []byte { return t.text[e.from:e.to] }

func (t *tally) home(k key) int {
	high, low := bits.Mul64(k.low^scatter.low, k.high^scatter.high)
	return int((high^low)*0x9E3779B97F4A7C15>>32) & (len(t.slots) - 1)
}

// add counts text[from:to], and reports whether that makes a new entry.
func (t *tally) add(from, to int, count int64) (isNew bool) {
	start, mask := t.text[from:from+keyBytes], keyMasks[min(to-from, keyBytes)]
	k := key{binary.LittleEndian.Uint64(start) & mask.low, binary.LittleEndian.Uint64(start[8:]) & mask.high}
	isLong := to-from > keyBytes
	if isLong {
		k.high = maphash.Bytes(seed, t.text[from:to])
	}
	at := t.home(k)
	for ; t.slots[at] != 0; at = (at + 1) & (len(t.slots) - 1) {
		e := &t.entries[t.slots[at]-1]
		if e.key == k && e.to-e.from == to-from && (!isLong || bytes.Equal(t.word(e), t.text[from:to])) {
			e.count += count
			return false
		}
	}
	t.entries = append(t.entries, entry{k, from, to, count})
	t.slots[at] = uint32(len(t.entries))
	if 4*len(t.entries) > len(t.slots) {
		t.grow()
	}
	return true
}

// addText counts a word that is not in the text.
func (t *tally) addText(word string, count int64) {
	from := len(t.text)
	t.text = slices.Grow(append(t.text, word...), keyBytes)
	t.add(from, len(t.text), count)
}

func (t *tally) grow() {
	t.clearSlots(4 * len(t.slots))
	for i := range t.entries {
		at := t.home(t.entries[i].key)
		for t.slots[at] != 0 {
			at = (at + 1) & (len(t.slots) - 1)
		}
		t.slots[at] = uint32(i + 1)
	}
}

func (t *tally) all(yield func([]byte, int64) bool) {
	for i := range t.entries {
		if e := &t.entries[i]; e.count > 0 && !yield(t.word(e), e.count) {
			return
		}
	}
}
