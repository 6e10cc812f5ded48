package shuffle

import (
	"bytes"
	"math/bits"

	"github.com/cespare/xxhash/v2"
)

const (
	firstSlots = 1 << 12
	// batchSize pairs are prefetched together, so that their cache misses overlap.
	batchSize  = 32
	batchBytes = 16 << 10
)

// combiner keeps one pair for each key in an arena.
type combiner struct {
	arena *arena
	merge Merge
	// slots is an open-addressed table. A slot holds a tag, the top half of the
	// key's hash, and the pair's ref plus one.
	slots   []uint64
	waiting []waitingPair
	// data holds the waiting keys and values.
	data, merged []byte
}

type waitingPair struct {
	tag, slot          uint64
	keySize, valueSize int
}

func (c *combiner) reset(a *arena, merge Merge) {
	c.arena, c.merge, c.waiting, c.data = a, merge, c.waiting[:0], c.data[:0]
	// The table shrinks, or each small task would have to clear that of a large one.
	c.slots = resize(c.slots, firstSlots)
	clear(c.slots)
}

// add reports whether the arena has changed.
func (c *combiner) add(key, value []byte) bool {
	c.data = append(append(c.data, key...), value...)
	c.waiting = append(c.waiting, waitingPair{tag: xxhash.Sum64(key) &^ (1<<32 - 1), keySize: len(key), valueSize: len(value)})
	if len(c.waiting) < batchSize && len(c.data) < batchBytes {
		return false
	}
	c.flush()
	return true
}

func (c *combiner) crowded() bool { return c.merge != nil && c.arena.count*4 > len(c.slots)*3 }

// memory counts the next table too, if the next flush would make one.
func (c *combiner) memory() int64 {
	if c.crowded() {
		return int64(len(c.slots)) * 8 * 3
	}
	return int64(len(c.slots)) * 8
}

func (c *combiner) flush() {
	if len(c.waiting) > 0 && c.crowded() {
		c.grow()
	}
	for i := range c.waiting {
		c.waiting[i].slot = c.slots[home(c.waiting[i].tag, c.slots)]
	}
	for _, w := range c.waiting {
		if w.slot != 0 && w.slot>>32 == w.tag>>32 {
			c.arena.touch(ref(w.slot) - 1)
		}
	}
	data := c.data
	for _, w := range c.waiting {
		c.insert(w.tag, data[:w.keySize], data[w.keySize:][:w.valueSize])
		data = data[w.keySize+w.valueSize:]
	}
	c.waiting, c.data = c.waiting[:0], c.data[:0]
}

func (c *combiner) insert(tag uint64, key, value []byte) {
	for i := home(tag, c.slots); ; i = (i + 1) & (len(c.slots) - 1) {
		slot := c.slots[i]
		if slot == 0 {
			c.slots[i] = tag | uint64(c.arena.add(key, value, len(value)+1)+1)
			return
		}
		if r := ref(slot) - 1; slot>>32 == tag>>32 && bytes.Equal(c.arena.key(r), key) {
			c.merged = c.merge(c.merged[:0], c.arena.value(r), value)
			c.slots[i] = tag | uint64(c.arena.setValue(r, c.merged)+1)
			return
		}
	}
}

func home(slot uint64, slots []uint64) int {
	return int(slot >> (64 - bits.TrailingZeros(uint(len(slots)))))
}

func (c *combiner) grow() {
	larger := make([]uint64, 2*len(c.slots))
	for _, slot := range c.slots {
		if slot != 0 {
			i := home(slot, larger)
			for larger[i] != 0 {
				i = (i + 1) & (len(larger) - 1)
			}
			larger[i] = slot
		}
	}
	c.slots = larger
}
